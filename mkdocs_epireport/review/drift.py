"""What of an analysis would still stand if its pins moved."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mkdocs_epireport.evidence.drift.follow import Drift, DriftResult
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Unavailable
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Anchor, Citation, Quotation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import Checked, Result
from mkdocs_epireport.review.impact import affected_claims

FAILING = ("changed", "gone", "unverified")
_HIDING_EVIDENCE = ("unreadable-file", "bad-front-matter", "bad-table")


class Piece(NamedTuple):
    item: Anchor | Quotation
    cited: Citation | None
    fate: DriftResult
    records: tuple[str, ...]


class Move(NamedTuple):
    source: str
    old: str
    new: str | None  # None: it cannot be had
    problem: str | None = None


@dataclass
class AnalysisDrift:
    analysis: Analysis
    moves: list[Move] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    edited_files: list[str] = field(default_factory=list)

    @property
    def affected_records(self) -> list[str]:
        return sorted(
            {name for piece in self.pieces if piece.fate.state in ("changed", "gone") for name in piece.records}
        )

    @property
    def affected_claims(self) -> dict[str, list[str]]:
        return affected_claims(
            [self.analysis], dict.fromkeys(self.affected_records, "has evidence that is changed or gone")
        )

    @property
    def unread_files(self) -> list[str]:
        """Those of which some part, and so perhaps some evidence, could not be read."""
        return sorted({finding.at.file for finding in self.analysis.findings if finding.code in _HIDING_EVIDENCE})

    @property
    def fails(self) -> bool:
        is_unread = not self.moves or bool(self.unread_files)
        return (
            is_unread or any(move.problem for move in self.moves) or any(p.fate.state in FAILING for p in self.pieces)
        )


def measure_drift(checked: Checked, pins: Pins, revision: str | None, only: str | None) -> AnalysisDrift:
    """A revision belongs to one source: the first, unless `only` names another. The others keep their pins."""
    analysis = checked.analysis
    if only and only not in analysis.sources:
        raise CannotRun(f"{analysis.name} has no source {only}: it has {', '.join(analysis.sources)}")
    only = only or (next(iter(analysis.sources), None) if revision else None)
    evidence: dict[Anchor | Quotation, Result] = dict(
        [*checked.evidence.quotations.items(), *checked.evidence.anchors.items()]
    )
    fates = {
        item: DriftResult("unchanged")
        if outcome.status == "verified"
        else DriftResult("unverified", note=f"at the pin: {outcome.reason}")
        for item, outcome in evidence.items()
    }
    found = AnalysisDrift(analysis)
    for source in analysis.sources.values():
        if not (state := checked.evidence.sources[source.id]).available:
            found.moves.append(Move(source.id, source.revision, None, state.reason))
        elif source.kind != "git" or only not in (None, source.id):
            found.moves.append(Move(source.id, source.revision, source.revision))
        else:
            own = {
                i: o
                for i, o in evidence.items()
                if o.citation and o.citation.source == source.id and o.status == "verified"
            }
            fates |= _follow(source, revision, pins, own, found)
    in_rows = _row_subjects(analysis)
    for item, fate in fates.items():
        owners = (item.record,) if item.record else in_rows[item.at.file, item.at.line]
        found.pieces.append(
            Piece(item, evidence[item].citation, fate, tuple(filter(analysis.records.__contains__, owners)))
        )
    return found


def _follow(
    source: Source,
    revision: str | None,
    pins: Pins,
    evidence: Mapping[Anchor | Quotation, Result],
    found: AnalysisDrift,
) -> dict[Anchor | Quotation, DriftResult]:
    try:
        commit = pins.commit_of(source.identity, revision)
        if commit is None:
            remedy = "give --to a branch, tag or commit of it, and run 'git fetch' if it is a local clone"
            raise CannotRun(f"{source.id} of {found.analysis.name} has no revision '{revision or 'HEAD'}': {remedy}")
        drift = Drift(source, commit, pins, evidence)
    except Unavailable as error:
        found.moves.append(
            Move(source.id, source.revision, None, f"{revision or 'its default branch'} cannot be had: {error}")
        )
        return dict.fromkeys(evidence, DriftResult("unverified", note=error.cause))
    found.moves.append(Move(source.id, source.revision, commit))
    found.edited_files += drift.edited()
    return {item: drift.fate(item, outcome) for item, outcome in evidence.items()}


def _row_subjects(analysis: Analysis) -> dict[tuple[str, int], tuple[str, ...]]:
    """Evidence in a row backs the records that the row is about."""
    rows = [(e.routes, e.row) for e in analysis.ledger] + [
        (a.subjects, a.row) for a in (*analysis.comparison, *analysis.inventory)
    ]
    subjects: dict[tuple[str, int], tuple[str, ...]] = defaultdict(tuple)
    for names, row in rows:
        for cell in row.cells.values():
            subjects |= {(cell.at.file, cell.at.line + offset): names for offset in range(cell.text.count("\n") + 1)}
    return subjects
