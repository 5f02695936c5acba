"""Splits the text of an analysis at its headings, and notes the section that each row and quotation stands in."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mkdocs_epireport.model.analysis import LoosePages
from mkdocs_epireport.model.citations import Quotation
from mkdocs_epireport.model.documents import Document, FieldLines, Heading, Mark, Passage, Record, Table
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.reading.document.body import ParsedBody
from mkdocs_epireport.reading.document.ids import split_label
from mkdocs_epireport.reading.markdown import Block, plain_text
from mkdocs_epireport.review.rewording import Wording


@dataclass(frozen=True, eq=False)
class Section:
    """A record, an annotation, or any other part of a file. The text above the first heading has no title."""

    kind: Literal["record", "annotation", "section"]
    record: str | None
    file: str  # within the analysis
    title: str
    text: str
    at: Span
    parent: "Section | None"
    lines: list[str]  # its text as it is written, by paragraph or table row
    code: list[str] = field(default_factory=list)  # its code blocks, with their indentation
    headers: list[str] = field(default_factory=list)  # of its ledger, comparison or inventory
    other_words: list[str] = field(default_factory=list)  # on its page, and neither in its text nor in a row
    links: list[tuple[str, str]] = field(default_factory=list)  # the text and the address of each

    @property
    def owner(self) -> str:
        return self.record or self.file

    @property
    def titles(self) -> tuple[str, ...]:
        """The titles of the sections that hold this one, from the outermost, and then its own."""
        return (*(self.parent.titles if self.parent else ()), *filter(None, [self.title]))


class _Sentence(NamedTuple):
    """A paragraph or a field line."""

    text: str
    is_field: bool


class Sections:
    """The sections of all files of one side of an analysis."""

    def __init__(self, wording: Wording) -> None:
        self.all: list[Section] = []
        self.of_row: dict[Span, Section] = {}
        self.before_quotation: dict[Span, str] = {}  # the words that each one backs
        self.sentences: dict[str, set[str]] = defaultdict(set)  # by owner
        self._wording = wording
        self._unit = wording.unit
        for document in self._unit.documents.values():
            self._read(document)

    def _read(self, document: Document) -> None:
        passages = {passage.slug: passage for passage in document.sections}
        annotations = {passage.slug: passage for _, passage in document.annotations}
        records = {record.text.slug: record for record in document.records}

        def section(slug: str, heading: str, parent: Section | None) -> Section | None:
            if slug in records:
                return self._of_record(records[slug], heading, parent)
            if slug in annotations:
                return self._of_annotation(annotations[slug], heading, parent)
            return self._add("section", None, heading, passages[slug], parent) if slug in passages else None

        top = section("", "", None)
        if top is None:  # the file cannot be read
            return
        open_sections = [(0, top)]
        flow: dict[Section, list[_Sentence | Quotation]] = {}
        for part in _in_order(document):
            current = open_sections[-1][1]
            if isinstance(part, Block):
                flow.setdefault(current, []).extend(self._block(part, document, current))
            elif isinstance(heading := part.item, Heading):
                open_sections = [each for each in open_sections if each[0] < heading.level]
                parent = open_sections[-1][1]
                open_sections.append((heading.level, section(heading.slug, heading.text.plain, parent) or parent))
                top.other_words.extend(self._second_label(heading, document))
            else:
                flow.setdefault(current, []).extend(self._mark(part, current))
        for each, items in flow.items():
            self._place_quotations(each, items)

    def _add(
        self,
        kind: Literal["record", "annotation", "section"],
        record: str | None,
        title: str,
        passage: Passage,
        parent: Section | None,
    ) -> Section:
        text, file = self._wording.text, self._wording.file(passage.at.file)
        lines = passage.plain.split("\n")
        self.all.append(Section(kind, record, file, text(title), text(passage.plain), passage.at, parent, lines))
        return self.all[-1]

    def _of_record(self, record: Record, heading: str, parent: Section | None) -> Section:
        if self._unit.records.get(record.id) is not record:  # a source, or a second declaration
            values = {"label": record.label, **record.status, **{k: f.value.plain for k, f in record.fields.items()}}
            words = [f"{key}: {value}" for key, value in values.items() if value]
            passage = record.text._replace(plain="\n".join([*words, record.text.plain]))
            return self._add("section", None, record.id, passage, parent)
        first, _, rest = record.text.plain.partition("\n")
        # A record file may open with its label as a heading.
        passage = record.text._replace(plain=rest) if first == record.title else record.text
        title = record.id if split_label(heading)[1] in ("", record.title) else heading
        return self._add("record", self._wording.id(record.id), title, passage, parent)

    def _second_label(self, heading: Heading, document: Document) -> Iterator[str]:
        """Yield the words of a heading that repeats the ID of its record file, if they are not the label."""
        name, label = split_label(heading.text.plain)
        if label and name == document.record_id and all(label != record.title for record in document.records):
            yield self._wording.text(label)

    def _of_annotation(self, passage: Passage, heading: str, parent: Section | None) -> Section:
        if passage.owner in self._unit.records:
            return self._add("annotation", self._wording.id(passage.owner), heading, passage, parent)
        return self._add("section", None, heading, passage, parent)

    def _block(self, block: Block, document: Document, section: Section) -> Iterator[_Sentence]:
        if block.kind == "paragraph":
            text, address = self._wording.text, self._wording.address
            links = (inline for inline in block.inlines if inline.kind == "link")
            section.links.extend((text(plain_text(link.children)), address(link.value)) for link in links)
            yield _Sentence(self._wording.text(plain_text(block.inlines)), is_field=False)
        else:
            section.code.append(_code(document.body.text, block))

    def _mark(self, mark: Mark, section: Section) -> Iterator[_Sentence | Quotation]:
        item, text = mark.item, self._wording.text
        if isinstance(item, Quotation):
            if item.fenced:
                section.code.append(textwrap.dedent(item.fenced))
            yield item
        elif isinstance(item, FieldLines):
            yield from (_Sentence(text(f"{each.label}: {each.value.plain}"), is_field=True) for each in item.fields)
        elif isinstance(item, Table) and item.kind not in ("plain", "register"):
            if item.headers:
                section.headers.append(text(" | ".join(cell.plain for cell in item.headers.values())))
            for row in item.rows:
                self.of_row[row.at] = section
                if row.broken or isinstance(self._unit, LoosePages):
                    section.other_words.append(text(" | ".join(cell.plain for cell in row.cells.values())))

    def _place_quotations(self, section: Section, items: list[_Sentence | Quotation]) -> None:
        """Note the words that each quotation backs. Fields have no order, so one below them all backs the prose."""
        last_field = max(
            (i for i, item in enumerate(items) if isinstance(item, _Sentence) and item.is_field), default=0
        )
        prose = last = section.title
        self.sentences[section.owner].add(section.title)
        for index, item in enumerate(items):
            if isinstance(item, Quotation):
                self.before_quotation[item.at] = last if index < last_field else prose
            else:
                self.sentences[section.owner].add(last := item.text)
                prose = prose if item.is_field else last


def _in_order(document: Document) -> Iterator[Mark | Block]:
    """Yield the headings, quotations, fields and tables of a file, and the paragraphs and code between them."""
    marks = [mark for mark in document.body.marks if isinstance(mark.item, Heading | Quotation | FieldLines | Table)]
    blocks = [each for each in ParsedBody(document.body.text).blocks if each.kind in ("paragraph", "fence", "code")]
    parts: list[Mark | Block] = [*marks, *blocks]
    covered = 0
    for part in sorted(parts, key=lambda part: part.start):
        if isinstance(part, Mark):
            covered = part.end
            yield part
        elif part.start >= covered:
            yield part


def _code(text: str, block: Block) -> str:
    """Return a code block without the indentation of a list or a block quote that holds it."""
    margin = block.start - text.rfind("\n", 0, block.start) - 1
    first, *others = text[block.start : block.end].rstrip().split("\n")
    lines = [first, *(line[:margin].lstrip(" \t>") + line[margin:] for line in others)]
    return "\n".join(line.rstrip() for line in lines)
