"""The body of a file, block by block: who owns each piece of text, and what it holds."""

import re
from dataclasses import dataclass, field

from mkdocs_epireport.markdown.blocks import Block
from mkdocs_epireport.model.citations import Quotation
from mkdocs_epireport.model.documents import (
    Comment,
    Field,
    FieldLines,
    Heading,
    Mark,
    Passage,
    Prose,
    Reference,
    Statement,
    Status,
    Table,
)
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import PART_OF
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document import compact_ledger, fields, tables
from mkdocs_epireport.reading.document.headings import Slugs, is_nearly_id, malformed_id, split_label
from mkdocs_epireport.reading.document.inlines import Scanner, plain_text

_NAMED_PLACE = re.compile(r"""<a\s[^<>]*?\b(?:id|name)=["']([^"'<>]+)""")
_HARD_BREAK = re.compile(r"\\\n\s*$")


@dataclass
class Scope:
    """A record, an annotation or a section while it is being read."""

    owner: str
    at: Span
    level: int = 0
    slug: str = ""
    start: int = 0
    end: int = 0
    label: str = ""
    annotates: Reference | None = None
    words: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)

    def passage(self) -> Passage:
        return Passage(self.owner, self.at, self.slug, self.start, self.end, "\n".join(filter(None, self.words)))


