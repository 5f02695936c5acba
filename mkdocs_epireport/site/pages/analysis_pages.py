"""The pages of one analysis: rendered on demand, or rendered in advance and packed for the cache."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import jinja2
import zstandard

from mkdocs_epireport.model import public
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.site.analysis_index import AnalysisIndex
from mkdocs_epireport.site.capture_paths import CapturePaths
from mkdocs_epireport.site.collection.facts import Facts, facts_of
from mkdocs_epireport.site.contents import Contents, PageInfo, Rendered, Section, contents_of
from mkdocs_epireport.site.pages.cards import cards_path, cards_script
from mkdocs_epireport.site.pages.maps import Maps
from mkdocs_epireport.site.pages.templating import fill
from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.search import full_text, theme_index
from mkdocs_epireport.site.search.texts import texts_of
from mkdocs_epireport.site.text.analysis_texts import AnalysisTexts, RenderCache
from mkdocs_epireport.site.text.converter import Converter
from mkdocs_epireport.site.text.headings import Headings
from mkdocs_epireport.site.text.page_links import Links, Urls
from mkdocs_epireport.site.text.writer import Writer
from mkdocs_epireport.site.unverified import for_readers


class RenderContext(NamedTuple):
    """The settings, the Markdown converter and the templates that all pages are rendered with."""

    settings: Settings
    render_options: RenderOptions
    converter: Converter
    templates: jinja2.Environment


class AnalysisPages:
    """Renders the pages of one analysis, and its other published files, when they are asked for."""

    def __init__(self, checked: Checked, tools: RenderContext, render_cache: RenderCache) -> None:
        self.checked = checked
        self.analysis = checked.unit
        self.tools = tools
        self.render_cache = render_cache
        self._toc = tools.render_options.toc
        self.texts = AnalysisTexts(self.analysis.documents, tools.converter, render_cache, self._toc.marker)
        self.warnings = self.texts.warnings
        self.hide_paths = CapturePaths(checked.unit).hide

    @cached_property
    def analysis_index(self) -> AnalysisIndex:
        return AnalysisIndex(for_readers(self.checked) if self.tools.settings.is_publishing else self.checked)

    @cached_property
    def _maps(self) -> Maps:
        return Maps(self.analysis_index)

    @cached_property
    def contents(self) -> Contents:
        return contents_of(self.checked)

    @cached_property
    def facts(self) -> Facts:
        return facts_of(self.analysis_index, self.tools.settings.axes)

    def model(self) -> str:
        return self.hide_paths(public.export_line(self.checked))

    def search_entries(self) -> str:
        title, as_html = self.analysis.title, self.tools.render_options.search_takes_html
        texts = texts_of(self.analysis_index, self.contents)
        above = title if self.analysis.kind == "analysis" else None
        return theme_index.entries(texts, above, self.tools.settings, as_html=as_html)

    def full_text(self) -> str:
        """Return the documents for Pagefind to index, or nothing if the site does not use it."""
        settings = self.tools.settings
        return full_text.documents(texts_of(self.analysis_index, self.contents) if settings.full_text else (), settings)

    def cards(self) -> str:
        return cards_script(self.analysis_index, self.tools.settings, self.hide_paths)

    def render(self, plan: PageInfo) -> Rendered:
        urls = Urls(self.tools.settings, plan.path)
        # A template of the user's own may print what differs from page to page.
        pieces = {} if self.tools.render_options.has_own_templates else self.texts.pieces[urls.base]
        links = Links(self.analysis_index, urls, pieces)
        context: dict[str, Any] = {
            "analysis": self.analysis,
            "analysis_index": self.analysis_index,
            "contents": self.contents,
            "links": links,
            "maps": self._maps,
            "page": plan,
            "urls": urls,
        }

        def render(template: str, **values: Any) -> str:
            return fill(self.tools.templates, template, context | values)

        headings = Headings(self._toc)
        context["write"] = Writer(links, self.texts, render, headings)
        html = urls.with_bare_fragments(self.hide_paths(render(f"{plan.kind}.html", **self._subject_of(plan))))
        context.clear()  # it holds the writer, which holds it: the page's objects would wait for the garbage collector
        has_cards = self.analysis.kind == "analysis"
        cards = f' data-epi-cards="{urls.to(cards_path(self.analysis.name))}"' if has_cards else ""
        return Rendered(f'<div class="epi" id="epi-page"{cards}>{html}{self._pins}</div>', headings.sections)

    @cached_property
    def _pins(self) -> str:
        return fill(self.tools.templates, "pins.html", {"analysis": self.analysis})

    def _subject_of(self, plan: PageInfo) -> dict[str, Any]:
        documents = self.analysis.documents
        if plan.kind == "analysis":
            return {"document": documents.get(plan.subject), "diagram": self._maps.whole(), "facts": self.facts}
        if plan.kind == "report":
            return {"document": documents[plan.subject]}
        if plan.kind == "former":
            return {"record": self.analysis.records[self.analysis.former_ids[plan.subject]]}
        own_file: Document | None = documents[plan.file or ""]
        own_file = own_file if own_file and own_file.record_id == plan.subject else None
        if plan.kind == "source":
            return {"document": own_file, "source": self.analysis.sources[plan.subject]}
        return {"document": own_file, "record": self.analysis.records[plan.subject]}


@dataclass(frozen=True)
class RenderedAnalysis:
    """The stored output of `AnalysisPages`, with the same methods. It is compressed, to fit a large site in memory."""

    contents: Contents
    facts: Facts
    warnings: list[str]
    sections: dict[str, list[Section]]  # by page
    places: dict[str, tuple[int, int]]  # by page: its start and end in `packed_pages`, once unpacked
    packed_pages: bytes
    packed_model: bytes
    packed_search_entries: bytes
    packed_full_text: bytes
    packed_cards: bytes

    @classmethod
    def of(cls, pages: AnalysisPages, *, with_pages: bool = True) -> "RenderedAnalysis":
        sections, places, html = {}, {}, bytearray()
        if with_pages:
            for path, page in pages.contents.plans.items():
                rendered, start = pages.render(page), len(html)
                html += _encode(rendered.html)
                sections[path], places[path] = rendered.sections, (start, len(html))
        texts = [bytes(html), *map(_encode, (pages.model(), pages.search_entries(), pages.full_text(), pages.cards()))]
        # The compressor's own result keeps a buffer as large as the text.
        packed = (bytes(memoryview(zstandard.compress(text, level=1))) for text in texts)
        return cls(pages.contents, pages.facts, pages.warnings, sections, places, *packed)

    def render(self, page: PageInfo) -> Rendered:
        start, end = self.places[page.path]
        return Rendered(_decode(_unpacked_pages(self.packed_pages)[start:end]), self.sections[page.path])

    def model(self) -> str:
        return _decode(zstandard.decompress(self.packed_model))

    def search_entries(self) -> str:
        return _decode(zstandard.decompress(self.packed_search_entries))

    def full_text(self) -> str:
        return _decode(zstandard.decompress(self.packed_full_text))

    def cards(self) -> str:
        return _decode(zstandard.decompress(self.packed_cards))


# Pages are asked for one analysis after another.
_unpacked_pages = lru_cache(maxsize=1)(zstandard.decompress)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
