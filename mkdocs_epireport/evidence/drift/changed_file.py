"""Following cited lines, definitions and quotations from one version of a file to another."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.evidence.drift.outcomes import FAILING, DriftResult
from mkdocs_epireport.evidence.drift.same_code import FileVersion
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.matching import Place, SourceText, locate
from mkdocs_epireport.evidence.symbols.lookup import find_named
from mkdocs_epireport.git.diffs import diff_lines
from mkdocs_epireport.model.citations import Citation, Lines, extent

# Finds each place of one text in a file, within these lines if there are any.
Finder: TypeAlias = Callable[[SourceText, Sequence[Lines]], list[Place]]

_SHOWN_LINES = 40
_ALIKE, _UNLIKE = 0.7, 0.3  # shares of words that two passages have in common
_OTHER_LINES = "its words are there, on lines that differ"
_OTHER_NESTING = "its words are there, but are nested differently"
_OTHER_ENDS = "its words are there, but a line on which a range started or ended is not"
_OTHER_PLACE = "its words are there, but among other code"


class ChangedFile:
    """Two versions of a file. Each method takes a citation that is verified in the old one."""

    def __init__(self, old: FileVersion, new: FileVersion, new_commit: str, *, shows_source: bool = False) -> None:
        self._old = old
        self._new = new
        self._commit = new_commit
        self._shows_source = shows_source

    @property
    def new_text(self) -> SourceText:
        return self._new.text

    @cached_property
    def _lines(self) -> "LineMap":
        return LineMap(self._old.text, self._new.text)

    def follow_lines(self, cited: Citation) -> DriftResult:
        was, ranges = tuple(dict.fromkeys(cited.ranges)), self._carry(cited.ranges)
        if not ranges or self._difference(was, ranges) in (_OTHER_LINES, _OTHER_PLACE):
            if one_by_one := self._each_range(cited):
                return one_by_one
            places = self._elsewhere(partial(find_quoted, self._old.text.within(was).text), (extent(was),))
            if len(places) != 1:
                return self._changed(cited, was, places)
            was, ranges = (extent(was),), (places[0].lines,)
        now = cited._replace(path=self._new.path, ranges=ranges)
        if note := self._difference(was, ranges):
            return self._showing(now, ranges, note)
        shaped = tuple(filter(None, map(self._with_blank_lines, was, ranges)))
        if len(shaped) < len(set(cited.ranges)):
            return self._showing(now, ranges, _OTHER_ENDS)
        return _stands(cited, now._replace(ranges=shaped))

    def _each_range(self, cited: Citation) -> DriftResult | None:
        """Follow several ranges one by one. Return None unless all of them stand, in the order that they had."""
        if len(cited.ranges) < 2:
            return None
        parts = [self.follow_lines(cited.with_lines(lines)) for lines in cited.ranges]
        ranges = tuple(part.now.ranges[0] for part in parts if part.now and part.state not in FAILING)
        if len(ranges) < len(parts) or self._old.passage(cited.ranges).words != self._new.passage(ranges).words:
            return None
        return _stands(cited, cited._replace(path=self._new.path, ranges=ranges))

    def _with_blank_lines(self, was: Lines, now: Lines) -> Lines | None:
        """Give a range the blank lines that it had at either end, so that following it back restores it.

        Return None if the new file lacks them.
        """
        old, new = self._old.passage((was,)).lines, self._new.passage((now,)).lines
        if not (old and new):
            return now
        first, last = new[0] - (old[0] - was[0]), new[1] + (was[1] - old[1])
        added = *range(first, new[0]), *range(new[1] + 1, last + 1)
        return (first, last) if all(map(self._new.is_blank, added)) else None

    def follow_name(self, cited: Citation) -> DriftResult:
        """Follow a definition or a section by its name. Other line numbers in the same file do not count as a move."""
        now = cited._replace(path=self._new.path)
        found = find_named(now, self._new.text, self._commit[:7], shows_source=self._shows_source)
        if isinstance(found, Fault):
            return _lost_name(found, now)
        old, new = self._old.passage(self._old_ranges(cited)), self._new.passage(found.ranges)
        if old.words != new.words:
            return self._showing(now, found.ranges)
        if not old.is_nested_like(new):
            return self._showing(now, found.ranges, _OTHER_NESTING)
        return _stands(cited, now)

    def follow_text(self, cited: Citation, find: Finder) -> DriftResult:
        """Follow text that a record repeats, such as a quotation. `find` finds it in either version."""
        old_ranges = self._old_ranges(cited)
        [was] = find(self._old.text, old_ranges)
        old_lines = was.quoted_lines(old_ranges)
        now = cited._replace(path=self._new.path)
        if cited.is_named:
            found = find_named(now, self._new.text, self._commit[:7], shows_source=self._shows_source)
            if isinstance(found, Fault):
                return _lost_name(found, now)
            ranges = found.ranges
        else:
            ranges = self._carry(cited.ranges)
        places = find(self._new.text, ranges) if ranges or not old_ranges else []
        has_strayed = len(places) == 1 and self._difference(old_lines, places[0].quoted_lines(ranges)) == _OTHER_PLACE
        if cited.ranges and (has_strayed or not places) and (others := self._elsewhere(find, was.pieces)):
            ranges, places = (), others
        if len(places) != 1:
            return self._changed(cited, old_lines, places)
        [place] = places
        if len(ranges) > 1 and not cited.is_named:
            now = now._replace(ranges=ranges)
        elif not cited.is_named:
            now = now._replace(ranges=(self._with_margins(cited, find, was.lines, place.lines),))
        if note := self._difference(old_lines, place.quoted_lines(ranges)):
            return self._showing(now, place.quoted_lines(ranges), note)._replace(still_verifies=True)
        as_written = self._new.text.holds(cited.ranges) and len(find(self._new.text, cited.ranges)) == 1
        is_in_place = cited.is_named or (as_written and place.lines == was.lines)
        return DriftResult("unchanged" if is_in_place and self._new.path == cited.path else "moved", now)

    def _with_margins(self, cited: Citation, find: Finder, was: Lines, now: Lines) -> Lines:
        """Give a quotation's new lines the margins that its range had, so that following it back restores the range."""
        first, last = extent(cited.ranges or (was,))
        wider = max(now[0] - (was[0] - first), 1), min(now[1] + (last - was[1]), len(self._new.text.lines))
        return wider if wider == now or len(find(self._new.text, (wider,))) == 1 else now

    def _old_ranges(self, cited: Citation) -> tuple[Lines, ...]:
        found = find_named(cited, self._old.text, "the pin") if cited.is_named else cited
        assert not isinstance(found, Fault), "it is verified there"
        return found.ranges

    def _carry(self, ranges: Sequence[Lines]) -> tuple[Lines, ...]:
        return tuple(dict.fromkeys(filter(None, map(self._lines.carry, ranges))))

    def _difference(self, old_lines: Sequence[Lines], new_lines: Sequence[Lines]) -> str | None:
        """Say why the new lines are not the same code as the old ones, or return None if they are."""
        old, new = self._old.passage(old_lines), self._new.passage(new_lines)
        if old.words != new.words:
            return _OTHER_LINES
        if not old.is_placed_like(new):
            # Lines that the diff keeps have stayed while their neighbours changed. But a diff knows no definitions.
            first, last = extent(new_lines)
            kept = self._lines.carry(extent(old_lines))
            if not (kept and kept[0] <= first and last <= kept[1]) or old.has_changed_definition(new):
                return _OTHER_PLACE
        return None if old.is_nested_like(new) else _OTHER_NESTING

    def _elsewhere(self, find: Finder, old_lines: Sequence[Lines]) -> list[Place]:
        """Find where the new file has these lines whole, apart from copies of them that the old file had too."""
        old = self._old.passage(old_lines)
        places = [each for each in find(self._new.text, ()) if self._new.passage(each.pieces).words == old.words]
        alike = [each for each in places if old.is_placed_like(self._new.passage(each.pieces))]
        twins = find(self._old.text, ())
        if len(twins) == 1:
            return alike or places
        is_told_apart = sum(old.is_placed_like(self._old.passage(each.pieces)) for each in twins) == 1
        return alike if is_told_apart else []

    def _changed(self, cited: Citation, old_lines: Sequence[Lines], places: list[Place]) -> DriftResult:
        ranges = self._successor(old_lines) or tuple(place.lines for place in places[:1])
        if not ranges:
            return DriftResult("gone", note="its lines were deleted")
        starts = ", ".join(str(place.lines[0]) for place in places)
        cites = () if cited.is_named else ranges if len(cited.ranges) > 1 else (extent(ranges),)
        now = cited._replace(path=self._new.path, ranges=cites)
        return self._showing(now, ranges, f"it is now ambiguous: it starts at lines {starts}" if places else None)

    def _successor(self, old_lines: Sequence[Lines]) -> tuple[Lines, ...]:
        """Find the lines that have replaced some changed ones.

        The diff pairs lines by their position. Where that gives other text, and an edited copy was added elsewhere in
        the file, the copy is meant.
        """
        carried, (first, last) = self._carry(old_lines), extent(old_lines)
        if not carried or len(old_lines) > 1 or last - first >= _SHOWN_LINES:
            return carried
        words = self._old.text.within(old_lines).text.split()

        def similarity(lines: Lines) -> float:
            return SequenceMatcher(None, words, self._new.text.within((lines,)).text.split(), autojunk=False).ratio()

        start = self._new.text.closest(self._old.text.lines[first - 1])
        if not start or not self._lines.is_added(start):
            return carried
        copy = start, min(start + last - first, len(self._new.text.lines))
        is_elsewhere = copy[1] < carried[0][0] or copy[0] > carried[0][1]
        return (copy,) if is_elsewhere and similarity(copy) >= _ALIKE and similarity(carried[0]) < _UNLIKE else carried

    def _showing(self, now: Citation, ranges: Sequence[Lines], note: str | None = None) -> DriftResult:
        """Make the result for changed evidence, with the passage as it stands in the new file."""
        first, last = extent(ranges)
        shown = [line.rstrip() for line in self._new.text.lines[first - 1 : min(last, first - 1 + _SHOWN_LINES)]]
        if last - first >= _SHOWN_LINES:
            shown.append("…")
        return DriftResult("changed", now, note, "\n".join(shown), first, tuple(ranges))


