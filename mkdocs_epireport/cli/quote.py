"""`epireport quote`: a part of the pin as a quotation."""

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
from mkdocs_epireport.editing import new_evidence


@click.command()
@click.argument("analysis", shell_complete=completion.analyses_or_paths)
@click.argument("place", metavar="PATH[:LINES|::SYMBOL|#HEADING]")
@click.option("--match", metavar="TEXT", help="Quote the lines that have this text.")
@source_option
@revision_option
@append_option
@dry_run_option
@config_option
@offline_option
@format_option("text", "json")
def quote(
    analysis: str,
    place: str,
    match: str | None,
    source_id: str | None,
    revision: str | None,
    append_to: str | None,
    dry_run: bool,
    config_file: Path | None,
    offline: bool,
    form: str,
) -> None:
    """Print a part of the pin as a quotation that verifies.

    ANALYSIS may be a page of check_pages.

    \b
    Example: epireport quote acme src/evict.py --match 'entry.expired'
    """
    project, unit = open_unit(analysis, config_file, offline, is_editing=bool(append_to))
    source, place, is_declared = new_evidence.choose_source(unit, project.pins, source_id, place)
    found = new_evidence.quote(source, project.pins, place, match=match, revision=revision, by_url=not is_declared)
    data = {"source": source.id, "text": found.text, "path": found.path, "lines": found.lines}
    block = f"{found.markdown}\n"  # the blank line keeps the next one apart
    print_or_append(data, block, project, unit, append_to, dry_run, form)
