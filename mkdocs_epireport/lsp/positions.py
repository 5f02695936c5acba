"""Converting between spans and the editor's positions.

A `Span` counts lines as git does and columns in code points. An editor also ends a line at a lone carriage return,
and counts columns in the code units of an agreed encoding.
"""

import re
from bisect import bisect_right

from lsprotocol import types

from mkdocs_epireport.model.spans import Span

BOM = "\ufeff"

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}  # with the bytes of a unit
_LINE_END = re.compile(r"\r\n?|\n")


class Positions:
    """Converts places in one text between spans, the editor's positions, and offsets into `text`."""

    def __init__(self, path: str, text: str, encoding: str) -> None:
        self.path = path
        self.text = text
        self.newline = found[0] if (found := _LINE_END.search(text)) else "\n"
        self._codec, self._unit = _CODECS[encoding]
        self._git_lines = [1 if text.startswith(BOM) else 0, *map(re.Match.end, re.finditer("\n", text))]
        self._editor_lines = [0, *map(re.Match.end, _LINE_END.finditer(text))]

    def offset(self, position: types.Position) -> int:
        """Return the offset of a position. One past the end of its line, or of the text, gives that end."""
        if position.line >= len(self._editor_lines):
            return len(self.text)
        start = self._editor_lines[position.line]
        end = found.start() if (found := _LINE_END.search(self.text, start)) else len(self.text)
        before = self._encode(start, end)[: position.character * self._unit]
        return start + len(before.decode(self._codec, errors="ignore"))

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._editor_lines, offset) - 1
        return types.Position(line, len(self._encode(self._editor_lines[line], offset)) // self._unit)

    def offsets(self, at: Span) -> tuple[int, int]:
        return self._offset_at(at.line, at.column), self._offset_at(at.end_line, at.end_column)

    def range(self, at: Span) -> types.Range:
        return types.Range(*map(self.position, self.offsets(at)))

    def span(self, start: int, end: int) -> Span:
        return Span(self.path, *self._line_and_column(start), *self._line_and_column(end))

    def _offset_at(self, line: int, column: int) -> int:
        is_in_text = line <= len(self._git_lines)
        return min(self._git_lines[line - 1] + column - 1, len(self.text)) if is_in_text else len(self.text)

    def _line_and_column(self, offset: int) -> tuple[int, int]:
        offset = max(offset, self._git_lines[0])
        line = bisect_right(self._git_lines, offset)
        return line, offset - self._git_lines[line - 1] + 1

    def _encode(self, start: int, end: int) -> bytes:
        return self.text[start:end].encode(self._codec, errors="replace")


def touches(one: Span, other: Span) -> bool:
    """Tell whether two spans overlap or meet, as a cursor at the end of a word meets that word."""
    start = max((one.line, one.column), (other.line, other.column))
    end = min((one.end_line, one.end_column), (other.end_line, other.end_column))
    return one.file == other.file and start <= end
