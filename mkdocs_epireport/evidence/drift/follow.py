"""What becomes of a source's verified evidence at another commit."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.evidence.drift.line_map import LineMap
from mkdocs_epireport.evidence.drift.renames import find_renames
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.model.citations import Anchor, Citation, Lines, Quotation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import QuotationResult, Result
from mkdocs_epireport.model.wording import squeeze

State: TypeAlias = Literal["unchanged", "moved", "changed", "gone", "unverified"]

_SHOWN_LINES = 40


class DriftResult(NamedTuple):
    state: State
    now: Citation | None = None  # where it stands at the other commit
    note: str = ""
    passage: str = ""  # as it now stands, if it changed


class Drift:
    def __init__(self, source: Source, commit: str, pins: Pins, evidence: Mapping[Anchor | Quotation, Result]) -> None:
        """Raises Unavailable."""

        def load(revision: str, wanted: list[str]) -> Snapshot:
            snapshot = pins.snapshot(source.identity, revision, wanted)
            if snapshot.shortfall:
                raise snapshot.shortfall
            return snapshot

        cited = [(outcome.citation.path, outcome.lines) for outcome in evidence.values() if outcome.citation]
        self._cited = sorted({path.removesuffix("/") for path, _ in cited})
        read = sorted({path for path, lines in cited if lines})
        self._old, self._new = load(source.revision, read), load(commit, read)
        self._renames = find_renames(self._cited, self._old, self._new, source.identity, pins)
        if self._renames:
            self._new = load(commit, [self._renames.get(path, path) for path in read])
        self._maps: dict[str, LineMap] = {}

    def edited(self) -> list[str]:
        """The cited files that are still there, with other content."""
        pairs = (
            (path, self._old.entries.get(path), self._new.entries.get(self._renames.get(path, path)))
            for path in self._cited
        )
        return [path for path, old, new in pairs if old and new and old.is_file and old.oid != new.oid]

    def fate(self, item: Anchor | Quotation, outcome: Result) -> DriftResult:
        cited = outcome.citation
        assert cited, "only verified evidence is followed"
        path = self._renames.get(cited.path.removesuffix("/"), cited.path)
        entry, old, new = self._new.find(path), self._old.text(cited.path), self._new.text(path)
        obstacle = self._new.obstacle(path)
        if entry and entry.is_folder != self._was_folder(cited.path):
            return DriftResult("gone", note=f"it is now a {'folder' if entry.is_folder else 'file'}")
        if entry and not outcome.lines:
            return DriftResult("unchanged" if path == cited.path else "moved", cited._replace(path=path))
        if obstacle:
            return DriftResult("unverified", note=obstacle)
        if old is None or new is None or outcome.lines is None:
            return DriftResult("gone", note="the path is no longer there")
        if cited.path not in self._maps:
            self._maps[cited.path] = LineMap(old, new)
        carry = self._maps[cited.path].carry
        within = [lines for lines in map(carry, cited.ranges) if lines]
        text = outcome.text if isinstance(outcome, QuotationResult) else old.within(cited.ranges).text
        if isinstance(item, Anchor) and within and new.within(within).text == squeeze(text):
            carried = cited._replace(path=path, ranges=tuple(within))
            return DriftResult("unchanged" if carried == cited else "moved", carried)
        places = new.find(text, within) if isinstance(item, Quotation) and (within or not cited.ranges) else []
        now = tuple(within) if places and len(cited.ranges) > 1 else None
        # Elsewhere in the file it is the same passage only if its lines are whole, and there was no other like it.
        if not places and cited.ranges and len(old.find(text)) == 1:
            whole = old.within([outcome.lines]).text
            places = [place for place in new.find(text) if new.within([place.lines]).text == whole]
        if len(places) != 1:
            return _changed(cited._replace(path=path), new, carry(outcome.lines), [place.lines for place in places])
        as_written = new.holds(cited.ranges) and len(new.find(text, cited.ranges)) == 1
        is_same = as_written and (path, places[0].lines) == (cited.path, outcome.lines)
        return DriftResult(
            "unchanged" if is_same else "moved", cited._replace(path=path, ranges=now or (places[0].lines,))
        )

    def _was_folder(self, path: str) -> bool:
        entry = self._old.find(path)
        return entry is not None and entry.is_folder


def _changed(cited: Citation, text: SourceText, lines: Lines | None, places: list[Lines]) -> DriftResult:
    if lines is None and not places:
        return DriftResult("gone", note="its lines were deleted")
    first, last = lines or places[0]
    note = f"it is now ambiguous: it starts at lines {', '.join(str(start) for start, _ in places)}" if places else ""
    shown = [line.rstrip() for line in text.lines[first - 1 : min(last, first - 1 + _SHOWN_LINES)]]
    return DriftResult(
        "changed",
        cited._replace(ranges=((first, last),)),
        note,
        "\n".join(shown + ["…"] * (last - first >= _SHOWN_LINES)),
    )
