"""Where a source's commits come from: the records' own repository, a mirror, the cache or a server."""

import contextlib
import hashlib
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from mkdocs_epireport.evidence.faults import Unavailable, WrongCapture
from mkdocs_epireport.evidence.sources.branches import Branches
from mkdocs_epireport.evidence.sources.clone import Clone, is_remote, local_path
from mkdocs_epireport.evidence.sources.fetcher import Fetcher
from mkdocs_epireport.evidence.sources.snapshot import MAX_SOURCE_BYTES, TOO_LARGE, Snapshot
from mkdocs_epireport.git.process import GitUnusable, require_git
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY, identity_key, is_plain_https
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import FULL_COMMIT
from mkdocs_epireport.model.wording import shorten, without_credentials

_DIGEST = re.compile(r"[0-9a-f]{64}")


class Pins:
    """The one way to a source's commits and captures, wherever they are kept.

    With `defer_fetches`, asking for a commit never waits for a server: `fetch_deferred` does that. `captures` gives,
    by mirror, the content of the captures that are not to be read from the disk.
    """

    def __init__(
        self, settings: Settings, *, defer_fetches: bool = False, captures: Mapping[str, bytes] | None = None
    ) -> None:
        self.settings = settings
        self._captures = captures or {}
        self._mirrors = {identity_key(identity): mirror for identity, mirror in settings.mirrors.items()}
        self._fetcher = Fetcher(settings, self._mirrors, defers=defer_fetches)
        self.failures = self._fetcher.failures

    def mirror(self, identity: str) -> str | None:
        """Return the value that `mirrors` has for an identity, in any of its spellings."""
        return self._mirrors.get(identity_key(identity))

    def local_path(self, mirror: str) -> Path:
        return local_path(mirror, self.settings.root)

    def declaration_fault(self, source: Source) -> tuple[str, str] | None:
        """Say what is wrong with a source's identity, revision or digest: the problem, and the remedy."""
        if not source.identity:
            return "has no identity", "add 'identity: https://…', or 'identity: .' for this repository"
        if source.kind == "capture":
            is_pinned = _DIGEST.fullmatch(source.sha256) or not self.mirror(source.identity)
            return None if is_pinned else ("has no sha256 digest", "add 'sha256: <the 64 hex digits of the file>'")
        if fault := self.identity_fault(source.identity):
            return fault
        if not FULL_COMMIT.fullmatch(source.revision):
            is_short = re.fullmatch("[0-9a-f]{4,63}", source.revision)
            what = "an abbreviated commit" if is_short else "not a commit"
            problem = f"has the revision '{shorten(source.revision)}', which is {what}"
            remedy = "give all 40 or 64 hex digits as 'revision'; git rev-parse prints them"
            return (problem if source.revision else "has no revision"), remedy
        return None

    def identity_fault(self, identity: str) -> tuple[str, str] | None:
        """Say why a record may not name a repository by this identity: the problem, and the remedy."""
        if identity == OWN_REPOSITORY or is_plain_https(identity) or self.mirror(identity):
            return None
        shown = shorten(without_credentials(identity))
        remedy = "write '.' or a plain https URL with no user name or query; anything else needs a mirrors entry"
        if identity.startswith("local:"):
            remedy = f"add '{shown}: PATH_OF_THE_CLONE' to mirrors in mkdocs.yml, or write its https URL"
        return f"has the identity '{shown}', which a record may not name", remedy

    def snapshot(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot:
        """Read a commit with the wanted files, and fetch them first if need be. Raises Unavailable."""
        try:
            clone = self._clone(identity)
            return clone.snapshot(commit, wanted) if clone else self._fetcher.snapshot(identity, commit, wanted)
        except GitUnusable as error:
            raise Unavailable(error.cause, error.remedy) from error

    def whole_snapshot(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot:
        """Read a commit, and raise Unavailable unless every wanted file can be had."""
        snapshot = self.snapshot(identity, commit, wanted)
        if snapshot.shortfall:
            raise snapshot.shortfall
        return snapshot

    def fetch(self, identity: str, commit: str, wanted: Collection[str]) -> None:
        """Fetch the commit and those wanted files that are lacking, in one batch. Raises Unavailable."""
        if clone := self._clone(identity):
            raise clone.lacks_files()
        self._fetcher.fetch(identity, commit, wanted)

    def snapshot_without_fetching(self, source: Source, wanted: Collection[str]) -> Snapshot | None:
        """Read a pin with those wanted files that are on this machine, or return None if it is not."""
        with contextlib.suppress(Unavailable, GitUnusable):
            if clone := self._clone(source.identity):
                return clone.snapshot(source.revision, wanted)
            return self._fetcher.cached(source.identity, source.revision, wanted)
        return None

    def capture(self, source: Source) -> bytes:
        """Read a capture's file, which must have the declared digest. Raises Unavailable."""
        mirror = self.mirror(source.identity)
        if mirror is None or is_remote(mirror):
            raise Unavailable("has no file", f"name the saved file in mirrors, under {shorten(source.identity)}")
        name = "its path in mirrors" if self.settings.is_publishing else mirror
        if mirror in self._captures:
            return as_captured(self._captures[mirror], name, source.sha256)
        return read_capture(self.local_path(mirror), name, source.sha256)

    def fingerprint(self, source: Source) -> str | None:
        """Return a text that stays the same while a pin can still be read, or None if it is not here.

        This looks at a few files, and reads none.
        """
        mirror = self.mirror(source.identity)
        with contextlib.suppress(OSError, GitUnusable):
            if self.declaration_fault(source) or mirror in self._captures:
                return None
            if source.kind == "capture":
                if not mirror:
                    return None
                file = self.local_path(mirror).stat()
                return f"{file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"
            require_git()
            if clone := self._clone(source.identity):
                return clone.fingerprint(source.revision)
            if self._fetcher.is_cached(source.identity, source.revision):
                return "cached"
        return None

    def commit_of(self, identity: str, revision: str | None) -> str | None:
        """Return the commit that a revision names. None stands for the tip of the default branch."""
        clone = self._clone(identity)
        return clone.commit_of(revision) if clone else self._fetcher.commit_of(identity, revision)

    def history(self, identity: str) -> contextlib.AbstractContextManager[Branches]:
        """Open a source's branches and tags, for any number of questions. Raises Unavailable."""
        clone = self._clone(identity)
        return clone.history() if clone else self._fetcher.history(identity)

    def is_unreachable(self, identity: str, commit: str) -> bool:
        """Tell whether the commit is known to be on no branch or tag of the source."""
        clone = self._clone(identity)
        with contextlib.suppress(Unavailable):
            return clone.is_unreachable(commit) if clone else self._fetcher.is_unreachable(identity, commit)
        return False

    def is_earlier(self, identity: str, commit: str, other: str) -> bool:
        """Tell whether a commit is known to be older than another. Their times tell, as a fetch brings no history."""
        try:
            return self.snapshot(identity, commit, ()).time < self.snapshot(identity, other, ()).time
        except Unavailable:
            return False

    def fetch_deferred(self) -> bool:
        """Make the deferred fetches that have not failed before, and tell whether there were any."""
        return bool(self._fetcher.fetch_deferred(failed=False))

    def is_deferred(self, source: Source) -> bool:
        """Tell whether a fetch for this source is deferred, and has not failed."""
        return self._fetcher.is_deferred(source.identity, source.revision)

    def fetch_deferred_pin(self, source: Source) -> None:
        """Make the deferred fetch of one source."""
        self._fetcher.fetch_deferred_pin(source.identity, source.revision)

    def retry_failures(self) -> bool:
        """Try again the deferred fetches that failed, and tell whether one of them succeeds."""
        return any(self._fetcher.fetch_deferred(failed=True))

    def _clone(self, identity: str) -> Clone | None:
        """Open the repository on this machine that an identity is read from, or return None if it is fetched."""
        mirror, is_publishing = self.mirror(identity), self.settings.is_publishing
        if mirror is None and identity == OWN_REPOSITORY:
            return Clone.around(self.settings.root / self.settings.records_dir, is_publishing=is_publishing)
        if mirror is None or is_remote(mirror):
            return None
        return Clone.mirror(self.local_path(mirror), mirror, is_publishing=is_publishing)


def read_capture(file: Path, name: str, sha256: str) -> bytes:
    """Read the document with that digest. `name` is what messages call its path. Raises Unavailable."""
    try:
        if file.stat().st_size > MAX_SOURCE_BYTES:
            raise Unavailable(TOO_LARGE, "save only the part that is quoted")
        data = file.read_bytes()
    except OSError as error:
        raise Unavailable(f"has no file at {name}", "save it there, or correct mirrors") from error
    return as_captured(data, name, sha256)


def as_captured(data: bytes, name: str, sha256: str) -> bytes:
    """Return the bytes that have the declared digest, whatever git did to their line endings. Raises WrongCapture."""
    if (digest := hashlib.sha256(data).hexdigest()) == sha256:
        return data
    # With core.autocrlf, git converts the line endings of a text file as it is committed or checked out.
    for ending in (b"\n", b"\r\n"):
        converted = data.replace(b"\r\n", b"\n").replace(b"\n", ending)
        if hashlib.sha256(converted).hexdigest() == sha256:
            return converted
    remedy = f"its sha256 is {digest}: restore the file, and mark it '-text' in .gitattributes if git converted it"
    raise WrongCapture(f"the file at {name} is not the captured document", remedy)
