"""The files that differ between two states of a site, and the analyses whose results that can change."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mkdocs_epireport.checks.urls import place, taken_by_docs
from mkdocs_epireport.git.repository import blob_id
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import UrlOwner
from mkdocs_epireport.project.inputs import Answers
from mkdocs_epireport.project.project import Project, check_doc_links
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.trees.git_tree import GitTree
from mkdocs_epireport.trees.tree import Entry, read_bytes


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
        oid = old[path].stamp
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
