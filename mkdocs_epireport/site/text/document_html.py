"""Converts a document's Markdown once, with a token in the place of each quotation, link, heading and table.

So the converter never sees a quotation, and the result holds nothing that depends on other files or
on the page that shows it. `writer.py` replaces the tokens.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import accumulate
from typing import NamedTuple

from mkdocs_epireport.model.documents import (
    Caption,
    CodeSpan,
    Comment,
    Document,
    FieldLines,
    Heading,
    Mark,
    Passage,
    Prose,
    Reference,
    Table,
    texts_in,
)
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.reading.markdown import TooDeep, events_of
from mkdocs_epireport.runtime.cache import digest
from mkdocs_epireport.site.text.fragments import balanced

_BULLET = re.compile(r"(?m)^ *(?:[-*+]|\d{1,9}[.)]) ")
_BLOCKS = {"BlockQuote", "CodeBlock", "Heading", "HtmlBlock", "List", "Paragraph", "Table"}
_INDENT = 4

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_FOOTNOTES = '<div class="footnote">'
_FOOTNOTE = re.compile(r'(?=<li id="fn:)')


class Conversion:
    """The HTML of one document's body, headings, fields and cells, with tokens in it."""

    def __init__(self, document: Document, convert: Callable[[str], str]) -> None:
        # No text can hold its own digest, so none can forge a token.
        self.prefix = "0q" + digest(document.body.text, *(field.value.text for field in document.front.values()))[:16]
        self._block_token = re.compile(rf"({self.prefix}\d+b)")
        self.marks: list[tuple[Mark, str]] = []  # each with its text as written
        self._blocks: dict[int, str] = {}  # by where they start and by where they end
        self._block_ends: dict[int, str] = {}
        self._inline: dict[tuple[Span, str], str] = {}

        # A page shows a nested value text by text, so its one line, which may be very long, is not converted.
        for line in (field.value for field in document.front.values() if field.nested):
            self._inline[line.at, line.text] = escape(self._with_tokens(line), quote=False)
        waiting = []
        for prose in _inline_parts(document):
            key = prose.at, prose.text
            if key not in self._inline:
                text = " ".join(self._with_tokens(prose).split())
                self._inline[key] = escape(text, quote=False)
                if text:
                    waiting.append((key, text))
        # They come first, where nothing that the body leaves open can swallow them.
        parts = "".join(f"{self.prefix}{index}p {text}\n\n" for index, (_, text) in enumerate(waiting))
        html = convert(f"{parts}# {self.prefix}\n\n{with_mkdocs_lists(self._with_tokens(document.body))}")
        *head, body = re.split(rf"<(?:h1[^>]*>|p># ){self.prefix}</(?:h1|p)>", html, maxsplit=1)
        for found in re.finditer(rf"<p[^>]*>{self.prefix}(\d+)p ?(.*?)</p>", "".join(head), re.DOTALL):
            self._inline[waiting[int(found[1])][0]] = found[2]

        body, opening, notes = re.sub(r"(?s)<p>(.*?)</p>", self._lift_blocks, body).partition(_FOOTNOTES)
        shown = set(self._block_token.findall(body + notes))
        self._text = body + "".join(token for token in self._blocks.values() if token not in shown)
        self._notes = opening + notes
        self._offsets = {found[0]: found.span() for found in self._block_token.finditer(self._text)}

    def body(self, without: Iterable[Passage] = ()) -> str:
        """Return the HTML of the whole body, less some sections and their headings."""
        pieces, start = [], 0
        for heading, _, end in sorted(map(self._bounds, without)):
            pieces.append(self._text[start:heading])
            start = max(start, end)
        html = balanced("".join(pieces) + self._text[start:]) if pieces else self._text
        return html + self._notes

    def inline(self, prose: Prose) -> str:
        """Return the HTML of a heading, a field or a cell."""
        return self._inline[prose.at, prose.text]

    def passage(self, passage: Passage) -> str:
        """Return the HTML of the text below a heading, with the footnotes that it refers to."""
        html = self.below_heading(passage)
        items = _FOOTNOTE.split(self._notes.rpartition("</ol>")[0])[1:] if "#fn:" in html else []
        notes = [
            item.replace("<li ", f'<li value="{number}" ', 1)
            for number, item in enumerate(items, 1)
            if f'href="#{item.split(chr(34))[1]}"' in html
        ]
        return f"{html}{_FOOTNOTES}<hr><ol>{''.join(notes)}</ol></div>" if notes else html

    def below_heading(self, passage: Passage) -> str:
        """Return the HTML of the text below a heading, without its footnotes."""
        _, start, end = self._bounds(passage)
        return balanced(self._text[start:end])

    def _bounds(self, passage: Passage) -> tuple[int, int, int]:
        """Return where in the HTML a passage's heading starts, and where its text starts and ends."""
        opening = self._offsets.get(self._block_ends[passage.start])
        closing = self._offsets.get(self._blocks.get(passage.end, ""))
        return (*opening, closing[0] if closing else len(self._text)) if opening else (0, 0, 0)

    def _with_tokens(self, prose: Prose) -> str:
        text, pieces, offset = prose.text, [], 0
        for mark in prose.marks:
            start, end, item = mark
            if start < offset:
                continue
            token = f"{self.prefix}{len(self.marks)}"
            self.marks.append((mark, text[start:end]))
            pieces.append(text[offset:start])
            offset = end
            if isinstance(item, (CodeSpan, Reference, Search)):
                is_target = isinstance(item, Reference) and item.form in ("link", "image")
                pieces.append(f"]({token}x)" if is_target else f"{token}x")
                continue
            if isinstance(item, Caption):
                margin = text[text.rfind("\n", 0, start) + 1 : start].rstrip("`~")  # of the closing fence
                pieces.append(f"\n{margin}\n{margin}{token}b\n{margin}")
                continue
            starts_line, ends_line = text[start - 1 : start] in ("", "\n"), text.endswith("\n", 0, end)
            if isinstance(item, Comment) and (starts_line or not ends_line):
                pieces.append("\n" if ends_line else "")
            else:
                self._blocks[start] = self._block_ends[end] = f"{token}b"
                pieces.append(f"\n{token}b\n\n" if starts_line else f"{token}b\n\n")
                # A second blank line would end the footnote or the item that holds the block.
                offset = blank.end() if (blank := _BLANK_LINES.match(text, offset)) else offset
        return "".join([*pieces, text[offset:]])

    def _lift_blocks(self, paragraph: re.Match[str]) -> str:
        """Split a paragraph around the tokens of blocks, which cannot stand inside one."""
        parts = self._block_token.split(paragraph[1])
        if len(parts) == 1:
            return paragraph[0]
        return "".join(part if index % 2 else f"<p>{part}</p>" for index, part in enumerate(parts) if part.strip())


