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


class Edit(NamedTuple):
    """New text for a span."""

    at: Span
    text: str
