"""Finds the IDs, links and anchors in running text, and decides which source each cited path belongs to."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Literal, NamedTuple

from mkdocs_epireport.model.citations import Anchor, Citation, CitationParts, Skipped, Standing, UrlCitation
from mkdocs_epireport.model.documents import CodeSpan, Comment, Mark, Prose, Reference
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.cited_paths import (
    BESIDE,
    ParsedCitation,
    as_written,
    has_extension,
    is_web_url,
    looks_like_path,
    may_name_file,
    parse_citation,
    parse_continuation,
    why_no_path,
    with_beside,
)
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.ids import ID_WORD, NEAR_SOURCE, is_mention, malformed_id, split_label
from mkdocs_epireport.reading.markdown import Inline, matches_in_text, plain_text, with_bare_urls
from mkdocs_epireport.reading.text import Locate

_GAP = r"(?:[\s*_>\\]++|<br ?/?>|<!--[^<>]*+>)*+"
_AFTER_SOURCE = re.compile(rf"{_GAP}[:,]?{_GAP}")
_BETWEEN_PATHS = re.compile(rf"{_GAP}[,;]?{_GAP}(?:and)?{_GAP}")
_NAMED_PLACE = re.compile(r"\w\.\w{1,8}(?:#|::)\w")  # which is a path even with no folder
_SIGNS_OF_A_PLACE = re.compile("[/:#]")
_ABBREVIATIONS = "".join(rf"(?<!\b{word}\.)" for word in (r"[Ee]\.g", r"[Ii]\.e", "[Cc]f", "vs", "viz", "incl", "esp"))
# A source's ID in brackets of its own belongs to the sentence before it.
_SENTENCE_END = re.compile(
    rf"""[.!?。](?:(?<=。)|{_ABBREVIATIONS}[*_"'”’)\]\\]*+\s++(?!\\?[(\[]`?SRC-\d++`?\\?[)\]](?![(:])))"""
)

_MAX_BESIDE = 20


class Context(NamedTuple):
    """What a column or a heading says of the paths in its text: their source, and how readily they are anchors."""

    source: str | None = None  # of every path here, until the text names another
    standing: Standing = "sentence"
    is_whole: bool = False  # a heading or a cell, which counts as one sentence


PROSE = Context()


class SourceMention(NamedTuple):
    id: str
    start: int
    end: int


class Candidate(NamedTuple):
    """A code span that may be an anchor."""

    code: Inline
    end: int  # with the range and the revision beside it
    citation: Citation | UrlCitation
    parts: CitationParts
    standing: Standing
    continues: bool = False


class Scanner:
    """Finds the IDs, links and code spans in one piece of Markdown, and hands them to the collector."""

    def __init__(self, text: str, locate: Locate, collector: Collector) -> None:
        self.text = text
        self.locate = locate
        self.collector = collector
        self._is_id = collector.vocabulary.is_id

    def prose(
        self, inlines: Sequence[Inline], start: int, end: int, *, formal: bool, context: Context = PROSE
    ) -> Prose:
        """Read the stretch from `start` to `end`, without the space around it."""
        written = self.text[start:end].lstrip()
        start, written = end - len(written), written.rstrip()
        end = start + len(written)
        inside = self.clip(inlines, start, end)
        if len(inside) == 1 and inside[0].kind == "text" and "-" not in written and "://" not in written:
            return Prose(written, (), squeeze(inside[0].value), self.locate(start, end))
        marks = self.marks(inside, formal=formal, context=context, origin=start)
        return Prose(written, tuple(marks), plain_text(inside), self.locate(start, end))

    def clip(self, inlines: Sequence[Inline], start: int, end: int) -> Sequence[Inline]:
        """Return the inlines from `start` to `end`. One that is cut becomes plain text."""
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
        self, inlines: Sequence[Inline], *, formal: bool = False, context: Context = PROSE, origin: int = 0
    ) -> list[Mark]:
        """Find the marks, with offsets that count from `origin`. In `formal` text, an undeclared ID is an error."""
        marks: list[Mark] = []
        codes: list[Inline] = []
        linked_codes: list[Inline] = []
        for inline in with_bare_urls(self.text, inlines):
            kind, value = inline.kind, inline.value
            if kind == "text":
                if "-" in value:
                    self._in_text(inline, formal, marks)
            elif kind == "code":
                if "-" in value and is_mention(value, self.collector.vocabulary):
                    marks.append(self._reference(inline.start, inline.end, "id", value, None, formal))
                elif not value.startswith(("#!", ":::")):  # left to the inline highlighter
                    codes.append(inline)
            elif kind == "html":
                if value.startswith("<!--"):
                    marks.append(Mark(inline.start, inline.end, Comment()))
            elif kind != "break":
                self._link(inline, formal, marks)
                # Where the address has the path too, the address is the anchor.
                linked_codes += [c for c in inline.children if c.kind == "code" and c.value.split(":")[0] not in value]
        if codes or linked_codes:
            marks += self._code_spans(inlines, codes, linked_codes, marks, context)
            marks.sort(key=itemgetter(0))
        return [Mark(start - origin, end - origin, item) for start, end, item in marks] if origin else marks

    def _reference(
        self,
        start: int,
        end: int,
        form: Literal["id", "link", "image", "url"],
        record_id: str | None,
        href: str | None,
        formal: bool,
        title: str = "",
    ) -> Mark:
        at = self.locate(start, end)
        if href and is_web_url(href):
            written = self.text[start:end]
            parts = CitationParts((0, len(written))) if is_web_url(written) else CitationParts()
            self.collector.anchor(UrlCitation(None, href), parts, at, written, "url")
        return Mark(start, end, self.collector.reference(form, record_id, href, at, formal, title))

    def _in_text(self, inline: Inline, formal: bool, marks: list[Mark]) -> None:
        for word in ID_WORD.finditer(self.text[inline.start : inline.end]):
            if is_mention(word[0], self.collector.vocabulary):
                start, end = inline.start + word.start(), inline.start + word.end()
                marks.append(self._reference(start, end, "id", word[0], None, formal))

    def _link(self, inline: Inline, formal: bool, marks: list[Mark]) -> None:
        start, end, href = inline.start, inline.end, inline.value
        words = plain_text(inline.children)
        if inline.kind == "autolink":
            marks.append(self._reference(start, end, "url", None, href, formal))
        elif inline.kind == "link" and self._is_id(words):
            marks.append(self._reference(start, end, "id", words, href, formal))
        else:
            for child in inline.children:
                if child.kind == "image":
                    self._link(child, formal, marks)
            form: Literal["image", "link"] = "image" if inline.kind == "image" else "link"
            first, label = split_label(words)
            named = first if form == "link" and label and self._is_id(first) else None
            whole = self._reference(start, end, form, named, href, formal, inline.title)
            marks.append(whole._replace(start=inline.tail))

    def _code_spans(
        self, inlines: Sequence[Inline], codes: list[Inline], linked: list[Inline], marks: list[Mark], context: Context
    ) -> list[Mark]:
        """Mark the code spans. Those in the text of a link can be anchors, but get no mark."""
        sources = [
            SourceMention(item.id, start, end)
            for start, end, item in marks
            if type(item) is Reference and item.id and item.id.startswith("SRC-")
        ]
        anchors: dict[int, Anchor | None] = {}
        if sources or context.source:
            every = sorted(codes + linked, key=attrgetter("start")) if linked else codes
            candidates = list(find_candidates(self.text, inlines, every, sources, context))
            paths = [each for each in candidates if each.standing != "name"]
            anchors = {each.code.start: self._anchor(each, paths) for each in candidates}
        return [Mark(c.start, c.end, CodeSpan(c.value, anchors.get(c.start) or self._other_code(c))) for c in codes]

    def _anchor(self, candidate: Candidate, paths: list[Candidate]) -> Anchor | None:
        code, end, citation, parts, standing, continues = candidate
        at, written = self.locate(code.start, end), self.text[code.start : end]
        if isinstance(citation, UrlCitation):
            return self.collector.anchor(citation._replace(source=None), parts, at, written, "url")
        if standing != "name" and (reason := why_no_path(citation)):
            self.collector.skipped.append(Skipped(code.value, reason, at))
            if not may_name_file(citation):
                return None
            standing = "name"
        if standing == "name":
            self._other_code(code)  # which it is, unless the tree has the file
        beside = () if standing == "name" or "/" in citation.path else _paths_beside(code, citation, paths)
        return self.collector.anchor(citation, parts, at, written, standing, beside=beside, continues=continues)

    def _other_code(self, code: Inline) -> Anchor | None:
        """Read a code span that no source claims. It is an anchor only if it is a URL."""
        if "/" in code.value:
            if is_web_url(code.value):
                at, written = self.locate(code.start, code.end), self.text[code.start : code.end]
                citation, parts = parse_citation(code.value, None)
                return self.collector.anchor(citation, as_written(parts, code.value, written), at, written, "url")
            near = NEAR_SOURCE.search(self.text, max(code.start - 16, 0), code.start)
            if near and not self._is_id(near[1]):
                at = self.locate(*near.span(1))
                self.collector.findings.append(malformed_id(near[1], at, self.collector.vocabulary, "cites"))
        self.collector.code_spans.add(code.value)
        return None


