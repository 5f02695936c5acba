"""The pages of the records, as the `Page` and `File` objects that MkDocs and other plugins see."""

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
# The attributes of a page that are set after it is made, and not by another plugin.
_SET_LATER = ("_original_attributes", "_original_state", "parent", "toc")


@contextlib.contextmanager
def as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (CannotRun, OSError) as error:
        raise PluginError(inert(f"epireport: {error}")) from error


def generated_file(config: MkDocsConfig, src_uri: str, content: bytes, inclusion: InclusionLevel) -> File:
    """Make a file in memory. `File.generated` works only within a hook, and the server makes pages between builds."""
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
        info: PageInfo,
        file: File,
        config: MkDocsConfig,
        edit_url: str | None,
        fetch: Callable[["RecordPage"], Rendered],
        fetch_sections: Callable[["RecordPage"], list[Section]],
    ) -> None:
        self.info = info
        self._fetch = fetch
        self._fetch_sections = fetch_sections
        self._is_rendered = self._skips_next_read = False
        self._replaced_content: bytes | None = None  # by another plugin; compressed
        super().__init__(as_title(info.title), file, config)
        self.edit_url = edit_url
        self.read_source(config)
        self._original_attributes = _interned(frozenset([*vars(self), *_SET_LATER]))
        self._original_state = self._state_in_theme()

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown, self.meta = PLACEHOLDER, self._own_meta()
        self._is_rendered, self._replaced_content = False, None
        vars(self).pop("toc", None)

    def _own_meta(self) -> dict[str, Any]:
        return {"title": as_title(self.info.title), "render_macros": False}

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
            self._skips_next_read = internals.current_page(config) is self and not is_wanted

    @property
    def content(self) -> str | None:
        if self._replaced_content is not None:
            return zlib.decompress(self._replaced_content).decode(errors="surrogatepass")
        if self._skips_next_read:
            return PLACEHOLDER
        return self._fetch(self).html if self._is_rendered else None

    @content.setter
    def content(self, html: str | None) -> None:
        if self._skips_next_read or html is None:
            self._skips_next_read = False
        elif self._is_rendered and html == self._fetch(self).html:
            self._replaced_content = None
        else:
            self.replace_content(html)

    def replace_content(self, html: str) -> None:
        """Set the content without comparing it to the page's own, which would have to be rendered for that."""
        self._replaced_content = zlib.compress(html.encode(errors="surrogatepass"), level=1)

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
        title_entry = {"level": 1, "id": "epi-page", "name": as_title(self.info.title), "children": top}
        return cast(Callable[[Any], TableOfContents], get_toc)([title_entry])

    @property
    def is_unchanged(self) -> bool:
        """Whether the theme will show the page as it was made. A plugin that has read `toc` may have changed it."""
        is_untouched = self._replaced_content is None and "toc" not in vars(self)
        return is_untouched and self.meta == self._own_meta() and self._state_in_theme() == self._original_state

    def seen_by_theme(self) -> object:
        """Return what a theme reads of the page, except its content and parent, as a value with a stable `repr`."""
        toc = [(each.title, each.url, each.level) for each in _toc_entries(self.toc)] if "toc" in vars(self) else None
        neighbours = [each and (each.title, each.url) for each in (self.previous_page, self.next_page)]
        added = {name: value for name, value in vars(self).items() if name not in self._original_attributes}
        return self.title, self.url, self.canonical_url, self.edit_url, self.meta, self.sections, toc, neighbours, added

    def _state_in_theme(self) -> object:
        attributes = vars(self).keys() - {"_original_state", "parent"}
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
def _interned(names: frozenset[str]) -> frozenset[str]:
    """Return one object for equal sets, so that thousands of pages share it."""
    return names


def _toc_entries(toc: Iterable[AnchorLink]) -> Iterator[AnchorLink]:
    for entry in toc:
        yield entry
        yield from _toc_entries(entry.children)


class RecordPages:
    """A cache with one `RecordPage` for each path, which the navigation and the build share."""

    def __init__(self, make: Callable[[PageInfo], RecordPage]) -> None:
        self._make = make
        self._known: dict[str, RecordPage] = {}

    def of(self, info: PageInfo) -> RecordPage:
        if info.path not in self._known or self._known[info.path].info != info:
            self._known[info.path] = self._make(info)
        return self._known[info.path]


def page_file(info: PageInfo, config: MkDocsConfig, settings: Settings, language_folder: str) -> File:
    """Make a page's `File`. It points to the record's file on disk, where other plugins look for dates and authors."""
    inclusion = InclusionLevel.INCLUDED if info.kind == "list" else InclusionLevel.NOT_IN_NAV
    file = generated_file(config, paths.join(settings.site_path, info.path), PLACEHOLDER.encode(), inclusion)
    if info.file:
        file.abs_src_path, file.generated_by = os.path.normpath(f"{settings.root}/{info.file}"), None
        file.edit_uri = None
    if language_folder:
        file.dest_uri = language_folder + file.dest_uri
    return file
