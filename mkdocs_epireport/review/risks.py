"""The facts about a change that a reviewer should see first. None of them is a verdict."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.model.citations import EVIDENCE_KINDS, count_evidence
from mkdocs_epireport.model.documents import Status
from mkdocs_epireport.model.paths import REREAD
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    ASSESSED_AGAINST,
    BOUNDED_CONCLUSION,
    CLAIM,
    ROUTE,
    STATUSES,
    SUPERSEDED_BY,
    denies_mismatch,
    field_key,
)
from mkdocs_epireport.model.wording import and_list, count, shorten
from mkdocs_epireport.review.content import Backing, Content, RowContent
from mkdocs_epireport.review.pairing import Sides, evidence_similarity, matched, share_of
from mkdocs_epireport.review.sections import Section

# In the order in which they are shown.
RiskKind: TypeAlias = Literal[
    "checks-relaxed",
    "status-raised",
    "mismatch-cleared",
    "mismatch-changed",
    "evidence-removed",
    "search-changed",
    "route-unlinked",
    "conclusion-changed",
    "record-removed",
    "pin-moved",
    "pin-unmerged",
    "reread-cleared",
]

# Weakest first. Any other value, and none, is weaker still.
_STATUSES = ("claimed", "afforded", "wired", "observed", "causally supported")
_ARCHITECTURAL_STATUSES = ("doctrine only", "observed, implementation uninspected", "implemented")
_IN_PROSE = re.compile(rf"(\w+) conclusion status: ({'|'.join(STATUSES)})\b")
_STAMP = re.compile(r" @ [0-9a-f]{7,64}\b")


class Risk(NamedTuple):
    kind: RiskKind
    analysis: str | None
    record: str | None
    message: str
    at: Span
    is_in_base: bool = False  # whether `at` is a place in the base, since the change has removed it
    words: tuple[str, str] | None = None  # the old and the new text


def risks_of(sides: Sides) -> Iterator[Risk]:
    """Yield the risks in what one analysis says. Those of its pins are in `pin_risks`."""
    removed = list(removed_records(sides.before, sides.after))
    yield from _raised_in_records(sides)
    yield from _raised_in_sections(sides)
    yield from _edited_mismatches(sides, but_of={risk.record for risk in removed})
    yield from _removed_evidence(sides)
    yield from _changed_searches(sides)
    yield from _unlinked_routes(sides)
    yield from _changed_conclusions(sides)
    yield from removed
    yield from _cleared_rereading(sides)


def risk_of(
    sides: Sides, kind: RiskKind, owner: str | None, message: str, at: Span | None = None, was: Span | None = None
) -> Risk:
    """Make a risk that stands at `at`, or else at its record if that stays, or else at `was` in the base."""
    before, after = sides.before, sides.after
    record = owner if owner in before.records or owner in after.records else None
    now = at or (after.records[owner].at if owner in after.records else None)
    place = now or was
    assert place
    return Risk(kind, after.unit.name, record, message, place, is_in_base=now is None)


def _raised_in_records(sides: Sides) -> Iterator[Risk]:
    old, new = _strongest(sides.before), _strongest(sides.after)
    for name in sides.staying:
        raised = []
        for layer, status in new[name].items():
            was = old[name][layer].value if layer in old[name] else None
            if _strength(status.value, _STATUSES) > _strength(was, _STATUSES):
                raised.append((layer, was, status.value, status.at))
        entries = sides.rows.get((name, "ledger"), ())
        for old_row, row in entries:
            # A new entry is measured against all that the route had.
            earlier = [each.cells.get("status") for each, _ in entries if each and (each is old_row or not old_row)]
            if earlier and row:
                was = max(earlier, key=lambda status: _strength(status, _ARCHITECTURAL_STATUSES))
                now = row.cells.get("status", "")
                if _strength(now, _ARCHITECTURAL_STATUSES) > _strength(was, _ARCHITECTURAL_STATUSES):
                    raised.append(("architectural", was, now, row.at))
        for what, was, now, at in raised:
            evidence = _new_evidence(sides.before.evidence_of(name), sides.after.evidence_of(name))
            message = f"its {what} status went from {was or 'none'} to {now}, with {evidence}"
            yield risk_of(sides, "status-raised", name, message, at)


class _StatusInProse(NamedTuple):
    layer: str
    value: str
    context: frozenset[str]  # the other words of its paragraph or table row


def _raised_in_sections(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each section whose own prose or tables state a stronger status."""

    def similarity(a: _StatusInProse, b: _StatusInProse) -> float:
        return 1 + share_of(a.context, b.context) if a.layer == b.layer else 0

    for old, new in sides.sections:
        if not (old and new and new.kind == "section"):
            continue
        pairs = matched(_in_prose(old), _in_prose(new), [lambda each: (each.layer, each.context)], similarity)
        raised = [
            f"{now.layer} from {was.value} to {now.value}"
            for was, now in pairs
            if was and now and _strength(now.value, _STATUSES) > _strength(was.value, _STATUSES)
        ]
        if raised:
            what = f"{count(len(raised), 'status', 'statuses')} under '{shorten(new.title or new.file)}'"
            evidence = _new_evidence(_cited(sides.before, old.owner), _cited(sides.after, new.owner))
            message = f"{what} got stronger ({', '.join(dict.fromkeys(raised))}), with {evidence}"
            yield risk_of(sides, "status-raised", None, message, new.at)


