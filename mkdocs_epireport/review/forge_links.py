"""Where a reviewer can open a line of either side of a change."""

import os
from dataclasses import replace
from functools import cached_property
from urllib.parse import quote

from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE


class Links:
    """Makes links to the forge that runs the job, or else to that of `repo_url`.

    Without either, and for a file that is not committed as it is, a link is a path from the root of the repository.
    """

    def __init__(self, settings: Settings, base: str, head: str | None) -> None:
        self._settings = _on_this_forge(settings)
        self._repository = Repository.around(settings.root)
        self._prefix = self._repository.prefix()
        self._is_working_tree = head is None
        self._base, self._head = self._permalinks(base), self._permalinks(head or self._checked_out())

    def url(self, at: Span, is_in_base: bool = False) -> str:
        path, permalinks = paths.join(self._prefix, at.file), self._base if is_in_base else self._head
        url = permalinks.url(path, (at.line, at.line)) if permalinks else None
        if url and (is_in_base or not self._is_working_tree or path not in self._uncommitted):
            return url
        return f"{quote(path, errors='replace')}#L{at.line}"

    def _checked_out(self) -> str | None:
        return self._repository.commit_of("HEAD") if self._repository.top() else None

    def _permalinks(self, commit: str | None) -> Permalinks | None:
        return (
            Permalinks(Source(MAIN_SOURCE, "git", OWN_REPOSITORY, commit, Span("")), self._settings) if commit else None
        )

    @cached_property
    def _uncommitted(self) -> set[str]:
        status = self._repository.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
        return {entry[3:] for entry in os.fsdecode(status).split("\0")}


def _on_this_forge(settings: Settings) -> Settings:
    """Take the repository's URL from the CI job, which knows a self-hosted forge and which no pull request edits."""
    if (server := os.environ.get("GITHUB_SERVER_URL")) and (name := os.environ.get("GITHUB_REPOSITORY")):
        url, forge = f"{server}/{name}", "github"
    elif project := os.environ.get("CI_PROJECT_URL"):
        url, forge = project, "gitlab"
    else:
        return settings
    return replace(settings, repo_url=url, permalinks={url: forge})
