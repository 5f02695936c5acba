"""Which code spans of a paragraph, a heading or a cell may be anchors, and of which source."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation, CitationParts, Standing, UrlCitation
from mkdocs_epireport.reading.document.citations import (
    BESIDE,
    ParsedCitation,
    as_written,
    has_extension,
    looks_like_path,
    may_name_file,
    parse_citation,
    parse_continuation,
    with_beside,
)
from mkdocs_epireport.reading.markdown import Inline, matches_in_text

_GAP = r"(?:[\s*_>\\]++|<br ?/?>|<!--[^<>]*+>)*+"
_AFTER_SOURCE = re.compile(rf"{_GAP}[:,]?{_GAP}")
_BETWEEN_PATHS = re.compile(rf"{_GAP}[,;]?{_GAP}(?:and)?{_GAP}")
_NAMED_PLACE = re.compile(r"\w\.\w{1,8}(?:#|::)\w")  # which is a path even with no folder
_ABBREVIATIONS = "".join(rf"(?<!\b{word}\.)" for word in (r"[Ee]\.g", r"[Ii]\.e", "[Cc]f", "vs", "viz", "incl", "esp"))
# A source's ID in brackets of its own belongs to the sentence before it.
_SENTENCE_END = re.compile(
    rf"""[.!?。](?:(?<=。)|{_ABBREVIATIONS}[*_"'”’)\]\\]*+\s++(?!\\?[(\[]`?SRC-\d++`?\\?[)\]](?![(:])))"""
)


class Context(NamedTuple):
    """The source and the standing that a column or a heading gives to the paths in its text."""

    source: str | None = None  # of every path here, until the text names another
    standing: Standing = "sentence"
    is_whole: bool = False  # a heading or a cell, which counts as one sentence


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


def find_candidates(
    text: str, inlines: Sequence[Inline], codes: Sequence[Inline], sources: Sequence[SourceMention], context: Context
) -> Iterator[Candidate]:
    """Find the code spans that belong to a source. `codes` and `sources` are those among the inlines, in order."""

    def candidate(code: Inline, parsed: ParsedCitation, standing: Standing) -> Candidate:
        parsed = ParsedCitation(parsed.citation, as_written(parsed.parts, code.value, text[code.start : code.end]))
        if (beside := BESIDE.match(text, code.end, inlines[-1].end)) and beside.lastindex:
            return Candidate(code, beside.end(), *with_beside(parsed, beside, -code.start), standing)
        return Candidate(code, code.end, *parsed, standing)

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
    """Tell how far a code span in running text looks like a file. None if it cannot be one."""
    if _NAMED_PLACE.search(text):
        return "sentence"
    citation = parse_citation(text, None).citation
    if not isinstance(citation, Citation):
        return None
    if "/" in text and looks_like_path(citation) and has_extension(citation.path):
        return "sentence"
    return "name" if may_name_file(citation) else None


class _Sentences:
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
