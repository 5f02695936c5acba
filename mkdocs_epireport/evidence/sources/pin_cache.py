"""Fetched pins: one small bare repository for each, which appears only when it is whole.

Git is never run in one of them. It is lent their objects alone, so that no configuration or hook there has a say.
"""

import contextlib
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.remote import UNKNOWN_COMMIT, Remote
from mkdocs_epireport.evidence.sources.snapshot import Snapshot, read_snapshot
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.scratch import scratch_repository
from mkdocs_epireport.git.tracking import is_committed
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.runtime import cache

MAX_BYTES = 2 * 1024**3

_PART = "pins"
_LAYOUT_VERSION = "1"


class PinCache:
    """Where `cache_dir` cannot be written or trusted, pins go to a folder that lasts as long as this process."""

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._temporary: Path | None = None

    @cached_property
    def is_committed(self) -> bool:
        """Whoever committed it could have made up a commit that the source never had."""
        return is_committed(self._cache_dir / _PART)

    def find(self, identity: str, commit: str) -> Path | None:
        for parent in (self._temporary, None if self.is_committed else self._cache_dir / _PART):
            if parent and (folder := parent / _name(identity, commit)).is_dir():
                cache.mark_used(folder)
                return folder
        return None

    def read(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot | None:
        """None if the pin is not there, or is damaged."""
        folder = self.find(identity, commit)
        return _read(folder, commit, wanted) if folder else None

    def fetch(self, identity: str, commit: str, wanted: Collection[str], remote: Remote) -> None:
        """Raises Unavailable."""
        from filelock import FileLock  # slow to load, and most runs fetch nothing

        try:
            folder = self._writable_folder() / _name(identity, commit)
            # Git fails when two fetches write to one repository. The locks are a fixed few.
            with FileLock(folder.with_name(f".lock-{folder.name[:2]}")):
                _fetch(folder, commit, wanted, remote)
        except GitFailed as error:
            raise remote.explain(error) from error
        except OSError as error:
            raise Unavailable(f"the cache cannot be written: {error.strerror}", "free or delete cache_dir") from error
        cache.prune(folder.parent, MAX_BYTES)

    def _writable_folder(self) -> Path:
        if not self.is_committed and (folder := cache.prepare(self._cache_dir, _PART)):
            return folder
        # This folder is removed at exit even in a worker process, unlike those of `tempfile`.
        import tempfile
        from multiprocessing.util import get_temp_dir

        self._temporary = self._temporary or Path(tempfile.mkdtemp(dir=get_temp_dir()))
        return self._temporary


def _name(identity: str, commit: str) -> str:
    return cache.digest(_LAYOUT_VERSION, identity_key(identity), commit)


def _read(folder: Path, commit: str, wanted: Collection[str]) -> Snapshot | None:
    """A folder that does not hold the pin whole is removed."""
    objects = folder / "objects"
    # Either would lend it the objects of another repository on this machine.
    is_linked = any(path.is_symlink() for path in (folder, objects, objects / "pack"))
    if not is_linked and not (objects / "info/alternates").exists():
        with contextlib.suppress(GitFailed), scratch_repository([objects], len(commit)) as repository:
            if snapshot := read_snapshot(repository, commit, wanted, lambda: objects):
                return snapshot
    with contextlib.suppress(OSError):
        cache.remove(folder)
    return None


def _fetch(folder: Path, commit: str, wanted: Collection[str], remote: Remote) -> None:
    unfinished = folder.with_suffix(".part")
    try:
        snapshot = _read(folder, commit, ())
        if snapshot is None:
            remote.fetch_commit(unfinished, commit)
            snapshot = _read(unfinished.rename(folder), commit, ())
        if snapshot is None:
            raise Unavailable(*UNKNOWN_COMMIT)
        oids = {entry.oid for path in wanted if (entry := snapshot.entries.get(path)) and entry.is_file}
        with scratch_repository([folder / "objects"], len(commit)) as repository:
            if absent := oids - repository.describe(oids).keys():
                remote.fetch_blobs(unfinished, absent, folder / "objects")
                if absent - repository.describe(absent).keys():
                    raise Unavailable("the server left out cited files", "point mirrors at a full clone")
    finally:
        cache.remove(unfinished)
