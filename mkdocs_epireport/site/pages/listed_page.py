"""The evidence of a page of `check_pages`, as HTML. MkDocs renders the rest of that page."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from markupsafe import Markup

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.citations import Anchor, UrlCitation
from mkdocs_epireport.model.results import AnalysisSummary, AnchorResult
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.site.analysis_index import AnalysisIndex
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages
from mkdocs_epireport.site.pages.templating import fill
from mkdocs_epireport.site.text.headings import Headings
from mkdocs_epireport.site.text.page_links import Links, Urls
from mkdocs_epireport.site.text.writer import Writer

# Stands for the way up to the site's root. Other plugins can move a page, so only the build knows it.
SITE_ROOT = "epireport-root:"
_LEGEND_LINK = re.compile(rf' href="{SITE_ROOT}[^"]*{paths.LEGEND_PAGE.removesuffix(".md")}[^"]*"')
_DAMAGED_COMMIT = re.compile(r"\b[0-9a-f]{20,}\b")  # longer than anyone abbreviates one


class ShownAnchor(NamedTuple):
    """How a cited path or a URL is marked on the page."""

    status: str
    title: str
    url: str | None
    fault: tuple[str, str] | None  # the code and the level of its finding


@dataclass(frozen=True)
class ListedPage:
    """A page of `check_pages`: the text that was checked, and what to show for each piece of its evidence."""

    file: str
    summary: AnalysisSummary
    model: str  # as JSON
    has_every_source: bool
    first_line: int
    lines: list[str]  # the body that was checked
    blocks: dict[Span, str]  # the HTML of each quotation and search, and of each excerpt's caption
    excerpts: list[Span]
    paths: dict[Span, ShownAnchor]
    urls: dict[str, ShownAnchor]
    bare_urls: list[Span]

    @classmethod
    def of(cls, pages: AnalysisPages) -> "ListedPage":
        checked, index = pages.checked, pages.analysis_index
        [document] = checked.unit.documents.values()
        anchors = {anchor: _shown(anchor, result, index) for anchor, result in index.evidence.anchors.items()}
        bare = {anchor.at for anchor in anchors if not anchor.text.startswith("<")}
        return cls(
            document.path,
            checked.summary,
            pages.model(),
            all(state.available for state in checked.evidence.sources.values()),
            document.body.at.line,
            document.body.text.split("\n"),
            _blocks(pages),
            [excerpt.at for excerpt in checked.evidence.excerpts],
            {anchor.at: shown for anchor, shown in anchors.items() if not isinstance(anchor.citation, UrlCitation)},
            _unchecked_links(pages)
            | {a.citation.url: shown for a, shown in anchors.items() if isinstance(a.citation, UrlCitation)},
            [each.at for each in document.references if each.form == "url" and each.at in bare],
        )

    def without_legend(self) -> "ListedPage":
        """Return the page for a site that has no legend, to which its verdicts would link."""
        return replace(self, blocks={at: _LEGEND_LINK.sub("", html) for at, html in self.blocks.items()})


def _shown(anchor: Anchor, result: AnchorResult, index: AnalysisIndex) -> ShownAnchor:
    if result.status == "verified":
        return ShownAnchor(result.status, "verified at the pin", result.url, None)
    own = (each for each in index.findings_on_line.get(anchor.at[:2], ()) if each.at == anchor.at)
    fault = next(((each.code, each.level) for each in own if each.code not in ("bad-pin", "source-unavailable")), None)
    return ShownAnchor(result.status, f"{result.status}: {result.reason}", result.url, fault)


def _unchecked_links(pages: AnalysisPages) -> dict[str, ShownAnchor]:
    """Mark the links that are not at a full commit.

    A link to a branch may be intended, so it is marked only in `mkdocs serve`.
    """
    return {
        each.subject: ShownAnchor("unverified", f"{each.message}: {each.hint}", each.subject, (each.code, each.level))
        for each in pages.checked.findings
        if each.code == "unpinned-link"
        if not pages.tools.settings.is_publishing or _DAMAGED_COMMIT.search(each.subject)
    }


def _blocks(pages: AnalysisPages) -> dict[Span, str]:
    index, tools = pages.analysis_index, pages.tools
    urls = _UrlsFromRoot(tools.settings, paths.LIST_PAGE)
    links = _LinksWithoutPages(index, urls, {})
    context: dict[str, Any] = {"analysis": index.analysis, "analysis_index": index, "links": links, "urls": urls}

    def render(template: str, **values: Any) -> str:
        return fill(tools.templates, template, context | values | {"write": writer})

    writer = Writer(links, pages.texts, render, Headings(pages.tools.render_options.toc))
    blocks = {item.at: str(writer.evidence(item)) for item in index.displayed}
    return {at: f'<div class="epi">{pages.hide_paths(html)}</div>' for at, html in blocks.items()}


class _UrlsFromRoot(Urls):
    """URLs that start with `SITE_ROOT`, which the build replaces."""

    def to(self, path: str, fragment: str = "", in_docs: bool = False) -> str:
        folder = paths.ROOT if in_docs else self.settings.site_path
        return SITE_ROOT + paths.site_url(folder, path, self.settings.use_directory_urls) + paths.url_fragment(fragment)


class _LinksWithoutPages(Links):
    """Links that show a source's ID as text, since the sources of a checked page have no pages of their own."""

    def id(self, record_id: str, url: str | None = None) -> Markup:
        return Markup('<span class="epi-id">{}</span>').format(record_id)
