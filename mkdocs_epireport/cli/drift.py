"""`epireport drift`: what would break if a pin moved."""

from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.flags import (
    PUBLISHED_FORMATS,
    config_option,
    format_option,
    moving_source_option,
    offline_option,
    settings_from,
    target_option,
)
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.project.products import VERDICTS
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review import drift_formats, output
from mkdocs_epireport.review.drift import measure_drift
from mkdocs_epireport.review.finding_formats import dump


@click.command()
@click.argument("analysis", required=False, shell_complete=completion.analyses)
@target_option
@moving_source_option
@config_option
@offline_option
@format_option("text", "markdown", "json")
def drift(
    analysis: str | None, revision: str | None, source: str | None, config_file: Path | None, offline: bool, form: str
) -> None:
    """Say what would break if the pin moved. No record is changed.

    \b
    Example: epireport drift acme --to main
    """
    project = Project(settings_from(config_file, offline, is_publishing=form in PUBLISHED_FORMATS))
    project.require_records()
    layout = project.layout
    keys = [project.require_analysis_or_page(analysis)] if analysis else [*layout.analyses, *layout.page_units]
    if not keys:
        raise CannotRun("there is no analysis: start one with 'epireport init'")
    drifts = [
        measure_drift(checked, project.pins, revision, source, with_branches=True)
        for checked in project.get(VERDICTS, keys).values()
    ]
    if form == "json":
        click.echo(dump(drift_formats.as_json(drifts)))
    else:
        click.echo((output.as_text if form == "text" else output.as_markdown)(drift_formats.as_outline(drifts)))
    raise SystemExit(any(found.fails for found in drifts))
