"""What a reviewer has to read of a moved pin: the evidence that the move changed, before and after."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.model.citations import Lines, extent
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Cited, CitesFile, Result
from mkdocs_epireport.project.products import MODEL
from mkdocs_epireport.review.drift import Piece
from mkdocs_epireport.review.moved_pins import MovedPin
from mkdocs_epireport.review.revisions import Revisions

_CONTEXT = 2  # lines on either side of a passage
_MAX_LINES = 100
_MAX_LINE_LENGTH = 400


class ChangedEvidence(NamedTuple):
    """Evidence that is changed or gone at the new pin, with each place at which the base cites it."""

    name: str
    pieces: list[Piece]
    lines: Lines | None  # that it covered before
    old_url: str | None
    new_url: str | None

    @property
    def state(self) -> str:
        return self.pieces[0].result.state

    @property
    def path(self) -> str:
        """The cited file, or the name of evidence that cites none."""
        piece = self.pieces[0]
        return piece.cited.path if piece.cited and isinstance(piece.item, CitesFile) else self.name


class CitedLines(NamedTuple):
    """The cited lines of a file at one commit, within those around them."""

    first: int
    lines: list[str]
    cited: Lines
    lines_left_out: int


class PinChanges:
    """The links and the passages of one moved pin. All are empty if its two commits cannot be compared."""

    def __init__(self, pin: MovedPin, revisions: Revisions) -> None:
        self.pin = pin
        self.records = pin.drift.affected_records if pin.drift else []
        self._revisions = revisions
        self._settings = revisions.after.settings

    @cached_property
    def _links(self) -> Permalinks:
        """The links at the new commit, in the repository in which the evidence was followed."""
        assert self.pin.old and self.pin.new
        return Permalinks(replace(self.pin.old, revision=self.pin.new.revision), self._settings)

    @cached_property
    def compare_url(self) -> str | None:
        old, new = self.pin.old, self.pin.new
        if old and new and old.kind == new.kind == "git" and identity_key(old.identity) == identity_key(new.identity):
            is_backward = self._revisions.after.pins.is_earlier(old.identity, new.revision, old.revision)
            return self._links.compare_url(old.revision, is_backward=is_backward)
        return None

    @property
    def shows_source(self) -> bool:
        return self._settings.shows_source(self._links.source.identity)

    @cached_property
    def edited_files(self) -> dict[str, str | None]:
        """The cited files that have other content at the new pin, each with its permalink there."""
        drift = self.pin.drift
        if drift is None:
            return {}
        now = {piece.cited.path: piece.result.now for piece in drift.pieces if piece.cited and piece.result.now}
        return {path: self._links.url(now[path].path) if path in now else None for path in drift.edited_files}

    @cached_property
    def _results(self) -> dict[Cited, Result]:
        """The results of the base, with their lines and permalinks."""
        assert self.pin.drift
        key = self.pin.drift.unit.key
        return dict(self._revisions.before.get(MODEL, [key])[key].evidence.results())

    @cached_property
    def evidence(self) -> list[ChangedEvidence]:
        if not self.pin.drift:
            return []
        alike: dict[Hashable, list[Piece]] = defaultdict(list)
        for piece in self.pin.drift.pieces:
            if piece.result.state in ("changed", "gone"):
                alike[piece.item.kind, _name(piece), piece.commit, self._results[piece.item].lines].append(piece)
        return [self._changed(pieces) for pieces in alike.values()]

    def _changed(self, pieces: list[Piece]) -> ChangedEvidence:
        before, now = self._results[pieces[0].item], pieces[0].result.now
        new_url = self._links.url(now.path, *now.ranges) if now else None
        return ChangedEvidence(_name(pieces[0]), pieces, before.lines, before.url, new_url)

    def passages(self, changed: ChangedEvidence) -> tuple[CitedLines | None, CitedLines | None]:
        """Return the cited lines at the old pin, and the lines in their place at the new one.

        Each is None if there are none, or if they may not be shown.
        """
        piece, now = changed.pieces[0], changed.pieces[0].result.now
        if not (self.shows_source and changed.lines and piece.cited and piece.commit):
            return None, None
        lines = piece.result.lines or (now.ranges if now else ())
        after = self._passage(self._links.source.revision, now.path, extent(lines)) if now and lines else None
        return self._passage(piece.commit, piece.cited.path, changed.lines), after

    def _passage(self, commit: str, path: str, cited: Lines) -> CitedLines | None:
        try:
            text = self._revisions.before.pins.snapshot(self._links.source.identity, commit, [path]).text(path)
        except Unavailable:
            text = None
        if text is None:
            return None
        first = max(cited[0] - _CONTEXT, 1)
        lines = [_shortened(line) for line in text.lines[first - 1 : cited[1] + _CONTEXT]]
        return CitedLines(first, lines[:_MAX_LINES], cited, len(lines[_MAX_LINES:]))


def _shortened(line: str) -> str:
    return line.rstrip() if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]}…"


def _name(piece: Piece) -> str:
    return kind_of_evidence(piece.item).short_name(piece.item, piece.cited and piece.cited._replace(revision=None))
