"""Where the lines of a file have gone in another version of it."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.git.diffs import diff_lines
from mkdocs_epireport.model.citations import Lines


class _Replacement(NamedTuple):
    old: range
    new: range


class LineMap:
    def __init__(self, old: SourceText, new: SourceText) -> None:
        self._replacements = [] if old.lines == new.lines else list(_replacements(old, new))

    def carry(self, lines: Lines) -> Lines | None:
        """Return the new numbers of some old lines, or None if they were deleted.

        A replaced line goes to all that replaces it.
        """
        first, last = self._places(lines[0]).start, self._places(lines[1]).stop - 1
        return (first, last) if first <= last else None

    def _places(self, number: int) -> range:
        shift = 0
        for old, new in self._replacements:
            if number in old and len(old) != len(new):
                return new
            if number < old.stop:
                break
            shift = new.stop - old.stop
        return range(number + shift, number + shift + 1)


def _replacements(old: SourceText, new: SourceText) -> Iterator[_Replacement]:
    # A line that only has other spaces is still the same line.
    old_words, new_words = (["".join(line.split()) for line in text.lines] for text in (old, new))
    [hunks] = diff_lines([(old_words, new_words)])
    for hunk in hunks:
        old_first, new_first = max(hunk.old_first, 1), max(hunk.new_first, 1)  # git starts an empty file at 0
        for is_context, run in groupby((line[0] for line in hunk.lines), key=lambda sign: sign == " "):
            signs = list(run)
            old_lines = range(old_first, old_first + len(signs) - signs.count("+"))
            new_lines = range(new_first, new_first + len(signs) - signs.count("-"))
            if not is_context:
                yield _Replacement(old_lines, new_lines)
            old_first, new_first = old_lines.stop, new_lines.stop
