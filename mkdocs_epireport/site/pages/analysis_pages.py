"""The pages of one analysis. Each is made when it is asked for."""

import json
from functools import cached_property
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from mkdocs_epireport.formats import model_json
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import SUPERSEDED_BY
from mkdocs_epireport.model.wording import shorten, squeeze, without_credentials
from mkdocs_epireport.site import search
from mkdocs_epireport.site.analysis_index import AnalysisIndex
from mkdocs_epireport.site.capture_paths import CapturePaths
from mkdocs_epireport.site.contents import Contents, PageInfo, Rendered, contents_of
from mkdocs_epireport.site.options import RenderOptions
from mkdocs_epireport.site.pages.diagram import draw
from mkdocs_epireport.site.pages.templating import fill
from mkdocs_epireport.site.text.conversion import Conversion
from mkdocs_epireport.site.text.converter import Converter
from mkdocs_epireport.site.text.highlight import file_type, highlight
from mkdocs_epireport.site.text.links import Links, Urls
from mkdocs_epireport.site.text.render_cache import RenderCache
from mkdocs_epireport.site.text.writer import Writer


class RenderContext(NamedTuple):
    settings: Settings
    render_options: RenderOptions
    converter: Converter
    templates: jinja2.Environment


class AnalysisPages:
    def __init__(self, checked: Checked, tools: RenderContext, render_cache: RenderCache) -> None:
        self.checked = checked
        self.analysis = checked.analysis
        self.tools = tools
        self.render_cache = render_cache
        self._conversions: dict[str, Conversion] = {}
        self._cards: dict[str, str] = {}
        self._hide_paths = CapturePaths(checked.analysis).hide

    @cached_property
    def analysis_index(self) -> AnalysisIndex:
        return AnalysisIndex(self.checked)

    @cached_property
    def contents(self) -> Contents:
        return contents_of(self.checked)

    def model(self) -> str:
        return self._hide_paths(model_json.of_analysis(self.checked))

    def search_entries(self) -> str:
        as_html = self.tools.render_options.search_takes_html
        return self._hide_paths(search.entries(self.checked, self.contents, self.tools.settings, as_html=as_html))

    def render(self, plan: PageInfo) -> Rendered:
        links = Links(self.analysis_index, Urls(self.tools.settings, plan.path))
        context: dict[str, Any] = {
            "analysis": self.analysis,
            "contents": self.contents,
            "analysis_index": self.analysis_index,
            "links": links,
            "page": plan,
            "urls": links.urls,
        }

        def render(template: str, **values: Any) -> str:
            return fill(self.tools.templates, template, context | values)

        writer = context["write"] = Writer(links, self, render, self.tools.render_options.heading_permalink)
        html = self._hide_paths(render(f"{plan.kind}.html", **self._subject_of(plan)))
        cards = ",".join(f'"{name}":{self._card(name)}' for name in links.linked)
        return Rendered(f'<div class="epi" id="epi-page" data-epi-cards=\'{{{cards}}}\'>{html}</div>', writer.sections)

    def _subject_of(self, plan: PageInfo) -> dict[str, Any]:
        documents = self.analysis.documents
        if plan.kind == "analysis":
            return {"document": documents.get(plan.subject), "diagram": draw(self.analysis_index)}
        if plan.kind == "report":
            return {"document": documents[plan.subject]}
        own_file: Document | None = documents[plan.file or ""]
        own_file = own_file if own_file and own_file.record_id == plan.subject else None
        if plan.kind == "source":
            return {"document": own_file, "source": self.analysis.sources[plan.subject]}
        return {"document": own_file, "record": self.analysis.records[plan.subject]}

    def conversion(self, file: str) -> Conversion:
        if file not in self._conversions:
            converter = self.tools.converter
            convert = (
                (lambda text: self.render_cache.recall(converter.convert, text))
                if converter.is_pure
                else converter.convert
            )
            document = self.analysis.documents[file]
            self._conversions[file] = Conversion(document, convert)
        return self._conversions[file]

    def highlighted(self, text: str, path: str) -> str:
        return self.render_cache.recall(highlight, text, file_type(path))

    def _card(self, record_id: str) -> str:
        """Kind, label, status and opening words, as JSON that can stand in an attribute."""
        if record_id not in self._cards:
            if source := self.analysis.sources.get(record_id):
                is_there = self.checked.evidence.sources[record_id].available
                card = [
                    "Source",
                    without_credentials(source.identity),
                    "" if is_there else "unavailable",
                    source.revision,
                ]
            else:
                record = self.analysis.records[record_id]
                statuses = [f"{layer}: {value}" for layer, value in record.status.items()]
                statuses += ["superseded"] * bool(self.analysis_index.outgoing(record_id, SUPERSEDED_BY))
                opening = record.text.plain or " ".join(field.value.plain for field in record.fields.values())
                kind = self.tools.settings.kinds[record.kind].name
                card = [
                    kind,
                    shorten(record.title, 200),
                    " · ".join(statuses),
                    shorten(squeeze(self._hide_paths(opening)[:400]), 160),
                ]
            text = json.dumps(card, ensure_ascii=False, separators=(",", ":"))
            self._cards[record_id] = str(Markup.escape(text)).replace("&#34;", '"')
        return self._cards[record_id]
