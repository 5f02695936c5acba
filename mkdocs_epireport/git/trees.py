"""The files of a site: on disk, in an editor's buffers, or in a commit or git's index."""

import errno
import itertools
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from mkdocs_epireport.git.objects import SYMLINK
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun, Unreadable
from mkdocs_epireport.model.spans import Span

MAX_FILE_BYTES = 8 * 1024 * 1024


class Entry(NamedTuple):
    """What a listing says of a file, without reading it."""

    size: int
    fingerprint: str  # changes whenever the content does
    symlink: bool = False


class Tree(Protocol):
    """The files of a site. Paths are relative to the folder of `mkdocs.yml`, and hidden ones are left out."""

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        """List every file below `folder`. Those more than `depth` names down may be left out."""

    def read(self, path: str) -> bytes:
        """Read a listed file. Raises OSError."""


class DiskTree:
    """The files of a site as they are on disk."""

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
                    fingerprint = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
                    found[path] = Entry(status.st_size, fingerprint, symlink)
        return dict(sorted(found.items()))

    def read(self, path: str) -> bytes:
        return (self.root / path).read_bytes()


class Overlay(NamedTuple):
    """A tree with some files taken from another, whether or not it has them itself."""

    below: Tree
    above: Tree
    files: dict[str, Entry]
    left_out: frozenset[str] = frozenset()  # files of the lower tree

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        below = self.below.listing(folder, follow_symlinks=follow_symlinks, depth=depth)
        return _with_files({path: below[path] for path in below if path not in self.left_out}, folder, self.files)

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
    """Add to the listing of a folder those of `files` that are in it and are not hidden."""
    inside = {
        path: entry for path, entry in files.items() if (name := paths.under(folder, path)) and "/." not in f"/{name}"
    }
    return dict(sorted((listing | inside).items()))


class _Object(NamedTuple):
    oid: str
    is_folder: bool
    size: int


