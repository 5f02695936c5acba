"""The links of one page: to records, to other pages, and to the source at the pin."""

import operator
import posixpath
import re
from collections.abc import Hashable, Iterable
from functools import lru_cache
from html import escape

from markupsafe import Markup

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination, LedgerEntry
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import CodeSpan, Reference, Row
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Displayed
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import without_credentials
from mkdocs_epireport.site.analysis_index import AnalysisIndex
from mkdocs_epireport.site.cited_files import Citers
from mkdocs_epireport.site.element_ids import file_id
from mkdocs_epireport.site.pages.cards import cards_path

# The findings that are marked on the word itself.
ON_REFERENCES = ("broken-link", "unknown-id", "unknown-mention", "wrong-link")

_STALE = ' <span class="epi-tag epi-stale" data-search-exclude>not read at the pin</span>'
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_SAFE_URL = re.compile(r"https?://|mailto:|/", re.IGNORECASE)
_OPEN_LINK = re.compile(r"<a(?: [^<>]*)?")
_record_page = lru_cache(maxsize=1024)(paths.record_page)


@lru_cache(maxsize=4096)
def _link(folder: str, path: str, fragment: str, directory_urls: bool, base: str) -> str:
    return paths.relative_url(paths.site_url(folder, path, directory_urls), base) + paths.url_fragment(fragment)


class Urls:
    """Makes the relative URLs of one page. They hold on every page that has the same `base`."""

    def __init__(self, settings: Settings, page: str) -> None:
        self.settings = settings
        self.path = page
        url = paths.site_url(settings.site_path, page, settings.use_directory_urls)
        folder, name = posixpath.split(url.removesuffix("/"))
        is_index = posixpath.basename(page) == paths.LIST_PAGE
        # A space stands for the page's own name. No page is called so, and so every link names the page it leads to.
        self.base = url if is_index else posixpath.join(folder, " /" if url.endswith(f"{name}/") else " ")

    def to(self, path: str, fragment: str = "", in_docs: bool = False) -> str:
        folder = paths.ROOT if in_docs else self.settings.site_path
        return _link(folder, path, fragment, self.settings.use_directory_urls, self.base)

    def with_bare_fragments(self, html: str) -> str:
        """Shorten each link from this page to a part of itself to the fragment alone."""
        own = f' href="{self.to(self.path)}#'
        *pieces, last = html.split(own)
        targets = (' href="#' if _OPEN_LINK.fullmatch(piece, piece.rfind("<")) else own for piece in pieces)
        return "".join([*map(operator.add, pieces, targets), last])

    def legend(self, term: str = "") -> str:
        return self.to(paths.LEGEND_PAGE, term and f"epi-{term}")

    def analysis(self, name: str, section: str = "") -> str:
        return self.to(paths.analysis_page(name), section and f"epi-{section}")


