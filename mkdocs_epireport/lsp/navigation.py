"""Finding what the cursor is on, for go to definition, references, hover and rename."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lsprotocol import types

from mkdocs_epireport.lsp.open_site import OpenSite, Overview, declarations, uri_of
from mkdocs_epireport.lsp.pinned_files import cited_source, cited_text
from mkdocs_epireport.lsp.positions import Positions, touches
from mkdocs_epireport.lsp.source_copies import SourceCopies
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination, Target, Unit, UnitKey
from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.results import CitesFile, Result
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.reading.targets import linked_path


class Named(NamedTuple):
    """A place that names a declared record or source."""

    unit: Unit
    id: str
    at: Span  # where it is named

    @property
    def declared_at(self) -> Span:
        return declarations(self.unit)[self.id].at


class Linked(NamedTuple):
    """A link to a page that is no record, or to a heading of one."""

    to: Span
    at: Span


class Cited(NamedTuple):
    """An anchor or a quotation, with its result."""

    result: Result
    at: Span


def subject_at(page: Page, cursor: Span) -> Named | Linked | Cited | None:
    """Find the ID, link or citation at the cursor. Of several, return the innermost."""
    return max(_subjects(page, cursor), key=lambda subject: (subject.at.line, subject.at.column), default=None)


def _subjects(page: Page, cursor: Span) -> Iterator[Named | Linked | Cited]:
    site = page.site
    if not page.is_in_records:
        for reference in site.doc_links().links_in(page.path):
            if touches(reference.at, cursor) and (target := _doc_target(site, reference)):
                yield from _followed(site, reference, target)
    if not page.is_checked:
        return
    unit, evidence = page.checked.unit, page.checked.evidence
    for name, _, at in declarations(unit).values():
        if touches(at, cursor) and unit.kind != "page":  # there a link declares its own source
            yield Named(unit, name, at)
    for reference, target in unit.targets.items():
        if touches(reference.at, cursor):
            if target.record and unit.declares(target.record):
                yield Named(unit, target.record, reference.at)
            else:
                yield from _followed(site, reference, target)
    for item, result in evidence.results():
        if isinstance(item, CitesFile) and touches(item.at, cursor):
            yield Cited(result, item.at)


def _doc_target(site: OpenSite, link: Reference) -> Target | None:
    """Resolve a link in `docs_dir`, to a file of the records or to one of the plugin's pages."""
    layout, path = site.project.layout, linked_path(link.at.file, link.href or "") or ""
    page = paths.under(paths.join(layout.settings.docs_dir, layout.settings.site_path), path)
    return DocLinks(layout, [page] if page and paths.is_markdown(page) else []).target(link.at.file, link.href or "")


def _followed(site: OpenSite, reference: Reference, target: Target) -> Iterator[Named | Linked]:
    if target.destination and (found := _at_destination(site, target.destination, reference.at)):
        yield found


def _at_destination(site: OpenSite, destination: Destination, at: Span) -> Named | Linked | None:
    """Find the record, heading or file from which a page of the site is made."""
    layout = site.project.layout
    if destination.in_docs:
        return Linked(Span(paths.join(layout.settings.docs_dir, destination.path)), at)
    unit = site.checked(layout.unit_of(layout.folder(destination.path))).unit
    for name in declarations(unit):
        if paths.record_page(unit.name, name) == destination.path:
            return Named(unit, name, at)
    for file, page in unit.pages.items():
        if page == destination.path:
            heading = next((h for h in unit.documents[file].headings if h.slug == destination.fragment), None)
            if heading and heading.declares:
                return Named(unit, heading.declares, at)
            return Linked(heading.text.at if heading else Span(file), at)
    return None


def definition(page: Page, cursor: Span, copies: SourceCopies) -> list[types.Location]:
    """Locate the declaration, heading or cited lines that the cursor's subject leads to."""
    match subject_at(page, cursor):
        case Named() as named:
            return page.site.locations([named.declared_at])
        case Linked(to):
            return page.site.locations([to])
        case Cited(result) if result.citation:
            source, text = cited_source(page, result.citation), cited_text(page, result.citation)
            if source and text:
                first, last = result.lines or (1, 1)
                file = copies.copy(source.revision, result.citation.path, text)
                end = len(text.lines[last - 1].removesuffix("\r")) + 1 if result.lines else 1
                lines = Positions(file.name, "\n".join(text.lines), page.site.encoding)
                return [types.Location(uri_of(file), lines.range(Span(file.name, first, 1, last, end)))]
    return []


def uses(site: OpenSite, named: Named, overviews: Mapping[UnitKey, Overview]) -> list[Span]:
    """List the references to a record: in its own analysis, in the others, and in `docs_dir`."""
    unit, links = named.unit, site.doc_links()
    page = paths.record_page(unit.name, named.id)
    found = {reference.at for reference, target in unit.targets.items() if target.record == named.id}
    found |= {at for overview in overviews.values() for to, at in overview.links_out if to == page}
    for origin in filter(paths.is_markdown, site.project.layout.docs):
        for link in links.links_in(origin):
            target = _doc_target(site, link)
            if target and target.destination:
                is_its_heading = target.record == named.id and target.destination.path in unit.pages.values()
                if target.destination.path == page or is_its_heading:
                    found.add(link.at)
    return sorted(found - {named.declared_at})
