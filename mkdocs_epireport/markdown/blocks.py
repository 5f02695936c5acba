"""The blocks and inlines of Markdown, with their offsets in characters. Structs, since they are quick to make."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Literal

from msgspec import Struct, field

from mkdocs_epireport.model.wording import squeeze

_INDENT = re.compile(r"[ \t]*")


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
    """A `verbatim` one is a part of a block quote that was not parsed."""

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


def plain_text(inlines: Sequence[Inline]) -> str:
    """The words that a reader sees."""
    return squeeze(inlines[0].value if len(inlines) == 1 and inlines[0].kind == "text" else _words(inlines))


def _words(inlines: Sequence[Inline]) -> str:
    return "".join([each.value if each.kind in ("text", "code") else _word(each) for each in inlines])


def _word(inline: Inline) -> str:
    if inline.kind in ("link", "image"):
        return _words(inline.children)
    return "" if inline.kind == "html" and inline.value.startswith("<!--") else inline.value


def line_starts(text: str, block: Block) -> list[int]:
    breaks = (inline.end for inline in block.inlines if inline.kind == "break")
    return [block.start, *(indent.end() for end in breaks if (indent := _INDENT.match(text, end)))]


def matches_in_text(pattern: re.Pattern[str], text: str, inlines: Sequence[Inline]) -> Iterator[re.Match[str]]:
    """Those that start in the words of these inlines, or at a line break: not in code, a link or a tag."""
    for found in pattern.finditer(text, inlines[0].start, inlines[-1].end) if inlines else ():
        index = bisect_right(inlines, found.start(), key=attrgetter("start")) - 1
        if inlines[index].kind in ("text", "break") or inlines[index].end <= found.start():
            yield found
