"""The source that `quote` and `search` read, at its pin or at another revision."""

from collections.abc import Collection

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun


def sound_source(analysis: Analysis, source_id: str, pins: Pins) -> Source:
    """Return a source of the analysis, and refuse one that is undeclared, disputed or has a bad pin."""
    source = analysis.sources.get(source_id)
    if source is None or source.disputed:
        raise CannotRun(f"{analysis.name} has no sound declaration of {source_id}: run 'epireport check'")
    if objection := pins.declaration_fault(source):
        raise CannotRun(f"{source.id} {objection[0]}: {objection[1]}")
    return source


def snapshot_at(source: Source, revision: str | None, pins: Pins, wanted: Collection[str]) -> Snapshot:
    """Open a source at a revision, or at its pin, with the `wanted` files fetched."""
    if source.kind == "capture":
        raise CannotRun(f"{source.id} is a capture, which has no commits: give --source a git repository")
    try:
        commit = pins.commit_of(source.identity, revision) if revision else source.revision
        if commit is None:
            raise CannotRun(f"{source.id} has no revision '{revision}': give --rev a branch, a tag or a commit")
        snapshot = pins.snapshot(source.identity, commit, wanted)
        if snapshot.shortfall:
            raise snapshot.shortfall
    except Unavailable as error:
        raise cannot_be_had(source, error) from error
    return snapshot


def cannot_be_had(source: Source, error: Unavailable) -> CannotRun:
    """Make the error that stops a command because a source is unavailable."""
    return CannotRun(f"{source.id} cannot be had: {error}")
