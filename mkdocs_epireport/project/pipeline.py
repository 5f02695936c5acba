"""The steps from files to a result: reading, verifying the evidence, and running the checks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from mkdocs_epireport.checks import with_levels
from mkdocs_epireport.checks.analysis_rules import run_checks
from mkdocs_epireport.evidence.linked_sources import with_linked_sources
from mkdocs_epireport.evidence.source_changes import source_changes
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.verification import verify
from mkdocs_epireport.model.analysis import LOOSE_PAGES, Page, UnitKey
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked, Detail, Evidence
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.link_fixes import LinkFixer
from mkdocs_epireport.reading.loader import read_unit


def check_unit(
    layout: Layout,
    key: UnitKey,
    pins: Pins,
    unchanged: Mapping[str, Document] | None = None,
    detail: Detail = "everything",
) -> Checked:
    """Read, verify and check one unit. `unchanged` holds documents that need not be parsed again."""
    unit = read_unit(layout, key, unchanged)
    if isinstance(unit, Page):
        page = with_linked_sources(unit, layout.settings)
        return run_checks(page, verify(page, pins, layout.as_written, detail), layout.settings, LinkFixer(layout).fix)
    evidence = verify(unit, pins, layout.as_written, detail)
    if (unit.reread or evidence.stamps) and detail == "everything":
        evidence = replace(evidence, source_changes=tuple(source_changes(unit, evidence, pins)))
    listed = [file for file in unit.documents if file in layout.pages] if key == LOOSE_PAGES else []
    for file in listed:
        evidence = _with_results_of(check_unit(layout, UnitKey.of_page(file), pins, detail=detail), evidence)
    return run_checks(unit, evidence, layout.settings, LinkFixer(layout, unit).fix, listed)


def _with_results_of(page: Checked, loose: Evidence) -> Evidence:
    """Add the evidence of a listed page to that of the loose pages, with which it is shown but not counted."""
    own = page.evidence
    return replace(
        loose,
        sources={**loose.sources, **{f"{page.unit.name} {name}": state for name, state in own.sources.items()}},
        by_kind={kind: {**results, **own.by_kind[kind]} for kind, results in loose.by_kind.items()},
    )


def check_doc_links(layout: Layout, pages: Iterable[str]) -> tuple[Finding, ...]:
    """Check the links from `docs_dir` into the records. `pages` are those of all analyses, under `site_path`."""
    links = DocLinks(layout, layout.settings.with_own_paths(pages))
    return with_levels(links.findings(), layout.settings.levels)
