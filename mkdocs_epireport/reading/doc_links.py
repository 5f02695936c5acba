"""The links from pages of `docs_dir` into the records: where each leads, and which are at fault."""

import functools
import posixpath
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport.git.trees import read_bytes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES, Destination, Target
from mkdocs_epireport.model.documents import Document, Reference
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.vocabulary import Kind, Vocabulary
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.link_fixes import LinkFixer
from mkdocs_epireport.reading.targets import Resolver, linked_path, why_unpublished


class _Page(NamedTuple):
    title: str
    links: list[Reference]


class DocLinks:
    """Resolves and checks the links from pages of `docs_dir` into the records.

    A link names a file of the records tree or, as MkDocs' users expect, a generated page as if it were in `docs_dir`.
    `pages` are the generated pages, by their paths under `site_path`. `read` holds documents that need not be read
    again.
    """

    def __init__(self, layout: Layout, pages: Collection[str], read: Mapping[str, Document] | None = None) -> None:
        self._layout = layout
        self._pages = pages
        self._vocabulary = layout.settings.vocabulary
        self._resolver = Resolver(layout, self._vocabulary, LOOSE_PAGES, read or {}, ())
        self._pages_folder = paths.join(layout.settings.docs_dir, layout.settings.site_path)
        self._written: dict[str, _Page] = {}

    @property
    def attachments(self) -> dict[str, str]:
        """The files that the links followed so far lead to, by their paths under `site_path`."""
        return self._resolver.attachments

    def target(self, origin: str, href: str) -> Target | None:
        """Resolve a link in the file `origin`. None if it does not lead into the records."""
        if (path := linked_path(origin, href)) is None:
            return None
        page = self._page_at(path) or self._page_at(f"{path}/index.md")
        if self._layout.relative(path) is not None:
            target, _ = self._resolver.follow(origin, href)
            if target.destination or path in self._layout.files or page is None:
                return target
        if page is None:
            return None
        fragment = unquote(href.partition("#")[2])
        # Only a record's page is named like an ID, and on a report's page only a record's heading is.
        named = (self._vocabulary.as_id(name) for name in (posixpath.basename(page).removesuffix(".md"), fragment))
        return Target(next(filter(None, named), None), Destination(page, fragment))

    def analysis_of(self, target: Target) -> str | None:
        """Name the analysis that has the page to which a link leads, if one has it."""
        if target.destination is None:
            return None
        owner = self._layout.owner(self._layout.folder(paths.parent(target.destination.path)))
        return owner.name if owner.kind == "analysis" else None

    def title_of(self, origin: str) -> str:
        return self._read(origin).title

    def _page_at(self, path: str) -> str | None:
        page = paths.under(self._pages_folder, path)
        return page if page in self._pages and path not in self._layout.docs else None

    def is_checked(self, origin: str, href: str) -> bool:
        """Tell whether `findings` covers a link. It does not cover one that a snippet or a macro brings in."""
        return any(link.href == href for link in self.links_in(origin))

    def links(self) -> Iterator[tuple[Reference, Target]]:
        """Yield each link into the records from a published page, with its target."""
        for origin in filter(paths.is_markdown, self._layout.docs):
            if why_unpublished(self._layout, origin):
                continue
            for link in self.links_in(origin):
                if target := self.target(origin, link.href or ""):
                    yield link, target

    def findings(self, *, with_fixes: bool = True) -> Iterator[Finding]:
        """Report each link that leads nowhere, or to another record than its text names.

        A fix needs the whole analysis that its link leads into, so a caller that shows none can do without them.
        """
        fixer = LinkFixer(self._layout)
        for link, target in self.links():
            if target.broken:
                code, message, hint = "broken-link", target.broken, target.remedy
            elif link.id and target.record and target.record.lower() != link.id.lower():
                code, message = "wrong-link", f"the link says {link.id} but leads to {target.record}"
                hint = "correct the text or the target"
            else:
                continue
            yield Finding(code, link.at, message, hint, edits=fixer.fix(link, target) if with_fixes else ())

    def links_in(self, origin: str) -> list[Reference]:
        return self._read(origin).links

    def _read(self, origin: str) -> _Page:
        if origin not in self._written:
            try:
                data = read_bytes(self._layout.tree, origin, self._layout.docs[origin])
            except (KeyError, Unreadable):  # for MkDocs to judge
                return _Page(origin, [])
            self._written[origin] = _read_page(origin, data, tuple(self._layout.settings.kinds.items()))
        return self._written[origin]


@functools.lru_cache(maxsize=4096)  # a server asks after each save
def _read_page(origin: str, data: bytes, kinds: tuple[tuple[str, Kind], ...]) -> _Page:
    document = read_document(origin, data, Vocabulary(dict(kinds)))
    return _Page(document.title, [each for each in document.references if each.href and linked_path(origin, each.href)])
