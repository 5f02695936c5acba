"""Paths on a machine that may have several drives."""

import os
from pathlib import Path


def relative_path(path: str | Path, start: str | Path = os.curdir) -> str:
    """With `/`. From one drive to another there is none, and the whole path serves."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()
