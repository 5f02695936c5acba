"""One checked analysis, indexed by the questions that its pages ask."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Assessment, LedgerEntry, Link
from mkdocs_epireport.model.documents import Heading, Prose, Record, Row, Table
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked, Result
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import (
    ACTS_ON,
    ASSESSED_AGAINST,
    CLAIM,
    MENTIONS,
    PART_OF,
    SUPERSEDED_BY,
    field_label,
)

K = TypeVar("K")
V = TypeVar("V")

# Each relation as it reads from its origin, and from its other end.
_WORDING = {
    ASSESSED_AGAINST: ("Assessed against", "Claims assessed against it"),
    ACTS_ON: ("Acts on", "Acted on by"),
    PART_OF: ("Part of", "Parts"),
    SUPERSEDED_BY: ("Superseded by", "Supersedes"),
    MENTIONS: ("", "Mentioned in"),
}


class Relatives(NamedTuple):
    title: str
    relation: str
    places: dict[str, Span]  # each other end, once, and where the link is first written


class CitedFile(NamedTuple):
    source: str
    path: str
    outcome: Result  # the worst of its citations
    url: str | None
    quotations: int
    records: list[str]


def grouped(pairs: Iterable[tuple[K, V]]) -> defaultdict[K, list[V]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


class AnalysisIndex:
    def __init__(self, checked: Checked) -> None:
        self.analysis = analysis = checked.analysis
        self.evidence = checked.evidence
        self.findings = checked.findings
        self.findings_on_line = grouped((finding.at[:2], finding) for finding in self.findings)
        self.entry_at = {entry.row.at: entry for entry in analysis.ledger}
        self.comparison = grouped((claim, row) for row in analysis.comparison for claim in row.subjects)
        self.inventory = grouped((subject, row) for row in analysis.inventory for subject in row.subjects)
        self.entries = grouped(
            (name, entry) for entry in analysis.ledger for name in (*entry.routes, *entry.objects, *entry.claims)
        )
        self._ends: dict[tuple[str, str, bool], dict[str, Span]] = defaultdict(dict)
        for link in analysis.declared_links():
            self._add(link)
        self._findings_of = grouped((finding.record, finding) for finding in self.findings)
        self._findings_in = grouped((finding.at.file, finding) for finding in self.findings)
        self._citations: list[tuple[str | None, Result, int]] = [
            *((anchor.record, outcome, 0) for anchor, outcome in self.evidence.anchors.items()),
            *((quotation.record, outcome, 1) for quotation, outcome in self.evidence.quotations.items()),
        ]
        self._citations_of = grouped((cited[0], cited) for cited in self._citations)
        self.search_slugs = {search: f"epi-search-{number}" for number, search in enumerate(self.evidence.searches, 1)}

    def _add(self, link: Link) -> None:
        self._ends[str(link.origin), link.relation, False].setdefault(link.to, link.at)
        self._ends[link.to, link.relation, True].setdefault(str(link.origin), link.at)

    def outgoing(self, record_id: str, relation: str) -> dict[str, Span]:
        return self._ends.get((record_id, relation, False), {})

    def incoming(self, record_id: str, relation: str) -> dict[str, Span]:
        return self._ends.get((record_id, relation, True), {})

    def relatives(self, record_id: str) -> list[Relatives]:
        """A record that is related in some way is not listed again for a mention."""
        groups, related = [], set[str]()
        for relation, titles in _WORDING.items():
            for title, ends in zip(titles, (self.outgoing, self.incoming), strict=True):
                places = ends(record_id, relation)
                if relation == MENTIONS:
                    places = {name: at for name, at in places.items() if name not in related}
                if title and places:
                    groups.append(Relatives(title, relation, places))
                    related.update(places)
        return groups

    @cached_property
    def claims(self) -> list[Record]:
        return [record for record in self.analysis.records.values() if record.kind == CLAIM]

    @cached_property
    def assessed_routes(self) -> list[str]:
        return list(
            dict.fromkeys(route for claim in self.claims for route in self.outgoing(claim.id, ASSESSED_AGAINST))
        )

    @cached_property
    def assessed_claims(self) -> list[str]:
        return [claim.id for claim in self.claims if self.outgoing(claim.id, ASSESSED_AGAINST)]

    @cached_property
    def statuses(self) -> list[str]:
        return sorted({value for record in self.analysis.records.values() for value in record.status.values()})

    def entries_of(self, rows: Iterable[Row]) -> list[LedgerEntry]:
        return [self.entry_at[row.at] for row in rows if row.at in self.entry_at]

    def entries_between(self, claim: str, route: str) -> list[LedgerEntry]:
        return [entry for entry in self.entries[claim] if route in entry.routes]

    def cited_by(self, record_id: str) -> list[CitedFile]:
        return self._cited_files(self._citations_of[record_id])

    def cited_in(self, source_id: str) -> list[CitedFile]:
        return self._cited_files(
            [cited for cited in self._citations if cited[1].citation and cited[1].citation.source == source_id]
        )

    def _cited_files(self, citations: list[tuple[str | None, Result, int]]) -> list[CitedFile]:
        files = []
        by_file = grouped(((at.source or "", at.path), cited) for cited in citations if (at := cited[1].citation))
        for (source, path), uses in sorted(by_file.items()):
            outcomes = [outcome for _, outcome, _ in uses]
            worst = next((outcome for outcome in outcomes if outcome.status != "verified"), outcomes[0])
            url = next((outcome.url.partition("#")[0] for outcome in outcomes if outcome.url), None)
            records = [record for record in dict.fromkeys(use[0] for use in uses) if record in self.analysis.records]
            if path:
                files.append(
                    CitedFile(source, path, worst, url, sum(use[2] for use in uses), list(filter(None, records)))
                )
        return files

    def quotation_count(self, record_id: str) -> tuple[int, int]:
        """How many are verified, and of how many."""
        statuses = [outcome.status for _, outcome, is_quoted in self._citations_of[record_id] if is_quoted]
        return statuses.count("verified"), len(statuses)

    def findings_in(self, file: str) -> list[Finding]:
        return self._findings_in[file]

    def findings_of(self, record_id: str, at: Span) -> list[Finding]:
        has_own_file = self.analysis.documents[at.file].record_id == record_id
        here = self._findings_in[at.file] if has_own_file else self.findings_on_line[at[:2]]
        return list(dict.fromkeys([*here, *self._findings_of[record_id]]))

    def register_rows(self, source_id: str) -> list[Assessment]:
        return [
            Assessment((source_id,), row, table.headers)
            for document in self.analysis.documents.values()
            for table in document.tables
            if table.kind == "register"
            for row in table.rows
            if not row.broken and source_id in [reference.id for reference in first_cell(row).references]
        ]

    def file_name(self, file: str) -> str:
        return paths.under(self.analysis.folder, file) or posixpath.basename(file)

    def heading_above(self, at: Span) -> Heading | None:
        headings = self.analysis.documents[at.file].headings
        index = bisect_right(headings, at.line, key=lambda heading: heading.text.at.line)
        return headings[index - 1] if index else None

    def section_title(self, at: Span) -> str:
        heading = self.heading_above(at)
        return heading.text.plain if heading else self.analysis.documents[at.file].title


def first_cell(row: Row) -> Prose:
    return next(iter(row.cells.values()))


def column_title(table: Table | Assessment, key: str) -> str:
    return table.headers[key].plain if key in table.headers else field_label(key)
