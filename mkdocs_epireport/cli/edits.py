"""What the commands that edit files share."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from mkdocs_epireport.cli.options import settings_from
from mkdocs_epireport.editing.applying import apply_changes, undo_interrupted_edit
from mkdocs_epireport.editing.digests import manifest_changes
from mkdocs_epireport.editing.plan import FileChange, Plan, file_changes, unified_diff
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.project import Project


def clear_up(settings: Settings) -> None:
    if undo_interrupted_edit(settings):
        click.echo("Cleared up after an edit that was interrupted.", err=True)


def project_to_edit(config_file: Path | None, offline: bool, no_cache: bool = False) -> Project:
    settings = settings_from(config_file, offline, no_cache)
    clear_up(settings)
    project = Project(settings)
    project.require_records()
    return project


def changes_for(project: Project, plan: Plan) -> list[FileChange]:
    changes = file_changes(project.layout, plan)
    return changes + manifest_changes(project.layout, changes)


def carry_out(project: Project, plan: Plan, dry_run: bool) -> list[FileChange]:
    changes = changes_for(project, plan)
    write_or_show(project.settings, changes, dry_run)
    return changes


def write_or_show(settings: Settings, changes: Sequence[FileChange], dry_run: bool) -> None:
    if not dry_run:
        apply_changes(settings, changes)
    elif sys.stdout.isatty():  # a terminal would obey control characters in the records
        click.echo("\n".join(map(inert, re.split(r"\r?\n", unified_diff(changes).decode(errors="replace")))), nl=False)
    else:
        click.echo(unified_diff(changes), nl=False)
