"""The history of a clone on the user's machine, asked through GitPython.

GitPython is slow to load, so it is imported with the first question. Only its command wrapper is used: its objects
cannot read a SHA-256 repository, and its `Repo` would find the repository by other rules than `Repository` does.
"""

import contextlib
import os
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from mkdocs_epireport.git.process import Environment, GitFailed, git_environment, require_git, require_recent_git
from mkdocs_epireport.git.repository import Repository

_environment_lock = threading.Lock()
# The names that a page may have had. Looking for renames among all files would read the whole history of the code.
_SUFFIXES = ("md", "markdown", "mdown", "mkdn", "mkd", "mdx", "rst", "adoc", "txt")
_DOCUMENTS = [f":(icase)*.{suffix}" for suffix in _SUFFIXES]
_RAW_CHANGES = ("--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative", "--no-color")


class DatedCommit(NamedTuple):
    commit: str
    time: int  # in seconds since 1970


class PageVersion(NamedTuple):
    """The content that a commit gave to a page."""

    time: int  # at which the commit was authored, which a rebase keeps
    blob: str
    may_be_older: bool  # a shallow clone lacks the commits before this one


class _File(NamedTuple):
    path: str
    blob: str


class _Change(NamedTuple):
    """What a commit did to one file."""

    commit: str
    time: int
    is_root: bool  # the commit has no parents in this clone
    before: list[_File]  # in each parent
    after: _File


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    """Return the commit at which two commits parted, or None if the clone has no history that they share."""
    return _ask(repository, "merge-base", "--end-of-options", one, other)


def is_ancestor(repository: Repository, ancestor: str, commit: str) -> bool:
    return _ask(repository, "merge-base", "--is-ancestor", "--end-of-options", ancestor, commit) is not None


def default_branch(repository: Repository) -> str:
    """Return the remote's default branch, or its local namesake where that is ahead."""
    remote = repository.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    if remote and repository.commit_of(remote):
        local = remote.replace("refs/remotes/origin/", "refs/heads/")
        return local if repository.commit_of(local) and is_ancestor(repository, remote, local) else remote
    is_bare = repository.ask("rev-parse", "--is-bare-repository") == "true"
    usual = () if is_bare else ("refs/heads/main", "refs/heads/master")
    return next((branch for branch in usual if repository.commit_of(branch)), "HEAD")


def refs(repository: Repository) -> dict[str, str]:
    """Return the commit of each branch and tag by its full name.

    A branch is that of `origin`, or its local namesake where that is ahead.
    """
    places = ("refs/heads", "refs/tags", "refs/remotes/origin")
    listed = _ask(repository, "for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", *places) or ""
    rows = [line.rstrip(" ").split(" ") for line in listed.split("\n") if line]
    found = {row[0]: row[-1] for row in rows}
    for name in [name for name in found if name.startswith("refs/remotes/")]:
        branch, remote = name.replace("refs/remotes/origin/", "refs/heads/", 1), found.pop(name)
        if found.get(branch, remote) == remote or not is_ancestor(repository, remote, found[branch]):
            found[branch] = remote
    found.pop("refs/heads/HEAD", None)
    if default := repository.commit_of(default_branch(repository)):
        found["HEAD"] = default
    return found


def first_parents(repository: Repository, tip: str) -> list[DatedCommit]:
    """List a commit and its first parents, the newest first, each with the time at which it was committed."""
    listed = _ask(repository, "rev-list", "--first-parent", "--timestamp", "--end-of-options", tip, "--") or ""
    return [DatedCommit(commit, int(time)) for time, commit in map(str.split, listed.splitlines())]


def lacks_parents(repository: Repository, commit: str) -> bool:
    """Tell whether a commit that is listed with no parents has some, which a shallow clone leaves out."""
    header = (_ask(repository, "cat-file", "commit", commit) or "").partition("\n\n")[0]
    return "\nparent " in header


