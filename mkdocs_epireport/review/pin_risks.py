"""The risks of editing a pin or a stamp: evidence at a commit where it was not read, and a pin that may not last."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.evidence.kinds.registry import describe, kind_of_evidence
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git import history
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.citations import Anchor
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY
from mkdocs_epireport.model.results import Checked, Cited, Result
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.review.content import Content
from mkdocs_epireport.review.drift import Piece, evidence_of, follow_evidence
from mkdocs_epireport.review.moved_pins import MovedPin
from mkdocs_epireport.review.pairing import Sides, evidence_similarity, matched
from mkdocs_epireport.review.revisions import Revisions
from mkdocs_epireport.review.risks import Risk, risk_of


class _Cited(NamedTuple):
    """A piece of evidence on one side of a change, with what it is recognised by on the other."""

    item: Cited
    result: Result
    owners: tuple[str, ...]  # its records, or else its report
    commit: str  # its stamp, or else the pin
    written: Described
    at_new_pin: Described  # as it is to be written there


def unread_evidence(sides: Sides, moved: Sequence[MovedPin], pins: Pins) -> Iterator[Risk]:
    """Yield a risk for each piece of evidence that has come to stand at the pin, although it differs there.

    It comes there when the pin moves, or when its stamp goes.
    """
    before, after, moves = sides.before.checked, sides.after.checked, {pin.source: pin for pin in moved}
    for name, new in after.unit.sources.items():
        old, move = before.unit.sources.get(name), moves.get(name)
        if old is None or (old.kind == new.kind == "capture" and old.sha256 == new.sha256):
            continue
        pieces = move.drift.pieces if move and move.drift else _follow(before, after, old, new, pins)
        if pieces:
            yield from _changed_pieces(sides, new, pieces)
        elif move and pieces is None:
            message = f"the pin of {name} moved, and what that does to the evidence cannot be told"
            yield risk_of(sides, "pin-moved", None, message, new.at)


def _follow(before: Checked, after: Checked, old: Source, new: Source, pins: Pins) -> list[Piece] | None:
    """Follow the base's evidence to the new pin as `repin` would, even from a lost commit. None if that cannot be."""
    if not (old.kind == new.kind == "git" and after.evidence.sources[new.id].available):
        return None
    if old.disputed or pins.declaration_fault(old):
        return None
    with contextlib.suppress(Unavailable):
        if old.identity != new.identity:
            pins.snapshot(old.identity, new.revision, ())
        return follow_evidence(before, old, new.revision, pins, evidence_of(before, old.id))[0]
    return None


def _changed_pieces(sides: Sides, source: Source, pieces: Sequence[Piece]) -> Iterator[Risk]:
    followed = {piece.item: piece for piece in pieces if piece.commit != source.revision}
    if not followed:
        return
    keys: list[Callable[[_Cited], Hashable]] = [
        lambda each: (each.owners, each.written, each.commit),
        lambda each: (each.owners, each.at_new_pin),
        lambda each: (each.owners, each.written),
        lambda each: each.at_new_pin,
        lambda each: each.written,
    ]
    old, new = _cited(sides.before, source.id, followed), _cited(sides.after, source.id, {})
    for was, now in matched(old, new, keys, _similarity):
        if not (was and now and was.item in followed and now.commit == source.revision):
            continue
        if message := _why_to_read(sides, source, followed[was.item], was, now):
            yield risk_of(sides, "pin-moved", now.owners[-1], message, now.item.at)


def _cited(content: Content, source_id: str, followed: dict[Cited, Piece]) -> list[_Cited]:
    unit, found = content.unit, []
    for item, result in evidence_of(content.checked, source_id).items():
        written, commit = describe(item, result), unit.stamp_of(result.citation) or unit.sources[source_id].revision
        corrected = kind_of_evidence(item).corrections(item, result, followed[item].result) if item in followed else []
        found.append(_Cited(item, result, content.owners_of(item), commit, written, next(iter(corrected), written)))
    return found


def _similarity(was: _Cited, now: _Cited) -> float:
    return evidence_similarity(was.at_new_pin, now.written) if was.owners == now.owners else 0


def _why_to_read(sides: Sides, source: Source, piece: Piece, was: _Cited, now: _Cited) -> str | None:
    """Say why a reviewer should read a piece of evidence that is at the new pin, or return None if they need not."""
    state, is_as_written = piece.result.state, was.written == now.written
    # Nothing but its commit says what an anchor's lines hold, so the same numbers verify whatever is there.
    keeps_numbers = (
        isinstance(now.item, Anchor) and is_as_written and now.result.status == "verified" and bool(now.result.lines)
    )
    is_left_behind = keeps_numbers and (state == "unverified" or piece.as_followed != piece.cited)
    is_requoted = was.written.is_quoted and was.written.text != now.written.text
    if is_requoted or not (state in ("changed", "gone") or is_left_behind):
        return None

    lost_stamp = bool(sides.before.unit.stamp_of(was.result.citation))
    is_listed = not sides.after.to_reread.keys().isdisjoint(now.owners)
    if is_listed and not (lost_stamp and is_as_written):
        return None
    lines = [line for name, line in sides.before.to_reread.items() if name in was.owners]
    if not lost_stamp and any(line.commits.get(source.id) == source.revision for line in lines):
        return None  # the pin is back where it was read

    what = shorten(f"the {now.item.kind} {kind_of_evidence(now.item).preposition} {was.written.place}", 200)
    fate = {"moved": "names lines that have moved", "unverified": "cannot be compared"}.get(state, f"is {state}")
    how = "its stamp is gone" if lost_stamp else "it is neither stamped nor listed for rereading"
    since = f"between {was.commit[:7]} and {source.revision[:7]}"
    place = "" if was.written.place == now.written.place else f"; it is now {shorten(now.written.place, 200)}"
    return f"{what} {fate} {since}, and {how}{place}"


def unmerged_pins(after: Checked, moved: Sequence[MovedPin], revisions: Revisions) -> Iterator[Risk]:
    """Yield a risk for each new or moved pin that is known to be outside the lasting history of its source."""
    for source in (pin.new for pin in moved if pin.new):
        is_available = source.kind == "git" and after.evidence.sources[source.id].available
        if is_available and (reason := _why_unmerged(source, revisions)):
            message = f"the pin of {source.id}, {source.revision[:7]}, {reason}"
            yield Risk("pin-unmerged", after.unit.name, None, message, source.revision_at or source.at)


def _why_unmerged(source: Source, revisions: Revisions) -> str | None:
    pins = revisions.after.pins
    if source.identity == OWN_REPOSITORY and not pins.mirror(source.identity):
        is_outside = _is_outside_base(source.revision, revisions)
        return "is not in the history of the base, so a squash or a rebase would lose it" if is_outside else None
    is_unreachable = pins.is_unreachable(source.identity, source.revision)
    return "is on no branch or tag of its source, so it may be a fork's commit" if is_unreachable else None


def _is_outside_base(commit: str, revisions: Revisions) -> bool:
    """Tell whether a commit of the records' own repository is known not to be in the history of the base."""
    settings, base = revisions.after.settings, revisions.base_tip
    repository = Repository.around(settings.root / settings.records_dir)
    try:
        if history.is_ancestor(repository, commit, base):
            return False
        # A shallow clone may lack the way from the base down to the commit, but none leads to a descendant.
        return not repository.is_shallow() or history.is_ancestor(repository, base, commit)
    except GitFailed:
        return False
