"""The facts about a change that a reviewer should see first. None of them is a verdict."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.analysis import Reread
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
from mkdocs_epireport.review.cited import Described
from mkdocs_epireport.review.content import Backing, Content, RowContent
from mkdocs_epireport.review.moved_pins import MovedPin
from mkdocs_epireport.review.pairing import Matches, evidence_likeness, matched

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


class Risk(NamedTuple):
    kind: RiskKind
    analysis: str | None
    record: str | None
    message: str
    at: Span
    is_in_base: bool = False  # whether `at` is a place in the base, since the change has removed it
    words: tuple[str, str] | None = None  # the old and the new text


def risk_of(
    matches: Matches, kind: RiskKind, owner: str | None, message: str, at: Span | None = None, was: Span | None = None
) -> Risk:
    """It stands at `at`, or else at its record if that stays, or else at `was` in the base."""
    before, after = matches.before, matches.after
    record = owner if owner in before.records or owner in after.records else None
    now = at or (after.records[owner].at if owner in after.records else None)
    place = now or was
    assert place
    return Risk(kind, after.analysis.name, record, message, place, is_in_base=now is None)


def cleared_mismatches(matches: Matches, but_of: Container[str | None]) -> Iterator[Risk]:
    """That of a record which stays must stay with it. Any other may have gone to another row."""
    anywhere = {text for rows in matches.after.rows.values() for row in rows for text in _reservations(row).values()}
    reported = set()
    for (owner, kind), pairs in matches.rows.items():
        own = {text for _, now in pairs if now for text in _reservations(now).values()}
        kept = own if owner in matches.after.records else anywhere
        for was, now in pairs if owner not in but_of else ():
            for key, text in _reservations(was).items() if was else ():
                is_cleared = key not in _reservations(now) if now else text not in kept
                if was and is_cleared and (was.at, key) not in reported:  # a row may have several routes
                    reported.add((was.at, key))
                    message = f"a {key.partition('-')[0]} left the {kind}: {shorten(text, 200)}"
                    yield risk_of(matches, "mismatch-cleared", owner, message, now and now.at, was.at)


def _reservations(row: RowContent) -> dict[str, str]:
    """Its mismatch and its gap. An inventory keeps the key that its header gives, such as `gap-limit`."""
    cells = row.cells.items()
    return {key: text for key, text in cells if key.startswith(("mismatch", "gap")) and not denies_mismatch(text)}


def changed_conclusions(matches: Matches) -> Iterator[Risk]:
    yield from _of_claims(matches)
    (old, old_at), (new, new_at) = _bounded_conclusion(matches.before), _bounded_conclusion(matches.after)
    if old_at and old != new:
        message = f"the {BOUNDED_CONCLUSION} {'changed' if new else 'was removed'}"
        yield risk_of(matches, "conclusion-changed", None, message, new_at, old_at)._replace(words=(old, new))


def _of_claims(matches: Matches) -> Iterator[Risk]:
    """Also of a row that names no declared claim. A claim that comes or goes takes its conclusion along."""
    for (owner, kind), pairs in matches.rows.items():
        is_record = owner in matches.after.records
        for was, now in pairs if kind == "comparison" and is_record == (owner in matches.before.records) else ():
            old, new = (row.cells.get("conclusion", "") if row else "" for row in (was, now))
            if was and old != new and (now or is_record):
                message = f"{'its' if is_record else 'a'} supported conclusion {'changed' if new else 'was removed'}"
                yield risk_of(matches, "conclusion-changed", owner, message, now and now.at)._replace(words=(old, new))


def _bounded_conclusion(content: Content) -> tuple[str, Span | None]:
    """Its text, with that of its subsections."""

    def is_it(title: str) -> bool:
        return field_key(BOUNDED_CONCLUSION) in field_key(title)

    sections = [each for each in content.sections.all if not each.record and any(map(is_it, each.titles))]
    words = (part for each in sections for part in (each.title * (not is_it(each.title)), each.text) if part)
    return " ".join(words), sections[0].at if sections else None


def removed_evidence(matches: Matches) -> Iterator[Risk]:
    """A record's text can lose a piece that its rows have too. A row loses none that the text still has."""
    for name in matches.staying:
        old, new = (list(dict.fromkeys(side.backing[name])) for side in (matches.before, matches.after))
        pairs = matched(old, new, [lambda each: each, lambda each: each.what], _as_edited)
        gone = (was for was, now in pairs if was and not now)
        if lost := list(dict.fromkeys(what for what, in_row in gone if not (in_row and Backing(what, False) in new))):
            kinds = Counter(each.kind for each in lost).items()
            what = " and ".join(count(number, kind, "searches" if kind == "search" else "") for kind, number in kinds)
            places = shorten(", ".join(dict.fromkeys(each.place for each in lost)), 200)
            yield risk_of(matches, "evidence-removed", name, f"it lost {what}: {places}")


def _as_edited(old: Backing, new: Backing) -> float:
    """A quotation of other words is another quotation, even from the same file."""
    is_other = old.what.kind == "quotation" and not _keeps_words(old.what, new.what)
    return 0 if is_other else evidence_likeness(old.what, new.what)


