"""`epireport search`: a search of the pin as the line that states its result."""

from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import open_unit, print_or_append
from mkdocs_epireport.cli.flags import (
    append_option,
    config_option,
    dry_run_option,
    format_option,
    offline_option,
    revision_option,
    source_option,
)
from mkdocs_epireport.editing.new_evidence import choose_source, search_line
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.searches import Matches, Query, count_hits
from mkdocs_epireport.model.wording import inert


@click.command()
@click.argument("analysis", shell_complete=completion.analyses_or_paths)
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
@format_option("text", "json")
def search(
    analysis: str,
    text: str,
    regex: bool,
    ignore_case: bool,
    roots: tuple[str, ...],
    excluded: tuple[str, ...],
    source_id: str | None,
    revision: str | None,
    append_to: str | None,
    dry_run: bool,
    config_file: Path | None,
    offline: bool,
    form: str,
) -> None:
    """Search the pin, and print the line that states the result. The hits go to standard error.

    ANALYSIS may be a page of check_pages.

    \b
    Example: epireport search acme 'retry(' --in src/ --except '**/tests/**'
    """
    project, unit = open_unit(analysis, config_file, offline, is_editing=bool(append_to))
    chosen = choose_source(unit, project.pins, source_id)
    source = chosen.source
    if unit.sources and not chosen.is_declared:
        raise CannotRun(f"a search on {unit.name} is checked in the source that it declares: leave out --source")
    line, found = search_line(chosen, revision, project.pins, Query(text, regex, ignore_case, roots, excluded))
    if form == "text":
        _show_hits(found)
    if not chosen.is_declared:
        commit = (revision and project.pins.commit_of(source.identity, revision)) or source.revision
        declaration = f'source: {{identity: "{source.identity}", revision: "{commit}"}}'
        click.echo(inert(f"The line is checked once the page's front matter has: {declaration}"), err=True)
    data = {
        "source": source.id,
        "found": found.total,
        "files_searched": found.files_searched,
        "files_skipped": found.files_skipped,
        "hits": [{"path": hit.path, "line": hit.line, "text": hit.text} for hit in found.hits],
    }
    print_or_append(data, line, project, unit, append_to, dry_run, form)


def _show_hits(found: Matches) -> None:
    for hit in found.hits:
        click.echo(inert(f"{hit.path}:{hit.line}: {hit.text}"), err=True)
    shown = f", of which the first {len(found.hits)} are shown" if found.total > len(found.hits) else ""
    click.echo(f"{found.coverage}: {count_hits(found.total)}{shown}", err=True)
