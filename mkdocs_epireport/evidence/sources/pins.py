"""Where a source's commits come from: the records' own repository, a mirror, the cache or a server."""

import contextlib
import re
import tempfile
import threading
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from mkdocs_epireport.evidence.sources.capture_file import read_capture
from mkdocs_epireport.evidence.sources.clone import Clone, unreadable_clone
from mkdocs_epireport.evidence.sources.errors import BeingFetched, Unavailable, WrongCapture
from mkdocs_epireport.evidence.sources.locations import is_remote, local_path
from mkdocs_epireport.evidence.sources.pin_cache import PinCache
from mkdocs_epireport.evidence.sources.remote import Remote, explain
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.git.process import GitFailed, GitMissing, require_git
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY, identity_key, is_plain_https, is_under
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import FULL_COMMIT
from mkdocs_epireport.model.wording import shorten, without_credentials
from mkdocs_epireport.runtime.progress import progress

__all__ = ["Pins", "WrongCapture", "is_remote", "unreadable_clone"]

_DIGEST = re.compile(r"[0-9a-f]{64}")
_deferred_lock = threading.Lock()


class Pins:
    def __init__(self, settings: Settings, *, defer_fetches: bool = False) -> None:
        """With `defer_fetches`, asking for a pin never waits for a server: `fetch_deferred` does that."""
        self.settings = settings
        # For each identity and commit, in memory only: a server that failed is not asked again in this run.
        self.failures: dict[tuple[str, str], Unavailable] = {}
        self._mirrors = {identity_key(identity): mirror for identity, mirror in settings.mirrors.items()}
        self._cache = PinCache(settings.cache_dir)
        self._defers_fetches = defer_fetches
        self._deferred: dict[tuple[str, str], frozenset[str]] = {}  # the paths that each pin lacks

    def mirror(self, identity: str) -> str | None:
        return self._mirrors.get(identity_key(identity))

    def local_path(self, mirror: str) -> Path:
        return local_path(mirror, self.settings.root)

    def objection(self, source: Source) -> tuple[str, str] | None:
        """What is wrong with a source as a record declares it, and the remedy."""
        if not source.identity:
            return "has no identity", "add 'identity: https://…', or 'identity: .' for this repository"
        if source.kind == "capture":
            is_pinned = _DIGEST.fullmatch(source.sha256) or not self.mirror(source.identity)
            return None if is_pinned else ("has no sha256 digest", "add 'sha256: <the 64 hex digits of the file>'")
        if not (source.identity == OWN_REPOSITORY or is_plain_https(source.identity) or self.mirror(source.identity)):
            shown = shorten(without_credentials(source.identity))
            remedy = "write '.' or a plain https URL with no user name or query; anything else needs a mirrors entry"
            return f"has the identity '{shown}', which a record may not name", remedy
        if not FULL_COMMIT.fullmatch(source.revision):
            is_short = re.fullmatch("[0-9a-f]{4,63}", source.revision)
            what = "an abbreviated commit" if is_short else "not a commit"
            problem = f"has the revision '{shorten(source.revision)}', which is {what}"
            remedy = "give all 40 or 64 hex digits as 'revision'; git rev-parse prints them"
            return problem if source.revision else "has no revision", remedy
        return None

    def snapshot(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot:
        """The commit with the wanted files. Raises Unavailable."""
        try:
            clone = self._clone(identity)
            return clone.snapshot(commit, wanted) if clone else self._from_cache(identity, commit, wanted)
        except GitMissing as error:
            raise Unavailable("git is not installed", "install it, and put it on PATH") from error

    def fetch(self, identity: str, commit: str, wanted: Collection[str]) -> None:
        """Get the commit and the files that are not at hand, in one batch. Raises Unavailable."""
        if clone := self._clone(identity):
            raise clone.lacks_files()
        if refusal := self._refusal(identity) or self._no_fetching():
            raise refusal
        if self._defers_fetches:
            with _deferred_lock:
                self._deferred[identity, commit] = self._deferred.get((identity, commit), frozenset()).union(wanted)
        elif not self._failure(identity, commit):
            self._try_fetch(identity, commit, wanted)
        if failure := self._failure(identity, commit):
            raise Unavailable(failure.cause, failure.remedy)
        if self._defers_fetches:
            raise BeingFetched("it is being fetched", "the page follows when that is done")

    def at_hand(self, source: Source, wanted: Collection[str]) -> Snapshot | None:
        """The pin with those of the wanted files that need no fetch."""
        with contextlib.suppress(Unavailable, GitMissing):
            if clone := self._clone(source.identity):
                return clone.snapshot(source.revision, wanted)
            if not self._refusal(source.identity):
                return self._cache.read(source.identity, source.revision, wanted)
        return None

    def capture(self, source: Source) -> bytes:
        """The saved document, if it has the declared digest. Raises Unavailable."""
        mirror = self.mirror(source.identity)
        if mirror is None or is_remote(mirror):
            raise Unavailable("has no file", f"name the saved file in mirrors, under {shorten(source.identity)}")
        return read_capture(self.local_path(mirror), mirror, source.sha256)

    def stamp(self, source: Source) -> str | None:
        """A text that stays the same for as long as the pin can still be read. None if it is not at hand.

        This looks at a few files, and reads none.
        """
        mirror = self.mirror(source.identity)
        with contextlib.suppress(OSError, GitMissing):
            if self.objection(source):
                return None
            if source.kind == "capture":
                file = self.local_path(mirror).stat() if mirror else None
                return file and f"{file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"
            require_git()
            if clone := self._clone(source.identity):
                return clone.stamp(source.revision)
            if not self._refusal(source.identity) and self._cache.find(source.identity, source.revision):
                return "cached"
        return None

    def commit_of(self, identity: str, revision: str | None) -> str | None:
        """The commit that a revision names; without one, the tip of the default branch."""
        if clone := self._clone(identity):
            return clone.commit_of(revision)
        if revision and FULL_COMMIT.fullmatch(revision.lower()):
            return revision.lower()
        with self._asking_server(identity) as scratch:
            return self._remote(identity).commit_of(scratch, revision or "HEAD")

    def is_unreachable(self, identity: str, commit: str) -> bool:
        """Whether the commit is known to be on no branch or tag of the source."""
        with contextlib.suppress(Unavailable):
            if clone := self._clone(identity):
                return clone.is_unreachable(commit)
            with self._asking_server(identity) as scratch:
                return self._remote(identity).is_unreachable(scratch, commit)
        return False

    def fetch_deferred(self) -> bool:
        """Wait for the fetches that were put off and have not failed before. Whether there were any."""
        due = [pin for pin in list(self._deferred) if not self._failure(*pin)]
        for pin in due:
            self._fetch_deferred(*pin)
        return bool(due)

    def retry_failures(self) -> bool:
        """Try the deferred fetches that failed again. Whether one of them now succeeds."""
        failed = [pin for pin in list(self._deferred) if self._failure(*pin)]
        return [self._fetch_deferred(*pin) for pin in failed].count(True) > 0

    def _fetch_deferred(self, identity: str, commit: str) -> bool:
        wanted = self._deferred[identity, commit]
        self._try_fetch(identity, commit, wanted)
        if self._failure(identity, commit):
            return False
        with _deferred_lock:
            if self._deferred[identity, commit] == wanted:  # or else more was asked for meanwhile
                del self._deferred[identity, commit]
        return True

    @contextlib.contextmanager
    def _asking_server(self, identity: str) -> Iterator[Path]:
        """Yields a place for a repository that is not kept."""
        if refusal := self._refusal(identity) or self._no_fetching():
            raise refusal
        try:
            with tempfile.TemporaryDirectory() as scratch, progress(f"Asking {without_credentials(identity)}"):
                yield Path(scratch, "history")
        except GitFailed as error:
            raise explain(error) from error

    def _clone(self, identity: str) -> Clone | None:
        mirror = self.mirror(identity)
        if mirror is None and identity == OWN_REPOSITORY:
            return Clone.around(self.settings.root / self.settings.records_dir)
        return None if mirror is None or is_remote(mirror) else Clone.mirror(self.local_path(mirror), mirror)

    def _from_cache(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot:
        # Before the cache: what another project fetched is not this one's to publish.
        if refusal := self._refusal(identity):
            raise refusal
        cached = self._cache.read(identity, commit, wanted)
        if cached and not cached.absent:
            return cached
        failure = None
        try:
            self.fetch(identity, commit, wanted)
        except Unavailable as error:
            failure = error
        cached = self._cache.read(identity, commit, wanted)
        if cached is None:
            raise failure or Unavailable("what was fetched is damaged", "try again, or point mirrors at a clone")
        return replace(cached, shortfall=failure) if cached.absent else cached

    def _try_fetch(self, identity: str, commit: str, wanted: Collection[str]) -> None:
        try:
            with progress(f"Fetching {without_credentials(identity)}"):
                self._cache.fetch(identity, commit, wanted, self._remote(identity))
            self.failures.pop((identity_key(identity), commit), None)
        except Unavailable as error:
            self.failures[identity_key(identity), commit] = Unavailable(error.cause, error.remedy)

    def _failure(self, identity: str, commit: str) -> Unavailable | None:
        return self.failures.get((identity_key(identity), commit))

    def _remote(self, identity: str) -> Remote:
        mirror, timeout = self.mirror(identity), self.settings.fetch_timeout
        if mirror:
            return Remote(mirror, timeout, is_mirror=True)
        is_listed = isinstance(self.settings.fetch, tuple)
        # GitLab redirects every address that lacks ".git".
        needs_suffix = is_listed and is_under(identity, ["gitlab.com"])
        url = f"{identity_key(identity)}.git" if needs_suffix else identity
        return Remote(url, timeout, is_mirror=False, follows_redirects=not is_listed)

    def _refusal(self, identity: str) -> Unavailable | None:
        allowed = self.settings.fetch
        if isinstance(allowed, tuple) and not self.mirror(identity) and not is_under(identity, allowed):
            return Unavailable(
                "it is not under the fetch list", "add its host or owner to fetch, or add a mirrors entry"
            )
        return None

    def _no_fetching(self) -> Unavailable | None:
        if not self.settings.offline and self.settings.fetch is not False:
            return None
        cause = (
            "cache_dir is committed to git, so it is not trusted" if self._cache.is_committed else "it is not cached"
        )
        if self.settings.offline:
            return Unavailable(f"{cause}, and --offline is set", "run without --offline, or add a mirrors entry")
        return Unavailable(f"{cause}, and fetch is false", "point mirrors at a clone, or set 'fetch: true'")
