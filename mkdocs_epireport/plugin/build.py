"""The records' share of one MkDocs build."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import get_plugin_logger
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.utils import write_file

from mkdocs_epireport.checks.urls import place, taken_by_docs
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.plugin import search_index
from mkdocs_epireport.plugin.doc_links import DocLinks
from mkdocs_epireport.plugin.moved_docs import MovedDocs
from mkdocs_epireport.plugin.navigation import named_pages, with_our_pages
from mkdocs_epireport.plugin.pages import Pages, RecordPage, generated
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.site.assets import SCRIPT, STYLESHEET, asset
from mkdocs_epireport.site.contents import PageInfo, Rendered
from mkdocs_epireport.site.options import RenderOptions
from mkdocs_epireport.site.pages.site_pages import LOOKUP_SCRIPT, SitePages

log = get_plugin_logger("epireport")


def log_findings(findings: Iterable[Finding], level: int = logging.WARNING) -> None:
    for finding in findings:
        log.log(logging.DEBUG if finding.level == "notice" else level, "%s", "\n".join(finding.lines()))


class Build:
    """With `is_live`, only the pages that the navigation names are built: the server makes the others."""

    moved_docs: MovedDocs  # once every plugin has placed its files

    def __init__(self, project: Project, render_options: RenderOptions, config: MkDocsConfig, *, is_live: bool) -> None:
        self.project = project
        self.settings = project.settings
        self.config = config
        self.is_live = is_live
        self.site_pages = SitePages(self.settings, render_options)
        self.pages = Pages(self.site_pages, config)
        self.doc_links = DocLinks(project, self.site_pages)
        self.built: list[RecordPage] = []

    def in_site(self, path: str) -> str:
        return paths.join(self.settings.site_path, path)

    def add_to(self, files: Files) -> None:
        self.project.refresh()
        if self.is_live:
            self.site_pages.update(self.project.check())
        else:
            self.site_pages.render_all(self.project)
        for file in list(files):
            is_doc = file.src_dir == self.config.docs_dir
            if is_doc and self.project.layout.is_ours(paths.join(self.settings.docs_dir, file.src_uri)):
                files.remove(file)
        if self.config.nav:
            self.config.nav = with_our_pages(self.config.nav, self.site_pages)
        titles = named_pages(self.config.nav)
        for plan in self._plans(titles):
            page = self.pages.of(plan)
            if title := titles.get(page.file.src_uri):
                page.title = title
            self.built.append(page)
            files.append(page.file)
        for path in (STYLESHEET, SCRIPT):
            if self.in_site(path) not in files.src_uris:
                files.append(generated(self.config, self.in_site(path), asset(path), InclusionLevel.INCLUDED))

    def _plans(self, named: Iterable[str]) -> Iterable[PageInfo]:
        if self.is_live:
            wanted = {paths.LIST_PAGE, *(paths.under(self.settings.site_path, path) or "" for path in named)}
            plans: Iterable[PageInfo] = filter(None, map(self.site_pages.find, sorted(wanted)))
        else:
            plans = self.site_pages.plans()
        taken = taken_by_docs(self.project.layout.docs, self.settings)
        return (plan for plan in plans if not taken or place(plan.path, self.settings) not in taken)

    def render(self, page: RecordPage) -> Rendered:
        rendered = self.site_pages.render(page.plan)
        return rendered._replace(html=self.moved_docs.followed(rendered.html, page.file.url))

    def has_lost_pages(self) -> bool:
        """Whether a page that was written to disk is gone from the records, or has another title."""
        return any(self.site_pages.find(page.plan.path) != page.plan for page in self.built)

    def others(self) -> dict[str, Callable[[], bytes | None]]:
        """The files that are not pages, by their paths in the site. Making one may raise OSError."""
        site_pages, read = self.site_pages, self.project.layout.tree.read

        def attachment(path: str, file: str) -> bytes:
            return site_pages.attachment(path, read(file))

        attached = self.doc_links.attachments | site_pages.attachments()
        return {
            **{self.in_site(path): partial(attachment, path, file) for path, file in attached.items()},
            self.in_site(paths.MODEL_FILE): lambda: site_pages.model().encode(),
            self.in_site(LOOKUP_SCRIPT): lambda: site_pages.lookup_script().encode(),
            search_index.INDEX: lambda: search_index.merged(self.config, self.built, site_pages.search_entries()),
        }

    def write_others(self) -> None:
        for path, make in self.others().items():
            if (content := make()) is not None:
                write_file(content, str(Path(self.config.site_dir, path)))
