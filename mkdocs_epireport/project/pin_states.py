"""What a result rests on outside the tree: whether each pin could be read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.runtime.cache import digest


class PinState(NamedTuple):
    source: Source
    files_read: tuple[str, ...]
    stamp: str | None
    problem: str | None  # why it could not be read in full


def pin_states(checked: Checked, pins: Pins) -> list[PinState] | None:
    """None if the result may be another one next time, although every pin answers as it does now."""
    states, evidence = [], checked.evidence
    if evidence.sources.keys() != checked.analysis.sources.keys():  # it shows those of a listed page
        return None
    pinned = [(source, evidence.sources[name]) for name, source in checked.analysis.sources.items()]
    for source, state in (*pinned, *evidence.stamps):
        if state.timed_out:
            return None
        if not source.disputed and not pins.declaration_fault(source):
            problem = None if state.available else _problem(source, state.files_read, pins)
            if not state.available and problem is None:
                return None
            states.append(PinState(source, state.files_read, pins.fingerprint(source), problem))
    if any(changes.problem for changes in evidence.source_changes):
        return None
    for source_id, commit in dict.fromkeys((each.source, each.commit) for each in evidence.source_changes):
        earlier = replace(checked.analysis.sources[source_id], revision=commit)
        states.append(PinState(earlier, (), pins.fingerprint(earlier), None))
    codes = [finding.code for finding in evidence.findings]
    is_explained = codes.count("source-unavailable") <= sum(state.problem is not None for state in states)
    # A search can fail for want of time.
    return states if is_explained and "bad-search" not in codes else None


def are_unchanged(states: Iterable[PinState], pins: Pins) -> bool:
    """Told without opening a pin. If not, `confirmed` may still find that they are."""
    return all(state.stamp and not state.problem and pins.fingerprint(state.source) == state.stamp for state in states)


def confirmed(states: list[PinState], pins: Pins) -> list[PinState] | None:
    """With new stamps, if each pin answers as it did. One that is lacking is fetched, as checking would do."""
    if any(_problem(state.source, state.files_read, pins) != state.problem for state in states):
        return None
    return [state._replace(stamp=pins.fingerprint(state.source)) for state in states]


def _problem(source: Source, files: tuple[str, ...], pins: Pins) -> str | None:
    try:
        if source.kind == "capture":
            pins.capture(source)
        elif (snapshot := pins.snapshot(source.identity, source.revision, files)).absent:
            return digest(str(snapshot.shortfall), *sorted(snapshot.absent))
    except Unavailable as error:
        return digest(str(error))
    return None
