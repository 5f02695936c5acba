"""What checking an analysis at its pin comes to."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.findings import Finding, Position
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
    files_read: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    sources: Mapping[str, SourceState]
    anchors: Mapping[Anchor, Outcome]  # without the look-alikes that proved not to be paths
    quotations: Mapping[Quotation, Outcome]
    permalinks: Mapping[str, str]  # other code spans that are paths at the pin
    findings: tuple[Finding, ...]


class Summary(NamedTuple):
    analyses: int = 0
    records: int = 0
    quotations: int = 0
    quotations_verified: int = 0
    anchors: int = 0
    anchors_verified: int = 0


class Tenant(NamedTuple):
    """Something that wants a place under `site_path`."""

    place: str
    path: str
    name: str
    at: Position


@dataclass(frozen=True)
class Brief:
    """The result without the model: small enough to keep, and to pass between processes, for every analysis."""

    findings: tuple[Finding, ...]
    summary: Summary
    tenants: tuple[Tenant, ...]
    displaced: frozenset[str]  # paths under `site_path` whose URL another page has


@dataclass(frozen=True)
class Checked(Brief):
    analysis: Analysis
    evidence: Evidence

    @property
    def brief(self) -> Brief:
        return Brief(self.findings, self.summary, self.tenants, self.displaced)


def summary_of(analysis: Analysis, evidence: Evidence) -> Summary:
    if analysis.name == LOOSE:
        return Summary()
    quotations = [outcome.status for outcome in evidence.quotations.values()]
    anchors = [outcome.status for outcome in evidence.anchors.values()]
    verified = quotations.count("verified"), anchors.count("verified")
    return Summary(1, len(analysis.records), len(quotations), verified[0], len(anchors), verified[1])


def summarise(results: Iterable[Brief]) -> Summary:
    return Summary(*map(sum, zip(*(result.summary for result in results), strict=True)))


def findings_of(results: Iterable[Brief]) -> list[Finding]:
    return [finding for result in results for finding in result.findings]


def summary_line(results: Collection[Brief]) -> str:
    summary, levels = summarise(results), [finding.level for finding in findings_of(results)]
    return (
        f"{count(summary.analyses, 'analysis', 'analyses')}, {count(summary.records, 'record')}, "
        f"{summary.quotations_verified} of {count(summary.quotations, 'quotation')} and "
        f"{summary.anchors_verified} of {count(summary.anchors, 'anchor')} verified: "
        f"{count(levels.count('error'), 'error')}, {count(levels.count('warning'), 'warning')}"
    )
