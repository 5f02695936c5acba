"""Giving their URLs to the links from pages of `docs_dir` to records. `reading/doc_links.py` checks them."""

import os
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.treeprocessors import Treeprocessor
from mkdocs.structure.files import File

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination, Target
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.site.pages.cards import cards_path

# MkDocs leaves alone a link that has a scheme, so a finished one has this until MkDocs has seen it.
_FINISHED = "epireport-link:"


class DocLinksExtension(Extension):
    def __init__(self, links: Callable[[], DocLinks], settings: Settings, language_folder: str) -> None:
        super().__init__()
        self._links = links
        self._settings = settings
        self._language_folder = language_folder
        self.followed: dict[tuple[str, str], Target | None] = {}  # by the file that has the link, and the link

    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(_Rewrite(self.rewrite, md), "epireport", 1)  # just before MkDocs' own
        md.postprocessors.register(_Finish(), "epireport", 0)

    def rewrite(self, file: File, element: Element, attribute: str) -> None:
        """A link that leads nowhere and that `check` cannot see is left for MkDocs to report."""
        links, href = self._links(), element.get(attribute, "")
        for origin in origins(file, self._settings):
            target = self.followed[origin, href] = links.target(origin, href)
            if target and target.destination:
                element.set(attribute, _FINISHED + self._url(target.destination, file))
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


def origins(file: File, settings: Settings) -> list[str]:
    """Its place under `docs_dir`, and then its real one, which differs for a project that monorepo includes."""
    usual, root = paths.join(settings.docs_dir, file.src_uri), settings.root
    if not file.abs_src_path or not Path(file.abs_src_path).is_relative_to(root):
        return [usual]
    return list(dict.fromkeys([usual, Path(os.path.relpath(file.abs_src_path, root)).as_posix()]))


class _Rewrite(Treeprocessor):
    def __init__(self, rewrite: Callable[[File, Element, str], None], md: Markdown) -> None:
        super().__init__(md)
        self._rewrite = rewrite

    def run(self, root: Element) -> None:
        if file := internals.file_being_converted(self.md):
            for tag, attribute in (("a", "href"), ("img", "src")):
                for element in root.iter(tag):
                    self._rewrite(file, element, attribute)


class _Finish(Postprocessor):
    def run(self, text: str) -> str:
        return text.replace(f'="{_FINISHED}', '="')
