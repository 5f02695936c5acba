"""The records as a commit has them, read without a checkout."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from mkdocs_epireport.git.repository import SYMLINK, Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.trees.tree import MAX_FILE_BYTES, DiskTree, Entry


class GitTree:
    """A stamp is a blob's ID. A folder that the repository does not hold has no past, and is read from the disk."""

    def __init__(self, repository: Repository, commit: str, root: Path) -> None:
        self.repository = repository
        self.commit = commit
        self._top = repository.top()
        self._disk = DiskTree(root)
        self._on_disk: set[str] = set()
        self._listed: dict[str, Entry] = {}
        self._absent: set[str] = set()
        self._blobs: dict[str, bytes] = {}

    def listing(self, folder: str, *, follow_symlinks: bool = False) -> dict[str, Entry]:
        inside = Path(os.path.relpath((self._disk.root / folder).resolve(), self._top)).as_posix()
        if paths.under(".", inside) is None:
            listing = self._disk.listing(folder, follow_symlinks=follow_symlinks)
            self._on_disk.update(listing)
            return listing
        entries = self.repository.tree(self.commit, inside)
        files = {
            paths.join(folder, name): entry
            for path, entry in entries.items()
            if (entry.is_file or entry.mode == SYMLINK) and (name := paths.under(inside, path))
        }
        sizes = self.repository.describe({entry.oid for entry in files.values()})
        self._absent |= {entry.oid for entry in files.values()} - sizes.keys()
        found = {
            path: Entry(sizes.get(entry.oid, ("", 0))[1], entry.oid, entry.mode == SYMLINK and not follow_symlinks)
            for path, entry in sorted(files.items())
        }
        self._listed |= found
        return {path: entry for path, entry in found.items() if "/." not in f"/{paths.under(folder, path)}"}

    def load(self, files: Iterable[str]) -> None:
        """Many files with one process."""
        entries = (self._listed[path] for path in files if path not in self._on_disk)
        oids = {entry.stamp for entry in entries if entry.size <= MAX_FILE_BYTES} - self._blobs.keys() - self._absent
        self._blobs |= self.repository.blobs(sorted(oids))

    def read(self, path: str) -> bytes:
        if path in self._on_disk:
            return self._disk.read(path)
        if path not in self._listed or self._listed[path].size > MAX_FILE_BYTES:
            raise FileNotFoundError(errno.ENOENT, "not in the commit", path)
        oid = self._listed[path].stamp
        if oid in self._absent:
            remedy = "run 'git fetch --refetch --no-filter', or clone without a filter"
            raise CannotRun(f"this partial clone lacks {path} at {self.commit[:7]}: {remedy}")
        if oid not in self._blobs:
            beside = paths.parent(path)
            self.load(
                [path, *(other for other in self._listed if paths.is_markdown(other) and paths.parent(other) == beside)]
            )
        return self._blobs[oid]
