"""The files that reading sees: a folder on disk, and other files laid over it."""

import itertools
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

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        """Every file below `folder`. Those more than `depth` names down may be left out."""

    def read(self, path: str) -> bytes:
        """The content of a listed file. Raises OSError."""


class DiskTree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        folders = [(folder, 1)]
        while folders:
            current, level = folders.pop()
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
                    if depth is None or level < depth:
                        folders.append((path, level + 1))
                elif symlink or stat.S_ISREG(status.st_mode):
                    stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
                    found[path] = Entry(status.st_size, stamp, symlink)
        return dict(sorted(found.items()))

    def read(self, path: str) -> bytes:
        return (self.root / path).read_bytes()


class Overlay(NamedTuple):
    """A tree with some files taken from another, whether or not it has them itself."""

    below: Tree
    above: Tree
    files: dict[str, Entry]

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        return _with_files(self.below.listing(folder, follow_symlinks=follow_symlinks, depth=depth), folder, self.files)

    def read(self, path: str) -> bytes:
        return (self.above if path in self.files else self.below).read(path)


class UnsavedTree:
    """A tree as an editor shows it: with the text of its open files, which may not be on disk yet."""

    def __init__(self, below: Tree) -> None:
        self._below = below
        self._contents: dict[str, bytes] = {}
        self._entries: dict[str, Entry] = {}
        self._edits = itertools.count()

    def put(self, path: str, content: bytes) -> None:
        self._contents[path] = content
        self._entries[path] = Entry(len(content), f"unsaved {next(self._edits)}")

    def drop(self, path: str) -> None:
        self._contents.pop(path, None)
        self._entries.pop(path, None)

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        return _with_files(
            self._below.listing(folder, follow_symlinks=follow_symlinks, depth=depth), folder, self._entries
        )

    def read(self, path: str) -> bytes:
        return self._contents[path] if path in self._contents else self._below.read(path)


def _with_files(listing: dict[str, Entry], folder: str, files: dict[str, Entry]) -> dict[str, Entry]:
    inside = {
        path: entry for path, entry in files.items() if (name := paths.under(folder, path)) and "/." not in f"/{name}"
    }
    return dict(sorted((listing | inside).items()))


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
