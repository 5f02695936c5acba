"""What one Markdown file says: its records, sources, tables and evidence, each with its place.

Nothing here changes once it is read. The small values, which come by the thousand, are named tuples: they are quick
to make, to hash, and to hand from a worker process to its parent.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import Anchor, Excerpt, PossibleQuotation, Quotation, Skipped
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.wording import plain_label

Data: TypeAlias = "str | list[Data] | dict[str, Data]"
Nested: TypeAlias = "Prose | list[Nested] | dict[str, Nested]"  # a YAML value in which each text is read as prose
TableKind: TypeAlias = Literal["ledger", "comparison", "inventory", "register", "plain"]


class Reference(NamedTuple):
    """A use of an ID, a link, or both. The mark of a `link` or an `image` covers only its `](target)`."""

    form: Literal["id", "link", "image", "url"]
    id: str | None
    href: str | None
    at: Span
    record: str | None
    section: str
    formal: bool  # in a field or a table cell, where an undeclared ID is an error
    title: str = ""


class CodeSpan(NamedTuple):
    """A code span, with its anchor if it cites a path."""

    text: str
    anchor: Anchor | None


class Comment(NamedTuple):
    """An HTML comment, which is neither read nor shown."""


class Caption(NamedTuple):
    """The place below a fenced block, which gets a caption if the block is an excerpt."""

    block: Span


class Mark(NamedTuple):
    """A stretch of Markdown that has a meaning of its own."""

    start: int
    end: int
    item: Reference | CodeSpan | Search | Quotation | Heading | FieldLines | Table | Comment | Caption


class Prose(NamedTuple):
    """Markdown as written, with its marks and the words that a reader sees."""

    text: str
    marks: tuple[Mark, ...]
    plain: str
    at: Span

    @property
    def references(self) -> list[Reference]:
        return [mark.item for mark in self.marks if isinstance(mark.item, Reference)]


def texts_in(value: Nested) -> Iterator[Prose]:
    """Yield each text of a nested value, in the order in which they are written."""
    if isinstance(value, Prose):
        yield value
    else:
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


class Heading(NamedTuple):
    level: int
    slug: str
    text: Prose
    declares: str | None = None  # the ID of the record that it opens


class Field(NamedTuple):
    """A named value of a record or a report, from its front matter or from a `Label: value` line."""

    key: str
    label: str
    value: Prose  # on one line, whatever its depth
    data: Data
    nested: Nested | None = None  # set for a mapping, and for a list that holds more than texts


class FieldLines(NamedTuple):
    """Consecutive `Label: value` lines."""

    fields: tuple[Field, ...]


class Status(NamedTuple):
    """How far the evidence goes for one layer, such as `implementation: wired`."""

    layer: str
    value: str
    at: Span
    record: str | None
    remark: str | None = None  # the words after the value, with their punctuation


class Row(NamedTuple):
    """A table row or a compact ledger entry. A `broken` one has its whole text as its only cell."""

    cells: Mapping[str, Prose]
    at: Span
    broken: bool = False

    def plain(self, key: str) -> str:
        """Return the words of a cell without their markup, or "" if the row has no such cell."""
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
    at: Span
    slug: str
    start: int
    end: int
    plain: str


class Statement(NamedTuple):
    """A relation as a field or an amendment states it. An end that is a string is the record with the field."""

    relation: str
    subject: Reference | str
    object: Reference | str


@dataclass(frozen=True)
class Record:
    """A claim, a route, an object or anything else that is declared with an ID."""

    id: str
    kind: str
    label: str
    at: Span
    status: Mapping[str, str]
    fields: Mapping[str, Field]
    text: Passage
    id_at: Span
    misspelt: frozenset[str] = frozenset()  # keys that were meant, and are reported already
    label_text: Prose | None = None  # where a field gives the label
    remarks: Mapping[str, str] = field(default_factory=dict)  # for each layer of `status` that has one
    former_ids: tuple[Written, ...] = ()

    @property
    def formerly(self) -> tuple[str, ...]:
        return tuple(former.text for former in self.former_ids)

    @property
    def title(self) -> str:
        """The label without its markup, or the ID if there is no label."""
        return plain_label(self.label) or self.id


@dataclass(frozen=True)
class Source:
    """A repository at its pin, or a capture, as an analysis declares it."""

    id: str
    kind: str
    identity: str
    revision: str
    at: Span
    sha256: str = ""
    disputed: bool = False  # its declarations disagree, so nothing is checked against it
    revision_at: Span | None = None
    is_in_code: bool = False  # only a link inside a fenced block names it, which may be a mere example


@dataclass(frozen=True)
class Document:
    """All that was read from one Markdown file."""

    path: str
    title: str
    body: Prose
    readable: bool = True
    record_id: str | None = None  # set for a record file
    front: Mapping[str, Field] = field(default_factory=dict)
    front_data: Mapping[str, Data] = field(default_factory=dict)  # of a report, under its keys as they are written
    headings: tuple[Heading, ...] = ()
    fragments: Mapping[str, str] = field(default_factory=dict)  # every way to name a heading → its slug
    records: tuple[Record, ...] = ()
    annotations: tuple[tuple[Reference, Passage], ...] = ()
    sections: tuple[Passage, ...] = ()
    sources: tuple[Source, ...] = ()
    statuses: tuple[Status, ...] = ()
    statements: tuple[Statement, ...] = ()
    tables: tuple[Table, ...] = ()
    front_tables: tuple[Table, ...] = ()  # those of `tables` that stand in the front matter
    references: tuple[Reference, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    possible_anchors: tuple[Anchor, ...] = ()  # those with the standing "name"
    quotations: tuple[Quotation, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()  # one for each block and each link that it may belong to
    searches: tuple[Search, ...] = ()
    possible_quotations: tuple[PossibleQuotation, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    code_spans: frozenset[str] = frozenset()
    findings: tuple[Finding, ...] = ()
    # The IDs that a part which could not be read may declare. None: any ID.
    unread_ids: frozenset[str] | None = frozenset()

    @cached_property
    def _declarations(self) -> dict[str | None, str | None]:
        return {heading.slug: heading.declares for heading in self.headings}

    @property
    def has_title(self) -> bool:
        """Whether `title` is written in the file, and not made from its name."""
        return "title" in self.front or any(heading.level == 1 for heading in self.headings)

    def declared_at(self, slug: str | None) -> str | None:
        """Return the ID of the record that the heading with this slug declares, if any."""
        return self._declarations.get(slug)

    def front_text(self, key: str) -> str:
        """Return a value of the front matter, or "" if it is absent or is not text."""
        found = self.front.get(key)
        return found.data if found and isinstance(found.data, str) else ""