def _inline_parts(document: Document) -> Iterator[Prose]:
    for field in document.front.values():
        yield from texts_in(field.nested or field.value)
    for _, _, item in document.body.marks:
        if isinstance(item, Heading):
            yield item.text
        elif isinstance(item, FieldLines):
            yield from (field.value for field in item.fields)
        elif isinstance(item, Table):
            yield from _cells(item)
    for table in document.front_tables:
        yield from _cells(table)


def _cells(table: Table) -> Iterator[Prose]:
    yield from table.headers.values()
    yield from (cell for row in table.rows if not row.broken for cell in row.cells.values())


class _Item(NamedTuple):
    """An item of a list. Its lines are counted from 0."""

    lines: range
    blocks: list[int]  # where those start that it holds below its first line
    is_nested: bool


def with_mkdocs_lists(text: str) -> str:
    """Indent and space CommonMark's lists so that Python-Markdown reads them in the same way."""
    lines = text.split("\n")
    try:
        items = list(_items(text)) if _BULLET.search(text) else []
    except TooDeep:
        return text
    indents = [len(line) - len(line.lstrip(" ")) for line in lines]
    shifts = [0] * len(lines)
    gaps: set[int] = set()  # the lines that get a blank one above them
    last_lines: set[int] = set()
    for item in items:
        first, *rest = item.lines
        if not _BULLET.match(lines[first]):
            continue
        written = [index for index in rest if lines[index].strip()]
        depths = (indents[index] - indents[first] for index in item.blocks if not lines[index].startswith("\t"))
        if 0 < (depth := min(depths, default=_INDENT)) < _INDENT:
            for index in written:
                shifts[index] += _INDENT - depth
        if written and written[-1] - first > len(written):  # after one blank line, each part needs another
            gaps.update(item.blocks, [written[-1] + 1])
        if not item.is_nested and first - 1 not in last_lines:
            gaps.add(first)
        last_lines.add(item.lines[-1])
    # A second blank line would end a footnote.
    gaps = {index for index in gaps if 0 < index < len(lines) and lines[index].strip() and lines[index - 1].strip()}
    shifted = (" " * shift + line for shift, line in zip(shifts, lines, strict=True))
    return "\n".join(f"\n{line}" if index in gaps else line for index, line in enumerate(shifted))


def _items(text: str) -> Iterator[_Item]:
    """Yield the items of all lists in order, each after those that it holds."""
    source, events = events_of(text)
    ends = list(accumulate(len(line) + 1 for line in source.encode().split(b"\n")))
    above: list[_Item | None] = []
    for event, span in events:
        if "End" in event and (item := above.pop()):
            yield item
        elif "Start" in event:
            tag = event["Start"] if isinstance(event["Start"], str) else next(iter(event["Start"]))
            first, last = (bisect_right(ends, offset) for offset in (span["start"], span["end"] - 1))
            if above and (holder := above[-1]) and tag in _BLOCKS and first > holder.lines[0]:
                holder.blocks.append(first)
            above.append(_Item(range(first, last + 1), [], len(above) > 1) if tag == "Item" else None)
