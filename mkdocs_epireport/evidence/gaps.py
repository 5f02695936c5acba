"""Finding a quotation that leaves text out, with `[...]` in its place."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mkdocs_epireport.evidence.matching import MAX_PLACES, Place, SourceText, SqueezedText
from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.results import Gap
from mkdocs_epireport.model.wording import shorten, squeeze

MAX_LINES = 200
MAX_GAPS = 100

# A formatter may escape the brackets.
_MARK = r"\\?\[(?:\.\.\.|…)\\?\]"
_GAP = re.compile(rf"(?<!\S){_MARK}(?:\s++{_MARK})*+(?![^\s.,;:!?])")
_OTHER_MARK = re.compile(r"(?:(?://|#) ?)?[\[(<]? ?(?:\.\.\.|…) ?[\])>]?")
_MAX_STEPS = 200_000


def find_with_gaps(text: SourceText, quoted: str, ranges: Sequence[Lines]) -> list[Place]:
    marks, pieces = list(_GAP.finditer(quoted)), _pieces(quoted)
    if not pieces or not 0 < len(marks) <= MAX_GAPS:
        return []
    haystack = text.within(ranges)
    passages = _shortest_passages([piece.words for piece in pieces], haystack)
    return [_place(text, haystack, quoted, marks, dict(zip(pieces, offsets, strict=True))) for offsets in passages]


def with_gap_marks(quoted: str) -> str:
    """With the mark of a gap in place of other ways to write one, such as `(…)` or `// ...`."""
    return _OTHER_MARK.sub(" [...] ", quoted)


def why_not_found(text: SourceText, quoted: str, ranges: Sequence[Lines]) -> tuple[str, str | None] | None:
    """Of a quotation with gaps: the cause, and the piece that is not there if that is it."""
    pieces, haystack = _pieces(quoted), text.within(ranges).text
    if not _GAP.search(quoted):
        return None
    if not pieces or len(_GAP.findall(quoted)) > MAX_GAPS:
        return f"a quotation has some text, and at most {MAX_GAPS} gaps", None
    if lost := next((piece for piece in pieces if piece.words not in haystack), None):
        return f"the piece '{shorten(lost.words, 60)}' is not there", lost.written
    if next(_passages([piece.words for piece in pieces], haystack), None):
        return f"its pieces do not lie within {MAX_LINES} lines: make it two quotations", None
    return "its pieces are there, but not in this order", None


class _Piece(NamedTuple):
    start: int  # in the quotation
    written: str
    words: str


def _pieces(quoted: str) -> list[_Piece]:
    bounds = [0, *(offset for mark in _GAP.finditer(quoted) for offset in mark.span()), len(quoted)]
    stretches = ((start, quoted[start:end]) for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    return [_Piece(start, written, squeeze(written)) for start, written in stretches if written.strip()]


def _place(
    text: SourceText, haystack: SqueezedText, quoted: str, marks: list[re.Match[str]], offsets: dict[_Piece, int]
) -> Place:
    numbers: list[int | None] = [None] * (quoted.count("\n") + 1)
    lines: list[Lines] = []
    gaps = {mark.end(): Gap(*mark.span()) for mark in marks}  # one before or after all the text has no size
    end = 0
    for piece, offset in offsets.items():
        row = quoted.count("\n", 0, piece.start)
        first, before = haystack.line_at(offset), lines[-1][1] if lines else 0
        if lines:
            words = len(haystack.text[end:offset].split())
            gaps[piece.start] = gaps[piece.start]._replace(lines=max(first - before - 1, 0), words=words)
        for index, number in enumerate(text.line_numbers(haystack, offset, piece.written.rstrip()), row):
            numbers[index] = numbers[index] or (number if number and number > before else None)
        end = offset + len(piece.words)
        lines.append((first, haystack.line_at(end - 1)))
    return Place((lines[0][0], lines[-1][1]), lambda: tuple(numbers), tuple(lines), tuple(gaps.values()))


def _shortest_passages(pieces: Sequence[str], text: SqueezedText) -> list[tuple[int, ...]]:
    """The passages of the fewest lines that hold the pieces in order. Each is the offsets of its pieces."""
    shortest: list[tuple[int, ...]] = []
    fewest = MAX_LINES
    for step, offsets in enumerate(_passages(pieces, text.text)):
        lines = text.line_at(offsets[-1] + len(pieces[-1]) - 1) - text.line_at(offsets[0]) + 1
        if step * len(pieces) > _MAX_STEPS:  # so common that no one place can be vouched for
            return [*shortest, offsets][-MAX_PLACES:] if shortest else []
        if lines < fewest:
            shortest, fewest = [], lines
        if lines == fewest and len(shortest) < MAX_PLACES:
            shortest.append(offsets)
    return shortest


def _passages(pieces: Sequence[str], text: str) -> Iterator[tuple[int, ...]]:
    """Each that holds no shorter one: forward to its earliest end, then back to its latest start."""
    start = 0
    while True:
        end = start
        for piece in pieces:
            if (found := text.find(piece, end)) < 0:
                return
            end = found + len(piece)
        offsets = []
        for piece in reversed(pieces):
            end = text.rfind(piece, start, end)
            offsets.append(end)
        yield tuple(reversed(offsets))
        start = end + 1
