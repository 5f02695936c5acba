"""A source on this machine: the records' own repository, or a mirror. It is only ever read."""

import contextlib
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from mkdocs_epireport.evidence.faults import ASK_CHECK, Unavailable
from mkdocs_epireport.evidence.sources.branches import UNSHALLOW, Branches
from mkdocs_epireport.evidence.sources.snapshot import Snapshot, read_snapshot
from mkdocs_epireport.git import history
from mkdocs_epireport.git.objects import TreeMissing
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository, work_tree_of
from mkdocs_epireport.git.scratch import scratch_repository
from mkdocs_epireport.git.trees import relative_path
from mkdocs_epireport.model.wording import squeeze

# One letter before the colon is a drive.
_REMOTE = re.compile(r"(?!file:)(?:\w[\w+]+://|[\w.-]+@[\w.-]+:|[\w.-]{2,}:)")
THIS_REPOSITORY = "this repository"
_REFETCH = "run 'git fetch --refetch --no-filter' there, or use a full clone"


class Clone:
    """A repository on this machine from which a source is read. Its failures are raised as Unavailable."""

    def __init__(self, repository: Repository, folder: Path, name: str, *, is_publishing: bool) -> None:
        self.repository = repository
        self.folder = folder
        self.name = name  # as messages call it
        self._is_publishing = is_publishing  # so that messages may name no path of this machine

    @classmethod
    def around(cls, folder: Path, *, is_publishing: bool) -> "Clone":
        """Open the repository that holds the records, for `identity: .`."""
        top = work_tree_of(folder.resolve()) or folder
        return cls(Repository.around(folder), top, THIS_REPOSITORY, is_publishing=is_publishing)

    @classmethod
    def mirror(cls, folder: Path, written: str, *, is_publishing: bool) -> "Clone":
        """Open the clone that `mirrors` names as `written`."""
        name = "the mirror" if is_publishing else f"the mirror {written}"
        return cls(Repository.at(folder), folder, name, is_publishing=is_publishing)

    def snapshot(self, commit: str, wanted: Collection[str]) -> Snapshot:
        """Read a commit with the wanted files. Raises Unavailable."""
        try:
            snapshot = self._read(commit, wanted)
            if snapshot is None and self.repository.is_shallow():
                raise Unavailable(f"{self.name} is a shallow clone that lacks the commit", UNSHALLOW)
        except GitFailed as error:
            if isinstance(error, TreeMissing) and self.repository.is_partial():
                raise Unavailable(f"{self.name} is a treeless clone that lacks the pin's folders", _REFETCH) from error
            raise unreadable_clone(error, self.name, is_publishing=self._is_publishing) from error
        if snapshot is None:
            remedy = f"check the revision, or run 'git fetch origin {commit}' there"
            raise Unavailable(f"{self.name} lacks the commit", remedy)
        return replace(snapshot, shortfall=self.lacks_files()) if snapshot.absent else snapshot

    def lacks_files(self) -> Unavailable:
        """Make the error for files that a partial clone does not have."""
        return Unavailable(f"{self.name} is a partial clone that lacks quoted or searched files", _REFETCH)

    def commit_of(self, revision: str | None) -> str | None:
        """Return the commit that a revision names here or on `origin`. None stands for the default branch."""
        try:
            revision = revision or history.default_branch(self.repository)
            return self.repository.commit_of(revision) or self.repository.commit_of(f"origin/{revision}")
        except GitFailed as error:
            raise unreadable_clone(error, self.name, is_publishing=self._is_publishing) from error

    @contextlib.contextmanager
    def history(self) -> Iterator[Branches]:
        """Open the clone's branches and tags, and explain git's failures."""
        try:
            remedy = UNSHALLOW if self.repository.is_shallow() else "check the name, or run 'git fetch --tags' there"
            yield Branches(self.name, history.refs(self.repository), lambda: self.repository, remedy)
        except GitFailed as error:
            raise unreadable_clone(error, self.name, is_publishing=self._is_publishing) from error

    def is_unreachable(self, commit: str) -> bool:
        """Tell whether the commit is on no branch or tag. A shallow clone cannot know, and says no."""
        try:
            return not self.repository.is_on_branch_or_tag(commit) and not self.repository.is_shallow()
        except GitFailed as error:
            raise unreadable_clone(error, self.name, is_publishing=self._is_publishing) from error

    def fingerprint(self, commit: str) -> str | None:
        """Name the files that may store a commit. They stay the same until git repacks or drops it."""
        objects = self.folder / ".git/objects" if (self.folder / ".git").exists() else self.folder / "objects"
        if (objects / commit[:2] / commit[2:]).is_file():
            return "loose"
        with contextlib.suppress(OSError):
            if not (objects / "info/alternates").exists():
                return " ".join(sorted(pack.name for pack in (objects / "pack").iterdir())) or None
        # A linked work tree, or a clone that borrows objects: only git knows.
        with contextlib.suppress(GitFailed):
            return self.repository.commit_of(commit)
        return None

    def _read(self, commit: str, wanted: Collection[str]) -> Snapshot | None:
        objects_folder = cache(self.repository.objects_folder)
        try:
            return read_snapshot(self.repository, commit, wanted, objects_folder)
        except GitFailed as error:
            if not _is_refused_fetch(error):
                raise
        with scratch_repository([objects_folder()], len(commit)) as repository:
            return read_snapshot(repository, commit, wanted, objects_folder)


