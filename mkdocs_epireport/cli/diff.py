"""`epireport diff`: what changed in the records since the merge base."""

from functools import partial
from pathlib import Path
from typing import get_args

import click

from mkdocs_epireport.cli.flags import (
    PUBLISHED_FORMATS,
    all_option,
    config_option,
    format_option,
    no_cache_option,
    offline_option,
    settings_from,
)
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.project.config_file import FILE_NAMES, find_file
from mkdocs_epireport.project.options import settings_in
from mkdocs_epireport.review import diff_formats, output
from mkdocs_epireport.review.diff import FailOn, compare
from mkdocs_epireport.review.finding_formats import dump, for_forge
from mkdocs_epireport.review.forge_links import ForgeLinks
from mkdocs_epireport.review.revisions import check_both


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@config_option
@all_option
@offline_option
@no_cache_option
@click.option(
    "--fail-on",
    type=click.Choice(get_args(FailOn)),
    default="new-errors",
    show_default=True,
    help="What gives exit status 1. Each includes those before it.",
)
@format_option("text", "markdown", "html", "json", "github")
def diff(
    base: str,
    head: str | None,
    config_file: Path | None,
    shows_all: bool,
    offline: bool,
    no_cache: bool,
    fail_on: FailOn,
    form: str,
) -> None:
    """Say where a reviewer should look, and what changed since the merge base. HEAD defaults to the working tree.

    \b
    Example: epireport diff main --fail-on risks
    """
    settings = settings_from(config_file, offline, no_cache, is_publishing=form in PUBLISHED_FORMATS)
    revisions = check_both(settings, partial(settings_in, config_file), base, head)
    found = compare(revisions, (find_file(config_file) or Path(FILE_NAMES[0])).name)
    if form == "github":
        prefix = Repository.around(settings.root).prefix()
        click.echo(for_forge(form, found.new_findings, prefix, revisions.after.layout.text_of), nl=False)
        if fail_on == "risks":
            click.echo("".join(diff_formats.risk_annotations(found, prefix)), nl=False)
    elif form == "json":
        click.echo(dump(diff_formats.as_json(found)))
    elif form == "markdown":
        click.echo(output.as_markdown(diff_formats.as_outline(found, ForgeLinks(settings, revisions))))
    elif form == "html":
        from mkdocs_epireport.review.review_page import review_page

        # As bytes, since the page declares UTF-8 whatever the terminal's encoding is.
        click.echo(review_page(found, revisions, ForgeLinks(settings, revisions)).encode(errors="replace"))
    else:
        click.echo(output.as_text(diff_formats.as_outline(found, is_grouped=not shows_all)))
    raise SystemExit(found.fails(fail_on))
