"""Which code spans of a paragraph, a heading or a cell may be anchors, and of which source."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mkdocs_epireport.markdown.blocks import Inline, matches_in_text
from mkdocs_epireport.model.citations import Citation, Standing, UrlCitation
from mkdocs_epireport.reading.document.citations import (
    BESIDE,
    has_extension,
    looks_like_path,
    read_citation,
    with_beside,
)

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
    """What surrounds a stretch of text says of the paths in it."""

    source: str | None = None  # of every path here, until the text names another
    standing: Standing = "sentence"
    is_whole: bool = False  # a heading or a cell, which counts as one sentence


class SourceMention(NamedTuple):
    id: str
    start: int
    end: int


class Candidate(NamedTuple):
    code: Inline
    end: int  # with the range and the revision beside it
    citation: Citation | UrlCitation
    standing: Standing


def find_candidates(
    text: str, inlines: Sequence[Inline], codes: Sequence[Inline], sources: Sequence[SourceMention], context: Context
) -> Iterator[Candidate]:
    """`codes` and `sources` are those among the inlines, in order."""
    sentences = _Sentences(text, inlines, sources)
    named = 0  # how many of the sources stand before this code span
    last_end, joiner = -1, None  # while a list of paths runs: where it has got to, and what may continue it
    for code in codes:
        while named < len(sources) and sources[named].start < code.start:
            last_end, joiner, named = sources[named].end, _AFTER_SOURCE, named + 1
        if code.start < last_end:  # the revision of the path before it
            continue
        is_listed = joiner and joiner.fullmatch(text, last_end, code.start)
        source = sources[named - 1].id if named else context.source
        standing: Standing = "evidence" if is_listed else context.standing
        if standing == "sentence" and not _may_be_file(code.value):
            joiner = None
            continue
        if standing == "lacking-evidence" or (standing == "sentence" and not context.is_whole):
            if in_sentence := sentences.source_at(code.start, named):
                source, standing = in_sentence, "sentence" if standing == "sentence" else "evidence"
            elif standing == "sentence":
                source = None
        elif standing == "sentence" and sources and not named:
            source = sources[0].id
        joiner, last_end = _BETWEEN_PATHS if is_listed else None, code.end
        if source:
            citation = read_citation(code.value, source)
            if (beside := BESIDE.match(text, code.end, inlines[-1].end)) and beside.lastindex:
                citation, last_end = with_beside(citation, beside), beside.end()
            yield Candidate(code, last_end, citation, standing)


def _may_be_file(text: str) -> bool:
    if _NAMED_PLACE.search(text):
        return True
    if "/" not in text:
        return False
    citation = read_citation(text, None)
    return isinstance(citation, Citation) and looks_like_path(citation) and has_extension(citation.path)


class _Sentences:
    def __init__(self, text: str, inlines: Sequence[Inline], sources: Sequence[SourceMention]) -> None:
        self._text = text
        self._inlines = inlines
        self._sources = sources
        self._ends: list[int] | None = None

    def source_at(self, offset: int, named: int) -> str | None:
        """The source named last before this place in its sentence, or else first after it."""
        neighbours = self._sources[max(named - 1, 0) : named + 1]
        return next((each.id for each in neighbours if self._number(each.start) == self._number(offset)), None)

    def _number(self, offset: int) -> int:
        if self._ends is None:
            self._ends = [stop.start() for stop in matches_in_text(_SENTENCE_END, self._text, self._inlines)]
        return bisect_right(self._ends, offset)