def _paths_beside(code: Inline, citation: Citation, paths: list[Candidate]) -> tuple[str, ...]:
    """List the other paths of the same source that stand near a code span."""
    index = bisect_right(paths, code.start, key=lambda each: each.code.start)
    near = [each.citation for each in paths[max(index - _MAX_BESIDE, 0) : index + _MAX_BESIDE]]
    others = {each.path for each in near if isinstance(each, Citation) and each.source == citation.source}
    return tuple(sorted(others - {citation.path}))


def find_candidates(
    text: str, inlines: Sequence[Inline], codes: Sequence[Inline], sources: Sequence[SourceMention], context: Context
) -> Iterator[Candidate]:
    """Find the code spans that belong to a source. `codes` and `sources` are those among the inlines, in order."""

    def candidate(code: Inline, parsed: ParsedCitation, standing: Standing) -> Candidate:
        parts = as_written(parsed.parts, code.value, text[code.start : code.end])
        if (beside := BESIDE.match(text, code.end, inlines[-1].end)) and beside.lastindex:
            whole = with_beside(parsed._replace(parts=parts), beside, -code.start)
            return Candidate(code, beside.end(), whole.citation, whole.parts, standing)
        return Candidate(code, code.end, parsed.citation, parts, standing)

    sentences = _Sentences(text, inlines, sources)
    named = 0  # how many of the sources stand before this code span
    last_end, joiner = -1, None  # while a list of paths runs: where it has got to, and what may continue it
    last: Candidate | None = None
    for code in codes:
        while named < len(sources) and sources[named].start < code.start:
            last_end, joiner, named = sources[named].end, _AFTER_SOURCE, named + 1
        if code.start < last_end:  # the revision of the path before it
            continue
        if last and (more_lines := _continuation(text, last, code)):
            following = candidate(code, more_lines, last.standing)
            last = following._replace(continues=following.citation.revision == last.citation.revision)
            last_end = last.end
            yield last
            continue
        is_listed = joiner and joiner.fullmatch(text, last_end, code.start)
        source = sources[named - 1].id if named else context.source
        standing: Standing | None = "evidence" if is_listed else context.standing
        if standing == "sentence":
            standing = _standing_in_sentence(code.value)
            if standing and not context.is_whole:
                source = sentences.source_at(code.start, named)
            elif sources and not named:
                source = sources[0].id
        elif standing == "lacking-evidence" and (in_sentence := sentences.source_at(code.start, named)):
            source, standing = in_sentence, "evidence"
        joiner, last_end = _BETWEEN_PATHS if is_listed else None, code.end
        if source and standing:
            last = candidate(code, parse_citation(code.value, source), standing)
            last_end = last.end
            yield last


