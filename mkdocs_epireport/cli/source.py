"""`epireport source`: a folder, a file or a file's definitions at the pin."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import open_unit
from mkdocs_epireport.cli.flags import config_option, format_option, offline_option, revision_option, source_option
from mkdocs_epireport.editing.browsing import Definitions, Folder, NumberedLines, read_source
from mkdocs_epireport.editing.new_evidence import choose_source
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.review.finding_formats import dump

_ENDINGS = {"file": "", "folder": "/", "symlink": " (symlink)", "submodule": " (submodule)"}


@click.command()
@click.argument("analysis", shell_complete=completion.analyses_or_paths)
@click.argument("place", metavar="[PATH[:LINES|::SYMBOL|#HEADING]]", default=".")
@click.option("--outline", is_flag=True, help="List the file's definitions or headings, with their lines.")
@source_option
@revision_option
@config_option
@offline_option
@format_option("text", "json")
def source(
    analysis: str,
    place: str,
    outline: bool,
    source_id: str | None,
    revision: str | None,
    config_file: Path | None,
    offline: bool,
    form: str,
) -> None:
    """Read the pin with no clone: a folder's entries, or a file or a part of it with line numbers.

    ANALYSIS may be a page of check_pages.

    \b
    Example: epireport source acme src/evict.py --outline
    """
    project, unit = open_unit(analysis, config_file, offline, is_editing=False)
    chosen = choose_source(unit, project.pins, source_id, place)
    found = read_source(chosen.source, project.pins, chosen.place, revision, as_outline=outline)
    if form == "json":
        click.echo(dump({"version": 1, "source": chosen.source.id, "kind": found.kind} | asdict(found)))
    else:
        click.echo("".join(f"{inert(line)}\n" for line in _as_text(found)), nl=False)
    if isinstance(found, Definitions) and found.unparsed_lines:
        click.echo(f"The parser stops at line {found.unparsed_lines[0]}, so definitions may be missing.", err=True)
    elif isinstance(found, Definitions) and not found.definitions:
        click.echo("It has no definitions or headings.", err=True)


def _as_text(found: Folder | NumberedLines | Definitions) -> Iterator[str]:
    match found:
        case Folder(entries=entries):
            yield from (entry.path + _ENDINGS[entry.kind] for entry in entries)
        case NumberedLines(lines=lines):
            width = len(str(lines[-1].line)) if lines else 0
            yield from (f"{each.line:>{width}}  {each.text}".rstrip() for each in lines)
        case Definitions(definitions=definitions):
            ranges = ["{}-{}".format(*each.lines) for each in definitions]
            width = max(map(len, ranges), default=0)
            yield from (f"{lines:<{width}}  {each.place}" for lines, each in zip(ranges, definitions, strict=True))
