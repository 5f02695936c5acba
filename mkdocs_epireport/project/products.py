"""Products, which are what a project can be asked for, and how one is made or taken from the store."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Generic, TypeVar

from mkdocs_epireport.checks.urls import url_owners
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, Checked, Detail, UrlOwner
from mkdocs_epireport.project import pin_states
from mkdocs_epireport.project.inputs import InputFingerprints, TracedLayout
from mkdocs_epireport.project.store import Store, Stored
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.runtime.cache import digest

T = TypeVar("T")


@dataclass(frozen=True)
class Product(Generic[T]):
    """Something that is made from each checked unit, such as its summary or its pages."""

    name: str
    version: str | None  # a digest of all else that `make` uses; None for a product that is never stored
    value_type: type[T]
    make: Callable[[Checked], T]
    stays_in_memory: bool = False  # until a refresh of the project finds it outdated
    detail: Detail = "everything"  # how much of the evidence `make` needs
    activity: str = "Checking analyses"  # the label of the progress bar

    def slot(self, key: UnitKey) -> str:
        """Name the place in the store for this product of one unit."""
        return f"{self.name} {key.kind} {key.name}"


def _whole(checked: Checked) -> Checked:
    return checked


# The findings and counts of a unit.
SUMMARY: Product[AnalysisSummary] = Product(
    "summary", "summary", AnalysisSummary, attrgetter("summary"), detail="verdicts"
)
# The whole result, with the records and their evidence.
MODEL = Product("model", None, Checked, _whole, stays_in_memory=True)
# The same without what only a page shows, such as permalinks and the source's own lines. It takes half the time.
VERDICTS = Product("verdicts", None, Checked, _whole, stays_in_memory=True, detail="verdicts")


@dataclass(frozen=True)
class Producer:
    """Makes the products of one state of the tree. It holds all that a worker process needs.

    The readers and checks are imported only when something must be made: they take longer to load than a run takes
    that finds everything in the store.
    """

    fingerprints: InputFingerprints
    pins: Pins
    store: Store

    def load_if_fresh(self, product: Product[T], key: UnitKey) -> Stored[T] | None:
        """Take a product from the store, if it can be seen to hold without opening a pin."""
        stored = self._load(product, key)
        return stored if stored and pin_states.have_same_fingerprints(stored.pins, self.pins) else None

    def produce(self, product: Product[T], key: UnitKey, earlier: Stored[Checked] | None = None) -> Stored[T]:
        """Take a product from the store if its pins can be read as before, or else make it and store it.

        The documents of an `earlier` model are not parsed again, unless their files changed.
        """
        old = self._load(product, key)
        if old and (states := pin_states.confirm(old.pins, self.pins)) is not None:
            if states != old.pins:
                self._save(product, key, replace(old, pins=states))
            return old

        from mkdocs_epireport.project import pipeline

        layout, unchanged = TracedLayout(self.fingerprints), {}
        if earlier:
            documents = earlier.value.unit.documents
            unchanged = {file: documents[file] for file in documents if layout.has_same_file(file, earlier.inputs)}
        checked = pipeline.check_unit(layout, key, self.pins, unchanged, product.detail)
        states = pin_states.states_of(checked, self.pins) if product.version and self.store.is_in_use else None
        stored = Stored(layout.inputs, states or [], product.make(checked))
        if states is not None:
            self._save(product, key, stored)
            if product.name != SUMMARY.name:  # which a `check` will ask for
                self._save(SUMMARY, key, Stored(layout.inputs, states, checked.summary))
        return stored

    def wanted_urls(self, key: UnitKey) -> Stored[tuple[UrlOwner, ...]]:
        """Find the URLs of the pages and files that a unit would publish, and the inputs that they depend on.

        No pin is opened.
        """
        if summary := self._load(SUMMARY, key):
            return Stored(summary.inputs, [], summary.value.url_owners)
        return self._without_pins(f"urls {key.kind} {key.name}", "urls", tuple[UrlOwner, ...], partial(_read_urls, key))

    def doc_link_findings(self, pages: Iterable[str]) -> tuple[Finding, ...]:
        """Check the links from `docs_dir` into the records. `pages` are those of all analyses, under `site_path`."""
        known = sorted(set(pages))
        check = partial(_check_doc_links, known)
        return self._without_pins("links from docs", digest(*known), tuple[Finding, ...], check).value

    def _without_pins(self, slot: str, version: str, value_type: type[T], make: Callable[[Layout], T]) -> Stored[T]:
        """Load or make a result that depends on the tree alone."""
        stored = self.store.load(slot, version, value_type)
        if stored is None or not self.fingerprints.match(stored.inputs):
            layout = TracedLayout(self.fingerprints)
            stored = Stored(layout.inputs, [], make(layout))
            self.store.save(slot, version, stored)
        return stored

    def _load(self, product: Product[T], key: UnitKey) -> Stored[T] | None:
        """Take a product from the store if its inputs are unchanged, whatever has become of its pins."""
        stored = self.store.load(product.slot(key), product.version, product.value_type) if product.version else None
        return stored if stored and self.fingerprints.match(stored.inputs) else None

    def _save(self, product: Product[T], key: UnitKey, stored: Stored[T]) -> None:
        if product.version:
            self.store.save(product.slot(key), product.version, stored)


def _read_urls(key: UnitKey, layout: Layout) -> tuple[UrlOwner, ...]:
    from mkdocs_epireport.reading.loader import read_unit

    return url_owners(read_unit(layout, key), layout.settings)


def _check_doc_links(pages: list[str], layout: Layout) -> tuple[Finding, ...]:
    from mkdocs_epireport.project import pipeline

    return pipeline.check_doc_links(layout, pages)
