"""IDs, links and cited paths in running text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, TypeAlias

from mkdocs_epireport.markdown.blocks import Inline
from mkdocs_epireport.model.citations import Anchor, Citation
from mkdocs_epireport.model.documents import CodeSpan, Comment, Mark, Prose, Reference
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import Vocabulary
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.citations import is_web_url, looks_like_path, read_citation
from mkdocs_epireport.reading.document.headings import split_label

_W = r"[0-9A-Za-z_À-ɏͰ-ԯ]"  # not the scripts in which a word may touch the next, such as Chinese
# A whole hyphenated word that starts with capitals. It opens with a character class, which is what
# lets the engine skip ordinary text quickly.
ID_WORD = re.compile(rf"[A-Z](?<!{_W}.)(?<!{_W}-.)[A-Z0-9]*-{_W}+(?:-{_W}+)*+(?!-?\*)")
_URL_OR_ID_WORD = re.compile(rf"https?://[^\s<>—–…]*[^\s<>—–….,;:!?)\]'\"]|{ID_WORD.pattern}")
_AFTER_SOURCE = re.compile(r"\s*[:,]?\s*")
_BETWEEN_PATHS = re.compile(r"\s*[,;]?\s*(?:and)?\s*")

_Found: TypeAlias = list[tuple[int, int, Reference | CodeSpan | Comment]]  # by offsets in the whole text


@dataclass
class Collector:
    """All that the text of one file holds, and whose text is being read just now."""

    vocabulary: Vocabulary
    record: str | None = None
    section: str = ""
    references: list[Reference] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    code_spans: set[str] = field(default_factory=set)

    def reference(
        self,
        form: Literal["id", "link", "image", "url"],
        record_id: str | None,
        href: str | None,
        at: Span,
        formal: bool,
        title: str = "",
    ) -> Reference:
        reference = Reference(form, record_id, href, at, self.record, self.section, formal, title)
        self.references.append(reference)
        if href and is_web_url(href):
            self.anchor(Citation(None, "", url=href), at)
        return reference

    def anchor(self, citation: Citation, at: Span, *, certain: bool = False) -> Anchor:
        anchor = Anchor(citation, at, self.record, certain)
        self.anchors.append(anchor)
        return anchor


def plain_text(inlines: Sequence[Inline]) -> str:
    return squeeze(inlines[0].value if len(inlines) == 1 and inlines[0].kind == "text" else _words(inlines))


def _words(inlines: Sequence[Inline]) -> str:
    shown = [each for each in inlines if each.kind != "html" or not each.value.startswith("<!--")]
    return "".join([_words(each.children) if each.kind in ("link", "image") else each.value for each in shown])


class Scanner:
    """Finds the marks in one piece of Markdown."""

    def __init__(self, text: str, position: Callable[[int], Span], collector: Collector) -> None:
        self.text = text
        self.position = position
        self.collector = collector

    def prose(
        self, inlines: Sequence[Inline], start: int, end: int, *, formal: bool, evidence: str | None = None
    ) -> Prose:
        """The stretch from `start` to `end`, without the space around it."""
        written = self.text[start:end]
        start += len(written) - len(written.lstrip())
        written = written.strip()
        inside = self.clip(inlines, start, start + len(written))
        marks = self.marks(inside, formal=formal, evidence=evidence, origin=start)
        return Prose(written, tuple(marks), plain_text(inside), self.position(start))

    def clip(self, inlines: Sequence[Inline], start: int, end: int) -> Sequence[Inline]:
        if inlines and start <= inlines[0].start and inlines[-1].end <= end:
            return inlines
        inside = []
        for index in range(bisect_right(inlines, start, key=attrgetter("end")), len(inlines)):
            inline = inlines[index]
            if inline.start >= end:
                break
            if inline.start < start or inline.end > end:
                first, last = max(inline.start, start), min(inline.end, end)
                inline = Inline("text", first, last, self.text[first:last])
            inside.append(inline)
        return inside

    def marks(
        self, inlines: Sequence[Inline], *, formal: bool = False, evidence: str | None = None, origin: int = 0
    ) -> list[Mark]:
        """`evidence` is the source of every path here, where the whole stretch is an evidence position."""
        marks: list[Mark] = []
        listing: str | None = None  # the source whose list of paths is running
        joiner = _AFTER_SOURCE
        for inline in inlines:
            kind, value = inline.kind, inline.value
            if kind == "text":
                if listing and not joiner.fullmatch(value):
                    listing = None
                if "-" not in value and "://" not in value:
                    continue
                found = self._in_text(inline, formal)
            elif kind == "code":
                found = self._code(inline, formal, listing or evidence)
                joiner = _BETWEEN_PATHS
            elif kind == "html" and value.startswith("<!--"):
                found = [(inline.start, inline.end, Comment())]
            elif kind in ("break", "html"):
                continue
            else:
                found, listing = self._link(inline, formal), None
            for start, end, item in found:
                marks.append(Mark(start - origin, end - origin, item))
                if type(item) is Reference and item.id and item.id.startswith("SRC-"):
                    evidence = evidence and item.id
                    joiner = _AFTER_SOURCE
                    listing = item.id if joiner.fullmatch(self.text, end, inline.end) else None
        return marks

    def _in_text(self, inline: Inline, formal: bool) -> _Found:
        written = self.text[inline.start : inline.end]
        marks: _Found = []
        for word in (_URL_OR_ID_WORD if "://" in written else ID_WORD).finditer(written):
            start = inline.start + word.start()
            if word[0].startswith("http"):
                reference = self.collector.reference("url", None, word[0], self.position(start), formal)
            elif self.collector.vocabulary.is_id(word[0]):
                reference = self.collector.reference("id", word[0], None, self.position(start), formal)
            else:
                continue
            marks.append((start, inline.start + word.end(), reference))
        return marks

    def _code(self, inline: Inline, formal: bool, source: str | None) -> _Found:
        if inline.value.startswith(("#!", ":::")):  # left to the inline highlighter
            return []
        if self.collector.vocabulary.is_id(inline.value):
            reference = self.collector.reference("id", inline.value, None, self.position(inline.start), formal)
            return [(inline.start, inline.end, reference)]
        anchor = None
        if source or is_web_url(inline.value):
            citation = read_citation(inline.value, source)
            if citation.url:
                anchor = self.collector.anchor(citation._replace(source=None), self.position(inline.start))
            elif looks_like_path(citation.path):
                anchor = self.collector.anchor(citation, self.position(inline.start))
        if anchor is None:
            self.collector.code_spans.add(inline.value)
        return [(inline.start, inline.end, CodeSpan(inline.value, anchor))]

    def _link(self, inline: Inline, formal: bool) -> _Found:
        at = self.position(inline.start)
        if inline.kind == "autolink":
            return [(inline.start, inline.end, self.collector.reference("url", None, inline.value, at, formal))]
        words = plain_text(inline.children)
        if inline.kind == "link" and self.collector.vocabulary.is_id(words):
            return [(inline.start, inline.end, self.collector.reference("id", words, inline.value, at, formal))]
        images = [mark for child in inline.children if child.kind == "image" for mark in self._link(child, formal)]
        form: Literal["image", "link"] = "image" if inline.kind == "image" else "link"
        first, label = split_label(words)
        named = first if form == "link" and label and self.collector.vocabulary.is_id(first) else None
        reference = self.collector.reference(form, named, inline.value, at, formal, inline.title)
        return [*images, (inline.tail, inline.end, reference)]
