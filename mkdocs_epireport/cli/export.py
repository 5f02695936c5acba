"""`epireport export`: the model as JSON, or the site's pages as plain files."""

from pathlib import Path

import click

from mkdocs_epireport.cli.flags import (
    config_option,
    no_cache_option,
    offline_option,
    settings_from,
)
from mkdocs_epireport.model.results import summary_line
from mkdocs_epireport.model.wording import count, inert
from mkdocs_epireport.project.project import Project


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
    from mkdocs_epireport.model import public
    from mkdocs_epireport.publishing import exported, page_models

    project = Project(settings_from(config_file, offline, no_cache, is_publishing=True))
    project.require_records()
    analyses = exported(project).values()
    project.require_analyses([each.summary for each in analyses])
    click.echo(public.export_document((each.json for each in analyses), page_models(project)), nl=False)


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
    from mkdocs_epireport.site.markdown_export import export_markdown
    from mkdocs_epireport.site.pages.site_pages import SitePages

    settings = settings_from(config_file, offline, no_cache, is_publishing=True)
    project = Project(settings)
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
