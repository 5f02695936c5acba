"""Who owns the text below each heading: a record, an annotation or a section of the report."""

import re
from dataclasses import dataclass, field

from mkdocs_epireport.markdown.blocks import Block, plain_text
from mkdocs_epireport.markdown.slugs import Slugs
from mkdocs_epireport.model.documents import Field, Heading, Passage, Prose, Reference, Status
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.reading.document.anchors import Context
from mkdocs_epireport.reading.document.ids import malformed_id, near_id_in_heading, split_label
from mkdocs_epireport.reading.document.inlines import Scanner

_OPENING_SIGNS = re.compile(r"#+(?:\s|$)")
_CLOSING_SIGNS = re.compile(r"\s#+$")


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
    def __init__(self, scanner: Scanner, slugs: Slugs, own_record: Scope | None) -> None:
        """`own_record` is that of a record file."""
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
        collector, words = self.scanner.collector, plain_text(block.inlines)
        may_declare = block.level > 1 and not block.quote
        if not block.quote:
            self.close(block.level, block.start)
        is_annotation = words[:3].lower() == "on "
        word, label = split_label(words[3:] if is_annotation else words)
        is_id = may_declare and collector.vocabulary.is_id(word) and not word.startswith("SRC-")
        links_away = bool(block.inlines) and block.inlines[0].kind == "link" and block.inlines[0].value[:1] != "#"
        repeats_own = self.own_record is not None and word == self.own_record.owner
        declares = word if is_id and not (is_annotation or links_away or repeats_own) else None
        opens_record = bool(declares or (is_id and is_annotation))
        slug = self.slugs.add(words, declares)
        collector.enter([*(scope.owner for scope in self.open), *[word] * opens_record], slug)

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
        if may_declare and not is_id and (near := near_id_in_heading(words[3 * is_annotation :], collector.vocabulary)):
            self.malformed.add(near)
            verb = "annotates" if is_annotation else "declares"
            collector.findings.append(malformed_id(near, self._span_of(near, block), collector.vocabulary, verb))
        return Heading(block.level, slug, text, declares)

    def _span_of(self, word: str, block: Block) -> Span:
        """The whole heading, where an escape keeps the word from being found."""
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
