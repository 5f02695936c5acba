"""Finds the quotations in a block quote, by their attributions. Their text is taken from the lines, never parsed."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import Citation, CitationParts, UrlCitation
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.cited_paths import (
    BESIDE,
    ParsedCitation,
    as_written,
    has_extension,
    is_web_url,
    looks_like_path,
    parse_citation,
    read_place,
    shifted,
    with_beside,
)
from mkdocs_epireport.reading.markdown import without_escapes

MAX_LENGTH = 4096

# A formatter may put a backslash before a hyphen.
DASHES = r"(?:(?P<three>(?:\\?-){3})|\\?-\\?-|[—–―]|&[mn]dash;)(?!\\?-)"
_SOURCE = r"(?:[`\[]?(?P<source>SRC-\d++)(?:`|\]\([^()\s]*+\))?[:,]?\s++)?"
_URL = r"https?://[^\s<>]+?"
_ATTRIBUTION = re.compile(
    rf"""{_SOURCE}
    (?: (?P<fence>`++)(?P<path>(?:(?!(?<!`)(?P=fence)(?!`)).)++)(?P=fence)(?!`)
      | \[.*\]\(<?(?P<linked>{_URL})>?(?:\s++(?:"[^"]*+"|'[^']*+'))?\)
      | (?:\[.*\])?\[(?P<label>[^\[\]]++)\](?:\[\])?
      | <?(?P<url>{_URL})>? )
    (?P<beside> (?(path)(?:[:\#,]|\s(?!@))[^@]*?|(?!)) )??
    (?: \s*+@\s*+`?(?P<revision>[^\s`]+?)`? )?
    \.?""",
    re.VERBOSE | re.DOTALL,
)
_MARKER = re.compile(rf"(?:<br ?/?>\s*+|(?<![^\s*_])){DASHES}\s*+")
_LINE_OPENING = re.compile(r"[ \t|*_]*+")
_OPENS_WITH_PATH = re.compile(rf"{_SOURCE}`++([^`]++)`")
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n\s*+")
_KNOWN_FILE = re.compile(
    r"(?:\.(?:md|rst|txt|py|[cm]?[jt]sx?|json|toml|ya?ml|rs|go|java|rb|sh|c|h|cpp|html|css|sql)|^[A-Z]\w*file|^LICEN[CS]E)$"
)
_MAX_MARKERS = 4


_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_COMMENTS = re.compile(rf"(?:\s*+{_COMMENT.pattern})*+", re.DOTALL)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
_OUTER_BLANK_LINES = re.compile(r"\A\s*\n|(?<!\s)[ \t]*+\n\s*+\Z")
_OPENING_FENCE = re.compile(r"\s*+(`{3,}+(?=[^`\n]*+\n)|~{3,}+)")
_INNER_LINE = re.compile(r"^[ \t]*+>.*", re.MULTILINE)
_DASHED_LINE = re.compile(rf"^[ \t]*+{DASHES}[ \t]*+(?P<rest>.+)", re.MULTILINE)

# Gives the target of a reference-style link by its label, if the file defines one.
FindTarget: TypeAlias = Callable[[str], str | None]


class Attribution(NamedTuple):
    """An attribution, with its offsets in the text that was searched."""

    citation: Citation | UrlCitation | None  # None: it cannot be read
    marker: int  # where the quoted text ends
    start: int
    end: int
    is_plain: bool  # on a line of its own, or after three hyphens
    parts: CitationParts = CitationParts()  # counted from `start`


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
        """The content of the fence, if the quoted text is one fenced block."""
        opening = _OPENING_FENCE.match(self.text)
        closing = _closing_fence(opening[1]).search(self.text) if opening else None
        if closing is None or self.text[closing.end() :].strip():
            return None
        return _OUTER_BLANK_LINES.sub("", self.text[self.text.index("\n") : closing.start() + 1]) or None


class BlockQuote:
    """The block quote from `start` to `end` of a text, which is `depth` quotes deep."""

    def __init__(self, text: str, start: int, end: int, depth: int, find_target: FindTarget) -> None:
        self._find_target = find_target
        opening = "\n" + "> " * (depth - 1)
        self._shift, self._signs = start - len(opening), _signs(depth)
        self._first = len(opening)
        self._raw = opening + text[start:end].rstrip()
        # Offsets are the same in all three.
        self._lines = self._signs.sub(lambda signs: "\n".ljust(len(signs[0])), self._raw)
        self._seen = _COMMENT.sub(_blank, self._lines) if "<!--" in self._lines else self._lines

    def quotations(self) -> list[QuotedBlock]:
        """List its quotations from the top. Text below the last one is prose."""
        # Prose right below the last `>` belongs to the block quote in CommonMark, but not to a quotation.
        for end in dict.fromkeys((self._end_of_quoted_lines(), len(self._raw))):
            if found := list(self._quotations(end)):
                return found
        return list(self._with_misplaced_attribution(1, len(self._raw)))

    def visible(self) -> tuple[str, int]:
        """Return the block quote's text and its offset, with spaces for `>` signs, comments and inner block quotes."""
        return _INNER_LINE.sub(_blank, self._seen).rstrip(), self._shift

    def _end_of_quoted_lines(self) -> int:
        end = len(self._raw)
        while (line := self._raw.rfind("\n", 0, end)) > 0 and not self._signs.match(self._raw, line):
            end = line
        return end

    def _quotations(self, end: int) -> Iterator[QuotedBlock]:
        start, last = 1, len(self._seen[:end].rstrip())
        resume = self._after_fence(start, last)
        for blank in _BLANK_LINES.finditer(self._seen, 0, last):
            if blank.start() >= resume:
                found = final_attribution(self._seen, resume, self._visible_end(blank.start()), self._find_target)
                if found and found.citation and found.is_plain:
                    stop = self._after_comments(found.end, blank.end())
                    yield self._block(start, stop, found)
                    start = self._lines.rfind("\n", 0, last - len(self._lines[stop:last].lstrip())) + 1
                resume = max(blank.end(), self._after_fence(start, last)) if start > resume else blank.end()
        if start < last and (found := final_attribution(self._seen, start, last, self._find_target)):
            yield self._block(start, end, found)
        elif start > 1:
            yield from self._with_misplaced_attribution(start, end)

    def _visible_end(self, end: int) -> int:
        while end and self._seen[end - 1] in " \t":
            end -= 1
        return end

    def _after_fence(self, start: int, end: int) -> int:
        """Skip a fenced block at `start`, since none of its lines is an attribution."""
        if opening := _OPENING_FENCE.match(self._lines, start, end):
            closing = _closing_fence(opening[1]).search(self._lines, opening.end(), end)
            return closing.end() if closing else start
        return start

    def _after_comments(self, start: int, end: int) -> int:
        """Find the end of an attribution's line, and of the comments that follow it."""
        line_end = self._lines.find("\n", start)
        comments = _COMMENTS.match(self._lines, start, end)
        blank = _BLANK_LINES.search(self._lines, start, end)
        return max(line_end, min(comments.end() if comments else start, blank.start() if blank else end))

    def _with_misplaced_attribution(self, start: int, end: int) -> Iterator[QuotedBlock]:
        for line in _DASHED_LINE.finditer(self._seen, start, end):
            rest = line["rest"].rstrip()
            if (line["three"] and _parse_attribution(rest, self._find_target)) or (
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


@cache
def _signs(depth: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?:[ \t]*+>){{{depth}}} ?")


def _closing_fence(opening: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]*+{opening[0]}{{{len(opening)},}}+[ \t]*+(?![^\n])")


def _blank(found: re.Match[str]) -> str:
    return re.sub(".", " ", found[0])


def final_attribution(text: str, start: int, end: int, find_target: FindTarget) -> Attribution | None:
    """Find the attribution that ends `text[start:end]`. A formatter may have wrapped it, or joined it to the text."""
    last_line = text.rfind("\n", start, end) + 1 or start
    if end - last_line > MAX_LENGTH:
        return _unreadable(text, last_line, end)
    # Most stand alone on the last line.
    markers = [_MARKER.match(text, _opening(text, last_line).end(), end)]
    if markers[0] is None:
        markers[:] = list(_MARKER.finditer(text, max(start, end - MAX_LENGTH), end))[: -_MAX_MARKERS - 1 : -1]
    for marker in filter(None, markers):
        line = text.rfind("\n", start, marker.start()) + 1 or start
        opening = _opening(text, line)
        is_alone = opening.end() == marker.start()
        if text.startswith(">", opening.end()) or re.search(r"\n[ \t]*+\n", text[marker.start() : end]):
            continue  # of a block quote within this one, or in another paragraph
        emphasis = _opening(text, marker.end())
        signs = (opening[0].strip() if is_alone else "") + emphasis[0].strip()
        written = text[emphasis.end() : end].rstrip(f"{signs}. \t" if signs else " \t")
        parsed = _parse_attribution(written, find_target)
        if parsed and _is_attribution(parsed.citation, is_alone, bool(marker["three"])):
            cut = line if is_alone else marker.start()
            is_plain = is_alone or bool(marker["three"])
            return Attribution(
                parsed.citation, cut, emphasis.end(), emphasis.end() + len(written), is_plain, parsed.parts
            )
    return _unreadable(text, last_line, end)


def _opening(text: str, line: int) -> re.Match[str]:
    found = _LINE_OPENING.match(text, line)
    assert found, "it may be empty"
    return found


def _unreadable(text: str, line: int, end: int) -> Attribution | None:
    """Return an attribution with no citation, if the line at `line` is meant as one but cannot be read."""
    marker = _MARKER.match(text, end - len(text[line:end].lstrip()), end)
    if marker and marker.end() < end and (marker["three"] or opens_with_path(text[marker.end() : end])):
        return Attribution(None, line, marker.end(), end, True)
    return None


def opens_with_path(text: str) -> bool:
    found = _OPENS_WITH_PATH.match(text)
    return found is not None and looks_like_path(read_place(found[2], None))


def _is_attribution(citation: Citation | UrlCitation, is_alone: bool, has_three_hyphens: bool) -> bool:
    """Tell whether what follows dashes is meant as an attribution. Dashes also precede a speaker, or a clause."""
    if citation.source or citation.revision or (is_alone and has_three_hyphens):
        return True
    if isinstance(citation, UrlCitation):
        return bool(re.search("/(?:blob|blame|annotate|src)/|/[0-9a-f]{40}|=[0-9a-f]{40}", citation.url))
    if is_alone or citation.ranges or _KNOWN_FILE.search(citation.path[-100:]):
        return True
    is_file = "/" in citation.path and has_extension(citation.path)
    return looks_like_path(citation) and (is_file or (has_three_hyphens and "/" in citation.path))


def read_attribution(text: str) -> Citation | UrlCitation | None:
    """Read the text after an attribution's dashes. None if it is no citation."""
    parsed = _parse_attribution(text, lambda _: None)
    return parsed.citation if parsed else None


def _parse_attribution(text: str, find_target: FindTarget) -> ParsedCitation | None:
    if len(text) > MAX_LENGTH or not (found := _ATTRIBUTION.fullmatch(_LINE_BREAK.sub(" ", text))):
        return None
    if (cited := _cited_in(found, find_target)) is None:
        return None
    citation, parts = cited
    if found["beside"]:
        beside = BESIDE.fullmatch(found["beside"])
        if beside is None:
            return None
        citation, parts = with_beside(ParsedCitation(citation, parts), beside, found.start("beside"))
    if found["revision"]:
        citation, parts = citation._replace(revision=found["revision"]), parts._replace(revision=found.span("revision"))
    return ParsedCitation(citation, as_written(parts, found.string, text))


def _cited_in(attribution: re.Match[str], find_target: FindTarget) -> ParsedCitation | None:
    """Read the path or the URL of an attribution. None if it is a label that leads to no URL."""
    if label := attribution["label"]:
        url = find_target(squeeze(label)) or ""
        return ParsedCitation(UrlCitation(attribution["source"], url), CitationParts()) if is_web_url(url) else None
    group = next(name for name in ("path", "linked", "url") if attribution[name])
    cited, start = attribution[group], attribution.start(group)
    if cited.startswith(" ") and cited.endswith(" ") and cited.strip():
        cited, start = cited[1:-1], start + 1
    citation, parts = parse_citation(cited, attribution["source"])
    if group != "path":
        citation = UrlCitation(citation.source, without_escapes(cited))
    return ParsedCitation(citation, shifted(parts, start))
