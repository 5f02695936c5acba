"""`check --fix`: every fix, and then those that come to light once it is made."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mkdocs_epireport.editing.digests import manifest_changes
from mkdocs_epireport.editing.originals import preview
from mkdocs_epireport.editing.plan import FileChange, Plan, file_changes
from mkdocs_epireport.fixes.written import overlap
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import findings_of
from mkdocs_epireport.model.spans import Edit
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.layout import Layout

_MAX_ROUNDS = 10


class Fixed(NamedTuple):
    findings: int
    changes: list[FileChange]


def fix_all(project: Project, names: Sequence[AnalysisName] | None) -> Fixed:
    changes: dict[str, FileChange] = {}
    current, total = project, 0
    for _ in range(_MAX_ROUNDS):
        fixes = compatible(findings_of(current.summaries(names).values()))
        plan = Plan(tuple(edit for finding in fixes for edit in finding.edits))
        if not (made := file_changes(current.layout, plan)):
            break
        total += len(fixes)
        changes |= {each.path: changes.get(each.path, each)._replace(after=each.after) for each in made}
        current = preview(project, changes.values())
        names = _checked_with(project.layout, [each.path for each in made])
    return Fixed(total, [*changes.values(), *manifest_changes(project.layout, changes.values())])


def _checked_with(layout: Layout, files: Iterable[str]) -> list[AnalysisName]:
    """The analyses and pages whose findings an edit of these files may bring to light."""
    in_reach = (file for file in files if file in layout.pages or file in layout.files)
    return list(dict.fromkeys(file if file in layout.pages else layout.owner(paths.parent(file)) for file in in_reach))


def compatible(findings: Iterable[Finding]) -> list[Finding]:
    """A fix that would edit the same text as another, and differently, waits for the next round."""
    kept: list[Finding] = []
    taken: dict[tuple[str, int], set[Edit]] = {}
    for finding in findings:
        nearby = [other for edit in finding.edits for other in taken.get(edit.at[:2], ())]
        if finding.edits and not any(a != b and overlap(a.at, b.at) for a in finding.edits for b in nearby):
            kept.append(finding)
            for edit in finding.edits:
                taken.setdefault(edit.at[:2], set()).add(edit)
    return kept
