"""One checked analysis, with the look-ups that its pages need."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Assessment, LedgerEntry, ReportSection
from mkdocs_epireport.model.citations import Quotation, UrlCitation
from mkdocs_epireport.model.documents import Heading, Passage, Prose, Record, Row, Table
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked, Cited, Displayed, QuotationResult, SourceChanges
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    ACTS_ON,
    ASSESSED_AGAINST,
    CLAIM,
    MENTIONS,
    PART_OF,
    ROUTE,
    SEE_RECORD,
    SUPERSEDED_BY,
    field_key,
    field_label,
    kind_of,
)
from mkdocs_epireport.site import element_ids
from mkdocs_epireport.site.cited_files import CitedFile, Citers, cited_files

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

_CLOSING_SECTION = re.compile(r"(?:\d+-)*(?:bounded-synthesis|limitations?|blockers?)(?:-and-.*)?")

_DOCUMENT = re.compile(r".*\.(?:rst|txt|adoc|html?)|(?:.*/)?readme", re.IGNORECASE)
_INLINE_CODE = re.compile(r"`[^`\n]+`")
_SIGN_OF_CODE = re.compile(r"[{}]|```|\s[:+=!]?=>?\s|\w\([^()]*\)[;:]?$|^\s*(?:\$|>>>) ", re.MULTILINE)
_SENTENCE = re.compile(r"\W*+[A-Z](?:\S*+\s++){3}.*[.!?]\W{0,9}", re.DOTALL)


class Relatives(NamedTuple):
    """The records that have one relation to a record, under a title such as "Acts on"."""

    title: str
    relation: str
    places: dict[str, Span]  # each other end, once, and where the link is first written


class Rereading(NamedTuple):
    """The reasons why a record or a report has to be read again."""

    commits: list[tuple[str, str, str | None]]  # each source, a commit at which it was last read, and the forge's diff
    changes: list[SourceChanges]  # those that have something to show
    causes: list[str]  # the records to reread on which it rests
    is_compared: bool  # whether its own evidence was compared between the commits


class AnalysisIndex:
    """The relations, ledger entries, evidence and findings of an analysis. Templates know it as `analysis_index`."""

    def __init__(self, checked: Checked) -> None:
        self.analysis = analysis = checked.unit
        self.evidence = checked.evidence
        self.findings = checked.findings
        self.conclusions = analysis.conclusions
        self.findings_on_line = grouped((finding.at[:2], finding) for finding in self.findings)
        self.record_of_page = {paths.record_page(analysis.name, key): each for key, each in analysis.records.items()}
        self.entry_at = {entry.row.at: entry for entry in analysis.ledger}
        self.comparison = grouped((claim, row) for row in analysis.comparison for claim in row.subjects)
        self.inventory = grouped((subject, row) for row in analysis.inventory for subject in row.subjects)
        self.subjects_at = {each.row.at: each.subjects for each in (*analysis.comparison, *analysis.inventory)}
        self.entries = grouped(
            (name, entry) for entry in analysis.ledger for name in (*entry.routes, *entry.objects, *entry.claims)
        )
        self._ends: dict[tuple[str, str, bool], dict[str, Span]] = defaultdict(dict)
        for link in analysis.declared_links():
            self._relate(str(link.origin), link.relation, link.to, link.at)
        self._add_authority_paths()
        self._findings_of = grouped((finding.record, finding) for finding in self.findings)
        self._findings_in = grouped((finding.at.file, finding) for finding in self.findings)
        self._evidence_of = grouped((name, use) for use in self.evidence.results() for name in use[0].records)
        self._quotations_in = grouped((quotation.record, quotation) for quotation in self.evidence.quotations)
        self.displayed = [item for item, _ in self.evidence.results() if isinstance(item, Displayed)]
        self.evidence_ids = element_ids.evidence_ids(self.displayed)
        self.entry_ids = element_ids.entry_ids(analysis.ledger)
        self.comparison_ids = element_ids.comparison_ids(analysis.comparison)

    def _relate(self, origin: str, relation: str, to: str, at: Span) -> None:
        self._ends[origin, relation, False].setdefault(to, at)
        self._ends[to, relation, True].setdefault(origin, at)

    def _add_authority_paths(self) -> None:
        """Treat each authority path that a comparison row lists among its routes as a route of that claim.

        The model has only a mention for it.
        """
        records = self.analysis.records
        for assessment in self.analysis.comparison:
            for reference in assessment.row.references("routes"):
                name = self.analysis.targets[reference].record
                if name and name in records and kind_of(name) == "BAP":
                    for claim in filter(records.__contains__, assessment.subjects):
                        self._relate(claim, ASSESSED_AGAINST, name, reference.at)

    def is_superseded(self, record_id: str) -> bool:
        return (record_id, SUPERSEDED_BY, False) in self._ends

    def outgoing(self, record_id: str, relation: str) -> dict[str, Span]:
        return self._ends.get((record_id, relation, False), {})

    def incoming(self, record_id: str, relation: str) -> dict[str, Span]:
        return self._ends.get((record_id, relation, True), {})

    def relatives(self, record_id: str) -> list[Relatives]:
        """Group the records that are linked with this one. One that has a relation is not listed for a mention."""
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

    def routes_of(self, claim: str) -> list[str]:
        return [name for name in self.outgoing(claim, ASSESSED_AGAINST) if kind_of(name) != ABSENCE]

    def absences_of(self, claim: str) -> list[str]:
        return [name for name in self.outgoing(claim, ASSESSED_AGAINST) if kind_of(name) == ABSENCE]

    def routes_mentioning(self, claim: str) -> list[str]:
        records = self.analysis.records
        return [name for name in self.incoming(claim, MENTIONS) if name in records and kind_of(name) == ROUTE]

    def searches_of(self, record_id: str) -> list[Search]:
        return [item for item, _ in self._evidence_of[record_id] if isinstance(item, Search)]

    @cached_property
    def assessed_routes(self) -> list[str]:
        """The routes, and then the absences, that some claim is assessed against."""
        lists = (of(claim.id) for of in (self.routes_of, self.absences_of) for claim in self.claims)
        return list(dict.fromkeys(name for names in lists for name in names))

    @cached_property
    def assessed_claims(self) -> list[str]:
        return [claim.id for claim in self.claims if self.outgoing(claim.id, ASSESSED_AGAINST)]

    @cached_property
    def to_reread(self) -> dict[str, Rereading]:
        """The records and reports that `REREAD.yaml` lists or that have stamped evidence, by ID or by path."""
        analysis = self.analysis
        commits: dict[str, dict[tuple[str, str], str | None]] = defaultdict(dict)
        for entry in analysis.reread:
            commits[entry.name] |= dict.fromkeys(entry.commits.items())
        for each in self.evidence.source_changes:
            commits[each.name][each.source, each.commit] = each.compare_url
        changes = grouped((each.name, each) for each in self.evidence.source_changes)
        causes = analysis.resting_on(commits)
        return {
            name: Rereading(
                commits=[(source, commit, url) for (source, commit), url in commits[name].items()],
                changes=[each for each in changes[name] if not each.is_empty],
                causes=[cause for cause in causes.get(name, ()) if cause in commits],
                is_compared=bool(changes[name]),
            )
            for name in (*analysis.records, *map(self.file_name, analysis.documents))
            if name in commits
        }

    def report_page(self, name: str) -> str:
        """Return the page of a report, given its path within the analysis."""
        return self.analysis.pages[paths.join(self.analysis.folder, name)]

    @cached_property
    def stale_urls(self) -> set[str]:
        """The URLs that are stale anchors, as the records write them."""
        stale = (anchor.citation for anchor, result in self.evidence.anchors.items() if result.status == "stale")
        return {citation.url for citation in stale if isinstance(citation, UrlCitation)}

    def closing_sections(self) -> list[Passage]:
        """List the sections headed "Bounded synthesis", "Limitations" or "Blockers" that belong to no record."""
        sections = (section for document in self.analysis.documents.values() for section in document.sections)
        return [section for section in sections if _CLOSING_SECTION.fullmatch(field_key(section.owner))]

    def opening_of(self, passage: Passage) -> str:
        """Return the first paragraph of a report's section, or of its first subsection with one, as plain text."""
        document = self.analysis.documents[passage.at.file]
        marks = (mark for mark in document.body.marks if passage.start <= mark.start < passage.end)
        slugs = {passage.slug, *(mark.item.slug for mark in marks if isinstance(mark.item, Heading))}
        texts = (section.plain for section in document.sections if section.slug in slugs)
        return next(filter(None, texts), "").partition("\n")[0]

    @cached_property
    def statuses(self) -> list[str]:
        return sorted({value for record in self.analysis.records.values() for value in record.status.values()})

    def entries_of(self, rows: Iterable[Row]) -> list[LedgerEntry]:
        return [self.entry_at[row.at] for row in rows if row.at in self.entry_at]

    def entries_between(self, claim: str, route: str) -> list[LedgerEntry]:
        return [entry for entry in self.entries[claim] if route in entry.routes]

    def claimed_operation(self, claim: str) -> Prose | None:
        """Return what a claim's comparison row says is claimed, unless the row only refers to the record."""
        cells = (each.row.cells.get("operation") for each in self.comparison[claim])
        return next((cell for cell in cells if cell and cell.plain and not SEE_RECORD.fullmatch(cell.plain)), None)

    def rows_between(self, claim: str, route: str) -> list[Row]:
        """List the claim's comparison rows that name a route, in their column of routes, or an absence, in any."""

        def names_it(row: Row) -> bool:
            keys = row.cells if kind_of(route) == ABSENCE else ["routes"]
            return any(self.analysis.targets[each].record == route for key in keys for each in row.references(key))

        return [each.row for each in self.comparison[claim] if names_it(each.row)]

    def quotations_in(self, record_id: str) -> list[Quotation]:
        """List a record's quotations: those in its own text, and then those in annotations."""
        home = self.analysis.records[record_id].at.file
        return sorted(self._quotations_in[record_id], key=lambda quotation: quotation.at.file != home)

    def quoted_prose(self, record_id: str) -> list[Quotation]:
        """List those of a record's quotations that are prose, and so can say what is claimed."""
        return [each for each in self.quotations_in(record_id) if self._is_prose(self.evidence.quotations[each])]

    def _is_prose(self, result: QuotationResult) -> bool:
        """Tell whether a quotation is the text of a document, or whole sentences in a comment or a string."""
        text = _INLINE_CODE.sub("code", result.shown_text)
        if _SIGN_OF_CODE.search(text):
            return False
        if _SENTENCE.fullmatch(text):
            return True
        if not result.citation:
            return False
        source, path = self.analysis.sources.get(result.citation.source or ""), result.citation.path
        if paths.has_headings(path):
            parts = result.passage.parts if result.passage else ()
            return not any(part.lead_in.before.count("```") % 2 for part in parts)  # an open fence
        return bool(_DOCUMENT.fullmatch(path)) or (source is not None and source.kind != "git")

    def cited_by(self, record_id: str) -> list[CitedFile]:
        return cited_files(self._evidence_of[record_id])

    def cited_in(self, source_id: str) -> list[CitedFile]:
        return [file for file in cited_files(self.evidence.results()) if file.source == source_id]

    def searches_in(self, source_id: str) -> list[Search]:
        return [search for search in self.evidence.searches if search.source == source_id]

    def citers(self, file: CitedFile) -> Citers:
        return file.citers(self._citers_of)

    def _citers_of(self, item: Cited) -> Iterable[str | ReportSection]:
        if records := [name for name in item.records if name in self.analysis.records]:
            return records
        heading = self.heading_above(item.at)
        return [ReportSection(self.file_name(item.at.file), heading.slug if heading else "")]

    def quotation_count(self, record_id: str) -> tuple[int, int]:
        """Count a record's verified quotations, and all its quotations."""
        statuses = [result.status for item, result in self._evidence_of[record_id] if isinstance(item, Quotation)]
        return statuses.count("verified"), len(statuses)

    def findings_in(self, file: str) -> list[Finding]:
        return self._findings_in[file]

    def findings_of(self, record_id: str, at: Span) -> list[Finding]:
        has_own_file = self.analysis.documents[at.file].record_id == record_id
        here = self._findings_in[at.file] if has_own_file else self.findings_on_line[at[:2]]
        return list(dict.fromkeys([*self._faults_elsewhere[record_id], *here, *self._findings_of[record_id]]))

    @cached_property
    def _faults_elsewhere(self) -> defaultdict[str | None, list[Finding]]:
        """For each record, the faults that hide a source or a record which it uses."""
        used = [(reference.record, target.record) for reference, target in self.analysis.targets.items()]
        used += [(item.record, result.citation.source) for item, result in self.evidence.results() if result.citation]
        hidden = {name: self.analysis.faults_hiding(name) for name in {name for _, name in used} if name}
        shown = {(finding.code, finding.at): finding for finding in self.findings}  # at their configured levels
        places = ((user, (fault.code, fault.at)) for user, name in used if name for fault in hidden[name])
        return grouped((user, shown[place]) for user, place in places if place in shown)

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
        index = bisect_right(self._heading_lines[at.file], at.line)
        return self.analysis.documents[at.file].headings[index - 1] if index else None

    @cached_property
    def _heading_lines(self) -> dict[str, list[int]]:
        return {file: [each.text.at.line for each in doc.headings] for file, doc in self.analysis.documents.items()}

    def section_title(self, at: Span) -> str:
        heading = self.heading_above(at)
        return heading.text.plain if heading else self.analysis.documents[at.file].title


def first_cell(row: Row) -> Prose:
    return next(iter(row.cells.values()))


def column_title(table: Table | Assessment, key: str) -> str:
    return table.headers[key].plain if key in table.headers else field_label(key)


def grouped(pairs: Iterable[tuple[K, V]]) -> defaultdict[K, list[V]]:
    """Collect the values of (key, value) pairs in a list for each key."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
