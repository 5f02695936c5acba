"""Finding a quotation that leaves text out, with `[...]` in its place."""

import re
from collections.abc import Iterator, Sequence

from mkdocs_epireport.evidence.matching import SqueezedText

MAX_LINES = 200
MAX_GAPS = 100

GAP = re.compile(r"(?<!\S)\[(?:\.\.\.|…)\](?![^\s.,;:!?])")

_MAX_STEPS = 200_000


def shortest_passages(pieces: Sequence[str], text: SqueezedText, limit: int) -> list[tuple[int, ...]]:
    """The passages of the fewest lines that hold the pieces in order. Each is the offsets of its pieces."""
    shortest: list[tuple[int, ...]] = []
    fewest = MAX_LINES
    for step, offsets in enumerate(_passages(pieces, text.text)):
        lines = text.line_at(offsets[-1] + len(pieces[-1]) - 1) - text.line_at(offsets[0]) + 1
        if step * len(pieces) > _MAX_STEPS:  # so common that no one place can be vouched for
            return [*shortest, offsets][-limit:] if shortest else []
        if lines < fewest:
            shortest, fewest = [], lines
        if lines == fewest and len(shortest) < limit:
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
