"""Reads search lines, such as: Searched: `retry(` in `src/` except `**/tests/**`: 2 hits."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mkdocs_epireport.model.documents import Mark, Prose
from mkdocs_epireport.model.searches import MAX_LINE_LENGTH, Query, Search
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, SEARCHED
from mkdocs_epireport.reading.document.inlines import Scanner
from mkdocs_epireport.reading.markdown import Block, Inline, TooDeep, matches_in_text, parse_inlines, plain_text

# These match the text with each code span blanked out, to a NUL and a filler of its length.
_CODE = r"\0\x01*+"
_LIST = rf"{_CODE}(?:(?:\s*+,\s*+(?:and\s++)?|\s++and\s++){_CODE})*+"
_FORM = re.compile(
    rf"""\s*+ (?: \[?(?P<source>SRC-\d++)(?:\]\([^()\s]*+\))? [:,]? \s++ )?
    (?P<regex>regex\s++)? (?P<text>{_CODE})
    (?: ,?\s++in\s++ (?P<roots>{_LIST}) )?
    (?: ,?\s++except\s++ (?P<excluded>{_LIST}) )?
    (?P<case> ,?\s++ignoring\s++case )?
    \s*+:\s*+ (?P<bold>[*_]{{0,2}}) (?:no|(?P<count>\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,9}})) \s++hits? (?P=bold)
    (?: [.,;] | (?=\s*+$|\s*+[(—–]|\s++-+\s|[ \\]*+\n|\s++[*_]*+(?-i:[A-Z])) )""",
    re.VERBOSE | re.IGNORECASE,
)
_LABEL = re.compile(r"(?<![^\W_])searched[*_]{0,3}+ ?:[*_]{0,3}+", re.IGNORECASE)
# Without the label, or without a code span, a count of hits still makes it look like a search.
_LOOK_ALIKE = re.compile(r"(?<![^\W_])search(?:ed)?(?![^\W_])", re.IGNORECASE)
_COUNT_OF_HITS = re.compile(r"[^\n]{1,400}?(?:\n[^\n]{0,400}?)?:\s*+[*_]{0,2}(?:no|\d++)\s++hits?(?![^\W_])")
_LIST_FOLLOWS = re.compile(r"\s{1,20}(?:[-*+]|\d{1,3}[.)]) ++(?:SRC-\d++ )?(?:regex )?`")
UNREAD = (
    "this search is not in the form that is run, so it is not checked",
    "start a line of its own with: Searched: `text` in `src/` except `**/tests/**`: 2 hits; "
    "'epireport search' prints that",
)


class SearchLine(NamedTuple):
    source: str
    query: Query
    expected: int
    end: int  # a remark may follow


def read_search_line(scanner: Scanner, inlines: Sequence[Inline], start: int, end: int) -> SearchLine | None:
    """Read the search that starts after its label, at `start`, and ends before `end`."""
    codes = {each.start - start: each for each in scanner.clip(inlines, start, end) if each.kind == "code"}
    blanked = list(scanner.text[start:end].replace("\0", " "))
    for offset, code in codes.items():
        length = code.end - code.start
        is_source = re.fullmatch(r"SRC-\d+", code.value) and not scanner.text[start : code.start].strip()
        is_named = is_source and re.match(r"[:,]?\s+(?:regex|`)", scanner.text[code.end : end])
        blanked[offset : offset + length] = code.value.rjust(length) if is_named else "\0".ljust(length, "\x01")
    found = _FORM.match("".join(blanked))
    if found is None:
        return None

    def values(group: str) -> tuple[str, ...]:
        return tuple(code.value for offset, code in codes.items() if found.start(group) <= offset < found.end(group))

    query = Query(values("text")[0], bool(found["regex"]), bool(found["case"]), values("roots"), values("excluded"))
    expected = int((found["count"] or "0").replace(",", ""))
    return SearchLine((found["source"] or MAIN_SOURCE).upper(), query, expected, start + found.end())


def search_as_prose(scanner: Scanner, inlines: Sequence[Inline], line: SearchLine, start: int, end: int) -> Prose:
    """Make the value of a search's field. The search is one mark, so its paths are no anchors; a remark is any text."""
    written, collector = scanner.text[start:end].lstrip(), scanner.collector
    start, written = end - len(written), written.rstrip()
    end = start + len(written)
    search = Search(
        line.source, line.query, line.expected, scanner.locate(start, line.end), collector.record, collector.records
    )
    collector.searches.append(search)
    remark = scanner.marks(scanner.clip(inlines, line.end, end), origin=start) if line.end < end else []
    plain = plain_text(scanner.clip(inlines, start, end))
    return Prose(written, (Mark(0, line.end - start, search), *remark), plain, scanner.locate(start, end))


def read_search_value(scanner: Scanner) -> Prose | None:
    """Read a search from a value in front matter, which is all of the scanner's text."""
    try:
        inlines = parse_inlines(scanner.text, 0, len(scanner.text))
    except TooDeep:
        return None
    line = read_search_line(scanner, inlines, 0, len(scanner.text))
    return search_as_prose(scanner, inlines, line, 0, len(scanner.text)) if line else None


class SearchLines:
    """The places in a body at which a code span follows `Searched:`. Each is read as a search, or is reported."""

    def __init__(self, scanner: Scanner, blocks: Sequence[Block]) -> None:
        self._scanner = scanner
        self._unread: dict[int, int] = {}  # the start of each label, by its end
        self.by_value_start: dict[int, SearchLine] = {}
        lowered = scanner.text.lower()
        if SEARCHED not in lowered and not ("search" in lowered and " hit" in lowered):
            return
        for block in blocks:
            for part in [cell for row in block.children for cell in row.children] or [block]:
                if "search" in scanner.text[part.start : part.end].lower():
                    self._find(part.inlines)

    def _find(self, inlines: Sequence[Inline]) -> None:
        last_code = max((each.start for each in inlines if each.kind == "code"), default=-1)
        text = self._scanner.text
        words = list(matches_in_text(_LOOK_ALIKE, text, inlines))
        for index, word in enumerate(words):
            label = _LABEL.match(text, word.start())
            if label and (label.end() <= last_code or _LIST_FOLLOWS.match(text, label.end())):
                self._unread[label.end()] = label.start()
                # A search that is too long is read too, to be refused. No search runs past the next one.
                following = words[index + 1].start() if index + 1 < len(words) else len(text)
                end = min(inlines[-1].end, max(following, label.end() + MAX_LINE_LENGTH))
                if line := read_search_line(self._scanner, inlines, label.end(), end):
                    self.by_value_start[label.end()] = line
            elif not text[inlines[0].start : word.start()].strip("*_") and _COUNT_OF_HITS.match(
                text, word.end(), inlines[-1].end
            ):
                self._unread[word.end()] = word.start()

    def read(self, inlines: Sequence[Inline], start: int, end: int) -> Prose | None:
        """Return the value of a field line, if that is a search."""
        line = self.by_value_start.get(start)
        if line is None or line.end > end:
            return None
        del self._unread[start]
        return search_as_prose(self._scanner, inlines, line, start, end)

    def report_unread(self) -> None:
        for end, start in self._unread.items():
            self._scanner.collector.report("unread-evidence", self._scanner.locate(start, end), *UNREAD)
