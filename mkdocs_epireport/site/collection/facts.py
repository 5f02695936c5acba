"""The claims and the ledger of one analysis as plain text, for the pages about all analyses."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LedgerEntry
from mkdocs_epireport.model.axes import AxesTable
from mkdocs_epireport.model.documents import Record
from mkdocs_epireport.model.vocabulary import ASSESSED_AGAINST, SEE_RECORD, denies_mismatch
from mkdocs_epireport.model.wording import shorten, squeeze, without_credentials
from mkdocs_epireport.runtime.cache import digest
from mkdocs_epireport.site.analysis_index import AnalysisIndex
from mkdocs_epireport.site.capture_paths import CapturePaths
from mkdocs_epireport.site.collection.axes_tables import CellReader, Cells
from mkdocs_epireport.site.collection.backlinks import Backlink, links_out_of
from mkdocs_epireport.site.contents import Contents
from mkdocs_epireport.site.unverified import Unverified, unverified_in


class Named(NamedTuple):
    """A record's ID and label, with what is needed to link to it."""

    id: str
    label: str
    page: str | None  # None: it is not declared
    is_superseded: bool


class Entry(NamedTuple):
    """A ledger entry as plain text."""

    key: str  # names its row, on a page and in a CSV file
    page: str
    fragment: str
    routes: tuple[Named, ...]
    function: str
    status: str
    target: str  # what is checked or changed; empty if that is left to the record
    objects: tuple[Named, ...]
    claims: tuple[Named, ...]
    mismatch: str


class Claim(NamedTuple):
    """A claim and its assessment as plain text."""

    key: str
    name: Named
    claimed: str
    is_named: bool  # by a route, an absence or a comparison row
    mentioned_in: tuple[Named, ...]  # the routes whose text has its ID
    conclusions: tuple[str, ...]
    mismatches: tuple[str, ...]  # of the comparison, then of its ledger entries
    routes: tuple[Named, ...]
    functions: tuple[str, ...]  # of its ledger entries
    statuses: tuple[str, ...]  # of its ledger entries


@dataclass(frozen=True)
class Facts:
    """All that the pages about all analyses show of one."""

    claims: list[Claim]
    entries: list[Entry]
    unverified: list[Unverified]
    links: list[Backlink]  # to the records of other analyses
    axes: list[Cells]  # for each table of the option


class Member(NamedTuple):
    """An analysis of the collection."""

    contents: Contents
    facts: Facts


def facts_of(index: AnalysisIndex, tables: Iterable[AxesTable] = ()) -> Facts:
    reader = _Reader(index)
    claims, entries = map(reader.claim, index.claims), map(reader.entry, index.analysis.ledger)
    axes = [reader.cells(table) for table in tables]
    return Facts(list(claims), list(entries), unverified_in(index.evidence), links_out_of(index), axes)


class _Reader:
    def __init__(self, index: AnalysisIndex) -> None:
        self._index = index
        self._analysis = index.analysis
        self._hide_paths = CapturePaths(index.analysis).hide

    def cells(self, table: AxesTable) -> Cells:
        return CellReader(self._analysis, self._public, self._index.is_superseded).cells(table)

    def entry(self, entry: LedgerEntry) -> Entry:
        page, fragment = self._analysis.pages[entry.row.at.file], self._index.entry_ids[entry.row.at]
        target = entry.row.plain("target")
        return Entry(
            key=_key(page, fragment),
            page=page,
            fragment=fragment,
            routes=tuple(map(self._named, entry.routes)),
            function=entry.function,
            status=entry.status,
            target="" if SEE_RECORD.fullmatch(target) else self._public(target),
            objects=tuple(map(self._named, entry.objects)),
            claims=tuple(map(self._named, entry.claims)),
            mismatch=self._public(entry.mismatch or ""),
        )

    def claim(self, claim: Record) -> Claim:
        rows, entries = [each.row for each in self._index.comparison[claim.id]], self._index.entries[claim.id]
        routes = self._index.outgoing(claim.id, ASSESSED_AGAINST)
        compared = (row.plain("mismatch") for row in rows if not denies_mismatch(row.plain("mismatch")))
        return Claim(
            key=_key(paths.record_page(self._analysis.name, claim.id)),
            name=self._named(claim.id),
            claimed=shorten(self._public(self._claimed(claim)), 300),
            is_named=bool(rows or routes),
            mentioned_in=tuple(map(self._named, self._index.routes_mentioning(claim.id))),
            conclusions=self._distinct(*(row.plain("conclusion") for row in rows)),
            mismatches=self._distinct(*compared, *(entry.mismatch for entry in entries)),
            routes=tuple(map(self._named, routes)),
            functions=self._distinct(*(entry.function for entry in entries)),
            statuses=self._distinct(*(entry.status for entry in entries)),
        )

    def _claimed(self, claim: Record) -> str:
        if operation := self._index.claimed_operation(claim.id):
            return operation.plain
        if opening := claim.text.plain.partition("\n")[0]:
            return opening
        quotations = self._index.quoted_prose(claim.id)
        return self._index.evidence.quotations[quotations[0]].shown_text if quotations else ""

    def _named(self, record_id: str) -> Named:
        record = self._analysis.records.get(record_id)
        page = paths.record_page(self._analysis.name, record_id) if record else None
        label = record.title if record and record.label else ""
        return Named(record_id, label, page, self._index.is_superseded(record_id))

    def _distinct(self, *texts: str | None) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._public(text) for text in texts if text))

    def _public(self, text: str) -> str:
        return squeeze(without_credentials(self._hide_paths(text)))


def _key(*parts: str) -> str:
    return digest(*parts)[:12]
