"""The pins that a change moves, what that does to the evidence of the base, and which edits only follow from it."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.evidence.kinds.registry import describe, kind_of_evidence
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Checked, Cited
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.review.drift import AnalysisDrift, measure_drift


class MovedPin(NamedTuple):
    """A source whose pin a change moves, adds or removes."""

    source: str
    old: Source | None
    new: Source | None
    drift: AnalysisDrift | None = None  # None: the two cannot be compared

    @property
    def described(self) -> tuple[str | None, str | None]:
        """The old and the new pin in words, each with its identity if that has changed."""
        is_elsewhere = len({identity_key(source.identity) for source in (self.old, self.new) if source}) > 1

        def in_words(source: Source | None) -> str | None:
            if source is None:
                return None
            identity = without_credentials(source.identity) if is_elsewhere else ""
            return squeeze(f"{identity} {source.revision} {source.sha256}")

        return in_words(self.old), in_words(self.new)


def moved_pins(before: Checked | None, after: Checked | None, pins: Pins) -> Iterator[MovedPin]:
    """Yield the pins that differ between two sides of an analysis, and those that only one side has."""
    old, new = (checked.unit.sources if checked else {} for checked in (before, after))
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


class FollowedEvidence(NamedTuple):
    """The citations that a change has only corrected to follow a moved pin."""

    moved: dict[Cited, Described]  # evidence of the base, as the change has corrected it
    phrases: dict[str, str]  # how its citations stood in the text, and how they are now


def followed_evidence(
    before: Checked, after: Checked, pins: Sequence[MovedPin], ids: Mapping[str, str]
) -> FollowedEvidence:
    """Find the citations that were corrected: their record cites them just where `drift` finds them."""
    found = FollowedEvidence({}, {})
    if not pins:
        return found
    followed = {piece.item: piece.result for pin in pins if pin.drift for piece in pin.drift.pieces}
    written: dict[tuple[str | None, Described], list[Cited]] = defaultdict(list)
    for item, result in after.evidence.results():
        written[item.record, describe(item, result)].append(item)
    for item, result in before.evidence.results():
        kind, record = kind_of_evidence(item), item.record and ids.get(item.record, item.record)
        described = kind.describe(item, result)
        corrections = kind.corrections(item, result, followed[item]) if item in followed else []
        for corrected in (*corrections, described):
            if successors := written.get((record, corrected)):
                successor = successors.pop(0) if len(successors) > 1 else successors[0]
                found.moved[item] = corrected
                for old, new in zip(kind.phrases(item, described), kind.phrases(successor, corrected), strict=True):
                    if old != new:
                        found.phrases.setdefault(old, new)
                break
    return found