def _keeps_words(old: Described, new: Described) -> bool:
    return 2 * len(old.words & new.words) >= min(len(old.words), len(new.words))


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


def unread_records(matches: Matches, pin: MovedPin, edited: Container[str]) -> Iterator[Risk]:
    if not (pin.old and pin.new) or (pin.old.kind == pin.new.kind == "capture" and pin.old.sha256 == pin.new.sha256):
        return
    if pin.drift is None:
        message = f"the pin of {pin.source} moved, and what that does to the evidence cannot be told"
        yield risk_of(matches, "pin-moved", None, message, pin.new.at)
        return
    listed = _listed(matches.after)
    for name in map(matches.before.wording.id, pin.drift.affected_records):
        if name in matches.after.records and name not in edited and name not in listed:
            message = f"its evidence in {pin.source} is changed or gone, and it is neither edited nor in {REREAD}"
            yield risk_of(matches, "pin-moved", name, message)


def cleared_rereading(matches: Matches) -> Iterator[Risk]:
    """A line that names another commit, or fewer sources, also says that more has been read."""
    listed = _listed(matches.after)
    for name, old in _listed(matches.before).items():
        subject = "it" if name in matches.after.records or name in matches.before.records else name
        if (new := listed.get(name)) is None:
            yield risk_of(matches, "reread-cleared", name, f"{subject} left {REREAD}", was=old.at)
        elif gone := [commit[:7] for source, commit in old.commits.items() if new.commits.get(source) != commit]:
            message = f"{subject} is no longer in {REREAD} as last read at {' and '.join(gone)}"
            yield risk_of(matches, "reread-cleared", name, message, new.at)


def _listed(content: Content) -> dict[str, Reread]:
    wording = content.wording
    return {wording.report(wording.id(each.name)): each for each in content.analysis.reread}


# Weakest first. Any other value, and none, is weaker still.
_STATUSES = ("claimed", "afforded", "wired", "observed", "causally supported")
_ARCHITECTURAL_STATUSES = ("doctrine only", "observed, implementation uninspected", "implemented")
_IN_PROSE = re.compile(rf"(\w+) conclusion status: ({'|'.join(STATUSES)})\b")


def raised_statuses(matches: Matches) -> Iterator[Risk]:
    yield from _of_records(matches)
    yield from _of_sections(matches)


def _of_records(matches: Matches) -> Iterator[Risk]:
    old, new = _strongest(matches.before), _strongest(matches.after)
    for name in matches.staying:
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
            yield risk_of(matches, "status-raised", name, message, at)


def _of_sections(matches: Matches) -> Iterator[Risk]:
    """A report may state statuses in its own prose or tables. They can be told apart only by their order."""
    for old, new in matches.sections:
        if not (old and new and new.kind == "section"):
            continue
        were, are = (_IN_PROSE.findall(section.text.lower()) for section in (old, new))
        pairs = zip(were, are, strict=True) if [layer for layer, _ in were] == [layer for layer, _ in are] else ()
        raised = [
            f"{layer} from {was} to {now}"
            for (layer, was), (_, now) in pairs
            if _strength(now, _STATUSES) > _strength(was, _STATUSES)
        ]
        if raised and _cited(matches.after, new.owner) <= _cited(matches.before, old.owner):
            what = f"{count(len(raised), 'status', 'statuses')} under '{shorten(new.title or new.file)}'"
            message = f"{what} got stronger, with no new evidence: {', '.join(dict.fromkeys(raised))}"
            yield risk_of(matches, "status-raised", None, message, new.at)


def _cited(content: Content, file: str) -> set[Described]:
    kinds = ("anchor", "quotation", "search")
    return {each.what for kind in kinds for each in content.citing.get((file, kind), ())}


def _strength(value: str | None, scale: Sequence[str]) -> int:
    return scale.index(value) if value in scale else -1


def _strongest(content: Content) -> dict[str, dict[str, Status]]:
    """By record and layer. An annotation can state one too."""
    statuses = (status for document in content.analysis.documents.values() for status in document.statuses)
    found: dict[str, dict[str, Status]] = defaultdict(dict)
    for status in sorted(statuses, key=lambda status: _strength(status.value, _STATUSES)):
        found[content.wording.id(status.record or "")][status.layer] = status
    return found


def _has_new_evidence(matches: Matches, name: str) -> bool:
    """A piece that the record had already, or a part of one, is not new."""
    old = matches.before.evidence_of(name)
    return any(not any(each.is_part_of(known) for known in old) for each in matches.after.evidence_of(name))


def risks_of(matches: Matches, pins: Sequence[MovedPin], edited: Container[str]) -> Iterator[Risk]:
    """`edited` has the records that have changed."""
    removed = list(removed_records(matches.before, matches.after))
    yield from raised_statuses(matches)
    yield from cleared_mismatches(matches, but_of={risk.record for risk in removed})
    yield from removed_evidence(matches)
    yield from changed_conclusions(matches)
    yield from removed
    for pin in pins:
        yield from unread_records(matches, pin, edited)
    yield from cleared_rereading(matches)
