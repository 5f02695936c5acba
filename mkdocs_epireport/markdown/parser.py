"""Markdown as a flat list of blocks."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from mkdocs_epireport.markdown.blocks import Block, Inline
from mkdocs_epireport.markdown.events import SPACE_IN_TARGET, TooDeep, events_of
from mkdocs_epireport.markdown.text import MAX_DEPTH

# From a block quote's start, end and depth in quotes: the stretches at its top that are not to be parsed.
FindVerbatim: TypeAlias = Callable[[int, int, int], Sequence[tuple[int, int]]]

_INLINE_TAGS = frozenset(("Emphasis", "Strong", "Link", "Image"))
_IS_CONTINUATION = bytes(0x80 <= byte < 0xC0 for byte in range(256))
_LONGEST_JOINED = 4096  # keeps the joining of text linear


def parse_blocks(text: str, find_verbatim: FindVerbatim = lambda *_: ()) -> list[Block]:
    return _Parser(text, find_verbatim).parse(text, 0)


def parse_inlines(text: str, start: int, end: int) -> list[Inline]:
    """Of a stretch of one line. Behind a word, no sign at its start can open a block."""
    first, *others = _Parser(text, lambda *_: ()).parse(f"x {text[start:end]}", start - 2)[0].inlines
    return [Inline("text", start, first.end, text[start : first.end]), *others] if first.end > start else others


def _surplus_bytes(text: str) -> Sequence[int]:
    """The offsets of those that start no character. The parser counts them too."""
    flags = b"" if text.isascii() else text.encode().translate(_IS_CONTINUATION)
    return array("I", map(re.Match.start, re.finditer(b"\1", flags)))


class _Parser:
    def __init__(self, text: str, find_verbatim: FindVerbatim, depth: int = 0) -> None:
        self.text = text
        self.find_verbatim = find_verbatim
        self.depth = depth  # of the blocks around the piece that is parsed
        self.blocks: list[Block] = []
        self.open: list[str] = []
        self.quotes: list[tuple[int, int]] = []
        self.paragraph: Block | None = None
        self.item: tuple[int, int] | None = None
        self.cells: list[Block] = []
        self.rows: list[Block] = []
        self.links: list[tuple[list[Inline], dict[str, str]]] = []  # each open link, after the inlines before it

    def parse(self, piece: str, shift: int) -> list[Block]:
        """`piece` stands at `shift` in the text. Every word passes through this loop, so it calls little."""
        text = self.text
        masked, events = events_of(piece)
        surplus = _surplus_bytes(masked)
        inlines: list[Inline] | None = None
        data: Any
        reached = 0  # the end of the last inline
        for event, span in events:
            start, end = span["start"], span["end"]
            if surplus or shift:
                start, end = start + shift - bisect_left(surplus, start), end + shift - bisect_left(surplus, end)
            name, data = (event, None) if type(event) is str else event.popitem()
            if name == "Start" or name == "End":
                data, details = (data, None) if type(data) is str else data.popitem()
                if data not in _INLINE_TAGS:
                    if self.paragraph:
                        self.paragraph.end, self.paragraph = reached, None
                    inlines = self._start(data, details, start, end, events) if name == "Start" else self._end()
                    continue
            elif name == "Rule":
                continue
            if inlines is None:  # a tight list item has no paragraph of its own, so the first inline opens one
                inlines = self._start_paragraph(start)
            if name == "Text":
                if len(data) == end - start:
                    data = text[start:end]
                    # The parser cuts text at signs such as `_`; a word must stay whole.
                    if inlines and (last := inlines[-1]).end == start and last.kind == "text":  # noqa: SIM102
                        if len(last.value) == start - last.start < _LONGEST_JOINED:
                            start, data = last.start, inlines.pop().value + data
                inlines.append(Inline("text", start, end, data))
            elif name == "Code":
                inlines.append(Inline("code", start, end, data.replace(SPACE_IN_TARGET, " ")))
            elif name == "Start":
                self._enter(data, start)
                if details:
                    self.links.append((inlines, details))
                    inlines, end = [], start + (2 if data == "Image" else 1)
            elif name == "End":
                if self.open.pop() in ("Link", "Image"):
                    inlines = self._end_link(data, start, end, inlines, reached)
                    end = inlines[-1].end
            elif data is None:
                inlines.append(Inline("break", start, end, " "))
            else:
                inlines.append(Inline("html", start, end, text[start:end]))
            reached = end
        return self.blocks

    def _add(self, kind: Any, start: int, end: int, **others: Any) -> Block:
        quote = self.quotes[-1] if self.quotes else None
        self.blocks.append(block := Block(kind, start, end, [], len(self.open), quote, self.item, **others))
        self.item = None
        return block

    def _start_paragraph(self, start: int) -> list[Inline]:
        self.paragraph = self._add("paragraph", start, start)
        self.paragraph.depth -= self.open[-1] == "Paragraph"
        return self.paragraph.inlines

    def _enter(self, tag: str, start: int) -> None:
        self.open.append(tag)
        # A list and its item are one level; a paragraph is none.
        if (
            self.depth + len(self.open) > MAX_DEPTH
            and self.depth + sum(each not in ("List", "Paragraph") for each in self.open) > MAX_DEPTH
        ):
            raise TooDeep(start)

    def _start(self, tag: str, details: Any, start: int, end: int, events: Iterator[Any]) -> list[Inline] | None:
        """The list that the inlines which follow go into, if the block has one."""
        leaf = None
        if tag == "TableCell":
            self.cells.append(leaf := Block("cell", start, end))
        elif tag == "Item":
            self.item = start, end
        elif tag == "BlockQuote":
            if verbatim := self.find_verbatim(start, end, len(self.quotes) + 1):
                self._add_verbatim(verbatim, end, events)
                return None
            self.quotes.append((start, end))
        elif tag == "Heading":
            leaf = self._add("heading", start, end, level=int(details["level"][1]))
        elif tag in ("TableHead", "TableRow"):
            self.cells = []
            self.rows.append(Block("row", start, end, children=self.cells))
        elif tag == "Table":
            self.rows = []
            self._add("table", start, end, children=self.rows, alignments=tuple(details))
        elif tag in ("CodeBlock", "HtmlBlock"):
            written = self.text[start:end].strip() if tag == "HtmlBlock" else ""
            is_comment = written.startswith("<!--") and written.endswith("-->")
            self._add("comment" if is_comment else "fence" if type(details) is dict else "code", start, end)
            _skip(events)
            return None
        self._enter(tag, start)
        return leaf.inlines if leaf else None

    def _end(self) -> Any:
        self.item = None
        if self.open.pop() == "BlockQuote":
            self.quotes.pop()

    def _end_link(self, tag: str, start: int, end: int, children: list[Inline], tail: int) -> list[Inline]:
        inlines, details = self.links.pop()
        target, form = details["dest_url"].replace(SPACE_IN_TARGET, " "), details["link_type"]
        if form == "Email":
            inlines.append(Inline("html", start, end, target))
        else:
            kind: Any = "image" if tag == "Image" else "autolink" if form == "Autolink" else "link"
            end += 2 * (kind == "link" and self.text.startswith("[]", end))  # left out of `[name][]`
            inlines.append(Inline(kind, start, end, target, tuple(children), tail, details["title"]))
        return inlines

    def _add_verbatim(self, stretches: Sequence[tuple[int, int]], end: int, events: Iterator[Any]) -> None:
        for stretch in stretches:
            self._add("verbatim", *stretch)
        _skip(events)
        rest = stretches[-1][1]
        if self.text[rest:end].strip("> \t\n"):
            below = _Parser(self.text, self.find_verbatim, self.depth + len(self.open) + 1)
            self.blocks += below.parse(self.text[rest:end], rest)


def _skip(events: Iterator[Any]) -> None:
    """Pass the events of the block that has just started."""
    depth = 1
    for event, _ in events:
        if "Start" in event:
            depth += 1
        elif "End" in event and not (depth := depth - 1):
            return
