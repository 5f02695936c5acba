"""The source's diff of what a record or a report cites, from the commit at which it was last read to the pin."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mkdocs_epireport.evidence.drift.moved_paths import find_renames
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.matching import SourceText, locate
from mkdocs_epireport.evidence.searching.runner import run_searches
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.lookup import find_named
from mkdocs_epireport.git.diffs import diff_lines
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import (
    Cited,
    Evidence,
    FileDiff,
    FileState,
    Hunk,
    QuotationResult,
    Result,
    SearchDiff,
    SearchResult,
    SourceChanges,
)
from mkdocs_epireport.model.searches import Hit, Matches, Query, Search
from mkdocs_epireport.model.wording import squeeze

MAX_LINES = 200  # of one file's diff on one page

_MAX_LINE_LENGTH = 400
_CONTEXT = 3
_REPLACEMENT = re.compile(r"(?<!-)(-++)(\++)")  # in the signs of a hunk: removed lines, and those in their place


class _Use(NamedTuple):
    """A file, or a part of one, as a piece of evidence cites it."""

    cited: Citation
    quoted: str | None
    lines: Lines | None  # where it was verified: at its stamp if it has one, or else at the pin
    is_stamped: bool


class _File(NamedTuple):
    """A cited file that differs between the two commits, with all of its diff."""

    old_path: str
    path: str
    state: FileState
    old: SourceText
    hunks: Sequence[Hunk] = ()


def source_changes(analysis: Analysis, evidence: Evidence, pins: Pins) -> Iterator[SourceChanges]:
    """Yield the changes for each line of `REREAD.yaml`, and for each commit that evidence is stamped with."""
    for (source_id, commit), readers in _last_read(analysis, evidence).items():
        source = analysis.sources.get(source_id)
        if source and source.kind == "git" and evidence.sources[source_id].available:
            yield from _changes_since(commit, source, readers, analysis, pins)


def _last_read(analysis: Analysis, evidence: Evidence) -> dict[tuple[str, str], dict[str, dict[Cited, Result]]]:
    """Group evidence by its source and the commit at which it was last read, and then by its record or report."""
    listed = {entry.name: entry.commits for entry in analysis.reread}
    groups: dict[tuple[str, str], dict[str, dict[Cited, Result]]] = defaultdict(dict)
    for name, commits in listed.items():
        for source_id, commit in commits.items():
            groups[source_id, commit][name] = {}
    for item, result in evidence.results():
        if result.citation and result.citation.source:
            source_id, stamp = result.citation.source, analysis.stamp_of(result.citation)
            for name in analysis.to_reread_for(item.records, item.at):
                if read_at := stamp or listed.get(name, {}).get(source_id):
                    groups[source_id, read_at].setdefault(name, {})[item] = result
    return groups


def _changes_since(
    commit: str, source: Source, readers: Mapping[str, Mapping[Cited, Result]], analysis: Analysis, pins: Pins
) -> Iterator[SourceChanges]:
    shows_text = pins.settings.shows_source(source.identity)
    compare_url = Permalinks(source, pins.settings).compare_url(commit)
    uses = {name: list(_uses(own.values(), analysis)) for name, own in readers.items()}
    cited = tuple(sorted({use.cited.path for own in uses.values() for use in own}))
    queries = {item.query: None for own in readers.values() for item in own if isinstance(item, Search)}
    try:
        files = _changed_files(source.identity, commit, source.revision, cited, pins)
        old, new = (_Searched(queries, each, pins) for each in (replace(source, revision=commit), source))
    except Unavailable as error:
        yield from (SourceChanges(name, source.id, commit, (), str(error), compare_url=compare_url) for name in readers)
        return

    for name, own in readers.items():
        diffs = (
            _as_cited(file, [use for use in uses[name] if use.cited.path == path], shows_text)
            for path, file in files.items()
        )
        searches = (_search_diff(item, old, new) for item in own if isinstance(item, Search))
        yield SourceChanges(
            name, source.id, commit, tuple(filter(None, diffs)), None, tuple(filter(None, searches)), compare_url
        )


def _uses(results: Iterable[Result], analysis: Analysis) -> Iterator[_Use]:
    for result in results:
        if result.citation and not isinstance(result, SearchResult):
            quoted = result.text if isinstance(result, QuotationResult) else None
            yield _Use(result.citation, quoted, result.lines, bool(analysis.stamp_of(result.citation)))


class _Searched:
    """The outcomes of some searches at one commit."""

    def __init__(self, queries: Collection[Query], source: Source, pins: Pins) -> None:
        """Run the searches. Raises Unavailable."""
        load = functools.partial(pins.snapshot, source.identity, source.revision)
        self.outcomes = run_searches(queries, load(()), source.identity, pins) if queries else {}
        paths: set[str] = set()
        for outcome in self.outcomes.values():
            if isinstance(outcome, Unavailable):
                raise outcome
            if isinstance(outcome, Matches):
                paths.update(hit.path for hit in outcome.hits)
        self._snapshot = load(paths)
        self._links = Permalinks(source, pins.settings)

    def only_here(self, matches: Matches, other: "_Searched", other_matches: Matches) -> tuple[Hit, ...]:
        """Return the hits whose line the same file does not have at the other commit, each with its link."""
        unmatched = Counter(map(other.line_of, other_matches.hits))
        hits = []
        for hit in matches.hits:
            unmatched[line := self.line_of(hit)] -= 1
            if unmatched[line] < 0:
                hits.append(hit._replace(url=self._links.url(hit.path, (hit.line, hit.line))))
        return tuple(hits)

    def line_of(self, hit: Hit) -> tuple[str, str]:
        """Read a hit's path and line. The hit itself has no text where the source may not be shown."""
        text = self._snapshot.text(hit.path)
        return hit.path, squeeze("".join(text.lines[hit.line - 1 : hit.line])) if text else ""


