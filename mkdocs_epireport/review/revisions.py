"""The two states of the records that a change lies between."""

import contextlib
from dataclasses import replace
from typing import NamedTuple

from mkdocs_epireport.evidence.sources.clone import unreadable_clone
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import common_sources
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.affected import DocLinkFindings, changed_files, check_affected
from mkdocs_epireport.review.captures import other_captures
from mkdocs_epireport.review.configuration import SettingsIn, confined, with_moved_mirrors
from mkdocs_epireport.trees.git_tree import GitTree

_DEEPEN = "run 'git fetch --unshallow'; in GitHub Actions set 'fetch-depth: 0', in GitLab 'GIT_DEPTH: 0'"


class Revisions(NamedTuple):
    """Both projects hold the results of the affected analyses alone."""

    before: Project
    after: Project
    base: str
    head: str | None  # None: the working tree
    changed_files: set[str]
    broken_doc_links: DocLinkFindings
    configured: tuple[Settings, Settings]  # as each side's own file has them
    is_reconfigured: bool  # so that even what is not edited may have other results


def check_both(today: Settings, settings_in: SettingsIn, base: str, head: str | None) -> Revisions:
    """A side that has no configuration gets today's, and so does a base whose own is not valid."""
    repository = Repository.around(today.root / today.records_dir)
    try:
        head_commit = _commit(repository, head or "HEAD")
        fork = _merge_base(repository, base, head_commit)
        old_tree = GitTree(repository, fork, today.root)
        new_tree = GitTree(repository, head_commit, today.root) if head else None
        new = (new_tree and settings_in(new_tree)) or today
        old = replace(new, show_source=False)
        with contextlib.suppress(CannotRun):
            old = settings_in(old_tree) or old
        # A change must not publish a source by turning `show_source` on for its own review.
        shown = common_sources(old.show_source, new.show_source)
        old_settings, new_settings = (confined(replace(side, show_source=shown), today) for side in (old, new))
        old_settings = with_moved_mirrors(old_settings, today)
        old_captures, new_captures = other_captures(old_tree, old_settings), other_captures(new_tree, new_settings)
        is_reconfigured = (old_settings, old_captures) != (new_settings, new_captures)
        after = Project(new_settings, new_tree, Pins(new_settings, captures=new_captures))
        old_pins = Pins(old_settings, captures=old_captures) if is_reconfigured else after.pins
        before = Project(old_settings, old_tree, old_pins)
        after.require_pages()
        if not any(map(paths.is_markdown, [*before.layout.files, *after.layout.files, *before.pages, *after.pages])):
            raise CannotRun(f"neither revision has records in {today.records_dir}/: correct records_dir")
        changed = changed_files(before.layout, after.layout)
        is_reconfigured |= (old.fetch, old.mirrors) != (new.fetch, new.mirrors)
        broken = check_affected(before, after, changed, is_reconfigured=is_reconfigured)
    except GitFailed as error:
        raise CannotRun(str(unreadable_clone(error, "this repository"))) from error
    return Revisions(before, after, fork, head_commit if head else None, changed, broken, (old, new), is_reconfigured)


def _commit(repository: Repository, revision: str) -> str:
    if commit := repository.commit_of(revision):
        return commit
    if ".." in revision:
        raise CannotRun(f"'{revision}' is a range: give BASE and HEAD as two arguments")
    if repository.is_shallow():
        raise CannotRun(f"this shallow clone has no revision '{revision}': check the name, or {_DEEPEN}")
    remedy = (
        f"write 'origin/{revision}'"
        if repository.commit_of(f"origin/{revision}")
        else "check the name, or run 'git fetch'"
    )
    raise CannotRun(f"unknown revision '{revision}': {remedy}")


def _merge_base(repository: Repository, base: str, head: str) -> str:
    if fork := repository.ask("merge-base", _commit(repository, base), head):
        return fork
    if repository.is_shallow():
        raise CannotRun(f"this shallow clone lacks the merge base with '{base}': {_DEEPEN}")
    raise CannotRun(f"there is no merge base with '{base}': name a branch that shares history with this one")
