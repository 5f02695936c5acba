"""Where a reviewer can open a line of either side of a change, and the evidence that it cites."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import Literal, NamedTuple
from urllib.parse import quote

from mkdocs_epireport.evidence.kinds.registry import describe
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.git.diffs import diff_lines
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.project.products import MODEL
from mkdocs_epireport.review.analysis_diff import AnalysisDiff
from mkdocs_epireport.review.revisions import Revisions


class _DiffRow(NamedTuple):
    """A line of a file's diff. On the side that lacks it, it has the number of the next line there."""

    sign: str
    old: int
    new: int


class _PullRequest(NamedTuple):
    """The pull request or merge request for which a CI job runs."""

    forge: Literal["github", "gitlab"]
    url: str
    checked_out: str  # the job's commit, which may be a merge into the target branch
    tip: str  # a revision for the last commit of its own branch

    def line_url(self, path: str, row: _DiffRow) -> str:
        if self.forge == "gitlab":
            digest = hashlib.sha1(os.fsencode(path), usedforsecurity=False).hexdigest()
            return f"{self.url}/diffs#{digest}_{row.old}_{row.new}"
        line = f"L{row.old}" if row.sign == "-" else f"R{row.new}"
        return f"{self.url}/files#diff-{hashlib.sha256(os.fsencode(path)).hexdigest()}{line}"


class ForgeLinks:
    """Makes links to the forge that runs the job, or else to that of `repo_url`."""

    def __init__(self, settings: Settings, revisions: Revisions) -> None:
        self.revisions = revisions
        self._settings = _on_this_forge(settings)
        self._repository = Repository.around(settings.root)
        self._prefix = self._repository.prefix()
        self._commit = revisions.head or (self._repository.commit_of("HEAD") if self._repository.top() else None)
        self._base, self._head = self._permalinks(revisions.base), self._permalinks(self._commit)
        self._pull_request = _pull_request()
        self._rows = cache(self._rows_in_pull_request)
        self._evidence = cache(self._evidence_urls)

    @property
    def head(self) -> str | None:
        """The commit that is reviewed, or None if the working tree differs from it."""
        edited = (paths.join(self._prefix, file) for file in self.revisions.changed_files)
        return self._commit if self._uncommitted.isdisjoint(edited) else None

    def url(self, at: Span, is_in_base: bool = False) -> str | None:
        """Link to the first changed line of a span in the pull request's diff, or else to its start in the file.

        Return None if there is no forge, or the file is not committed as it is.
        """
        path, permalinks = paths.join(self._prefix, at.file), self._base if is_in_base else self._head
        if not is_in_base and path in self._uncommitted:
            return None
        lines, other_side = range(at.line, max(at.line, at.end_line) + 1), "+" if is_in_base else "-"
        rows = [
            row
            for row in self._rows(at.file)
            if row.sign != other_side and (row.old if is_in_base else row.new) in lines
        ]
        if rows and self._pull_request:
            return self._pull_request.line_url(path, min(rows, key=lambda row: row.sign == " "))
        return permalinks.url(path, (at.line, at.line)) if permalinks else None

    def url_or_path(self, at: Span, is_in_base: bool = False) -> str:
        """Link to a place on the forge, or else by its path from the root of the repository."""
        return self.url(at, is_in_base) or f"{quote(paths.join(self._prefix, at.file), errors='replace')}#L{at.line}"

    def file_url(self, folder: str, name: str) -> str | None:
        """Link to the first change in a file. One that the change has removed is linked in the base."""
        file = paths.join(folder, name)
        return self.url(Span(file, end_line=sys.maxsize - 1), file not in self.revisions.after.layout.files)

    def permalink(self, found: AnalysisDiff, described: str, is_in_base: bool) -> str | None:
        """Return the permalink of a piece of evidence of an analysis, given as `diff` describes it."""
        return self._evidence(found.key_in_base if is_in_base else found.key, is_in_base).get(described)

    def _evidence_urls(self, key: UnitKey, is_in_base: bool) -> dict[str, str | None]:
        checked = (self.revisions.before if is_in_base else self.revisions.after).get(MODEL, [key])[key]
        return {str(describe(item, result)): result.url for item, result in checked.evidence.results()}

    def _permalinks(self, commit: str | None) -> Permalinks | None:
        return (
            Permalinks(Source(MAIN_SOURCE, "git", OWN_REPOSITORY, commit, Span("")), self._settings) if commit else None
        )

    @cached_property
    def _uncommitted(self) -> set[str]:
        if self.revisions.head or not self._commit:
            return set()
        status = self._repository.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
        return {entry[3:] for entry in os.fsdecode(status).split("\0")}

    @cached_property
    def _files_of_pull_request(self) -> set[str]:
        """The changed files whose lines the pull request numbers as we do: a merge for the job has not edited them."""
        pull, commit = self._pull_request, self._commit
        if not (pull and commit):
            return set()
        tip = self._repository.commit_of(pull.tip) if commit == pull.checked_out else commit
        if tip is None:
            return set()
        merged = self._repository.run("diff-tree", "-r", "-z", "--name-only", tip, commit)
        edited = {*os.fsdecode(merged).split("\0"), *self._uncommitted}
        return {file for file in self.revisions.changed_files if paths.join(self._prefix, file) not in edited}

    def _rows_in_pull_request(self, file: str) -> list[_DiffRow]:
        if file not in self._files_of_pull_request or not paths.is_markdown(file):
            return []
        texts = (side.layout.text_of(file) for side in (self.revisions.before, self.revisions.after))
        return list(_diff_rows(*(text.removesuffix("\n").split("\n") if text else [] for text in texts)))


def _diff_rows(before: list[str], after: list[str]) -> Iterator[_DiffRow]:
    for old, new, lines in diff_lines([(before, after)])[0]:
        for line in lines:
            yield _DiffRow(line[0], old, new)
            old += 0 if line[0] == "+" else 1
            new += 0 if line[0] == "-" else 1


def _on_this_forge(settings: Settings) -> Settings:
    """Take the repository's URL from the CI job, which knows a self-hosted forge and which no pull request edits."""
    if url := _github_repository():
        return replace(settings, repo_url=url, permalinks={url: "github"})
    if url := os.environ.get("CI_PROJECT_URL"):
        return replace(settings, repo_url=url, permalinks={url: "gitlab"})
    return settings


def _github_repository() -> str | None:
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    return f"{server}/{name}" if server and name else None


def _pull_request() -> _PullRequest | None:
    variable = os.environ.get
    if (url := _github_repository()) and (ref := re.fullmatch(r"refs/pull/(\d+)/merge", variable("GITHUB_REF", ""))):
        merge = variable("GITHUB_SHA", "")
        return _PullRequest("github", f"{url}/pull/{ref[1]}", merge, f"{merge}^2")
    if (url := variable("CI_MERGE_REQUEST_PROJECT_URL")) and (number := variable("CI_MERGE_REQUEST_IID")):
        commit = variable("CI_COMMIT_SHA", "")
        tip = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or commit  # set only where the job runs on a merge
        return _PullRequest("gitlab", f"{url}/-/merge_requests/{number}", commit, tip)
    return None