def unreadable_clone(error: GitFailed, name: str, *, is_publishing: bool = False) -> Unavailable:
    """Explain why git cannot read a clone. Git's own words name paths, so they are never published."""
    if "dubious ownership" in error.stderr:
        cause = f"git distrusts the owner of {name}: dubious ownership"
        return Unavailable(cause, ASK_CHECK if is_publishing else f"git says: {squeeze(error.stderr)}")
    if "not a git repository" in error.stderr:
        cause = "the records are not in a git repository" if name == THIS_REPOSITORY else f"{name} is not a clone"
        return Unavailable(f"{cause} (there is no .git)", "use 'git clone' rather than a download")
    if "cannot change to" in error.stderr:
        return Unavailable(f"{name} is not a folder", "correct its path in mirrors; it is relative to mkdocs.yml")
    if _is_refused_fetch(error):
        return Unavailable(f"{name} is a partial or treeless clone that lacks what is needed", _REFETCH)
    if is_publishing:
        return Unavailable(f"{name} cannot be read", ASK_CHECK)
    return Unavailable(f"{name} cannot be read: {error.reason}", "run 'git fsck' there, or clone it again")


def _is_refused_fetch(error: GitFailed) -> bool:
    """Tell whether git stopped at an object that a partial clone lacks and may not fetch."""
    return "promisor" in error.stderr or "lazy fetching disabled" in error.stderr


def is_remote(location: str) -> bool:
    """Tell whether a mirror is the address of a server, and not a path on this machine."""
    return _REMOTE.match(location) is not None


def local_path(location: str, root: Path) -> Path:
    """Resolve a mirror that is a path or a `file:` URL. A relative one starts at `root`."""
    return (root / Path(path_of(location)).expanduser()).resolve()


def path_of(location: str) -> str:
    """Return the path that a `file:` URL names, such as `C:/src` for `file:///C:/src`. A path stays as it is."""
    if not location.startswith("file://"):
        return location
    host, slash, path = unquote(location.removeprefix("file://")).partition("/")
    if host in ("", "localhost"):
        return path if re.match("[A-Za-z]:", path) else slash + path
    return f"{host}/{path}"


def as_mirror(folder: Path, root: Path) -> str:
    """Write a clone's folder as a value of `mirrors`: relative to the site, or whole if it is on another drive."""
    return relative_path(folder, root.resolve())
