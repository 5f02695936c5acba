"""Fetched pins: one small bare repository for each, which appears only when it is whole."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from mkdocs_epireport.evidence.sources.remote import UNKNOWN_COMMIT, Remote, explain
from mkdocs_epireport.evidence.sources.snapshot import Snapshot, Unavailable, read_snapshot
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.runtime import cache

MAX_BYTES = 2 * 1024**3

_PART = "pins"
_LAYOUT_VERSION = "1"


class CachedPin:
    def __init__(self, cache_dir: Path, identity: str, commit: str) -> None:
        self.cache_dir = cache_dir
        self.commit = commit
        self.folder = cache_dir / _PART / cache.digest(_LAYOUT_VERSION, identity_key(identity), commit)

    def read(self, wanted: Collection[str]) -> Snapshot | None:
        """None if it is not there, or is damaged."""
        if not self.folder.is_dir():
            return None
        cache.mark_used(self.folder)
        try:
            return read_snapshot(Repository.bare(self.folder), self.commit, wanted)
        except GitFailed:
            return None

    def fetch(self, remote: Remote, wanted: Collection[str]) -> Snapshot:
        from filelock import FileLock  # slow to load, and most runs fetch nothing

        try:
            if cache.prepare(self.cache_dir, _PART) is None:
                with tempfile.TemporaryDirectory() as scratch:
                    return self._complete(Path(scratch, "pin"), remote, wanted, None)
            # Git fails when two fetches write to one repository. The locks are a fixed few.
            with FileLock(self.folder.with_name(f".lock-{self.folder.name[:2]}")):
                snapshot = self._fetch_locked(remote, wanted)
        except GitFailed as error:
            raise explain(error) from error
        except OSError as error:
            raise Unavailable(f"the cache cannot be written: {error.strerror}", "free or delete cache_dir") from error
        cache.prune(self.folder.parent, MAX_BYTES)
        return snapshot

    def _fetch_locked(self, remote: Remote, wanted: Collection[str]) -> Snapshot:
        if snapshot := self.read(wanted):
            # Only a killed run leaves these, since the lock is ours.
            for stale in self.folder.glob("*.lock"):
                stale.unlink()
            return self._complete(self.folder, remote, wanted, snapshot)
        unfinished = self.folder.with_suffix(".part")
        try:
            snapshot = self._complete(unfinished, remote, wanted, None)
            cache.remove(self.folder)
            unfinished.rename(self.folder)
        finally:
            cache.remove(unfinished)
        return snapshot

    def _complete(self, folder: Path, remote: Remote, wanted: Collection[str], snapshot: Snapshot | None) -> Snapshot:
        repository = Repository.bare(folder)
        if snapshot is None:
            remote.fetch_commit(folder, self.commit)
            snapshot = read_snapshot(repository, self.commit, wanted)
        if snapshot and snapshot.absent:
            remote.fetch_blobs(folder, snapshot.absent)
            snapshot = read_snapshot(repository, self.commit, wanted)
        if snapshot is None:
            raise Unavailable(*UNKNOWN_COMMIT)
        return snapshot
