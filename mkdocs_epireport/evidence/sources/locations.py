"""Where a mirror is, as people write it: a URL, an SSH address or a path."""

import re
from pathlib import Path
from urllib.parse import unquote

from mkdocs_epireport.runtime.drives import relative_path

# One letter before the colon is a drive.
_REMOTE = re.compile(r"(?!file:)(?:\w[\w+]+://|[\w.-]+@[\w.-]+:|[\w.-]{2,}:)")


def is_remote(location: str) -> bool:
    return _REMOTE.match(location) is not None


def local_path(location: str, root: Path) -> Path:
    return (root / Path(path_of(location)).expanduser()).resolve()


def path_of(location: str) -> str:
    """The path that a `file:` URL names, such as `C:/src` for `file:///C:/src`. A path stays as it is."""
    if not location.startswith("file://"):
        return location
    host, slash, path = unquote(location.removeprefix("file://")).partition("/")
    if host in ("", "localhost"):
        return path if re.match("[A-Za-z]:", path) else slash + path
    return f"{host}/{path}"


def as_mirror(folder: Path, root: Path) -> str:
    """The way from the site to a clone, or its whole path where it is on another drive."""
    return relative_path(folder, root.resolve())
