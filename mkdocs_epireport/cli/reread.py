"""`epireport reread`: show and accept the records that are left to reread."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import changes_for, deliver, project_to_edit
from mkdocs_epireport.cli.flags import config_option, dry_run_option, format_option, offline_option
from mkdocs_epireport.editing.accepting import Acceptance, plan_acceptance
from mkdocs_epireport.editing.plan import require_readable
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.wording import count, inert
from mkdocs_epireport.project.products import VERDICTS
from mkdocs_epireport.review import reread_formats as formats
from mkdocs_epireport.review.finding_formats import dump
from mkdocs_epireport.review.rereading import listed, to_reread


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=completion.ids)
@click.option("--accept", is_flag=True, help="Say that these records still hold, and take what is proposed for them.")
@dry_run_option
@config_option
@offline_option
@format_option("text", "json")
def reread(
    analysis: str, ids: tuple[str, ...], accept: bool, dry_run: bool, config_file: Path | None, offline: bool, form: str
) -> None:
    """Show what changed for the records that are left to reread, and accept those that still hold.

    The path of a report stands for its evidence outside any record. With --accept, the exit status is 1 when evidence
    has no proposal.

    \b
    Example: epireport reread acme RT-RTE-evict --accept
    """
    if accept and not ids:
        raise CannotRun("--accept needs the IDs of the records that you have reread: run it without to list them")
    if dry_run and not accept:
        raise CannotRun("--dry-run shows what --accept would change: give both")
    project = project_to_edit(config_file, offline)
    key = project.require_analysis_or_page(analysis)
    checked = project.get(VERDICTS, [key])[key]
    require_readable(checked.unit)
    pending = listed(checked)
    names = [written if written in pending else _name(checked.unit, written) for written in ids]
    records = to_reread(checked, project.pins, names or pending)
    if accept:
        acceptance = plan_acceptance(project.layout, checked.unit, records)
        changes = changes_for(project, acceptance.plan)
        edited = deliver(project, changes, dry_run, form)
        if form == "json":
            click.echo(dump(formats.as_json(records) | edited))
        for line in _report(acceptance, [each for each in names if each not in pending], len(changes), dry_run):
            click.echo(inert(line), err=dry_run or form == "json")
        raise SystemExit(bool(acceptance.left))
    if form == "json":
        click.echo(dump(formats.as_json(records)))
    else:
        click.echo("\n".join(map(inert, formats.as_text(records))))
        if records:
            command = shlex.join(["epireport", "reread", key.name, records[0].name, "--accept"])
            click.echo(inert(f"Accept each that still holds, as in: {command}"))


def _name(unit: Unit, written: str) -> str:
    """Return a record's ID, or the name of a report, whose path may start at the analysis or at `mkdocs.yml`."""
    if written in unit.records:
        return written
    path = written.replace("\\", "/")
    for file in (paths.join(unit.folder, path), paths.join(path)):
        if document := unit.documents.get(file):
            return document.record_id or unit.report_name(file)
    raise CannotRun(f"{written} is no record or report of {unit.name}: {IdSuggestions(unit.records).hint(written)}")


def _report(acceptance: Acceptance, unlisted: Sequence[str], files: int, dry_run: bool) -> Iterator[str]:
    yield from (f"{name} has nothing to reread" for name in unlisted)
    for name, changes in acceptance.left.items():
        yield f"{name} is left to reread. Cite what has taken the place of this, without a stamp, or remove it:"
        yield from (f"  {formats.headline(change)}" for change in changes)
    if acceptance.accepted:
        yield f"{'Would accept' if dry_run else 'Accepted'} {', '.join(acceptance.accepted)}"
    yield f"{'Would change' if dry_run else 'Changed'} {count(files, 'file')}"