class GitTree:
    """The files of a site as a commit has them, read without a checkout.

    An entry's fingerprint is its blob's ID. A file outside the repository has no history, and is read from the disk.
    """

    def __init__(self, repository: Repository, commit: str, root: Path) -> None:
        self.repository = repository
        self.commit = commit
        self._top = repository.top()
        self._disk = DiskTree(root)
        self._on_disk: set[str] = set()
        self._listed: dict[str, Entry] = {}
        self._absent: set[str] = set()
        self._blobs: dict[str, bytes] = {}

    @classmethod
    def staged(cls, repository: Repository, root: Path) -> "GitTree":
        """Open the files that are about to be committed."""
        # For `git commit -a` they are in another index, which git names to its hooks.
        index = os.environ.get("GIT_INDEX_FILE")
        try:
            tree = repository.run("write-tree", env={"GIT_INDEX_FILE": index and str(Path(index).absolute())})
        except GitFailed as error:
            remedy = "run this in a clone that has no unresolved conflict, or leave out --staged"
            raise CannotRun(f"the staged files cannot be read: {error.reason}: {remedy}") from error
        return cls(repository, tree.decode().strip(), root)

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        found = self._listing(folder, follow_symlinks, ())
        self._listed |= found
        return {path: found[path] for path in sorted(found)}

    def _listing(self, path: str, follow_symlinks: bool, above: tuple[str, ...]) -> dict[str, Entry]:
        """List the files at or below a path. `above` has the IDs of the folders whose symlinks led here."""
        target = self._find(path)
        if target is None and self._is_outside(path):
            listing = self._disk.listing(paths.parent(path) if above else path, follow_symlinks=follow_symlinks)
            listing = {file: entry for file, entry in listing.items() if paths.under(path, file)}
            self._on_disk.update(listing)
            return listing
        if target is None or target.oid in above:
            return {}
        if not target.is_folder:
            return {path: Entry(target.size, target.oid)} if above else {}
        entries = self.repository.tree(target.oid).items()
        files = {
            paths.join(path, name): entry
            for name, entry in entries
            if (entry.is_file or entry.mode == SYMLINK) and "/." not in f"/{name}"
        }
        sizes = self.repository.describe({entry.oid for entry in files.values()})
        self._absent |= {entry.oid for entry in files.values()} - sizes.keys()
        found: dict[str, Entry] = {}
        for file, entry in files.items():
            if entry.mode == SYMLINK and follow_symlinks:
                found |= self._listing(file, follow_symlinks, (*above, target.oid))
            else:
                found[file] = Entry(sizes.get(entry.oid, ("", 0))[1], entry.oid, entry.mode == SYMLINK)
        return found

    def _find(self, path: str) -> _Object | None:
        """Look a path up through the commit's symlinks, or else those on disk, which may be untracked."""
        written = self._disk.root.resolve() / path
        candidates = self._inside(written), self._inside(Path(os.path.realpath(written)))
        for inside in dict.fromkeys(filter(None, candidates)):
            name = os.fsencode(f"{self.commit}:{'' if inside == paths.ROOT else inside}\n")
            answer = self.repository.run("cat-file", "--batch-check", "--follow-symlinks", stdin=name).split()
            if len(answer) == 3 and answer[1] in (b"blob", b"tree") and answer[2].isdigit():
                return _Object(answer[0].decode(), answer[1] == b"tree", int(answer[2]))
        return None

    def _inside(self, file: Path) -> str | None:
        """Return a file's path from the root of the work tree, or None if it is elsewhere."""
        normal = Path(os.path.normpath(file))
        return normal.relative_to(self._top).as_posix() if self._top and normal.is_relative_to(self._top) else None

    def _is_outside(self, path: str) -> bool:
        """Tell whether a path is outside the repository, or is a submodule."""
        real = Path(os.path.realpath(self._disk.root / path))
        return self._inside(real) is None or (real != self._top and (real / ".git").exists())

    def load(self, files: Iterable[str]) -> None:
        """Read many listed files ahead, with one git process."""
        entries = (self._listed[path] for path in files if path not in self._on_disk)
        oids = (
            {entry.fingerprint for entry in entries if entry.size <= MAX_FILE_BYTES} - self._blobs.keys() - self._absent
        )
        self._blobs |= self.repository.blobs(sorted(oids))

    def entry(self, path: str) -> Entry | None:
        """Look up any file of the commit, listed or not."""
        found = self._find(path)
        return Entry(found.size, found.oid) if found and not found.is_folder else None

    def read(self, path: str) -> bytes:
        """Read a file, even one that was not listed, such as `mkdocs.yml`."""
        if path not in self._listed and (entry := self.entry(path)):
            self._listed[path] = entry
        if path in self._on_disk or (path not in self._listed and self._is_outside(path)):
            return self._disk.read(path)
        if path not in self._listed or self._listed[path].size > MAX_FILE_BYTES:
            raise FileNotFoundError(errno.ENOENT, "not in the commit", path)
        oid = self._listed[path].fingerprint
        if oid in self._absent:
            remedy = "run 'git fetch --refetch --no-filter', or clone without a filter"
            raise CannotRun(f"this partial clone lacks {path} at {self.commit[:7]}: {remedy}")
        if oid not in self._blobs:
            beside = paths.parent(path)
            self.load(
                [path, *(other for other in self._listed if paths.is_markdown(other) and paths.parent(other) == beside)]
            )
        return self._blobs[oid]


def read_bytes(tree: Tree, path: str, entry: Entry) -> bytes:
    """Read a listed file. Raises Unreadable for a symlink, a file past the limit, or one that cannot be opened."""
    at = Span(path)
    if entry.symlink:
        raise Unreadable(at, "a symlink is not followed", "put the file itself here")
    if entry.size > MAX_FILE_BYTES:
        raise Unreadable(at, "larger than the limit of 8 MB", "split it into several files")
    try:
        return tree.read(path)
    except OSError as error:
        raise Unreadable(at, f"cannot be opened: {error.strerror}", "check its permissions") from error


def relative_path(path: str | Path, start: str | Path = os.curdir) -> str:
    """Return `path` relative to `start`, with forward slashes. If it is on another drive, return it whole."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()
