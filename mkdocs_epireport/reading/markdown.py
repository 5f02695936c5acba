"""Parses Markdown into blocks and inlines with offsets, as MkDocs understands it. It knows nothing of records."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from html import unescape
from operator import attrgetter
from typing import Any, Literal, TypeAlias

import pyromark
from msgspec import Struct, field

from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.text import MAX_DEPTH

_INDENT = re.compile(r"[ \t]*")


SPACE_IN_TARGET = "\ue000"

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
# Where MkDocs' Markdown differs from CommonMark, the parser is shown text of the same length that
# has MkDocs' meaning: an admonition, a tab or a definition holds blocks as a list item does, a tag at
# the start of a line does not swallow the lines below, and a link's target may have spaces.
_SPECIAL_LINE = re.compile(r"\n(?:[ ]*+[!?=:]|(?:#{1,6}+|[-*+])\xa0)")
_CONTAINER = re.compile(r"""\n[ ]*+(?:(?:!!!|\?\?\?\+?) (?=\w)|===[!+]{0,2} (?="))""")
_DEFINITION = re.compile(r"(\n[ ]*+):(?=[ ]{1,3}\S)")
_LEADING_TAG = re.compile(r"\n(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+<(?=[A-Za-z/][\w-]*+(?:[\s>]|/>)|\?|!(?!--))")
_COMMENT = re.compile(r"\n[ ]*+<!--.*?(?:(-->)(?=[ \t]*+(?:\n|\Z))|-->|\Z)", re.DOTALL)
_SPACED_TARGET = re.compile(r"\]\(([^\s()<>\"'`]++(?: [^\s()<>\"'`]+){1,20}\.\w{2,8})(?=[#)])")
# Some keyboards give a no-break space right after a "#".
_NO_BREAK_AFTER_SIGN = re.compile(r"(\n(?:#{1,6}|[-*+]))\xa0")
# Far past the limit: refused before the parser spends memory on every level.
_RUNAWAYS = re.compile(r"\n(?:[ \t]*+(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){1000}"), re.compile(r"\*\*{4000}")

_INLINE_TAGS = frozenset(("Emphasis", "Strong", "Link", "Image"))
_IS_CONTINUATION = bytes(0x80 <= byte < 0xC0 for byte in range(256))
_LONGEST_JOINED = 4096  # keeps the joining of text linear


_URL_OPENING = re.compile(r"https?://")
_URL = re.compile(r"[^\s<>—–…“”‘’„«»‹›\u3001-\u3011\uff01-\uff0f\uff1a-\uff20]*+")
_FINAL_SIGNS = ".,;:!?*'\"\\"
_BRACKETS = {")": "(", "]": "["}
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w++;")


class Inline(Struct, gc=False):
    """A piece of a line. `value` is its text, or the target of a link, whose `](target)` starts at `tail`."""

    kind: Literal["text", "code", "break", "html", "link", "autolink", "image"]
    start: int
    end: int
    value: str
    children: "tuple[Inline, ...]" = ()
    tail: int = 0
    title: str = ""


class Block(Struct, gc=False):
    """A paragraph, a heading, a table or another block. A `verbatim` one is an unparsed part of a block quote."""

    kind: Literal["paragraph", "heading", "table", "row", "cell", "verbatim", "fence", "code", "comment"]
    start: int
    end: int
    inlines: list[Inline] = field(default_factory=list)
    depth: int = 0  # how many lists, items, quotes and footnotes hold it
    quote: tuple[int, int] | None = None  # the innermost block quote that holds it
    item: tuple[int, int] | None = None  # the list item that it opens
    level: int = 0
    children: "Sequence[Block]" = ()
    alignments: tuple[str, ...] = ()


class TooDeep(Exception):
    """The text nests deeper than `MAX_DEPTH` at `offset`."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


# Takes a block quote's start, end and depth, and returns the stretches at its top that are not to be parsed.
FindVerbatim: TypeAlias = Callable[[int, int, int], Sequence[tuple[int, int]]]


def parse_blocks(text: str, find_verbatim: FindVerbatim = lambda *_: ()) -> list[Block]:
    """Parse a text into a flat list of its innermost blocks. Raises TooDeep."""
    return _Parser(text, find_verbatim).parse(text, 0)


def parse_inlines(text: str, start: int, end: int) -> list[Inline]:
    """Parse a stretch of one line. A word is put before it, so that no sign at its start opens a block."""
    first, *others = _Parser(text, lambda *_: ()).parse(f"x {text[start:end]}", start - 2)[0].inlines
    return [Inline("text", start, first.end, text[start : first.end]), *others] if first.end > start else others


def events_of(text: str) -> tuple[str, Iterator[Any]]:
    """Return the text as the parser is shown it, and the parser's events with their ranges in bytes."""
    masked = _mask(text)
    return masked, iter(pyromark.events_with_range(masked, options=_OPTIONS))


def reference_targets(text: str) -> dict[str, str]:
    """Return the target of each reference-style link of a text, by its label with single spaces."""
    tags = (event["Start"] for event, _ in events_of(text)[1] if "Start" in event)
    links = (tag["Link"] for tag in tags if type(tag) is dict and "Link" in tag)
    return {squeeze(link["id"]): link["dest_url"] for link in links if link["id"]}


def _mask(text: str) -> str:
    """Rewrite MkDocs' own syntax as CommonMark of the same length and structure."""

    def container(found: re.Match[str]) -> str:
        indent = found[0][: len(found[0]) - len(found[0].lstrip())]
        return f"{indent}-   ".ljust(len(found[0]), "?")

    text = "\n" + text
    for pattern in _RUNAWAYS:
        if runaway := pattern.search(text):
            raise TooDeep(runaway.start())
    if _SPECIAL_LINE.search(text):
        text = _CONTAINER.sub(container, _DEFINITION.sub(r"\1-", _NO_BREAK_AFTER_SIGN.sub(r"\1 ", text)))
    if "<" in text:
        # A comment with no end, or with text after its end, would hide that text from the checks.
        text = _COMMENT.sub(lambda found: found[0] if found[1] else found[0].replace("<!--", "?!--"), text)
        text = _LEADING_TAG.sub(lambda found: found[0][:-1] + "?", text)
    return _SPACED_TARGET.sub(lambda found: found[0].replace(" ", SPACE_IN_TARGET), text)[1:]


def _surplus_bytes(text: str) -> Sequence[int]:
    """List the offsets of the UTF-8 bytes that start no character, which the parser's ranges count too."""
    flags = b"" if text.isascii() else text.encode().translate(_IS_CONTINUATION)
    return array("I", map(re.Match.start, re.finditer(b"\1", flags)))


class _Parser:
    """Builds blocks and inlines from the parser's events."""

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
        """Parse `piece`, which stands at `shift` in the text. Every word passes this loop, so it makes few calls."""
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
        if self.open[-1] == "Paragraph":
            self.paragraph.depth -= 1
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
        """Open a block, and return the list that takes the inlines which follow, if it has one."""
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
            if kind == "link" and self.text.startswith("[]", end):  # the parser leaves it out of `[name][]`
                end += len("[]")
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
    """Consume the events of the block that has just started."""
    depth = 1
    for event, _ in events:
        if "Start" in event:
            depth += 1
        elif "End" in event and not (depth := depth - 1):
            return


def plain_text(inlines: Sequence[Inline]) -> str:
    """Return the words that a reader sees, with single spaces."""
    return squeeze(inlines[0].value if len(inlines) == 1 and inlines[0].kind == "text" else _words(inlines))


def _words(inlines: Sequence[Inline]) -> str:
    return "".join([each.value if each.kind in ("text", "code") else _word(each) for each in inlines])


def _word(inline: Inline) -> str:
    if inline.kind in ("link", "image"):
        return _words(inline.children)
    return "" if inline.kind == "html" and inline.value.startswith("<!--") else inline.value


def line_starts(text: str, block: Block) -> list[int]:
    """List the offset at which each line of a block starts, after its indentation."""
    breaks = (inline.end for inline in block.inlines if inline.kind == "break")
    return [block.start, *(indent.end() for end in breaks if (indent := _INDENT.match(text, end)))]


def matches_in_text(pattern: re.Pattern[str], text: str, inlines: Sequence[Inline]) -> Iterator[re.Match[str]]:
    """Yield the matches that start in plain text or at a line break, and not in code, a link or a tag."""
    if not inlines:
        return
    for found in pattern.finditer(text, inlines[0].start, inlines[-1].end):
        index = bisect_right(inlines, found.start(), key=attrgetter("start")) - 1
        if inlines[index].kind in ("text", "break") or inlines[index].end <= found.start():
            yield found


def without_escapes(written: str) -> str:
    """Replace the backslash escapes and the entities of Markdown by the characters that they stand for."""
    return _ESCAPE.sub(lambda found: found[1] or unescape(found[0]), written)


def with_bare_urls(text: str, inlines: Sequence[Inline]) -> Sequence[Inline]:
    """Give each bare URL an `autolink` of its own. The parser knows none, and cuts one at each escape and `__`."""
    if not inlines or text.find("://", inlines[0].start, inlines[-1].end) < 0:
        return inlines
    found: list[Inline] = []
    reached = 0  # the end of the last URL
    for index, inline in enumerate(inlines):
        if inline.kind != "text":
            found.append(inline)
            continue
        start = max(inline.start, reached)
        while opening := _URL_OPENING.search(text, start, inline.end):
            url = _without_final_signs(text[opening.start() : _end_of_url(text, opening.end(), inlines, index)])
            reached = max(opening.start() + len(url), opening.end())
            found.append(Inline("text", start, opening.start(), text[start : opening.start()]))
            if reached > opening.end():
                found.append(Inline("autolink", opening.start(), reached, without_escapes(url)))
            start = reached
        if start < inline.end:
            found.append(Inline("text", start, inline.end, text[start : inline.end]))
    return found


def _end_of_url(text: str, start: int, inlines: Sequence[Inline], index: int) -> int:
    """Find the end of the URL that goes on at `start`, in `inlines[index]`.

    Emphasis that opens inside the URL is a part of it. The end of emphasis around the URL is its end too.
    """
    opened = ""  # the signs of emphasis that have opened inside the URL
    while True:
        inline = inlines[index]
        rest = _URL.match(text, max(start, inline.start), inline.end)
        if rest and rest.end() < inline.end:
            return rest.end()
        index += 1
        following = inlines[index] if index < len(inlines) and inlines[index].kind == "text" else None
        if opened and text.startswith(opened, inline.end):
            end, opened = inline.end + len(opened), ""
        else:
            end = inline.end
        if following is None or _is_ending_entity(text, following):
            return end
        signs = text[end : following.start].removesuffix("\\")
        if signs and (opened or not text[following.start].isalnum()):
            return end
        opened = opened or signs


def _is_ending_entity(text: str, inline: Inline) -> bool:
    """Tell whether an inline is an entity such as `&nbsp;` or `&quot;`, for a character that ends a URL."""
    is_entity = text[inline.start] == "&" and len(inline.value) < inline.end - inline.start
    return is_entity and (inline.value in _FINAL_SIGNS or not _URL.fullmatch(inline.value))


def _without_final_signs(url: str) -> str:
    """Drop the punctuation of the sentence. A bracket stays if it closes one of the URL's own."""
    unmatched = {closing: url.count(closing) - url.count(opening) for closing, opening in _BRACKETS.items()}
    end = len(url)
    while url[end - 1] in _FINAL_SIGNS or unmatched.get(url[end - 1], 0) > 0:
        end -= 1
        if url[end] in unmatched:
            unmatched[url[end]] -= 1
    return url[:end]
