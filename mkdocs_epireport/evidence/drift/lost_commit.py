"""What becomes of evidence whose own commit cannot be had, so that there is nothing to compare it with."""

from collections.abc import Mapping
from typing import Any

from mkdocs_epireport.evidence.drift.results import DriftResult
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.kinds.anchors import Anchors
from mkdocs_epireport.evidence.kinds.base import EvidenceKind
from mkdocs_epireport.evidence.kinds.quotations import Quotations
from mkdocs_epireport.evidence.kinds.searches import Searches
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.citations import Anchor, Citation, Quotation, Skipped
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import AnchorResult, Cited, Result, SearchResult
from mkdocs_epireport.model.searches import Search, count_hits

_KINDS: dict[type, EvidenceKind[Any, Any]] = {Anchor: Anchors(), Quotation: Quotations(), Search: Searches()}
_LOST = "its own commit cannot be had"


def follow_from_lost_commit(
    evidence: Mapping[Cited, Citation], target: Source, pins: Pins, *, reads_folders: bool
) -> dict[Cited, DriftResult]:
    """Verify each piece at the revision of `target`. Raises Unavailable.

    A quotation, a search and a path say what is there, so they stand if they verify. A range or a name does not.
    """
    needs = Needs()
    for item, cited in evidence.items():
        needs.to_read |= dict.fromkeys(_KINDS[type(item)].files_to_read(item, cited))
        needs.queries += _KINDS[type(item)].queries(item)
    source = OpenSource(Permalinks(target, pins.settings, reads_folders=reads_folders), pins, needs, "verdicts")
    if source.fault:
        raise Unavailable(source.fault.message, source.fault.hint)
    return {item: _result(item, cited, source) for item, cited in evidence.items()}


def _result(item: Cited, cited: Citation, source: OpenSource) -> DriftResult:
    kind = _KINDS[type(item)]
    if kind.needs_file(item) and not source.has_file(cited.path):
        return DriftResult("unchanged")
    found: Result | Fault | Skipped | None = kind.fault_as_written(item) or kind.verify(item, cited, source)
    if isinstance(found, Fault):
        if found.matches:
            return DriftResult("changed", note=f"now {count_hits(found.matches.total)}", matches=found.matches)
        is_gone = found.status in ("missing-path", "missing-symbol")
        return DriftResult("gone" if is_gone else "unverified", note=f"{_LOST}; {found.message}")
    if isinstance(found, AnchorResult) and found.lines:
        return DriftResult("unverified", cited, _LOST, lines=cited.ranges or (found.lines,))
    if isinstance(found, SearchResult):
        return DriftResult("unchanged", matches=found.matches)
    return DriftResult("unchanged", None if found is None or isinstance(found, Skipped) else cited)
