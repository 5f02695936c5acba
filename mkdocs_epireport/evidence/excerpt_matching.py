"""Finding an excerpt in a source file: whole lines, in order, and nested as they are there.

The reader sees the author's copy, so only what cannot change its meaning may differ: blank lines, the width of
indentation, spacing outside strings, and the numbers, markers and gaps that people add.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import unquote

from mkdocs_epireport.evidence.matching import MAX_PLACES, Place, SourceText
from mkdocs_epireport.model.citations import Lines, extent

_MAX_STEPS = 100_000  # lines compared, for one excerpt
_TAB = 4
_ANY_WIDTH = 10**9

_SPACING = re.compile(r"""("(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|`[^`]*+`?)|\s++""")
_DOTS = r"(?:\.{3,}+|…|\. \. \.|\[(?:\.\.\.|…)\]|\((?:\.\.\.|…)\))"
_GAP = re.compile(rf"(?://[/!]?|\#+|--|;+|%+|/\*+|\(\*|\{{-|\{{/\*|<!--|\*)? ?{_DOTS} ?(?:\*/\}}?|\*\)|-\}}|-->)?")
_NUMBER = r"[ ]*+@?L?(?P<number>\d{1,7}+)(?: ?[:|│]|\.(?!\S)|(?!\S))"
# A bare arrow could be an operator, so it is a marker only at the margin, or where it stands apart from the code.
_MARKER = r"\s*+(?:@(?:audit(?:-\w+)? ?)?+[-=]*+>++|@\d(?=\s)|[👉➡→]\ufe0f?|[-=]*+>++(?=\s\s))|[-=]*+>++(?=\s)"
_ADDED = re.compile(rf"(?P<before>{_MARKER})?(?P<gutter>{_NUMBER})?(?P<after>{_MARKER})?(?P<space>\s*+)")
_FINAL_MARKER = re.compile(r"(?<=\s)(?:(?://|#) {0,4})?(?:<{1,9}+[-=]*+ ?@(?:audit)?|<-{2,}+|@audit|[👈⬅←]\ufe0f?)$")
_FILE_NAME = re.compile(
    r"\W*?(?:(?:file(?: ?name)?|path|source|in):? )?[`\[]?(?:\.?/)?(?P<name>[\w.@+][^\s`:\]]*+)\W*+", re.I
)
_URL_LINE = re.compile(r"[^\w:]*+(?:(?:file|source|see|from|link): ?<?)?https?://\S++\W*+", re.IGNORECASE)
_FILE_AT_COMMIT = re.compile(r"[0-9a-fA-F]{40}/\S|=\w{0,2}[0-9a-fA-F]{40}")  # in the path, or in the query
_OF_A_DIFF = ("+", "@@ ", "--- a/")
# Such a line may stand to the left of a block without ending it: a comment, or the end of a long signature.
_ENDS_NO_BLOCK = ("#", "//", "/*", "*", ")", "]", "{")

Cause: TypeAlias = Literal["text", "not-next", "order", "number", "nesting", "elsewhere", "too-common"]
_Widths: TypeAlias = tuple[int, int]  # the least and the most that an indentation can be


class Difference(NamedTuple):
    """The first line at which an excerpt departs from its file."""

    cause: Cause
    position: int  # among the lines of the excerpt
    lines: Lines | None  # of the file: the one that stands there or, for `elsewhere`, those of the whole excerpt


class _Row(NamedTuple):
    """A line of an excerpt, without what its author has added."""

    position: int  # among the lines of the excerpt
    code: str
    widths: _Widths  # of its indentation, which a marker makes uncertain
    number: re.Match[str] | None = None
    follows_gap: bool = False
    is_marked: bool = False


class _File:
    """The lines of a file that are not blank, indexed by their code."""

    def __init__(self, text: SourceText) -> None:
        self.numbers = [number for number, line in enumerate(text.lines, 1) if line.strip()]
        lines = [text.lines[number - 1] for number in self.numbers]
        self.codes = list(map(_code, lines))
        self.depths = list(map(_indentation, lines))
        self.indices: dict[str, list[int]] = defaultdict(list)
        for index, code in enumerate(self.codes):
            self.indices[code].append(index)
        self.block_end = cache(self._block_end)

    def _block_end(self, opener: int) -> int | None:
        """Find the first line after the block that a line opens. None if it opens none."""
        depth, codes, depths = self.depths[opener], self.codes, self.depths
        below = range(opener + 1, len(codes))
        end = next((i for i in below if depths[i] <= depth and not codes[i].startswith(_ENDS_NO_BLOCK)), len(codes))
        return end if any(each > depth for each in depths[opener + 1 : end]) else None