def _continuation(text: str, last: Candidate, code: Inline) -> ParsedCitation | None:
    """Read a range that directly follows another. After a plain path, `:8080` is a port."""
    cited = last.citation
    if isinstance(cited, Citation) and cited.ranges and (parsed := parse_continuation(code.value, cited)):
        return parsed if _BETWEEN_PATHS.fullmatch(text, last.end, code.start) else None
    return None


def _standing_in_sentence(text: str) -> Standing | None:
    """Judge how readily a code span in running text is taken for a path. None if it cannot be one."""
    if _NAMED_PLACE.search(text):
        return "sentence"
    if "(" in text and not _SIGNS_OF_A_PLACE.search(text):  # a call, which is not worth parsing
        return None
    citation = parse_citation(text, None).citation
    if not isinstance(citation, Citation):
        return None
    if "/" in text and looks_like_path(citation) and has_extension(citation.path):
        return "sentence"
    return "name" if may_name_file(citation) else None


class _Sentences:
    """Tells which source is named in the same sentence as a code span."""

    def __init__(self, text: str, inlines: Sequence[Inline], sources: Sequence[SourceMention]) -> None:
        self._text = text
        self._inlines = inlines
        self._sources = sources
        self._ends: list[int] | None = None

    def source_at(self, offset: int, named: int) -> str | None:
        """Find the source named last before this place in its sentence, or else first after it."""
        neighbours = self._sources[max(named - 1, 0) : named + 1]
        return next((each.id for each in neighbours if self._number(each.start) == self._number(offset)), None)

    def _number(self, offset: int) -> int:
        if self._ends is None:
            self._ends = [stop.start() for stop in matches_in_text(_SENTENCE_END, self._text, self._inlines)]
        return bisect_right(self._ends, offset)
