"""Finding a quotation in a source file: as it is written, as the content of its fence, or with gaps.

Any run of whitespace matches any other, and a match never starts or ends inside a word.
"""

import difflib
import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, islice
from typing import NamedTuple

import regex
import webencodings

from mkdocs_epireport.model.citations import Lines, Position
from mkdocs_epireport.model.wording import shorten, squeeze

MAX_PLACES = 20
MAX_LINES = 200  # over which a quotation with gaps may spread
MAX_GAPS = 100

_BINARY_TEST_LENGTH = 8000  # git looks that far for a NUL
_PROBES = 8
_HITS_PER_PROBE = 12
_COMPARED_CHARACTERS = 240
_CLOSE = 0.6  # the least share of a text that a close line has
_SHORTEST_RUN = 3  # of characters that two lines do not share by chance
_MAX_WORD = 60

# Chinese, Japanese, Thai and the like have no spaces, so a word may end at any of their characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Tibetan}\p{lb=Ideographic}\p{lb=CJ}\p{lb=Complex_Context}"
_LETTER = rf"[\w--[{_UNSPACED}\p{{Variation_Selector}}]]"
_ESCAPE = r"(?<!\\)(?:\\\\)*\\(?:[abefnrtv0]|x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8})"
# The signs that join two parts of one word, each with the text before and after it: 1.5, 1,000 and can't.
_JOINTS = (
    (r"\d", r"\.", r"\d"),
    (r"(?<![\w,.])\d{1,3}(?:,\d{3}){0,5}", ",", r"\d{3}(?:,\d{3}){0,5}(?!,?\d)"),
    ("[nN]", "['’]", r"[tT]\b"),
)
# It matches, with no text, between two characters of one word.
_INSIDE = rf"(?<={_LETTER})(?={_LETTER})(?<!{_ESCAPE})" + "".join(
    f"|(?={sign}{after})(?<={before})|(?<={before}{sign})(?={after})" for before, sign, after in _JOINTS
)
_INSIDE_A_WORD = regex.compile(_INSIDE, regex.VERSION1)
WORD_EDGE = regex.compile(f"(?!{_INSIDE})", regex.VERSION1)

# The mark of a gap. A formatter may escape its brackets.
_MARK = r"\\?\[(?:\.\.\.|…)\\?\]"
_GAP = re.compile(rf"(?<!\S){_MARK}(?:\s++{_MARK})*+(?![^\s.,;:!?])")
_OTHER_MARK = re.compile(r"(?:(?://|#) ?)?[\[(<]? ?(?:\.\.\.|…) ?[\])>]?")
_MAX_STEPS = 200_000


class CutWord(NamedTuple):
    """A word of the source inside which a quotation starts or ends."""

    word: str
    line: int
    is_at_start: bool  # of the quotation, and not at its end


class SqueezedText:
    """Some lines of a file as one string with single spaces, which can tell where each of its characters stood."""

    def __init__(self, lines: Sequence[str], numbers: Sequence[int]) -> None:
        self.numbers = numbers
        # No loop of our own, since every line of every quoted file passes here.
        squeezed = list(map(" ".join, map(str.split, lines)))
        self._numbers = list(compress(numbers, squeezed))
        self._lines = list(compress(lines, squeezed))
        written = list(filter(None, squeezed))
        self._starts = list(accumulate(map((1).__add__, map(len, written)), initial=0))
        self.text = " ".join(written)

    def offsets(self, needle: str) -> Iterator[int]:
        """Yield every occurrence, also those that overlap or cut a word."""
        offset = self.text.find(needle) if needle else -1
        while offset >= 0:
            yield offset
            offset = self.text.find(needle, offset + 1)

    def word_offsets(self, needle: str, start: int = 0) -> Iterator[int]:
        """Yield the occurrences from `start` on that cut no word."""
        while needle and (offset := self.text.find(needle, start)) >= 0:
            if self._cut(offset, len(needle)) is None:
                yield offset
            edge = WORD_EDGE.search(self.text, offset + 1)
            start = edge.start() if edge else len(self.text)

    def last_word_offset(self, needle: str, end: int) -> int:
        """Find the last occurrence before `end` that cuts no word. There must be one."""
        offset = self.text.rindex(needle, 0, end)
        while self._cut(offset, len(needle)) is not None:
            offset = self.text.rindex(needle, 0, offset + len(needle) - 1)
        return offset

    def cut_word(self, needle: str) -> CutWord | None:
        """Find the word in which the first occurrence begins or ends."""
        offset = self.text.find(needle)
        if offset < 0 or (cut := self._cut(offset, len(needle))) is None:
            return None
        start = end = cut
        while cut - start < _MAX_WORD and _INSIDE_A_WORD.match(self.text, start):
            start -= 1
        while end - cut < _MAX_WORD and _INSIDE_A_WORD.match(self.text, end):
            end += 1
        return CutWord(self.text[start:end], self.line_at(cut), is_at_start=cut == offset)

    def _cut(self, offset: int, length: int) -> int | None:
        """Return that end of a stretch of the text which lies inside a word, if one does."""
        return next((end for end in (offset, offset + length) if _INSIDE_A_WORD.match(self.text, end)), None)

    def line_at(self, offset: int) -> int:
        """Return the number of the line in which an offset of `text` stood."""
        return self._numbers[bisect_right(self._starts, offset) - 1]

    def position_at(self, offset: int) -> Position:
        """Tell where a character other than a space stands in the file."""
        index = bisect_right(self._starts, offset) - 1
        line, before = self._lines[index], self.text[self._starts[index] : offset]
        from_its_word = line.split(None, before.count(" "))[-1]
        return Position(self._numbers[index], len(line) - len(from_its_word) + len(before.rpartition(" ")[2]))


