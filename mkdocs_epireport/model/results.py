"""The results of checking a unit: the verdict on each piece of evidence, the findings and the counts."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.analysis import LoosePages, Unit
from mkdocs_epireport.model.citations import (
    EVIDENCE_KINDS,
    Anchor,
    Citation,
    Excerpt,
    Lines,
    Quotation,
    Skipped,
    count_evidence,
    kinds_to_name,
)
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.searches import Hit, Matches, Search
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import and_list, count

FileState: TypeAlias = Literal["edited", "added", "deleted", "unreadable"]

_SHORT_LINES = 30


class DiffLine(NamedTuple):
    """A line of a diff. One that was added has no `old` number, and one that was removed no `new` one."""

    old: int | None
    new: int | None
    text: str


class Hunk(NamedTuple):
    """A run of changed lines in a diff, with the lines around them."""

    old_first: int
    new_first: int
    lines: tuple[str, ...]  # each after its sign: `-`, `+` or a space

    def numbered(self) -> Iterator[DiffLine]:
        old, new = self.old_first, self.new_first
        for line in self.lines:
            is_old, is_new = line[0] != "+", line[0] != "-"
            yield DiffLine(old if is_old else None, new if is_new else None, line[1:])
            if is_old:
                old += 1
            if is_new:
                new += 1


class FileDiff(NamedTuple):
    """The changes in and around the cited lines of one file."""

    old_path: str
    path: str
    state: FileState
    hunks: tuple[Hunk, ...]  # none where the source's text may not be shown
    lines_left_out: int
    removed: tuple[Lines, ...] = ()  # by their old numbers
    added: tuple[Lines, ...] = ()  # by their numbers at the pin


class SearchDiff(NamedTuple):
    """A search whose hits differ between the two commits. A hit has no text where that may not be shown."""

    search: Search
    old_total: int
    new_total: int | None  # None: it cannot be run at the pin
    lost: tuple[Hit, ...] = ()
    gained: tuple[Hit, ...] = ()


class SourceChanges(NamedTuple):
    """What has changed in one source, between one commit and the pin, for one record or report."""

    name: str
    source: str
    commit: str  # at which it was last read
    files: tuple[FileDiff, ...]
    problem: str | None = None  # why that commit is unavailable
    searches: tuple[SearchDiff, ...] = ()
    compare_url: str | None = None  # the forge's own diff of the two commits

    @property
    def is_empty(self) -> bool:
        """Whether both commits are available, and nothing that is cited differs between them."""
        return not (self.files or self.searches or self.problem)

    @property
    def is_short(self) -> bool:
        """Whether the changes are few enough to be shown unfolded, above the record's text."""
        return sum(len(hunk.lines) for file in self.files for hunk in file.hunks) <= _SHORT_LINES


Verdict: TypeAlias = Literal[
    "verified", "not-found", "ambiguous", "missing-path", "missing-symbol", "mismatch", "differs", "stale", "unverified"
]
# Permalinks, line numbers and surrounding lines take longer than verdicts. A summary or an editor needs none of them.
Detail: TypeAlias = Literal["verdicts", "everything"]


class Surroundings(NamedTuple):
    """The lines of a source file in and around a quotation."""

    first: int
    lines: tuple[str, ...]


class Gap(NamedTuple):
    """The size of what a quotation leaves out. It is unknown for a gap at the quotation's start or end."""

    lines: int | None = None  # whole ones
    words: int | None = None

    @property
    def size(self) -> str | None:
        """The size in words, such as "3 lines"."""
        if self.lines:
            return count(self.lines, "line")
        return None if self.words is None else count(self.words, "word")


class LeadIn(NamedTuple):
    """The source's text around a piece of a quotation, which decides how that piece is highlighted."""

    before: str = ""
    after: str = ""


class Part(NamedTuple):
    """A stretch of a quotation as a page shows it: quoted text, the rest of a line, a gap or a space."""

    role: Literal["quoted", "unquoted", "gap", "space"]  # unquoted: what is shown of the rest of a line
    text: str
    lead_in: LeadIn = LeadIn()  # for colouring quoted text; it is never shown
    gap: Gap = Gap()


class QuotedPassage(NamedTuple):
    """A verified quotation as the source has it."""

    parts: tuple[Part, ...]
    line_numbers: tuple[int | None, ...]  # of each line of `text`; a gap's line has none
    gaps: tuple[Gap, ...]

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


