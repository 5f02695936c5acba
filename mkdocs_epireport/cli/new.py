"""`epireport new`: write a record file or a report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.flags import always_offline_option, config_option
from mkdocs_epireport.editing.new_record import new_record, new_report
from mkdocs_epireport.git.trees import relative_path
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.vocabulary import ABSENCE, CLAIM, OBJECT, ROUTE
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.loader import read_analysis


def _link_option(name: str, kind: str, meaning: str) -> Callable[[Any], Any]:
    offered = partial(completion.ids, kind=kind)
    return click.option(f"--{name}", f"{name}s", metavar="ID", multiple=True, shell_complete=offered, help=meaning)


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("record_id", metavar="ID|NAME")
@click.option("--label", default="", help="Its title.")
@click.option("--report", type=click.Choice(["epistemic"]), help="Write a report of this type, named NAME.")
@_link_option("claim", CLAIM, "A claim that is assessed against this route or absence.")
@_link_option("route", ROUTE, "A route that this claim is assessed against.")
@_link_option("absence", ABSENCE, "An absence that this claim is assessed against.")
@_link_option("object", OBJECT, "An object that this route acts on.")
@config_option
@always_offline_option
def new(
    analysis: str, record_id: str, label: str, report: str | None, config_file: Path | None, **links: tuple[str, ...]
) -> None:
    """Write a record file with the fields of its kind, or a report, and print its path.

    \b
    Example: epireport new acme RT-RTE-peek --label 'Peeking' --claim EPI-CLM-fresh
    """
    project = Project(load_settings(config_file))
    if report and any(links.values()):
        raise CannotRun("--claim, --route, --absence and --object are for a record: leave them out with --report")
    read = read_analysis(project.layout, project.require_analysis(analysis))
    if report:
        file = new_report(project.settings, read, record_id, label)
    else:
        file = new_record(project.settings, read, record_id, label, links)
    click.echo(inert(relative_path(file)))