class Place(NamedTuple):
    """Where a quotation stands in a file."""

    haystack: SqueezedText
    spans: tuple[tuple[int, int], ...]  # the start and the end in `haystack` of each piece between its gaps
    has_gap_before: bool = False
    has_gap_after: bool = False

    @property
    def pieces(self) -> tuple[Lines, ...]:
        """The lines of each piece."""
        return tuple((self.haystack.line_at(start), self.haystack.line_at(end - 1)) for start, end in self.spans)

    @property
    def lines(self) -> Lines:
        """The first and the last line of the whole quotation."""
        return self.haystack.line_at(self.spans[0][0]), self.haystack.line_at(self.spans[-1][1] - 1)

    def positions(self) -> list[tuple[Position, Position]]:
        """Return where each piece starts in the file, and where the text after it does."""
        at = self.haystack.position_at
        ends = ((at(start), at(end - 1)) for start, end in self.spans)
        return [(first, Position(last.line, last.column + 1)) for first, last in ends]

    def quoted_lines(self, ranges: Sequence[Lines]) -> list[Lines]:
        """Return the lines that are quoted: without those in a gap, and those between the cited ranges."""
        overlaps = ((max(a, c), min(b, d)) for a, b in self.pieces for c, d in ranges or [self.lines])
        return [(first, last) for first, last in dict.fromkeys(overlaps) if first <= last]


