"""What checking an analysis at its pin comes to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.findings import Finding
from mkdocs_epireport.model import LOOSE, Analysis, Anchor, Citation, Lines, Quotation

Verdict: TypeAlias = Literal["verified", "not-found", "ambiguous", "missing-path", "unverified"]


class Excerpt(NamedTuple):
    """Consecutive lines of a source file."""

    first: int
    lines: tuple[str, ...]


class Outcome(NamedTuple):
    """What became of one anchor or quotation."""

    citation: Citation
    status: Verdict
    url: str | None = None
    reason: str = ""
    lines: Lines | None = None
    line_numbers: tuple[int | None, ...] = ()  # for each quoted line
    surroundings: Excerpt | None = None


class SourceState(NamedTuple):
    available: bool
    url: str | None = None  # where a reader can browse it
    reason: str = ""


@dataclass(frozen=True)
class Evidence:
    sources: Mapping[str, SourceState]
    anchors: Mapping[Anchor, Outcome]  # without the look-alikes that proved not to be paths
    quotations: Mapping[Quotation, Outcome]
    permalinks: Mapping[str, str]  # other code spans that are paths at the pin
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Checked:
    analysis: Analysis
    evidence: Evidence
    findings: tuple[Finding, ...]
    displaced: frozenset[str] = frozenset()  # paths under `site_path` whose URL another page has


class Summary(NamedTuple):
    analyses: int
    records: int
    quotations: int
    quotations_verified: int
    anchors: int
    anchors_verified: int


def summarise(results: Iterable[Checked]) -> Summary:
    analyses = [checked for checked in results if checked.analysis.name != LOOSE]
    quotations = [outcome.status for each in analyses for outcome in each.evidence.quotations.values()]
    anchors = [outcome.status for each in analyses for outcome in each.evidence.anchors.values()]
    return Summary(
        len(analyses),
        sum(len(checked.analysis.records) for checked in analyses),
        len(quotations),
        quotations.count("verified"),
        len(anchors),
        anchors.count("verified"),
    )
