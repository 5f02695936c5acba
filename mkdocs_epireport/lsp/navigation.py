"""Go to definition, and references."""

from collections.abc import Mapping

from lsprotocol import types

from mkdocs_epireport.lsp.open_site import OpenSite, uri_of
from mkdocs_epireport.lsp.overview import Overview
from mkdocs_epireport.lsp.pinned_files import cited_source, cited_text
from mkdocs_epireport.lsp.positions import Positions
from mkdocs_epireport.lsp.source_copies import SourceCopies
from mkdocs_epireport.lsp.subjects import Cited, Linked, Named, doc_target, subject_at
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.spans import Span


def definition(page: Page, cursor: Span, copies: SourceCopies) -> list[types.Location]:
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


def uses(site: OpenSite, named: Named, overviews: Mapping[AnalysisName, Overview]) -> list[Span]:
    """In its own analysis, in the others, and in `docs_dir`."""
    analysis, links = named.analysis, site.doc_links()
    page = paths.record_page(analysis.name, named.id)
    found = {reference.at for reference, target in analysis.targets.items() if target.record == named.id}
    found |= {at for overview in overviews.values() for to, at in overview.links_out if to == page}
    for origin in filter(paths.is_markdown, site.project.layout.docs):
        for link in links.links_in(origin):
            target = doc_target(site, link)
            if target and target.destination:
                is_its_heading = target.record == named.id and target.destination.path in analysis.pages.values()
                found |= {link.at} if target.destination.path == page or is_its_heading else set()
    return sorted(found - {named.declared_at})
