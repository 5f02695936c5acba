"""The branches and tags of a source, and the commit that a branch had at some time."""

import functools
from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.git import history
from mkdocs_epireport.git.repository import Repository

UNSHALLOW = "run 'git fetch --unshallow' there; in GitHub Actions set 'fetch-depth: 0'"


class SourceHistory:
    """Answers many questions about one source with few processes. Git's failures are raised as GitFailed.

    `refs` has the commit of `HEAD`, and of each branch and tag by its full name. `repository` gives a repository with
    their history. It may have to fetch that, so it is called only when `refs` is not enough, and only once.
    """

    def __init__(self, name: str, refs: Mapping[str, str], repository: Callable[[], Repository]) -> None:
        self.name = name  # of the server or the clone, as messages call it
        self.refs = refs
        self._repository = functools.cache(repository)
        self._first_parents = functools.cache(lambda tip: history.first_parents(self._repository(), tip))
        self._lacks_parents = functools.cache(lambda commit: history.lacks_parents(self._repository(), commit))
        self._commit_of = functools.cache(lambda revision: self._repository().commit_of(revision))

    def full_commit(self, start: str) -> str | None:
        """Return the one commit whose ID starts with these hex digits, if there is just one."""
        return self._commit_of(start.lower()) if self.refs else None

    def commit_at(self, branch: str, time: int) -> str:
        """Return the last of a branch's first parents that was committed by that time. Raises Unavailable."""
        commits = self._first_parents(self.refs[branch])
        if found := next((each for each in commits if each.time <= time), None):
            return found.commit
        when = f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC, when the link was first committed"
        if self._lacks_parents(commits[-1].commit):
            raise Unavailable(f"{self.name} is a shallow clone that does not go back to {when}", UNSHALLOW)
        raise Unavailable(f"the branch had no commit by {when}", "link to the commit that you mean")
