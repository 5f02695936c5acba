"""`epireport check`: run every check, and print the findings."""

import os
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.flags import (
    PUBLISHED_FORMATS,
    all_option,
    config_option,
    format_option,
    no_cache_option,
    offline_option,
    settings_from,
)
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import findings_of, skipped_in, summary_line
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import count
from mkdocs_epireport.project.products import VERDICTS
from mkdocs_epireport.project.project import Project, real_path
from mkdocs_epireport.review import finding_formats, sarif


@click.command()
@click.argument("chosen", metavar="[PATH]...", nargs=-1, shell_complete=completion.analyses_or_paths)
@config_option
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--staged", is_flag=True, help="Check what is being committed, not the working tree.")
@click.option("--fix", is_flag=True, help="First mend the findings that have one right answer.")
@click.option("--dry-run", is_flag=True, help="With --fix: print the edits as a unified diff, and change nothing.")
@click.option(
    "--show-skipped", is_flag=True, help="List the code spans in evidence positions that were judged no path."
)
@all_option
@offline_option
@no_cache_option
@format_option("text", "json", "github", "sarif", "gitlab")
def check(
    chosen: tuple[str, ...],
    config_file: Path | None,
    strict: bool,
    staged: bool,
    fix: bool,
    dry_run: bool,
    show_skipped: bool,
    shows_all: bool,
    offline: bool,
    no_cache: bool,
    form: str,
) -> None:
    """Run every check, without building a site. Paths limit it to their analyses and pages.

    \b
    Example: epireport check records/acme --strict
    """
    if dry_run and not fix:
        raise click.UsageError("--dry-run goes with --fix")
    if fix and staged:
        raise click.UsageError("--fix edits the working tree, so it does not go with --staged")
    settings = settings_from(config_file, offline, no_cache, is_publishing=form in PUBLISHED_FORMATS)
    if fix:
        from mkdocs_epireport.cli.edits import undo_interrupted

        undo_interrupted(settings)
    project = _staged_project(config_file, settings) if staged else Project(settings)
    project.require_records()
    keys = None
    if chosen:
        keys = sorted({key for path in chosen for key in _units_at(path, project)}, key=attrgetter("order"))
    if fix:
        _fix(project, keys, dry_run)
    results = project.check(keys).parts
    project.require_analyses(results, ", ".join(chosen))
    findings = findings_of(results)
    skipped = skipped_in(project.get(VERDICTS, keys).values()) if show_skipped else None
    if skipped and form != "json":
        click.echo(finding_formats.skipped_as_text(skipped), err=form != "text" or dry_run)
    if dry_run:
        click.echo(summary_line(results), err=True)
    elif form == "text":
        click.echo(finding_formats.as_text(results, project.layout.text_of, shows_all=shows_all))
    elif form == "json":
        click.echo(finding_formats.as_json(results, skipped))
    else:
        prefix = Repository.around(project.settings.root).prefix()
        click.echo(finding_formats.for_forge(form, findings, prefix, project.layout.text_of), nl=False)
        if form == "sarif" and (note := sarif.left_out_note(findings)):
            click.echo(note, err=True)
    if form != "text" and not dry_run:
        click.echo(summary_line(results), err=form != "github")
    failing = ("error", "warning") if strict else ("error",)
    raise SystemExit(any(finding.level in failing for finding in findings))


def _staged_project(config_file: Path | None, working: Settings) -> Project:
    """Open the records and the configuration as they are in git's index."""
    from mkdocs_epireport.evidence.sources.pins import Pins
    from mkdocs_epireport.git.trees import GitTree
    from mkdocs_epireport.project.options import settings_in
    from mkdocs_epireport.review.configuration import confined, other_captures

    tree = GitTree.staged(Repository.around(working.root / working.records_dir), working.root)
    settings = confined(settings_in(config_file, tree) or working, working)
    return Project(settings, tree, Pins(settings, captures=other_captures(tree, settings)))


def _units_at(written: str, project: Project) -> list[UnitKey]:
    """Find the analyses and pages that an argument stands for: a file, a folder or an analysis's name."""
    layout, settings = project.layout, project.settings
    if not os.path.lexists(written):
        if named := [key for key in layout.units if key.name == paths.join(written)]:
            return named
        raise CannotRun(f"there is no file or analysis '{written}': check the path")
    given, keys = real_path(Path(written)), project.pages_at(Path(written))
    tree = (settings.root / settings.records_dir).resolve()
    if tree.is_relative_to(given):
        return [*layout.record_units, *keys]
    path = paths.join(settings.records_dir, given.relative_to(tree).as_posix()) if given.is_relative_to(tree) else None
    if path:
        keys += [key for key, files in layout.record_units.items() if any(paths.under(path, file) for file in files)]
    if not keys:
        remedy = f"give a path in {settings.records_dir}/, or list the page in check_pages"
        raise CannotRun(f"'{written}' holds no records: {remedy}")
    return keys


def _fix(project: Project, keys: Sequence[UnitKey] | None, dry_run: bool) -> None:
    """Apply every fix, and refresh the project so that it reads the edited files."""
    from mkdocs_epireport.cli.edits import write_or_show
    from mkdocs_epireport.editing.fixing import fix_all

    fixed = fix_all(project, keys)
    write_or_show(project.settings, fixed.changes, dry_run)
    done = f"{'Would fix' if dry_run else 'Fixed'} {count(fixed.findings, 'finding')}"
    click.echo(f"{done} in {count(len(fixed.changes), 'file')}" if fixed.changes else "Nothing to fix", err=True)
    project.refresh()
