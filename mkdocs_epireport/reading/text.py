"""Decodes a file of the records, and turns offsets in its text into spans."""

import re
import sys
from bisect import bisect_right
from collections.abc import Callable
from typing import TypeAlias

from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.spans import Span

MAX_DEPTH = 64

# The span in its file of a stretch of some text, from its start and its end in that text.
Locate: TypeAlias = Callable[[int, int], Span]


def salvage(data: bytes) -> str:
    """Return the ASCII text of a file in any encoding, which is enough to see what it was meant to declare."""
    return data.replace(b"\0", b"").decode("ascii", "ignore").replace("\r\n", "\n").replace("\r", "\n")


class Text:
    """A decoded file. Every line of `content` ends in `\\n`, while spans count lines as git does. Raises Unreadable."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        if b"\0" in data:
            raise Unreadable(Span(path), "not UTF-8: it looks like UTF-16", "save it as UTF-8")
        try:
            text = data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            at = Span.point(path, error.object.count(b"\n", 0, error.start) + 1)
            message = f"not UTF-8: it has the byte 0x{error.object[error.start]:02x}"
            raise Unreadable(at, message, "save it as UTF-8") from error
        self._line_starts = [0, *map(re.Match.end, re.finditer("\n", text)), sys.maxsize]
        self.content = text.replace("\r", "\n")

    def locator(self, shift: int = 0) -> Locate:
        """Make a function that gives the span for offsets in `content[shift:]`."""
        path, starts, make = self.path, self._line_starts, tuple.__new__  # twice as quick as calling Span

        def locate(start: int, end: int) -> Span:
            start, end = start + shift, end + shift
            first = bisect_right(starts, start)
            last = first if end < starts[first] else bisect_right(starts, end)
            return make(Span, (path, first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1))

        return locate

    def rest_of_line(self, start: int) -> Span:
        end = self.content.find("\n", start)
        return self.locator()(start, len(self.content) if end < 0 else end)
