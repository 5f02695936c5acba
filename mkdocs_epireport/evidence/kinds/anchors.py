"""Anchors: cited paths, and the code spans that only look like them."""

import heapq
import posixpath
import re
from collections.abc import Hashable, Iterable
from operator import attrgetter

from mkdocs_epireport.evidence.drift.outcomes import DriftResult
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.kinds.base import LOST_COMMIT, Described, FileKind
from mkdocs_epireport.evidence.open_source import OpenSource
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.model.citations import Anchor, Citation, Skipped, extent
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.results import AnchorResult
from mkdocs_epireport.model.wording import squeeze

_NO_PAGE = re.compile(r"\.(?:pdf|txt|md)$", re.IGNORECASE)
_LIKE_LINES = re.compile(r"[:#]\W{0,2}L?\d")


class Anchors(FileKind[Anchor, AnchorResult]):
    def items(self, document: Document) -> Iterable[Anchor]:
        return heapq.merge(document.anchors, document.possible_anchors, key=attrgetter("at"))

    def binding_key(self, item: Anchor) -> Hashable:
        return item.citation, item.standing, item.beside

    def is_certain(self, item: Anchor) -> bool:
        return item.standing == "anchors-key"

    def needs_file(self, item: Anchor) -> bool:
        return item.standing == "name"

    def applies_to(self, item: Anchor, citation: Citation, source: Source) -> bool:
        # A capture has no paths, only places.
        return source.kind != "capture" or bool(citation.fragment and not _NO_PAGE.search(citation.path))

    def files_to_read(self, item: Anchor, citation: Citation) -> Iterable[str]:
        return (citation.path.lstrip("/"), *item.beside) if citation.ranges or citation.has_suffix else item.beside

    def verify(self, item: Anchor, citation: Citation, source: OpenSource) -> AnchorResult | Fault | Skipped | None:
        snapshot = source.snapshot
        if source.capture:
            return _verify_lines(citation, source) if source.capture.is_html else None
        if snapshot is None:
            return source.unavailable(citation)
        if citation.path in snapshot.entries and not (citation.ranges or citation.has_suffix):  # as most are
            return AnchorResult(citation, "verified", source.url(citation))
        citation = as_written = source.as_in_tree(citation)
        if item.standing == "sentence" and not _is_like_files_of(snapshot, citation.path):
            return None
        if item.standing in ("evidence", "lacking-evidence") and (reason := _why_no_path(item, citation, snapshot)):
            return Skipped(str(citation), reason, item.at)
        if citation.path.startswith("/") and citation.path.strip("/"):
            citation = citation._replace(path=citation.path.lstrip("/"))
        is_there = snapshot.find(citation.path)
        if is_there and not (citation.ranges or citation.has_suffix):
            return AnchorResult(citation, "verified", source.links.url(citation.path))
        if is_there and citation.unchecked and not (citation.ranges or citation.is_named):
            return source.unread_fragment(citation)
        if is_there and citation.unread and not _LIKE_LINES.match(citation.unread) and not self.is_certain(item):
            return Skipped(str(citation), "what follows the path is not :lines, ::symbol or #heading", item.at)
        found = _verify_lines(citation, source)
        if isinstance(found, Fault) and found.code == "missing-path":
            if item.continues:
                return found._replace(code=None)  # it is reported where the path is written
            return found._replace(corrected=source.respelt(as_written))
        return found

    def failed(self, item: Anchor, citation: Citation | None, fault: Fault) -> AnchorResult:
        return AnchorResult(citation, fault.status, fault.url, fault.reason)

    def without_own_commit(self, cited: Citation, found: AnchorResult | Fault) -> DriftResult:
        """Judge an anchor whose own commit is lost.

        A plain path holds if the new commit has it. Lines and names stay unverified, since nothing tells what they
        held.
        """
        if isinstance(found, AnchorResult) and found.lines:
            return DriftResult("unverified", cited, LOST_COMMIT, lines=cited.ranges or (found.lines,))
        return super().without_own_commit(cited, found)

    def phrases(self, item: Anchor, described: Described) -> tuple[str, ...]:
        """List an anchor as it is written, as its address, and as the words of a link would name it."""
        return squeeze(item.text.replace("`", "")), str(item.citation), described.place


def _verify_lines(citation: Citation, source: OpenSource) -> AnchorResult | Fault:
    text = source.text(citation)
    ranges = text if isinstance(text, Fault) else source.ranges(citation, text)
    if isinstance(ranges, Fault):
        return ranges
    return AnchorResult(citation, "verified", source.url(citation, *ranges), lines=extent(ranges) if ranges else None)


def _starts_in_folder(snapshot: Snapshot, path: str) -> bool:
    first, slash, _ = path.replace("\\", "/").partition("/")
    return bool(slash) and first in snapshot.entries and not snapshot.entries[first].is_file


def _has_known_extension(snapshot: Snapshot, path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in snapshot.extensions


def _is_like_files_of(snapshot: Snapshot, path: str) -> bool:
    """Tell whether a path is in the tree, or has both a first folder and an extension that are."""
    is_like = path in snapshot.entries or (_starts_in_folder(snapshot, path) and _has_known_extension(snapshot, path))
    return is_like and not _has_placeholder(snapshot, path)


def _has_placeholder(snapshot: Snapshot, path: str) -> bool:
    """Tell whether a path has a `(`, `[` or `$` that is not in the name of a file or a folder of the tree."""
    last = max(map(path.rfind, "([$"))
    if last < 0 or path in snapshot.entries:
        return False
    return last > path.rfind("/") or posixpath.dirname(path) not in snapshot.entries


def _why_no_path(anchor: Anchor, citation: Citation, snapshot: Snapshot) -> str | None:
    """Say why a code span where evidence is expected, such as `Store.put`, is no path. None if it is meant as one."""
    path = citation.path.lstrip("/") or citation.path
    if snapshot.find(path) and (path == citation.path or _has_known_extension(snapshot, path) or path.endswith("/")):
        return None
    if anchor.standing == "lacking-evidence":
        return "it is not at the pin, and its column is about evidence that is lacking"
    if _has_placeholder(snapshot, path):
        return "it has a placeholder"
    is_in_folder, is_file = _starts_in_folder(snapshot, path), _has_known_extension(snapshot, path)
    if " " in path:
        is_command = "." in posixpath.basename(path.partition(" ")[0]) or path.partition(" ")[0] in snapshot.entries
        return None if is_in_folder and is_file and not is_command else "it has a space, and is no file of the tree"
    if any(first != last for first, last in citation.ranges):
        return None
    if citation.path.startswith("/"):
        return None if is_in_folder and (is_file or path.endswith("/")) else "it starts outside the tree"
    if not (is_file or is_in_folder or path.endswith("/")):
        return "neither its extension nor its first folder is in the tree"
    if citation.ranges or not anchor.beside:
        return None
    name = re.compile(rf"(?<![\w.-]){re.escape(path)}\b")
    for other in anchor.beside:
        if (text := snapshot.text(other)) and name.search(text.whole.text):
            return f"it is text of {other}"
    return None
