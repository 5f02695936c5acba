"""What of an analysis would still stand if its pins moved."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mkdocs_epireport.evidence.drift.follow import Drift
from mkdocs_epireport.evidence.drift.results import DriftResult
from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Checked, Cited, Result
from mkdocs_epireport.review.impact import affected_claims

FAILING = ("changed", "gone", "unverified")
_HIDING_EVIDENCE = ("unreadable-file", "bad-front-matter", "bad-table", "unclosed-fence")


class Piece(NamedTuple):
    """A piece of evidence, where it is cited at the pin, and what becomes of it."""

    item: Cited
    cited: Citation | None
    result: DriftResult
    records: tuple[str, ...]


class Move(NamedTuple):
    source: str
    old: str
    new: str | None  # None: it cannot be had
    problem: str | None = None
    is_unreachable: bool = False  # the pin is on no branch or tag of the source


@dataclass(frozen=True)
class AnalysisDrift:
    analysis: Analysis
    moves: list[Move]
    pieces: list[Piece]
    edited_files: list[str]

    @property
    def affected_records(self) -> list[str]:
        broken = (piece for piece in self.pieces if piece.result.state in ("changed", "gone"))
        return sorted({name for piece in broken for name in piece.records})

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
        has_no_source = not self.moves and not self.analysis.is_page
        is_unread = has_no_source or bool(self.unread_files) or any(move.problem for move in self.moves)
        return is_unread or any(piece.result.state in FAILING for piece in self.pieces)


class _SourceDrift(NamedTuple):
    move: Move
    results: Mapping[Cited, DriftResult]
    edited_files: list[str]


def measure_drift(
    checked: Checked, pins: Pins, revision: str | None, only: str | None, *, with_branches: bool = False
) -> AnalysisDrift:
    """A revision belongs to one source: the first, unless `only` names another. The others keep their pins.

    `with_branches` also asks whether each pin is on a branch or a tag, which may take the source's history.
    """
    analysis = checked.analysis
    if only and only not in analysis.sources:
        raise CannotRun(f"{analysis.name} has no source {only}: it has {', '.join(analysis.sources)}")
    moving = moving_sources(analysis, revision, only)
    evidence = dict(checked.evidence.results())
    results = {
        item: DriftResult("unchanged")
        if each.status == "verified"
        else DriftResult("unverified", note=f"at the pin: {each.reason}")
        for item, each in evidence.items()
    }
    moves, edited_files = [], []
    for source in analysis.sources.values():
        state, move = checked.evidence.sources[source.id], Move(source.id, source.revision, source.revision)
        if not state.available:
            move = move._replace(new=None, problem=state.reason)
        elif source.kind == "git" and source.id in moving:
            own = {
                item: each
                for item, each in evidence.items()
                if each.status == "verified" and each.citation and each.citation.source == source.id
            }
            move, followed, edited = _follow(analysis, source, revision, pins, own)
            results |= followed
            edited_files += edited
        if with_branches and source.kind == "git" and not move.problem:
            move = move._replace(is_unreachable=pins.is_unreachable(source.identity, source.revision))
        moves.append(move)
    pieces = [
        Piece(item, evidence[item].citation, result, tuple(filter(analysis.records.__contains__, item.records)))
        for item, result in results.items()
    ]
    return AnalysisDrift(analysis, moves, pieces, edited_files)


def moving_sources(analysis: Analysis, revision: str | None, only: str | None) -> list[str]:
    if only or not revision:
        return [only] if only else list(analysis.sources)
    # A page may link to its repository at several commits.
    keys = [identity_key(source.identity) for source in analysis.sources.values()]
    alike = [name for name, key in zip(analysis.sources, keys, strict=True) if key == keys[0]]
    return alike if analysis.is_page else alike[:1]


def _follow(
    analysis: Analysis, source: Source, revision: str | None, pins: Pins, evidence: Mapping[Cited, Result]
) -> _SourceDrift:
    try:
        commit = pins.commit_of(source.identity, revision)
        if commit is None:
            remedy = "give --to a branch, tag or commit of it, and run 'git fetch' if it is a local clone"
            raise CannotRun(f"{source.id} of {analysis.name} has no revision '{revision or 'HEAD'}': {remedy}")
        drift = Drift(source, commit, pins, evidence)
        results = {item: drift.follow(item, result) for item, result in evidence.items()}
    except Unavailable as error:
        move = Move(source.id, source.revision, None, f"{revision or 'its default branch'} cannot be had: {error}")
        return _SourceDrift(move, dict.fromkeys(evidence, DriftResult("unverified", note=error.cause)), [])
    return _SourceDrift(Move(source.id, source.revision, commit), results, drift.edited())
