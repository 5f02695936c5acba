"""Finding a quotation that leaves text out, with `[...]` in its place."""

import re
from collections.abc import Iterator, Sequence

from mkdocs_epireport.evidence.matching import MAX_PLACES, Place, SourceText, SqueezedText
from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.wording import shorten, squeeze

MAX_LINES = 200
MAX_GAPS = 100

# A formatter may escape the brackets.
_MARK = r"\\?\[(?:\.\.\.|…)\\?\]"
_GAP = re.compile(rf"(?<!\S){_MARK}(?:\s++{_MARK})*+(?![^\s.,;:!?])")
_OTHER_MARK = re.compile(r"(?:(?://|#) ?)?[\[(<]? ?(?:\.\.\.|…) ?[\])>]?")
_MAX_STEPS = 200_000


def find_with_gaps(text: SourceText, quoted: str, ranges: Sequence[Lines]) -> list[Place]:
    written = _GAP.split(quoted)
    pieces = [squeeze(piece) for piece in written if piece.strip()]
    if not pieces or not 0 < len(written) - 1 <= MAX_GAPS:
        return []
    haystack = text.within(ranges)
    return [
        Place(
            haystack,
            tuple((offset, offset + len(piece)) for offset, piece in zip(offsets, pieces, strict=True)),
            has_gap_before=not written[0].strip(),
            has_gap_after=not written[-1].strip(),
        )
        for offsets in _shortest_passages(pieces, haystack)
    ]


def with_gap_marks(quoted: str) -> str:
    """Put the mark of a gap in place of other ways to write one, such as `(…)` or `// ...`."""
    return _OTHER_MARK.sub(" [...] ", quoted)


def why_not_found(text: SourceText, quoted: str, ranges: Sequence[Lines]) -> tuple[str, str | None] | None:
    """Explain a quotation with gaps that was not found: the cause, and the piece that is not there if that is it."""
    written, haystack = _GAP.split(quoted), text.within(ranges)
    if len(written) == 1:
        return None
    pieces = [piece for piece in written if piece.strip()]
    if not pieces or len(written) - 1 > MAX_GAPS:
        return f"a quotation has some text, and at most {MAX_GAPS} gaps", None
    for piece in pieces:
        if next(haystack.word_offsets(squeeze(piece)), None) is None:
            return f"the piece '{shorten(squeeze(piece), 60)}' is not there", piece
    if next(_passages([squeeze(piece) for piece in pieces], haystack), None):
        return f"its pieces do not lie within {MAX_LINES} lines: make it two quotations", None
    return "its pieces are there, but not in this order", None


def _shortest_passages(pieces: Sequence[str], text: SqueezedText) -> list[tuple[int, ...]]:
    """Find the passages of the fewest lines that hold the pieces in order. Each is the offsets of its pieces."""
    shortest: list[tuple[int, ...]] = []
    fewest = MAX_LINES
    for step, offsets in enumerate(_passages(pieces, text)):
        lines = text.line_at(offsets[-1] + len(pieces[-1]) - 1) - text.line_at(offsets[0]) + 1
        if step * len(pieces) > _MAX_STEPS:  # so common that no one place can be vouched for
            return [*shortest, offsets][-MAX_PLACES:] if shortest else []
        if lines < fewest:
            shortest, fewest = [], lines
        if lines == fewest and len(shortest) < MAX_PLACES:
            shortest.append(offsets)
    return shortest


def _passages(pieces: Sequence[str], text: SqueezedText) -> Iterator[tuple[int, ...]]:
    """Yield each passage that holds no shorter one, by going forward to its earliest end and back to its start."""
    start = 0
    while True:
        end = start
        for piece in pieces:
            if (found := next(text.word_offsets(piece, end), None)) is None:
                return
            end = found + len(piece)
        offsets = []
        for piece in reversed(pieces):
            end = text.last_word_offset(piece, end)
            offsets.append(end)
        yield tuple(reversed(offsets))
        start = end + 1
