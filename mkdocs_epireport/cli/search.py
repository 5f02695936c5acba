"""`epireport search`: a search of the pin as the line that states its result."""

from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import open_analysis, print_or_append
from mkdocs_epireport.cli.options import (
    append_option,
    config_option,
    dry_run_option,
    offline_option,
    revision_option,
    source_option,
)
from mkdocs_epireport.editing.new_evidence import search_line, sound_source
from mkdocs_epireport.model.searches import Query, count_hits
from mkdocs_epireport.model.wording import inert


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("text")
@click.option("--regex", is_flag=True, help="TEXT is a POSIX extended regex.")
@click.option("-i", "--ignore-case", is_flag=True, help="Ignore letter case.")
@click.option("--in", "roots", metavar="PATH", multiple=True, help="A folder or a file to search.  [default: all]")
@click.option("--except", "excluded", metavar="GLOB", multiple=True, help="Files to leave out, as in '**/tests/**'.")
@source_option
@revision_option
@append_option
@dry_run_option
@config_option
@offline_option
def search(
    analysis: str,
    text: str,
    regex: bool,
    ignore_case: bool,
    roots: tuple[str, ...],
    excluded: tuple[str, ...],
    source_id: str,
    revision: str | None,
    append_to: str | None,
    dry_run: bool,
    config_file: Path | None,
    offline: bool,
) -> None:
    """Search the pin, and print the line that states the result. The hits go to standard error.

    \b
    Example: epireport search acme 'retry(' --in src/ --except '**/tests/**'
    """
    project, read = open_analysis(analysis, config_file, offline, is_editing=bool(append_to))
    source = sound_source(read, source_id, project.pins)
    line, found = search_line(source, revision, project.pins, Query(text, regex, ignore_case, roots, excluded))
    for hit in found.hits:
        click.echo(inert(f"{hit.path}:{hit.line}: {hit.text}"), err=True)
    shown = f", of which the first {len(found.hits)} are shown" if found.total > len(found.hits) else ""
    click.echo(f"{found.coverage}: {count_hits(found.total)}{shown}", err=True)
    print_or_append(line, project, read, append_to, dry_run)