class AnchorResult(NamedTuple):
    """The verdict on an anchor, with its permalink and the lines that it names."""

    citation: Citation | None  # None: it names no place of any source
    status: Verdict
    url: str | None = None
    reason: str | None = None  # why it is not verified
    lines: Lines | None = None


class QuotationResult(NamedTuple):
    """The verdict on a quotation or an excerpt and, if it is verified, its place and its text in the source."""

    citation: Citation | None  # None: its attribution names no place of any source
    status: Verdict
    text: str  # as its author wrote it
    url: str | None = None
    reason: str | None = None
    lines: Lines | None = None
    passage: QuotedPassage | None = None
    surroundings: Surroundings | None = None
    definition: str | None = None  # the name of the definition that it lies in, where that is known

    @property
    def gaps(self) -> tuple[Gap, ...]:
        return self.passage.gaps if self.passage else ()

    @property
    def shown_text(self) -> str:
        """The source's text if the quotation is verified, and otherwise the author's."""
        return self.passage.text if self.passage else self.text


class SearchResult(NamedTuple):
    """The verdict on a search line, with the hits that the search has at the pin."""

    citation: Citation | None
    status: Verdict
    url: str | None = None
    reason: str | None = None
    matches: Matches | None = None  # None: it could not be run

    @property
    def lines(self) -> Lines | None:
        """Always None, since a search covers no lines of any one file."""
        return None


# Evidence that cites a file or a part of one. It has `written` and `parts`, by which its citation is rewritten.
CitesFile: TypeAlias = Anchor | Quotation | Excerpt
# Evidence of any kind has `kind`, `citation`, `at`, `record` and `records`.
Cited: TypeAlias = CitesFile | Search
# Evidence that the site shows with a template of its own, which is named for its kind. It has `identity`.
Displayed: TypeAlias = Quotation | Excerpt | Search
# The result of any kind has `citation`, `status`, `url`, `reason` and `lines`.
Result: TypeAlias = AnchorResult | QuotationResult | SearchResult


def evidence_in(document: Document) -> list[Cited]:
    """List the evidence of every kind in a document, which has a field for each, named by its plural."""
    return [item for plural in EVIDENCE_KINDS.values() for item in getattr(document, plural)]


class SourceState(NamedTuple):
    """Whether a source was available at a commit, and what was read of it."""

    available: bool
    url: str | None = None  # where a reader can browse it
    reason: str | None = None  # why it is not available
    files_read: tuple[str, ...] = ()
    timed_out: bool = False  # in a parse or a search, so another run may give another result


@dataclass(frozen=True)
class Evidence:
    """The results for all the evidence of one analysis."""

    sources: Mapping[str, SourceState]
    by_kind: Mapping[str, Mapping[Any, Any]]  # for each of `EVIDENCE_KINDS`, its items and their results
    skipped: tuple[Skipped, ...]
    permalinks: Mapping[str, str]  # other code spans that are paths at the pin
    findings: tuple[Finding, ...]
    source_changes: tuple[SourceChanges, ...] = ()  # for the lines of `REREAD.yaml`
    stamps: tuple[tuple[Source, SourceState], ...] = ()  # each source at each commit that evidence is stamped with

    @property
    def anchors(self) -> Mapping[Anchor, AnchorResult]:
        """The anchors, without the look-alikes that proved not to be paths."""
        return self.by_kind["anchor"]

    @property
    def quotations(self) -> Mapping[Quotation, QuotationResult]:
        return self.by_kind["quotation"]

    @property
    def excerpts(self) -> Mapping[Excerpt, QuotationResult]:
        """The blocks that proved to be excerpts, each with one of its links."""
        return self.by_kind["excerpt"]

    @property
    def searches(self) -> Mapping[Search, SearchResult]:
        return self.by_kind["search"]

    @property
    def lacks_a_commit(self) -> bool:
        """Whether a pin is unavailable, or a commit at which a record or its evidence was last read."""
        states = [*self.sources.values(), *(state for _, state in self.stamps)]
        return not all(state.available for state in states) or any(changes.problem for changes in self.source_changes)

    def results(self) -> list[tuple[Cited, Result]]:
        """List the evidence of every kind, each piece with its result."""
        return [piece for kind in EVIDENCE_KINDS for piece in self.by_kind[kind].items()]


class Share(NamedTuple):
    """How much of the evidence of one kind is verified."""

    kind: str
    verified: int
    total: int

    @property
    def plural(self) -> str:
        return EVIDENCE_KINDS[self.kind]

    def __str__(self) -> str:
        return f"{self.verified} of {count_evidence(self.total, self.kind)}"


