"""A file's bytes as text with positions, or the reason why they cannot be read."""

import re
from bisect import bisect_right

from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.spans import Span

MAX_DEPTH = 64


def salvage(data: bytes) -> str:
    """The ASCII words of a file in any encoding: enough to see what it was meant to declare."""
    return data.replace(b"\0", b"").decode("ascii", "ignore").replace("\r\n", "\n").replace("\r", "\n")


class Text:
    """Every line ends in `\\n` here, while positions count lines as git does."""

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
        self._line_starts = [0, *map(re.Match.end, re.finditer("\n", text))]
        self.content = text.replace("\r", "\n")

    def position(self, offset: int, further: int = 0) -> Span:
        offset += further
        line = bisect_right(self._line_starts, offset)
        return Span.point(self.path, line, offset - self._line_starts[line - 1] + 1)
