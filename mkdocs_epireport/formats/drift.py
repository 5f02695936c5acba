"""Drift as JSON, and as an outline."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from mkdocs_epireport.evidence.drift.follow import State
from mkdocs_epireport.formats.outline import Item, Line, Outline, Part, Styled, code, named
from mkdocs_epireport.model.citations import Anchor, Quotation
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import count
from mkdocs_epireport.review.drift import AnalysisDrift, Piece


def as_json(drifts: Sequence[AnalysisDrift]) -> dict[str, Any]:
    analyses = [
        {
            "name": drift.analysis.name,
            "from": next((move.old for move in drift.moves), None),
            "to": next((move.new for move in drift.moves), None),
            "sources": [
                {"id": m.source, "from": m.old, "to": m.new, "problem": m.problem or None} for m in drift.moves
            ],
            "affected_records": drift.affected_records,
            "affected_claims": list(drift.affected_claims),
            "edited_files": drift.edited_files,
            "unread_files": drift.unread_files,
            "quotations": [_as_data(piece) for piece in drift.pieces if isinstance(piece.item, Quotation)],
            "anchors": [_as_data(piece) for piece in drift.pieces if isinstance(piece.item, Anchor)],
        }
        for drift in drifts
    ]
    return {"version": 1, "analyses": analyses}


def _as_data(piece: Piece) -> dict[str, Any]:
    item, cited, (state, now, note, passage), _ = piece
    return {
        "file": item.at.file,
        "line": item.at.line,
        "record": item.record,
        "source": cited.source if cited else MAIN_SOURCE,
        "path": cited.path if cited else "",
        "state": state,
        "now": now and {"path": now.path, "ranges": now.ranges},
        "note": note or None,
        "passage": passage or None,
    }


def as_outline(drifts: Sequence[AnalysisDrift]) -> Outline:
    tallies = []
    for kind in (Quotation, Anchor):
        states = Counter(piece.fate.state for drift in drifts for piece in drift.pieces if isinstance(piece.item, kind))
        shares = ", ".join(f"{states[state]} {state}" for state in get_args(State) if states[state])
        tallies.append(count(states.total(), kind.__name__.lower()) + (shares and f": {shares}"))
    return Outline(
        "Drift of the source", f"{'; '.join(tallies)}.", [part for drift in drifts for part in _parts(drift)]
    )


def _parts(drift: AnalysisDrift) -> Iterator[Part]:
    name = drift.analysis.name
    labels = {record.id: record.title for record in drift.analysis.records.values() if record.label}
    moves = [
        Item([f"{source}: {problem}"] if problem else [f"{source} from ", code(old), " to ", code(new or "")])
        for source, old, new, problem in drift.moves
    ]
    unread = [Item([code(file), " cannot be read in full: run 'epireport check'"]) for file in drift.unread_files]
    yield Part(f"Pins of {name}", [*(moves or [Item(["no source is declared: run 'epireport check'"])]), *unread])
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
            if piece.fate.state in states and not (piece.cited and piece.cited.source in explained)
        ]
        yield Part(f"{title} ({len(pieces)})", list(_items(pieces)), is_folded=True)
    files = [Item([code(path)]) for path in drift.edited_files]
    yield Part(f"Edited files, worth rereading ({len(files)})", files, is_folded=True)


def _items(pieces: list[Piece]) -> Iterator[Item]:
    """One path that is cited in many places has one fate."""
    alike = defaultdict(list)
    for piece in pieces:
        alike[piece.item if isinstance(piece.item, Quotation) else piece.cited].append(piece)
    for (item, cited, fate, _), *others in alike.values():
        line: Line = [
            code(str(item.at)),
            " ",
            Styled("strong", fate.state),
            f": {type(item).__name__.lower()} of ",
            code(str(cited or "no readable attribution")),
            *((", now ", code(str(fate.now))) if fate.now else ()),
            f" ({fate.note})" if fate.note else "",
        ]
        details: list[Line] = [["also at ", ", ".join(str(other.item.at) for other in others)]] if others else []
        first = fate.now.ranges[0][0] if fate.now and fate.passage else 0
        details += [
            [f"{first + offset} | ", code(text)] for offset, text in enumerate(fate.passage.split("\n")) if text
        ]
        yield Item(line, details)