def page_versions(repository: Repository, pages: Collection[str]) -> dict[str, list[PageVersion]]:
    """List the committed versions of each page, the oldest first, following its renames and any that is staged.

    Paths start at the root of the work tree, where `repository` must be. The history is read once for all pages.
    """
    if repository.commit_of("HEAD") is None:
        return {page: [] for page in pages}
    with_globs = Repository(repository.options, {**repository.env, "GIT_LITERAL_PATHSPECS": None})
    merges = ("-c", "--combined-all-paths")
    options = ("--format=%H %at %P", "--root", "--no-show-signature", *merges, *_RAW_CHANGES)
    log = _ask(with_globs, "log", *options, "HEAD", "--", *_DOCUMENTS) or ""
    staged = _ask(with_globs, "diff-index", "--cached", *_RAW_CHANGES, "HEAD", "--", *_DOCUMENTS) or ""
    committed_as = {change.after.path: change.before[0].path for change in _changes(staged)}
    made_by: dict[_File, list[_Change]] = defaultdict(list)
    for change in _changes(log):
        made_by[change.after].append(change)
    roots = {change.commit for changes in made_by.values() for change in changes if change.is_root}
    cut = {commit for commit in roots if lacks_parents(repository, commit)}
    head, versions = repository.tree("HEAD"), {}
    for page in pages:
        path = committed_as.get(page, page)
        changes = _changes_leading_to(_File(path, head[path].oid), made_by) if path in head else ()
        found = [PageVersion(each.time, each.after.blob, each.commit in cut) for each in changes]
        versions[page] = sorted(found, key=lambda version: (not version.may_be_older, version.time))
    return versions


def _changes_leading_to(file: _File, made_by: Mapping[_File, list[_Change]]) -> Iterator[_Change]:
    """Go back from a file through all that it was made from, so that a page that once had its name is not met."""
    seen, due = {file}, [file]
    while due:
        for change in made_by.get(due.pop(), ()):
            yield change
            due += set(change.before) - seen
            seen.update(change.before)


def _changes(output: str) -> Iterator[_Change]:
    """Read git's raw list of changed files. In a log, those of a commit follow its ID, its time and its parents."""
    fields = iter(output.split("\0"))
    commit, time, parents = "", "0", list[str]()
    for field in filter(None, map(str.strip, fields)):
        if not field.startswith(":"):
            commit, time, *parents = field.split()
            continue
        # There is a colon for each parent, then the modes and the blobs in each parent and in the commit, and a status.
        sides = field.count(":") + 1
        *blobs, status = field.split()[sides:]
        has_each_path = sides > 2 or status.startswith("R")
        names = [next(fields) for _ in range(sides)] if has_each_path else [next(fields)] * sides
        *before, after = map(_File, names, blobs)
        if after.blob.strip("0"):  # or else it is deleted
            yield _Change(commit, int(time), not parents, before, after)


def _ask(repository: Repository, *arguments: str) -> str | None:
    """Return what a git command prints, or None where its status says no. Raises GitFailed and GitUnusable."""
    program = require_git()  # without git, the import would fail with a message of its own
    # GitPython starts git with the variables of this process, at its import too, and has no way to leave one out.
    with _process_environment({**git_environment(repository.env), "GIT_PYTHON_GIT_EXECUTABLE": program}):
        from git import Git

        command = [program, *repository.options, *arguments]
        status, printed, stderr = Git().execute(command, with_extended_output=True, with_exceptions=False)
    if status == 0:
        return str(printed)
    require_recent_git()
    if "fatal:" in stderr:
        raise GitFailed(stderr)
    return None


@contextlib.contextmanager
def _process_environment(variables: Environment) -> Iterator[None]:
    """Set or remove variables of this process, and put them back afterwards."""
    with _environment_lock:
        before = {name: os.environ.get(name) for name, value in variables.items() if os.environ.get(name) != value}
        try:
            _assign({name: variables[name] for name in before})
            yield
        finally:
            _assign(before)


def _assign(variables: Environment) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
