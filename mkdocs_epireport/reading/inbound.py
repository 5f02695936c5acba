"""The links that lead into an analysis from outside it: from other analyses, and from pages of `docs_dir`."""

import posixpath
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LoosePages, ReportSection, Unit, UnitKey
from mkdocs_epireport.model.documents import Reference
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.loader import read_unit


class OuterLink(NamedTuple):
    """A link to a page of an analysis, written outside that analysis."""

    page: str  # to which it leads, under `site_path`
    analysis: str | None  # in which it is written; None for a loose page, or one of `docs_dir`
    origin: str  # a record's ID, a section of a report, or a file outside every analysis
    at: Span


def links_out(unit: Unit) -> list[OuterLink]:
    """List the links from an analysis to the pages of others."""
    own = {paths.record_page(unit.name, name) for name in (*unit.records, *unit.sources)}
    own.update(unit.pages.values())
    name = unit.name if unit.kind == "analysis" else None
    return [
        OuterLink(to.path, name, _origin(unit, reference), reference.at)
        for reference, target in unit.targets.items()
        if (to := target.destination) and not to.in_docs and to.path not in own and paths.is_markdown(to.path)
    ]


def _origin(unit: Unit, reference: Reference) -> str:
    file = reference.at.file
    if isinstance(unit, LoosePages):
        return file
    return reference.record or str(ReportSection(paths.under(unit.folder, file) or file, reference.section))


def links_from_docs(layout: Layout, pages: Collection[str]) -> list[OuterLink]:
    """List the links from `docs_dir` to these pages, which are paths under `site_path`."""
    return [
        OuterLink(target.destination.path, None, link.at.file, link.at)
        for link, target in DocLinks(layout, pages).links()
        if target.destination and target.destination.path in pages
    ]


def links_to(layout: Layout, name: str, page: str) -> list[OuterLink]:
    """List the links from outside to one page of the analysis `name`. Only analyses that may hold one are read."""
    own = UnitKey.of_analysis(name)
    others = (other for other in layout.record_units if other != own and _may_link(layout, other, name))
    found = [link for other in others for link in links_out(read_unit(layout, other)) if link.page == page]
    return found + links_from_docs(layout, {page})


def _may_link(layout: Layout, origin: UnitKey, name: str) -> bool:
    """Tell whether `origin` may link into the analysis `name`: it lies below it, or spells out its folder."""
    if origin.kind == "analysis" and paths.under(name, origin.name):
        return True
    texts = (layout.text_of(path) or "" for path in layout.files_of(origin) if paths.is_markdown(path))
    return any(f"{posixpath.basename(name)}/" in unquote(text.replace("\\", "")) for text in texts)
