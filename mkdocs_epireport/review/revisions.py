"""The two states of the records that a change lies between."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from mkdocs_epireport.checks.urls import place, taken_by_docs
from mkdocs_epireport.evidence.sources.clone import unreadable_clone
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository, blob_id
from mkdocs_epireport.git.trees import Entry, GitTree, read_bytes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import CannotRun, Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.identities import common_sources
from mkdocs_epireport.model.results import UrlOwner
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.inputs import Answers
from mkdocs_epireport.project.project import Project, check_doc_links
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.review.configuration import SettingsIn, confined, other_captures, with_moved_mirrors


class DocLinkFindings(NamedTuple):
    before: tuple[Finding, ...]
    after: tuple[Finding, ...]


def changed_files(before: Layout, after: Layout) -> set[str]:
    listings = (before.files, after.files), (before.docs, after.docs), (before.pages, after.pages)
    return {path for old, new in listings for path in _differing(old, new, after)}


def check_affected(before: Project, after: Project, changed: set[str], *, is_reconfigured: bool) -> DocLinkFindings:
    """Leaves in the `results` of each project those of the affected analyses. No other analysis's pin is opened."""
    if not changed and not is_reconfigured:
        return DocLinkFindings((), ())
    unaffected = {} if is_reconfigured else _unaffected(before.layout, after, changed)
    sides = before, after
    models = [side.models(name for name in side.layout.units if name not in unaffected) for side in sides]
    owners = [[owner for checked in side.values() for owner in checked.url_owners] for side in models]
    # An analysis is affected too where a page that comes or goes wants one of its URLs.
    old_docs, new_docs = (taken_by_docs(side.layout.docs, side.settings) for side in sides)
    contested = {owner.place for side in owners for owner in side} | (old_docs.keys() ^ new_docs.keys())
    is_list_contested = place(paths.LIST_PAGE, after.settings) in old_docs.keys() | new_docs.keys()
    apart = {name for name, urls in unaffected.items() if contested.isdisjoint(owner.place for owner in urls)}
    for side in sides:
        side.check(name for name in side.layout.units if is_list_contested or name not in apart)
    shared = [owner for urls in unaffected.values() for owner in urls]
    pages = ([owner.path for owner in (*own, *shared)] for own in owners)
    return DocLinkFindings(*map(check_doc_links, (before.layout, after.layout), pages))


def _unaffected(before: Layout, after: Project, changed: set[str]) -> dict[AnalysisName, tuple[UrlOwner, ...]]:
    """The analyses whose inputs are the same on both sides, with the URLs that each wants."""
    units = after.layout.units.items()
    unedited = [name for name, files in units if files == before.units.get(name) and changed.isdisjoint(files)]
    old = Answers(before)
    return {
        name: read.value
        for name, read in after.read(unedited).items()
        # `changed` knows that a checkout may have converted line endings.
        if all(
            subject not in changed if topic == "content" else old.to((topic, subject)) == answer
            for (topic, subject), answer in read.inputs.items()
        )
    }


def _differing(old: Mapping[str, Entry], new: Mapping[str, Entry], after: Layout) -> Iterator[str]:
    yield from old.keys() ^ new.keys()
    for path in old.keys() & new.keys():
        oid = old[path].fingerprint
        if old[path] == new[path]:
            continue
        if isinstance(after.tree, GitTree):
            is_same = False
        elif (data := _content(after, path, new[path])) is None:
            is_same = (old[path].size, old[path].symlink) == (new[path].size, new[path].symlink)
        else:  # a checkout may have converted its line endings
            is_same = oid == blob_id(data, len(oid)) or oid == blob_id(data.replace(b"\r\n", b"\n"), len(oid))
        if not is_same:
            yield path


def _content(layout: Layout, path: str, entry: Entry) -> bytes | None:
    try:
        return read_bytes(layout.tree, path, entry)
    except Unreadable:
        return None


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
