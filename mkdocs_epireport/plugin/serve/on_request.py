"""A page of the records, made when it is asked for. So a save costs one analysis and one page."""

from typing import NamedTuple
from urllib.parse import quote

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc

from mkdocs_epireport.model import paths
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.build import Build
from mkdocs_epireport.plugin.pages import generated
from mkdocs_epireport.site.contents import PageInfo


class LastBuild(NamedTuple):
    """What the last build has left, with which the theme can print one more page."""

    build: Build
    nav: Navigation
    files: Files
    theme: jinja2.Environment

    def pages_at(self, html_file: str) -> list[str]:
        """The paths under `site_path` of the pages that MkDocs would write to this file there."""
        stem, directory_urls = html_file.removesuffix(".html"), self.build.settings.use_directory_urls
        urls = {page: paths.page_url(page, directory_urls) for page in (f"{stem}.md", f"{paths.parent(stem)}.md")}
        return [page for page, url in urls.items() if quote(html_file) in (url, f"{url}index.html")]

    def plan_at(self, html_file: str) -> PageInfo | None:
        return next(filter(None, map(self.build.site_pages.find, self.pages_at(html_file))), None)

    def print_page(self, plan: PageInfo) -> str:
        """As a build does it, with the page events of every plugin."""
        config, page = self.build.config, self.build.pages.of(plan)
        internals.populate(page, config, self.files)
        try:
            page.active = True
            context = get_context(self.nav, self.files, config, page)
            template = self.theme.get_template(page.meta.get("template", "main.html"))
            context = config.plugins.on_page_context(context, page=page, config=config, nav=self.nav)
            return config.plugins.on_post_page(template.render(context), page=page, config=config)
        finally:
            page.active = False

    def print_notice(self, path: str, title: str, content: str) -> str:
        """A page that stands in for the one at `path` under `site_path`."""
        config = self.build.config
        page = Page(title, generated(config, self.build.in_site(path), b"", InclusionLevel.NOT_IN_NAV), config)
        page.markdown, page.content, page.toc = "", content, get_toc([])
        return self.theme.get_template("main.html").render(get_context(self.nav, self.files, config, page))
