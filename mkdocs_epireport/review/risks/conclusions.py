"""Conclusions that changed, and the mismatches and gaps that no longer limit them."""

from collections.abc import Container, Iterator

from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import BOUNDED_CONCLUSION, denies_mismatch, field_key
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.review.content import Content, RowContent
from mkdocs_epireport.review.matching import Matches
from mkdocs_epireport.review.risks.base import Risk, risk_of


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
