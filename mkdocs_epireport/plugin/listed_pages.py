"""Showing the evidence of the pages of `docs_dir` that `check_pages` lists."""

from collections.abc import Callable

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.pages import Page

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.doc_links import origins
from mkdocs_epireport.site.pages.listed_page import ListedPage
from mkdocs_epireport.site.text.listed_text import with_evidence, with_tags


class ListedPagesExtension(Extension):
    """It works within the conversion, so that other plugins see a page's Markdown as it is written."""

    def __init__(
        self, pages: Callable[[], dict[str, ListedPage]], settings: Settings, config: MkDocsConfig, language_folder: str
    ) -> None:
        super().__init__()
        self._pages = pages
        self._settings = settings
        self._site = config
        self._language_folder = language_folder
        self.shown: dict[str, ListedPage] = {}  # of the pages that MkDocs has converted

    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(_Tag(self._tagged, md), "epireport", 1000)  # before anything is included

    def _tagged(self, file: File | None, lines: list[str]) -> list[str]:
        """A blog's excerpt is converted from a copy of the file, and stays plain."""
        page = internals.current_page(self._site)
        listed = self._listed(page.file) if page and file is page.file else None
        return with_tags(listed, lines) if listed else lines

    def finished(self, page: Page, html: str) -> str:
        listed = self._listed(page.file)
        if listed is None:
            return html
        self.shown[listed.file] = listed
        return with_evidence(listed, html, "../" * page.url.removeprefix("./").count("/") + self._language_folder)

    def _listed(self, file: File) -> ListedPage | None:
        """A page of the records tree is one of ours, and shows its evidence already."""
        if not (pages := self._pages()):
            return None
        own = (path for path in origins(file, self._settings) if not paths.under(self._settings.records_dir, path))
        return next(filter(None, map(pages.get, own)), None)


class _Tag(Preprocessor):
    def __init__(self, tagged: Callable[[File | None, list[str]], list[str]], md: Markdown) -> None:
        super().__init__(md)
        self._tagged = tagged

    def run(self, lines: list[str]) -> list[str]:
        return self._tagged(internals.file_being_converted(self.md), lines)
