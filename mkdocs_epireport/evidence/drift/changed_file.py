"""Following cited lines, definitions and quotations from one version of a file to another."""

import re
from collections.abc import Sequence
from functools import cached_property

from mkdocs_epireport.evidence.drift.line_map import LineMap
from mkdocs_epireport.evidence.drift.results import DriftResult
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.locating import locate
from mkdocs_epireport.evidence.matching import Place, SourceText
from mkdocs_epireport.evidence.symbols.naming import find_named
from mkdocs_epireport.model.citations import Citation, Lines, extent

_SHOWN_LINES = 40


class ChangedFile:
    """Each method takes a citation that is verified in `old`."""

    def __init__(self, old: SourceText, new: SourceText, new_path: str, new_commit: str) -> None:
        self._old = old
        self._new = new
        self._path = new_path
        self._commit = new_commit

    @cached_property
    def _lines(self) -> LineMap:
        return LineMap(self._old, self._new)

    def follow_lines(self, cited: Citation) -> DriftResult:
        text, carried = self._old.within(cited.ranges).text, self._carry(cited.ranges)
        if carried and _words(self._new, carried) == _words(self._old, cited.ranges):
            return _stands(cited, cited._replace(path=self._path, ranges=carried))
        places = self._elsewhere(text, (extent(cited.ranges),))
        if len(places) == 1:
            return _stands(cited, cited._replace(path=self._path, ranges=(places[0].lines,)))
        return self._changed(cited, self._lines.carry(extent(cited.ranges)), places)

    def follow_name(self, cited: Citation) -> DriftResult:
        """A definition or a section is where it was for as long as it is in its file."""
        now = cited._replace(path=self._path)
        found = find_named(now, self._new, self._commit[:7])
        if isinstance(found, Fault):
            return _lost_name(found, now)
        if _words(self._new, found.ranges) == _words(self._old, self._old_ranges(cited)):
            return _stands(cited, now)
        return self._showing(now, extent(found.ranges))

    def follow_quotation(self, cited: Citation, quoted: str) -> DriftResult:
        old_ranges = self._old_ranges(cited)
        [was] = _find(quoted, self._old, old_ranges)
        now = cited._replace(path=self._path)
        if cited.is_named:
            found = find_named(now, self._new, self._commit[:7])
            if isinstance(found, Fault):
                return _lost_name(found, now)
            ranges = found.ranges
        else:
            ranges = self._carry(cited.ranges)
        places = _find(quoted, self._new, ranges) if ranges or not old_ranges else []
        if not places and cited.ranges:
            ranges, places = (), self._elsewhere(quoted, was.pieces)
        if len(places) != 1:
            return self._changed(cited, self._lines.carry(was.lines), places)
        [place] = places
        if not cited.is_named:
            now = now._replace(ranges=ranges if len(ranges) > 1 else (place.lines,))
        if _words(self._new, place.lain_on(ranges)) != _words(self._old, was.lain_on(old_ranges)):
            return self._showing(now, place.lines, "its words are there, on lines that differ")._replace(
                still_verifies=True
            )
        as_written = self._new.holds(cited.ranges) and len(_find(quoted, self._new, cited.ranges)) == 1
        is_in_place = cited.is_named or (as_written and place.lines == was.lines)
        return DriftResult("unchanged" if is_in_place and self._path == cited.path else "moved", now)

    def _old_ranges(self, cited: Citation) -> tuple[Lines, ...]:
        found = find_named(cited, self._old, "the pin") if cited.is_named else cited
        assert not isinstance(found, Fault), "it is verified there"
        return found.ranges

    def _carry(self, ranges: Sequence[Lines]) -> tuple[Lines, ...]:
        return tuple(lines for lines in (self._lines.carry(each) for each in ranges) if lines)

    def _elsewhere(self, text: str, old_lines: Sequence[Lines]) -> list[Place]:
        """Away from its lines it is the same passage only if those are whole, and there was no other like it."""
        if len(_find(text, self._old, ())) != 1:
            return []
        words = _words(self._old, old_lines)
        return [place for place in _find(text, self._new, ()) if _words(self._new, place.pieces) == words]

    def _changed(self, cited: Citation, lines: Lines | None, places: list[Place]) -> DriftResult:
        if lines is None and not places:
            return DriftResult("gone", note="its lines were deleted")
        lines = lines or places[0].lines
        starts = ", ".join(str(place.lines[0]) for place in places)
        now = cited._replace(path=self._path, ranges=() if cited.is_named else (lines,))
        return self._showing(now, lines, f"it is now ambiguous: it starts at lines {starts}" if places else None)

    def _showing(self, now: Citation, lines: Lines, note: str | None = None) -> DriftResult:
        first, last = lines
        shown = [line.rstrip() for line in self._new.lines[first - 1 : min(last, first - 1 + _SHOWN_LINES)]]
        return DriftResult("changed", now, note, "\n".join(shown + ["…"] * (last - first >= _SHOWN_LINES)), first)


def _stands(cited: Citation, now: Citation) -> DriftResult:
    return DriftResult("unchanged" if now == cited else "moved", now)


def _lost_name(fault: Fault, now: Citation) -> DriftResult:
    if fault.status == "ambiguous":
        return DriftResult("changed", now, fault.reason)
    return DriftResult("unverified" if fault.status == "unverified" else "gone", note=fault.reason)


def _find(quoted: str, text: SourceText, ranges: Sequence[Lines]) -> list[Place]:
    found = locate([quoted], lambda: [text], ranges)
    return found.places if found else []


def _words(text: SourceText, ranges: Sequence[Lines]) -> list[str]:
    """Its words and signs, whitespace aside."""
    return re.findall(r"\w+|\S", text.within(ranges).text)
