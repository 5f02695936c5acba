"""The handlers of MkDocs' events. They fix the order among plugins, and leave the work to `Build` and `Session`."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import findings_of, summary_line
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.plugin import frames, internals, other_plugins
from mkdocs_epireport.plugin.build import Build, log, log_findings
from mkdocs_epireport.plugin.config import Options, make_render_options
from mkdocs_epireport.plugin.docs_pages import DocLinksExtension, ListedPagesExtension
from mkdocs_epireport.plugin.nav import NavSection
from mkdocs_epireport.plugin.record_pages import RecordPage, as_plugin_error
from mkdocs_epireport.plugin.serve import LastBuild, Session
from mkdocs_epireport.project.options import make_settings
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.project.protected import Protected
from mkdocs_epireport.runtime.workers import collect_garbage_seldom
from mkdocs_epireport.site.assets import SCRIPT, STYLESHEET


class EpireportPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    def __init__(self) -> None:
        self._shows_drafts = False
        self._session: Session | None = None
        self._written_docs_dir: tuple[MkDocsConfig, str] | None = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._shows_drafts = command == "serve"
        if command != "serve":
            collect_garbage_seldom()
        # Material's `group` plugin sends this event before every build, and not only once.
        if self._session is None and (command == "serve" or internals.serve_options()):
            self._session = Session()

    def on_shutdown(self) -> None:
        if self._session:
            self._session.stop()
        self._shows_drafts, self._session = False, None

    @event_priority(100)  # before monorepo, which points `docs_dir` at a copy
    def _note_docs_dir(self, config: MkDocsConfig) -> None:
        # static-i18n builds each language from the same configuration.
        if self._written_docs_dir is None or self._written_docs_dir[0] is not config:
            self._written_docs_dir = config, config.docs_dir

    @event_priority(-50)  # after `offline`, which changes the form of URLs
    def _start_build(self, config: MkDocsConfig) -> None:
        assert self._written_docs_dir
        root = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        site = {**config, "docs_dir": self._written_docs_dir[1]}
        with as_plugin_error():
            settings = make_settings(self.config, root, site, with_drafts=self._shows_drafts)
        settings = replace(settings, is_publishing=self._session is None)
        ours = DocLinksExtension, ListedPagesExtension
        config.markdown_extensions = [each for each in config.markdown_extensions if not isinstance(each, ours)]
        options = replace(
            make_render_options(config, settings, {**config.theme, "custom_dir": config.theme.custom_dir}),
            search_takes_html=other_plugins.find(config, other_plugins.MATERIAL_SEARCH) is not None,
            navigates_instantly="navigation.instant" in (config.theme.get("features") or ()),
        )
        # Without live reload MkDocs never hands over its server, and `--clean` asks for a true build.
        is_live = self._shows_drafts and (internals.serve_options() or {}).get("livereload", False)
        on_request = is_live and not other_plugins.needs_every_page(config)
        project = self._session.project(settings, on_request=on_request) if self._session else Project(settings)
        with as_plugin_error():
            self._build = build = Build(project, options, config, on_request=on_request)
        if build.languages.is_default:
            self._main_build = build
        config.markdown_extensions.extend([build.doc_links_extension, build.listed_pages])  # type: ignore[list-item]
        if build.in_site(STYLESHEET) not in config.extra_css:
            config.extra_css.insert(0, build.in_site(STYLESHEET))  # first, so that the user's own styles win
            config.extra_javascript.append(build.in_site(SCRIPT))

    on_config = CombinedEvent(_note_docs_dir, _start_build)

    @event_priority(-100)  # last before MkDocs empties `site_dir`
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        protected = Protected(self._build.project.layout)
        with as_plugin_error():
            protected.check_site_dir(Path(config.site_dir))
            protected.check_cache_dir()
        other_plugins.keep_from_search(config, RecordPage)

    @event_priority(50)  # early, so that other plugins see our pages wherever they are listed
    def _add_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        with as_plugin_error():
            self._build.add_files(files)

    @event_priority(-99)  # static-i18n and literate-nav run at -100
    def _withdraw_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        self._build.withdraw_files(files)

    @event_priority(-101)
    def _restore_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        self._build.restore_files(files)
        self._build.place_in_nav()

    on_files = CombinedEvent(_add_files, _withdraw_files, _restore_files)

    @event_priority(-101)  # after the plugins that make the navigation
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self._nav, self._section = nav, NavSection(nav, self._build.pages, self._build.site_pages)
        self._build.finish_files(files)

    @event_priority(100)  # other plugins see the finished page
    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        return self._build.listed_pages.with_evidence(page, html)

    @event_priority(-101)
    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        frames.install(env, config, self._section, None if self._build.on_request else self._build.project.store)
        if self._session and self._build is self._main_build:
            self._session.note_build(LastBuild(self._build, self._nav, files, env))

    @event_priority(100)  # other plugins see the navigation that the page will have
    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        self._section.show(page if isinstance(page, RecordPage) else None)

    @event_priority(100)  # print-site prints what the navigation lists
    def _list_all(self, *, config: MkDocsConfig) -> None:
        if other_plugins.find(config, other_plugins.PRINT_SITE):
            self._section.show_all()

    @event_priority(-50)  # after search has written its index, and before `offline` copies it
    def _finish_build(self, *, config: MkDocsConfig) -> None:
        build = self._build
        if not build.on_request:
            with as_plugin_error():
                build.write_other_files()
                self._main_build.write_search_index()
        if build is not self._main_build:
            return
        # Under `strict` a warning would end the server, which must outlive any record.
        has_problems = _report(build, logging.INFO if self._session and config.strict else logging.WARNING)
        if has_problems and config.strict and not self._session and not log.isEnabledFor(logging.WARNING):
            raise PluginError("epireport: the records have errors or warnings; 'epireport check' lists them")

    @event_priority(-101)  # static-i18n writes the index anew after its last language
    def _restore_search_index(self, *, config: MkDocsConfig) -> None:
        languages = self._main_build.languages
        if languages.are_used and not languages.is_building_another:
            self._main_build.write_search_index()

    on_post_build = CombinedEvent(_list_all, _finish_build, _restore_search_index)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., Any]) -> None:
        if self._session:
            self._session.take_over(server)
        if config.theme.custom_dir and (templates := Path(config.theme.custom_dir, "epireport")).is_dir():
            server.watch(str(templates))


def _report(build: Build, level: int) -> bool:
    """Log the findings and the summary line. Return whether there is an error or a warning."""
    summaries = build.summaries()
    findings = findings_of(summaries)
    log_findings(findings, level)
    has_problems = any(finding.level != "notice" for finding in findings)
    try:
        build.project.require_analyses(build.site_pages.summaries)
    except CannotRun as error:
        log.log(level, "%s", inert(str(error)))
        has_problems = True
    log.info(summary_line(summaries))
    return has_problems
