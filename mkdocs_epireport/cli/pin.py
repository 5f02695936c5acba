"""`epireport pin`: turn the links of pages into permalinks."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.cli.edits import changes_for, deliver, project_to_edit
from mkdocs_epireport.cli.flags import config_option, dry_run_option, format_option, offline_option
from mkdocs_epireport.editing.pinning import Left, Link, Pinning, plan_pin
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.wording import count, inert, without_credentials
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.finding_formats import dump


@click.command()
@click.argument("chosen", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--all", "whole_files", is_flag=True, help="Also pin the links to a whole file or a folder on a branch.")
@dry_run_option
@config_option
@offline_option
@format_option("text", "json")
def pin(
    chosen: tuple[str, ...], whole_files: bool, dry_run: bool, config_file: Path | None, offline: bool, form: str
) -> None:
    """Turn the links of check_pages that are at a branch, a tag or a short commit into permalinks.

    A branch gives the commit that it had when the link was first committed. The exit status is 1 when a link is left.

    \b
    Example: epireport pin docs/design --dry-run
    """
    project = project_to_edit(config_file, offline)
    planned = plan_pin(project, _pages(chosen, project), whole_files=whole_files)
    changes = changes_for(project, planned.plan)
    edited = deliver(project, changes, dry_run, form)
    if form == "json":
        click.echo(dump({"version": 1, **_as_json(planned), **edited}))
    else:
        for line in _report(planned, len(changes), dry_run):
            click.echo(inert(line), err=dry_run)
    raise SystemExit(bool(planned.left or planned.unread))


def _pages(chosen: Sequence[str], project: Project) -> list[UnitKey]:
    """Find the pages of `check_pages` at the paths, or all of them."""
    pages = project.layout.page_units
    if not pages:
        raise CannotRun("there is no page to pin: list your pages in check_pages; 'epireport repin' moves an analysis")
    wanted: set[UnitKey] = set()
    for path in chosen:
        here = project.pages_at(Path(path) if os.path.lexists(path) else project.settings.root / path)
        if not here:
            raise CannotRun(f"'{path}' holds no page of check_pages: check the path, or list the page there")
        wanted.update(here)
    return [page for page in pages if page in wanted or not chosen]


def _report(planned: Pinning, files: int, dry_run: bool) -> Iterator[str]:
    pinned = [f"{each.link.at}: {each.place}, {each.revision} → {each.commit[:7]}" for each in planned.pinned]
    for title, lines in (
        ("Permalinks", pinned),
        ("Links that are left", list(_left_by_reason(planned.left))),
        ("Pages that cannot be read in full", [f"{each.at}: {each.message}; {each.hint}" for each in planned.unread]),
    ):
        if lines:
            yield from (f"{title}:", *(f"  {line}" for line in lines), "")
    done = f"{'Would pin' if dry_run else 'Pinned'} {count(len(planned.pinned), 'link')} in {count(files, 'file')}"
    yield f"{done}, {len(planned.left)} left" if planned.left else done
    if planned.live:
        yield f"Not taken without --all: {count(len(planned.live), 'link')} to a whole file or a folder on a branch"


def _left_by_reason(left: list[Left]) -> Iterator[str]:
    """Yield the lines that list the links which could not be pinned, grouped by their reason."""
    by_reason = defaultdict(list)
    for link, reason, remedy in left:
        by_reason[f"{reason}; {remedy}" if remedy else reason].append(link)
    for reason, links in by_reason.items():
        yield reason
        yield from (f"  {link.at}: {without_credentials(link.url)}" for link in links)


def _as_json(planned: Pinning) -> dict[str, Any]:
    def place(link: Link) -> dict[str, Any]:
        return {"file": link.at.file, "line": link.at.line, "url": without_credentials(link.url)}

    return {
        "pinned": [
            place(link) | {"revision": revision, "commit": commit, "permalink": without_credentials(permalink)}
            for link, revision, commit, permalink in planned.pinned
        ],
        "left": [place(link) | {"message": reason, "hint": remedy} for link, reason, remedy in planned.left],
        "live": [place(link) for link in planned.live],
        "unread_files": sorted({finding.at.file for finding in planned.unread}),
    }
