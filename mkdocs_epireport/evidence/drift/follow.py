"""What becomes of a source's verified evidence at another commit."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from mkdocs_epireport.evidence.drift.changed_file import ChangedFile
from mkdocs_epireport.evidence.drift.moved_paths import find_renames
from mkdocs_epireport.evidence.drift.outcomes import DriftResult
from mkdocs_epireport.evidence.drift.same_code import FileVersion
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.kinds.anchors import Anchors
from mkdocs_epireport.evidence.kinds.base import EvidenceKind
from mkdocs_epireport.evidence.kinds.quotations import Quotations
from mkdocs_epireport.evidence.kinds.searches import Searches
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.evidence.searching.runner import run_searches
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.outline import name_parts
from mkdocs_epireport.model.citations import Anchor, Citation, Quotation, Skipped
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import AnchorResult, Cited, QuotationResult, Result, SearchResult
from mkdocs_epireport.model.searches import Matches, Query, Search, count_hits

_KINDS: dict[type, EvidenceKind[Any, Any]] = {Anchor: Anchors(), Quotation: Quotations(), Search: Searches()}
_LOST = "its own commit cannot be had"

_MAX_OTHER_FILES = 300


class Drift:
    """Follows evidence from the revision of a source to another commit."""

    def __init__(self, source: Source, commit: str, pins: Pins, evidence: Mapping[Cited, Result]) -> None:
        """Load both commits, and find the renamed paths. All of `evidence` is verified. Raises Unavailable."""
        self._identity, self._pins = source.identity, pins
        self._shows_source = pins.settings.shows_source(source.identity)
        self._queries = [item.query for item in evidence if isinstance(item, Search)]
        cited = [
            (each.citation.path, each.lines)
            for each in evidence.values()
            if each.citation and not isinstance(each, SearchResult)
        ]
        self._cited = sorted({path.removesuffix("/") for path, _ in cited})
        read = sorted({path for path, lines in cited if lines})
        self._old, self._new = self._load(source.revision, read), self._load(commit, read)
        searched = {_tree_path(path) for query in self._queries for path in (*query.roots, *query.excluded)}
        for each in evidence.values():
            if isinstance(each, SearchResult) and each.matches:
                searched.update(each.matches.files)
        self._renames = find_renames(sorted(searched.union(self._cited)), self._old, self._new, source.identity, pins)
        if self._renames:
            self._new = self._load(commit, [self._renames.get(path, path) for path in read])
        self._files: dict[str, ChangedFile] = {}

    def edited(self) -> list[str]:
        """List the cited files that are still there, with other content."""
        pairs = (
            (path, self._old.entries.get(path), self._new.entries.get(self._renames.get(path, path)))
            for path in self._cited
        )
        return [path for path, old, new in pairs if old and new and old.is_file and old.oid != new.oid]

    def follow(self, item: Cited, result: Result) -> DriftResult:
        """Say what becomes of one piece of the evidence. Raises Unavailable."""
        if isinstance(result, SearchResult):
            assert isinstance(item, Search) and result.matches
            return self._follow_search(item.query, result.matches)
        cited = result.citation
        assert cited
        quoted = result.text if isinstance(result, QuotationResult) else None
        followed = self._in_its_file(cited, quoted, has_lines=bool(result.lines))
        if followed.state == "gone" and cited.symbol:
            homes = list(self._new_homes(cited))
            if len(homes) == 1:
                followed = homes[0].follow_name(cited) if quoted is None else homes[0].follow_quotation(cited, quoted)
        return followed if self._shows_source else followed._replace(passage=None)

    def _follow_search(self, query: Query, old: Matches) -> DriftResult:
        renamed = self._renamed(query)
        new, correction = self._searches[renamed], renamed if renamed != query else None
        if not isinstance(new, Matches):
            is_gone = isinstance(new, SearchFailed) and new.code == "missing-path"
            return DriftResult("gone" if is_gone else "unverified", note=str(new), query=correction)
        if old.total != new.total:
            return DriftResult("changed", note=f"now {count_hits(new.total)}", matches=new, query=correction)
        if {self._renames.get(path, path) for path in old.files} != set(new.files):
            return DriftResult("changed", note="as many hits, in other files", matches=new, query=correction)
        if correction:
            return DriftResult("moved", note=f"now {correction}", matches=new, query=correction)
        return DriftResult("unchanged", matches=new)

    def _renamed(self, query: Query) -> Query:
        """Return the search with the new names of its paths, in the style in which they were written."""

        def renamed(written: str) -> str:
            path = _tree_path(written)
            if path not in self._renames:
                return written
            start = len("./") if written.startswith("./") else 0
            return written[:start] + self._renames[path] + written[start + len(path) :]

        return query._replace(roots=tuple(map(renamed, query.roots)), excluded=tuple(map(renamed, query.excluded)))

    def _in_its_file(self, cited: Citation, quoted: str | None, *, has_lines: bool) -> DriftResult:
        path = self._renames.get(cited.path.removesuffix("/"), cited.path)
        was, entry = self._old.find(cited.path), self._new.find(path)
        if was and entry and entry.is_folder != was.is_folder:
            return DriftResult("gone", note=f"it is now a {'folder' if entry.is_folder else 'file'}")
        if entry and not has_lines:
            return DriftResult("unchanged" if path == cited.path else "moved", cited._replace(path=path))
        if obstacle := self._new.obstacle(path):
            return DriftResult("unverified", note=obstacle)
        old, new = self._old.text(cited.path), self._new.text(path)
        if old is None or new is None:
            return DriftResult("gone", note="the path is no longer there")
        versions = FileVersion(cited.path, old), FileVersion(path, new)
        file = self._files.setdefault(
            cited.path, ChangedFile(*versions, self._new.commit, shows_source=self._shows_source)
        )
        if quoted is not None:
            return file.follow_quotation(cited, quoted)
        return file.follow_name(cited) if cited.is_named else file.follow_lines(cited)

    def _new_homes(self, cited: Citation) -> Iterator[ChangedFile]:
        """Yield the files that have gained this definition, word for word."""
        old, name = self._old.text(cited.path), name_parts(cited.symbol or "")[-1].encode()
        snapshot, paths = self._other_files
        for path in paths:
            if old and name in snapshot.blobs.get(snapshot.entries[path].oid, b"") and (new := snapshot.text(path)):
                file = ChangedFile(FileVersion(cited.path, old), FileVersion(path, new), snapshot.commit)
                if file.follow_name(cited).state == "moved":
                    yield file

    @cached_property
    def _other_files(self) -> tuple[Snapshot, list[str]]:
        """The files that are new or edited, and have the extension of a cited one."""
        types = {posixpath.splitext(path)[1] for path in self._cited}
        paths = [
            path
            for path, entry in self._new.entries.items()
            if entry.is_file and entry != self._old.entries.get(path) and posixpath.splitext(path)[1] in types
        ]
        paths = sorted(paths, key=self._old.entries.__contains__)[:_MAX_OTHER_FILES]
        return self._pins.snapshot(self._identity, self._new.commit, paths), paths

    @cached_property
    def _searches(self) -> Mapping[Query, Matches | SearchFailed | Unavailable]:
        return run_searches(list(map(self._renamed, self._queries)), self._new, self._identity, self._pins)

    def _load(self, commit: str, wanted: Collection[str]) -> Snapshot:
        snapshot = self._pins.snapshot(self._identity, commit, wanted)
        if snapshot.shortfall:
            raise snapshot.shortfall
        return snapshot


def _tree_path(written: str) -> str:
    """Return the file or folder that a search names: `src/tests` for `./src/tests/` and for `src/tests/**/*.py`."""
    return re.sub(r"[^/]*[*?].*", "", written.removeprefix("./")).removesuffix("/")


def follow_from_lost_commit(
    evidence: Mapping[Cited, Citation], target: Source, pins: Pins, *, reads_folders: bool
) -> dict[Cited, DriftResult]:
    """Verify each piece at the revision of `target`. Raises Unavailable.

    A quotation, a search and a path say what is there, so they stand if they verify. A range or a name does not.
    """
    needs = Needs()
    for item, cited in evidence.items():
        needs.to_read |= dict.fromkeys(_KINDS[type(item)].files_to_read(item, cited))
        needs.queries += _KINDS[type(item)].queries(item)
    source = OpenSource(Permalinks(target, pins.settings, reads_folders=reads_folders), pins, needs, "verdicts")
    if source.fault:
        raise Unavailable(source.fault.message, source.fault.hint)
    return {item: _result(item, cited, source) for item, cited in evidence.items()}


def _result(item: Cited, cited: Citation, source: OpenSource) -> DriftResult:
    kind = _KINDS[type(item)]
    if kind.needs_file(item) and not source.has_file(cited.path):
        return DriftResult("unchanged")
    found: Result | Fault | Skipped | None = kind.fault_as_written(item) or kind.verify(item, cited, source)
    if isinstance(found, Fault):
        if found.matches:
            return DriftResult("changed", note=f"now {count_hits(found.matches.total)}", matches=found.matches)
        is_gone = found.status in ("missing-path", "missing-symbol")
        return DriftResult("gone" if is_gone else "unverified", note=f"{_LOST}; {found.message}")
    if isinstance(found, AnchorResult) and found.lines:
        return DriftResult("unverified", cited, _LOST, lines=cited.ranges or (found.lines,))
    if isinstance(found, SearchResult):
        return DriftResult("unchanged", matches=found.matches)
    return DriftResult("unchanged", None if found is None or isinstance(found, Skipped) else cited)
