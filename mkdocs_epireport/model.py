"""What the records say. Nothing here changes once it is read.

The small values, which come by the thousand, are named tuples: they are quick to make, hash and
hand from a worker process to its parent.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.findings import Finding, Position

Lines: TypeAlias = tuple[int, int]
Data: TypeAlias = "str | list[Data] | dict[str, Data]"
TableKind: TypeAlias = Literal["ledger", "comparison", "inventory", "register", "plain"]

# The name under which the pages outside every analysis are read and published together.
LOOSE = ""
ROOT = "."


class Citation(NamedTuple):
    """A place in a source. One that is written as a URL has only `url` until evidence binds it."""

    source: str | None
    path: str
    ranges: tuple[Lines, ...] = ()
    revision: str | None = None
    url: str | None = None

    def __str__(self) -> str:
        lines = ",".join(str(first) if first == last else f"{first}-{last}" for first, last in self.ranges)
        return f"{self.path}:{lines}" if lines else self.path or self.url or ""


class Anchor(NamedTuple):
    """A cited path. Unless it is `certain`, the pinned tree decides whether it is a path at all."""

    citation: Citation
    at: Position
    record: str | None
    certain: bool = False


class Quotation(NamedTuple):
    text: str
    citation: Citation | None  # None: the attribution cannot be read
    at: Position
    record: str | None


class Reference(NamedTuple):
    """An ID, a link or both. The mark of a `link` or an `image` covers only its `](target)`."""

    form: Literal["id", "link", "image", "url"]
    id: str | None
    href: str | None
    at: Position
    record: str | None
    section: str
    formal: bool  # in a field or a table cell, where an undeclared ID is an error
    title: str = ""


class CodeSpan(NamedTuple):
    text: str
    anchor: Anchor | None


class Comment(NamedTuple):
    """An HTML comment, which is neither read nor shown."""


class Mark(NamedTuple):
    """A stretch of Markdown that has a meaning of its own."""

    start: int
    end: int
    item: Reference | CodeSpan | Quotation | Heading | FieldLines | Table | Comment


class Prose(NamedTuple):
    """Markdown as written, with its marks and the words that a reader sees."""

    text: str
    marks: tuple[Mark, ...]
    plain: str
    at: Position

    @property
    def references(self) -> list[Reference]:
        return [mark.item for mark in self.marks if isinstance(mark.item, Reference)]


class Heading(NamedTuple):
    level: int
    slug: str
    text: Prose
    declares: str | None = None


class Field(NamedTuple):
    key: str
    label: str
    value: Prose
    data: Data


class FieldLines(NamedTuple):
    fields: tuple[Field, ...]


class Status(NamedTuple):
    layer: str
    value: str
    at: Position
    record: str | None


class Row(NamedTuple):
    """A table row or a compact ledger entry. A `broken` one has its whole text as its only cell."""

    cells: Mapping[str, Prose]
    at: Position
    broken: bool = False

    def plain(self, key: str) -> str:
        cell = self.cells.get(key)
        return cell.plain if cell else ""

    def references(self, key: str) -> list[Reference]:
        cell = self.cells.get(key)
        return cell.references if cell else []


class Table(NamedTuple):
    kind: TableKind
    headers: Mapping[str, Prose]
    rows: tuple[Row, ...]
    alignments: tuple[str, ...] = ()


class Passage(NamedTuple):
    """The text that a record, an annotation or a section owns, and where it is in the file's body."""

    owner: str
    at: Position
    slug: str
    start: int
    end: int
    plain: str


class Statement(NamedTuple):
    """A relation as a field or an amendment states it. A string is the record that holds the field."""

    relation: str
    subject: Reference | str
    object: Reference | str


@dataclass(frozen=True)
class Record:
    id: str
    kind: str
    label: str
    at: Position
    status: Mapping[str, str]
    fields: Mapping[str, Field]
    text: Passage
    misspelt: frozenset[str] = frozenset()  # keys that were meant, and are reported already

    @property
    def title(self) -> str:
        return re.sub(r"`([^`]+)`", r"\1", self.label) or self.id


