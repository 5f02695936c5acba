"""Judging the anchors and quotations of one source."""

import posixpath
from collections.abc import Callable, Iterator

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.matching import MAX_PLACES, Place, SourceText
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.model.citations import Anchor, Citation, Lines, Quotation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnchorResult, Excerpt, QuotationResult, Verdict
from mkdocs_epireport.model.wording import count, shorten, squeeze

_CONTEXT_LINES = 3
_CONTEXT_WIDTH = 400
_MAX_EXCERPT_LINES = 200
_MAX_PATH_HINTS = 50


class SourceVerifier:
    """Has a snapshot for a git source, or a text for a capture. With neither, all is unverified for `reason`."""

    def __init__(self, source: Source, links: Permalinks, findings: list[Finding]) -> None:
        self.source = source
        self.links = links
        self.findings = findings
        self.snapshot: Snapshot | None = None
        self.capture: SourceText | None = None
        self.reason = ""
        # For a hint: the commit with every cited file, where having those costs no fetch.
        self.with_all_cited: Callable[[], Snapshot | None] = lambda: None
        self.cited: list[str] = []
        self.has_pages = False  # a bad pin has no permalinks
        self._obstacles: set[str] = set()
        self._path_hints: dict[str, str] = {}

    def anchor(self, anchor: Anchor, citation: Citation) -> AnchorResult | None:
        """None for a code span that only looks like a path."""
        snapshot = self.snapshot
        if snapshot is None:
            return self._unverified(citation, self.reason)
        entry = snapshot.find(citation.path)
        if entry and not citation.ranges:
            return AnchorResult(citation, "verified", self.links.url(citation.path))
        if (
            entry is None
            and not anchor.certain
            and not anchor.citation.url
            and not self._is_path(citation.path, snapshot)
        ):
            return None
        text = self._text(anchor, citation, snapshot)
        if isinstance(text, AnchorResult):
            return text
        return self._bad_range(anchor, citation, text) or AnchorResult(
            citation, "verified", self.links.url(citation.path, _extent(citation)), lines=_extent(citation)
        )

    def quotation(self, quotation: Quotation, citation: Citation) -> QuotationResult:
        return as_quotation_result(self._quotation(quotation, citation), quotation)

    def _quotation(self, quotation: Quotation, citation: Citation) -> AnchorResult | QuotationResult:
        text = self._text(quotation, citation, self.snapshot) if self.snapshot else self.capture
        if not isinstance(text, SourceText):
            return text or self._unverified(citation, self.reason)
        if bad_range := self._bad_range(quotation, citation, text):
            return bad_range
        places = text.find(quotation.text, citation.ranges)
        if len(places) == 1:
            lines, numbers = places[0]
            url = self.links.url(citation.path, lines)
            return QuotationResult(
                citation, "verified", quotation.text, url, None, lines, numbers, _surroundings(text, places[0])
            )
        where = f"{shorten(str(citation))} at {self._pin}"
        if places:
            message = f"{'at least ' * (len(places) == MAX_PLACES)}{len(places)} times in {where}"
            hint = hints.attributions(citation, places)
            return self._fail(quotation, citation, "ambiguous", "quote-ambiguous", message, hint)
        hint = hints.closest_passage(quotation.text, citation, text, self._other_texts(citation.path))
        return self._fail(quotation, citation, "not-found", "quote-not-found", f"not in {where}", hint)

    @property
    def _pin(self) -> str:
        return self.source.revision[:7] if self.source.kind == "git" else f"the capture {self.source.id}"

    def _is_path(self, path: str, snapshot: Snapshot) -> bool:
        """Whether a span that is not in the tree was meant to be, unlike `Store.put` or `read/write`."""
        signs = [index for index, sign in enumerate(path) if sign in "([$"]
        if signs and (signs[-1] > path.rfind("/") or posixpath.dirname(path) not in snapshot.entries):
            return False  # a placeholder, unless the tree has a folder of that very name
        first, slash, _ = path.replace("\\", "/").partition("/")
        is_file = posixpath.splitext(path)[1].lower() in snapshot.extensions
        return is_file or path.endswith("/") or bool(slash and first in snapshot.entries)

    def _text(self, item: Anchor | Quotation, citation: Citation, snapshot: Snapshot) -> SourceText | AnchorResult:
        path = citation.path
        if text := snapshot.text(path):
            return text
        if obstacle := snapshot.obstacle(path):
            if obstacle not in self._obstacles:
                self._obstacles.add(obstacle)
                hint = "cite a file that the commit itself holds, or declare this one as a source of its own"
                message = f"{obstacle}, so what cites it stays unverified"
                self.findings.append(Finding("uncheckable-evidence", item.at, message, hint, item.record))
            return self._unverified(citation, obstacle)
        entry = snapshot.find(path)
        if entry and entry.is_file:
            return self._unverified(citation, self.reason)
        if path not in self._path_hints and len(self._path_hints) < _MAX_PATH_HINTS:
            self._path_hints[path] = hints.closest_path(path, snapshot)
        hint = self._path_hints.get(path, "give the path from the root of the source")
        return self._fail(
            item, citation, "missing-path", "missing-path", f"no file {shorten(path)} at {self._pin}", hint
        )

    def _bad_range(self, item: Anchor | Quotation, citation: Citation, text: SourceText) -> AnchorResult | None:
        if text.holds(citation.ranges):
            return None
        is_reversed = any(first > last for first, last in citation.ranges)
        message = f"the lines of {shorten(str(citation))} are {'reversed' if is_reversed else 'outside the file'}"
        hint = (
            "put the lower number first" if is_reversed else f"it has {count(len(text.lines), 'line')}, counted from 1"
        )
        return self._fail(item, citation, "unverified", "bad-range", message, hint)

    def _other_texts(self, path: str) -> Iterator[tuple[str, SourceText]]:
        snapshot = self.with_all_cited() or self.snapshot
        for other in self.cited:
            if other != path and snapshot and (text := snapshot.text(other)):
                yield other, text

    def _unverified(self, citation: Citation, reason: str) -> AnchorResult:
        url = self.links.url(citation.path, _extent(citation)) if self.has_pages else None
        return AnchorResult(citation, "unverified", url, reason)

    def _fail(
        self, item: Anchor | Quotation, citation: Citation, status: Verdict, code: str, message: str, hint: str
    ) -> AnchorResult:
        subject = f"{citation}\0{squeeze(item.text) if isinstance(item, Quotation) else ''}"
        self.findings.append(Finding(code, item.at, message, hint, item.record, subject))
        url = None if status == "missing-path" else self.links.url(citation.path)
        return AnchorResult(citation, status, url, f"{message}; {hint}")


def as_quotation_result(result: AnchorResult | QuotationResult, quotation: Quotation) -> QuotationResult:
    if isinstance(result, QuotationResult):
        return result
    return QuotationResult(result.citation, result.status, quotation.text, result.url, result.reason)


def _extent(citation: Citation) -> Lines | None:
    ranges = citation.ranges
    return (min(first for first, _ in ranges), max(last for _, last in ranges)) if ranges else None


def _surroundings(text: SourceText, place: Place) -> Excerpt | None:
    first, last = max(place.lines[0] - _CONTEXT_LINES, 1), place.lines[1] + _CONTEXT_LINES
    if last - first > _MAX_EXCERPT_LINES:
        return None
    return Excerpt(first, tuple(shorten(line.rstrip(), _CONTEXT_WIDTH) for line in text.lines[first - 1 : last]))
