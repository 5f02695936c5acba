"""Follows the evidence of one source to another commit, each piece as its kind does."""

from collections.abc import Mapping

from mkdocs_epireport.evidence.drift.commit_pair import CommitPair
from mkdocs_epireport.evidence.drift.outcomes import DriftResult
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.kinds.registry import KINDS, kind_of_evidence
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.citations import Citation, Skipped
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import Cited, CitesFile, Result


def follow_to_commit(
    evidence: Mapping[Cited, Result], source: Source, commit: str, pins: Pins
) -> tuple[dict[Cited, DriftResult], set[str]]:
    """Follow evidence that was found at the revision of `source`. Raises Unavailable.

    Return what becomes of each piece, and the cited files that have other content at `commit`.
    """
    in_files = [result for item, result in evidence.items() if isinstance(item, CitesFile)]
    paths = [path for item, result in evidence.items() for path in kind_of_evidence(item).other_paths(item, result)]
    commits = CommitPair(source, commit, pins, in_files, paths)
    followed: dict[Cited, DriftResult] = {}
    for name, kind in KINDS.items():
        if own := {item: result for item, result in evidence.items() if item.kind == name}:
            followed |= kind.follow_all(own, commits)
    return followed, set(commits.edited())


def follow_from_lost_commit(
    evidence: Mapping[Cited, Citation], target: Source, pins: Pins, *, reads_folders: bool
) -> dict[Cited, DriftResult]:
    """Verify at the revision of `target` the evidence whose own commit cannot be had. Raises Unavailable."""
    needs = Needs()
    for item, cited in evidence.items():
        kind = kind_of_evidence(item)
        needs.to_read |= dict.fromkeys(kind.files_to_read(item, cited))
        needs.queries += kind.queries(item)
    source = OpenSource(Permalinks(target, pins.settings, reads_folders=reads_folders), pins, needs, "verdicts")
    if source.fault:
        raise Unavailable(source.fault.message, source.fault.hint)
    return {item: _verified_anew(item, cited, source) for item, cited in evidence.items()}


def _verified_anew(item: Cited, cited: Citation, source: OpenSource) -> DriftResult:
    kind = kind_of_evidence(item)
    if kind.needs_file(item) and not source.has_file(cited.path):
        return DriftResult("unchanged")
    found: Result | Fault | Skipped | None = kind.fault_as_written(item) or kind.verify(item, cited, source)
    if found is None or isinstance(found, Skipped):
        return DriftResult("unchanged")
    return kind.without_own_commit(cited, found)