def _in_prose(section: Section) -> list[_StatusInProse]:
    """List the statuses that a section states. Those whose context is the same keep their order."""
    return [
        _StatusInProse(layer, value, frozenset(_IN_PROSE.sub("", line).split()))
        for line in map(str.lower, section.lines)
        for layer, value in _IN_PROSE.findall(line)
    ]


def _cited(content: Content, file: str) -> list[Described]:
    return [each.what for kind in EVIDENCE_KINDS for each in content.citing.get((file, kind), ())]


def _strength(value: str | None, scale: Sequence[str]) -> int:
    return scale.index(value) if value in scale else -1


def _strongest(content: Content) -> dict[str, dict[str, Status]]:
    """Return the strongest status of each record in each layer. An annotation can state one too."""
    statuses = (status for document in content.unit.documents.values() for status in document.statuses)
    found: dict[str, dict[str, Status]] = defaultdict(dict)
    for status in sorted(statuses, key=lambda status: _strength(status.value, _STATUSES)):
        found[content.wording.id(status.record or "")][status.layer] = status
    return found


def _new_evidence(old: Sequence[Described], new: Sequence[Described]) -> str:
    """Name the evidence that is neither a piece that was there before nor a part of one."""
    gained = [each for each in dict.fromkeys(new) if not any(each.is_part_of(known) for known in old)]
    return f"new evidence, {_in_words(gained)}" if gained else "no new evidence"


def _in_words(evidence: Sequence[Described]) -> str:
    """Count evidence by kind, and list its places."""
    kinds = Counter(each.kind for each in evidence).items()
    places = shorten(", ".join(dict.fromkeys(each.place for each in evidence)), 200)
    return f"{and_list([count_evidence(number, kind) for kind, number in kinds])}: {places}"


def _edited_mismatches(sides: Sides, but_of: Container[str | None]) -> Iterator[Risk]:
    """Yield a risk for each mismatch or gap that has left a table, or has other words.

    That of a record which stays must stay with it. Any other may have gone to another row.
    """
    anywhere = {text for rows in sides.after.rows.values() for row in rows for text in _reservations(row).values()}
    reported = set()
    for (owner, kind), pairs in sides.rows.items():
        if owner in but_of:
            continue
        own = {text for _, now in pairs if now for text in _reservations(now).values()}
        kept = own if owner in sides.after.records else anywhere
        for was, now in pairs:
            if not was:
                continue
            for key, text in _reservations(was).items():
                new = _reservations(now).get(key) if now else None
                is_kept = new == text if now else text in kept
                if is_kept or (was.at, key) in reported:  # a row may have several routes
                    continue
                reported.add((was.at, key))
                noun, at = key.partition("-")[0], now and now.at
                if new:
                    risk = risk_of(sides, "mismatch-changed", owner, f"a {noun} in the {kind} was reworded", at)
                    yield risk._replace(words=(text, new))
                else:
                    message = f"a {noun} left the {kind}: {shorten(text, 200)}"
                    yield risk_of(sides, "mismatch-cleared", owner, message, at, was.at)


def _reservations(row: RowContent) -> dict[str, str]:
    """Return the mismatch and the gap of a row. An inventory keeps the key of its header, such as `gap-limit`."""
    cells = ((key, _unstamped(text)) for key, text in row.cells.items())
    return {key: text for key, text in cells if key.startswith(("mismatch", "gap")) and not denies_mismatch(text)}


def _unstamped(text: str) -> str:
    """Remove the stamps from a text. `repin` writes them, and they do not change what it says."""
    return _STAMP.sub("", text)


def _changed_conclusions(sides: Sides) -> Iterator[Risk]:
    yield from _changed_claim_conclusions(sides)
    (old, old_at), (new, new_at) = _bounded_conclusion(sides.before), _bounded_conclusion(sides.after)
    if old_at and old != new:
        message = f"the {BOUNDED_CONCLUSION} {'changed' if new else 'was removed'}"
        yield risk_of(sides, "conclusion-changed", None, message, new_at, old_at)._replace(words=(old, new))


