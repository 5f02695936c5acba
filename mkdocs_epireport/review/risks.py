"""The facts about a change that a reviewer should see first. None of them is a verdict."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.model.analysis import Reread
from mkdocs_epireport.model.citations import EVIDENCE_KINDS, count_evidence
from mkdocs_epireport.model.documents import Status
from mkdocs_epireport.model.paths import REREAD
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    BOUNDED_CONCLUSION,
    CLAIM,
    ROUTE,
    STATUSES,
    SUPERSEDED_BY,
    denies_mismatch,
    field_key,
)
from mkdocs_epireport.model.wording import count, shorten
from mkdocs_epireport.review.content import Backing, Content, RowContent
from mkdocs_epireport.review.moved_pins import MovedPin
from mkdocs_epireport.review.pairing import Sides, evidence_similarity, matched

# In the order in which they are shown.
RiskKind: TypeAlias = Literal[
    "checks-relaxed",
    "status-raised",
    "mismatch-cleared",
    "evidence-removed",
    "conclusion-changed",
    "record-removed",
    "pin-moved",
    "reread-cleared",
]

# Weakest first. Any other value, and none, is weaker still.
_STATUSES = ("claimed", "afforded", "wired", "observed", "causally supported")
_ARCHITECTURAL_STATUSES = ("doctrine only", "observed, implementation uninspected", "implemented")
_IN_PROSE = re.compile(rf"(\w+) conclusion status: ({'|'.join(STATUSES)})\b")


class Risk(NamedTuple):
    kind: RiskKind
    analysis: str | None
    record: str | None
    message: str
    at: Span
    is_in_base: bool = False  # whether `at` is a place in the base, since the change has removed it
    words: tuple[str, str] | None = None  # the old and the new text


def risks_of(sides: Sides, pins: Sequence[MovedPin], edited: Container[str]) -> Iterator[Risk]:
    """Yield all the risks in one analysis. `edited` has the records that have changed."""
    removed = list(removed_records(sides.before, sides.after))
    yield from _raised_statuses(sides)
    yield from _cleared_mismatches(sides, but_of={risk.record for risk in removed})
    yield from _removed_evidence(sides)
    yield from _changed_conclusions(sides)
    yield from removed
    for pin in pins:
        yield from _unread_records(sides, pin, edited)
    yield from _cleared_rereading(sides)


def _risk_of(
    sides: Sides, kind: RiskKind, owner: str | None, message: str, at: Span | None = None, was: Span | None = None
) -> Risk:
    """Make a risk that stands at `at`, or else at its record if that stays, or else at `was` in the base."""
    before, after = sides.before, sides.after
    record = owner if owner in before.records or owner in after.records else None
    now = at or (after.records[owner].at if owner in after.records else None)
    place = now or was
    assert place
    return Risk(kind, after.unit.name, record, message, place, is_in_base=now is None)


def _raised_statuses(sides: Sides) -> Iterator[Risk]:
    yield from _raised_in_records(sides)
    yield from _raised_in_sections(sides)


def _raised_in_records(sides: Sides) -> Iterator[Risk]:
    old, new = _strongest(sides.before), _strongest(sides.after)
    for name in sides.staying:
        raised = []
        for layer, status in new[name].items():
            was = old[name][layer].value if layer in old[name] else None
            if _strength(status.value, _STATUSES) > _strength(was, _STATUSES):
                raised.append((layer, was, status.value, status.at))
        for old_row, row in sides.rows.get((name, "ledger"), ()):
            if old_row and row:
                was, now = old_row.cells.get("status"), row.cells.get("status", "")
                if _strength(now, _ARCHITECTURAL_STATUSES) > _strength(was, _ARCHITECTURAL_STATUSES):
                    raised.append(("architectural", was, now, row.at))
        for what, was, now, at in raised if raised and not _has_new_evidence(sides, name) else ():
            message = f"its {what} status went from {was or 'none'} to {now}, with no new evidence"
            yield _risk_of(sides, "status-raised", name, message, at)


def _raised_in_sections(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each section whose own prose or tables state a stronger status. They are paired by order."""
    for old, new in sides.sections:
        if not (old and new and new.kind == "section"):
            continue
        were, are = (_IN_PROSE.findall(section.text.lower()) for section in (old, new))
        pairs = zip(were, are, strict=True) if [layer for layer, _ in were] == [layer for layer, _ in are] else ()
        raised = [
            f"{layer} from {was} to {now}"
            for (layer, was), (_, now) in pairs
            if _strength(now, _STATUSES) > _strength(was, _STATUSES)
        ]
        if raised and _cited(sides.after, new.owner) <= _cited(sides.before, old.owner):
            what = f"{count(len(raised), 'status', 'statuses')} under '{shorten(new.title or new.file)}'"
            message = f"{what} got stronger, with no new evidence: {', '.join(dict.fromkeys(raised))}"
            yield _risk_of(sides, "status-raised", None, message, new.at)


