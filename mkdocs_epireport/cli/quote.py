"""`epireport quote`: a part of the pin as a quotation."""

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
from mkdocs_epireport.editing import new_evidence
from mkdocs_epireport.editing.new_evidence import sound_source


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("place", metavar="PATH[:LINES|::SYMBOL|#HEADING]")
@click.option("--match", metavar="TEXT", help="Quote the lines that have this text.")
@source_option
@revision_option
@append_option
@dry_run_option
@config_option
@offline_option
def quote(
    analysis: str,
    place: str,
    match: str | None,
    source_id: str,
    revision: str | None,
    append_to: str | None,
    dry_run: bool,
    config_file: Path | None,
    offline: bool,
) -> None:
    """Print a part of the pin as a quotation that verifies.

    \b
    Example: epireport quote acme src/evict.py --match 'entry.expired'
    """
    project, read = open_analysis(analysis, config_file, offline, is_editing=bool(append_to))
    source = sound_source(read, source_id, project.pins)
    block = new_evidence.quote(source, project.pins, place, match=match, revision=revision)
    print_or_append(f"{block}\n", project, read, append_to, dry_run)  # the blank line keeps the next one apart