@dataclass(frozen=True)
class Source:
    id: str
    kind: str
    identity: str
    revision: str
    at: Position
    sha256: str = ""
    disputed: bool = False  # its declarations disagree, so nothing is checked against it


@dataclass(frozen=True)
class Document:
    """One Markdown file."""

    path: str
    title: str
    body: Prose
    readable: bool = True
    record_id: str | None = None  # set for a record file
    front: Mapping[str, Field] = field(default_factory=dict)
    headings: tuple[Heading, ...] = ()
    fragments: Mapping[str, str] = field(default_factory=dict)  # every way to name a heading → its slug
    records: tuple[Record, ...] = ()
    annotations: tuple[tuple[Reference, Passage], ...] = ()
    sections: tuple[Passage, ...] = ()
    sources: tuple[Source, ...] = ()
    statuses: tuple[Status, ...] = ()
    statements: tuple[Statement, ...] = ()
    tables: tuple[Table, ...] = ()
    references: tuple[Reference, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    quotations: tuple[Quotation, ...] = ()
    code_spans: frozenset[str] = frozenset()
    findings: tuple[Finding, ...] = ()
    # The IDs that a part which could not be read may declare. None: any ID.
    unread_ids: frozenset[str] | None = frozenset()

    @cached_property
    def _declarations(self) -> dict[str | None, str | None]:
        return {heading.slug: heading.declares for heading in self.headings}

    def declared_at(self, slug: str | None) -> str | None:
        return self._declarations.get(slug)

    def front_text(self, key: str) -> str:
        found = self.front.get(key)
        return found.data if found and isinstance(found.data, str) else ""


class Destination(NamedTuple):
    """A page or a file of the site, by its path under `site_path` or, if `in_docs`, under `docs_dir`."""

    path: str
    fragment: str = ""
    in_docs: bool = False


class Target(NamedTuple):
    """What a reference comes to."""

    record: str | None = None  # the ID that it names in its own analysis, declared or not
    destination: Destination | None = None
    broken: str = ""  # why a relative link leads nowhere
    remedy: str = ""
    other_record: str | None = None  # the record that the link leads to, where its text names another


class Link(NamedTuple):
    origin: str  # an ID, or `file#section` for a mention outside any record
    to: str
    relation: str
    at: Position
    written_in: str  # the record that holds it; `origin` where no record does


@dataclass(frozen=True)
class LedgerEntry:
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


@dataclass(frozen=True)
class Analysis:
    name: str
    folder: str
    title: str
    description: str
    documents: Mapping[str, Document]
    pages: Mapping[str, str]  # file → its page under `site_path`
    attachments: Mapping[str, str]  # path under `site_path` → file
    sources: Mapping[str, Source]
    records: Mapping[str, Record]
    annotations: Mapping[str, tuple[Passage, ...]]
    targets: Mapping[Reference, Target]
    links: tuple[Link, ...]  # also those with an undeclared end
    ledger: tuple[LedgerEntry, ...]
    comparison: tuple[Assessment, ...]
    inventory: tuple[Assessment, ...]
    findings: tuple[Finding, ...]  # what reading met on its way
    consulted: frozenset[str]  # files elsewhere on which its links depend

    def declares(self, record_id: str | None) -> bool:
        return record_id in self.records or record_id in self.sources

    @cached_property
    def _unread_ids(self) -> list[frozenset[str] | None]:
        return [doc.unread_ids for doc in self.documents.values() if doc.unread_ids != frozenset()]

    def may_declare_unread(self, record_id: str) -> bool:
        """Whether a file that could not be read, and is reported for that, may declare the ID."""
        return any(ids is None or record_id in ids for ids in self._unread_ids)

    def declared_links(self) -> list[Link]:
        return [
            link
            for link in self.links
            if link.to in self.records and (link.origin in self.records or "#" in link.origin)
        ]

    def pairs(self, relation: str) -> list[tuple[str, str]]:
        """Each pair of declared records in a relation, once."""
        links = self.declared_links()
        return list(dict.fromkeys((link.origin, link.to) for link in links if link.relation == relation))
