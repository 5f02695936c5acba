"""What the commands that edit files share: opening the project, and writing or showing the changes."""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from mkdocs_epireport.cli.options import settings_from
from mkdocs_epireport.editing.appending import append_to_record
from mkdocs_epireport.editing.applying import apply_changes, undo_interrupted_edit
from mkdocs_epireport.editing.digests import manifest_changes
from mkdocs_epireport.editing.plan import FileChange, Plan, file_changes, unified_diff
from mkdocs_epireport.git.trees import relative_path
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.loader import read_analysis


def undo_interrupted(settings: Settings) -> None:
    """Restore the files of an edit that was interrupted, if there is one, and say so."""
    if undo_interrupted_edit(settings):
        click.echo("Cleared up after an edit that was interrupted.", err=True)


def project_to_edit(config_file: Path | None, offline: bool, no_cache: bool = False) -> Project:
    """Open the project, after undoing any edit that was interrupted."""
    settings = settings_from(config_file, offline, no_cache)
    undo_interrupted(settings)
    project = Project(settings)
    project.require_records()
    return project


def changes_for(project: Project, plan: Plan) -> list[FileChange]:
    """Work out the files that a plan changes, with each `ARTIFACT.yaml` that holds a digest of one."""
    changes = file_changes(project.layout, plan)
    return changes + manifest_changes(project.layout, changes)


def carry_out(project: Project, plan: Plan, dry_run: bool) -> list[FileChange]:
    """Write the changes of a plan, or print them in a dry run, and return them."""
    changes = changes_for(project, plan)
    write_or_show(project.settings, changes, dry_run)
    return changes


def write_or_show(settings: Settings, changes: Sequence[FileChange], dry_run: bool) -> None:
    """Write the changes to disk or, in a dry run, print them as a unified diff."""
    if not dry_run:
        apply_changes(settings, changes)
    elif sys.stdout.isatty():  # a terminal would obey control characters in the records
        click.echo("\n".join(map(inert, re.split(r"\r?\n", unified_diff(changes).decode(errors="replace")))), nl=False)
    else:
        click.echo(unified_diff(changes), nl=False)


def open_analysis(name: str, config_file: Path | None, offline: bool, *, is_editing: bool) -> tuple[Project, Analysis]:
    """Open the project, and read one analysis without checking it."""
    project = project_to_edit(config_file, offline) if is_editing else Project(settings_from(config_file, offline))
    return project, read_analysis(project.layout, project.require_analysis(name))


def print_or_append(text: str, project: Project, analysis: Analysis, record_id: str | None, dry_run: bool) -> None:
    """Print a quotation or a search line or, given a record, add it to that record's text."""
    if record_id is None:
        _print(text)
        return
    edit = append_to_record(project.layout, analysis, record_id, text)
    carry_out(project, Plan((edit,)), dry_run)
    if not dry_run:
        click.echo(inert(f"Added to {record_id} in {relative_path(project.settings.root / edit.at.file)}"))


def _print(text: str) -> None:
    if sys.stdout.isatty() and any(not sign.isprintable() and not sign.isspace() for sign in text):
        raise CannotRun("this text holds control characters, which a terminal would obey: redirect it to a file")
    if _is_appending():
        text = f"\n{text}"  # or else it would become a part of the text above
    click.echo(text.encode(), nl=False)


def _is_appending() -> bool:
    """Tell whether standard output is a file that already has text, as after `>>`."""
    with contextlib.suppress(OSError):
        status = os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(status.st_mode) and status.st_size > 0
    return False
