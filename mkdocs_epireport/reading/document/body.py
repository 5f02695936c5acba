"""Reads the body of a file block by block, and gives each block to the record or the section that owns it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from mkdocs_epireport.model.citations import Excerpt, Quotation
from mkdocs_epireport.model.documents import (
    Caption,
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
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.vocabulary import FORMERLY, PART_OF, SEARCHED
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document import compact_ledger, fields, tables, unread
from mkdocs_epireport.reading.document.block_quotes import BlockQuote, QuotedBlock
from mkdocs_epireport.reading.document.fenced_blocks import find_excerpts
from mkdocs_epireport.reading.document.ids import ID_WORD, malformed_id, near_id_in_heading, split_label
from mkdocs_epireport.reading.document.inlines import Context, Scanner
from mkdocs_epireport.reading.document.search_lines import SearchLines
from mkdocs_epireport.reading.markdown import Block, parse_blocks, plain_text, reference_targets
from mkdocs_epireport.reading.slugs import Slugs

_OPENING_SIGNS = re.compile(r"#+(?:\s|$)")
_CLOSING_SIGNS = re.compile(r"\s#+$")


_HTML_ID = re.compile(r"""<a\s[^<>]{0,200}?\b(?:id|name)=["']([^"'<>]+)""")
_HARD_BREAK = re.compile(r"\\\n\s*+$")


class ParsedBody:
    """The blocks of a body, with its quotations left unparsed. Raises TooDeep."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.quotations: dict[int, QuotedBlock] = {}  # by where they start
        self.prose_quotes: list[BlockQuote] = []
        self.blocks = parse_blocks(text, self._find_quotations)

    @cached_property
    def _targets(self) -> dict[str, str]:
        return reference_targets(self.text)

    def _find_target(self, label: str) -> str | None:
        return self._targets.get(label)  # so that only a file with such an attribution is parsed twice

    def _find_quotations(self, start: int, end: int, depth: int) -> list[tuple[int, int]]:
        quote = BlockQuote(self.text, start, end, depth, self._find_target)
        found = quote.quotations()
        self.quotations |= {each.start: each for each in found}
        self.prose_quotes += [] if found else [quote]
        return [(each.start, each.end) for each in found]


@dataclass
class Scope:
    """A record, an annotation or a section while it is being read."""

    owner: str
    at: Span
    id_at: Span
    level: int = 0
    slug: str = ""
    start: int = 0
    end: int = 0
    label: str = ""
    annotates: Reference | None = None
    words: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)
    formerly: list[Written] = field(default_factory=list)

    def passage(self) -> Passage:
        return Passage(self.owner, self.at, self.slug, self.start, self.end, "\n".join(filter(None, self.words)))


class Scopes:
    """Tracks which records, annotations and sections the headings open. `own_record` is that of a record file."""

    def __init__(self, scanner: Scanner, slugs: Slugs, own_record: Scope | None) -> None:
        self.scanner = scanner
        self.slugs = slugs
        self.own_record = own_record
        self.open = [own_record] if own_record else []
        self.of_records = list(self.open)  # and of annotations
        self.malformed: set[str] = set()  # the words that headings were meant to declare
        self.sections = [Scope("", scanner.locate(0, 0), scanner.locate(0, 0))]

    def add_words(self, *words: str) -> None:
        (self.open or self.sections)[-1].words += words

    def close(self, level: int, end: int) -> None:
        while self.open and self.open[-1].level >= level:
            self.open.pop().end = end

    def read_heading(self, block: Block) -> Heading:
        """Read a heading: close the scopes that it ends, and open the one that it starts."""
        collector, words = self.scanner.collector, plain_text(block.inlines)
        may_declare = block.level > 1 and not block.quote
        if not block.quote:
            self.close(block.level, block.start)
        is_annotation = words[:3].lower() == "on "
        subject = words[3:] if is_annotation else words
        word, label = split_label(subject)
        is_id = may_declare and collector.vocabulary.is_id(word) and not word.startswith("SRC-")
        links_away = bool(block.inlines) and block.inlines[0].kind == "link" and block.inlines[0].value[:1] != "#"
        repeats_own = self.own_record is not None and word == self.own_record.owner
        declares = word if is_id and not (is_annotation or links_away or repeats_own) else None
        opens_record = bool(declares or (is_id and is_annotation))
        slug = self.slugs.add(words, declares)
        owners = [scope.owner for scope in self.open]
        collector.enter([*owners, word] if opens_record else owners, slug)

        at = self._span_of(self.scanner.text[block.start : block.end].rstrip(), block)
        id_at = self._span_of(word, block) if is_id else at
        text = Prose(words, (), words, id_at) if declares == words else self._text(block)
        if opens_record:
            annotates = None if declares else next(iter(text.references), None)
            self.open.append(Scope(word, at, id_at, block.level, slug, block.end, label=label, annotates=annotates))
            self.of_records.append(self.open[-1])
        elif self.open:
            self.add_words("" if repeats_own else words)
        else:
            self.sections.append(Scope(words, at, at, slug=slug))
        if may_declare and not is_id and (near := near_id_in_heading(subject, collector.vocabulary)):
            self.malformed.add(near)
            verb = "annotates" if is_annotation else "declares"
            collector.findings.append(malformed_id(near, self._span_of(near, block), collector.vocabulary, verb))
        return Heading(block.level, slug, text, declares)

    def _span_of(self, word: str, block: Block) -> Span:
        """Find a word in a heading. Where an escape hides the word, return the span of the whole heading."""
        start = self.scanner.text.find(word, block.start, block.end)
        return self.scanner.locate(*((start, start + len(word)) if start >= 0 else (block.start, block.end - 1)))

    def _text(self, block: Block) -> Prose:
        written = self.scanner.text[block.start : block.end].rstrip()
        if opening := _OPENING_SIGNS.match(written):
            start, length = block.start + opening.end(), len(_CLOSING_SIGNS.sub("", written))
        else:
            start, length = block.start, max(written.rfind("\n"), 0)
        end = max(start, block.start + length)
        return self.scanner.prose(block.inlines, start, end, formal=False, context=Context(is_whole=True))


class BodyReader:
    """Reads the blocks of a body into marks, fields and statements."""

    def __init__(self, scanner: Scanner, scopes: Scopes, body: ParsedBody) -> None:
        self.scanner = scanner
        self.text = scanner.text
        self.collector = scanner.collector
        self.scopes = scopes
        self.marks: list[Mark] = []
        self.statements: list[Statement] = []
        self.excerpts: list[Excerpt] = []
        self.unread_ids: set[str] = set()  # in text that a fence swallowed
        self._body = body
        self._searches = SearchLines(scanner, body.blocks)
        self._run: list[Mark] = []  # neighbouring field lines or ledger entries, to become one mark
        self._above: Block | None = None  # the last block that a reader sees
        self._open_table = False  # whether rows here would belong to a table above that is checked
        self._has_unclosed_fence = False
        self._fence_owners: dict[int, tuple[str, ...]] = {}  # the records of each fenced block, by its start

    def read(self) -> None:
        blocks = [part for block in self._body.blocks for part in compact_ledger.split_entries(self.scanner, block)]
        index = 0
        while index < len(blocks):
            block = blocks[index]
            is_prose = block.kind == "paragraph" and not block.quote
            entry = compact_ledger.entry_blocks(self.text, blocks, index) if is_prose else []
            if entry:
                row = compact_ledger.read_entry(entry, self.scanner)
                self._add_to_run(self._extent(block)[0], entry[-1].end, Table("ledger", {}, (row,)))
            elif block.kind == "comment":
                self.marks.append(Mark(block.start, block.end, Comment()))
            else:
                self._block(block)
                self._above = block
            index += len(entry) or 1
        self._end_run()
        self._searches.report_unread()
        if self._fence_owners:
            self._read_excerpts()
        self.marks.sort(key=lambda mark: mark.start)
        self.scopes.close(0, len(self.text))
        unread.check_endings(self._body.prose_quotes, self.scanner)

    def _read_excerpts(self) -> None:
        anchors, locate = self.collector.anchors, self.scanner.locate
        found = list(find_excerpts(self.text, self._body.blocks, anchors, locate, self._fence_owners))
        self.excerpts = [excerpt for _, excerpt in found]
        self.marks += {Mark(end, end, Caption(excerpt.at)) for end, excerpt in found}

    def _block(self, block: Block) -> None:
        follows_table, self._open_table = self._open_table, False
        if block.kind == "paragraph":
            unread.check_stray_attribution(block, self._above, self.scanner)
            if not self._field_lines(block):
                marks = self._running_text(block, block.start, block.end)
                self.statements += fields.read_amendment(self.text, block, marks)
                self._open_table = tables.check_loose_rows(block, self.scanner, follows_table=follows_table)
        elif block.kind == "verbatim":
            self.marks.append(Mark(block.start, block.end, self._quotation(self._body.quotations[block.start])))
        elif block.kind == "heading":
            self.marks.append(Mark(block.start, block.end, self.scopes.read_heading(block)))
        elif block.kind == "table":
            self._table(block)
        else:
            self._code(block)

    def _quotation(self, quoted: QuotedBlock) -> Quotation:
        start, locate, collector = quoted.attribution_start, self.scanner.locate, self.collector
        written = Written(quoted.attribution, locate(start, start + len(quoted.attribution)))
        at = locate(quoted.start, quoted.end)
        return Quotation(
            quoted.text, quoted.citation, at, written, collector.record, collector.records, quoted.fenced, quoted.parts
        )

    def _table(self, block: Block) -> None:
        table = tables.read_table(block, self.scanner)
        self.marks.append(Mark(block.start, block.end, table))
        self._open_table = tables.is_checked([header.plain for header in table.headers.values()])
        if table.kind in ("plain", "register"):
            rows = (table.headers, *(row.cells for row in table.rows))
            self.scopes.add_words(*(" | ".join(cell.plain for cell in cells.values()) for cells in rows))

    def _code(self, block: Block) -> None:
        written = self.text[block.start : block.end]
        self.scopes.add_words(squeeze(written))
        if block.kind == "code":
            unread.check_stray_attribution(block, self._above, self.scanner)
        elif unread.is_unclosed(block, self.text):
            self.unread_ids.update(ID_WORD.findall(written))
            if not self._has_unclosed_fence:  # what was meant to close it opens another
                at = self.scanner.locate(block.start, block.start + len(written.partition("\n")[0]))
                message = "this fence is not closed, so what follows it is not checked"
                self.collector.report("unclosed-fence", at, message, "end the code with a line of the same signs")
            self._has_unclosed_fence = True
        else:
            self._fence_owners[block.start] = self.collector.records

    def _running_text(self, block: Block, start: int, end: int) -> list[Mark]:
        inlines = self.scanner.clip(block.inlines, start, end)
        marks = self.scanner.marks(inlines)
        self.marks += marks
        self.scopes.add_words(plain_text(inlines))
        for place in _HTML_ID.finditer(self.text, start, end):
            self.scopes.slugs.alias(place[1], self.collector.section)
        return marks

    def _field_lines(self, block: Block) -> bool:
        """Read a paragraph as field lines, and tell whether it has any."""
        searches = self._searches.by_value_start
        if block.quote or not (self.scopes.open or searches):
            return False
        vocabulary = self.collector.vocabulary if self.scopes.open else None
        stretches = fields.split_field_lines(self.text, block, vocabulary, searches)
        for label, start, value_start, end in stretches:
            if label is None:
                self._running_text(block, start, end)
                continue
            value_end = value_start + len(_HARD_BREAK.sub("", self.text[value_start:end]))
            value = self._field_value(block, label.lower(), value_start, value_end)
            found = fields.make_field(label, value)
            first, last = self._extent(block) if len(stretches) == 1 else (start, end)
            self._add_to_run(first, last, FieldLines((found,)))
            if not value.text and end == block.end:
                found = found._replace(data=fields.answer_below(self.text, block, self.collector.vocabulary))
            if self.scopes.open and (found.key != SEARCHED or SEARCHED in self.collector.vocabulary.fields):
                self._take(found)
            else:
                self.scopes.add_words(f"{label}: {value.plain}")
        return bool(stretches)

    def _field_value(self, block: Block, label: str, start: int, end: int) -> Prose:
        if label == FORMERLY:  # its IDs are declared nowhere
            text = self.text[start:end].strip()
            start = self.text.index(text, start)
            return Prose(text, (), squeeze(text), self.scanner.locate(start, start + len(text)))
        search = self._searches.read(block.inlines, start, end)
        return search or self.scanner.prose(block.inlines, start, end, formal=label != "label")

    def _take(self, found: Field) -> None:
        """Add a field line to the innermost record, as a status, a relation, a former ID or a field."""
        scope = self.scopes.open[-1]
        line = f"{found.label}: {found.value.plain}"
        if layer := fields.status_layer(found.key):
            statuses = list(fields.read_status(layer, found.value, scope.owner))
            is_repeated = any(earlier.layer == layer for earlier in scope.statuses)
            has_remark = statuses[0].remark or len(statuses) > 1
            scope.statuses += statuses
            if scope.annotates or is_repeated or has_remark:  # what the record's status does not hold
                self.scopes.add_words(line)
        elif scope.annotates:
            self.scopes.add_words(line)
        elif found.key == FORMERLY:
            scope.formerly += fields.read_former_ids(found.value, self.collector.vocabulary)
        elif found.key == PART_OF:
            wholes, has_remark = fields.read_wholes(found.value)
            self.statements += [Statement(PART_OF, scope.owner, whole) for whole in wholes]
            self.scopes.add_words(line if has_remark else "")
        else:
            scope.fields.append(found)

    def _extent(self, block: Block) -> tuple[int, int]:
        """Return a block's start and end, with its bullet if it is all of an item in an outermost list."""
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
