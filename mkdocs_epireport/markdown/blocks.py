"""Markdown as a flat list of blocks with character offsets, from a CommonMark parser."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pyromark

from mkdocs_epireport.markdown.text import MAX_DEPTH
from mkdocs_epireport.reading.document.quotations import QuotedBlock, read_quoted_block

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
_SPACE_IN_TARGET = "\ue000"
# Where MkDocs' Markdown differs from CommonMark, the parser is shown text of the same length that
# has MkDocs' meaning: an admonition, a tab or a definition holds blocks as a list item does, a tag at
# the start of a line does not swallow the lines below, and a link's target may have spaces.
_CONTAINER = re.compile(r"""\n[ ]*(?:(?:!!!|\?\?\?\+?) (?=\w)|===[!+]{0,2} (?="))""")
_DEFINITION = re.compile(r"(\n[ ]*):(?=[ ]{1,3}\S)")
_LEADING_TAG = re.compile(r"\n[ ]*<(?=[A-Za-z/][\w-]*(?:[\s>]|/>)|\?|!(?!--))")
_COMMENT = re.compile(r"\n[ ]*<!--.*?(?:(-->)(?=[ \t]*(?:\n|\Z))|-->|\Z)", re.DOTALL)
_SPACED_TARGET = re.compile(r"\]\(([^\s()<>\"'`]+(?: [^\s()<>\"'`]+){1,20}\.\w{2,8})(?=[#)])")
# Some keyboards give a no-break space right after a "#".
_NO_BREAK_AFTER_SIGN = re.compile(r"(\n(?:#{1,6}|[-*+]))\xa0")
# Far past the limit: refused before the parser spends memory on every level.
_RUNAWAYS = re.compile(r"\n(?:[ \t]*+(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){1000}"), re.compile(r"\*\*{4000}")


class TooDeep(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset


@dataclass(slots=True)
class Inline:
    """`value` is the text, or the target of a link, whose `](target)` starts at `tail`."""

    kind: Literal["text", "code", "break", "html", "link", "autolink", "image"]
    start: int
    end: int
    value: str
    children: "tuple[Inline, ...]" = ()
    tail: int = 0
    title: str = ""


@dataclass(slots=True)
class Block:
    kind: Literal["paragraph", "heading", "table", "row", "cell", "quotation", "code", "comment"]
    start: int
    end: int
    inlines: list[Inline] = field(default_factory=list)
    children: "list[Block]" = field(default_factory=list)
    level: int = 0
    depth: int = 0  # how many lists, items, quotes and footnotes hold it
    in_quote: bool = False
    item: tuple[int, int] | None = None  # the list item that it opens
    quoted: QuotedBlock | None = None
    alignments: tuple[str, ...] = ()


def parse_blocks(text: str) -> list[Block]:
    return _Parser(text).parse()


def parse_inlines(text: str, start: int, end: int) -> list[Inline]:
    """Of a stretch of one line. Behind a word, no sign at its start can open a block."""
    return _shifted(parse_blocks(f"x {text[start:end]}")[0], start - 2).inlines


def events_of(text: str) -> tuple[str, Iterator[Any]]:
    """The text as the parser sees it, and the parser's events with their ranges in bytes."""
    masked = _mask(text)
    return masked, iter(pyromark.events_with_range(masked, options=_OPTIONS))


def _mask(text: str) -> str:
    def container(found: re.Match[str]) -> str:
        indent = found[0][: len(found[0]) - len(found[0].lstrip())]
        return f"{indent}-   ".ljust(len(found[0]), "?")

    text = "\n" + text
    for pattern in _RUNAWAYS:
        if runaway := pattern.search(text):
            raise TooDeep(runaway.start())
    text = _CONTAINER.sub(container, _DEFINITION.sub(r"\1-", _NO_BREAK_AFTER_SIGN.sub(r"\1 ", text)))
    # A comment with no end, or with text after its end, would hide that text from the checks.
    text = _COMMENT.sub(lambda found: found[0] if found[1] else found[0].replace("<!--", "?!--"), text)
    text = _LEADING_TAG.sub(lambda found: found[0][:-1] + "?", text)
    return _SPACED_TARGET.sub(lambda found: found[0].replace(" ", _SPACE_IN_TARGET), text)[1:]


def _surplus_bytes(text: str) -> Sequence[int]:
    """The parser counts bytes: these are the offsets of those that start no character."""
    flags = b"" if text.isascii() else text.encode().translate(_IS_CONTINUATION)
    return array("I", map(re.Match.start, re.finditer(b"\1", flags)))


_IS_CONTINUATION = bytes(0x80 <= byte < 0xC0 for byte in range(256))
_INLINE_TAGS = frozenset(("Emphasis", "Strong", "Link", "Image"))


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks: list[Block] = []
        self.open: list[str] = []
        self.leaf: Block | None = None
        self.item: tuple[int, int] | None = None
        self.links: list[list[Inline]] = []  # the inlines before each open link
        self.link_tags: list[dict[str, str]] = []
        self.inline_end = 0

    def parse(self) -> list[Block]:
        text = self.text
        masked, events = events_of(text)
        self.surplus = surplus = _surplus_bytes(masked)
        for event, span in events:
            start, end = span["start"], span["end"]
            if surplus:
                start -= bisect_left(surplus, start)
                end -= bisect_left(surplus, end)
            if type(event) is str:
                if event != "Rule":
                    self._inline(Inline("break", start, end, " "))
            elif (data := event.get("Text")) is not None:
                self._text(start, end, text[start:end] if len(data) == end - start else data)
            elif "End" in event:
                self._end(start, end)
            elif (data := event.get("Start")) is not None:
                tag, details = (data, None) if type(data) is str else data.popitem()
                self._start(tag, details, start, end, events)
            elif "Code" in event:
                self._inline(Inline("code", start, end, event["Code"].replace(_SPACE_IN_TARGET, " ")))
            else:
                self._inline(Inline("html", start, end, text[start:end]))
        return self.blocks

    def _add(self, block: Block) -> Block:
        block.depth, block.in_quote = len(self.open), "BlockQuote" in self.open
        block.item, self.item = self.item, None
        self.blocks.append(block)
        return block

    def _extend_leaf(self, start: int, end: int) -> Block:
        # A tight list item has no paragraph of its own, so the first inline opens one.
        if self.leaf is None:
            self.leaf = self._add(Block("paragraph", start, end))
            self.leaf.depth -= self.open[-1:] == ["Paragraph"]
        if end > self.leaf.end:
            self.leaf.end = end
        return self.leaf

    def _inline(self, inline: Inline) -> None:
        self._extend_leaf(inline.start, inline.end).inlines.append(inline)
        self.inline_end = inline.end

    def _text(self, start: int, end: int, value: str) -> None:
        inlines = self._extend_leaf(start, end).inlines
        self.inline_end = end
        if inlines and (last := inlines[-1]).kind == "text" and last.end == start:
            # The parser cuts text at signs such as `_`; a word must stay whole. The bound keeps it linear.
            is_verbatim = len(last.value) == start - last.start and len(value) == end - start
            if is_verbatim and len(last.value) < 4096:
                start, value = last.start, inlines.pop().value + value
        inlines.append(Inline("text", start, end, value))

    def _start(self, tag: str, details: Any, start: int, end: int, events: Iterator[Any]) -> None:
        if tag in _INLINE_TAGS:
            leaf = self._extend_leaf(start, end)
            if details:
                self.links.append(leaf.inlines)
                self.link_tags.append(details)
                leaf.inlines = []
                self.inline_end = start + (2 if tag == "Image" else 1)
        else:
            self.leaf = None
            if tag == "BlockQuote":
                if quoted := read_quoted_block(self.text, start, end, self.open.count(tag) + 1):
                    self._quotation(quoted, start, events)
                    return
            elif tag in ("CodeBlock", "HtmlBlock"):
                written = self.text[start:end].strip() if tag == "HtmlBlock" else ""
                is_comment = written.startswith("<!--") and written.endswith("-->")
                self._add(Block("comment" if is_comment else "code", start, end))
                _skip(events)
                return
            else:
                self._start_block(tag, details, start, end)
        self.open.append(tag)
        # A list and its item are one level; a paragraph is none.
        if len(self.open) > MAX_DEPTH and sum(t not in ("List", "Paragraph") for t in self.open) > MAX_DEPTH:
            raise TooDeep(start)

    def _start_block(self, tag: str, details: Any, start: int, end: int) -> None:
        if tag == "TableCell":
            self.leaf = Block("cell", start, end)
            self.blocks[-1].children[-1].children.append(self.leaf)
        elif tag == "Item":
            self.item = start, end
        elif tag == "Heading":
            self.leaf = self._add(Block("heading", start, end, level=int(details["level"][1])))
        elif tag == "Table":
            self._add(Block("table", start, end, alignments=tuple(details)))
        elif tag in ("TableHead", "TableRow"):
            self.blocks[-1].children.append(Block("row", start, end))

    def _end(self, start: int, end: int) -> None:
        tag = self.open.pop()
        if tag not in _INLINE_TAGS:
            self.leaf = self.item = None
            return
        if tag in ("Link", "Image"):
            leaf, details = self._extend_leaf(start, end), self.link_tags.pop()
            children, leaf.inlines = tuple(leaf.inlines), self.links.pop()
            target = details["dest_url"].replace(_SPACE_IN_TARGET, " ")
            link = Inline("link", start, end, target, children, self.inline_end, details["title"])
            if tag == "Image":
                link.kind = "image"
            elif details["link_type"] == "Autolink":
                link.kind = "autolink"
            elif details["link_type"] == "Email":
                link = Inline("html", start, end, target)
            elif self.text.startswith("[]", end):  # the parser leaves the end of `[name][]` out
                link.end += 2
            leaf.inlines.append(link)
        self.inline_end = end

    def _quotation(self, quoted: QuotedBlock, start: int, events: Iterator[Any]) -> None:
        self._add(Block("quotation", start, quoted.end, quoted=quoted))
        end = _skip(events)
        end -= bisect_left(self.surplus, end)
        # Prose right below the attribution belongs to the block quote in CommonMark, but not to the quotation.
        if self.text[quoted.end : end].strip():
            rest = parse_blocks(self.text[quoted.end : end])
            self.blocks.extend(_shifted(block, quoted.end) for block in rest if block.kind == "paragraph")


def _skip(events: Iterator[Any]) -> int:
    """Pass the events of the block that has just started, and return the byte at which it ends."""
    depth = 1
    while depth:
        event, span = next(events)
        depth += 0 if isinstance(event, str) else ("Start" in event) - ("End" in event)
    return int(span["end"])


def _shifted(block: Block, by: int) -> Block:
    def shift(inline: Inline) -> Inline:
        children = tuple(map(shift, inline.children))
        return replace(inline, start=inline.start + by, end=inline.end + by, tail=inline.tail + by, children=children)

    return Block("paragraph", block.start + by, block.end + by, list(map(shift, block.inlines)))
