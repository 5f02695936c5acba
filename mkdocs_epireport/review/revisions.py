"""The two sides of a change: finding the merge base and the changed files, and checking what they affect."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.checks.urls import place, taken_by_docs
from mkdocs_epireport.evidence.sources.clone import unreadable_clone
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git import history
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository, blob_id
from mkdocs_epireport.git.trees import Entry, GitTree, read_bytes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.errors import CannotRun, Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.identities import common_sources
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.pipeline import check_doc_links
from mkdocs_epireport.project.products import VERDICTS
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.review.configuration import SettingsIn, confined, other_captures, with_moved_mirrors

_DEEPEN = "run 'git fetch --unshallow'; in GitHub Actions set 'fetch-depth: 0', in GitLab 'GIT_DEPTH: 0'"
# Up to this many affected analyses, parsing only their edited files saves more than worker processes would.
_FEW_ANALYSES = 3

_Results: TypeAlias = dict[UnitKey, Checked]


class Revisions(NamedTuple):
    """The two sides of a change. Each pair has the base first."""

    before: Project
    after: Project
    base: str  # the merge base
    head: str | None  # None: the working tree
    changed_files: set[str]
    affected: tuple[_Results, _Results]  # the results of the analyses that the change may affect
    broken_doc_links: tuple[Sequence[Finding], Sequence[Finding]]
    configured: tuple[Settings, Settings]  # as each side's own file has them
    is_reconfigured: bool  # so that even what is not edited may have other results
    base_tip: str  # the commit that BASE names


def check_both(today: Settings, settings_in: SettingsIn, base: str, head: str | None) -> Revisions:
    """Check what a change affects: at the merge base, and at `head` or in the working tree. Raises CannotRun.

    A side that has no configuration gets today's, and so does a base whose own is not valid.
    """
    repository = Repository.around(today.root / today.records_dir)
    try:
        head_commit = _commit(repository, head or "HEAD")
        base_tip = _commit(repository, base)
        fork = _merge_base(repository, base, base_tip, head_commit)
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
        files = (file for side in (before.layout, after.layout) for file in (*side.files, *side.pages))
        if not any(map(paths.is_markdown, files)):
            raise CannotRun(f"neither revision has records in {today.records_dir}/: correct records_dir")
        changed = _changed_files(before.layout, after.layout)
        is_reconfigured |= (old.fetch, old.mirrors) != (new.fetch, new.mirrors)
        affected, broken = _check_affected(before, after, changed, is_reconfigured=is_reconfigured)
    except GitFailed as error:
        raise CannotRun(str(unreadable_clone(error, "this repository"))) from error
    named_head = head_commit if head else None
    return Revisions(before, after, fork, named_head, changed, affected, broken, (old, new), is_reconfigured, base_tip)


def _commit(repository: Repository, revision: str) -> str:
    if commit := repository.commit_of(revision):
        return commit
    if ".." in revision:
        raise CannotRun(f"'{revision}' is a range: give BASE and HEAD as two arguments")
    if repository.is_shallow():
        raise CannotRun(f"this shallow clone has no revision '{revision}': check the name, or {_DEEPEN}")
    if repository.commit_of(f"origin/{revision}"):
        raise CannotRun(f"unknown revision '{revision}': write 'origin/{revision}'")
    raise CannotRun(f"unknown revision '{revision}': check the name, or run 'git fetch'")


def _merge_base(repository: Repository, base: str, base_tip: str, head: str) -> str:
    if fork := history.merge_base(repository, base_tip, head):
        return fork
    if repository.is_shallow():
        raise CannotRun(f"this shallow clone lacks the merge base with '{base}': {_DEEPEN}")
    raise CannotRun(f"there is no merge base with '{base}': name a branch that shares history with this one")


def _changed_files(before: Layout, after: Layout) -> set[str]:
    """List the files of the records, of `docs_dir` and of `check_pages` that are added, removed or edited."""
    changed: set[str] = set()
    for old, new in (before.files, after.files), (before.docs, after.docs), (before.pages, after.pages):
        changed |= old.keys() ^ new.keys()
        changed |= {path for path in old.keys() & new.keys() if not _is_same(path, old[path], new[path], after)}
    return changed


def _is_same(path: str, old: Entry, new: Entry, after: Layout) -> bool:
    """Tell whether a file has the content that it had in the base, where its fingerprint is the ID of its blob."""
    if old == new or isinstance(after.tree, GitTree):
        return old == new
    try:
        data = read_bytes(after.tree, path, new)
    except Unreadable:
        return (old.size, old.symlink) == (new.size, new.symlink)
    # A checkout may have converted the line endings.
    oid, digits = old.fingerprint, len(old.fingerprint)
    return oid == blob_id(data, digits) or oid == blob_id(data.replace(b"\r\n", b"\n"), digits)


def _check_affected(
    before: Project, after: Project, changed: set[str], *, is_reconfigured: bool
) -> tuple[tuple[_Results, _Results], tuple[Sequence[Finding], Sequence[Finding]]]:
    """Check the analyses that a change may affect, and the links from `docs_dir`. No other pin is opened."""
    if not changed and not is_reconfigured:
        return ({}, {}), ((), ())
    _find_analyses(before.layout, after.layout, changed)
    unaffected = {} if is_reconfigured else after.unaffected_since(before.layout, changed)
    old = before.get(VERDICTS, (key for key in before.layout.record_units if key not in unaffected))
    if not is_reconfigured and len(old) <= _FEW_ANALYSES:
        after.reuse_documents_of(before)
    new = after.get(VERDICTS, (key for key in after.layout.record_units if key not in unaffected))

    # An analysis is affected too where a page that comes or goes wants one of its URLs.
    old_docs, new_docs = (taken_by_docs(side.layout.docs, side.settings) for side in (before, after))
    contested = {owner.place for checked in (*old.values(), *new.values()) for owner in checked.url_owners}
    contested |= old_docs.keys() ^ new_docs.keys()
    is_list_contested = place(paths.LIST_PAGE, after.settings) in old_docs.keys() | new_docs.keys()
    apart = {key for key, urls in unaffected.items() if contested.isdisjoint(owner.place for owner in urls)}

    def results_of(side: Project) -> _Results:
        keys = (key for key in side.layout.record_units if is_list_contested or key not in apart)
        return with_conflicts(side.get(VERDICTS, keys), side.layout.docs, side.settings)

    def doc_links_of(side: Project, checked: _Results) -> Sequence[Finding]:
        urls = [*(each.url_owners for each in checked.values()), *unaffected.values()]
        return check_doc_links(side.layout, (owner.path for owners in urls for owner in owners))

    return (results_of(before), results_of(after)), (doc_links_of(before, old), doc_links_of(after, new))


def _find_analyses(before: Layout, after: Layout, changed: set[str]) -> None:
    """Read the front matter that tells which folders are analyses, without a git process for each folder."""
    if isinstance(after.tree, GitTree):
        after.tree.load(filter(paths.is_markdown, after.files))
    before.take_front_matter_from(after, changed)
