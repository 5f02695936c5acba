"""Sources on a server: what may be fetched, fetching it into the cache, and what has failed."""

import contextlib
import threading
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mkdocs_epireport.evidence.faults import BeingFetched, Unavailable
from mkdocs_epireport.evidence.sources.branches import Branches
from mkdocs_epireport.evidence.sources.remote import UNKNOWN_COMMIT, Remote
from mkdocs_epireport.evidence.sources.snapshot import Snapshot, read_snapshot
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import is_committed
from mkdocs_epireport.git.scratch import scratch_repository
from mkdocs_epireport.model.identities import host_of, identity_key, is_under
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import FULL_COMMIT
from mkdocs_epireport.model.wording import without_credentials
from mkdocs_epireport.runtime import cache
from mkdocs_epireport.runtime.progress import progress

MAX_BYTES = 2 * 1024**3
_PART = "pins"
_LAYOUT_VERSION = "1"
_deferred_lock = threading.Lock()


class PinCache:
    """The fetched commits, each in a bare repository of its own under `cache_dir`.

    Where `cache_dir` cannot be written or trusted, they go to a folder that lasts as long as this process.
    """

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._temporary: Path | None = None

    @cached_property
    def is_committed(self) -> bool:
        """Whether git tracks the cache. It is then not trusted, since its author could have made a commit up."""
        return is_committed(self._cache_dir / _PART)

    def find(self, identity: str, commit: str) -> Path | None:
        """Return the folder of a cached commit, if there is one, and mark it as used."""
        lasting = None if self.is_committed else self._cache_dir / _PART
        for parent in (self._temporary, lasting):
            if parent and (folder := parent / _name(identity, commit)).is_dir():
                cache.mark_used(folder)
                return folder
        return None

    def read(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot | None:
        """Read a cached commit with the wanted files, or return None if it is not there or is damaged."""
        folder = self.find(identity, commit)
        return _read(folder, commit, wanted) if folder else None

    def fetch(self, identity: str, commit: str, wanted: Collection[str], remote: Remote) -> None:
        """Fetch what the cache lacks of a commit and of the wanted files. Raises Unavailable."""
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
    """Read a commit from its folder in the cache, and remove a folder that does not hold it whole."""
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
    """Fetch a commit and the wanted files into a folder, which appears only once the commit is whole."""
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


def fetch_list_with(identity: str, settings: Settings) -> list[str]:
    """Return the value of `fetch` that allows an identity, and all that is allowed already.

    Where the list names only some owners of its host, the identity is added alone.
    """
    listed = () if isinstance(settings.fetch, bool) else settings.fetch
    is_host_restricted = host_of(identity) in map(host_of, listed)
    return [identity_key(identity).removeprefix("https://") if is_host_restricted else host_of(identity), *listed]


class Fetcher:
    """Reads sources from the cache, and fetches what it lacks as far as the settings allow.

    The keys of `mirrors` are from `identity_key`. With `defers`, a fetch is only noted, and `fetch_deferred` makes
    it.
    """

    def __init__(self, settings: Settings, mirrors: Mapping[str, str], *, defers: bool) -> None:
        # For each identity and commit, in memory only: a server that failed is not asked again in this run.
        self.failures: dict[tuple[str, str], Unavailable] = {}
        self._settings = settings
        self._mirrors = mirrors
        self._cache = PinCache(settings.cache_dir)
        self._defers = defers
        self._deferred: dict[tuple[str, str], frozenset[str]] = {}  # the paths that each pin lacks

    def is_cached(self, identity: str, commit: str) -> bool:
        return self._is_allowed(identity) and self._cache.find(identity, commit) is not None

    def cached(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot | None:
        """Read a commit from the cache, without fetching anything."""
        # What another project fetched into a shared cache is not this one's to publish.
        return self._cache.read(identity, commit, wanted) if self._is_allowed(identity) else None

    def snapshot(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot:
        """Read a commit with the wanted files, and fetch them first if need be. Raises Unavailable."""
        cached, failure = self.cached(identity, commit, wanted), None
        if cached and not cached.absent:
            return cached
        try:
            self.fetch(identity, commit, wanted)
        except Unavailable as error:
            failure = error
        cached = self.cached(identity, commit, wanted)
        if cached is None:
            raise failure or Unavailable("what was fetched is damaged", "try again, or point mirrors at a clone")
        return replace(cached, shortfall=failure) if cached.absent else cached

    def fetch(self, identity: str, commit: str, wanted: Collection[str]) -> None:
        """Fetch a commit and the wanted files. Raises Unavailable, or BeingFetched if the fetch is deferred."""
        self._require_fetching(identity)
        if self._defers:
            with _deferred_lock:
                self._deferred[identity, commit] = self._deferred.get((identity, commit), frozenset()).union(wanted)
        elif not self._failure(identity, commit):
            self._try_fetch(identity, commit, wanted)
        if failure := self._failure(identity, commit):
            raise Unavailable(failure.cause, failure.remedy)
        if self._defers:
            raise BeingFetched("it is being fetched", "the page follows when that is done")

    def fetch_deferred(self, *, failed: bool) -> list[bool]:
        """Make the deferred fetches, and tell of each whether it succeeds.

        `failed` selects those that have failed before, or else the others.
        """
        due = [pin for pin in list(self._deferred) if bool(self._failure(*pin)) == failed]
        return [self.fetch_deferred_pin(*pin) for pin in due]

    def is_deferred(self, identity: str, commit: str) -> bool:
        return (identity, commit) in self._deferred and not self._failure(identity, commit)

    def fetch_deferred_pin(self, identity: str, commit: str) -> bool:
        """Make the deferred fetch of one commit, and tell whether it succeeds."""
        wanted = self._deferred.get((identity, commit), frozenset())
        self._try_fetch(identity, commit, wanted)
        with _deferred_lock:
            # More may be asked for meanwhile.
            if not self._failure(identity, commit) and self._deferred.get((identity, commit)) == wanted:
                del self._deferred[identity, commit]
        return not self._failure(identity, commit)

    def commit_of(self, identity: str, revision: str | None) -> str | None:
        """Ask the server which commit a revision names. None stands for the default branch."""
        if revision and FULL_COMMIT.fullmatch(revision.lower()):
            return revision.lower()
        with self._asking(identity) as scratch:
            return self._remote(identity).commit_of(scratch, revision or "HEAD")

    @contextlib.contextmanager
    def history(self, identity: str) -> Iterator[Branches]:
        """Open the server's branches and tags, and explain git's failures."""
        with self._asking(identity) as scratch:
            yield self._remote(identity).history(scratch)

    def is_unreachable(self, identity: str, commit: str) -> bool:
        """Ask the server whether a commit is on no branch or tag."""
        with self._asking(identity) as scratch:
            return self._remote(identity).is_unreachable(scratch, commit)

    @contextlib.contextmanager
    def _asking(self, identity: str) -> Iterator[Path]:
        """Yield a path for a temporary repository in which to ask a server, and explain git's failures."""
        self._require_fetching(identity)
        try:
            import tempfile  # slow to load

            with tempfile.TemporaryDirectory() as scratch, progress(f"Asking {without_credentials(identity)}"):
                yield Path(scratch, "history")
        except GitFailed as error:
            raise self._remote(identity).explain(error) from error

    def _try_fetch(self, identity: str, commit: str, wanted: Collection[str]) -> None:
        """Fetch into the cache, and keep any error in `failures`."""
        try:
            with progress(f"Fetching {without_credentials(identity)}"):
                self._cache.fetch(identity, commit, wanted, self._remote(identity))
            self.failures.pop((identity_key(identity), commit), None)
        except Unavailable as error:
            self.failures[identity_key(identity), commit] = Unavailable(error.cause, error.remedy)

    def _failure(self, identity: str, commit: str) -> Unavailable | None:
        return self.failures.get((identity_key(identity), commit))

    def _remote(self, identity: str) -> Remote:
        settings = self._settings
        if mirror := self._mirrors.get(identity_key(identity)):
            return Remote(mirror, settings.fetch_timeout, is_mirror=True, is_publishing=settings.is_publishing)
        # GitLab redirects every address that lacks ".git", which would cost two more requests.
        url = f"{identity_key(identity)}.git" if is_under(identity, ["gitlab.com"]) else identity
        return Remote(
            url, settings.fetch_timeout, is_mirror=False, redirects=settings.fetch, is_publishing=settings.is_publishing
        )

    def _is_allowed(self, identity: str) -> bool:
        """Tell whether an identity may be read from the cache: only a `fetch` list that leaves it out says no."""
        listed = self._settings.fetch
        return not isinstance(listed, tuple) or identity_key(identity) in self._mirrors or is_under(identity, listed)

    def _require_fetching(self, identity: str) -> None:
        """Raise Unavailable, with the option to change, if the settings forbid fetching this identity."""
        if not self._is_allowed(identity):
            line = f"fetch: [{', '.join(fetch_list_with(identity, self._settings))}]"
            remedy = f"add '{line}' to the options of epireport in mkdocs.yml, or add a mirrors entry"
            raise Unavailable("it is not under the fetch list", remedy)
        if self._settings.offline:
            obstacle, remedy = "--offline is set", "run without --offline, or add a mirrors entry"
        elif self._settings.fetch is False:
            obstacle, remedy = "fetch is false", "point mirrors at a clone, or allow its host in fetch"
        else:
            return
        untrusted = "cached pins are not trusted, since git tracks them or cannot tell"
        raise Unavailable(f"{untrusted if self._cache.is_committed else 'it is not cached'}, and {obstacle}", remedy)
