"""The rules that turn the model into findings. Each is a small function, and does no input or output."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from mkdocs_epireport.checks import urls
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.findings import Finding, by_position
from mkdocs_epireport.model.results import AnalysisSummary
from mkdocs_epireport.model.rules import LEVELS
from mkdocs_epireport.model.settings import Settings

B = TypeVar("B", bound=AnalysisSummary)


def with_conflicts(results: Mapping[UnitKey, B], docs: Iterable[str], settings: Settings) -> dict[UnitKey, B]:
    """Add the URL conflicts to the results. A result that has none stays the same object."""
    found = dict(results)
    every = urls.url_conflicts({key: result.url_owners for key, result in results.items()}, docs, settings)
    for key, group in groupby(every, attrgetter("unit")):
        conflicts = list(group)
        findings = [*found[key].findings, *(conflict.finding for conflict in conflicts if conflict.finding)]
        displaced = frozenset(conflict.displaced for conflict in conflicts if conflict.displaced)
        found[key] = replace(found[key], findings=with_levels(findings, settings.levels), displaced=displaced)
    return found


def with_levels(findings: Iterable[Finding], levels: Mapping[str, str]) -> tuple[Finding, ...]:
    """Sort findings by position, give them their configured levels, and drop those that are ignored."""
    configured = {code: level for code, name in levels.items() for level in LEVELS if level == name}
    kept = (finding for finding in dict.fromkeys(findings) if levels.get(finding.code) != "ignore")
    return tuple(sorted((replace(f, configured=configured.get(f.code)) for f in kept), key=by_position))
