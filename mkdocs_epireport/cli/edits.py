"""What the commands that edit files share: opening the project, and writing or showing the changes."""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.cli.flags import settings_from
from mkdocs_epireport.editing.appending import append_to_record
from mkdocs_epireport.editing.applying import apply_changes, undo_interrupted_edit
from mkdocs_epireport.editing.digests import manifest_changes
from mkdocs_epireport.editing.plan import FileChange, Plan, file_changes, unified_diff
from mkdocs_epireport.git.trees import relative_path
from mkdocs_epireport.model.analysis import Page, Unit
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.loader import read_unit
from mkdocs_epireport.review.finding_formats import dump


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


def write_or_show(settings: Settings, changes: Sequence[FileChange], dry_run: bool) -> None:
    """Write the changes to disk or, in a dry run, print them as a unified diff."""
    if not dry_run:
        apply_changes(settings, changes)
    elif sys.stdout.isatty():  # a terminal would obey control characters in the records
        click.echo("\n".join(map(inert, re.split(r"\r?\n", unified_diff(changes).decode(errors="replace")))), nl=False)
    else:
        click.echo(unified_diff(changes), nl=False)


def deliver(project: Project, changes: Sequence[FileChange], dry_run: bool, form: str) -> dict[str, Any]:
    """Write the changes or show them, and describe them for a command's JSON, in which a dry run has its diff."""
    if form == "text" or not dry_run:
        write_or_show(project.settings, changes, dry_run)
    files = [{"file": change.path, "moved_to": change.moved_to} for change in changes]
    diff = unified_diff(changes).decode(errors="replace") if dry_run else None
    return {"dry_run": dry_run, "files": files, "diff": diff}


def open_unit(name: str, config_file: Path | None, offline: bool, *, is_editing: bool) -> tuple[Project, Unit]:
    """Open the project, and read one analysis or page without checking it."""
    project = project_to_edit(config_file, offline) if is_editing else Project(settings_from(config_file, offline))
    unit = read_unit(project.layout, project.require_analysis_or_page(name))
    if is_editing and isinstance(unit, Page):
        raise CannotRun(f"{unit.name} is a page, which has no records: leave out --append-to, and add what is printed")
    return project, unit


def print_or_append(
    data: Mapping[str, Any], text: str, project: Project, unit: Unit, record_id: str | None, dry_run: bool, form: str
) -> None:
    """Print a quotation or a search line or, given a record, add it to that record's text. `data` is its JSON."""
    edited = {}
    if record_id:
        edit = append_to_record(project.layout, unit, record_id, text)
        edited = deliver(project, changes_for(project, Plan((edit,))), dry_run, form)
        if form == "text" and not dry_run:
            click.echo(inert(f"Added to {record_id} in {relative_path(project.settings.root / edit.at.file)}"))
    elif form == "text":
        _print(text)
    if form == "json":
        click.echo(dump({"version": 1, **data, "markdown": text, **edited}))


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
