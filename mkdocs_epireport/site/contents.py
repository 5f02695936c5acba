"""What the rest of the site needs to know of one analysis, without its model or its pages."""

import posixpath
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES, UnitKey
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import AnalysisSummary, Checked
from mkdocs_epireport.model.vocabulary import kind_of
from mkdocs_epireport.model.wording import capitalised

OwnPageKind: TypeAlias = Literal["list", "legend", "all-claims", "all-entries", "side-by-side", "axes", "full-text"]


class PageInfo(NamedTuple):
    """What is known of a page before it is made. `path` is under `site_path`."""

    path: str
    kind: OwnPageKind | Literal["analysis", "report", "record", "source", "former"]
    title: str
    unit: UnitKey | None = None  # None: one of the plugin's own pages
    subject: str = ""  # the ID, or the file of a report
    file: str | None = None  # where an edit link leads


class Section(NamedTuple):
    """A heading in a page's table of contents."""

    level: int
    slug: str
    title: str


class Rendered(NamedTuple):
    """The HTML of a page, and its headings."""

    html: str
    sections: list[Section]


@dataclass(frozen=True)
class Contents:
    """The title, sources, pages and attachments of one analysis, or of the loose pages."""

    key: UnitKey
    title: str
    description: str
    sources: list[Source]
    plans: dict[str, PageInfo]
    attachments: dict[str, str]
    summary: AnalysisSummary

    @property
    def name(self) -> str:
        return self.key.name

    @cached_property
    def counts(self) -> Counter[str]:
        """The number of records of each kind, and of findings at each level."""
        kinds = (kind_of(plan.subject) for plan in self.plans.values() if plan.kind == "record")
        return Counter([*kinds, *(finding.level for finding in self.summary.findings)])

    @cached_property
    def reports(self) -> list[PageInfo]:
        return [plan for plan in self.plans.values() if plan.kind == "report" and plan.path != paths.LIST_PAGE]

    def short_title(self, report: PageInfo) -> str:
        """Return a report's title for the navigation, without the analysis's title, which is shown above it."""
        title = report.title.removeprefix(f"{self.title} ").lstrip("—–-: ") or report.title
        is_shared = sum(other.title == report.title for other in self.reports) > 1
        return posixpath.basename(report.subject) if is_shared else capitalised(title)


def contents_of(checked: Checked) -> Contents:
    unit, key, name = checked.unit, checked.unit.key, checked.unit.name
    reports = [doc for doc in unit.documents.values() if doc.record_id is None or key == LOOSE_PAGES]
    plans = []
    if key.kind == "analysis":
        front_page = paths.analysis_page(name)
        index = next((doc.path for doc in reports if unit.pages[doc.path] == front_page), None)
        plans.append(PageInfo(front_page, "analysis", unit.title, key, index or "", index))
    for source in unit.sources.values():
        plans.append(PageInfo(paths.record_page(name, source.id), "source", source.id, key, source.id, source.at.file))
    for record in unit.records.values():
        plans.append(
            PageInfo(paths.record_page(name, record.id), "record", record.title, key, record.id, record.at.file)
        )
    plans += [PageInfo(unit.pages[doc.path], "report", doc.title, key, doc.path, doc.path) for doc in reports]
    plans += [PageInfo(url.path, "former", url.name, key, url.name) for url in checked.url_owners if url.is_former]
    kept: dict[str, PageInfo] = {}
    for plan in plans:
        if plan.path not in checked.displaced:
            kept.setdefault(plan.path, plan)
    attachments = {path: file for path, file in unit.attachments.items() if path not in checked.displaced}
    sources = list(unit.sources.values())
    return Contents(key, unit.title, unit.description, sources, kept, attachments, checked.summary)
