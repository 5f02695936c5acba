"""Block quotes that have attributions. Their text is taken from the lines, never parsed."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation, CitationParts, UrlCitation
from mkdocs_epireport.reading.document.attributions import (
    DASHES,
    Attribution,
    final_attribution,
    opens_with_path,
    read_attribution,
)

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_COMMENTS = re.compile(rf"(?:\s*+{_COMMENT.pattern})*+", re.DOTALL)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
_OUTER_BLANK_LINES = re.compile(r"\A\s*\n|(?<!\s)[ \t]*+\n\s*+\Z")
_OPENING_FENCE = re.compile(r"\s*+(`{3,}+(?=[^`\n]*+\n)|~{3,}+)")
_INNER_LINE = re.compile(r"^[ \t]*+>.*", re.MULTILINE)
_DASHED_LINE = re.compile(rf"^[ \t]*+{DASHES}[ \t]*+(?P<rest>.+)", re.MULTILINE)


class QuotedBlock(NamedTuple):
    """A quotation, with its offsets in the whole text."""

    start: int
    end: int
    text: str
    citation: Citation | UrlCitation | None  # None: the attribution cannot be read, or is not at the end
    attribution: str
    attribution_start: int
    parts: CitationParts

    @property
    def fenced(self) -> str | None:
        """What the text holds, if it is one fenced block."""
        opening = _OPENING_FENCE.match(self.text)
        closing = _closing_fence(opening[1]).search(self.text) if opening else None
        if closing is None or self.text[closing.end() :].strip():
            return None
        return _OUTER_BLANK_LINES.sub("", self.text[self.text.index("\n") : closing.start() + 1]) or None


def _closing_fence(opening: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]*+{opening[0]}{{{len(opening)},}}+[ \t]*+(?![^\n])")


@cache
def _signs(depth: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?:[ \t]*+>){{{depth}}} ?")


class BlockQuote:
    def __init__(self, text: str, start: int, end: int, depth: int) -> None:
        """The one at `start`, which is `depth` quotes deep."""
        opening = "\n" + "> " * (depth - 1)
        self._shift, self._signs = start - len(opening), _signs(depth)
        self._first = len(opening)
        self._raw = opening + text[start:end].rstrip()
        # Offsets are the same in all three.
        self._lines = self._signs.sub(lambda signs: "\n".ljust(len(signs[0])), self._raw)
        self._seen = _COMMENT.sub(_blank, self._lines) if "<!--" in self._lines else self._lines

    def quotations(self) -> list[QuotedBlock]:
        """In order, from its top. Text below the last is prose."""
        # Prose right below the last `>` belongs to the block quote in CommonMark, but not to a quotation.
        for end in dict.fromkeys((self._signed_end(), len(self._raw))):
            if found := list(self._quotations(end)):
                return found
        return list(self._with_misplaced_attribution(1, len(self._raw)))

    def visible(self) -> tuple[str, int]:
        """Its text with spaces for signs, comments and the block quotes within it, and where that starts."""
        return _INNER_LINE.sub(_blank, self._seen).rstrip(), self._shift

    def _signed_end(self) -> int:
        end = len(self._raw)
        while (line := self._raw.rfind("\n", 0, end)) > 0 and not self._signs.match(self._raw, line):
            end = line
        return end

    def _quotations(self, end: int) -> Iterator[QuotedBlock]:
        start, last = 1, len(self._seen[:end].rstrip())
        resume = self._after_fence(start, last)
        for blank in _BLANK_LINES.finditer(self._seen, 0, last):
            if blank.start() >= resume:
                found = final_attribution(self._seen, resume, self._visible_end(blank.start()))
                if found and found.citation and found.is_plain:
                    stop = self._after_comments(found.end, blank.end())
                    yield self._block(start, stop, found)
                    start = self._lines.rfind("\n", 0, last - len(self._lines[stop:last].lstrip())) + 1
                resume = max(blank.end(), self._after_fence(start, last)) if start > resume else blank.end()
        if start < last and (found := final_attribution(self._seen, start, last)):
            yield self._block(start, end, found)
        elif start > 1:
            yield from self._with_misplaced_attribution(start, end)

    def _visible_end(self, end: int) -> int:
        while end and self._seen[end - 1] in " \t":
            end -= 1
        return end

    def _after_fence(self, start: int, end: int) -> int:
        """No line of the fenced form is an attribution."""
        if opening := _OPENING_FENCE.match(self._lines, start, end):
            closing = _closing_fence(opening[1]).search(self._lines, opening.end(), end)
            return closing.end() if closing else start
        return start

    def _after_comments(self, start: int, end: int) -> int:
        """The end of an attribution's line, and of the comments that follow it."""
        line_end = self._lines.find("\n", start)
        comments = _COMMENTS.match(self._lines, start, end)
        blank = _BLANK_LINES.search(self._lines, start, end)
        return max(line_end, min(comments.end() if comments else start, blank.start() if blank else end))

    def _with_misplaced_attribution(self, start: int, end: int) -> Iterator[QuotedBlock]:
        for line in _DASHED_LINE.finditer(self._seen, start, end):
            rest = line["rest"].rstrip()
            if (line["three"] and read_attribution(rest)) or (
                opens_with_path(rest) and (line["three"] or read_attribution(rest))
            ):
                # Its text has all the lines, so that the page loses none.
                yield self._block(start, end, Attribution(None, end, line.start("rest"), line.end(), True))
                return

    def _block(self, start: int, end: int, attribution: Attribution) -> QuotedBlock:
        lines = self._signs.sub("\n", self._raw[start - 1 : attribution.marker]).split("\n")
        written = [index for index, line in enumerate(lines) if line.strip()]
        text = "\n".join(lines[written[0] : written[-1] + 1]) if written else ""
        is_joined = self._raw[attribution.marker - 1] != "\n"
        signs = self._signs.match(self._raw, start - 1)
        first = max(self._first, self._raw.rindex(">", start, signs.end()) if signs else start)
        return QuotedBlock(
            self._shift + first,
            self._shift + end,
            text.rstrip() if is_joined else text,
            attribution.citation,
            self._lines[attribution.start : attribution.end],
            self._shift + attribution.start,
            attribution.parts,
        )


def _blank(found: re.Match[str]) -> str:
    return re.sub(".", " ", found[0])
