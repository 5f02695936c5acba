"""The source's diff of what a record or a report cites, from the commit at which it was last read to the pin."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mkdocs_epireport.evidence.drift.moved_paths import find_renames
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.kinds.base import FileKind
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.kinds.searches import changed_hits
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.git.diffs import diff_lines
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import (
    Cited,
    Evidence,
    FileDiff,
    FileState,
    Hunk,
    Result,
    SourceChanges,
)

MAX_LINES = 200  # of one file's diff on one page

_MAX_LINE_LENGTH = 400
_CONTEXT = 3
_REPLACEMENT = re.compile(r"(?<!-)(-++)(\++)")  # in the signs of a hunk: removed lines, and those in their place


class _Use(NamedTuple):
    """A file, or a part of one, as a piece of evidence cites it."""

    cited: Citation
    kind: FileKind[Any, Any]
    result: Result  # at its stamp if it has one, or else at the pin
    is_stamped: bool

    def lines(self, old: SourceText) -> tuple[Sequence[Lines], Sequence[Lines]]:
        """Return the cited lines in the old version of the file and at the pin, as far as they are known."""
        at_pin = [self.result.lines] if self.result.lines and not self.is_stamped else []
        return self.kind.old_lines(self.cited, self.result, old, is_stamped=self.is_stamped), at_pin


class _File(NamedTuple):
    """A cited file that differs between the two commits, with all of its diff."""

    old_path: str
    path: str
    state: FileState
    old: SourceText
    hunks: Sequence[Hunk] = ()


def source_changes(unit: Unit, evidence: Evidence, pins: Pins) -> Iterator[SourceChanges]:
    """Yield the changes for each line of `REREAD.yaml`, and for each commit that evidence is stamped with."""
    for (source_id, commit), readers in _last_read(unit, evidence).items():
        source = unit.sources.get(source_id)
        if source and source.kind == "git" and evidence.sources[source_id].available:
            yield from _changes_since(commit, source, readers, unit, pins)


def _last_read(unit: Unit, evidence: Evidence) -> dict[tuple[str, str], dict[str, dict[Cited, Result]]]:
    """Group evidence by its source and the commit at which it was last read, and then by its record or report."""
    listed = {entry.name: entry.commits for entry in unit.reread}
    groups: dict[tuple[str, str], dict[str, dict[Cited, Result]]] = defaultdict(dict)
    for name, commits in listed.items():
        for source_id, commit in commits.items():
            groups[source_id, commit][name] = {}
    for item, result in evidence.results():
        if result.citation and result.citation.source:
            source_id, stamp = result.citation.source, unit.stamp_of(result.citation)
            for name in unit.to_reread_for(item.records, item.at):
                if read_at := stamp or listed.get(name, {}).get(source_id):
                    groups[source_id, read_at].setdefault(name, {})[item] = result
    return groups


def _changes_since(
    commit: str, source: Source, readers: Mapping[str, Mapping[Cited, Result]], unit: Unit, pins: Pins
) -> Iterator[SourceChanges]:
    shows_text = pins.settings.shows_source(source.identity)
    is_backward = pins.is_earlier(source.identity, source.revision, commit)
    compare_url = Permalinks(source, pins.settings).compare_url(commit, is_backward=is_backward)
    uses = {name: list(_uses(own, unit)) for name, own in readers.items()}
    cited = tuple(sorted({use.cited.path for own in uses.values() for use in own}))
    try:
        files = _changed_files(source.identity, commit, source.revision, cited, pins)
        hits = changed_hits((item for own in readers.values() for item in own), source, commit, pins)
    except Unavailable as error:
        yield from (SourceChanges(name, source.id, commit, (), str(error), compare_url=compare_url) for name in readers)
        return

    for name, own in readers.items():
        diffs = (
            _as_cited(file, [use for use in uses[name] if use.cited.path == path], shows_text)
            for path, file in files.items()
        )
        searches = tuple(hits[item] for item in own if item in hits)
        yield SourceChanges(name, source.id, commit, tuple(filter(None, diffs)), None, searches, compare_url)


def _uses(evidence: Mapping[Cited, Result], unit: Unit) -> Iterator[_Use]:
    for item, result in evidence.items():
        if result.citation and isinstance(kind := kind_of_evidence(item), FileKind):
            yield _Use(result.citation, kind, result, bool(unit.stamp_of(result.citation)))


@functools.lru_cache(maxsize=4)  # a server asks after each save
def _changed_files(identity: str, commit: str, pin: str, cited: tuple[str, ...], pins: Pins) -> Mapping[str, _File]:
    """Diff the cited files between a commit and the pin. Raises Unavailable.

    A renamed file is cited by its new path if `repin` corrected the citation, and by its old one if it stamped it.
    """
    load = functools.partial(pins.whole_snapshot, identity)
    old, new = load(commit, cited), load(pin, cited)
    earlier, later = (find_renames(cited, *sides, identity, pins) for sides in ((new, old), (old, new)))
    names = {path: (earlier.get(path, path), later.get(path, path)) for path in cited}
    if earlier or later:
        old, new = (load(each.commit, [pair[i] for pair in names.values()]) for i, each in enumerate((old, new)))
    files, texts = {}, []
    for path, (old_path, new_path) in names.items():
        entries = [each if each and each.is_file else None for each in (old.find(old_path), new.find(new_path))]
        if entries[0] != entries[1]:
            before, after = _readable(old, old_path), _readable(new, new_path)
            state: FileState = "edited" if all(entries) else "deleted" if entries[0] else "added"
            if any(entry and text is None for entry, text in zip(entries, (before, after), strict=True)):
                state, before, after = "unreadable", None, None
            files[path] = _File(old_path, new_path, state, before or SourceText(b""))
            texts.append((_shown(before), _shown(after)))
    return {path: files[path]._replace(hunks=hunks) for path, hunks in zip(files, diff_lines(texts), strict=True)}


def _readable(snapshot: Snapshot, path: str) -> SourceText | None:
    text = snapshot.text(path)
    return None if text is None or text.is_binary else text


def _shown(text: SourceText | None) -> list[str]:
    return [line.removesuffix("\r") for line in text.lines] if text else []


def _as_cited(file: _File, uses: Sequence[_Use], shows_text: bool) -> FileDiff | None:
    """Keep the changes in and around the cited lines of a file. None if there are none."""
    if not uses:
        return None
    places = [use.lines(file.old) for use in uses]
    hunks = list(file.hunks)
    if all(old or new for old, new in places):
        old, new = ([lines for place in places for lines in place[side]] for side in (0, 1))
        nearby = [part for hunk in hunks if (part := part_around(hunk, old, new))]
        # Lines that are the same get a stamp too, when the block that holds them has changed.
        if nearby or not any(use.is_stamped for use in uses):
            hunks = nearby
    if not hunks and file.state == "edited":
        return None
    lines = [line for hunk in hunks for line in hunk.numbered()]
    removed = _ranges(line.old for line in lines if line.old and line.new is None)
    added = _ranges(line.new for line in lines if line.new and line.old is None)
    shown = tuple(_shortened(hunks)) if shows_text else ()
    left_out = len(lines) - sum(len(hunk.lines) for hunk in shown)
    return FileDiff(file.old_path, file.path, file.state, shown, left_out, removed, added)


def _ranges(numbers: Iterable[int]) -> tuple[Lines, ...]:
    """Join rising line numbers into ranges."""
    ranges: list[Lines] = []
    for number in numbers:
        first = ranges.pop()[0] if ranges and ranges[-1][1] == number - 1 else number
        ranges.append((first, number))
    return tuple(ranges)


def part_around(hunk: Hunk, old: Sequence[Lines], new: Sequence[Lines]) -> Hunk | None:
    """Cut a hunk down to the cited lines and a few around them. Replaced lines are kept whole, or not at all."""

    def is_in(number: int | None, ranges: Sequence[Lines]) -> bool:
        return number is not None and any(first <= number <= last for first, last in ranges)

    cited = [index for index, line in enumerate(hunk.numbered()) if is_in(line.old, old) or is_in(line.new, new)]
    if not cited:
        return None
    signs = "".join(line[0] for line in hunk.lines)
    start, end = cited[0], cited[-1] + 1
    if not signs[start:end].strip():
        return None
    replacements = [found.span() for found in _REPLACEMENT.finditer(signs)]
    for first, last in replacements:
        if first < end and start < last:
            start, end = min(start, first), max(end, last)
    start, end = max(start - _CONTEXT, 0), end + _CONTEXT
    for first, last in replacements:
        start = last if first < start < last else start
        end = first if first < end < last else end
    old_first, new_first = hunk.old_first + start, hunk.new_first + start
    return Hunk(old_first - signs.count("+", 0, start), new_first - signs.count("-", 0, start), hunk.lines[start:end])


def _shortened(hunks: Iterable[Hunk]) -> Iterator[Hunk]:
    """Yield the first `MAX_LINES` lines or so, with overlong lines cut."""
    room = MAX_LINES
    for hunk in hunks:
        if lines := _first_lines(hunk.lines, room):
            cut = (line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]}…" for line in lines)
            yield hunk._replace(lines=tuple(cut))
        if len(hunk.lines) > room:
            return
        room -= len(lines)


def _first_lines(lines: Sequence[str], room: int) -> Sequence[str]:
    """Take at most `room` lines of a hunk. They end before a replacement that does not fit.

    Of a replacement that no page has room for, they have the start of both sides.
    """
    for found in _REPLACEMENT.finditer("".join(line[0] for line in lines)):
        start, middle, end = found.start(), found.end(1), found.end()
        if start < room < end:
            left = room - start if end - start > MAX_LINES - _CONTEXT else 0
            removed = min(middle - start, max(left // 2, left - (end - middle)))
            return [*lines[: start + removed], *lines[middle : middle + (left - removed if removed else 0)]]
    return lines[:room]
