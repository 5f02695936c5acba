"""Finding the lines of a file that a search matches."""

from collections.abc import Iterator

import regex

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.searching.errors import seconds_until
from mkdocs_epireport.model.wording import shorten

_SHOWN_WIDTH = 200


class SearchedFile:
    """The lines of a source file, without their endings, as one text that a pattern can run through."""

    def __init__(self, source: SourceText) -> None:
        self.is_binary = source.is_binary
        self.is_fully_decoded = source.is_fully_decoded
        lines = [] if source.is_binary else source.lines
        self._has_lines = bool(lines)
        # To git and the forges, a file whose lines end in CR alone is one line. `^` and `$` must still match in it.
        self._is_one_line = len(lines) == 1
        self._text = "\n".join(lines).replace("\r\n", "\n").removesuffix("\r")
        if self._is_one_line:
            self._text = self._text.replace("\r", "\n")

    def hits(self, pattern: regex.Pattern[str], deadline: float) -> Iterator[tuple[int, int]]:
        """Yield the number of each line that matches, and the offset of its first match. Raises TimeoutError."""
        text, start, number = self._text, 0, 1
        while self._has_lines and (found := pattern.search(text, start, timeout=seconds_until(deadline))):
            number += text.count("\n", start, found.start())
            yield 1 if self._is_one_line else number, found.start()
            start, number = text.find("\n", found.start()) + 1, number + 1
            if not start:
                break

    def line_at(self, offset: int) -> str:
        """Return the line around an offset. Of a long line, only the part near the offset."""
        start, end = self._text.rfind("\n", 0, offset) + 1, self._text.find("\n", offset)
        line, column = self._text[start : end if end >= 0 else None], offset - start
        if len(line) > _SHOWN_WIDTH and column > _SHOWN_WIDTH // 2:
            line = "…" + line[column - _SHOWN_WIDTH // 4 :]
        return shorten(line[: 4 * _SHOWN_WIDTH].strip(), _SHOWN_WIDTH)
