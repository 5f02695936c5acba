"""Drift as JSON, and as an outline."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from mkdocs_epireport.evidence.drift.outcomes import State
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.model.analysis import Page
from mkdocs_epireport.model.citations import EVIDENCE_KINDS, Anchor, count_evidence, kinds_to_name
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.review.drift import AnalysisDrift, Move, Piece
from mkdocs_epireport.review.output import Item, Line, Outline, Part, Styled, code, named

_SHOWN_HITS = 20


def as_json(drifts: Sequence[AnalysisDrift]) -> dict[str, Any]:
    return {"version": 1, "analyses": list(map(analysis_json, drifts))}


def analysis_json(drift: AnalysisDrift) -> dict[str, Any]:
    return {
        "name": drift.unit.name,
        "from": next((move.old for move in drift.moves), None),
        "to": next((move.new for move in drift.moves), None),
        "sources": [
            {"id": source, "from": old, "to": new, "problem": problem, "on_no_branch": is_unreachable}
            for source, old, new, problem, is_unreachable in drift.moves
        ],
        "affected_records": drift.affected_records,
        "affected_claims": list(drift.affected_claims),
        "edited_files": drift.edited_files,
        "unread_files": drift.unread_files,
        **{
            plural: [_piece_json(piece) for piece in drift.pieces if piece.item.kind == kind]
            for kind, plural in EVIDENCE_KINDS.items()
        },
    }


def _piece_json(piece: Piece) -> dict[str, Any]:
    item, cited, result = piece.item, piece.cited, piece.result
    data = {
        "file": item.at.file,
        "line": item.at.line,
        "record": item.record,
        "source": cited.source if cited else MAIN_SOURCE,
        "path": cited.path if cited else "",
        "commit": piece.commit,
        "state": result.state,
        "now": result.now and {"path": result.now.path, "ranges": result.now.ranges},
        "note": result.note,
        "passage": result.passage,
    }
    return data | kind_of_evidence(item).drift_json(item, cited, result)


def as_outline(drifts: Sequence[AnalysisDrift]) -> Outline:
    parts = [part for drift in drifts for part in (_pins(drift), *evidence_parts(drift))]
    return Outline("Drift of the source", drift_summary(drifts), parts)


def drift_summary(drifts: Sequence[AnalysisDrift]) -> str:
    pieces, tallies = [piece for drift in drifts for piece in drift.pieces], []
    for kind in kinds_to_name({piece.item.kind for piece in pieces}):
        states = Counter(piece.result.state for piece in pieces if piece.item.kind == kind)
        shares = ", ".join(f"{states[state]} {state}" for state in get_args(State) if states[state])
        tallies.append(count_evidence(states.total(), kind) + (f": {shares}" if shares else ""))
    return f"{'; '.join(tallies)}."


def _pins(drift: AnalysisDrift) -> Part:
    moves = list(map(_move, drift.moves))
    if not moves and not isinstance(drift.unit, Page):
        moves = [Item(["no source is declared: run 'epireport check'"])]
    unread = [Item([code(file), " cannot be read in full: run 'epireport check'"]) for file in drift.unread_files]
    is_moving = any(move.new not in (None, move.old) for move in drift.moves)
    return Part(f"{'Pins' if is_moving else 'Sources'} of {drift.unit.name}", [*moves, *unread])


def _move(move: Move) -> Item:
    if move.new is None:
        return Item([f"{move.source}: {move.problem}"])
    warning = "the pin is on no branch or tag of the source, so a forge may drop it: tag it, or move the pin"
    way: Line = (
        [" stays at ", code(move.old)] if move.new == move.old else [" from ", code(move.old), " to ", code(move.new)]
    )
    return Item([move.source, *way], [[warning]] if move.is_unreachable else [])


def evidence_parts(drift: AnalysisDrift) -> Iterator[Part]:
    """Yield the parts on the affected claims and records, on the evidence, and on the edited files."""
    labels = {record.id: record.title for record in drift.unit.records.values() if record.label}
    claims = drift.affected_claims.items()
    yield Part("Affected claims", [Item(named(c, labels.get(c)), [[reason] for reason in why]) for c, why in claims])
    affected = [Item(named(record, labels.get(record))) for record in drift.affected_records]
    yield Part(f"Affected records ({len(affected)})", affected, is_folded=True)
    explained = {move.source for move in drift.moves if move.problem}
    for title, states in (
        ("Changed or gone", ("changed", "gone")),
        ("Unverified", ("unverified",)),
        ("Moved", ("moved",)),
    ):
        pieces = [
            piece
            for piece in drift.pieces
            if piece.result.state in states and not (piece.cited and piece.cited.source in explained)
        ]
        yield Part(f"{title} ({len(pieces)})", list(evidence_items(pieces)), is_folded=True)
    files = [Item([code(path)]) for path in drift.edited_files]
    yield Part(f"Edited files, worth rereading ({len(files)})", files, is_folded=True)


def evidence_items(pieces: list[Piece]) -> Iterator[Item]:
    """Yield an item for each piece of evidence. A path that is cited in many places is listed once."""
    alike = defaultdict(list)
    for piece in pieces:
        path = piece.cited if isinstance(piece.item, Anchor) else None
        alike[(path._replace(revision=None), piece.commit, piece.result.state) if path else piece.item].append(piece)
    for (item, cited, result, *_), *others in alike.values():
        kind = kind_of_evidence(item)
        line: Line = [
            code(str(item.at)),
            " ",
            Styled("strong", result.state),
            f": {item.kind} {kind.preposition} ",
            code(kind.short_name(item, cited)),
            *((", now ", code(str(result.now))) if result.now and result.now != cited else ()),
            f" ({result.note})" if result.note else "",
        ]
        elsewhere = list(dict.fromkeys(str(each.at) for each in (item, *(other.item for other in others))))[1:]
        details: list[Line] = [["also at ", ", ".join(elsewhere)]] if elsewhere else []
        passage = enumerate((result.passage or "").split("\n"), result.first_line)
        details += [[f"{number} | ", code(text)] for number, text in passage if text]
        hits = result.matches.hits[:_SHOWN_HITS] if result.matches else ()
        for hit in hits:
            place = code(f"{hit.path}:{hit.line}")
            details.append([place, " | ", code(hit.text)] if hit.text else [place])
        yield Item(line, details)
