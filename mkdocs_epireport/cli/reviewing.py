"""`diff` and `drift`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.cli.options import config_option, format_option, no_cache_option, offline_option, settings_from
from mkdocs_epireport.config.revision import settings_in
from mkdocs_epireport.formats import diff as diff_formats
from mkdocs_epireport.formats import drift as drift_formats
from mkdocs_epireport.formats import outline
from mkdocs_epireport.formats.findings import dump, for_forge
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.diff import compare
from mkdocs_epireport.review.drift import measure_drift
from mkdocs_epireport.review.revisions import check_both


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@config_option
@offline_option
@no_cache_option
@format_option("text", "markdown", "json", "github")
def diff(base: str, head: str | None, config_file: Path | None, offline: bool, no_cache: bool, form: str) -> None:
    """Say what changed, record by record, since the merge base. HEAD defaults to the working tree.

    Only new errors fail it.
    """
    settings = settings_from(config_file, offline, no_cache)
    revisions = check_both(settings, partial(settings_in, config_file), base, head)
    found = compare(revisions)
    if form == "github":
        prefix = Repository.around(settings.root).prefix()
        click.echo(for_forge(form, found.new_findings, prefix, revisions.after.layout.text_of), nl=False)
    else:
        _print(form, diff_formats, found)
    raise SystemExit(any(finding.level == "error" for finding in found.new_findings))


@click.command()
@click.argument("analysis", required=False)
@click.option("--to", "revision", metavar="REV", help="Any commit of the source.  [default: its default branch]")
@click.option("--source", metavar="ID", help="The source that moves.  [default: SRC-1 with --to, or else all]")
@config_option
@offline_option
@format_option("text", "markdown", "json")
def drift(
    analysis: str | None, revision: str | None, source: str | None, config_file: Path | None, offline: bool, form: str
) -> None:
    """Say what would break if the pin moved. No record is changed."""
    project = Project(settings_from(config_file, offline))
    project.require_records()
    names = (
        [project.require_analysis(analysis, or_page=True)]
        if analysis
        else [name for name in (*project.layout.units, *project.pages) if name is not None]
    )
    if not names:
        raise CannotRun("there is no analysis: start one with 'epireport init'")
    drifts = [
        measure_drift(checked, project.pins, revision, source, with_branches=True)
        for checked in project.models(names).values()
    ]
    _print(form, drift_formats, drifts)
    raise SystemExit(any(found.fails for found in drifts))


def _print(form: str, formats: Any, result: object) -> None:
    if form == "json":
        click.echo(dump(formats.as_json(result)))
    else:
        click.echo((outline.as_text if form == "text" else outline.as_markdown)(formats.as_outline(result)))