class BodyReader:
    def __init__(self, scanner: Scanner, findings: list[Finding], own_record: Scope | None) -> None:
        self.scanner = scanner
        self.text = scanner.text
        self.collector = scanner.collector
        self.findings = findings
        self.own_record = own_record
        self.open = [own_record] if own_record else []
        self.scopes = list(self.open)  # records and annotations
        self.sections = [Scope("", scanner.position(0))]
        self.slugs = Slugs()
        self.marks: list[Mark] = []
        self.statements: list[Statement] = []
        self._run: list[Mark] = []  # neighbouring field lines or ledger entries, to become one mark

    def read(self, blocks: list[Block]) -> None:
        blocks = [part for block in blocks for part in compact_ledger.split_entries(self.text, block)]
        index = 0
        while index < len(blocks):
            block = blocks[index]
            is_prose = block.kind == "paragraph" and not block.in_quote
            entry = compact_ledger.entry_blocks(self.text, blocks, index) if is_prose else []
            if entry:
                row = compact_ledger.read_entry(entry, self.scanner)
                self.findings += tables.malformed_ids(row, self.collector)
                self._add_to_run(self._extent(block)[0], entry[-1].end, Table("ledger", {}, (row,)))
            else:
                self._block(block)
            index += len(entry) or 1
        self._end_run()
        self.marks.sort(key=lambda mark: mark.start)
        self._close(0, len(self.text))

    def _block(self, block: Block) -> None:
        if block.kind == "heading":
            self._heading(block)
        elif block.kind == "table":
            table = tables.read_table(block, self.scanner, self.findings)
            self.marks.append(Mark(block.start, block.end, table))
            if table.kind in ("plain", "register"):
                rows = (table.headers, *(row.cells for row in table.rows))
                self._words(*(" | ".join(cell.plain for cell in cells.values()) for cells in rows))
        elif block.quoted:
            at = self.scanner.position(block.start)
            quotation = Quotation(block.quoted.text, block.quoted.citation, at, self.collector.record)
            self.marks.append(Mark(block.start, block.end, quotation))
        elif block.kind == "comment":
            self.marks.append(Mark(block.start, block.end, Comment()))
        elif block.kind == "code":
            self._words(squeeze(self.text[block.start : block.end]))
        elif not self._field_lines(block):
            marks = self._running_text(block, block.start, block.end)
            self.statements += fields.read_amendment(self.text, block, marks)
            if failed := tables.check_failed_table(block, self.scanner):
                self.findings.append(failed)

    def _words(self, *words: str) -> None:
        (self.open or self.sections)[-1].words += words

    def _running_text(self, block: Block, start: int, end: int) -> list[Mark]:
        whole = (start, end) == (block.start, block.end)
        inlines = block.inlines if whole else self.scanner.clip(block.inlines, start, end)
        marks = self.scanner.marks(inlines)
        self.marks += marks
        self._words(plain_text(inlines))
        for place in _NAMED_PLACE.finditer(self.text, start, end):
            self.slugs.alias(place[1], self.collector.section)
        return marks

    def _heading(self, block: Block) -> None:
        words = plain_text(block.inlines)
        at = self.scanner.position(block.start)
        vocabulary = self.collector.vocabulary
        may_declare = block.level > 1 and not block.in_quote
        if not block.in_quote:
            self._close(block.level, block.start)
        is_annotation = words[:3].lower() == "on "
        word, label = split_label(words[3:] if is_annotation else words)
        is_id = may_declare and vocabulary.is_id(word) and not word.startswith("SRC-")
        links_away = bool(block.inlines) and block.inlines[0].kind == "link" and block.inlines[0].value[:1] != "#"
        repeats_own = self.own_record is not None and word == self.own_record.owner
        declares = word if is_id and not (is_annotation or links_away or repeats_own) else None
        slug = self.collector.section = self.slugs.add(words, declares)
        scope = Scope(word, at, block.level, slug, block.end, label=label)
        if declares or (is_id and is_annotation):
            self.collector.record = word
            self.open.append(scope)
            self.scopes.append(scope)
        elif self.open:
            self._words("" if repeats_own else words)
        else:
            self.sections.append(Scope(words, at, slug=slug))
        if declares:
            text = Prose(words, (), words, at)
        else:
            text = self._heading_text(block)._replace(at=at)
            scope.annotates = next(iter(text.references), None)
            if may_declare and word == words and is_nearly_id(word, vocabulary):
                self.findings.append(malformed_id(word, at, vocabulary))
        self.marks.append(Mark(block.start, block.end, Heading(block.level, slug, text, declares)))

    def _heading_text(self, block: Block) -> Prose:
        written = self.text[block.start : block.end].rstrip()
        if opening := re.match(r"#+(?:\s|$)", written):
            start, length = block.start + opening.end(), len(re.sub(r"\s#+$", "", written))
        else:
            start, length = block.start, max(written.rfind("\n"), 0)
        return self.scanner.prose(block.inlines, start, max(start, block.start + length), formal=False)

    def _close(self, level: int, end: int) -> None:
        while self.open and self.open[-1].level >= level:
            self.open.pop().end = end
        self.collector.record = self.open[-1].owner if self.open else None

    def _field_lines(self, block: Block) -> bool:
        if not self.open or block.in_quote:
            return False
        stretches = fields.split_field_lines(self.text, block, self.collector.vocabulary)
        for label, start, value_start, end in stretches:
            if label is None:
                self._running_text(block, start, end)
                continue
            value_end = value_start + len(_HARD_BREAK.sub("", self.text[value_start:end]))
            value = self.scanner.prose(block.inlines, value_start, value_end, formal=label.lower() != "label")
            found = fields.make_field(label, value)
            first, last = self._extent(block) if len(stretches) == 1 else (start, end)
            self._add_to_run(first, last, FieldLines((found,)))
            if not value.text and end == block.end:
                found = found._replace(data=fields.answer_below(self.text, block, self.collector.vocabulary))
            self._take(found)
        return bool(stretches)

    def _take(self, found: Field) -> None:
        scope = self.open[-1]
        line = f"{found.label}: {found.value.plain}"
        if layer := fields.status_layer(found.key):
            statuses = list(fields.read_status(layer, found.value, scope.owner))
            is_repeated = any(earlier.layer == layer for earlier in scope.statuses)
            has_remark = statuses[0].value.lower() != fields.bare_value(found.value.plain).lower()
            scope.statuses += statuses
            if scope.annotates or is_repeated or has_remark:  # what the record's status does not hold
                self._words(line)
        elif scope.annotates:
            self._words(line)
        elif found.key == PART_OF:
            wholes, has_remark = fields.read_wholes(found.value)
            self.statements += [Statement(PART_OF, scope.owner, whole) for whole in wholes]
            self._words(line if has_remark else "")
        else:
            scope.fields.append(found)

    def _extent(self, block: Block) -> tuple[int, int]:
        """With its bullet, where the block is all of an item in an outermost list."""
        if block.item and block.depth == 2 and not self.text[block.end : block.item[1]].strip():
            return block.item[0], block.end
        return block.start, block.end

    def _add_to_run(self, start: int, end: int, item: FieldLines | Table) -> None:
        if self._run and (type(self._run[-1].item) is not type(item) or self.text[self._run[-1].end : start].strip()):
            self._end_run()
        self._run.append(Mark(start, end, item))

    def _end_run(self) -> None:
        if self._run:
            items = [mark.item for mark in self._run]
            lines = tuple(line for item in items if isinstance(item, FieldLines) for line in item.fields)
            rows = tuple(row for item in items if isinstance(item, Table) for row in item.rows)
            merged = FieldLines(lines) if lines else Table("ledger", {}, rows)
            self.marks.append(Mark(self._run[0].start, self._run[-1].end, merged))
            self._run = []
