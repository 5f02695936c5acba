"""The pins that a change moves, and what that does to the evidence of the base."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.review.drift import AnalysisDrift, measure_drift


class MovedPin(NamedTuple):
    source: str
    old: Source | None
    new: Source | None
    drift: AnalysisDrift | None = None  # None: the two cannot be compared

    @property
    def described(self) -> tuple[str | None, str | None]:
        """Each side, with its identity if that has changed."""
        is_elsewhere = len({identity_key(source.identity) for source in (self.old, self.new) if source}) > 1
        old, new = (
            squeeze(f"{without_credentials(each.identity) * is_elsewhere} {each.revision} {each.sha256}")
            if each
            else None
            for each in (self.old, self.new)
        )
        return old, new


def moved_pins(before: Checked | None, after: Checked | None, pins: Pins) -> Iterator[MovedPin]:
    """Also those that come or go."""
    old, new = (checked.analysis.sources if checked else {} for checked in (before, after))
    for name in {**old, **new}:
        pin = MovedPin(name, old.get(name), new.get(name))
        if pin.described[0] != pin.described[1]:
            yield pin._replace(drift=_drift(pin, before, after, pins)) if before and after else pin


def _drift(pin: MovedPin, before: Checked, after: Checked, pins: Pins) -> AnalysisDrift | None:
    if not (pin.old and pin.new and pin.old.kind == pin.new.kind == "git"):
        return None
    if not all(checked.evidence.sources[pin.source].available for checked in (before, after)):
        return None
    with contextlib.suppress(CannotRun):  # the old identity lacks the new commit
        drift = measure_drift(before, pins, pin.new.revision, pin.source)
        [move] = [move for move in drift.moves if move.source == pin.source]
        own = [piece for piece in drift.pieces if piece.cited and piece.cited.source == pin.source]
        return None if move.problem else replace(drift, moves=[move], pieces=own)
    return None
