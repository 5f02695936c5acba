"""Making the results of one state of the tree, or taking them from the store."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from mkdocs_epireport.checks.urls import url_owners
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, Checked, Detail, UrlOwner
from mkdocs_epireport.project import pin_states
from mkdocs_epireport.project.inputs import Answers, Inputs, TracedLayout
from mkdocs_epireport.project.store import Store, Stored
from mkdocs_epireport.reading.layout import Layout

T = TypeVar("T")


@dataclass(frozen=True)
class Product(Generic[T]):
    """Something that is made from each checked analysis, and stored: its summary, or its pages."""

    name: str
    key: str | None  # covers all else that `make` uses; None where nothing can, so that it is never stored
    value_type: type[T]
    make: Callable[[Checked], T]
    stays_in_memory: bool = False  # until the project is refreshed, and finds it outdated

    def slot(self, analysis: AnalysisName) -> str:
        return f"{self.name} {analysis!r}"


SUMMARY: Product[AnalysisSummary] = Product("summary", "summary", AnalysisSummary, attrgetter("summary"))


class Model(NamedTuple):
    """A result that is kept in memory, with its inputs."""

    checked: Checked
    inputs: Inputs


def check_analysis(
    layout: Layout,
    name: AnalysisName,
    pins: Pins,
    unchanged: Mapping[str, Document] | None = None,
    detail: Detail = "everything",
) -> Checked:
    from mkdocs_epireport.project import pipeline  # slow to load

    return pipeline.check_analysis(layout, name, pins, unchanged, detail)


def check_doc_links(layout: Layout, pages: Iterable[str]) -> tuple[Finding, ...]:
    from mkdocs_epireport.project import pipeline

    return pipeline.check_doc_links(layout, pages)


def _wanted_urls(name: AnalysisName, layout: Layout) -> tuple[UrlOwner, ...]:
    from mkdocs_epireport.reading.loader import read_analysis

    return url_owners(read_analysis(layout, name), layout.settings)


@dataclass(frozen=True)
class Results:
    """All that a worker process needs."""

    answers: Answers
    pins: Pins
    store: Store

    def check(self, name: AnalysisName, outdated: Model | None = None, detail: Detail = "everything") -> Model:
        """The documents of an `outdated` model are not parsed again, unless their files changed."""
        layout = TracedLayout(self.answers)
        unchanged = {
            file: document
            for file, document in (outdated.checked.analysis.documents if outdated else {}).items()
            if outdated and layout.has_same_file(file, outdated.inputs)
        }
        return Model(check_analysis(layout, name, self.pins, unchanged, detail), layout.inputs)

    def at_hand(self, product: Product[T], name: AnalysisName) -> Stored[T] | None:
        """From the store, if it can be told to be right without opening a pin."""
        stored = self._load(product, name)
        return stored if stored and pin_states.are_unchanged(stored.pins, self.pins) else None

    def get(self, product: Product[T], name: AnalysisName) -> Stored[T]:
        old = self._load(product, name)
        if old and (states := pin_states.confirmed(old.pins, self.pins)) is not None:
            if states != old.pins:
                self._save(product, name, replace(old, pins=states))
            return old
        checked, inputs = self.check(name, detail="verdicts" if product.name == SUMMARY.name else "everything")
        states = pin_states.pin_states(checked, self.pins) if self.store.is_in_use else None
        stored = Stored(inputs, states or [], product.make(checked))
        if states is not None:
            self._save(product, name, stored)
            if product.name != SUMMARY.name:
                self._save(SUMMARY, name, Stored(inputs, states, checked.summary))
        return stored

    def read(self, name: AnalysisName) -> Stored[tuple[UrlOwner, ...]]:
        """What reading alone tells of an analysis: its inputs, and the URLs that it wants. No pin is opened."""
        if summary := self._load(SUMMARY, name):
            return Stored(summary.inputs, [], summary.value.url_owners)
        return self.from_tree(f"urls {name!r}", "urls", tuple[UrlOwner, ...], partial(_wanted_urls, name))

    def from_tree(self, slot: str, key: str, value_type: type[T], make: Callable[[Layout], T]) -> Stored[T]:
        """A result that needs no pin."""
        stored = self.store.load(slot, key, value_type)
        if stored is None or not self.answers.agree_with(stored.inputs):
            layout = TracedLayout(self.answers)
            stored = Stored(layout.inputs, [], make(layout))
            self.store.save(slot, key, stored)
        return stored

    def _load(self, product: Product[T], name: AnalysisName) -> Stored[T] | None:
        stored = self.store.load(product.slot(name), product.key, product.value_type) if product.key else None
        return stored if stored and self.answers.agree_with(stored.inputs) else None

    def _save(self, product: Product[T], name: AnalysisName, stored: Stored[T]) -> None:
        if product.key:
            self.store.save(product.slot(name), product.key, stored)
