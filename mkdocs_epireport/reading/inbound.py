"""The links that lead into an analysis from outside it: from other analyses, and from pages of `docs_dir`."""

import posixpath
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis, AnalysisName, ReportSection
from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.loader import read_analysis


class OuterLink(NamedTuple):
    """A link to a page of an analysis, written outside that analysis."""

    page: str  # to which it leads, under `site_path`
    analysis: AnalysisName  # in which it is written
    origin: str  # a record's ID, a section of a report, or a file outside every analysis
    at: Span


def links_out(analysis: Analysis) -> list[OuterLink]:
    """List the links from an analysis to the pages of others."""
    own = {paths.record_page(analysis.name, name) for name in (*analysis.records, *analysis.sources)}
    own.update(analysis.pages.values())
    return [
        OuterLink(to.path, analysis.name, _origin(analysis, reference), reference.at)
        for reference, target in analysis.targets.items()
        if (to := target.destination) and not to.in_docs and to.path not in own and paths.is_markdown(to.path)
    ]


def _origin(analysis: Analysis, reference: Reference) -> str:
    file = reference.at.file
    if analysis.name is None:
        return file
    return reference.record or str(ReportSection(paths.under(analysis.folder, file) or file, reference.section))


def links_from_docs(layout: Layout, pages: Collection[str]) -> list[OuterLink]:
    """List the links from `docs_dir` to these pages, which are paths under `site_path`."""
    return [
        OuterLink(target.destination.path, None, link.at.file, link.at)
        for link, target in DocLinks(layout, pages).links()
        if target.destination and target.destination.path in pages
    ]


def links_to(layout: Layout, name: str, page: str) -> list[OuterLink]:
    """List the links from outside to one page of the analysis `name`. Only analyses that may hold one are read."""
    others = (other for other in layout.units if other != name and _may_link(layout, other, name))
    found = [link for other in others for link in links_out(read_analysis(layout, other)) if link.page == page]
    return found + links_from_docs(layout, {page})


def _may_link(layout: Layout, origin: AnalysisName, name: str) -> bool:
    """Tell whether `origin` may link into the analysis `name`: it lies below it, or spells out its folder."""
    if origin is not None and paths.under(name, origin):
        return True
    texts = (layout.text_of(path) or "" for path in layout.files_of(origin) if paths.is_markdown(path))
    return any(f"{posixpath.basename(name)}/" in unquote(text.replace("\\", "")) for text in texts)
