"""Fetching from a git server, and telling a user why it failed."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from mkdocs_epireport.evidence.sources.snapshot import Unavailable
from mkdocs_epireport.git.process import GitFailed, GitTimedOut, run_git
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.runtime import cache

_STALL_SECONDS = 20
_FETCH = ("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
_ALL_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_PARTIAL = ("-c", "remote.origin.promisor=true", "-c", "remote.origin.partialclonefilter=blob:none")
# What a server on protocol v0 or dumb HTTP answers to a fetch by object.
_NEEDS_PLAIN_FETCH = re.compile("unadvertised object|does not support shallow|dumb http", re.IGNORECASE)
_MIRROR = "or point mirrors at a clone"
UNKNOWN_COMMIT = (
    "the server does not have this commit",
    f"check the revision (a squashed or deleted branch takes its commits with it), {_MIRROR}",
)
_CAUSES = {
    "not our ref|couldn't find remote ref|no such remote ref": UNKNOWN_COMMIT,
    "mismatched algorithm|object.format": (
        "the repository uses another hash than the revision",
        "give the commit as the repository names it",
    ),
    "could not read (?:username|password)|authentication failed|error: 40[13]|permission denied": (
        "the server asks for credentials",
        f"check the identity, set up a git credential helper, {_MIRROR}",
    ),
    "error: 30[1278]": (
        "the server redirects, which a fetch list does not allow",
        f"give the address that it redirects to as the identity, {_MIRROR}",
    ),
    "too slow|timed out|no result within": (
        "the transfer stalled",
        f"try again, raise fetch_timeout, {_MIRROR}",
    ),
    "could not resolve|failed to connect|couldn't connect|unable to connect|connection refused": (
        "the server cannot be reached",
        f"check the network and the address, {_MIRROR}",
    ),
    "not found|error: 404|does not appear to be a git": (
        "the server has no such repository",
        f"check the identity, {_MIRROR}",
    ),
    "early eof|unexpected disconnect|hung up|rpc failed|reset by peer|empty reply|transfer closed": (
        "the transfer was cut off",
        f"try again, {_MIRROR}",
    ),
}


def explain(error: GitFailed) -> Unavailable:
    """No URL is repeated, since that of a mirror may hold credentials."""
    said = re.sub(r"\w+://[^\s']+", "the server", error.said)
    for pattern, (cause, remedy) in _CAUSES.items():
        if re.search(pattern, said, re.IGNORECASE):
            return Unavailable(cause, remedy)
    return Unavailable(f"git says: {shorten(GitFailed(said).last_words, 200)}", f"check the address, {_MIRROR}")


@dataclass(frozen=True)
class Remote:
    url: str
    timeout: int
    trusted: bool  # named by the configuration, not by a record
    follows_redirects: bool = True

    def fetch_commit(self, folder: Path, commit: str) -> None:
        """The commit and its trees, into a new repository."""
        repository = _create(folder, len(commit))
        try:
            wanted = f"{commit}:refs/pins/{commit}"
            self._run(repository, *_PARTIAL, *_FETCH, "--depth=1", "--filter=blob:none", "origin", wanted)
        except GitFailed as error:
            self._fetch_everything(folder, len(commit), error)

    def fetch_blobs(self, folder: Path, oids: Collection[str]) -> None:
        """All in one request."""
        options = (*_PARTIAL, "-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--filter=blob:none", "--stdin")
        try:
            self._run(Repository.bare(folder), *options, "origin", stdin="\n".join(sorted(oids)).encode())
        except GitFailed as error:
            self._fetch_everything(folder, len(next(iter(oids))), error)

    def commit_of(self, revision: str, scratch: Path) -> str | None:
        """A branch or a tag takes one request. Anything else, such as `main~3`, takes the history."""
        listed = self._run(_create(scratch, 40), "ls-remote", "origin").decode(errors="replace")
        refs = {name: oid for oid, _, name in (line.partition("\t") for line in listed.splitlines())}
        for name in (revision, f"refs/tags/{revision}", f"refs/heads/{revision}"):
            if commit := refs.get(f"{name}^{{}}", refs.get(name)):
                return commit
        if not refs:
            return None
        repository = _create(scratch, len(next(iter(refs.values()))))
        self._run(repository, *_PARTIAL, *_FETCH, "--filter=blob:none", "origin", *_ALL_REFS)
        return repository.commit_of(re.sub(r"^HEAD(?=[~^])", refs.get("HEAD", "HEAD"), revision))

    def _fetch_everything(self, folder: Path, digits: int, refusal: GitFailed) -> None:
        if isinstance(refusal, GitTimedOut) or not _NEEDS_PLAIN_FETCH.search(refusal.said):
            raise refusal
        self._run(_create(folder, digits), *_FETCH, "origin", *_ALL_REFS)

    def _run(self, repository: Repository, *arguments: str, stdin: bytes = b"") -> bytes:
        options = {
            "gc.auto": "0",
            "maintenance.auto": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(min(_STALL_SECONDS, self.timeout)),
            "remote.origin.url": self.url,
        }
        if not self.follows_redirects:
            options["http.followRedirects"] = "false"
        configured = [part for name, value in options.items() for part in ("-c", f"{name}={value}")]
        protocols = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git" if self.trusted else "https"}
        return repository.run(*configured, *arguments, stdin=stdin, env=protocols, timeout=self.timeout)


def _create(folder: Path, digits: int) -> Repository:
    cache.remove(folder)
    run_git(
        ["init", "-q", "--bare", "--template=", f"--object-format={'sha256' if digits == 64 else 'sha1'}", str(folder)]
    )
    return Repository.bare(folder)
