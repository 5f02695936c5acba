"""The edits of `check --fix`: every finding's fix, and then the fixes that those bring to light."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mkdocs_epireport.editing.digests import manifest_changes
from mkdocs_epireport.editing.plan import FileChange, Plan, file_changes, preview
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import findings_of
from mkdocs_epireport.model.rewriting import overlap
from mkdocs_epireport.model.spans import Edit
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.layout import Layout

_MAX_ROUNDS = 10


class Fixed(NamedTuple):
    """How many findings were fixed, and the changes to files that fix them."""

    findings: int
    changes: list[FileChange]


def fix_all(project: Project, keys: Sequence[UnitKey] | None) -> Fixed:
    """Work out the fixes for these analyses, round by round, until none is left. Nothing is written."""
    changes: dict[str, FileChange] = {}
    current, total = project, 0
    for _ in range(_MAX_ROUNDS):
        fixes = compatible(findings_of(current.check(keys).parts))
        plan = Plan(tuple(edit for finding in fixes for edit in finding.edits))
        if not (made := file_changes(current.layout, plan)):
            break
        total += len(fixes)
        for change in made:
            first = changes.get(change.path, change)  # it has the file as it is on disk
            changes[change.path] = first._replace(after=change.after)
        current = preview(project, changes.values())
        keys = _checked_with(project.layout, [each.path for each in made])
    return Fixed(total, [*changes.values(), *manifest_changes(project.layout, changes.values())])


def _checked_with(layout: Layout, files: Iterable[str]) -> list[UnitKey]:
    """Name the analyses and pages in which an edit of these files may bring findings to light."""
    in_reach = (file for file in files if file in layout.pages or file in layout.files)
    return list(dict.fromkeys(map(layout.unit_of, in_reach)))


def compatible(findings: Iterable[Finding]) -> list[Finding]:
    """Choose findings whose fixes can be made together. Of two that edit one text differently, the first is chosen."""
    chosen: list[Finding] = []
    by_line: dict[tuple[str, int], set[Edit]] = defaultdict(set)
    for finding in findings:
        nearby = [other for edit in finding.edits for other in by_line[edit.at.file, edit.at.line]]
        clashes = any(edit != other and overlap(edit.at, other.at) for edit in finding.edits for other in nearby)
        if finding.edits and not clashes:
            chosen.append(finding)
            for edit in finding.edits:
                by_line[edit.at.file, edit.at.line].add(edit)
    return chosen
