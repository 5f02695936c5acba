"""How two states of one analysis differ in meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mkdocs_epireport.model.vocabulary import MENTIONS
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.review.content import Citing, Content, RowContent
from mkdocs_epireport.review.pairing import Sides, evidence_similarity, matched, share_of
from mkdocs_epireport.review.sections import Section


class Change(NamedTuple):
    """One difference in a record or a report. `old` is None for what was added, and `new` for what was removed."""

    kind: str  # the manual lists them
    name: str  # which layer, field, relation, cell, section or file
    old: str | None
    new: str | None


def changes_by_owner(sides: Sides) -> dict[str, list[Change]]:
    """List the changes under the ID of their record or, outside any record, the path of their file."""
    found: dict[str, list[Change]] = defaultdict(list)
    for compare in (_of_values, _of_sections, _of_rows, _of_citing, _of_links):
        for owner, change in compare(sides):
            # A mention changes with its text, so it is news only where the words are the same.
            if change.name != MENTIONS or all(other.name == MENTIONS for other in found[owner]):
                found[owner].append(change)
    return {owner: changes for owner, changes in sorted(found.items()) if changes}


def _differing(old: Mapping[tuple[str, str], str], new: Mapping[tuple[str, str], str]) -> Iterator[Change]:
    for key in {**old, **new}:
        if old.get(key, "") != new.get(key, ""):
            yield Change(*key, old.get(key) or None, new.get(key) or None)


def _of_values(sides: Sides) -> Iterator[tuple[str, Change]]:
    old, new = sides.before.values, sides.after.values
    for owner in {**old, **new}:
        yield from ((owner, change) for change in _differing(old.get(owner, {}), new.get(owner, {})))


def _of_sections(sides: Sides) -> Iterator[tuple[str, Change]]:
    for old, new in sides.sections:
        section = new or old
        assert section
        kind = "annotation" if section.kind == "annotation" else "text"
        name = section.title if section.kind == "section" else ""
        changes = list(_differing({(kind, name): _words(old, sides.before)}, {(kind, name): _words(new, sides.after)}))
        if old and new:
            changes += _of_section(old, new, name, sides)
        elif not changes and section.title:  # a heading with no text of its own still says what stands below it
            was, now = (each.title if each else None for each in (old, new))
            changes.append(Change(kind if section.record else "heading", "", was, now))
        yield from ((section.owner, change) for change in changes)


def _words(section: Section | None, content: Content) -> str:
    """Return the words of a section. Those of its excerpts are left out, since they are compared as evidence."""
    if section is None:
        return ""
    text = section.text
    for item in content.excerpts[section.owner]:
        text = re.sub(rf" {re.escape(content.wording.text(item.text))}(?= ```| ~~~)", " …", text, count=1)
    return " ".join(filter(None, [text, *section.other_words]))


def _of_section(old: Section, new: Section, name: str, sides: Sides) -> Iterator[Change]:
    if old.title != new.title:
        yield Change("heading", "", old.title, new.title)
    # A record in another file is listed as moved.
    if not sides.is_same(old.parent, new.parent) and not (new.kind == "record" and old.file != new.file):
        yield Change("place", new.title if new.kind != "record" else "", _place(old.parent), _place(new.parent))
    if old.headers and new.headers and old.headers != new.headers:
        yield Change("header", name, "; ".join(old.headers), "; ".join(new.headers))
    for was, now in matched(old.code, new.code, [str, squeeze], _text_similarity):
        if was and now and was != now and (squeeze(was) == squeeze(now) or _is_indented_anew(was, now)):
            yield Change("indentation", name, was, now)
    yield from _exchanged_links(old, new)


def _text_similarity(a: str, b: str) -> float:
    return share_of(*(set(re.findall(r"\w+", text)) for text in (a, b)))


def _is_indented_anew(old: str, new: str) -> bool:
    """Tell whether a line that both code blocks have differs in its indentation alone."""
    return any(was and now and was != now for was, now in matched(old.split("\n"), new.split("\n"), [str, str.strip]))


def _exchanged_links(old: Section, new: Section) -> Iterator[Change]:
    """Yield the links whose words lead to another address, where the section has the same addresses as before."""
    if sorted(address for _, address in old.links) == sorted(address for _, address in new.links):
        for was, now in matched(old.links, new.links, [lambda link: link, lambda link: link[0]]):
            if was and now and was != now:
                yield Change("url", now[0], was[1], now[1])


def _place(section: Section | None) -> str | None:
    return " > ".join([section.file, *section.titles]) if section else None


def _of_rows(sides: Sides) -> Iterator[tuple[str, Change]]:
    for (owner, kind), pairs in sides.rows.items():
        for old, new in pairs:
            yield from ((owner, change) for change in _of_row(kind, old, new, sides))


def _of_row(kind: str, old: RowContent | None, new: RowContent | None, sides: Sides) -> Iterator[Change]:
    function = next(row for row in (old, new) if row).cells.get("function", "")
    if old is None or new is None:
        was, now = (row and "; ".join(f"{key}: {text}" for key, text in row.cells.items()) for row in (old, new))
        yield Change(kind, function, was, now)
        return
    entry = f"{function}: " if function else ""
    yield from _differing(*({(kind, entry + key): text for key, text in row.cells.items()} for row in (old, new)))
    if old.section and new.section and not sides.is_same(old.section, new.section):
        yield Change("place", f"{kind} row", _place(old.section), _place(new.section))


def _of_citing(sides: Sides) -> Iterator[tuple[str, Change]]:
    before, after = sides.before, sides.after
    still_written = before.written_paths() & after.written_paths()
    for owner, kind in {**before.citing, **after.citing}:
        was, now = (_distinct(side.citing[owner, kind]) for side in (before, after))
        keys = [lambda each: (each.what, each.backs), lambda each: each.what]
        for old, new in matched(was, now, keys, lambda a, b: evidence_similarity(a.what, b.what)):
            if old and new:
                yield from ((owner, change) for change in _of_citation(old, new, after.sections.sentences[owner]))
            # With the same text on both sides, only the pin has changed whether it is a path.
            elif (only := old or new) and not (kind == "anchor" and (owner, only.what.place) in still_written):
                yield owner, Change(kind, "", old and str(old.what), new and str(new.what))


def _distinct(citing: list[Citing]) -> list[Citing]:
    """Drop each repeated anchor or link, which says nothing new. A repeated quotation is more text on the page."""
    return list({each.what if each.backs is None else each.at: each for each in citing}.values())


def _of_citation(old: Citing, new: Citing, sentences: set[str]) -> Iterator[Change]:
    kind, place = new.what.kind, new.what.place
    if old.what.place != place:
        yield Change(kind, "", str(old.what), str(new.what))
    elif old.what != new.what:
        yield Change(kind, place, old.what.text, new.what.text)
    if old.backs and new.backs and old.backs != new.backs and not _is_reworded(old.backs, new.backs, sentences):
        yield Change("place", f"quotation of {place}", f"after: {old.backs}", f"after: {new.backs}")


def _is_reworded(old: str, new: str, sentences: set[str]) -> bool:
    """Tell whether the old sentence is gone, and the new one is the most similar of `sentences`."""
    return old not in sentences and all(_text_similarity(old, each) <= _text_similarity(old, new) for each in sentences)


def _of_links(sides: Sides) -> Iterator[tuple[str, Change]]:
    """Yield each link between records that was added or removed, under the record that holds it."""
    old, new = sides.before.links, sides.after.links
    for link in sorted(old.keys() ^ new.keys(), key=lambda link: (link[1] == MENTIONS, link)):
        origin, relation, to = link
        if link in old:
            yield old[link], Change("link", relation, f"{origin} → {to}", None)
        else:
            yield new[link], Change("link", relation, None, f"{origin} → {to}")
