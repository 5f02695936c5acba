"""A commit's tree, with the files that were asked for."""

import posixpath
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.git.objects import DIRECTORY, SUBMODULE, SYMLINK, TreeEntry
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.git.scratch import scratch_repository

if TYPE_CHECKING:
    from mkdocs_epireport.evidence.matching import SourceText


MAX_SOURCE_BYTES = 64 * 1024 * 1024
TOO_LARGE = "is larger than the limit of 64 MB"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"
_COMMIT_TIME = re.compile(rb"^committer .*> (\d{1,18}) ", re.MULTILINE)


@dataclass(frozen=True)
class Snapshot:
    """A source at one commit: all its paths, and the content of the files that were asked for."""

    commit: str
    entries: Mapping[str, TreeEntry]
    blobs: Mapping[str, bytes]  # by object ID, as are the next two
    oversized: set[str]  # wanted blobs that are past the limit
    absent: set[str]  # wanted blobs that the repository lacks
    objects_folder: Callable[[], Path]  # where git finds the objects of this commit
    time: int  # at which it was committed
    shortfall: Unavailable | None = None  # why some are absent
    _texts: "dict[str, SourceText]" = field(default_factory=dict)

    @cached_property
    def extensions(self) -> set[str]:
        """The file extensions that occur in the commit, in lower case."""
        return {posixpath.splitext(path)[1].lower() for path in self.entries} - {""}

    def find(self, path: str) -> TreeEntry | None:
        """Look a path up in the tree. With a final `/`, it must be a folder."""
        if path in (".", "./"):
            return TreeEntry(DIRECTORY, self.commit)
        entry = self.entries.get(path.removesuffix("/"))
        return None if entry and entry.is_file and path.endswith("/") else entry

    def obstacle(self, path: str) -> str | None:
        """Say why git does not hold the bytes at `path`, although the path may be right."""
        folder = path.removesuffix("/")
        while folder and folder not in self.entries:
            folder = folder.rpartition("/")[0]
        entry = self.entries.get(folder)
        if entry is None:
            return None
        if entry.mode in (SUBMODULE, SYMLINK):
            return f"{folder} is a {'submodule' if entry.mode == SUBMODULE else 'symlink'}"
        if folder == path and entry.oid in self.oversized:
            return f"{path} {TOO_LARGE}"
        is_pointer = folder == path and self.blobs.get(entry.oid, b"").startswith(LFS_POINTER)
        return f"{path} is a Git LFS pointer" if is_pointer else None

    def text(self, path: str) -> "SourceText | None":
        """Return the text of a file that was asked for, or None if the snapshot does not hold it."""
        entry = self.entries.get(path)
        if entry is None or entry.oid not in self.blobs or self.obstacle(path):
            return None
        if entry.oid not in self._texts:
            from mkdocs_epireport.evidence.matching import SourceText  # a run with nothing to do reads no text

            self._texts[entry.oid] = SourceText(self.blobs[entry.oid])
        return self._texts[entry.oid]

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        """Measure those of the files that need no fetch, without reading them. Raises GitFailed."""
        with self._objects() as repository:
            found = repository.describe({self.entries[path].oid for path in paths})
        return {path: found[oid][1] for path in paths if (oid := self.entries[path].oid) in found}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """Read more files, which must need no fetch, without keeping them. Raises GitFailed."""
        if not paths:
            return {}
        with self._objects() as repository:
            blobs = repository.blobs({self.entries[path].oid for path in paths})
        return {path: blobs[self.entries[path].oid] for path in paths}

    def _objects(self) -> AbstractContextManager[Repository]:
        return scratch_repository([self.objects_folder()], len(self.commit))


def read_snapshot(
    repository: Repository, commit: str, wanted: Collection[str], objects_folder: Callable[[], Path]
) -> Snapshot | None:
    """Read a commit with the wanted files, or return None if the repository lacks it. Raises GitFailed."""
    with repository.reader(MAX_SOURCE_BYTES) as reader:
        entries = reader.tree(commit)
        if entries is None:
            return None
        oids = {entry.oid for path in wanted if (entry := entries.get(path)) and entry.is_file}
        found = reader.read([commit, *sorted(oids)])
    committed = _COMMIT_TIME.search(found.pop(commit).data or b"")
    time = int(committed[1]) if committed else 0
    blobs = {oid: blob.data for oid, blob in found.items() if blob.data is not None}
    return Snapshot(commit, entries, blobs, found.keys() - blobs.keys(), oids - found.keys(), objects_folder, time)
