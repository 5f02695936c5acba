"""The branches and tags of a source, and the commit that a branch had at some time."""

import functools
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.git import history
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.wording import shorten

UNSHALLOW = "run 'git fetch --unshallow' there; in GitHub Actions set 'fetch-depth: 0'"
_SHORT_COMMIT = re.compile(r"[0-9a-fA-F]{4,63}")


class Branches:
    """The branches and tags of one source, and their history. Git's failures are raised as GitFailed.

    `refs` has the commit of `HEAD`, and of each branch and tag by its full name. `repository` gives a repository with
    their history. It may have to fetch that, so it is called only when `refs` is not enough, and only once.
    """

    def __init__(self, name: str, refs: Mapping[str, str], repository: Callable[[], Repository], remedy: str) -> None:
        self.refs = refs
        self._name = name  # of the server or the clone, as messages call it
        self._remedy = remedy  # for a name that it lacks
        self._repository = functools.cache(repository)
        self._first_parents = functools.cache(lambda tip: history.first_parents(self._repository(), tip))
        self._lacks_parents = functools.cache(lambda commit: history.lacks_parents(self._repository(), commit))
        self._commit_of = functools.cache(lambda revision: self._repository().commit_of(revision))

    def full_commit(self, revision: str) -> str:
        """Return the commit whose ID starts with a revision that is no branch or tag. Raises Unavailable."""
        if self.refs and _SHORT_COMMIT.fullmatch(revision) and (commit := self._commit_of(revision.lower())):
            return commit
        raise Unavailable(f"{self._name} has no branch, tag or single commit '{shorten(revision)}'", self._remedy)

    def commit_at(self, branch: str, time: int) -> str:
        """Return the last of a branch's first parents that was committed by that time. Raises Unavailable."""
        commits = self._first_parents(self.refs[branch])
        if found := next((each for each in commits if each.time <= time), None):
            return found.commit
        when = f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC, when the link was first committed"
        if self._lacks_parents(commits[-1].commit):
            raise Unavailable(f"{self._name} is a shallow clone that does not go back to {when}", UNSHALLOW)
        raise Unavailable(f"the branch had no commit by {when}", "link to the commit that you mean")