def _cited(content: Content, file: str) -> set[Described]:
    return {each.what for kind in EVIDENCE_KINDS for each in content.citing.get((file, kind), ())}


def _strength(value: str | None, scale: Sequence[str]) -> int:
    return scale.index(value) if value in scale else -1


def _strongest(content: Content) -> dict[str, dict[str, Status]]:
    """Return the strongest status of each record in each layer. An annotation can state one too."""
    statuses = (status for document in content.unit.documents.values() for status in document.statuses)
    found: dict[str, dict[str, Status]] = defaultdict(dict)
    for status in sorted(statuses, key=lambda status: _strength(status.value, _STATUSES)):
        found[content.wording.id(status.record or "")][status.layer] = status
    return found


def _has_new_evidence(sides: Sides, name: str) -> bool:
    """Tell whether a record has evidence that is neither a piece that it had before nor a part of one."""
    old = sides.before.evidence_of(name)
    return any(not any(each.is_part_of(known) for known in old) for each in sides.after.evidence_of(name))


def _cleared_mismatches(sides: Sides, but_of: Container[str | None]) -> Iterator[Risk]:
    """Yield a risk for each mismatch or gap that has left a table.

    That of a record which stays must stay with it. Any other may have gone to another row.
    """
    anywhere = {text for rows in sides.after.rows.values() for row in rows for text in _reservations(row).values()}
    reported = set()
    for (owner, kind), pairs in sides.rows.items():
        own = {text for _, now in pairs if now for text in _reservations(now).values()}
        kept = own if owner in sides.after.records else anywhere
        for was, now in pairs if owner not in but_of else ():
            for key, text in _reservations(was).items() if was else ():
                is_cleared = key not in _reservations(now) if now else text not in kept
                if was and is_cleared and (was.at, key) not in reported:  # a row may have several routes
                    reported.add((was.at, key))
                    message = f"a {key.partition('-')[0]} left the {kind}: {shorten(text, 200)}"
                    yield _risk_of(sides, "mismatch-cleared", owner, message, now and now.at, was.at)


def _reservations(row: RowContent) -> dict[str, str]:
    """Return the mismatch and the gap of a row. An inventory keeps the key of its header, such as `gap-limit`."""
    cells = row.cells.items()
    return {key: text for key, text in cells if key.startswith(("mismatch", "gap")) and not denies_mismatch(text)}


def _changed_conclusions(sides: Sides) -> Iterator[Risk]:
    yield from _changed_claim_conclusions(sides)
    (old, old_at), (new, new_at) = _bounded_conclusion(sides.before), _bounded_conclusion(sides.after)
    if old_at and old != new:
        message = f"the {BOUNDED_CONCLUSION} {'changed' if new else 'was removed'}"
        yield _risk_of(sides, "conclusion-changed", None, message, new_at, old_at)._replace(words=(old, new))


