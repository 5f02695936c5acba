"""One source at one commit, with the files that a unit needs of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.capture import Capture
from mkdocs_epireport.evidence.faults import BeingFetched, Fault, Unavailable, WrongCapture
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.searching.limits import SearchTimedOut
from mkdocs_epireport.evidence.searching.runner import SearchOutcome, run_searches
from mkdocs_epireport.evidence.sources.permalinks import Permalinks, highlighted_texts
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.lookup import find_named, has_timed_out
from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.results import Detail, SourceState
from mkdocs_epireport.model.searches import Query
from mkdocs_epireport.model.wording import count, shorten, squeeze

_MAX_PATH_HINTS = 50


@dataclass
class Needs:
    """What a unit asks of one source. The paths are the keys of dictionaries, to keep their order."""

    cited: dict[str, None] = field(default_factory=dict)
    to_read: dict[str, None] = field(default_factory=dict)
    queries: list[Query] = field(default_factory=list)


class OpenSource:
    """A source that is ready for evidence to be verified against it.

    It has a `snapshot` if it is in git, and a `capture` if it is a saved document. `fault` says why that, or a part of
    it, cannot be had.
    """

    def __init__(self, links: Permalinks, pins: Pins, needs: Needs, detail: Detail = "everything") -> None:
        self.source = source = links.source
        self.links = links
        self.detail = detail
        self.shows_source = pins.settings.shows_source(source.identity)
        self.snapshot: Snapshot | None = None
        self.capture: Capture | None = None
        self.searches: Mapping[Query, SearchOutcome] = {}
        self._pins = pins
        self._needs = needs
        self._path_hints: dict[str, str] = {}
        objection = pins.declaration_fault(source)
        self._has_pages = not (source.disputed or objection)
        if source.disputed:
            self.fault: Fault | None = Fault(f"the declaration of {source.id} is in error")
        elif objection:
            self.fault = Fault(f"{source.id} {objection[0]}", "bad-pin", objection[1])
        else:
            self.fault = self._open_capture() if source.kind == "capture" else self._open_commit()

    def _open_capture(self) -> Fault | None:
        try:
            self.capture = Capture(self._pins.capture(self.source), self._pins.mirror(self.source.identity) or "")
        except WrongCapture as error:
            return Fault(f"{self.source.id} cannot be had: {error.cause}", "source-unavailable", error.remedy)
        except Unavailable as error:
            return Fault(f"the capture {self.source.id} {error.cause}", "uncheckable-evidence", error.remedy)
        return None

    def _open_commit(self) -> Fault | None:
        try:
            self.snapshot = self._pins.snapshot(self.source.identity, self.source.revision, self._needs.to_read)
            self.searches = self._search(self.snapshot) if self._needs.queries else {}
            lacking = (each for each in self.searches.values() if isinstance(each, Unavailable))
            problem = self.snapshot.shortfall or next(lacking, None)
        except Unavailable as error:
            problem = error
        if problem is None:
            return None
        if isinstance(problem, BeingFetched):
            return Fault(f"{self.source.id} at {self.pin} is being fetched")
        message = f"{self.source.id} at {self.pin} cannot be had: {problem.cause}"
        return Fault(message, "source-unavailable", problem.remedy)

    def _search(self, snapshot: Snapshot) -> Mapping[Query, SearchOutcome]:
        return run_searches(self._needs.queries, snapshot, self.source.identity, self._pins)

    @property
    def state(self) -> SourceState:
        home = self.links.home if self._has_pages else None
        reason, files = self.fault.message if self.fault else None, tuple(self._needs.to_read)
        texts = filter(None, map(self.snapshot.text, files)) if self.snapshot else ()
        timed_out = any(map(has_timed_out, texts)) or any(
            isinstance(each, SearchTimedOut) for each in self.searches.values()
        )
        return SourceState(self.fault is None, home, reason, files, timed_out)

    @property
    def pin(self) -> str:
        """The pin as a message names it."""
        return self.source.revision[:7] if self.source.kind == "git" else f"the capture {self.source.id}"

    def unavailable(self, citation: Citation) -> Fault:
        """Return the fault of a citation into what cannot be had of the source. The cause has its own finding."""
        assert self.fault, "all that was asked for is there"
        url = self.url(citation, *citation.ranges) if self._has_pages else None
        return Fault(self.fault.message, url=url)

    def has_file(self, path: str) -> bool:
        entry = self.snapshot.find(path) if self.snapshot else None
        return entry is not None and entry.is_file

    def as_in_tree(self, citation: Citation) -> Citation:
        """Read a citation as a plain path if the tree has a file of that whole name, `:` or `#` included."""
        if citation.has_suffix and self.snapshot and self.snapshot.find(str(citation)):
            return Citation(citation.source, str(citation), revision=citation.revision)
        return citation

    def respelt(self, citation: Citation) -> Citation | None:
        """Correct the backslashes or the letter case of a missing path, if just one path of the tree then fits."""
        if self.snapshot is None:
            return None
        path = citation.path.replace("\\", "/").removeprefix("./")
        if not self.snapshot.find(path):
            alike = self._by_folded_path.get(path.removesuffix("/").casefold(), [])
            if len(alike) != 1:
                return None
            path = f"{alike[0]}/" if path.endswith("/") else alike[0]
        return citation._replace(path=path) if path != citation.path and self.snapshot.find(path) else None

    @cached_property
    def _by_folded_path(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        if self.snapshot:
            for path in self.snapshot.entries:
                found.setdefault(path.casefold(), []).append(path)
        return found

    def text(self, citation: Citation) -> SourceText | Fault:
        """Return the text of the cited file, or the fault if the file or the cited lines are not there."""
        if self.snapshot:
            text = self._file(citation, self.snapshot)
        else:
            text = self.capture.text if self.capture else self.unavailable(citation)
        if isinstance(text, Fault) or (text.holds(citation.ranges) and not (citation.unread and self.snapshot)):
            return text
        if citation.unread:
            problem, hint = "cannot be read", "write them as :7, :10-14 or :3,10-14"
        elif any(first > last for first, last in citation.ranges):
            problem, hint = "are reversed", "put the lower number first"
        else:
            problem, hint = "are outside the file", f"it has {count(len(text.lines), 'line')}, counted from 1"
        message = f"the lines of {shorten(str(citation))} {problem}"
        return Fault(message, "bad-range", hint, url=self.links.url(citation.path))

    def ranges(self, citation: Citation, text: SourceText) -> tuple[Lines, ...] | Fault:
        """Return the lines that a citation gives or names. A place in a capture must be there, but has no lines."""
        if self.capture:
            is_place = citation.fragment and self.capture.is_html
            fault = (
                self.capture.missing_id(citation.fragment or "", self.source.id, shows_source=self.shows_source)
                if is_place
                else None
            )
            return fault._replace(url=self.links.home) if fault else citation.ranges
        ranges = citation.ranges
        if citation.is_named:
            found = find_named(citation, text, self.pin, shows_source=self.shows_source)
            if isinstance(found, Fault):
                return found._replace(url=self.links.url(citation.path))
            ranges = found.ranges
        if citation.unchecked and not _has_texts(text, highlighted_texts(citation.unchecked)):
            return self.unread_fragment(citation)
        return ranges

    def unread_fragment(self, citation: Citation) -> Fault:
        message = f"'{shorten(citation.unchecked or '')}' cannot be checked in {shorten(citation.path)}"
        hint = "end the URL with lines or a Markdown heading, or with no fragment"
        return Fault(message, "unread-evidence", hint, url=self.links.url(citation.path, *citation.ranges))

    def url(self, citation: Citation, *ranges: Lines) -> str | None:
        if self.detail == "verdicts":
            return None
        if self.source.kind == "capture":
            return self.links.in_capture(citation.fragment)
        return self.links.url(citation.path, *ranges)

    def _file(self, citation: Citation, snapshot: Snapshot) -> SourceText | Fault:
        path = citation.path
        if text := snapshot.text(path):
            return text
        if obstacle := snapshot.obstacle(path):
            hint = "cite a file that the commit itself holds, or declare this one as a source of its own"
            message, url = f"{obstacle}, so what cites it stays unverified", self.links.url(path, *citation.ranges)
            return Fault(message, "uncheckable-evidence", hint, url=url, is_shared=True)
        if (entry := snapshot.find(path)) and entry.is_file:
            return self.unavailable(citation)
        if path not in self._path_hints and len(self._path_hints) < _MAX_PATH_HINTS:
            self._path_hints[path] = hints.closest_path(path, snapshot)
        hint = self._path_hints.get(path, "give the path from the root of the source")
        return Fault(f"no file {shorten(path)} at {self.pin}", "missing-path", hint, "missing-path")

    def other_texts(self, path: str) -> Iterator[tuple[str, SourceText]]:
        """Yield the other cited files that can be had without a fetch, for a hint to look into."""
        snapshot = self._with_all_cited
        for other in self._needs.cited:
            if other != path and snapshot and (text := snapshot.text(other)):
                yield other, text

    @cached_property
    def _with_all_cited(self) -> Snapshot | None:
        return self.snapshot and (self._pins.snapshot_without_fetching(self.source, self._needs.cited) or self.snapshot)


def _has_texts(text: SourceText, pieces: list[str]) -> bool:
    """Tell whether the file has each text that a URL highlights with `:~:text=`, in any letter case.

    With no texts, it says no.
    """
    if not pieces:
        return False
    whole = text.whole.text.casefold()
    return all(squeeze(piece).casefold() in whole for piece in pieces)
