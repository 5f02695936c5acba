"""Places in the files of a site, and edits to them."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of a file, up to but not including its end. `Span(file)` is the start of that file.

    `file` is relative to the folder of `mkdocs.yml`. Lines end at a line feed, as in git. Columns count code points
    from 1, and a byte order mark is not one of them.
    """

    file: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1

    @classmethod
    def point(cls, file: str, line: int, column: int = 1) -> "Span":
        return cls(file, line, column, line, column)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Written(NamedTuple):
    """A piece of a file's text, character for character, with its span."""

    text: str
    at: Span

    def span(self, start: int, end: int) -> Span:
        """Return the span of `text[start:end]` in the file."""
        return self.locator()(start, end)

    def locator(self) -> Callable[[int, int], Span]:
        """Return a function that does what `span` does, but finds the line breaks only once."""
        file, line, column, end_line, _ = self.at
        starts = [1 - column, *(found.end() for found in re.finditer("\n", self.text if line < end_line else ""))]

        def place(offset: int) -> tuple[int, int]:
            below = bisect_right(starts, offset) - 1
            return line + below, offset - starts[below] + 1

        return lambda start, end: Span(file, *place(start), *place(end))


class Edit(NamedTuple):
    """New text for a span."""

    at: Span
    text: str
