"""Statuses that got stronger with no new evidence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mkdocs_epireport.model.documents import Status
from mkdocs_epireport.model.vocabulary import STATUSES
from mkdocs_epireport.model.wording import count, shorten
from mkdocs_epireport.review.cited import Described
from mkdocs_epireport.review.content import Content
from mkdocs_epireport.review.matching import Matches
from mkdocs_epireport.review.risks.base import Risk, risk_of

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
