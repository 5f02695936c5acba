"""`check` and `export`."""

import os
from pathlib import Path

import click

from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.options import (
    PUBLISHED_FORMATS,
    config_option,
    format_option,
    no_cache_option,
    offline_option,
    settings_from,
)
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import findings_of, skipped_in, summary_line
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import count, inert
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review import finding_formats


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
        from mkdocs_epireport.cli.edits import clear_up

        clear_up(settings)
    project = _as_staged(config_file, settings) if staged else Project(settings)
    project.require_records()
    names = (
        sorted({name for path in chosen for name in _analyses_at(path, project)}, key=lambda name: name or "")
        if chosen
        else None
    )
    if fix:
        from mkdocs_epireport.cli.fixing import fix_findings

        fix_findings(project, names, dry_run)
    results = project.summaries(names).values()
    project.require_analyses(results, ", ".join(chosen))
    findings = findings_of(results)
    skipped = skipped_in(project.models(names).values()) if show_skipped else None
    if skipped and form != "json":
        click.echo(finding_formats.skipped_as_text(skipped), err=form != "text" or dry_run)
    if dry_run:
        click.echo(summary_line(results), err=True)
    elif form == "text":
        click.echo(finding_formats.as_text(results, project.layout.text_of))
    elif form == "json":
        click.echo(finding_formats.as_json(results, skipped))
    else:
        prefix = Repository.around(project.settings.root).prefix()
        click.echo(finding_formats.for_forge(form, findings, prefix, project.layout.text_of), nl=False)
    if form != "text" and not dry_run:
        click.echo(summary_line(results), err=form != "github")
    failing = ("error", "warning") if strict else ("error",)
    raise SystemExit(any(finding.level in failing for finding in findings))


def _as_staged(config_file: Path | None, today: Settings) -> Project:
    from mkdocs_epireport.evidence.sources.pins import Pins
    from mkdocs_epireport.git.trees import GitTree
    from mkdocs_epireport.project.options import settings_in
    from mkdocs_epireport.review.configuration import confined, other_captures

    tree = GitTree.staged(Repository.around(today.root / today.records_dir), today.root)
    settings = confined(settings_in(config_file, tree) or today, today)
    return Project(settings, tree, Pins(settings, captures=other_captures(tree, settings)))


def _analyses_at(written: str, project: Project) -> list[AnalysisName]:
    layout, settings = project.layout, project.settings
    if not os.path.lexists(written):
        if paths.join(written) in (*layout.units, *layout.pages):
            return [paths.join(written)]
        raise CannotRun(f"there is no file or analysis '{written}': check the path")
    # Only the folder is resolved: a symlink among the records is a finding, not a way out of them.
    given = Path(written).resolve() if Path(written).is_dir() else Path(written).parent.resolve() / Path(written).name
    places = ((page, (settings.root / page).parent.resolve() / Path(page).name) for page in layout.pages)
    names: list[AnalysisName] = [page for page, place in places if place.is_relative_to(given)]
    tree = (settings.root / settings.records_dir).resolve()
    if tree.is_relative_to(given):
        return [*layout.units, *names]
    path = paths.join(settings.records_dir, given.relative_to(tree).as_posix()) if given.is_relative_to(tree) else None
    names += [name for name, files in layout.units.items() if path and any(paths.under(path, file) for file in files)]
    if not names:
        remedy = f"give a path in {settings.records_dir}/, or list the page in check_pages"
        raise CannotRun(f"'{written}' holds no records: {remedy}")
    return names


@click.group()
def export() -> None:
    """Write out the model, or the site's pages.

    \b
    Example: epireport export json
    """


@export.command("json")
@config_option
@offline_option
@no_cache_option
def export_json(config_file: Path | None, offline: bool, no_cache: bool) -> None:
    """Print the whole model.

    \b
    Example: epireport export json --offline
    """
    from mkdocs_epireport.formats import model_json
    from mkdocs_epireport.publishing import exported, page_models

    project = Project(settings_from(config_file, offline, no_cache, is_publishing=True))
    project.require_records()
    analyses = exported(project).values()
    project.require_analyses([each.summary for each in analyses])
    click.echo(model_json.document((each.json for each in analyses), page_models(project)), nl=False)


@export.command("markdown")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@config_option
@offline_option
@no_cache_option
def export_pages(folder: Path, config_file: Path | None, offline: bool, no_cache: bool) -> None:
    """Write the pages and assets into DIR as plain files, for a generator that runs no plugins.

    \b
    Example: epireport export markdown docs/records
    """
    from mkdocs_epireport.plugin.config import load_render_options
    from mkdocs_epireport.project.protected import Protected
    from mkdocs_epireport.publishing import backlinks_in, doc_links_of, render_all
    from mkdocs_epireport.site.export import export_markdown
    from mkdocs_epireport.site.pages.site_pages import SitePages

    project = Project(settings := settings_from(config_file, offline, no_cache, is_publishing=True))
    project.require_records()
    protected = Protected(project.layout)
    protected.check_cache_dir()
    protected.check_export([folder])
    site_pages: SitePages = SitePages(
        settings,
        load_render_options(config_file, settings),
        lambda: backlinks_in(doc_links_of(site_pages, project), settings.docs_dir),
    )
    render_all(site_pages, project)
    project.require_analyses(site_pages.summaries)
    written = export_markdown(site_pages, project.layout.tree.read, folder, protected.check_export)
    for warning in site_pages.new_warnings(*site_pages.analysis_pages):
        click.echo(f"warning: {warning}", err=True)
    click.echo(inert(f"{count(written, 'file')} in {folder}: {summary_line(site_pages.summaries)}"))
