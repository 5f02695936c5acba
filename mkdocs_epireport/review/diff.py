"""What a change means: analyses, records, the claims that rest on them, and findings."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mkdocs_epireport.git.repository import blob_id
from mkdocs_epireport.model.analysis import Analysis, AnalysisName
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.findings import Finding, by_position, errors_first
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.project.project import check_analysis
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.review import findings
from mkdocs_epireport.review.changes import Change, changes_by_owner, file_name
from mkdocs_epireport.review.impact import affected_claims
from mkdocs_epireport.review.revisions import Revisions
from mkdocs_epireport.trees.tree import Overlay


class Pin(NamedTuple):
    source: str
    old: str | None
    new: str | None


@dataclass
class AnalysisDiff:
    name: str
    state: str  # added, removed, renamed or changed
    labels: dict[str, str]
    renamed_from: str | None = None
    pins: list[Pin] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    moved: dict[str, tuple[str, str]] = field(default_factory=dict)
    changed: dict[str, list[Change]] = field(default_factory=dict)
    reports: dict[str, list[Change]] = field(default_factory=dict)  # changes outside any record
    affected_claims: dict[str, list[str]] = field(default_factory=dict)
    unverified: int = 0  # anchors and quotations that could not be checked after the change

    @property
    def is_empty(self) -> bool:
        parts = self.pins, self.added, self.removed, self.moved, self.changed, self.reports
        return self.state == "changed" and not any(parts)


class Diff(NamedTuple):
    base: str
    head: str | None
    analyses: list[AnalysisDiff]
    new_findings: list[Finding]
    fixed_findings: list[Finding]


def compare(revisions: Revisions) -> Diff:
    analyses: list[AnalysisDiff] = []
    new_findings, fixed_findings = findings.of_doc_links(revisions)
    for old, new in _counterparts(revisions.before.results, revisions.after.results):
        is_loose = any(checked.analysis.name is None for checked in (old, new) if checked)
        if not is_loose and not (found := _compare_analysis(old, new, revisions)).is_empty:
            analyses.append(found)
        brought, fixed = findings.of_analysis(old, new, revisions)
        new_findings += brought
        fixed_findings += fixed
    analyses.sort(key=lambda found: found.name)
    in_order = (errors_first(sorted(each, key=by_position)) for each in (new_findings, fixed_findings))
    return Diff(revisions.base, revisions.head, analyses, *in_order)


def _counterparts(
    old: dict[AnalysisName, Checked], new: dict[AnalysisName, Checked]
) -> Iterator[tuple[Checked | None, Checked | None]]:
    added = {name: checked for name, checked in new.items() if name not in old}
    for name, checked in old.items():
        kinship = {other: _kinship(checked.analysis, added[other].analysis) for other in added if name not in new}
        renamed = max(kinship, key=kinship.__getitem__, default=None)
        yield checked, added.pop(renamed) if renamed is not None and kinship[renamed] >= 0.5 else new.get(name)
    yield from ((None, checked) for checked in added.values())


def _kinship(old: Analysis, new: Analysis) -> float:
    """The share of records that two analyses of one source have in common."""
    sources = [{identity_key(source.identity) for source in each.sources.values()} for each in (old, new)]
    if sources[0].isdisjoint(sources[1]):
        return 0
    return (
        len(old.records.keys() & new.records.keys()) / size if (size := max(len(old.records), len(new.records))) else 1
    )


def _comparable(old: Checked, new: Checked, revisions: Revisions) -> Checked:
    """A file that can no longer be read has an error, and no known change: it is left out of both sides."""
    before, after = revisions.before, revisions.after.layout
    readable = {path for path, document in old.analysis.documents.items() if document.readable}
    lost = {path: after.files[path] for path, doc in new.analysis.documents.items() if not doc.readable}
    if readable.isdisjoint(lost):
        return old
    layout = Layout(Overlay(before.layout.tree, after.tree, lost), before.settings)
    return check_analysis(layout, old.analysis.name, before.pins)


def _replaced_files(old: Checked, new: Checked, revisions: Revisions) -> Iterator[tuple[str, list[Change]]]:
    """Images and other attachments, by the IDs that git would give their content."""
    kept = set(old.analysis.attachments.values()) & set(new.analysis.attachments.values())
    for path in sorted(kept & revisions.changed_files):
        with contextlib.suppress(OSError):
            contents = (project.layout.tree.read(path) for project in (revisions.before, revisions.after))
            was, now = (blob_id(data, len(revisions.base))[:7] for data in contents)
            yield file_name(new.analysis, path), [Change("file", "", was, now)]


def _compare_analysis(before: Checked | None, after: Checked | None, revisions: Revisions) -> AnalysisDiff:
    replaced = {}
    if before and after:
        replaced = dict(_replaced_files(before, after, revisions))
        before = _comparable(before, after, revisions)
    states = [checked.analysis for checked in (before, after) if checked]
    old, new = (checked.analysis.records if checked else {} for checked in (before, after))
    state = "added" if not before else "removed" if not after else "changed"
    found = AnalysisDiff(
        str(states[-1].name), state, {r.id: r.title for r in (*old.values(), *new.values()) if r.label}
    )
    found.pins = list(_pins(*(dict(checked.analysis.sources) if checked else {} for checked in (before, after))))
    found.added, found.removed = sorted(new.keys() - old.keys()), sorted(old.keys() - new.keys())
    if before and after:
        if states[0].name != states[1].name:
            found.state, found.renamed_from = "renamed", states[0].name
        for name in sorted(old.keys() & new.keys()):
            files = file_name(states[0], old[name].at.file), file_name(states[1], new[name].at.file)
            if files[0] != files[1]:
                found.moved[name] = files
        for owner, changes in changes_by_owner(before, after).items():
            if owner in old and owner in new:
                found.changed[owner] = changes
            elif owner not in old and owner not in new:
                found.reports[owner] = changes
    found.reports |= replaced
    if after:
        found.unverified = sum(outcome.status == "unverified" for _, outcome in after.evidence.results())
    fates = {"was added": found.added, "was removed": found.removed, "changed": list(found.changed)}
    found.affected_claims = affected_claims(states, {name: fate for fate, names in fates.items() for name in names})
    return found


def _pins(old: dict[str, Source], new: dict[str, Source]) -> Iterator[Pin]:
    for name in {**old, **new}:
        sides = old.get(name), new.get(name)
        is_elsewhere = len({identity_key(source.identity) for source in sides if source}) > 1
        was, now = (_described(source, is_elsewhere) if source else None for source in sides)
        if was != now:
            yield Pin(name, was, now)


def _described(source: Source, with_identity: bool) -> str:
    return squeeze(f"{without_credentials(source.identity) * with_identity} {source.revision} {source.sha256}")
