"""A verified quotation as it is shown: the source's own lines, with marks where the quotation leaves text out."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from mkdocs_epireport.evidence.matching import WORD_EDGE, Place, SourceText
from mkdocs_epireport.evidence.scanning import closed_text
from mkdocs_epireport.model.citations import Position
from mkdocs_epireport.model.results import Gap, LeadIn, Part, QuotedPassage

_GAP_MARK = "[...]"
# What is shown of the unquoted text after a cut, and before one.
_SIGNS = regex.compile(r"\W{0,40}"), regex.compile(r"\W{0,40}", regex.REVERSE)
_WORDS = (
    regex.compile(f".{{0,200}}{WORD_EDGE.pattern}", WORD_EDGE.flags),
    regex.compile(f"{WORD_EDGE.pattern}.{{0,200}}", WORD_EDGE.flags | regex.REVERSE),
)


# The limits of a lead-in.
_MAX_CHARACTERS = 8000
_MAX_OF_LINE = 400


def passage_at(place: Place, text: SourceText, path: str, *, shows_source: bool) -> QuotedPassage:
    """Make the passage that shows a quotation at its place in a file.

    Without `shows_source`, only the signs next to a cut are taken from the rest of a partly quoted line.
    """
    passage = _PassageBuilder(text.lines, path, shows_source)
    stretches = list(_stretches(place, text.lines))
    passage.open_line(stretches[0][0])
    passage.add_quoted(*stretches[0])
    for (_, previous_end), (start, end) in pairwise(stretches):
        passage.add_gap(previous_end, start)
        passage.add_quoted(start, end)
    passage.close_line(stretches[-1][1])
    before = [Gap()] if place.has_gap_before else []
    after = [Gap()] if place.has_gap_after else []
    return QuotedPassage(tuple(passage.parts), tuple(passage.numbers), (*before, *passage.gaps, *after))


def _stretches(place: Place, lines: list[str]) -> Iterator[tuple[Position, Position]]:
    """Yield the start and the end of each piece, split where it passes from one cited range to the next."""
    jumps = [(last, first) for last, first in pairwise(place.haystack.numbers) if first > last + 1]
    for start, end in place.positions():
        for last, first in jumps:
            if start.line <= last and first <= end.line:
                yield start, Position(last, len(lines[last - 1]))
                start = Position(first, 0)
        yield start, end


class _PassageBuilder:
    """Collects the parts, line numbers and gaps of a passage, from its start to its end."""

    def __init__(self, lines: list[str], path: str, shows_source: bool) -> None:
        self.parts: list[Part] = []
        self.numbers: list[int | None] = []
        self.gaps: list[Gap] = []
        self._lines = lines
        self._path = path
        self._after_cut, self._before_cut = _WORDS if shows_source else _SIGNS

    def open_line(self, start: Position) -> None:
        """Begin a line with its indentation, and with what is shown of its text before `start`."""
        before = self._lines[start.line - 1][: start.column]
        rest = before.lstrip()
        shown = _matched(self._before_cut, rest)
        self.numbers.append(start.line)
        self._add(Part("space", _indentation(before)))
        self._add(Part("unquoted", shown if shown == rest else f"…{shown}"))

    def close_line(self, end: Position) -> None:
        """End a line with what is shown of its text after `end`."""
        rest = self._lines[end.line - 1][end.column :].rstrip()
        shown = _matched(self._after_cut, rest)
        self._add(Part("unquoted", shown if shown == rest else f"{shown}…"))

    def add_quoted(self, start: Position, end: Position) -> None:
        quoted = "\n".join(line.rstrip() for line in self._between(start, end))
        self.numbers += range(start.line + 1, end.line + 1)
        self._add(Part("quoted", quoted, lead_in(self._lines, self._path, start, end)))

    def add_gap(self, start: Position, end: Position) -> None:
        left_out = self._between(start, end)
        gap = Gap(max(end.line - start.line - 1, 0), sum(len(line.split()) for line in left_out))
        mark = Part("gap", _GAP_MARK, gap=gap)
        self.gaps.append(gap)
        if start.line == end.line:
            self._add_within_line(left_out[0], mark)
            return
        self.close_line(start)
        self.numbers.append(None)
        self._add(Part("space", "\n" + _indentation(self._lines[end.line - 1])))
        self._add(mark)
        self._add(Part("space", "\n"))
        self.open_line(end)

    def _add_within_line(self, left_out: str, mark: Part) -> None:
        head = _matched(self._after_cut, left_out)
        tail = _matched(self._before_cut, left_out[len(head) :])
        self._add(Part("space" if head.isspace() else "unquoted", head))
        if head + tail != left_out:
            self._add(mark)
        self._add(Part("space" if tail.isspace() else "unquoted", tail))

    def _add(self, part: Part) -> None:
        if part.text:  # a browser would take a carriage return for the end of a line
            self.parts.append(part._replace(text=part.text.replace("\r", " ")))

    def _between(self, start: Position, end: Position) -> list[str]:
        lines = self._lines[start.line - 1 : end.line]
        lines[-1] = lines[-1][: end.column]
        lines[0] = lines[0][start.column :]
        return lines


def _matched(pattern: regex.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def lead_in(lines: list[str], path: str, start: Position, end: Position) -> LeadIn:
    """Return the text that decides how the stretch from `start` to `end` is highlighted.

    That is the text from the start of any string or comment that is open there, and the rest of the last line.
    """
    closed = closed_text(path)
    above = "\n".join([*lines[: start.line - 1], ""])
    if closed and (skipped := closed.match(above)):
        above = above[skipped.end() :]
    if len(above) > _MAX_CHARACTERS:
        above = above[:_MAX_OF_LINE].partition("\n")[0] + "\n" if closed else ""
    before, after = lines[start.line - 1][: start.column], lines[end.line - 1][end.column :]
    return LeadIn(above + before[-_MAX_OF_LINE:], after[:_MAX_OF_LINE])
