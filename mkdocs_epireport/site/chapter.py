"""The pages of one analysis. Each is made when it is asked for."""

import json
import posixpath
from collections import Counter
from functools import cached_property
from typing import Any, Literal, NamedTuple

import jinja2
from markupsafe import Markup

from mkdocs_epireport import paths
from mkdocs_epireport.model import LOOSE, Document
from mkdocs_epireport.results import Checked, Summary, summarise
from mkdocs_epireport.settings import Settings
from mkdocs_epireport.site.conversion import Conversion
from mkdocs_epireport.site.diagram import draw
from mkdocs_epireport.site.dossier import Dossier
from mkdocs_epireport.site.highlight import file_type, highlight
from mkdocs_epireport.site.links import Links, Urls
from mkdocs_epireport.site.look import Look
from mkdocs_epireport.site.markup import Converter
from mkdocs_epireport.site.memo import Memo
from mkdocs_epireport.site.writer import Section, Writer
from mkdocs_epireport.vocabulary import SUPERSEDED_BY
from mkdocs_epireport.wording import shorten, squeeze, without_credentials


class Plan(NamedTuple):
    """What is known of a page before it is made. `path` is under `site_path`."""

    path: str
    kind: Literal["list", "legend", "analysis", "report", "record", "source"]
    title: str
    analysis: str | None = None
    subject: str = ""  # the ID, or the file of a report
    file: str | None = None  # where an edit link leads


class Rendered(NamedTuple):
    html: str
    sections: list[Section]


class Tools(NamedTuple):
    settings: Settings
    look: Look
    converter: Converter
    templates: jinja2.Environment


class Chapter:
    def __init__(self, checked: Checked, tools: Tools, memo: Memo) -> None:
        self.checked = checked
        self.analysis = checked.analysis
        self.tools = tools
        self.memo = memo
        self._conversions: dict[str, Conversion] = {}
        self._cards: dict[str, str] = {}

    @cached_property
    def dossier(self) -> Dossier:
        return Dossier(self.checked)

    @cached_property
    def summary(self) -> Summary:
        return summarise([self.checked])

    @cached_property
    def counts(self) -> Counter[str]:
        """Of records by kind, and of findings by level."""
        kinds = (record.kind for record in self.analysis.records.values())
        return Counter([*kinds, *(finding.level for finding in self.checked.findings)])

    @cached_property
    def plans(self) -> dict[str, Plan]:
        analysis, name = self.analysis, self.analysis.name
        reports = [doc for doc in analysis.documents.values() if doc.record_id is None or name == LOOSE]
        plans = []
        if name != LOOSE:
            front_page = paths.analysis_page(name)
            index = next((doc.path for doc in reports if analysis.pages[doc.path] == front_page), None)
            plans.append(Plan(front_page, "analysis", analysis.title, name, index or "", index))
        for source in analysis.sources.values():
            plans.append(Plan(paths.record_page(name, source.id), "source", source.id, name, source.id, source.at.file))
        for record in analysis.records.values():
            plans.append(
                Plan(paths.record_page(name, record.id), "record", record.title, name, record.id, record.at.file)
            )
        plans += [Plan(analysis.pages[doc.path], "report", doc.title, name, doc.path, doc.path) for doc in reports]
        kept: dict[str, Plan] = {}
        for plan in plans:
            if plan.path not in self.checked.displaced:
                kept.setdefault(plan.path, plan)
        return kept

    @cached_property
    def reports(self) -> list[Plan]:
        return [plan for plan in self.plans.values() if plan.kind == "report" and plan.path != paths.LIST_PAGE]

    def short_title(self, report: Plan) -> str:
        """For the navigation, where the analysis is named already."""
        title = report.title.removeprefix(f"{self.analysis.title} ").lstrip("—–-: ") or report.title
        is_shared = sum(other.title == report.title for other in self.reports) > 1
        return posixpath.basename(report.subject) if is_shared else title[:1].upper() + title[1:]

    def render(self, plan: Plan) -> Rendered:
        links = Links(self.dossier, Urls(self.tools.settings, plan.path))
        context: dict[str, Any] = {
            "analysis": self.analysis,
            "chapter": self,
            "dossier": self.dossier,
            "links": links,
            "page": plan,
            "urls": links.urls,
        }

        def render(template: str, **values: Any) -> str:
            return self.tools.templates.get_template(template).render(context, **values)

        writer = context["write"] = Writer(links, self, render, self.tools.look.heading_permalink)
        html = render(f"{plan.kind}.html", **self._subject_of(plan))
        cards = ",".join(f'"{name}":{self._card(name)}' for name in links.linked)
        return Rendered(f"<div class=\"epi\" data-epi-cards='{{{cards}}}'>{html}</div>", writer.sections)

    def _subject_of(self, plan: Plan) -> dict[str, Any]:
        documents = self.analysis.documents
        if plan.kind == "analysis":
            return {"document": documents.get(plan.subject), "diagram": draw(self.dossier)}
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
                (lambda text: self.memo.recall(converter.convert, text)) if converter.is_pure else converter.convert
            )
            document = self.analysis.documents[file]
            self._conversions[file] = Conversion(document, convert, keeps_plain_words=converter.keeps_plain_words)
        return self._conversions[file]

    def highlighted(self, text: str, path: str) -> str:
        return self.memo.recall(highlight, text, file_type(path))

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
                statuses += ["superseded"] * bool(self.dossier.outgoing(record_id, SUPERSEDED_BY))
                opening = record.text.plain or " ".join(field.value.plain for field in record.fields.values())
                kind = self.tools.settings.kinds[record.kind].name
                card = [kind, shorten(record.title, 200), " · ".join(statuses), shorten(squeeze(opening[:400]), 160)]
            text = json.dumps(card, ensure_ascii=False, separators=(",", ":"))
            self._cards[record_id] = str(Markup.escape(text)).replace("&#34;", '"')
        return self._cards[record_id]
