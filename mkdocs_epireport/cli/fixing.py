"""The first half of `check --fix`."""

from collections.abc import Sequence

import click

from mkdocs_epireport.cli.edits import write_or_show
from mkdocs_epireport.editing.fix import fix_all
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.wording import count
from mkdocs_epireport.project.project import Project


def fix_findings(project: Project, names: Sequence[AnalysisName] | None, dry_run: bool) -> None:
    """Afterwards the project is as the files are."""
    fixed = fix_all(project, names)
    write_or_show(project.settings, fixed.changes, dry_run)
    done = f"{'Would fix' if dry_run else 'Fixed'} {count(fixed.findings, 'finding')}"
    click.echo(f"{done} in {count(len(fixed.changes), 'file')}" if fixed.changes else "Nothing to fix", err=True)
    project.refresh()
