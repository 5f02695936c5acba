"""The facts about a change that a reviewer should see first. None of them is a verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.documents import Status
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    BOUNDED_CONCLUSION,
    CLAIM,
    ROUTE,
    SUPERSEDED_BY,
    denies_mismatch,
)
from mkdocs_epireport.model.wording import count, shorten
from mkdocs_epireport.review.content import Content, RowContent
from mkdocs_epireport.review.matching import Matches, matched_evidence
from mkdocs_epireport.review.pins import MovedPin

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


class Risk(NamedTuple):
    kind: RiskKind
    analysis: str | None
    record: str | None
    message: str
    at: Span
    is_in_base: bool = False  # whether `at` is a place in the base, since the change has removed it
    words: tuple[str, str] | None = None  # the old and the new text


def risks_of(matches: Matches, pins: Sequence[MovedPin], edited: Mapping[str, object]) -> Iterator[Risk]:
    """`edited` has the records that have changed."""
    for find in (_raised_statuses, _cleared_mismatches, _removed_evidence, _changed_conclusions, _cleared_rereading):
        yield from find(matches)
    yield from removed_records(matches.before, matches.after)
    for pin in pins:
        yield from _unread_records(matches, pin, edited)


def _risk(matches: Matches, kind: RiskKind, record: str | None, message: str, at: Span | None = None) -> Risk:
    after = matches.after
    return Risk(kind, after.analysis.name, record, message, at or after.records[record or ""].at)


def _staying(matches: Matches) -> list[str]:
    return [name for name in matches.after.records if name in matches.before.records]


def _strength(value: str | None, scale: Sequence[str]) -> int:
    return scale.index(value) if value in scale else -1


def _raised_statuses(matches: Matches) -> Iterator[Risk]:
    old, new = _strongest_statuses(matches.before), _strongest_statuses(matches.after)
    for name in _staying(matches):
        raised = []
        for layer, status in new[name].items():
            was = old[name][layer].value if layer in old[name] else None
            if _strength(status.value, _STATUSES) > _strength(was, _STATUSES):
                raised.append((layer, was, status.value, status.at))
        for old_row, row in matches.rows.get((name, "ledger"), ()):
            if old_row and row:
                was, now = old_row.cells.get("status"), row.cells.get("status", "")
                if _strength(now, _ARCHITECTURAL_STATUSES) > _strength(was, _ARCHITECTURAL_STATUSES):
                    raised.append(("architectural", was, now, row.at))
        for what, was, now, at in raised if raised and not _has_new_evidence(matches, name) else ():
            message = f"its {what} status went from {was or 'none'} to {now}, with no new evidence"
            yield _risk(matches, "status-raised", name, message, at)


def _strongest_statuses(content: Content) -> dict[str, dict[str, Status]]:
    """By record and layer. An annotation can state one too."""
    statuses = (status for document in content.analysis.documents.values() for status in document.statuses)
    found: dict[str, dict[str, Status]] = defaultdict(dict)
    for status in sorted(statuses, key=lambda status: _strength(status.value, _STATUSES)):
        found[content.wording.id(status.record or "")][status.layer] = status
    return found


def _has_new_evidence(matches: Matches, name: str) -> bool:
    """A piece that the record had already, or a part of one, is not new."""
    old = matches.before.evidence[name]
    return any(not any(each.is_part_of(known) for known in old) for each in matches.after.evidence[name])


def _cleared_mismatches(matches: Matches) -> Iterator[Risk]:
    reported = set()
    for (owner, kind), pairs in matches.rows.items():
        if owner not in matches.after.records or owner not in matches.before.records:
            continue
        kept = {text for _, now in pairs if now for text in _reservations(now).values()}
        for was, now in pairs:
            for key, text in _reservations(was).items() if was else ():
                is_cleared = key not in _reservations(now) if now else text not in kept
                if was and is_cleared and (was.at, key) not in reported:  # a row may have several routes
                    reported.add((was.at, key))
                    message = f"a {key.partition('-')[0]} left the {kind}: {shorten(text, 200)}"
                    yield _risk(matches, "mismatch-cleared", owner, message, now.at if now else None)


def _reservations(row: RowContent) -> dict[str, str]:
    """Its mismatch and its gap. An inventory keeps the key that its header gives, such as `gap-limit`."""
    cells = row.cells.items()
    return {key: text for key, text in cells if key.startswith(("mismatch", "gap")) and not denies_mismatch(text)}


def _removed_evidence(matches: Matches) -> Iterator[Risk]:
    for name in _staying(matches):
        pairs = matched_evidence(matches.before.evidence[name], matches.after.evidence[name])
        if lost := [was for was, now in pairs if was and not now]:
            kinds = Counter(each.kind for each in lost).items()
            what = " and ".join(count(number, kind, "searches" if kind == "search" else "") for kind, number in kinds)
            places = shorten(", ".join(dict.fromkeys(each.place for each in lost)), 200)
            yield _risk(matches, "evidence-removed", name, f"it lost {what}: {places}")


def _changed_conclusions(matches: Matches) -> Iterator[Risk]:
    for name in _staying(matches):
        for was, now in matches.rows.get((name, "comparison"), ()):
            old, new = (row.cells.get("conclusion", "") if row else "" for row in (was, now))
            if was and old != new:
                message = f"its supported conclusion {'changed' if new else 'was removed'}"
                risk = _risk(matches, "conclusion-changed", name, message, now.at if now else None)
                yield risk._replace(words=(old, new))
    (old, old_at), (new, new_at) = _bounded_conclusion(matches.before), _bounded_conclusion(matches.after)
    if old_at and old != new:
        message = f"the {BOUNDED_CONCLUSION} {'changed' if new else 'was removed'}"
        risk = _risk(matches, "conclusion-changed", None, message, new_at or old_at)
        yield risk._replace(words=(old, new), is_in_base=new_at is None)


def _bounded_conclusion(content: Content) -> tuple[str, Span | None]:
    """Its text, with that of its subsections."""
    wanted = BOUNDED_CONCLUSION.lower()
    sections = [each for each in content.sections.all if not each.record and wanted in map(str.lower, each.titles)]
    words = (part for each in sections for part in (each.title * (each.title.lower() != wanted), each.text) if part)
    return " ".join(words), sections[0].at if sections else None


def removed_records(before: Content, after: Content | None) -> Iterator[Risk]:
    """A successor is a record that supersedes it, or that names it in `formerly`."""
    staying = after.records if after else {}
    links = [*before.links, *(after.links if after else ())]
    succeeded = {old for old, relation, new in links if relation == SUPERSEDED_BY and new in staying}
    succeeded.update(name for record in staying.values() for name in record.formerly)
    for name, record in before.records.items():
        if record.kind in (CLAIM, ROUTE, ABSENCE) and name not in staying and name not in succeeded:
            label = f" ({record.title})" if record.label else ""
            message = f"it was removed{label}, and has no successor"
            yield Risk("record-removed", (after or before).analysis.name, name, message, record.at, is_in_base=True)


def _unread_records(matches: Matches, pin: MovedPin, edited: Mapping[str, object]) -> Iterator[Risk]:
    if not (pin.old and pin.new):
        return
    if pin.drift is None:
        message = f"the pin of {pin.source} moved, and what that does to the evidence cannot be told"
        yield _risk(matches, "pin-moved", None, message, pin.new.at)
        return
    listed = _rereading(matches.after)
    for name in map(matches.before.wording.id, pin.drift.affected_records):
        if name in matches.after.records and name not in edited and name not in listed:
            message = f"its evidence in {pin.source} is changed or gone, and it is neither edited nor in REREAD.yaml"
            yield _risk(matches, "pin-moved", name, message)


def _rereading(content: Content) -> dict[str, Span]:
    return {content.wording.id(each.name): each.at for each in content.analysis.reread}


def _cleared_rereading(matches: Matches) -> Iterator[Risk]:
    listed = _rereading(matches.after)
    for name, at in _rereading(matches.before).items():
        if name in listed:
            continue
        if name in matches.after.records:
            yield _risk(matches, "reread-cleared", name, "it left REREAD.yaml, as read against the new pin")
        else:
            risk = _risk(matches, "reread-cleared", None, f"{name} left REREAD.yaml", at)
            yield risk._replace(is_in_base=True)
