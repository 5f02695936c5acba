"""For each line of `REREAD.yaml`: the source's diff of what that record or report cites."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mkdocs_epireport.evidence.drift.renames import find_renames
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.locating import locate
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.naming import find_named
from mkdocs_epireport.git.diffs import diff_lines
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.results import Evidence, QuotationResult, SearchResult
from mkdocs_epireport.model.source_changes import FileDiff, FileState, Hunk, SourceChanges

MAX_LINES = 200  # of one file's diff on one page

_MAX_LINE_LENGTH = 400
_CONTEXT = 3


class _Use(NamedTuple):
    cited: Citation
    quoted: str | None
    lines: Lines | None  # at the pin


class _File(NamedTuple):
    old_path: str
    path: str
    state: FileState
    old: SourceText
    hunks: Sequence[Hunk] = ()


def source_changes(analysis: Analysis, evidence: Evidence, pins: Pins) -> Iterator[SourceChanges]:
    uses = _uses(analysis, evidence) if analysis.reread else {}
    listed: dict[tuple[str, str], dict[str, list[_Use]]] = defaultdict(dict)
    for name, commits, _ in analysis.reread:
        for source_id, commit in commits.items():
            source = analysis.sources.get(source_id)
            if source and source.kind == "git" and evidence.sources[source_id].available:
                listed[source_id, commit][name] = uses.get((name, source_id), [])
    for (source_id, commit), readers in listed.items():
        cited = tuple(sorted({use.cited.path for own in readers.values() for use in own}))
        source = analysis.sources[source_id]
        try:
            files = _changed_files(source.identity, commit, source.revision, cited, pins)
        except Unavailable as error:
            yield from (SourceChanges(name, source_id, commit, (), str(error)) for name in readers)
            continue
        for name, own in readers.items():
            diffs = (_as_cited(file, [use for use in own if use.cited.path == path]) for path, file in files.items())
            yield SourceChanges(name, source_id, commit, tuple(filter(None, diffs)))


def _uses(analysis: Analysis, evidence: Evidence) -> dict[tuple[str, str | None], list[_Use]]:
    """By the name under which `REREAD.yaml` would list them, and by their source."""
    uses = defaultdict(list)
    for item, result in evidence.results():
        if result.citation and not isinstance(result, SearchResult):
            use = _Use(result.citation, result.text if isinstance(result, QuotationResult) else None, result.lines)
            for name in analysis.to_reread_for(item.records, item.at):
                uses[name, result.citation.source].append(use)
    return uses


@functools.lru_cache(maxsize=4)  # a server asks after each save
def _changed_files(identity: str, commit: str, pin: str, cited: tuple[str, ...], pins: Pins) -> Mapping[str, _File]:
    """A path is cited by its new name if it was corrected, and by its old one if it was left. Raises Unavailable."""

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
    return None if text is None or b"\0" in snapshot.blobs[snapshot.entries[path].oid][:8000] else text


def _shown(text: SourceText | None) -> list[str]:
    return [line.removesuffix("\r") for line in text.lines] if text else []


def _as_cited(file: _File, uses: Sequence[_Use]) -> FileDiff | None:
    """With the changes in and around the cited lines. None if there are none."""
    if not uses:
        return None
    places = [(_old_lines(use, file.old), [use.lines] if use.lines else []) for use in uses]
    if all(old or new for old, new in places):
        old, new = ([lines for place in places for lines in place[side]] for side in (0, 1))
        hunks = [part for hunk in file.hunks if (part := _around(hunk, old, new))]
    else:
        hunks = list(file.hunks)
    if not hunks and file.state == "edited":
        return None
    left_out = max(sum(len(hunk.lines) for hunk in hunks) - MAX_LINES, 0)
    return FileDiff(file.old_path, file.path, file.state, tuple(_shortened(hunks)), left_out)


def _old_lines(use: _Use, old: SourceText) -> Sequence[Lines]:
    """A range that `repin` left still counts the old lines."""
    if use.quoted is not None and (found := locate([use.quoted], lambda: [old], ())) and len(found.places) == 1:
        return [found.places[0].lines]
    if use.cited.is_named:
        named = find_named(use.cited, old, "the old commit")
        return () if isinstance(named, Fault) else named.ranges
    return use.cited.ranges


def _around(hunk: Hunk, old: Sequence[Lines], new: Sequence[Lines]) -> Hunk | None:
    """The part of a hunk that is near those lines, with all that replaces them."""

    def is_in(number: int | None, ranges: Sequence[Lines]) -> bool:
        return number is not None and any(first <= number <= last for first, last in ranges)

    cited = [index for index, line in enumerate(hunk.numbered()) if is_in(line.old, old) or is_in(line.new, new)]
    if not cited:
        return None
    signs = "".join(line[0] for line in hunk.lines)
    start, end = cited[0], cited[-1] + 1
    if not signs[start:end].strip():
        return None
    if "-" in signs and "+" in signs:
        start, end = signs.rfind(" ", 0, start + 1) + 1, f"{signs} ".find(" ", end - 1)
    start, end = max(start - _CONTEXT, 0), end + _CONTEXT
    old_first, new_first = hunk.old_first + start, hunk.new_first + start
    return Hunk(old_first - signs.count("+", 0, start), new_first - signs.count("-", 0, start), hunk.lines[start:end])


def _shortened(hunks: Iterable[Hunk]) -> Iterator[Hunk]:
    room = MAX_LINES
    for hunk in hunks:
        if lines := hunk.lines[:room]:
            room -= len(lines)
            cut = (line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]}…" for line in lines)
            yield hunk._replace(lines=tuple(cut))
