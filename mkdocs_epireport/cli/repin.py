"""`epireport repin`: move a pin, and report what is left for the author."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.edits import changes_for, deliver, project_to_edit
from mkdocs_epireport.cli.flags import (
    config_option,
    dry_run_option,
    format_option,
    moving_source_option,
    offline_option,
    target_option,
)
from mkdocs_epireport.editing.repinning import Repin, plan_repin
from mkdocs_epireport.model import public
from mkdocs_epireport.model.findings import Finding, errors_first
from mkdocs_epireport.model.wording import count, inert, shorten
from mkdocs_epireport.review.drift import Piece
from mkdocs_epireport.review.finding_formats import dump

_MAX_SHOWN = 25


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@target_option
@moving_source_option
@dry_run_option
@config_option
@offline_option
@format_option("text", "json")
def repin(
    analysis: str,
    revision: str | None,
    source: str | None,
    dry_run: bool,
    config_file: Path | None,
    offline: bool,
    form: str,
) -> None:
    """Move the pin, correct what moved, stamp what changed with its commit, and list the records to reread.

    ANALYSIS may be a page of check_pages. The exit status is 1 when something is left for the author.

    \b
    Example: epireport repin acme --to v2.0
    """
    project = project_to_edit(config_file, offline)
    key = project.require_analysis_or_page(analysis)
    planned = plan_repin(project, key, revision, source)
    changes = changes_for(project, planned.plan)
    edited = deliver(project, changes, dry_run, form)
    if form == "json":
        click.echo(dump({"version": 1, "analysis": key.name, **_as_json(planned), **edited}))
    else:
        for line in _report(key.name, planned, len(changes), dry_run):
            click.echo(inert(line), err=dry_run)
    raise SystemExit(bool(planned.staying or planned.failing or planned.to_reread or planned.in_prose))


def _as_json(planned: Repin) -> dict[str, Any]:
    return {
        "sources": [{"id": move.source, "from": move.old, "to": move.new} for move in planned.moves],
        "corrected": planned.corrected,
        "kept": [_kept_json(piece) for piece in planned.staying],
        "findings": [public.as_data(public.Finding.of(finding)) for finding in errors_first(planned.failing)],
        "to_reread": planned.to_reread,
        "in_prose": [{"file": word.at.file, "line": word.at.line, "text": word.text} for word in planned.in_prose],
    }


def _kept_json(piece: Piece) -> dict[str, Any]:
    item, result = piece.item, piece.result
    place = {"file": item.at.file, "line": item.at.line, "record": item.record, "cited": str(piece.cited)}
    return place | {"commit": piece.commit, "state": result.state, "note": result.note}


def _report(name: str, planned: Repin, files: int, dry_run: bool) -> Iterator[str]:
    for move in planned.moves:
        yield (
            f"{move.source} stays at {move.old}" if move.new == move.old else f"{move.source}: {move.old} → {move.new}"
        )
    staying = [
        f"{each.item.at}: {each.cited} at {str(each.commit)[:7]} ({_reason_to_stay(each)})" for each in planned.staying
    ]
    for title, lines in (
        ("Evidence that keeps its commit", staying),
        ("Evidence that fails", list(_first_findings(planned.failing))),
        (f"To reread, as listed in {planned.listed_in}" if planned.listed_in else "To reread", planned.to_reread),
        ("The old commit in prose, left as it is", [f"{word.at}: {word.text}" for word in planned.in_prose]),
    ):
        if lines:
            yield from ("", f"{title}:", *(f"  {line}" for line in lines))
    if files:
        yield ""
        kept = f"{len(staying)} left at an earlier commit, " if staying else ""
        yield (
            f"{'Would change' if dry_run else 'Changed'} {count(files, 'file')}: "
            f"{count(planned.corrected, 'citation')} corrected, {kept}{len(planned.failing)} failing, "
            f"{len(planned.to_reread)} to reread"
        )
    if planned.listed_in and planned.to_reread and not dry_run:
        yield f"Next: {shlex.join(['epireport', 'reread', name])}"


def _first_findings(findings: list[Finding]) -> Iterator[str]:
    yield from (line for finding in errors_first(findings)[:_MAX_SHOWN] for line in finding.lines())
    if len(findings) > _MAX_SHOWN:
        yield f"and {len(findings) - _MAX_SHOWN} more, which 'epireport check' lists"


def _reason_to_stay(piece: Piece) -> str:
    return shorten(piece.result.note or "") if piece.result.state == "unverified" else piece.result.state
