"""Finding a quotation in a file. Runs of whitespace are one space on both sides; nothing else is folded."""

import difflib
import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, compress, islice
from typing import NamedTuple

from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.results import Gap
from mkdocs_epireport.model.wording import squeeze

MAX_PLACES = 20

_PROBES = 8
_HITS_PER_PROBE = 12
_COMPARED_CHARACTERS = 240


class SqueezedText:
    """Chosen lines as one squeezed string that remembers where each line starts."""

    def __init__(self, lines: Sequence[str], numbers: Sequence[int]) -> None:
        # No loop of our own, since every line of every quoted file passes here.
        squeezed = list(map(" ".join, map(str.split, lines)))
        self._numbers = list(compress(numbers, squeezed))
        written = list(filter(None, squeezed))
        self._starts = list(accumulate(map((1).__add__, map(len, written)), initial=0))
        self.text = " ".join(written)

    def offsets(self, needle: str) -> Iterator[int]:
        """Every occurrence, overlapping ones too."""
        offset = self.text.find(needle) if needle else -1
        while offset >= 0:
            yield offset
            offset = self.text.find(needle, offset + 1)

    def line_at(self, offset: int) -> int:
        return self._numbers[bisect_right(self._starts, offset) - 1]


class Place(NamedTuple):
    lines: Lines
    numbers: Callable[[], tuple[int | None, ...]]  # the line on which each quoted line starts
    pieces: tuple[Lines, ...]  # the lines of the text between its gaps
    gaps: tuple[Gap, ...] = ()

    def lain_on(self, ranges: Sequence[Lines]) -> list[Lines]:
        """Its lines, without those in its gaps and those between the ranges in which it was found."""
        overlaps = ((max(a, c), min(b, d)) for a, b in self.pieces for c, d in ranges or [self.lines])
        return [(first, last) for first, last in dict.fromkeys(overlaps) if first <= last]


class SourceText:
    def __init__(self, data: bytes) -> None:
        self._text = data.decode("utf-8-sig", errors="replace")
        self._without: dict[re.Pattern[str], list[str]] = {}

    @cached_property
    def lines(self) -> list[str]:
        """They end at a line feed alone, as they do for git."""
        lines = self._text.split("\n")
        return lines if lines[-1] else lines[:-1]

    @cached_property
    def whole(self) -> SqueezedText:
        return SqueezedText(self.lines, range(1, len(self.lines) + 1))

    def without(self, signs: re.Pattern[str]) -> list[str]:
        """Each line with its entities read, and without those signs."""
        if signs not in self._without:
            self._without[signs] = [signs.sub("", html.unescape(line)) for line in self.lines]
        return self._without[signs]

    def holds(self, ranges: Sequence[Lines]) -> bool:
        return all(1 <= first <= last <= len(self.lines) for first, last in ranges)

    def within(self, ranges: Sequence[Lines]) -> SqueezedText:
        if not ranges:
            return self.whole
        numbers: list[int] = []
        for first, last in sorted(ranges):
            numbers += range(max(first, numbers[-1] + 1 if numbers else 1), last + 1)
        return SqueezedText([self.lines[number - 1] for number in numbers], numbers)

    def find(self, quoted: str, ranges: Sequence[Lines] = ()) -> list[Place]:
        """Where the text stands in the file, or in the given lines: at most MAX_PLACES places."""
        words = quoted.split()
        haystack, needle = self.within(ranges) if ranges else self._near(words), " ".join(words)
        return [
            Place(
                lines := (haystack.line_at(offset), haystack.line_at(offset + len(needle) - 1)),
                partial(self.line_numbers, haystack, offset, quoted),
                (lines,),
            )
            for offset in islice(haystack.offsets(needle), MAX_PLACES)
        ]

    def _near(self, words: list[str]) -> SqueezedText:
        """Where one of the words occurs just once, only the text around it can hold them, and need be squeezed."""
        text = self._text
        for word in sorted(words, key=len, reverse=True)[:_PROBES]:
            offset = text.find(word)
            if offset >= 0 and text.find(word, offset + 1) < 0:
                before = words.index(word) + 1
                after = len(words) - before + 1
                head, tail = text[:offset].rsplit(None, before), text[offset:].split(None, after)
                start = len(head[0]) if len(head) > before else 0
                lines = text[start : len(text) - len(tail[-1]) if len(tail) > after else None].split("\n")
                first = text.count("\n", 0, start) + 1
                return SqueezedText(lines, range(first, first + len(lines)))
        return self.whole

    def line_numbers(self, haystack: SqueezedText, offset: int, quoted: str) -> tuple[int | None, ...]:
        """For each line of a text that stands at `offset`."""
        numbers: list[int | None] = []
        last = 0
        for line in map(squeeze, quoted.split("\n")):
            if line:
                number = haystack.line_at(offset)
                numbers.append(number if number > last else None)
                last = haystack.line_at(offset + len(line) - 1)
                offset += len(line) + 1
            elif 0 < last < len(self.lines) and not self.lines[last].strip():
                last += 1
                numbers.append(last)
            else:
                numbers.append(None)
        return tuple(numbers)

    def closest(self, quoted: str) -> int | None:
        """The line most like the place where the quotation first departs from the file."""
        lines = [line for line in map(squeeze, quoted.split("\n")) if line]
        # The longest run of whole lines from the top that the file has.
        kept = bisect_right(range(1, len(lines)), False, key=lambda n: " ".join(lines[:n]) not in self.whole.text)
        wanted = lines[kept][:_COMPARED_CHARACTERS]
        candidates: dict[int, None] = {}
        if kept:
            head = " ".join(lines[:kept])
            following = (offset + len(head) + 1 for offset in islice(self.whole.offsets(head), _HITS_PER_PROBE))
            candidates = {self.whole.line_at(offset): None for offset in following if offset < len(self.whole.text)}
        if not candidates:
            words = sorted(dict.fromkeys(re.findall(r"\w{3,}", wanted)), key=len, reverse=True)
            half = len(wanted) // 2
            for probe in [wanted[:half], wanted[half:], *words][:_PROBES]:
                hits = islice(self.whole.offsets(probe), _HITS_PER_PROBE)
                candidates |= dict.fromkeys(map(self.whole.line_at, hits))
        return self._most_alike(wanted, list(candidates))

    def _most_alike(self, wanted: str, numbers: list[int]) -> int | None:
        matcher = difflib.SequenceMatcher(None, "", wanted, autojunk=False)
        best, best_score = None, 0.0
        for number in numbers:
            matcher.set_seq1(squeeze(self.lines[number - 1][: 4 * _COMPARED_CHARACTERS])[:_COMPARED_CHARACTERS])
            if matcher.quick_ratio() > best_score and (score := matcher.ratio()) > best_score:
                best, best_score = number, score
        return best