class Counts(NamedTuple):
    """The numbers that the summary line of `check` gives. Each kind of evidence has two, named by its plural."""

    analyses: int = 0
    records: int = 0
    quotations: int = 0
    quotations_verified: int = 0
    anchors: int = 0
    anchors_verified: int = 0
    searches: int = 0
    searches_verified: int = 0
    excerpts: int = 0
    excerpts_verified: int = 0
    pages: int = 0

    @property
    def shares(self) -> list[Share]:
        """The verified share of each kind of evidence."""
        kinds = EVIDENCE_KINDS.items()
        return [Share(kind, getattr(self, f"{plural}_verified"), getattr(self, plural)) for kind, plural in kinds]

    @property
    def named_shares(self) -> list[Share]:
        """The shares that a summary names: those of quotations and anchors, and of any other kind that is present."""
        named = kinds_to_name({share.kind for share in self.shares if share.total})
        return [share for share in self.shares if share.kind in named]


class UrlOwner(NamedTuple):
    """A page or a file that needs a URL under `site_path`, which no other may have."""

    place: str
    path: str
    name: str
    at: Span
    is_former: bool = False  # a record's old URL, which gives way to any page without a finding


class PathMatch(NamedTuple):
    """How far one path of the option `axes` matches in one analysis."""

    table: str
    option: str
    is_whole: bool  # it leads to what the option needs
    steps: int  # how many of its keys are there
    has_values: bool  # below the last of those there is more than empty lists
    keys: tuple[str, ...]  # below the last of those, unless it is whole


@dataclass(frozen=True)
class AnalysisSummary:
    """The findings and counts of a unit, without its model.

    It is small enough to keep, and to pass between processes, for every analysis.
    """

    findings: tuple[Finding, ...]
    counts: Counts
    url_owners: tuple[UrlOwner, ...]
    displaced: frozenset[str]  # paths under `site_path` whose URL another page has
    path_matches: tuple[PathMatch, ...] = field(default=(), kw_only=True)

    @staticmethod
    def of_findings(findings: tuple[Finding, ...]) -> "AnalysisSummary":
        """Make the summary of findings that belong to no unit, such as those in `docs_dir`."""
        return AnalysisSummary(findings, Counts(), (), frozenset())


@dataclass(frozen=True)
class Checked(AnalysisSummary):
    """A unit with the results for its evidence and all its findings."""

    unit: Unit
    evidence: Evidence

    @property
    def summary(self) -> AnalysisSummary:
        return AnalysisSummary(
            self.findings, self.counts, self.url_owners, self.displaced, path_matches=self.path_matches
        )


def counts_of(unit: Unit, evidence: Evidence) -> Counts:
    if isinstance(unit, LoosePages):
        return Counts()
    numbers: dict[str, int] = {}
    for kind, plural in EVIDENCE_KINDS.items():
        statuses = [result.status for result in evidence.by_kind[kind].values()]
        numbers |= {plural: len(statuses), f"{plural}_verified": statuses.count("verified")}
    return Counts(
        analyses=1 if unit.kind == "analysis" else 0,
        records=len(unit.records),
        pages=1 if unit.kind == "page" else 0,
        **numbers,
    )


def summarise(results: Iterable[AnalysisSummary]) -> Counts:
    """Add up the counts of several analyses."""
    return Counts(*map(sum, zip(*(result.counts for result in results), strict=True)))


def findings_of(results: Iterable[AnalysisSummary]) -> list[Finding]:
    return [finding for result in results for finding in result.findings]


def skipped_in(results: Iterable[Checked]) -> list[Skipped]:
    return sorted((each for result in results for each in result.evidence.skipped), key=lambda each: each.at)


def summary_line(results: Collection[AnalysisSummary]) -> str:
    """Write the last line of `check`: what was checked, how much is verified, and how many findings there are."""
    summary, levels = summarise(results), [finding.level for finding in findings_of(results)]
    sizes = []
    if summary.analyses or not summary.pages:
        sizes += [count(summary.analyses, "analysis", "analyses"), count(summary.records, "record")]
    if summary.pages:
        sizes.append(count(summary.pages, "page"))
    return (
        f"{', '.join(sizes)}, "
        f"{and_list([str(share) for share in summary.named_shares])} verified: "
        f"{count(levels.count('error'), 'error')}, {count(levels.count('warning'), 'warning')}"
    )
