"""The steps from files to a result: reading, verifying the evidence, and running the checks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from mkdocs_epireport.checks import with_levels
from mkdocs_epireport.checks.analysis_rules import run_checks
from mkdocs_epireport.evidence.linked_sources import with_linked_sources
from mkdocs_epireport.evidence.source_changes import source_changes
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.verification import verify
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked, Detail, Evidence
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.link_fixes import LinkFixer
from mkdocs_epireport.reading.loader import read_analysis
from mkdocs_epireport.reading.page import read_page


def check_analysis(
    layout: Layout,
    name: AnalysisName,
    pins: Pins,
    unchanged: Mapping[str, Document] | None = None,
    detail: Detail = "everything",
) -> Checked:
    """Check an analysis, or a page of `check_pages`. `unchanged` holds documents that need not be parsed again."""
    if name is not None and name in layout.pages:
        return _check_page(layout, name, pins)
    analysis = read_analysis(layout, name, unchanged)
    evidence = verify(analysis, pins, layout.as_written, detail)
    if (analysis.reread or evidence.stamps) and detail == "everything":
        evidence = replace(evidence, source_changes=tuple(source_changes(analysis, evidence, pins)))
    listed = [file for file in analysis.documents if name is None and file in layout.pages]
    for file in listed:
        evidence = _with_results_of(_check_page(layout, file, pins), evidence)
    return run_checks(analysis, evidence, layout.settings, LinkFixer(layout, analysis).fix, listed)


def _check_page(layout: Layout, file: str, pins: Pins) -> Checked:
    page = with_linked_sources(read_page(layout, file), layout.settings)
    return run_checks(page, verify(page, pins, layout.as_written), layout.settings, LinkFixer(layout).fix)


def _with_results_of(page: Checked, loose: Evidence) -> Evidence:
    """Add the evidence of a listed page to that of the loose pages, with which it is shown but not counted."""
    own = page.evidence
    return replace(
        loose,
        sources={**loose.sources, **{f"{page.analysis.name} {name}": state for name, state in own.sources.items()}},
        by_kind={kind: {**results, **own.by_kind[kind]} for kind, results in loose.by_kind.items()},
    )


def check_doc_links(layout: Layout, pages: Iterable[str]) -> tuple[Finding, ...]:
    """Check the links from `docs_dir` into the records. `pages` are those of all analyses, under `site_path`."""
    links = DocLinks(layout, {*pages, *layout.settings.own_paths})
    return with_levels(links.findings(), layout.settings.levels)
