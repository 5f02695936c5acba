"""Our pages as MkDocs knows them: empty until the theme is about to print them, and again afterwards."""

from collections.abc import Callable
from typing import Any, cast

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc

from mkdocs_epireport.model import paths
from mkdocs_epireport.site.contents import PageInfo, Rendered
from mkdocs_epireport.site.pages.site_pages import SitePages
from mkdocs_epireport.site.text.fragments import as_title


def generated(config: MkDocsConfig, src_uri: str, content: bytes, inclusion: InclusionLevel) -> File:
    """`File.generated` works only within a hook, and the server makes pages between builds too."""
    file = File(src_uri, None, config.site_dir, config.use_directory_urls, inclusion=inclusion)
    file.generated_by = "epireport"
    file.content_bytes = content
    return file


class RecordPage(Page):
    """No record text passes through MkDocs' Markdown, its front matter, or other plugins' macros."""

    def __init__(self, plan: PageInfo, site_pages: SitePages, config: MkDocsConfig) -> None:
        inclusion = InclusionLevel.INCLUDED if plan.kind == "list" else InclusionLevel.NOT_IN_NAV
        file = generated(config, paths.join(site_pages.settings.site_path, plan.path), b"", inclusion)
        super().__init__(as_title(plan.title), file, config)
        self.plan = plan
        self.edit_url = site_pages.tools.render_options.edit_url(plan.file) if plan.file else None
        self.read_source(config)

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""
        self.meta = self._own_meta()

    def _own_meta(self) -> dict[str, Any]:
        # Search gets its entries from the model instead.
        return {"title": as_title(self.plan.title), "search": {"exclude": True}}

    @property
    def is_plain(self) -> bool:
        """Whether no other plugin has changed its title or its front matter."""
        return self.meta == self._own_meta() and self.title == self.meta["title"]

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = ""

    def fill(self, rendered: Rendered) -> None:
        self.content = rendered.html
        top: list[dict[str, Any]] = []
        above: list[dict[str, Any]] = []
        for level, slug, title in rendered.sections:
            entry = {"level": level, "id": as_title(slug), "name": as_title(title), "children": []}
            while above and above[-1]["level"] >= level:
                above.pop()
            (above[-1]["children"] if above else top).append(entry)
            above.append(entry)
        # Themes expect the page's title to hold the other headings.
        title_entry = {"level": 1, "id": "epi-page", "name": as_title(self.plan.title), "children": top}
        self.toc = cast(Callable[[Any], Any], get_toc)([title_entry])

    def empty(self) -> None:
        self.content, self.toc = "", get_toc([])


class Pages:
    """One object for each page, which the navigation and the build share."""

    def __init__(self, site_pages: SitePages, config: MkDocsConfig) -> None:
        self.site_pages = site_pages
        self.config = config
        self._known: dict[str, RecordPage] = {}

    def of(self, plan: PageInfo) -> RecordPage:
        if plan.path not in self._known or self._known[plan.path].plan != plan:
            self._known[plan.path] = RecordPage(plan, self.site_pages, self.config)
        return self._known[plan.path]
