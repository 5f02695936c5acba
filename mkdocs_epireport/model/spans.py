"""Places in the files of a site, and edits to them."""

from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of a file, up to but without its end. With a file alone, it is that file's start.

    `file` is relative to the folder of `mkdocs.yml`. Lines end at a line feed, as in git. Columns count code
    points from 1, and a byte order mark is not one of them.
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
    """Text as its file has it, character for character."""

    text: str
    at: Span

    def span(self, start: int, end: int) -> Span:
        """Of `text[start:end]`."""
        return Span(self.at.file, *self._place(start), *self._place(end))

    def _place(self, offset: int) -> tuple[int, int]:
        breaks = self.text.count("\n", 0, offset) if self.at.line < self.at.end_line else 0
        return self.at.line + breaks, offset - self.text.rindex("\n", 0, offset) if breaks else self.at.column + offset


class Edit(NamedTuple):
    """New text for a span."""

    at: Span
    text: str
