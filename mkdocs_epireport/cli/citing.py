"""`quote` and `search`, which print evidence in the form that a record needs."""

import contextlib
import os
import stat
import sys
from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import carry_out, project_to_edit
from mkdocs_epireport.cli.options import config_option, dry_run_option, offline_option, settings_from
from mkdocs_epireport.editing import quotation
from mkdocs_epireport.editing.appending import append_to_record
from mkdocs_epireport.editing.pinned_source import sound_source
from mkdocs_epireport.editing.plan import Plan
from mkdocs_epireport.editing.search_line import search_line
from mkdocs_epireport.git.trees import relative_path
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.searches import Query, count_hits
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.analysis import read_analysis

_source_option = click.option(
    "--source",
    "source_id",
    metavar="ID",
    shell_complete=completion.sources,
    default=MAIN_SOURCE,
    show_default=True,
    help="The source to read.",
)
_revision_option = click.option(
    "--rev", "revision", metavar="REV", help="Another commit, to which the pin is about to move."
)
_append_option = click.option(
    "--append-to",
    metavar="ID",
    shell_complete=completion.ids,
    help="Add it to the text of this record, instead of printing it.",
)


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("place", metavar="PATH[:LINES|::SYMBOL|#HEADING]")
@click.option("--match", metavar="TEXT", help="Quote the lines that have this text.")
@_source_option
@_revision_option
@_append_option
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
    project, read = _read(analysis, config_file, offline, is_editing=bool(append_to))
    source = sound_source(read, source_id, project.pins)
    block = quotation.quote(source, project.pins, place, match=match, revision=revision)
    _deliver(f"{block}\n", project, read, append_to, dry_run)  # the blank line keeps the next one apart


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("text")
@click.option("--regex", is_flag=True, help="TEXT is a POSIX extended regex.")
@click.option("-i", "--ignore-case", is_flag=True, help="Ignore letter case.")
@click.option("--in", "roots", metavar="PATH", multiple=True, help="A folder or a file to search.  [default: all]")
@click.option("--except", "excluded", metavar="GLOB", multiple=True, help="Files to leave out, as in '**/tests/**'.")
@_source_option
@_revision_option
@_append_option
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
    project, read = _read(analysis, config_file, offline, is_editing=bool(append_to))
    source = sound_source(read, source_id, project.pins)
    line, found = search_line(source, revision, project.pins, Query(text, regex, ignore_case, roots, excluded))
    for hit in found.hits:
        click.echo(inert(f"{hit.path}:{hit.line}: {hit.text}"), err=True)
    shown = f", of which the first {len(found.hits)} are shown" if found.total > len(found.hits) else ""
    click.echo(f"{found.coverage}: {count_hits(found.total)}{shown}", err=True)
    _deliver(line, project, read, append_to, dry_run)


def _read(name: str, config_file: Path | None, offline: bool, *, is_editing: bool) -> tuple[Project, Analysis]:
    project = project_to_edit(config_file, offline) if is_editing else Project(settings_from(config_file, offline))
    return project, read_analysis(project.layout, project.require_analysis(name))


def _deliver(text: str, project: Project, analysis: Analysis, record_id: str | None, dry_run: bool) -> None:
    if record_id is None:
        _print(text)
        return
    edit = append_to_record(project.layout, analysis, record_id, text)
    carry_out(project, Plan((edit,)), dry_run)
    if not dry_run:
        click.echo(inert(f"Added to {record_id} in {relative_path(project.settings.root / edit.at.file)}"))


def _print(text: str) -> None:
    if sys.stdout.isatty() and any(not sign.isprintable() and not sign.isspace() for sign in text):
        raise CannotRun("this text holds control characters, which a terminal would obey: redirect it to a file")
    click.echo(("\n" * _is_appending() + text).encode(), nl=False)


def _is_appending() -> bool:
    """After `>>` a blank line must come first, or it would become a part of the text above."""
    with contextlib.suppress(OSError):
        status = os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(status.st_mode) and status.st_size > 0
    return False
