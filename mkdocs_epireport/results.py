"""What checking an analysis at its pin comes to."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.findings import Finding
from mkdocs_epireport.model import LOOSE, Analysis, Anchor, Citation, Lines, Quotation
from mkdocs_epireport.wording import count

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


def findings_of(results: Iterable[Checked]) -> list[Finding]:
    return [finding for checked in results for finding in checked.findings]


def summary_line(results: Collection[Checked]) -> str:
    summary, levels = summarise(results), [finding.level for finding in findings_of(results)]
    return (
        f"{count(summary.analyses, 'analysis', 'analyses')}, {count(summary.records, 'record')}, "
        f"{summary.quotations_verified} of {count(summary.quotations, 'quotation')} and "
        f"{summary.anchors_verified} of {count(summary.anchors, 'anchor')} verified: "
        f"{count(levels.count('error'), 'error')}, {count(levels.count('warning'), 'warning')}"
    )
