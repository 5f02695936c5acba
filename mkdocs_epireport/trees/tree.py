"""The files that reading sees: a folder on disk, or a git revision of it."""

import os
import stat
from pathlib import Path
from typing import NamedTuple, Protocol

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.spans import Span

MAX_FILE_BYTES = 8 * 1024 * 1024


class Entry(NamedTuple):
    size: int
    stamp: str  # changes whenever the content does
    symlink: bool = False


class Tree(Protocol):
    """Paths are relative to the folder of `mkdocs.yml`. Hidden files and folders are left out."""

    def listing(self, folder: str, *, follow_symlinks: bool = False) -> dict[str, Entry]:
        """Every file below `folder`."""

    def read(self, path: str) -> bytes:
        """The content of a listed file. Raises OSError."""


class DiskTree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def listing(self, folder: str, *, follow_symlinks: bool = False) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        folders = [folder]
        while folders:
            current = folders.pop()
            try:
                with os.scandir(self.root / current) as scan:
                    children = [child for child in scan if not child.name.startswith(".")]
            except PermissionError:
                # Listed as a file, so that the attempt to read it is reported.
                found[paths.join(current, "index.md")] = Entry(0, "unreadable")
                continue
            except OSError:
                continue
            for child in children:
                path = child.name if current == "." else f"{current}/{child.name}"
                try:
                    status = child.stat(follow_symlinks=follow_symlinks)
                except OSError:  # an editor's temporary file, gone again
                    continue
                symlink = stat.S_ISLNK(status.st_mode)
                if stat.S_ISDIR(status.st_mode):
                    folders.append(path)
                elif symlink or stat.S_ISREG(status.st_mode):
                    stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
                    found[path] = Entry(status.st_size, stamp, symlink)
        return dict(sorted(found.items()))

    def read(self, path: str) -> bytes:
        return (self.root / path).read_bytes()


class Overlay(NamedTuple):
    """A tree with some of its files taken from another."""

    below: Tree
    above: Tree
    files: dict[str, Entry]

    def listing(self, folder: str, *, follow_symlinks: bool = False) -> dict[str, Entry]:
        listing = self.below.listing(folder, follow_symlinks=follow_symlinks)
        return {path: self.files.get(path, entry) for path, entry in listing.items()}

    def read(self, path: str) -> bytes:
        return (self.above if path in self.files else self.below).read(path)


def read_bytes(tree: Tree, path: str, entry: Entry) -> bytes:
    at = Span(path)
    if entry.symlink:
        raise Unreadable(at, "a symlink is not followed", "put the file itself here")
    if entry.size > MAX_FILE_BYTES:
        raise Unreadable(at, "larger than the limit of 8 MB", "split it into several files")
    try:
        return tree.read(path)
    except OSError as error:
        raise Unreadable(at, f"cannot be opened: {error.strerror}", "check its permissions") from error
