"""The state of the pins that a stored result was made from. The result holds only while they can be read as then."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.runtime.cache import digest


class PinState(NamedTuple):
    """Whether one commit or capture could be read, and where it was."""

    source: Source
    files_read: tuple[str, ...]
    fingerprint: str | None  # stays the same while the pin is stored in the same place
    problem: str | None  # a digest of why it could not be read in full


def states_of(checked: Checked, pins: Pins) -> list[PinState] | None:
    """List the states of a result's pins.

    Return None if the result must not be stored, because it could turn out otherwise with the pins in these states.
    """
    states, evidence = [], checked.evidence
    if evidence.sources.keys() != checked.unit.sources.keys():  # the loose pages, with a listed page's sources
        return None
    pinned = [(source, evidence.sources[name]) for name, source in checked.unit.sources.items()]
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
        earlier = replace(checked.unit.sources[source_id], revision=commit)
        states.append(PinState(earlier, (), pins.fingerprint(earlier), None))
    codes = [finding.code for finding in evidence.findings]
    is_explained = codes.count("source-unavailable") <= sum(state.problem is not None for state in states)
    # A search can fail for want of time.
    return states if is_explained and "bad-search" not in codes else None


def have_same_fingerprints(states: Iterable[PinState], pins: Pins) -> bool:
    """Tell, without opening any pin, whether each was read in full and is still stored where it was.

    If not, `confirm` opens them.
    """
    return all(
        state.fingerprint and not state.problem and pins.fingerprint(state.source) == state.fingerprint
        for state in states
    )


def confirm(states: list[PinState], pins: Pins) -> list[PinState] | None:
    """Open each pin, fetching it if need be. Return the states as they are now, or None if one reads differently."""
    if any(_problem(state.source, state.files_read, pins) != state.problem for state in states):
        return None
    return [state._replace(fingerprint=pins.fingerprint(state.source)) for state in states]


def _problem(source: Source, files: tuple[str, ...], pins: Pins) -> str | None:
    try:
        if source.kind == "capture":
            pins.capture(source)
        elif (snapshot := pins.snapshot(source.identity, source.revision, files)).absent:
            return digest(str(snapshot.shortfall), *sorted(snapshot.absent))
    except Unavailable as error:
        return digest(str(error))
    return None
