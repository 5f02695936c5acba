"""The events of MkDocs. Each only hands off."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.config import make_settings
from mkdocs_epireport.config.site import Options, make_render_options
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import findings_of, summary_line
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.plugin.build import Build, log, log_findings
from mkdocs_epireport.plugin.live import LastBuild, LiveSite
from mkdocs_epireport.plugin.moved_docs import MovedDocs
from mkdocs_epireport.plugin.navigation import NavSection
from mkdocs_epireport.plugin.pages import RecordPage
from mkdocs_epireport.plugin.search_index import takes_html
from mkdocs_epireport.plugin.theme_cache import ThemeCache
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.project.protected import Protected
from mkdocs_epireport.site.assets import SCRIPT, STYLESHEET


class EpireportPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    def __init__(self) -> None:
        self._is_serving = False
        self._live: LiveSite | None = None
        self._project: Project | None = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._is_serving = command == "serve"
        # Without live reload MkDocs never hands over its server, so every page must be built.
        arguments = click.get_current_context(silent=True)
        self._live = LiveSite() if self._is_serving and arguments and arguments.params.get("livereload") else None

    def on_shutdown(self) -> None:
        if self._live:
            self._live.stop()
        self._is_serving, self._live, self._project = False, None, None

    @event_priority(-50)  # after `offline`, which changes the form of URLs
    def on_config(self, config: MkDocsConfig) -> None:
        root = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        with _as_plugin_error():
            settings = make_settings(self.config, root, config, with_drafts=self._is_serving)
        if not (self._live and self._project and self._project.settings == settings):
            self._project = Project(settings)
        render_options = replace(
            make_render_options(config, settings, config.theme.custom_dir),
            search_takes_html=takes_html(config),
            navigates_instantly="navigation.instant" in (config.theme.get("features") or ()),
        )
        self._build = build = Build(self._project, render_options, config, is_live=self._live is not None)
        config.markdown_extensions.append(build.doc_links)  # type: ignore[arg-type]
        if build.in_site(STYLESHEET) not in config.extra_css:
            config.extra_css.insert(0, build.in_site(STYLESHEET))  # first, so that the user's own styles win
            config.extra_javascript.append(build.in_site(SCRIPT))
        records = settings.root / settings.records_dir
        if self._is_serving and not self._live and records.is_dir():
            config.watch.append(str(records))

    @event_priority(-100)  # last before MkDocs empties `site_dir`
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        protected = Protected(self._build.project.layout)
        with _as_plugin_error():
            protected.check_site_dir(Path(config.site_dir))
            protected.check_cache_dir()

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        with _as_plugin_error():
            self._build.add_to(files)

    @event_priority(-50)  # after the plugins that make the navigation
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self._nav, self._branch = nav, NavSection(nav, self._build.pages)

    @event_priority(-100)
    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        self._build.moved_docs = MovedDocs(files, config.use_directory_urls)
        self._theme_cache = ThemeCache(self._build.pages, self._nav, files, env)
        if self._live:
            self._live.stage = LastBuild(self._build, self._branch, self._nav, files, env)

    @event_priority(-100)  # after search, which gets its entries from the model instead
    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        if not isinstance(page, RecordPage):
            self._branch.show(None)
            return
        with _as_plugin_error():
            rendered = self._build.render(page)
        page.fill(rendered)
        self._branch.show(page)
        self._theme_cache.put_around(page, rendered, context)

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> None:
        if isinstance(page, RecordPage):
            page.empty()

    @event_priority(-50)  # after search has written its index, and before `offline` copies it
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if not self._live:
            with _as_plugin_error():
                self._build.write_others()
        # Under `strict` a warning would end the server, which must outlive any record.
        problems = _report(self._build, logging.INFO if self._is_serving and config.strict else logging.WARNING)
        if problems and config.strict and not self._is_serving and not log.isEnabledFor(logging.WARNING):
            raise PluginError("epireport: the records have errors or warnings; 'epireport check' lists them")

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., Any]) -> None:
        if self._live:
            self._live.take_over(server)


@contextlib.contextmanager
def _as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (CannotRun, OSError) as error:
        raise PluginError(inert(f"epireport: {error}")) from error


def _report(build: Build, level: int) -> bool:
    """Log what is wrong, and say whether anything is."""
    results = build.site_pages.summaries
    findings = findings_of(results)
    log_findings(findings, level)
    others = [
        f"{origin}: {target.broken}: {target.remedy}"
        for (origin, _), target in build.doc_links.targets.items()
        if target.broken and build.settings.levels.get("broken-link") not in ("notice", "ignore")
    ]
    try:
        build.project.require_analyses(results)
    except CannotRun as error:
        others.append(str(error))
    for message in others:
        log.log(level, "%s", inert(message))
    log.info(summary_line(results))
    return bool(others) or any(finding.level != "notice" for finding in findings)
