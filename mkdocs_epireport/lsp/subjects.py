"""What the cursor is on: a record, a link to a page, or a place in a source."""

from collections.abc import Iterator
from typing import NamedTuple

from mkdocs_epireport.lsp.open_site import OpenSite
from mkdocs_epireport.lsp.overview import declarations
from mkdocs_epireport.lsp.positions import touches
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis, Destination, Target
from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.results import AnchorResult, QuotationResult
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.reading.doc_links import DocLinks, linked_path


class Named(NamedTuple):
    """A declared record or source."""

    analysis: Analysis
    id: str
    at: Span  # where it is named

    @property
    def declared_at(self) -> Span:
        return declarations(self.analysis)[self.id].at


class Linked(NamedTuple):
    """A page that is no record, or a heading of one."""

    to: Span
    at: Span


class Cited(NamedTuple):
    result: AnchorResult | QuotationResult
    at: Span


def subject_at(page: Page, cursor: Span) -> Named | Linked | Cited | None:
    """Of several, the innermost."""
    return max(_subjects(page, cursor), key=lambda subject: subject.at[1:3], default=None)


def _subjects(page: Page, cursor: Span) -> Iterator[Named | Linked | Cited]:
    site = page.site
    if not page.is_in_records:
        for reference in site.doc_links().links_in(page.path):
            if touches(reference.at, cursor) and (target := doc_target(site, reference)):
                yield from _followed(site, reference, target)
    if not page.is_checked:
        return
    analysis, evidence = page.checked.analysis, page.checked.evidence
    for name, _, at in declarations(analysis).values():
        if touches(at, cursor) and not analysis.is_page:  # there a link declares its own source
            yield Named(analysis, name, at)
    for reference, target in analysis.targets.items():
        if touches(reference.at, cursor):
            if target.record and analysis.declares(target.record):
                yield Named(analysis, target.record, reference.at)
            else:
                yield from _followed(site, reference, target)
    yield from (Cited(result, each.at) for each, result in evidence.anchors.items() if touches(each.at, cursor))
    yield from (Cited(result, each.at) for each, result in evidence.quotations.items() if touches(each.at, cursor))


def doc_target(site: OpenSite, link: Reference) -> Target | None:
    """Where a link in `docs_dir` leads, be it to a file of the records or to one of our pages."""
    layout, path = site.project.layout, linked_path(link.at.file, link.href or "") or ""
    page = paths.under(paths.join(layout.settings.docs_dir, layout.settings.site_path), path)
    return DocLinks(layout, [page] if page and paths.is_markdown(page) else []).target(link.at.file, link.href or "")


def _followed(site: OpenSite, reference: Reference, target: Target) -> Iterator[Named | Linked]:
    if target.destination and (found := _at_destination(site, target.destination, reference.at)):
        yield found


def _at_destination(site: OpenSite, destination: Destination, at: Span) -> Named | Linked | None:
    layout = site.project.layout
    if destination.in_docs:
        return Linked(Span(paths.join(layout.settings.docs_dir, destination.path)), at)
    analysis = site.checked(site.owner(layout.folder(destination.path))).analysis
    for name in declarations(analysis):
        if paths.record_page(analysis.name, name) == destination.path:
            return Named(analysis, name, at)
    for file, page in analysis.pages.items():
        if page == destination.path:
            heading = next((h for h in analysis.documents[file].headings if h.slug == destination.fragment), None)
            if heading and heading.declares:
                return Named(analysis, heading.declares, at)
            return Linked(heading.text.at if heading else Span(file), at)
    return None
