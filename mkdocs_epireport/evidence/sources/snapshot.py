"""A commit's tree, with the files that were asked for."""

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.git.repository import DIRECTORY, SUBMODULE, SYMLINK, Repository, TreeEntry

MAX_SOURCE_BYTES = 64 * 1024 * 1024
TOO_LARGE = "is larger than the limit of 64 MB"

_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"


class Unavailable(Exception):
    """A commit, or some of its files, cannot be had."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}: {self.remedy}"


@dataclass
class Snapshot:
    commit: str
    entries: Mapping[str, TreeEntry]
    blobs: Mapping[str, bytes]
    oversized: set[str]
    absent: set[str]  # wanted blobs that the repository lacks
    shortfall: Unavailable | None = None  # why they are absent
    _texts: dict[str, SourceText] = field(default_factory=dict)

    @cached_property
    def extensions(self) -> set[str]:
        return {posixpath.splitext(path)[1].lower() for path in self.entries} - {""}

    def find(self, path: str) -> TreeEntry | None:
        """A path with a final `/` must be a folder."""
        if path in (".", "./"):
            return TreeEntry(DIRECTORY, self.commit)
        entry = self.entries.get(path.removesuffix("/"))
        return None if entry and entry.is_file and path.endswith("/") else entry

    def obstacle(self, path: str) -> str | None:
        """Why git does not hold the bytes at `path`, although the path may be right."""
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
        is_pointer = folder == path and self.blobs.get(entry.oid, b"").startswith(_LFS_POINTER)
        return f"{path} is a Git LFS pointer" if is_pointer else None

    def text(self, path: str) -> SourceText | None:
        entry = self.entries.get(path)
        if entry is None or entry.oid not in self.blobs or self.obstacle(path):
            return None
        if entry.oid not in self._texts:
            self._texts[entry.oid] = SourceText(self.blobs[entry.oid])
        return self._texts[entry.oid]


def read_snapshot(repository: Repository, commit: str, wanted: Collection[str]) -> Snapshot | None:
    """None if the repository lacks the commit. Raises GitFailed if it cannot be read."""
    # By the whole ID: git would also take a ref's name, or the start of a longer ID.
    if repository.describe([commit]).get(commit, ("", 0))[0] != "commit":
        return None
    entries = repository.tree(commit)
    oids = {entry.oid for path in wanted if (entry := entries.get(path)) and entry.is_file}
    sizes = {oid: size for oid, (_, size) in repository.describe(oids).items()} if oids else {}
    oversized = {oid for oid, size in sizes.items() if size > MAX_SOURCE_BYTES}
    blobs = repository.blobs(sorted(sizes.keys() - oversized))
    return Snapshot(commit, entries, blobs, oversized, oids - sizes.keys())