def _changed_claim_conclusions(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each changed conclusion in the comparison, unless its claim was added or removed."""
    for (owner, kind), pairs in sides.rows.items():
        is_record = owner in sides.after.records
        for was, now in pairs if kind == "comparison" and is_record == (owner in sides.before.records) else ():
            old, new = (row.cells.get("conclusion", "") if row else "" for row in (was, now))
            if was and old != new and (now or is_record):
                message = f"{'its' if is_record else 'a'} supported conclusion {'changed' if new else 'was removed'}"
                yield _risk_of(sides, "conclusion-changed", owner, message, now and now.at)._replace(words=(old, new))


def _bounded_conclusion(content: Content) -> tuple[str, Span | None]:
    """Return the text of the bounded conclusion, with that of its subsections, and where it is."""

    def is_it(title: str) -> bool:
        return field_key(BOUNDED_CONCLUSION) in field_key(title)

    sections = [each for each in content.sections.all if not each.record and any(map(is_it, each.titles))]
    words = (part for each in sections for part in ("" if is_it(each.title) else each.title, each.text) if part)
    return " ".join(words), sections[0].at if sections else None


def _removed_evidence(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each record that has lost evidence.

    A piece that leaves the record's text is lost even if a row has it. One that leaves a row is not, if the text has
    it.
    """
    for name in sides.staying:
        old, new = (list(dict.fromkeys(side.backing[name])) for side in (sides.before, sides.after))
        pairs = matched(old, new, [lambda each: each, lambda each: each.what], _as_edited)
        gone = (was for was, now in pairs if was and not now)
        if lost := list(dict.fromkeys(what for what, in_row in gone if not (in_row and Backing(what, False) in new))):
            kinds = Counter(each.kind for each in lost).items()
            what = " and ".join(count_evidence(number, kind) for kind, number in kinds)
            places = shorten(", ".join(dict.fromkeys(each.place for each in lost)), 200)
            yield _risk_of(sides, "evidence-removed", name, f"it lost {what}: {places}")


def _as_edited(old: Backing, new: Backing) -> float:
    """Score how likely one piece is an edit of another. A quotation of other words is not, even from the same file."""
    is_other = old.what.is_quoted and not _keeps_words(old.what, new.what)
    return 0 if is_other else evidence_similarity(old.what, new.what)


def _keeps_words(old: Described, new: Described) -> bool:
    return 2 * len(old.words & new.words) >= min(len(old.words), len(new.words))


def removed_records(before: Content, after: Content | None) -> Iterator[Risk]:
    """Yield a risk for each claim, route or absence that was removed with no successor.

    A successor is a record that supersedes it, or that names it in `formerly`.
    """
    staying = after.records if after else {}
    links = [*before.links, *(after.links if after else ())]
    succeeded = {old for old, relation, new in links if relation == SUPERSEDED_BY and new in staying}
    succeeded.update(name for record in staying.values() for name in record.formerly)
    for name, record in before.records.items():
        if record.kind in (CLAIM, ROUTE, ABSENCE) and name not in staying and name not in succeeded:
            label = f" ({record.title})" if record.label else ""
            message = f"it was removed{label}, and has no successor"
            yield Risk("record-removed", (after or before).unit.name, name, message, record.at, is_in_base=True)


def _unread_records(sides: Sides, pin: MovedPin, edited: Container[str]) -> Iterator[Risk]:
    """Yield a risk for each record whose evidence a moved pin has changed, and that nobody has to reread."""
    if not (pin.old and pin.new) or (pin.old.kind == pin.new.kind == "capture" and pin.old.sha256 == pin.new.sha256):
        return
    if pin.drift is None:
        message = f"the pin of {pin.source} moved, and what that does to the evidence cannot be told"
        yield _risk_of(sides, "pin-moved", None, message, pin.new.at)
        return
    listed = _listed(sides.after)
    for name in map(sides.before.wording.id, pin.drift.affected_records):
        if name in sides.after.records and name not in edited and name not in listed:
            message = f"its evidence in {pin.source} is changed or gone, and it is neither edited nor in {REREAD}"
            yield _risk_of(sides, "pin-moved", name, message)


def _cleared_rereading(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each line of `REREAD.yaml` that is gone, names another commit, or names fewer sources."""
    listed = _listed(sides.after)
    for name, old in _listed(sides.before).items():
        subject = "it" if name in sides.after.records or name in sides.before.records else name
        if (new := listed.get(name)) is None:
            yield _risk_of(sides, "reread-cleared", name, f"{subject} left {REREAD}", was=old.at)
        elif gone := [commit[:7] for source, commit in old.commits.items() if new.commits.get(source) != commit]:
            message = f"{subject} is no longer in {REREAD} as last read at {' and '.join(gone)}"
            yield _risk_of(sides, "reread-cleared", name, message, new.at)


def _listed(content: Content) -> dict[str, Reread]:
    wording = content.wording
    return {wording.report(wording.id(each.name)): each for each in content.unit.reread}