class SourceText:
    """The text of a source file, in which quotations and searches alike are matched."""

    def __init__(self, data: bytes) -> None:
        self._text, encoding = webencodings.decode(data, "utf-8")  # a byte order mark has the last word
        self.length = len(self._text)
        self.is_binary = "\0" in self._text[:_BINARY_TEST_LENGTH]
        # Bytes that cannot be decoded become U+FFFD, which a file may also hold in its own right.
        replaced = self._text.count("\ufffd")
        self.is_fully_decoded = not replaced or replaced <= data.count("\ufffd".encode(encoding.name))
        self._without: dict[re.Pattern[str], list[str]] = {}

    @cached_property
    def lines(self) -> list[str]:
        """The lines, which end at a line feed alone, as they do for git."""
        lines = self._text.split("\n")
        return lines if lines[-1] else lines[:-1]

    @cached_property
    def whole(self) -> SqueezedText:
        """The whole file with single spaces."""
        return SqueezedText(self.lines, range(1, len(self.lines) + 1))

    def without(self, signs: re.Pattern[str]) -> list[str]:
        """Return each line with its HTML entities decoded, and with all that `signs` matches removed."""
        if signs not in self._without:
            self._without[signs] = [signs.sub("", html.unescape(line)) for line in self.lines]
        return self._without[signs]

    def holds(self, ranges: Sequence[Lines]) -> bool:
        """Tell whether each range is in order and inside the file."""
        return all(1 <= first <= last <= len(self.lines) for first, last in ranges)

    def within(self, ranges: Sequence[Lines]) -> SqueezedText:
        """Return the text of these ranges with single spaces. With no ranges, return that of the whole file."""
        if not ranges:
            return self.whole
        numbers: list[int] = []
        for first, last in sorted(ranges):
            numbers += range(max(first, numbers[-1] + 1 if numbers else 1), last + 1)
        return SqueezedText([self.lines[number - 1] for number in numbers], numbers)

    def find(self, quoted: str, ranges: Sequence[Lines] = (), *, may_cut_words: bool = False) -> list[Place]:
        """Find where the text stands in the file, or in the given lines. At most MAX_PLACES places are returned."""
        words = quoted.split()
        haystack, needle = self.within(ranges) if ranges else self._near(words), " ".join(words)
        offsets = haystack.offsets(needle) if may_cut_words else haystack.word_offsets(needle)
        return [Place(haystack, ((offset, offset + len(needle)),)) for offset in islice(offsets, MAX_PLACES)]

    def _near(self, words: list[str]) -> SqueezedText:
        """Return just the lines in which the words can stand, with single spaces.

        They are few if one of the words occurs only once in the file.
        """
        text = self._text
        for word in sorted(words, key=len, reverse=True)[:_PROBES]:
            offset = text.find(word)
            if offset >= 0 and text.find(word, offset + 1) < 0:
                before = words.index(word) + 1
                after = len(words) - before + 1
                head, tail = text[:offset].rsplit(None, before), text[offset:].split(None, after)
                start = len(head[0]) if len(head) > before else 0
                end = len(text) - len(tail[-1]) if len(tail) > after else len(text) - 1
                first = text.count("\n", 0, start) + 1
                return self.within([(first, first + text.count("\n", start, end))])
        return self.whole

    def closest(self, quoted: str) -> int | None:
        """Find the line that is most like the first line of the quotation that departs from the file.

        Return None if no line is close to it.
        """
        lines = [line for line in map(squeeze, quoted.split("\n")) if line]
        if not lines:
            return None
        # The longest run of whole lines from the top that the file has.
        kept = bisect_right(range(1, len(lines)), False, key=lambda n: " ".join(lines[:n]) not in self.whole.text)
        wanted = lines[kept][:_COMPARED_CHARACTERS]
        candidates: dict[int, None] = {}
        if head := " ".join(lines[:kept]):
            following = (offset + len(head) + 1 for offset in islice(self.whole.offsets(head), _HITS_PER_PROBE))
            candidates = {self.whole.line_at(offset): None for offset in following if offset < len(self.whole.text)}
        if not candidates:
            words = sorted(dict.fromkeys(re.findall(r"\w{3,}", wanted)), key=len, reverse=True)
            half = len(wanted) // 2
            for probe in [wanted[:half], wanted[half:], *words][:_PROBES]:
                hits = islice(self.whole.offsets(probe), _HITS_PER_PROBE)
                candidates |= dict.fromkeys(map(self.whole.line_at, hits))
        return self._most_alike(wanted, list(candidates), found_before=len(head))

    def _most_alike(self, wanted: str, numbers: list[int], found_before: int) -> int | None:
        """Choose the most similar line that is close. `found_before` counts the quoted characters above `wanted`."""
        matcher = difflib.SequenceMatcher(None, "", wanted, autojunk=False)
        best, best_score = None, 0.0
        for number in numbers:
            line = squeeze(self.lines[number - 1][: 4 * _COMPARED_CHARACTERS])[:_COMPARED_CHARACTERS]
            matcher.set_seq1(line)
            if matcher.quick_ratio() > best_score and (score := matcher.ratio()) > best_score:
                shared = sum(run.size for run in matcher.get_matching_blocks() if run.size >= _SHORTEST_RUN)
                # A rewrapped quotation may have two lines of the source on one of its own.
                compared = min(len(wanted), max(len(line), len(wanted) // 2))
                if found_before + shared >= _CLOSE * (found_before + compared):
                    best, best_score = number, score
        return best


class Located(NamedTuple):
    """The form of a quotation that was found, the reading of the file that has it, and its places there."""

    quoted: str
    text: SourceText
    places: list[Place]


def locate(
    forms: Sequence[str], readings: Callable[[], Iterable[SourceText]], ranges: Sequence[Lines]
) -> Located | None:
    """Find a quotation, as written or else with gaps. A match in one place is preferred to an ambiguous one.

    `forms` are the ways to read the quotation, and `readings` those to read the file, each with the likeliest first.
    """
    for find in (SourceText.find, find_with_gaps):
        ambiguous = None
        for text in readings():
            found = next((Located(form, text, places) for form in forms if (places := find(text, form, ranges))), None)
            if found and len(found.places) == 1:
                return found
            ambiguous = ambiguous or found
        if ambiguous:
            return ambiguous
    return None


def find_with_gaps(text: SourceText, quoted: str, ranges: Sequence[Lines]) -> list[Place]:
    """Find the shortest places that have the pieces of a quotation with gaps, in order."""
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
    """Yield the offsets of the pieces in each shortest stretch of the text that has them all, in order."""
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
