"""Paths on a machine that may have several drives."""

import os
from pathlib import Path


def relative_path(path: str | Path, start: str | Path = os.curdir) -> str:
    """Return `path` relative to `start`, with forward slashes. If it is on another drive, return it whole."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()
