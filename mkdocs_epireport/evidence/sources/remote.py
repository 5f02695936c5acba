"""Fetching from a git server, and telling a user why it failed."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from mkdocs_epireport.evidence.faults import ASK_CHECK, Unavailable
from mkdocs_epireport.evidence.sources.branches import Branches
from mkdocs_epireport.git.process import Environment, GitFailed, GitTimedOut
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.git.scratch import create_bare
from mkdocs_epireport.model.identities import Sources, host_of, is_among, is_plain_https
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.runtime import cache

_STALL_SECONDS = 20
_MAX_REDIRECTS = 5
_REDIRECTED = "error: 30[12378]"
_LOCATION = re.compile(r"Recv header: location: ((?:https?://[\w.:-]+)?/\S*)", re.IGNORECASE)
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
_CAUSES = {  # a pattern for git's message → the cause and the remedy
    "not our ref|couldn't find remote ref|no such remote ref": UNKNOWN_COMMIT,
    "mismatched algorithm|object.format": (
        "the repository uses another hash than the revision",
        "give the commit as the repository names it",
    ),
    r"host key verification failed|permission denied \(": (
        "the SSH server is unknown, or refuses the key",
        f"connect to it once by hand and load the key into an agent, {_MIRROR}",
    ),
    "could not read (?:username|password)|authentication failed|error: 40[13]|permission denied": (
        "the server asks for credentials",
        f"check the identity, set up a git credential helper, {_MIRROR}",
    ),
    _REDIRECTED: (
        "the server redirects to an address that fetch does not allow",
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


@dataclass(frozen=True)
class Remote:
    """A repository on a git server. Each method works in a new repository at `folder`, and raises GitFailed."""

    url: str
    timeout: int
    is_mirror: bool  # named by the configuration, not by a record
    redirects: Sources = True  # where the server may redirect to; a list also keeps it on its own host
    is_publishing: bool = False

    def explain(self, error: GitFailed) -> Unavailable:
        """Say why a request failed. No URL is repeated, since that of a mirror may hold credentials."""
        stderr = re.sub(r"\w+://[^\s']+", "the server", error.stderr)
        for pattern, (cause, remedy) in _CAUSES.items():
            if re.search(pattern, stderr, re.IGNORECASE):
                return Unavailable(cause, remedy)
        if self.is_publishing:
            return Unavailable("the fetch failed", ASK_CHECK)
        return Unavailable(f"git says: {shorten(GitFailed(stderr).reason, 200)}", f"check the address, {_MIRROR}")

    def fetch_commit(self, folder: Path, commit: str) -> None:
        """Fetch a commit and its trees, without its files where the server allows that."""
        repository = _create(folder, len(commit))
        try:
            wanted = f"{commit}:refs/pins/{commit}"
            self._run(repository, *_PARTIAL, *_FETCH, "--depth=1", "--filter=blob:none", "origin", wanted)
        except GitFailed as error:
            _require_older_server(error)
            self._run(_create(folder, len(commit)), *_FETCH, "origin", *_ALL_REFS)

    def fetch_blobs(self, folder: Path, oids: Collection[str], objects: Path) -> None:
        """Fetch blobs in one request, into the folder `objects`."""
        digits = len(next(iter(oids)))
        options = (*_PARTIAL, "-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--filter=blob:none", "--stdin")
        try:
            self._run(_create(folder, digits, objects), *options, "origin", stdin="\n".join(sorted(oids)).encode())
        except GitFailed as error:
            _require_older_server(error)
            self._run(_create(folder, digits, objects), *_FETCH, "origin", *_ALL_REFS)

    def commit_of(self, folder: Path, revision: str) -> str | None:
        """Resolve a revision. A branch or a tag takes one request, and the like of `main~3` takes the history."""
        refs = self._refs(folder)
        for name in (revision, f"refs/tags/{revision}", f"refs/heads/{revision}"):
            if commit := refs.get(f"{name}^{{}}", refs.get(name)):
                return commit
        if not refs:
            return None
        history = self._fetch_history(folder, len(next(iter(refs.values()))), "blob:none")
        return history.commit_of(re.sub(r"^HEAD(?=[~^])", refs.get("HEAD", "HEAD"), revision))

    def history(self, folder: Path) -> Branches:
        """Ask for the branches and tags. Their commits are fetched, without any folder or file, if they are needed."""
        listed = self._refs(folder)
        refs = {name: listed.get(f"{name}^{{}}", oid) for name, oid in listed.items()}

        def fetch() -> Repository:
            return self._fetch_history(folder, len(next(iter(refs.values()))), "tree:0")

        return Branches("the server", refs, fetch, "check the name; a deleted branch takes its commits with it")

    def is_unreachable(self, folder: Path, commit: str) -> bool:
        """Tell whether the commit is on no branch or tag. Unless it is the tip of one, that takes the history."""
        tips = {oid for name, oid in self._refs(folder).items() if name.startswith(("refs/heads/", "refs/tags/"))}
        if commit in tips:
            return False
        history = self._fetch_history(folder, len(commit), "tree:0")
        return not (history.commit_of(commit) and history.is_on_branch_or_tag(commit))

    def _refs(self, folder: Path) -> dict[str, str]:
        listed = self._run(_create(folder, 40), "ls-remote", "origin").decode(errors="replace")
        return {name: oid for oid, _, name in (line.partition("\t") for line in listed.splitlines())}

    def _fetch_history(self, folder: Path, digits: int, left_out: str) -> Repository:
        """Fetch the commits of every branch and tag, without what git's filter `left_out` names."""
        repository = _create(folder, digits)
        self._run(repository, *_PARTIAL, *_FETCH, f"--filter={left_out}", "--update-shallow", "origin", *_ALL_REFS)
        return repository

    def _run(self, repository: Repository, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run a command that talks to the server, following the redirects that are allowed."""
        url = self.url
        for _ in range(_MAX_REDIRECTS):
            try:
                return self._run_at(url, repository, *arguments, stdin=stdin)
            except GitFailed as error:
                target = self._redirect_from(url, repository) if re.search(_REDIRECTED, error.stderr) else None
                if target is None or not is_among(target, self.redirects):
                    raise
                url = target
        return self._run_at(url, repository, *arguments, stdin=stdin)

    def _run_at(
        self, url: str, repository: Repository, *arguments: str, stdin: bytes = b"", env: Environment | None = None
    ) -> bytes:
        options = {
            "gc.auto": "0",
            "maintenance.auto": "false",
            "fetch.writeCommitGraph": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(min(_STALL_SECONDS, self.timeout)),
            "remote.origin.url": url,
        }
        if self.redirects is not True:  # git would follow one to any host
            options["http.followRedirects"] = "false"
        configured = [part for name, value in options.items() for part in ("-c", f"{name}={value}")]
        variables = {"GIT_ALLOW_PROTOCOL": ":".join(self._protocols(url, repository)), **(env or {})}
        return repository.run(*configured, *arguments, stdin=stdin, env=variables, timeout=self.timeout)

    def _redirect_from(self, url: str, repository: Repository) -> str | None:
        """Return the identity that the server redirects to, or None if that is on another host."""
        try:
            # Only its trace of the headers tells where git was sent.
            self._run_at(url, repository, "ls-remote", "origin", env={"GIT_TRACE_CURL": "1"})
        except GitFailed as error:
            asked = _rewritten(url, repository)
            if locations := _LOCATION.findall(error.stderr):
                target = urlsplit(urljoin(f"{asked.rstrip('/')}/info/refs", locations[-1]))
                identity = f"https://{host_of(url)}{target.path.removesuffix('/info/refs')}"
                if host_of(target.geturl()) == host_of(asked) and is_plain_https(identity):
                    return identity
        return None

    def _protocols(self, url: str, repository: Repository) -> list[str]:
        """List the protocols that git may use. A record names only https, but the user's own rewriting is trusted."""
        allowed = ["https", "http", "ssh", "git"] if self.is_mirror else ["https"]
        rewritten = _rewritten(url, repository)
        if rewritten == url:
            return allowed
        scheme = re.match(r"([\w+.-]+)(?:://|::)", rewritten)
        return [*allowed, *(scheme[1].split("+") if scheme else ["ssh", "file"])]


def _rewritten(url: str, repository: Repository) -> str:
    """Apply the user's `url.<base>.insteadOf` to a URL."""
    return repository.ask("ls-remote", "--get-url", "--", url) or url


def _require_older_server(refusal: GitFailed) -> None:
    """Raise a failure again, unless it only shows that the server needs a plain fetch of everything."""
    if isinstance(refusal, GitTimedOut) or not _NEEDS_PLAIN_FETCH.search(refusal.stderr):
        raise refusal


def _create(folder: Path, digits: int, objects: Path | None = None) -> Repository:
    """Make an empty bare repository in place of `folder`. With `objects`, it keeps its objects there."""
    cache.remove(folder)
    create_bare(folder, digits)
    return Repository(["--git-dir", str(folder)], {"GIT_OBJECT_DIRECTORY": str(objects) if objects else None})
