"""Where the pages of `docs_dir` meet the records: links in both directions, and the evidence of `check_pages`."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urljoin
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination, Target
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.site.pages.cards import cards_path
from mkdocs_epireport.site.pages.listed_page import ListedPage
from mkdocs_epireport.site.text.listed_text import with_evidence, with_tags

# MkDocs leaves alone a link that has a scheme, so a rewritten link has this one until MkDocs has seen it.
_SCHEME = "epireport-link:"
_LINK = re.compile(r'( (?:href|src)=")([^"#:]+)([^"]*")')
_TAG = re.compile(r"<(?:a|img) [^<>]*>")


class DocLinksExtension(Extension):
    """A Markdown extension that gives their URLs to links from `docs_dir` to the records. `DocLinks` checks them."""

    def __init__(self, links: Callable[[], DocLinks], settings: Settings, language_folder: str) -> None:
        super().__init__()
        self._links = links
        self._settings = settings
        self._language_folder = language_folder
        self.followed: dict[tuple[str, str], Target | None] = {}  # by the file that has the link, and the link

    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(_LinkRewriter(self.rewrite, md), "epireport", 1)  # just before MkDocs' own
        md.postprocessors.register(_SchemeRemover(), "epireport", 0)

    def rewrite(self, file: File, element: Element, attribute: str) -> None:
        """Point a link at its page, or mark it as dead. A dead link that `check` cannot see is left to MkDocs."""
        links, href = self._links(), element.get(attribute, "")
        for origin in _paths_of(file, self._settings):
            target = self.followed[origin, href] = links.target(origin, href)
            if target and target.destination:
                element.set(attribute, _SCHEME + self._url(target.destination, file))
                if target.record and (name := links.analysis_of(target)) is not None:
                    element.set("data-epi-id", target.record)
                    element.set("data-epi-cards", self._url(Destination(cards_path(name)), file))
                return
            if target and (links.is_checked(origin, href) or not target.broken):
                element.tag, element.text = "span", element.get("alt", element.text)
                element.attrib = {"class": "epi-dead", "title": target.broken or "the file is not published"}
                return

    def _url(self, destination: Destination, origin: File) -> str:
        url = paths.site_url(self._settings.site_path, destination.path, self._settings.use_directory_urls)
        relative = paths.relative_url(self._language_folder + url, origin.url.removeprefix("./"))
        return relative + paths.url_fragment(destination.fragment)


def _paths_of(file: File, settings: Settings) -> list[str]:
    """Return a file's path under `docs_dir`, and then its real path if that differs, as it does under monorepo."""
    usual, root = paths.join(settings.docs_dir, file.src_uri), settings.root
    if not file.abs_src_path or not Path(file.abs_src_path).is_relative_to(root):
        return [usual]
    return list(dict.fromkeys([usual, Path(os.path.relpath(file.abs_src_path, root)).as_posix()]))


class _LinkRewriter(Treeprocessor):
    def __init__(self, rewrite: Callable[[File, Element, str], None], md: Markdown) -> None:
        super().__init__(md)
        self._rewrite = rewrite

    def run(self, root: Element) -> None:
        if file := internals.file_being_converted(self.md):
            for tag, attribute in (("a", "href"), ("img", "src")):
                for element in root.iter(tag):
                    self._rewrite(file, element, attribute)


class _SchemeRemover(Postprocessor):
    def run(self, text: str) -> str:
        return text.replace(f'="{_SCHEME}', '="')


class DocsUrls:
    """The real URLs of the files of `docs_dir`, which other plugins may move, as a blog does, or leave out.

    `docs` are the files to which a record may link, relative to the folder of `mkdocs.yml`.
    """

    def __init__(self, docs: Iterable[str], files: Files, settings: Settings, language_folder: str) -> None:
        self.dead: dict[tuple[str, str], None] = {}  # a record's file, and the unpublished file that it links to
        self._language_folder = language_folder
        self._has_directory_urls = settings.use_directory_urls
        self._moved: dict[str, str] = {}  # the usual URL → the actual one
        self._left_out: dict[str, str] = {}  # the usual URL → the file
        for path in docs:
            name = paths.under(settings.docs_dir, path) or path
            usual, file = paths.page_url(name, settings.use_directory_urls), files.get_file_from_path(name)
            if file is None or file.inclusion is InclusionLevel.EXCLUDED:
                self._left_out[usual] = path
            elif (actual := file.url.removeprefix("./")) != language_folder + usual:
                self._moved[usual] = actual

    def is_published(self, name: str) -> bool:
        """Whether the site has the file at this path under `docs_dir`."""
        return paths.page_url(name, self._has_directory_urls) not in self._left_out

    def with_real_urls(self, html: str, page_url: str, record_file: str) -> str:
        """Correct the links in one of our pages. Those to unpublished files go, and are noted in `dead`."""
        if not self._moved and not self._left_out:
            return html
        page_url = page_url.removeprefix("./")
        usual_url = "/" + page_url.removeprefix(self._language_folder)

        def follow(link: re.Match[str]) -> str:
            target = urljoin(usual_url, link[2])[1:]
            if target in self._left_out:
                self.dead[record_file, self._left_out[target]] = None
                return ""
            actual = self._moved.get(target)
            return link[0] if actual is None else link[1] + paths.relative_url(actual, page_url) + link[3]

        return _TAG.sub(lambda tag: _LINK.sub(follow, tag[0]), html)


class ListedPagesExtension(Extension):
    """A Markdown extension that shows the evidence of the pages that `check_pages` lists.

    It tags the evidence during the conversion, so that other plugins see a page's Markdown as it is written.
    """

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
        md.preprocessors.register(_EvidenceTagger(self._tagged, md), "epireport", 1000)  # before anything is included

    def _tagged(self, file: File | None, lines: list[str]) -> list[str]:
        """Tag the evidence of a listed page. A blog's excerpt is converted from a copy of the file, and has none."""
        page = internals.current_page(self._site)
        listed = self._listed(page.file) if page and file is page.file else None
        return with_tags(listed, lines) if listed else lines

    def with_evidence(self, page: Page, html: str) -> str:
        """Replace the tags in a converted page with its evidence."""
        listed = self._listed(page.file)
        if listed is None:
            return html
        self.shown[listed.file] = listed
        return with_evidence(listed, html, "../" * page.url.removeprefix("./").count("/") + self._language_folder)

    def _listed(self, file: File) -> ListedPage | None:
        """Find the listed page for a file. One in the records tree is left out, since it shows its evidence already."""
        if not (pages := self._pages()):
            return None
        own = (path for path in _paths_of(file, self._settings) if not paths.under(self._settings.records_dir, path))
        return next(filter(None, map(pages.get, own)), None)


class _EvidenceTagger(Preprocessor):
    def __init__(self, tagged: Callable[[File | None, list[str]], list[str]], md: Markdown) -> None:
        super().__init__(md)
        self._tagged = tagged

    def run(self, lines: list[str]) -> list[str]:
        return self._tagged(internals.file_being_converted(self.md), lines)
