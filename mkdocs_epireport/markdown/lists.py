"""Lists as CommonMark reads them, rewritten so that MkDocs' Markdown gives them the same shape.

That converter needs four spaces for what an item holds, and blank lines where a forge needs none.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from mkdocs_epireport.markdown.events import TooDeep, events_of

_BULLET = re.compile(r"(?m)^ *(?:[-*+]|\d{1,9}[.)]) ")
_BLOCKS = {"BlockQuote", "CodeBlock", "Heading", "HtmlBlock", "List", "Paragraph", "Table"}
_INDENT = 4


class _Item(NamedTuple):
    """By the indices of lines."""

    lines: range
    blocks: list[int]  # where those start that it holds below its first line
    is_nested: bool


def with_mkdocs_lists(text: str) -> str:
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
    return "\n".join("\n" * (index in gaps) + " " * shifts[index] + line for index, line in enumerate(lines))


def _items(text: str) -> Iterator[_Item]:
    """The items of a list come in order, each after those that it holds."""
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