_indexed = lru_cache(maxsize=32)(_File)  # one file has many excerpts


def _code(line: str) -> str:
    """Normalise a line of code: strip it, and give it single spaces outside its strings."""
    line = line.strip()
    return line if line.isprintable() and "  " not in line else _SPACING.sub(lambda found: found[1] or " ", line)


def _indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(_TAB))


class Copy:
    """The text of a fenced block, read as a copy of some lines of one file.

    A line that the file has as it is written counts as code, whatever it looks like. A copy that is `renumbered`
    may have any line numbers, as it does in another version of its file.
    """

    def __init__(self, written: str, path: str, text: SourceText, *, renumbered: bool = False) -> None:
        self.lines = written.split("\n")
        self.difference: Difference | None = None  # after a search: the latest one that any place has
        self._text, self._file, self._path, self._renumbered = text, _indexed(text), path, renumbered
        self._rows: list[_Row] = []
        self._blank_rows: list[_Row] = []  # those with only a line number
        self._name: re.Match[str] | None = None
        self._name_position = 0
        self._ends_with_gap = False
        self._progress = (-1, False)
        self._steps = 0
        filled = [position for position, line in enumerate(self.lines) if line.strip()]
        for position in filled:
            self._read(position, is_outer=position in (filled[0], filled[-1]))

    def _read(self, position: int, *, is_outer: bool) -> None:
        line, known = self.lines[position], self._file.indices
        code, width = _code(line), _indentation(line)
        row = _Row(position, code, (width, width))
        if code not in known:
            if is_outer and self._is_link(code):
                return
            if not (self._rows or self._name) and (name := self._file_name(line)):
                self._name, self._name_position = name, position
                return
            row = _without_additions(position, line)
        if _GAP.fullmatch(row.code):
            self._ends_with_gap = True
        elif row.code:
            self._rows.append(row._replace(follows_gap=self._ends_with_gap))
            self._ends_with_gap = False
        elif row.number:
            self._blank_rows.append(row)

    def _is_link(self, code: str) -> bool:
        """Tell whether a line is only a link to the source. Any other URL may be data that the file does not have."""
        return bool(_URL_LINE.fullmatch(code) and (_FILE_AT_COMMIT.search(code) or self._path in unquote(code)))

    def _file_name(self, line: str) -> re.Match[str] | None:
        found = _FILE_NAME.fullmatch(line) if len(line) < len(self._path) + 100 else None
        return found if found and f"/{self._path}".endswith(f"/{found['name']}") else None

    @property
    def is_of_file(self) -> bool:
        """Whether most of its lines are in the file, and it is no diff. Brackets alone are in any file."""
        known = self._file.indices
        others = [row.code for row in self._rows if row.code not in known]
        if any(code.startswith(_OF_A_DIFF) or (code[0] == "-" and code.lstrip("- ") in known) for code in others):
            return False
        worded = [row.code in known for row in self._rows if re.search(r"\w", row.code)]
        return 2 * len(others) < len(self._rows) and 2 * sum(worded) >= len(worded) > 0

    def with_code(self, lines: Sequence[tuple[int, str]]) -> str | None:
        """Write the copy with these lines of a file as its code. None if that would lose a marker or a number."""
        if not self._rows or any(row.is_marked or row.number for row in self._rows):
            return None
        code: list[str] = []
        for index, (number, line) in enumerate(lines):
            if index and number != lines[index - 1][0] + 1:
                code.append(line[: len(line) - len(line.lstrip())] + "...")
            code.append(line)
        above, below = self.lines[: self._rows[0].position], self.lines[self._rows[-1].position + 1 :]
        return "\n".join([*above, textwrap.dedent("\n".join(code)), *below])

    def at_link(self, ranges: Sequence[Lines]) -> Place | None:
        """Find the copy in its file, at a place that overlaps any linked lines.

        If there is no such place, `difference` says why.
        """
        matched = next(self._matches(ranges), None)
        return self._place(matched) if matched else None

    def places(self, ranges: Sequence[Lines]) -> list[Place]:
        """Find every place at which the file has the copy.

        With `ranges`, find just one place inside them, and prefer one that reaches their end.
        """
        if not ranges:
            return [self._place(matched) for matched in islice(self._matches(()), MAX_PLACES)]
        matched = self._inside(extent(ranges))
        return [self._place(matched)] if matched else []

    def rewritten(self, lines: Lines, path: str) -> str | None:
        """Write the copy with the numbers that its lines have at this place, and with this name for its file."""
        if (matched := self._inside(lines)) is None:
            return None
        written = list(self.lines)
        numbers = {row.position: self._file.numbers[index] for row, index in zip(self._rows, matched, strict=True)}
        for row in self._blank_rows:
            nearest = min(self._rows, key=lambda each: abs(each.position - row.position)).position
            numbers[row.position] = numbers[nearest] + row.position - nearest
        for row in (*self._rows, *self._blank_rows):
            if found := row.number:
                written[row.position] = _replaced(found, "number", str(numbers[row.position]))
        if self._name and not f"/{path}".endswith(f"/{self._name['name']}"):
            written[self._name_position] = _replaced(self._name, "name", path)
        return "\n".join(written)

    def _inside(self, lines: Lines) -> Sequence[int] | None:
        to_the_end = next(self._matches([(lines[1], lines[1])], lines), None)
        return to_the_end or next(self._matches([lines], lines), None)

    def _matches(self, linked: Sequence[Lines], bounds: Lines | None = None) -> Iterator[Sequence[int]]:
        """Yield, for each line at which the copy can start, the file's line for each row. The nearest come first."""
        if not self._rows:
            return
        numbers, (low, high) = self._file.numbers, bounds or (1, len(self._text.lines))
        starts = [index for index in self._file.indices.get(self._rows[0].code, ()) if low <= numbers[index] <= high]
        starts.sort(key=lambda index: min((abs(numbers[index] - first) for first, _ in linked), default=0))
        if not starts:
            self._note("text", 0, None)
        # Line numbers either push the code to the right, or stand in a column of one width.
        layouts = (False, True) if any(row.number for row in self._rows) else (False,)
        self._steps = 0
        for start in starts:
            found = (self._match_from(start, linked, high, in_column) for in_column in layouts)
            if matched := next(filter(None, found), None):
                yield matched

    def _match_from(self, start: int, linked: Sequence[Lines], last: int, in_column: bool) -> Sequence[int] | None:
        """Match the rows from one line on, depth first: after a gap, each later line with that code is tried."""
        numbers = self._file.numbers
        matched: list[int] = []
        waiting: list[tuple[int, int, Mapping[int, _Widths]]] = [(0, start, {})]
        tried = set()
        while waiting:
            done, index, levels = waiting.pop()
            self._steps += 1
            if self._steps > _MAX_STEPS:
                self.difference = Difference("too-common", self._rows[0].position, None)
                return None
            if numbers[index] > last or (state := (done, index, *levels.items())) in tried:
                continue
            tried.add(state)
            del matched[done:]
            if (widened := self._with_row(matched, index, levels, in_column)) is None:
                continue
            matched.append(index)
            if len(matched) < len(self._rows):
                following = self._following(matched)
                self._steps += len(following)
                waiting += [(done + 1, each, widened) for each in reversed(following)]
            elif self._is_at(matched, linked):
                return matched
        return None

    def _with_row(
        self, matched: Sequence[int], index: int, levels: Mapping[int, _Widths], in_column: bool
    ) -> Mapping[int, _Widths] | None:
        """Check the next row against a line that has its code. Return the `levels` with it, or None if it differs.

        `levels` has, for each indentation in the file, the widths that the copy's can have.
        """
        row, depth = self._rows[len(matched)], self._file.depths[index]
        if row.number and not self._renumbered and int(row.number["number"]) != self._file.numbers[index]:
            self._note("number", len(matched), index)
            return None
        gutter = len(row.number["gutter"]) if row.number and in_column else 0
        least, most = (width + gutter for width in row.widths)
        # A paste starts at the first word, and a marker is typed over any number of spaces.
        if depth and (not matched or (row.is_marked and self._has_sibling_below(len(matched), index))):
            most = _ANY_WIDTH
        known_least, known_most = levels.get(depth, (least, most))
        widened = {**levels, depth: (max(least, known_least), min(most, known_most))}
        if not _is_in_order(widened) or (row.follows_gap and self._has_left_block(matched, index)):
            self._note("nesting", len(matched), index)
            return None
        return widened

    def _has_sibling_below(self, done: int, index: int) -> bool:
        """Tell whether the next row is a line of the same depth, and so shows how deep this one is."""
        below, depths = self._rows[done + 1 : done + 2], self._file.depths[index : index + 2]
        return bool(below) and not (below[0].follows_gap or below[0].is_marked) and depths[:1] == depths[1:]

    def _has_left_block(self, matched: Sequence[int], index: int) -> bool:
        """Tell whether a gap hides the end of a block that the copy shows this line to be in."""
        depth = self._file.depths[index]
        for above in reversed(matched):
            if self._file.depths[above] < depth:
                if end := self._file.block_end(above):
                    return end <= index
                depth = self._file.depths[above]
        return False

    def _following(self, matched: Sequence[int]) -> list[int]:
        """List the lines of the file that the next row can be."""
        row, below = self._rows[len(matched)], matched[-1] + 1
        has_next, is_known = below < len(self._file.codes), row.code in self._file.indices
        if row.follows_gap:
            found = [index for index in self._file.indices.get(row.code, ()) if index >= below]
        else:
            found = [below] if has_next and self._file.codes[below] == row.code else []
        if not found and (row.follows_gap or not has_next):
            self._note("order" if is_known else "text", len(matched), None)
        elif not found:
            self._note("not-next" if is_known else "text", len(matched), below)
        return found

    def _is_at(self, matched: Sequence[int], linked: Sequence[Lines]) -> bool:
        """Tell whether a whole match overlaps the linked lines, and has its blank lines where their numbers say."""
        first, last = self._file.numbers[matched[0]], self._file.numbers[matched[-1]]
        if not self._renumbered:
            for row in self._blank_rows:
                number = int(row.number["number"]) if row.number else 0
                if not 0 < number <= len(self._text.lines) or self._text.lines[number - 1].strip():
                    self.difference = Difference("text", row.position, None)
                    return False
        if not linked or any(start <= last and first <= end for start, end in linked):
            return True
        if self._progress < (len(matched), True):
            self._progress = len(matched), True
            self.difference = Difference("elsewhere", self._rows[0].position, (first, last))
        return False

    def _note(self, cause: Cause, done: int, index: int | None) -> None:
        """Record a difference, if this attempt has matched more of the copy than any before it.

        A line with the right code and another fault counts as more than a line with the wrong code.
        """
        if (progress := (done, cause in ("number", "nesting"))) > self._progress:
            number = None if index is None else self._file.numbers[index]
            self._progress = progress
            self.difference = Difference(cause, self._rows[done].position, (number, number) if number else None)

    def _place(self, matched: Sequence[int]) -> Place:
        pieces: list[Lines] = []
        for done, index in enumerate(matched):
            number = self._file.numbers[index]
            is_next = done and index == matched[done - 1] + 1
            pieces.append((pieces.pop()[0] if is_next else number, number))
        spans, start = [], 0
        for piece in pieces:
            end = start + len(self._text.within([piece]).text)
            spans.append((start, end))
            start = end + 1
        return Place(self._text.within(pieces), tuple(spans), self._rows[0].follows_gap, self._ends_with_gap)


def _without_additions(position: int, line: str) -> _Row:
    """Split a line of an excerpt into its code, and the line number and markers that its author added."""
    added = _ADDED.match(line)
    assert added, "it may be empty"
    code, final_markers = _FINAL_MARKER.subn("", line[added.end() :].rstrip())
    markers, width = (added["before"] or "") + (added["after"] or ""), len(added["space"].expandtabs(_TAB))
    # A marker stands in the place of spaces, or is put before them, perhaps with one of its own.
    widths = (
        (max(width + _indentation(markers) - 1, 0), width + len(markers.expandtabs(_TAB)))
        if markers
        else (width, width)
    )
    return _Row(
        position, _code(code), widths, added if added["number"] else None, is_marked=bool(markers or final_markers)
    )


def _is_in_order(levels: Mapping[int, _Widths]) -> bool:
    """Tell whether each indentation of the file can have one width in the copy, a deeper one a greater."""
    width = -1
    for _, (least, most) in sorted(levels.items()):
        width = max(width + 1, least)
        if width > most:
            return False
    return True


def _replaced(found: re.Match[str], group: str, text: str) -> str:
    return found.string[: found.start(group)] + text + found.string[found.end(group) :]
