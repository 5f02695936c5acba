"""`epireport rename`: give a record another ID."""

from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import changes_for, deliver, project_to_edit
from mkdocs_epireport.cli.flags import always_offline_option, config_option, dry_run_option, format_option
from mkdocs_epireport.editing.renaming import plan_rename, renamed_in_configuration
from mkdocs_epireport.model.wording import count, inert
from mkdocs_epireport.project.config_file import find_file
from mkdocs_epireport.review.finding_formats import dump


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("old", shell_complete=completion.ids)
@click.argument("new")
@dry_run_option
@config_option
@always_offline_option
@format_option("text", "json")
def rename(analysis: str, old: str, new: str, dry_run: bool, config_file: Path | None, form: str) -> None:
    """Give a record another ID, wherever it is declared, named or linked. Its old URL still leads to it.

    \b
    Example: epireport rename acme RTE-3 RT-RTE-evict
    """
    project = project_to_edit(config_file, offline=True)
    name = project.require_analysis(analysis)
    plan = plan_rename(project, name, old, new)
    changes = changes_for(project, plan)
    if configuration := find_file(config_file):
        changes += renamed_in_configuration(configuration, project.layout, name, old, new, plan)
    edited = deliver(project, changes, dry_run, form)
    if form == "json":
        click.echo(dump({"version": 1, "analysis": name, "old": old, "new": new, **edited}))
        return
    done = "Would rename" if dry_run else "Renamed"
    click.echo(f"{done} {old} to {new} in {count(len(changes), 'file')}", err=dry_run)
    for change in changes:
        moved = f" → {change.moved_to}" if change.moved_to else ""
        click.echo(inert(f"  {change.path}{moved}"), err=dry_run)
