"""Links from the pages of `docs_dir` to records, which are written as paths on disk."""

from typing import Any, cast
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.treeprocessors import Treeprocessor
from mkdocs.structure.files import File

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName, Destination, Target
from mkdocs_epireport.model.vocabulary import Vocabulary
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.doc_links import linked_path
from mkdocs_epireport.reading.targets import Resolver
from mkdocs_epireport.site.pages.site_pages import SitePages

# MkDocs leaves alone a link that has a scheme, so a finished one wears this until it has passed.
_FINISHED = "epireport-link:"


class DocLinks(Extension):
    def __init__(self, project: Project, site_pages: SitePages) -> None:
        super().__init__()
        self.project = project
        self.site_pages = site_pages
        self.targets: dict[tuple[str, str], Target] = {}  # by the file that has the link, and the link
        self.attachments: dict[str, str] = {}
        self._resolvers: dict[AnalysisName, Resolver] = {}

    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(_Rewrite(self, md), "epireport", 1)  # just before MkDocs' own
        md.postprocessors.register(_Finish(), "epireport", 0)

    def is_outdated(self) -> bool:
        return any(self._target(*link) != target for link, target in self.targets.items())

    def rewritten(self, origin: File, href: str) -> str | None:
        """None for a link that leads nowhere."""
        settings = self.site_pages.settings
        link = paths.join(settings.docs_dir, origin.src_uri), href
        if (target := self._target(*link)) is None:
            return href
        self.targets[link] = target
        if target.destination is None:
            return None
        path, fragment, _ = target.destination
        url = paths.site_url(settings.site_path, path, settings.use_directory_urls)
        return _FINISHED + paths.relative_url(url, origin.url.removeprefix("./")) + paths.url_fragment(fragment)

    def _target(self, origin: str, href: str) -> Target | None:
        layout = self.project.layout
        if (path := linked_path(origin, href)) is None:
            return None
        if layout.relative(path) is not None:
            resolver = self._resolver(layout.owner(paths.parent(path)) if path in layout.files else None)
            target, _ = resolver.follow(origin, href)
            self.attachments |= resolver.attachments
            if target.destination or path in layout.files or not self._page_at(path):
                return target
        page = self._page_at(path)
        return Target(destination=Destination(page, unquote(href.partition("#")[2]))) if page else None

    def _resolver(self, name: AnalysisName) -> Resolver:
        """One that does not read again what has been read."""
        layout, checked = self.project.layout, self.project.results.get(name)
        if name not in self._resolvers or self._resolvers[name].layout is not layout:
            documents = checked.analysis.documents if checked else {}
            self._resolvers[name] = Resolver(layout, Vocabulary(layout.settings.kinds), None, documents, ())
        return self._resolvers[name]

    def _page_at(self, path: str) -> str | None:
        """For a link that is written as MkDocs users expect: to where the page would be in `docs_dir`."""
        settings = self.site_pages.settings
        page = paths.under(paths.join(settings.docs_dir, settings.site_path), path)
        return page if page and (page == paths.MODEL_FILE or self.site_pages.find(page)) else None


class _Rewrite(Treeprocessor):
    def __init__(self, links: DocLinks, md: Markdown) -> None:
        super().__init__(md)
        self.links = links

    def run(self, root: Element) -> None:
        # MkDocs' own processor knows the file, and for a blog's excerpt the URL at which it is shown.
        if "relpath" not in self.md.treeprocessors:
            return
        origin = cast(Any, self.md.treeprocessors["relpath"]).file
        for tag, attribute in (("a", "href"), ("img", "src")):
            for element in root.iter(tag):
                if url := self.links.rewritten(origin, href := element.get(attribute, "")):
                    element.set(attribute, url)
                elif href:
                    element.tag, element.text = "span", element.get("alt", element.text)
                    element.attrib = {"class": "epi-dead"}


class _Finish(Postprocessor):
    def run(self, text: str) -> str:
        return text.replace(f'="{_FINISHED}', '="')
