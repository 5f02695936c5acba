"""A repository on this machine, and the questions that git answers about it."""

import math
import os
import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from mkdocs_epireport.git.objects import ObjectReader, TreeEntry, object_id
from mkdocs_epireport.git.process import Environment, GitFailed, GitUnusable, require_recent_git, run_git, start_git

_TREE_LINE = re.compile(r"(\d+) \w+ (\w+)\t([^\0]+)\0")


class Repository:
    """A repository in which git commands are run. `options` come before each command, and say where it is."""

    def __init__(self, options: Sequence[str], env: Environment | None = None) -> None:
        # The monitor is a command that the repository's own configuration names, and that reading its index runs.
        self.options = ["-c", "core.fsmonitor=", *options]
        self.env = env or {}

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        """Open the repository that holds `folder`, or would hold it, and never a bare one committed in it."""
        existing = next(above for above in (folder, *folder.parents) if above.is_dir())
        return cls(["-c", "safe.bareRepository=explicit", "-C", str(existing)])

    @classmethod
    def at(cls, folder: Path) -> "Repository":
        """Open the clone at `folder`, bare or not, and never one that merely holds that folder."""
        # The user has named this folder. --git-dir would say so too, but it skips git's check of the owner.
        options = ["-c", "safe.bareRepository=all", "-C", str(folder)]
        return cls(options, {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)})

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Environment | None = None,
        timeout: float | None = None,
        statuses: Sequence[int] = (0,),
    ) -> bytes:
        """Run a git command here and return its output. Raises GitFailed."""
        variables = {**self.env, **(env or {})}
        return run_git([*self.options, *arguments], variables, stdin=stdin, timeout=timeout, statuses=statuses)

    def reader(self, max_bytes: float = math.inf) -> ObjectReader:
        return ObjectReader(partial(start_git, [*self.options, "cat-file", "--batch"], self.env), max_bytes)

    def ask(self, *arguments: str) -> str | None:
        """Run a git command and return its output as text, or None if it answers no by its exit status."""
        try:
            return os.fsdecode(self.run(*arguments)).removesuffix("\n")
        except GitFailed as error:
            if "fatal:" in error.stderr:
                raise
            return None

    def commit_of(self, revision: str) -> str | None:
        """Return the full commit that a revision names, if it names one."""
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def top(self) -> Path | None:
        """Return the root of the work tree, if there is one."""
        try:
            return Path(self.ask("rev-parse", "--show-toplevel") or "")
        except GitFailed:
            return None

    def prefix(self) -> str:
        """Return the path from the root of the work tree to the folder, or "" outside any repository."""
        try:
            return self.ask("rev-parse", "--show-prefix") or ""
        except GitFailed:
            return ""

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def is_partial(self) -> bool:
        return bool(self.ask("config", "--get-regexp", r"^remote\..*\.promisor$|^extensions\.partialclone$"))

    def is_on_branch_or_tag(self, commit: str) -> bool:
        places = ("refs/heads", "refs/remotes", "refs/tags")
        return bool(self.ask("for-each-ref", "--count=1", f"--contains={commit}", *places))

    def objects_folder(self) -> Path:
        require_recent_git()  # an older one does not fail on --path-format, but prints it as a path
        return Path(self.ask("rev-parse", "--path-format=absolute", "--git-path", "objects") or "")

    def tree(self, commit: str, *only: str) -> dict[str, TreeEntry]:
        """List the files and folders of a commit or a tree: all of them, or those under the paths in `only`."""
        listing = self.run("ls-tree", "-r", "-t", "-z", "--full-tree", commit, "--", *only)
        return {path: TreeEntry(mode, oid) for mode, oid, path in _TREE_LINE.findall(listing.decode(errors="replace"))}

    def describe(self, oids: Collection[str]) -> dict[str, tuple[str, int]]:
        """Return the type and the size of each of these objects that the repository has."""
        try:
            answer = self.run("cat-file", "--batch-check", "--buffer", stdin="\n".join(oids).encode())
        except GitFailed as error:
            # In a partial clone, git stops at the first object that it may not fetch.
            if "promisor" not in error.stderr:
                raise
            answer = self.run("cat-file", "--batch-check", "--batch-all-objects", "--unordered")
        rows = (line.split() for line in answer.decode().splitlines())
        return {row[0]: (row[1], int(row[2])) for row in rows if len(row) == 3 and row[0] in oids}

    def blobs(self, oids: Collection[str]) -> dict[str, bytes]:
        """Read blobs by their IDs. Raises GitFailed if one is missing."""
        if not oids:
            return {}
        with self.reader() as reader:
            found = reader.read(list(oids))
        if missing := set(oids) - found.keys():
            raise GitFailed(f"fatal: the object {min(missing)} is missing")
        return {oid: found[oid].data or b"" for oid in oids}


def blob_id(data: bytes, digits: int) -> str:
    return object_id("blob", data, digits)


def work_tree_of(path: Path) -> Path | None:
    """Find the nearest folder at or above `path` that has a `.git`, without running git."""
    return next((above for above in (path, *path.parents) if os.path.lexists(above / ".git")), None)


def is_committed(folder: Path) -> bool:
    """Tell whether git tracks anything in `folder`, or a symlink on the way to it. If git cannot tell, say yes."""
    symlinks = [path for path in (folder, *folder.parents) if path.is_symlink()]
    places = [*(_real(link.parent) / link.name for link in symlinks), _real(folder)]
    return any(_is_tracked(place) for place in places if os.path.lexists(place))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, this takes a loop of symlinks


def _is_tracked(path: Path) -> bool:
    top = work_tree_of(path.parent if path.is_symlink() else path)
    if top is None:
        return False
    # Some file systems give one file for names that differ in letter case.
    pathspec = f":(icase,literal){path.relative_to(top).as_posix()}"
    try:
        return bool(Repository.at(top).run("ls-files", "--", pathspec, env={"GIT_LITERAL_PATHSPECS": None}))
    except (GitFailed, GitUnusable):
        return True
