"""The history of a clone on the user's machine, asked through GitPython.

GitPython is slow to load, so it is imported with the first question. Only its command wrapper is used: its objects
cannot read a SHA-256 repository, and its `Repo` would find the repository by other rules than `Repository` does.
"""

import contextlib
import os
import threading
from collections.abc import Iterator

from mkdocs_epireport.git.process import Environment, GitFailed, git_environment, require_git, require_recent_git
from mkdocs_epireport.git.repository import Repository

_environment_lock = threading.Lock()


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
