"""Where the lines of a file have gone in another version of it."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.git.process import run_git
from mkdocs_epireport.git.scratch import without_configuration
from mkdocs_epireport.model.citations import Lines

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_DIFF = ("diff", "--no-index", "--text", "--diff-algorithm=histogram", "-U0")


class _Hunk(NamedTuple):
    old: range
    new: range


class LineMap:
    def __init__(self, old: SourceText, new: SourceText) -> None:
        self._hunks = [] if old.lines == new.lines else _hunks(old, new)

    def carry(self, lines: Lines) -> Lines | None:
        """A replaced line goes to all that replaces it. None if the lines were deleted outright."""
        first, last = self._places(lines[0]).start, self._places(lines[1]).stop - 1
        return (first, last) if first <= last else None

    def _places(self, number: int) -> range:
        shift = 0
        for old, new in self._hunks:
            if number in old and len(old) != len(new):
                return new
            if number < old.stop:
                break
            shift = new.stop - old.stop
        return range(number + shift, number + shift + 1)


def _hunks(old: SourceText, new: SourceText) -> list[_Hunk]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in (("old", old), ("new", new)):
            # Matching folds whitespace, so a line that was only indented is the same line.
            Path(scratch, name).write_bytes("".join(f"{line.strip()}\n" for line in text.lines).encode())
        output = run_git(["-C", scratch, *_DIFF, "old", "new"], without_configuration(Path(scratch)), statuses=(0, 1))
    return [_Hunk(_span(*found[:2]), _span(*found[2:])) for found in _HUNK.findall(output)]


def _span(start: bytes, length: bytes) -> range:
    """Git gives an empty span by the line before it."""
    first = int(start) + (length == b"0")
    return range(first, first + int(length or 1))
