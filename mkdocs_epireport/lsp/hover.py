"""Hover: a record's card, the cited lines, or the definition of a field or a status."""

import posixpath
import re
from typing import NamedTuple

from lsprotocol import types

from mkdocs_epireport.lsp import slots
from mkdocs_epireport.lsp.navigation import Cited, Named, subject_at
from mkdocs_epireport.lsp.pinned_files import cited_source, cited_text
from mkdocs_epireport.lsp.positions import Positions
from mkdocs_epireport.lsp.slots import key_within, rest_of_line, slot_at
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model.citations import fence_for
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MENTIONS, SECTIONS
from mkdocs_epireport.model.wording import code_span, count, shorten, without_credentials

MAX_LINES = 60

_OPENING_LINES = 12  # of a file that is cited whole
_MAX_LINKS = 12
_SIGN = re.compile(r"[\\`*_\[\]<>&#~|$]")


class _Markup(NamedTuple):
    """Writes the parts of a hover in Markdown, or as plain text for an editor that shows none."""

    is_markdown: bool

    def text(self, words: str) -> str:
        """Shorten text and escape its Markdown, so that the editor loads no image and makes no link from it."""
        return _SIGN.sub(r"\\\g<0>", shorten(words, 400)) if self.is_markdown else shorten(words, 400)

    def bold(self, words: str) -> str:
        return f"**{self.text(words)}**" if self.is_markdown else self.text(words)

    def code(self, words: str) -> str:
        return code_span(words) if self.is_markdown else words

    def block(self, code: str, language: str) -> str:
        fence = fence_for(code)
        return f"{fence}{language}\n{code}\n{fence}" if self.is_markdown else code


def hover(page: Page, cursor: Span, *, as_markdown: bool) -> types.Hover | None:
    positions, markup = page.site.positions(page.path), _Markup(as_markdown)
    found = _definition(positions, positions.offsets(cursor)[0], markup) if page.is_in_records else None
    if found is None:
        match subject_at(page, cursor):
            case Named() as named:
                found = _card(page, named, markup), named.at
            case Cited() as cited:
                found = _cited_lines(page, cited, markup), cited.at
            case _:
                return None
    paragraphs, at = found
    kind = types.MarkupKind.Markdown if as_markdown else types.MarkupKind.PlainText
    content = types.MarkupContent(kind, "\n\n".join(filter(None, paragraphs)))
    return types.Hover(content, positions.range(at))


def _card(page: Page, named: Named, markup: _Markup) -> list[str]:
    """Write the paragraphs that sum up a record or a source."""
    unit = named.unit
    if source := unit.sources.get(named.id):
        identity = markup.code(without_credentials(source.identity))
        return [f"{markup.bold(source.id)} · Source", f"{identity} at {markup.code(source.revision)}"]
    record = unit.records[named.id]
    links = [
        link for link in unit.declared_links() if link.relation != MENTIONS and record.id in (link.origin, link.to)
    ]
    lines = [
        *(f"{markup.text(layer)}: {markup.text(value)}" for layer, value in record.status.items()),
        *(
            f"{markup.text(each.label)}: {markup.text(each.value.plain)}"
            for each in record.fields.values()
            if each.data
        ),
        *list(dict.fromkeys(f"{link.origin} {link.relation} {link.to}" for link in links))[:_MAX_LINKS],
    ]
    kind = page.site.project.settings.kinds[record.kind].name
    return [
        markup.bold(record.title),
        f"{record.id} · {markup.text(kind)} · {markup.code(str(record.at))}",
        markup.text(record.text.plain),
        "\n".join(f"- {line}" for line in lines),
    ]


def _cited_lines(page: Page, cited: Cited, markup: _Markup) -> list[str]:
    """Write the paragraphs that give the verdict on a citation and show its lines."""
    result, citation = cited.result, cited.result.citation
    verdict = result.status + (f": {markup.text(result.reason)}" if result.reason else "")
    if citation is None or (source := cited_source(page, citation)) is None:
        return [verdict]
    place = citation.with_lines(result.lines) if result.lines and not citation.ranges else citation
    heading = f"{markup.code(str(place))} at {markup.code(source.revision[:7])} · {verdict}"
    text = cited_text(page, citation) if result.status in ("verified", "stale") else None
    if text is None or any("\0" in line for line in text.lines[:MAX_LINES]):
        return [heading]
    lines = [line for first, last in place.ranges or [(1, len(text.lines))] for line in text.lines[first - 1 : last]]
    shown = [shorten(line.rstrip(), 200) for line in lines[: MAX_LINES if place.ranges else _OPENING_LINES]]
    language = re.sub(r"\W", "", posixpath.splitext(citation.path)[1])
    more = f"and {count(len(lines) - len(shown), 'more line')}" if len(lines) > len(shown) else ""
    return [heading, markup.block("\n".join(shown), language), more]


def _definition(positions: Positions, offset: int, markup: _Markup) -> tuple[list[str], Span] | None:
    """Explain the key, header, section or value at an offset, and return that with the word's span."""
    slot = slot_at(positions.text, offset)
    if slot is None:
        return None
    rest = rest_of_line(positions.text, slot.start)
    if slot.role == "value":
        known = {**slots.values(slot.keys), **{f"## {title}": meaning for title, meaning in SECTIONS.items()}}
        written = next((value for value in known if rest.lower().startswith(value.lower())), "")
        meaning = known.get(written)
    else:
        name = re.match(r"[^|]*" if slot.role == "header" else r"[^:]*(?=:)", rest)
        written = name[0].rstrip(" *_\"'") if name else ""
        meaning = slots.definition(slot.keys, key_within(slot.keys, written.lstrip("*_"))) if written else None
    if meaning is None or offset > slot.start + len(written):
        return None
    shown = [markup.bold(written.lstrip("#*_ ")), markup.text(meaning)]
    return shown, positions.span(slot.start, slot.start + len(written))
