"""The lines of a span for a terminal, with the span underlined."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import inert, without_credentials

_WIDTH = 100  # characters of a line that are shown
_LEAD = 30  # of those, how many stand before the span in a line that is cut
_MAX_LINES = 3


def underlined(at: Span, lines: Sequence[str]) -> Iterator[str]:
    """Nothing for a span that stands for a whole file. Of a long span, only the first and the last line."""
    last = at.end_line - 1 if at.end_column == 1 and at.end_line > at.line else at.end_line
    if at == Span(at.file) or last > len(lines):
        return
    is_long = last - at.line >= _MAX_LINES
    margin = " " * len(str(last))
    for number in (at.line, last) if is_long else range(at.line, last + 1):
        line = lines[number - 1].rstrip()
        start = at.column - 1 if number == at.line else len(line) - len(line.lstrip())
        end = at.end_column - 1 if number == at.end_line else len(line)
        text, marks = _marked(line, start, end)
        if is_long and number == last:
            yield f"  {margin} :"
        yield f"  {number:>{len(margin)}} | {text}"
        yield f"  {margin} | {marks}"


def _marked(line: str, start: int, end: int) -> tuple[str, str]:
    """The part of the line around the span, and the marks to print below it."""
    first = max(min(start - _LEAD, len(line) - _WIDTH), 0) if end > _WIDTH else 0
    last = first + _WIDTH
    line, opening = _masked(line), "…" if first else ""

    def shown(stop: int) -> str:
        return inert(opening + line[first : min(stop, last)].replace("\t", "    "))

    indent = _columns(shown(start))
    return shown(last) + "…" * (len(line) > last), " " * indent + "^" * max(_columns(shown(end)) - indent, 1)


def _masked(line: str) -> str:
    """With stars for the credentials of a URL, so that no column shifts."""

    def mask(url: re.Match[str]) -> str:
        hidden = len(url[0]) - len(without_credentials(url[0]))
        return "://" + "*" * hidden + url[0][3 + hidden :]

    return re.sub(r"://[^/\s]*", mask, line)


def _columns(text: str) -> int:
    """A terminal gives two columns to a wide character, and none to a combining one."""
    visible = (sign for sign in text if unicodedata.category(sign) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in visible)
