"""What a change means for a site: its risks, its analyses and its findings."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias, get_args

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES, UnitKey
from mkdocs_epireport.model.findings import Finding, by_position, errors_first
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.project.products import VERDICTS
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review import finding_changes
from mkdocs_epireport.review.analysis_diff import (
    AnalysisDiff,
    added_or_removed,
    compare_analysis,
    without_unreadable_files,
)
from mkdocs_epireport.review.changes import Change
from mkdocs_epireport.review.option_changes import changed_options
from mkdocs_epireport.review.renames import renamed_records
from mkdocs_epireport.review.revisions import Revisions
from mkdocs_epireport.review.risks import Risk, RiskKind

# Each includes those before it.
FailOn: TypeAlias = Literal["new-errors", "new-warnings", "risks"]
_Pair: TypeAlias = tuple[Checked | None, Checked | None]  # a unit in the base and in the head


class Diff(NamedTuple):
    """All that a change means for a site."""

    base: str
    head: str | None
    risks: list[Risk]
    analyses: list[AnalysisDiff]
    pages: Mapping[str, list[Change]]  # of the records tree, outside every analysis
    new_findings: list[Finding]
    fixed_findings: list[Finding]

    def fails(self, fail_on: FailOn) -> bool:
        levels = ("error",) if fail_on == "new-errors" else ("error", "warning")
        return any(each.level in levels for each in self.new_findings) or (fail_on == "risks" and bool(self.risks))


def compare(revisions: Revisions, config_file: str) -> Diff:
    """Compare the two sides of a change."""
    pairs = list(_counterparts(*revisions.affected, _shared_records))
    kept = [(without_unreadable_files(old, new, revisions), new) for old, new in pairs if old and new]
    ids = {new.unit.key: renamed_records(old, new) for old, new in kept}
    pages = {
        paths.record_page(old.unit.name, was): paths.record_page(new.unit.name, now)
        for old, new in kept
        for was, now in ids[new.unit.key].items()
    }
    compared = [compare_analysis(old, new, ids[new.unit.key], pages, revisions) for old, new in kept]
    compared += [added_or_removed(old, new, revisions) for old, new in pairs if not (old and new)]
    analyses = [each for each in compared if each.key.kind == "analysis" and not each.is_empty]
    analyses.sort(key=lambda each: each.name)
    risks = [*changed_options(revisions, config_file), *(risk for each in analyses for risk in each.risks)]

    new_findings, fixed_findings = finding_changes.of_doc_links(revisions)
    for old, new in (*pairs, *_changed_pages(revisions)):
        brought, fixed = finding_changes.of_analysis(old, new, ids.get(new.unit.key, {}) if new else {}, revisions)
        new_findings += brought
        fixed_findings += fixed
    return Diff(
        revisions.base,
        revisions.head,
        sorted(risks, key=lambda risk: get_args(RiskKind).index(risk.kind)),
        analyses,
        next((each.reports for each in compared if each.key == LOOSE_PAGES), {}),
        *(errors_first(sorted(each, key=by_position)) for each in (new_findings, fixed_findings)),
    )


def _counterparts(
    old: dict[UnitKey, Checked], new: dict[UnitKey, Checked], similarity: Callable[[Checked, Checked], float]
) -> Iterator[_Pair]:
    """Pair each unit of the base with that of the head. One that is gone takes a new one that is mostly the same."""
    added = {key: checked for key, checked in new.items() if key not in old}
    for key, checked in old.items():
        shares = {other: similarity(checked, added[other]) for other in added if key not in new}
        renamed = max(shares, key=shares.__getitem__, default=None)
        yield checked, added.pop(renamed) if renamed is not None and shares[renamed] >= 0.5 else new.get(key)
    yield from ((None, checked) for checked in added.values())


def _shared_records(before: Checked, after: Checked) -> float:
    """Return the share of records that two analyses have in common, or 0 if they have no source in common."""
    old, new = before.unit, after.unit
    sources = [{identity_key(source.identity) for source in each.sources.values()} for each in (old, new)]
    if sources[0].isdisjoint(sources[1]):
        return 0
    size = max(len(old.records), len(new.records))
    return len(old.records.keys() & new.records.keys()) / size if size else 1


def _changed_pages(revisions: Revisions) -> Iterator[_Pair]:
    """Yield both sides of each changed page of `check_pages`.

    A page that is gone is paired with a new one that cites mostly the same, so that its old faults are not new.
    """
    sides = revisions.before, revisions.after
    edited = [
        [key for key in side.layout.page_units if revisions.is_reconfigured or key.name in revisions.changed_files]
        for side in sides
    ]
    old, new = (side.get(VERDICTS, keys) for side, keys in zip(sides, edited, strict=True))
    for was, now in _counterparts(old, new, _shared_citations):
        is_unlisted = was and not now and _is_there(was.unit.name, revisions.after)
        if not is_unlisted:  # to take a page off the list fixes nothing
            yield was, now


def _is_there(file: str, project: Project) -> bool:
    return file in project.layout.tree.listing(paths.parent(file), depth=1)


def _shared_citations(old: Checked, new: Checked) -> float:
    """Return the share of citations that two pages have in common."""
    was, now = ({item.citation for item, _ in page.evidence.results()} for page in (old, new))
    return len(was & now) / max(len(was), len(now), 1)
