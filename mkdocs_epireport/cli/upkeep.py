"""`repin` and `rename`."""

from collections.abc import Iterator
from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import changes_for, project_to_edit, write_or_show
from mkdocs_epireport.cli.options import always_offline_option, config_option, dry_run_option, offline_option
from mkdocs_epireport.config import find_file
from mkdocs_epireport.editing.preview import preview
from mkdocs_epireport.editing.rename import plan_rename, renamed_in_configuration
from mkdocs_epireport.editing.repin import Repin, plan_repin
from mkdocs_epireport.model.findings import Finding, errors_first
from mkdocs_epireport.model.wording import count, inert
from mkdocs_epireport.project.project import Project, check_analysis
from mkdocs_epireport.review.drift import Move

_MAX_SHOWN = 25


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.option("--to", "revision", metavar="REV", help="Any commit of the source.  [default: its default branch]")
@click.option(
    "--source",
    metavar="ID",
    shell_complete=completion.sources,
    help="The source that moves.  [default: SRC-1 with --to, or else all]",
)
@dry_run_option
@config_option
@offline_option
def repin(
    analysis: str, revision: str | None, source: str | None, dry_run: bool, config_file: Path | None, offline: bool
) -> None:
    """Move the pin, correct the paths and lines that moved, and list the records to reread.

    ANALYSIS may be a page of check_pages. The exit status is 1 when something is left for the author.

    \b
    Example: epireport repin acme --to v2.0
    """
    project = project_to_edit(config_file, offline)
    name = project.require_analysis(analysis, or_page=True)
    planned = plan_repin(project, name, revision, source)
    changes = changes_for(project, planned.plan)
    failing = _failing_evidence(preview(project, changes), name, planned.moves) if changes else []
    write_or_show(project.settings, changes, dry_run)
    for line in _repin_report(planned, failing, len(changes), dry_run):
        click.echo(inert(line), err=dry_run)
    raise SystemExit(bool(failing or planned.to_reread or planned.in_prose))


def _failing_evidence(project: Project, name: str, moves: list[Move]) -> list[Finding]:
    checked = check_analysis(project.layout, name, project.pins, detail="verdicts")
    staying = set(checked.analysis.sources) - {move.source for move in moves if move.new != move.old}
    if checked.analysis.is_page:  # its sources are named anew after the edit
        staying = set()
    cited = ((item, result.citation) for item, result in checked.evidence.results())
    at_pin = {item.at for item, citation in cited if citation and citation.source not in staying}
    of_evidence = {(finding.code, finding.at) for finding in checked.evidence.findings if finding.at in at_pin}
    return [each for each in checked.findings if each.level != "notice" and (each.code, each.at) in of_evidence]


def _first_of(findings: list[Finding]) -> Iterator[str]:
    yield from (line for finding in errors_first(findings)[:_MAX_SHOWN] for line in finding.lines())
    if len(findings) > _MAX_SHOWN:
        yield f"and {len(findings) - _MAX_SHOWN} more, which 'epireport check' lists"


def _repin_report(planned: Repin, failing: list[Finding], files: int, dry_run: bool) -> Iterator[str]:
    for move in planned.moves:
        yield (
            f"{move.source} stays at {move.old}" if move.new == move.old else f"{move.source}: {move.old} → {move.new}"
        )
    for title, lines in (
        ("Evidence that fails at the new pin", list(_first_of(failing))),
        (
            f"To reread, and then delete from {planned.listed_in}" if planned.listed_in else "To reread",
            planned.to_reread,
        ),
        ("The old commit in prose, left as it is", [f"{word.at}: {word.text}" for word in planned.in_prose]),
    ):
        if lines:
            yield from ("", f"{title}:", *(f"  {line}" for line in lines))
    if files:
        yield ""
        yield (
            f"{'Would change' if dry_run else 'Changed'} {count(files, 'file')}: "
            f"{count(planned.corrected, 'citation')} corrected, {len(failing)} failing, "
            f"{len(planned.to_reread)} to reread"
        )


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("old", shell_complete=completion.ids)
@click.argument("new")
@dry_run_option
@config_option
@always_offline_option
def rename(analysis: str, old: str, new: str, dry_run: bool, config_file: Path | None) -> None:
    """Give a record another ID, wherever it is declared, named or linked. Its old URL still leads to it.

    \b
    Example: epireport rename acme RTE-3 RT-RTE-evict
    """
    project = project_to_edit(config_file, offline=True)
    name = project.require_analysis(analysis)
    plan = plan_rename(project, name, old, new)
    changes = changes_for(project, plan)
    if configuration := find_file(config_file):
        changes += renamed_in_configuration(configuration, project.layout, name, old, new, plan)
    write_or_show(project.settings, changes, dry_run)
    done = "Would rename" if dry_run else "Renamed"
    click.echo(f"{done} {old} to {new} in {count(len(changes), 'file')}", err=dry_run)
    for change in changes:
        click.echo(inert(f"  {change.path}{f' → {change.moved_to}' if change.moved_to else ''}"), err=dry_run)