class Links:
    """Writes the links of one page. Templates know it as `links`.

    `pieces` keeps finished HTML, which all pages with the same `Urls.base` share.
    """

    def __init__(self, analysis_index: AnalysisIndex, urls: Urls, pieces: dict[Hashable, Markup]) -> None:
        self.analysis_index = analysis_index
        self.analysis = analysis_index.analysis
        self.urls = urls
        self.pieces = pieces
        self.allows_html = urls.settings.allow_html

    def record_url(self, record_id: str, fragment: str = "") -> str:
        return self.urls.to(_record_page(self.analysis.name, record_id), fragment)

    def is_page_of(self, record_id: str) -> bool:
        return _record_page(self.analysis.name, record_id) == self.urls.path

    def id(self, record_id: str, url: str | None = None) -> Markup:
        """Write an ID, as a link if it is declared."""
        if (key := ("id", record_id, url)) not in self.pieces:
            self.pieces[key] = Markup(self._id(record_id, url))
        return self.pieces[key]

    def _id(self, record_id: str, url: str | None) -> str:
        if not self.analysis.declares(record_id):
            return f'<span class="epi-id">{escape(record_id)}</span>'
        style = "epi-id epi-old" if self.analysis_index.is_superseded(record_id) else "epi-id"
        url = url or self.record_url(record_id)
        return f'<a class="{style}" href="{url}" data-epi-id="{record_id}">{record_id}</a>'

    def ids(self, names: Iterable[str]) -> Markup:
        return Markup(", ".join(map(self.id, names)))

    def citers(self, citers: Citers) -> Markup:
        """Link to records by their IDs, and to sections of reports by their files and headings."""
        return Markup(
            ", ".join(self.id(name) if isinstance(name, str) else self._section(at) for name, at in citers.items())
        )

    def _section(self, at: Span) -> str:
        index = self.analysis_index
        words = escape(f"{index.file_name(at.file)} › {index.section_title(at)}")
        return f'<a href="{self.place_url(at)}">{words}</a>'

    def entry_url(self, entry: LedgerEntry) -> str:
        """Return the URL of a ledger entry in its report."""
        return self.urls.to(self.analysis.pages[entry.row.at.file], self.analysis_index.entry_ids[entry.row.at])

    def comparison_url(self, row: Row) -> str:
        """Return the URL of a comparison row in its report."""
        return self.urls.to(self.analysis.pages[row.at.file], self.analysis_index.comparison_ids[row.at])

    def file_url(self, citation: Citation | None) -> str | None:
        """Return the URL of a cited file's entry on the page of its source, or None if it has no such entry."""
        source = self.analysis.sources.get(citation.source or "") if citation else None
        if self.analysis.kind == "analysis" and source and citation and citation.path:
            return self.record_url(source.id, file_id(citation.path))
        return None

    def evidence_url(self, item: Displayed) -> str:
        """Return the URL of a piece of evidence in its report."""
        return self.urls.to(self.analysis.pages[item.at.file], self.analysis_index.evidence_ids[item.at])

    def place_url(self, at: Span) -> str | None:
        """Return the URL of the section that holds a line of a file, or None if the file has no page."""
        if at.file not in self.analysis.pages:
            return None
        heading = self.analysis_index.heading_above(at)
        return self.urls.to(self.analysis.pages[at.file], heading.slug if heading else "")

    def word(self, reference: Reference, written: str) -> str:
        """Write a reference that has no text of its own: an ID, or a bare URL."""
        target = self.analysis.targets[reference]
        text = reference.id or target.record or reference.href or written
        if target.destination and target.record and self.analysis.declares(target.record):
            return self.id(target.record, self.urls.to(*target.destination))
        if reference.href is None and not self._findings(reference):
            return self.id(text) if self.analysis.sources else escape(text)
        opening, closing = self.around(reference)
        return f"{opening}{escape(without_credentials(text))}{closing}"

    def around(self, reference: Reference, attributes: str = "") -> tuple[str, str]:
        """Return the opening and closing tags for the text of a link. `attributes` are HTML."""
        url, target = self._url(reference), self.analysis.targets[reference]
        if findings := self._findings(reference):
            return _marked(findings[0].code, f"{findings[0].message}: {findings[0].hint}", findings[0].level)
        if url is None:
            return '<span class="epi-dead">', "</span>"
        title = f' title="{escape(reference.title)}"' if reference.title else ""
        if target.record and self.analysis.declares(target.record):
            title += f' data-epi-id="{target.record}"'
        elif target.foreign_record and target.destination:
            cards = self.urls.to(cards_path(paths.parent(target.destination.path)))
            title += f' data-epi-id="{target.foreign_record}" data-epi-cards="{cards}"'
        tag = _STALE if reference.href in self.analysis_index.stale_urls else ""
        return f'<a href="{escape(url)}"{title}{attributes}>', f"</a>{tag}"

    def image(self, reference: Reference, alt: str, tag: str) -> str:
        """Write an image, whose `alt` is HTML. One from elsewhere becomes a link, so that no reader has to fetch it."""
        url = self._url(reference)
        is_local = self.analysis.targets[reference].destination is not None
        if url and (is_local or self.allows_html):
            title = f' title="{escape(reference.title)}"' if reference.title else ""
            return re.sub(r' src="[^"]*"', lambda _: f' src="{escape(url)}"{title}', tag, count=1)
        opening, closing = self.around(reference)
        return f"{opening}{alt or 'image'}{closing}"

    def code(self, span: CodeSpan) -> str:
        """Write a code span. A cited path gets its link and its status."""
        code = f"<code>{escape(span.text)}</code>"
        outcome = self.analysis_index.evidence.anchors.get(span.anchor) if span.anchor else None
        if outcome is None:
            url = self.analysis_index.evidence.permalinks.get(span.text)
            return f'<a class="epi-path" href="{escape(url)}">{code}</a>' if url else code
        if span.anchor and (
            findings := self._at(span.anchor.at, ("bad-attribution", "bad-range", "missing-path", "missing-symbol"))
        ):
            opening, closing = _marked(findings[0].code, outcome.reason or "", findings[0].level)
            return f"{opening}{code}{closing}" if outcome.status != "verified" else code
        title = "verified at the pin" if outcome.status == "verified" else f"{outcome.status}: {outcome.reason}"
        attributes = f'class="epi-path epi-{outcome.status}" title="{escape(title)}"'
        tag = _STALE if outcome.status == "stale" else ""
        if url := outcome.url or self.file_url(outcome.citation):
            return f'<a {attributes} href="{escape(url)}">{code}</a>{tag}'
        return f"<span {attributes}>{code}</span>{tag}"

    def _url(self, reference: Reference) -> str | None:
        destination: Destination | None = self.analysis.targets[reference].destination
        if destination:
            return self.urls.to(*destination)
        href = reference.href or ""
        is_allowed = _SAFE_URL.match(href) or (self.allows_html and _SCHEME.match(href))
        return without_credentials(href) if is_allowed else None

    def _findings(self, reference: Reference) -> list[Finding]:
        target = self.analysis.targets[reference]
        return [] if target.destination else self._at(reference.at, ON_REFERENCES)

    def _at(self, at: Span, codes: tuple[str, ...]) -> list[Finding]:
        return [
            found
            for found in self.analysis_index.findings_on_line.get(at[:2], ())
            if found.at == at and found.code in codes
        ]


def _marked(code: str, reason: str, level: str) -> tuple[str, str]:
    return (
        f'<span class="epi-flaw epi-{level}" title="{escape(reason)}">',
        f'<span class="epi-tag">{code}</span></span>',
    )