def _stands(cited: Citation, now: Citation) -> DriftResult:
    return DriftResult("unchanged" if now == cited else "moved", now)


def _lost_name(fault: Fault, now: Citation) -> DriftResult:
    if fault.status == "ambiguous":
        return DriftResult("changed", now, fault.reason)
    return DriftResult("unverified" if fault.status == "unverified" else "gone", note=fault.reason)


def find_quoted(quoted: str, text: SourceText, ranges: Sequence[Lines]) -> list[Place]:
    """Find the places of a text in a file, by the rules for matching a quotation."""
    found = locate([quoted], lambda: [text], ranges)
    return found.places if found else []


class _Replacement(NamedTuple):
    old: range
    new: range


class LineMap:
    """Maps the line numbers of one version of a file to those of another."""

    def __init__(self, old: SourceText, new: SourceText) -> None:
        self._replacements = [] if old.lines == new.lines else list(_replacements(old, new))

    def carry(self, lines: Lines) -> Lines | None:
        """Return the new numbers of some old lines, or None if they were deleted.

        A replaced line goes to all that replaces it.
        """
        first, last = self._places(lines[0]).start, self._places(lines[1]).stop - 1
        return (first, last) if first <= last else None

    def is_added(self, number: int) -> bool:
        """Tell whether a line of the new version is not one of the old."""
        return any(number in replacement.new for replacement in self._replacements)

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
