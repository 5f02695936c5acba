"""Where a source's commits come from: the records' own repository, a mirror, the cache or a server."""

import contextlib
import hashlib
import re
import tempfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from mkdocs_epireport.evidence.sources.pin_cache import CachedPin
from mkdocs_epireport.evidence.sources.remote import Remote, explain
from mkdocs_epireport.evidence.sources.snapshot import MAX_SOURCE_BYTES, TOO_LARGE, Snapshot, Unavailable, read_snapshot
from mkdocs_epireport.git.process import GitFailed, GitMissing
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY, identity_key, is_plain_https, is_under
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import FULL_COMMIT
from mkdocs_epireport.model.wording import shorten, squeeze, without_credentials
from mkdocs_epireport.runtime.progress import progress

_REMOTE_MIRROR = re.compile(r"(?!file:)\w+://|[\w.-]+@[\w.-]+:")
_DIGEST = re.compile(r"[0-9a-f]{64}")


def is_remote(location: str) -> bool:
    return _REMOTE_MIRROR.match(location) is not None


class Pins:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._mirrors = {identity_key(identity): mirror for identity, mirror in settings.mirrors.items()}
        # In memory only: a server that failed is not asked again in this run.
        self.failures: dict[tuple[str, str], Unavailable] = {}

    def mirror(self, identity: str) -> str | None:
        return self._mirrors.get(identity_key(identity))

    def local_path(self, mirror: str) -> Path:
        path = unquote(mirror.removeprefix("file://")) if mirror.startswith("file://") else mirror
        return (self.settings.root / Path(path).expanduser()).resolve()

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
            local = self._local(identity)
            return self._from_clone(*local, commit, wanted) if local else self._from_cache(identity, commit, wanted)
        except GitMissing as error:
            raise Unavailable("git is not installed", "install it, and put it on PATH") from error

    def at_hand(self, source: Source, wanted: Collection[str]) -> Snapshot | None:
        """The pin with those of the wanted files that need no fetch."""
        with contextlib.suppress(Unavailable):
            return Pins(replace(self.settings, offline=True)).snapshot(source.identity, source.revision, wanted)
        return None

    def commit_of(self, identity: str, revision: str | None) -> str | None:
        """The commit that a revision names; without one, the tip of the default branch."""
        if local := self._local(identity):
            repository, name = local
            try:
                revision = revision or repository.default_branch()
                return repository.commit_of(revision) or repository.commit_of(f"origin/{revision}")
            except GitFailed as error:
                raise unreadable_clone(error, name) from error
        if revision and FULL_COMMIT.fullmatch(revision.lower()):
            return revision.lower()
        remote = self._remote(identity)
        if refusal := self._refusal(identity) or self._no_fetching():
            raise refusal
        try:
            with tempfile.TemporaryDirectory() as scratch, progress(f"Asking {without_credentials(identity)}"):
                return remote.commit_of(revision or "HEAD", Path(scratch, "history"))
        except GitFailed as error:
            raise explain(error) from error

    def capture(self, source: Source) -> bytes:
        """The saved document, if it has the declared digest. Raises Unavailable."""
        mirror = self.mirror(source.identity)
        if mirror is None or is_remote(mirror):
            raise Unavailable("has no file", f"name the saved file in mirrors, under {shorten(source.identity)}")
        path = self.local_path(mirror)
        try:
            if path.stat().st_size > MAX_SOURCE_BYTES:
                raise Unavailable(TOO_LARGE, "save only the part that is quoted")
            data = path.read_bytes()
        except OSError as error:
            raise Unavailable(f"has no file at {mirror}", "correct its path in mirrors") from error
        if (digest := hashlib.sha256(data).hexdigest()) != source.sha256:
            raise WrongCapture(f"{mirror} is not the captured document", f"its sha256 is {digest}: restore the file")
        return data

    def _local(self, identity: str) -> tuple[Repository, str] | None:
        mirror = self.mirror(identity)
        if mirror is None and identity == OWN_REPOSITORY:
            return Repository.around(self.settings.root / self.settings.records_dir), "this repository"
        if mirror is None or is_remote(mirror):
            return None
        return Repository.at(self.local_path(mirror)), f"the mirror {mirror}"

    def _from_clone(self, repository: Repository, name: str, commit: str, wanted: Collection[str]) -> Snapshot:
        try:
            snapshot = read_snapshot(repository, commit, wanted)
            if snapshot is None and repository.is_shallow():
                remedy = "run 'git fetch --unshallow' there; in GitHub Actions set 'fetch-depth: 0'"
                raise Unavailable(f"{name} is a shallow clone that lacks the commit", remedy)
        except GitFailed as error:
            raise unreadable_clone(error, name) from error
        if snapshot is None:
            raise Unavailable(
                f"{name} lacks the commit", f"check the revision, or run 'git fetch origin {commit}' there"
            )
        if snapshot.absent:
            remedy = "run 'git fetch --refetch --no-filter' there, or use a full clone"
            snapshot.shortfall = Unavailable(f"{name} is a partial clone that lacks quoted files", remedy)
        return snapshot

    def _from_cache(self, identity: str, commit: str, wanted: Collection[str]) -> Snapshot:
        # Before the cache: what another project fetched is not this one's to publish.
        if refusal := self._refusal(identity):
            raise refusal
        pin = CachedPin(self.settings.cache_dir, identity, commit)
        cached = pin.read(wanted)
        if cached and not cached.absent:
            return cached
        key = identity_key(identity), commit
        failure = self._no_fetching() or self.failures.get(key)
        if failure is None:
            try:
                with progress(f"Fetching {without_credentials(identity)}"):
                    cached = pin.fetch(self._remote(identity), wanted)
                failure = Unavailable("the server left out quoted files", "point mirrors at a full clone")
            except Unavailable as error:
                failure = self.failures[key] = Unavailable(error.cause, error.remedy)
        if cached is None:
            raise Unavailable(failure.cause, failure.remedy)
        cached.shortfall = failure if cached.absent else None
        return cached

    def _remote(self, identity: str) -> Remote:
        mirror, timeout = self.mirror(identity), self.settings.fetch_timeout
        if mirror:
            return Remote(mirror, timeout, trusted=True)
        is_listed = isinstance(self.settings.fetch, tuple)
        # GitLab redirects every address that lacks ".git".
        needs_suffix = is_listed and is_under(identity, ["gitlab.com"])
        url = f"{identity_key(identity)}.git" if needs_suffix else identity
        return Remote(url, timeout, trusted=False, follows_redirects=not is_listed)

    def _refusal(self, identity: str) -> Unavailable | None:
        allowed = self.settings.fetch
        if isinstance(allowed, tuple) and not self.mirror(identity) and not is_under(identity, allowed):
            return Unavailable(
                "it is not under the fetch list", "add its host or owner to fetch, or add a mirrors entry"
            )
        return None

    def _no_fetching(self) -> Unavailable | None:
        if self.settings.offline:
            return Unavailable(
                "it is not cached, and --offline is set", "run without --offline, or add a mirrors entry"
            )
        if self.settings.fetch is False:
            return Unavailable("it is not cached, and fetch is false", "point mirrors at a clone, or set 'fetch: true'")
        return None


class WrongCapture(Unavailable):
    """The file is there, but it is another document."""


def unreadable_clone(error: GitFailed, name: str) -> Unavailable:
    if "dubious ownership" in error.said:
        return Unavailable(f"git distrusts the owner of {name}: dubious ownership", f"git says: {squeeze(error.said)}")
    if "not a git repository" in error.said:
        cause = "the records are not in a git repository" if name == "this repository" else f"{name} is not a clone"
        return Unavailable(f"{cause} (there is no .git)", "use 'git clone' rather than a download")
    if "cannot change to" in error.said:
        return Unavailable(f"{name} is not a folder", "correct its path in mirrors; it is relative to mkdocs.yml")
    return Unavailable(f"{name} cannot be read: {error.last_words}", "run 'git fsck' there, or clone it again")