def _changed_claim_conclusions(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each changed conclusion in the comparison, unless its claim was added or removed."""
    for (owner, kind), pairs in sides.rows.items():
        is_record = owner in sides.after.records
        if kind != "comparison" or is_record != (owner in sides.before.records):
            continue
        for was, now in pairs:
            old, new = (_unstamped(row.cells.get("conclusion", "")) if row else "" for row in (was, now))
            if was and old != new and (now or is_record):
                message = f"{'its' if is_record else 'a'} supported conclusion {'changed' if new else 'was removed'}"
                yield risk_of(sides, "conclusion-changed", owner, message, now and now.at)._replace(words=(old, new))


def _bounded_conclusion(content: Content) -> tuple[str, Span | None]:
    """Return the text of the bounded conclusion, with that of its subsections, and where it is."""

    def is_it(title: str) -> bool:
        return field_key(BOUNDED_CONCLUSION) in field_key(title)

    sections = [each for each in content.sections.all if not each.record and any(map(is_it, each.titles))]
    words = (part for each in sections for part in ("" if is_it(each.title) else each.title, each.text) if part)
    return _unstamped(" ".join(words)), sections[0].at if sections else None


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
            yield risk_of(sides, "evidence-removed", name, f"it lost {_in_words(lost)}")


def _as_edited(old: Backing, new: Backing) -> float:
    """Score how likely one piece is an edit of another. A quotation of other words is not, even from the same file."""
    if old.what.kind == new.what.kind == "search":  # any edit of one is a risk of its own
        return 1 + evidence_similarity(old.what, new.what)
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


def _changed_searches(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each search that stays, and has another text, scope or count.

    It stays if its records still have a search, or if its text is searched for in another place.
    """
    before, after = sides.before, sides.after

    def similarity(a: _Search, b: _Search) -> float:
        if a.owners == b.owners:
            return 2 + evidence_similarity(a.what, b.what)
        return 1 if a.item.query.text == b.item.query.text else 0

    keys: list[Callable[[_Search], Hashable]] = [
        lambda each: (each.owners, each.what),
        lambda each: (each.owners, each.meaning),
        lambda each: each.what,
    ]
    for was, now in matched(_searches(before), _searches(after), keys, similarity):
        if was and now and was.what != now.what and was.meaning != now.meaning:
            parts = and_list(
                [part for (part, old), (_, new) in zip(was.meaning, now.meaning, strict=True) if old != new]
            )
            message = f"the {parts} of the search for '{shorten(was.item.query.text)}' changed"
            risk = risk_of(sides, "search-changed", now.owners[-1], message, now.item.at)
            yield risk._replace(words=(f"{was.what.place}: {was.what.text}", f"{now.what.place}: {now.what.text}"))


class _Search(NamedTuple):
    """A search on one side of a change."""

    item: Search
    owners: tuple[str, ...]
    what: Described  # with any paths that only followed a moved pin under their new names

    @property
    def meaning(self) -> tuple[tuple[str, Hashable], ...]:
        """The parts of the search by name, whatever the order and the spelling of its paths."""
        query = self.item.query
        return (
            ("source", self.item.source),
            ("text", (query.text, query.is_regex, query.ignores_case)),
            ("roots", frozenset(map(posixpath.normpath, query.roots))),
            ("exceptions", frozenset(query.excluded)),
            ("count", self.item.expected),
        )


def _searches(content: Content) -> list[_Search]:
    searches = content.checked.evidence.searches
    return [_Search(item, content.owners_of(item), content.described[item]) for item in searches]


def _unlinked_routes(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each route or absence that a claim is not assessed against any more."""
    before, after = sides.before, sides.after
    for claim, relation, behind in sorted(before.links.keys() - after.links.keys()):
        if (
            relation == ASSESSED_AGAINST
            and claim in before.records
            and claim in after.records
            and behind in before.records
        ):
            noun = "absence" if before.records[behind].kind == ABSENCE else "route"
            yield risk_of(sides, "route-unlinked", claim, f"it lost its {noun} {behind}")


def _cleared_rereading(sides: Sides) -> Iterator[Risk]:
    """Yield a risk for each line of `REREAD.yaml` that is gone, names another commit, or names fewer sources."""
    for name, old in sides.before.to_reread.items():
        subject = "it" if name in sides.after.records or name in sides.before.records else name
        if (new := sides.after.to_reread.get(name)) is None:
            yield risk_of(sides, "reread-cleared", name, f"{subject} left {REREAD}", was=old.at)
        elif gone := [commit[:7] for source, commit in old.commits.items() if new.commits.get(source) != commit]:
            message = f"{subject} is no longer in {REREAD} as last read at {' and '.join(gone)}"
            yield risk_of(sides, "reread-cleared", name, message, new.at)
