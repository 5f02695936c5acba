"""An analysis, with the records, sources, links and ledger of its documents, and the two other kinds of unit."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Document, Heading, Passage, Prose, Record, Reference, Row, Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import ACTS_ON, ASSESSED_AGAINST, CLAIM, FULL_COMMIT, denies_mismatch, field_key

# The findings that mean that a part of a file was not read.
_HIDING_CODES = ("bad-front-matter", "malformed-id", "missing-id", "misspelt-key", "unclosed-fence", "unreadable-file")
_CONCLUSION = re.compile(r"(?:\d+-)*bounded-conclusions?(?:-.*)?")


class Destination(NamedTuple):
    """A page or a file of the site, by its path under `site_path` or, if `in_docs`, under `docs_dir`."""

    path: str
    fragment: str = ""
    in_docs: bool = False


class Target(NamedTuple):
    """Where a reference leads, or why it leads nowhere."""

    record: str | None = None  # the ID that it names in its own analysis, declared or not
    destination: Destination | None = None
    broken: str = ""  # why a relative link leads nowhere
    remedy: str = ""
    other_record: str | None = None  # the record that the link leads to, where its text names another
    foreign_record: str | None = None  # the record of another analysis on whose page the link ends


class ReportSection(NamedTuple):
    """A part of a report that no record owns. `file` is its path within the analysis."""

    file: str
    slug: str

    def __str__(self) -> str:
        return f"{self.file}#{self.slug}"


class Link(NamedTuple):
    """A relation between two records, with the place that states it."""

    origin: str | ReportSection  # only a mention can start outside a record
    to: str
    relation: str
    at: Span
    written_in: str | ReportSection  # the record that holds it; `origin` where no record does


@dataclass(frozen=True)
class LedgerEntry:
    """An entry of the authority-route ledger: one function that some routes serve."""

    routes: tuple[str, ...]
    function: str
    status: str
    objects: tuple[str, ...]
    claims: tuple[str, ...]
    mismatch: str | None
    row: Row


@dataclass(frozen=True)
class Assessment:
    """A row of the comparison table or the inventory, and the records that it is about."""

    subjects: tuple[str, ...]
    row: Row
    headers: Mapping[str, Prose]

    @property
    def mismatch(self) -> str | None:
        """The text of the mismatch cell, or None if it says that there is no mismatch."""
        words = self.row.plain("mismatch").strip("`")
        return None if denies_mismatch(words) else words


class Reread(NamedTuple):
    """A line of `REREAD.yaml`: a record or a report that has not been read since the pin moved."""

    name: str  # a record's ID, or the path of a report within the analysis
    commits: Mapping[str, str]  # source ID → the commit at which it was last read
    at: Span
    lines: Span | None  # the whole lines that hold it, or None where another entry may share them


UnitKind: TypeAlias = Literal["analysis", "page", "loose pages"]


class UnitKey(NamedTuple):
    """The identity of a unit within a site."""

    kind: UnitKind
    name: str

    @staticmethod
    def of_analysis(name: str) -> "UnitKey":
        return UnitKey("analysis", name)

    @staticmethod
    def of_page(file: str) -> "UnitKey":
        return UnitKey("page", file)

    @property
    def order(self) -> tuple[bool, str]:
        """The sort key that puts the loose pages first, and the others by name."""
        return self.kind != "loose pages", self.name


LOOSE_PAGES = UnitKey("loose pages", paths.ROOT)


@dataclass(frozen=True, kw_only=True)
class Unit:
    """Files that are read, checked and stored together: an `Analysis`, a `Page` or the `LoosePages`.

    It holds all that the files say, before any evidence is checked. What a kind of unit cannot have is empty.
    """

    kind: ClassVar[UnitKind]
    cites_folders: ClassVar[bool] = False  # whether the permalink of a folder is an anchor

    name: str
    folder: str
    title: str
    description: str
    documents: Mapping[str, Document]
    findings: tuple[Finding, ...]  # the faults that were found while its files were read
    sources: Mapping[str, Source] = field(default_factory=dict)
    # What it publishes under `site_path`.
    pages: Mapping[str, str] = field(default_factory=dict)  # file → its page
    attachments: Mapping[str, str] = field(default_factory=dict)  # published path → file
    targets: Mapping[Reference, Target] = field(default_factory=dict)
    # Its records, and what is said of them.
    records: Mapping[str, Record] = field(default_factory=dict)
    annotations: Mapping[str, tuple[Passage, ...]] = field(default_factory=dict)
    links: tuple[Link, ...] = ()  # also those with an undeclared end
    ledger: tuple[LedgerEntry, ...] = ()
    comparison: tuple[Assessment, ...] = ()
    inventory: tuple[Assessment, ...] = ()
    reread: tuple[Reread, ...] = ()

    @property
    def key(self) -> UnitKey:
        return UnitKey(self.kind, self.name)

    def report_name(self, file: str) -> str:
        """Return the name by which `reread` and `REREAD.yaml` know one of its files."""
        return paths.under(self.folder, file) or file

    def report_named(self, name: str) -> Document | None:
        return next((document for file, document in self.documents.items() if self.report_name(file) == name), None)

    @property
    def reports(self) -> list[Document]:
        """The documents that are not record files."""
        return [document for document in self.documents.values() if document.record_id is None]

    def document_named(self, name: Prose) -> Document | None:
        """Return the document of this unit whose relative path is the whole of a text, if there is one."""
        return self.documents.get(paths.join(paths.parent(name.at.file), name.text))

    def declares(self, record_id: str | None) -> bool:
        return record_id in self.records or record_id in self.sources

    @cached_property
    def former_ids(self) -> dict[str, str]:
        """A map from each former ID to the record's present ID.

        An ID that is declared again, or that two records give as a former one, is left out.
        """
        renames = {(former, record.id) for record in self.records.values() for former in record.formerly}
        times = Counter(former for former, _ in renames)
        return {former: now for former, now in sorted(renames) if times[former] == 1 and not self.declares(former)}

    def stamp_of(self, citation: Citation | None) -> str | None:
        """Return the commit that a citation is stamped with: a full commit of its source, other than the pin."""
        if citation is None or citation.revision is None:
            return None
        source, commit = self.sources.get(citation.source or ""), citation.revision.lower()
        is_stamp = source and source.kind == "git" and commit != source.revision and FULL_COMMIT.fullmatch(commit)
        return commit if is_stamp else None

    def formerly_named(self, record_id: str) -> list[Record]:
        """List the records that give this ID, in any letter case, as a former one."""
        return [each for each in self.records.values() if record_id.lower() in map(str.lower, each.formerly)]

    def to_reread_for(self, records: Iterable[str], at: Span) -> tuple[str, ...]:
        """Return the names that `REREAD.yaml` lists for a piece of evidence: its records, or else its report."""
        if declared := tuple(name for name in records if name in self.records):
            return declared
        return (self.report_name(at.file),)

    @cached_property
    def conclusions(self) -> list[Passage]:
        """The text of each "Bounded conclusion" section."""
        found = []
        for document in self.documents.values():
            headings = [(mark, mark.item) for mark in document.body.marks if isinstance(mark.item, Heading)]
            for number, (mark, heading) in enumerate(headings, 1):
                if not heading.declares and _CONCLUSION.fullmatch(field_key(heading.text.plain)):
                    ends = (later.start for later, other in headings[number:] if other.level <= heading.level)
                    end = next(ends, len(document.body.text))
                    if document.body.text[mark.end : end].strip():
                        found.append(Passage(heading.text.plain, heading.text.at, heading.slug, mark.end, end, ""))
        return found

    def resting_on(self, names: Collection[str]) -> dict[str, list[str]]:
        """Return the claims and reports that rest on these records, each with the records that it rests on.

        A claim rests on its routes, on their objects, and on its absences. A report with a conclusion rests on every
        claim. It is named by its path within the analysis, as in `REREAD.yaml`.
        """
        objects = defaultdict(list)
        for route, acted_on in self.pairs(ACTS_ON):
            objects[route].append(acted_on)
        causes: dict[str, list[str]] = {}
        for claim, behind in self.pairs(ASSESSED_AGAINST):
            for name in (behind, *objects[behind]):
                if name in names and name not in causes.get(claim, ()):
                    causes.setdefault(claim, []).append(name)
        claims = [
            name for name, each in self.records.items() if each.kind == CLAIM and (name in names or name in causes)
        ]
        if not claims:
            return causes
        for conclusion in self.conclusions:
            if self.documents[conclusion.at.file].record_id is None:
                causes |= dict.fromkeys(self.to_reread_for((), conclusion.at), claims)
        return causes

    @cached_property
    def _partly_read(self) -> list[Document]:
        return [document for document in self.documents.values() if document.unread_ids != frozenset()]

    def _may_declare(self, record_id: str) -> list[Document]:
        return [each for each in self._partly_read if each.unread_ids is None or record_id in each.unread_ids]

    def may_declare_unread(self, record_id: str) -> bool:
        """Tell whether the ID may be declared in a part of a file that could not be read."""
        return bool(self._may_declare(record_id))

    def faults_hiding(self, record_id: str) -> list[Finding]:
        """Return the findings about unread text in which an ID that seems undeclared may be declared."""
        if self.declares(record_id):
            return []
        documents = self._may_declare(record_id)
        return [finding for each in documents for finding in each.findings if finding.code in _HIDING_CODES]

    def declared_links(self) -> list[Link]:
        """Return the links of which neither end is an undeclared ID."""
        return [
            link
            for link in self.links
            if link.to in self.records and (link.origin in self.records or isinstance(link.origin, ReportSection))
        ]

    def pairs(self, relation: str) -> list[tuple[str, str]]:
        """Return each pair of declared records that is in a relation, once."""
        links = self.declared_links()
        return list(dict.fromkeys((str(link.origin), link.to) for link in links if link.relation == relation))


class Analysis(Unit):
    """The reports and records about one system. Its name is its folder within the records tree."""

    kind = "analysis"


class Page(Unit):
    """A page that `check_pages` lists. It has sources and evidence, and MkDocs publishes it. Its name is its file."""

    kind = "page"
    cites_folders = True

    def report_name(self, file: str) -> str:
        return file


class LoosePages(Unit):
    """The files of the records tree that are in no analysis. They are published, but have no sources or records."""

    kind = "loose pages"