def _search_diff(search: Search, before: _Searched, after: _Searched) -> SearchDiff | None:
    """Compare the hits at two commits. None if they are the same lines of the same files."""
    old, new = before.outcomes[search.query], after.outcomes[search.query]
    # A search that cannot be run at the old commit, as when its folder had another name, has its stated count.
    old_total = old.total if isinstance(old, Matches) else search.expected
    if not isinstance(new, Matches):
        return SearchDiff(search, old_total, None)
    diff = SearchDiff(search, old_total, new.total)
    if isinstance(old, Matches) and len(old.hits) == old.total and len(new.hits) == new.total:
        diff = diff._replace(lost=before.only_here(old, after, new), gained=after.only_here(new, before, old))
    has_other_files = isinstance(old, Matches) and old.files != new.files
    return diff if old_total != new.total or has_other_files or diff.lost else None


@functools.lru_cache(maxsize=4)  # a server asks after each save
def _changed_files(identity: str, commit: str, pin: str, cited: tuple[str, ...], pins: Pins) -> Mapping[str, _File]:
    """Diff the cited files between a commit and the pin. Raises Unavailable.

    A renamed file is cited by its new path if `repin` corrected the citation, and by its old one if it stamped it.
    """

    def load(revision: str, wanted: Collection[str]) -> Snapshot:
        snapshot = pins.snapshot(identity, revision, wanted)
        if snapshot.shortfall:
            raise snapshot.shortfall
        return snapshot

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
    places = [(_old_lines(use, file.old), [use.lines] if use.lines and not use.is_stamped else []) for use in uses]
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


def _old_lines(use: _Use, old: SourceText) -> Sequence[Lines]:
    """Find the cited lines at the old commit. A range may count the old lines even without a stamp."""
    if use.is_stamped and use.quoted is not None and use.lines:
        return [use.lines]
    if use.quoted is not None and (found := locate([use.quoted], lambda: [old], ())) and len(found.places) == 1:
        return [found.places[0].lines]
    if use.cited.is_named:
        named = find_named(use.cited, old, "the old commit")
        return () if isinstance(named, Fault) else named.ranges
    return use.cited.ranges


def part_around(hunk: Hunk, old: Sequence[Lines], new: Sequence[Lines]) -> Hunk | None:
    """Cut a hunk down to those lines and a few around them. A replacement is in it whole, or not at all."""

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
