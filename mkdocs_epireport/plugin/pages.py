"""Our pages as MkDocs and its other plugins see them."""

import contextlib
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import Any, cast

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents, get_toc

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.site.contents import PageInfo, Rendered, Section
from mkdocs_epireport.site.text.fragments import as_title

# The whole Markdown of each page. No record text passes through MkDocs' Markdown, or through other plugins' macros.
PLACEHOLDER = "<!-- epireport -->"


@contextlib.contextmanager
def as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (CannotRun, OSError) as error:
        raise PluginError(inert(f"epireport: {error}")) from error


def generated(config: MkDocsConfig, src_uri: str, content: bytes, inclusion: InclusionLevel) -> File:
    """`File.generated` works only within a hook, and the server makes pages between builds too."""
    file = File(src_uri, None, config.site_dir, config.use_directory_urls, inclusion=inclusion)
    file.generated_by = "epireport"
    file.content_bytes = content
    return file


class RecordPage(Page):
    """A page whose HTML and table of contents are fetched when they are read.

    A large site's pages would not fit in memory together. One is held only if another plugin has changed it.
    """

    def __init__(
        self,
        plan: PageInfo,
        file: File,
        config: MkDocsConfig,
        edit_url: str | None,
        fetch: Callable[["RecordPage"], Rendered],
        fetch_sections: Callable[["RecordPage"], list[Section]],
    ) -> None:
        self.plan = plan
        self._fetch = fetch
        self._fetch_sections = fetch_sections
        self._is_rendered = self._is_unseen = False
        self._changed: bytes | None = None  # compressed
        super().__init__(as_title(plan.title), file, config)
        self.edit_url = edit_url
        self.read_source(config)
        self._own_attributes = _shared(frozenset([*vars(self), "_as_made", "_own_attributes", "parent", "toc"]))
        self._as_made = self._shown_around()

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown, self.meta = PLACEHOLDER, self._own_meta()
        self._is_rendered, self._changed = False, None
        vars(self).pop("toc", None)

    def _own_meta(self) -> dict[str, Any]:
        return {"title": as_title(self.plan.title), "render_macros": False}

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self._is_rendered = True
        if self.markdown != PLACEHOLDER:  # another plugin has written something around it
            own = self._fetch(self).html
            super().render(config, files)
            self.content = (self.content or "").replace(PLACEHOLDER, own)
            self.present_anchor_ids = None
            del self.toc
        else:
            # MkDocs reads the content next, and with no plugin to hand it to, only sets it again.
            is_wanted = len(internals.handlers(config, "page_content")) > 1  # one is our own, which hands it back
            self._is_unseen = internals.current_page(config) is self and not is_wanted

    @property
    def content(self) -> str | None:
        if self._changed is not None:
            return zlib.decompress(self._changed).decode(errors="surrogatepass")
        if self._is_unseen:
            return PLACEHOLDER
        return self._fetch(self).html if self._is_rendered else None

    @content.setter
    def content(self, html: str | None) -> None:
        if self._is_unseen or html is None:
            self._is_unseen = False
        elif self._is_rendered and html == self._fetch(self).html:
            self._changed = None
        else:
            self.replace_content(html)

    def replace_content(self, html: str) -> None:
        """Unlike the setter, without making the page's own content to compare."""
        self._changed = zlib.compress(html.encode(errors="surrogatepass"), level=1)

    @property
    def sections(self) -> list[Section]:
        return self._fetch_sections(self)

    @cached_property
    def toc(self) -> TableOfContents:  # type: ignore[override]
        top: list[dict[str, Any]] = []
        above: list[dict[str, Any]] = []
        for level, slug, title in self.sections:
            entry = {"level": level, "id": as_title(slug), "name": as_title(title), "children": []}
            while above and above[-1]["level"] >= level:
                above.pop()
            (above[-1]["children"] if above else top).append(entry)
            above.append(entry)
        # Themes expect the page's title to hold the other headings.
        title_entry = {"level": 1, "id": "epi-page", "name": as_title(self.plan.title), "children": top}
        return cast(Callable[[Any], TableOfContents], get_toc)([title_entry])

    @property
    def is_as_made(self) -> bool:
        """Whether no other plugin has changed what a theme shows of it, or has had its `toc` in hand."""
        is_untouched = self._changed is None and "toc" not in vars(self)
        return is_untouched and self.meta == self._own_meta() and self._shown_around() == self._as_made

    def as_themes_see_it(self) -> object:
        """All but the content and the parent. Its `repr` is the same in each build in which these are."""
        toc = [(each.title, each.url, each.level) for each in _entries(self.toc)] if "toc" in vars(self) else None
        neighbours = [each and (each.title, each.url) for each in (self.previous_page, self.next_page)]
        added = {name: value for name, value in vars(self).items() if name not in self._own_attributes}
        return self.title, self.url, self.canonical_url, self.edit_url, self.meta, self.sections, toc, neighbours, added

    def _shown_around(self) -> object:
        attributes = vars(self).keys() - {"_as_made", "parent"}
        return (
            self.title,
            self.file.url,
            self.canonical_url,
            self.update_date,
            self.previous_page,
            self.next_page,
            len(attributes),
        )


@cache
def _shared(names: frozenset[str]) -> frozenset[str]:
    """One object for all the pages that have the same."""
    return names


def _entries(toc: Iterable[AnchorLink]) -> Iterator[AnchorLink]:
    for entry in toc:
        yield entry
        yield from _entries(entry.children)


class Pages:
    """One object for each page, which the navigation and the build share."""

    def __init__(self, make: Callable[[PageInfo], RecordPage]) -> None:
        self._make = make
        self._known: dict[str, RecordPage] = {}

    def of(self, plan: PageInfo) -> RecordPage:
        if plan.path not in self._known or self._known[plan.path].plan != plan:
            self._known[plan.path] = self._make(plan)
        return self._known[plan.path]


def file_of(plan: PageInfo, config: MkDocsConfig, settings: Settings, language_folder: str) -> File:
    """Where the page comes from a file, other plugins find that on disk, for its dates and its authors."""
    inclusion = InclusionLevel.INCLUDED if plan.kind == "list" else InclusionLevel.NOT_IN_NAV
    file = generated(config, paths.join(settings.site_path, plan.path), PLACEHOLDER.encode(), inclusion)
    if plan.file:
        file.abs_src_path, file.generated_by = os.path.normpath(f"{settings.root}/{plan.file}"), None
        file.edit_uri = None
    if language_folder:
        file.dest_uri = language_folder + file.dest_uri
    return file
