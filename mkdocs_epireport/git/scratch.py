"""Temporary repositories, which no git configuration or attribute of the user or of a source affects."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from mkdocs_epireport.git.process import Environment
from mkdocs_epireport.git.repository import Repository


def create_bare(folder: Path, digits: int) -> None:
    """Do what `git init --bare` does with no template, for IDs of that many digits, without a process."""
    for part in ("objects/pack", "refs"):
        (folder / part).mkdir(parents=True)
    (folder / "HEAD").write_bytes(b"ref: refs/heads/main\n")
    sha256 = b"repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
    (folder / "config").write_bytes(b"[core]\nbare = true\n" + (sha256 if digits == 64 else b""))


@contextlib.contextmanager
def scratch_repository(object_folders: Sequence[Path], digits: int) -> Iterator[Repository]:
    """Make a temporary repository that reads the objects of others, and never fetches what they lack."""
    import tempfile  # slow to load

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        create_bare(folder, digits)
        lent = b"".join(os.fsencode(each.absolute()) + b"\n" for each in object_folders)
        (folder / "objects/info").mkdir()
        (folder / "objects/info/alternates").write_bytes(lent)
        yield Repository(["-C", scratch, "--git-dir=."], without_configuration(folder))


def without_configuration(empty_home: Path) -> Environment:
    """Return the variables under which git reads no configuration or attributes of the user or the system."""
    prefixes = ("GIT_CONFIG", "GIT_ATTR", "GIT_DIFF", "GIT_EXTERNAL_DIFF")
    return {
        **dict.fromkeys(name for name in os.environ if name.startswith(prefixes)),
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(empty_home.resolve().parent),
        "HOME": str(empty_home),
        "XDG_CONFIG_HOME": str(empty_home),
    }
