"""Parses a cited path as authors write it, with its lines, symbol, fragment and revision."""

import re
from functools import lru_cache
from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation, CitationParts, Lines, Offsets, UrlCitation

_LINE = r"L?\d{1,9}+(?:[:C]\d{1,9}+)?+"  # with its column
_RANGE = rf"{_LINE}(?:\s?[-–]\s?{_LINE})?+"
_RANGES = re.compile(rf"{_RANGE}(?:,\s*+{_RANGE})*+")
_ONE_RANGE = re.compile(r"(\d+)(?:[:C]\d+)?(?:\D+?(\d+)(?:[:C]\d+)?)?")
_COMMIT = r"(?=[a-f]*+\d|[a-f]{8})[0-9a-f]{7,64}+\b"
_WITH_REVISION = re.compile(rf" ?@ ?({_COMMIT})$")
_PLACE = re.compile(rf"(?:(?::|#(?=L))(?P<ranges>{_RANGES.pattern})|::(?P<symbol>[^\s:]\S*+))$")
_SIGN = re.compile(r"(?<!^[A-Za-z])[:#]|(?<=^[A-Za-z])(?::(?![\\/])|#)")  # not that of a drive
_LIKE_LINES = re.compile(r"::|[:#]L?\d")
_FINAL_LINES = re.compile(rf":{_RANGES.pattern}$")
_IN_WORDS = r"\d{1,9}+(?:(?:\s?[-–]\s?|\s+to\s+)\d{1,9}+)?+"
# What may follow the backticks of a path, and belongs to it.
BESIDE = re.compile(
    rf"""(?: (?::|\#(?=L)) (?P<tick>`)? (?P<ranges>{_RANGE}(?:,(?:\s(?=\d+[-–]))?{_RANGE})*+(?:\.\.\d+)?+) (?(tick)`)
           | ,?\s++(?P<open>\()?
             (?:(?:at\s++)?lines?\s++|(?=L\d+[-–]))(?P<words>(?:{_IN_WORDS}|{_RANGE})(?:,\s*+\d+[-–]\d+)*+)\b
             (?(open)\)?) )?
        (?: \s*+@\s*+`(?P<named>[^\s`]++)`
          | (?:\s*+@\s*+|\s++at\s++(?:commit\s++|revision\s++)?(?=`)) `?(?P<commit>{_COMMIT})`? )?""",
    re.VERBOSE,
)
_NAME = re.compile(r"[\w.+@/-]{1,255}")

# Web frameworks name files so, and authors write placeholders so.
_ROUTE_SEGMENT = re.compile(r"(?<![^/])(?:\([\w-]++\)|\[++[\w.-]++\]++|\$\w++)")
_NO_PATH = re.compile(
    r"(?P<glob>[*?])|(?P<placeholder>[\[\]{}<>$…]|\.\.\.)|(?P<home>^~)|(?P<code>[()|=\"':#]|[^\S ]|(?<= )-\S)"
)
_REASONS = {
    "glob": "it is a glob",
    "placeholder": "it has a placeholder",
    "home": "it is in a home folder",
    "code": "it has signs of code or of a command",
}
_EXTENSION = re.compile(r"\.\w++$")


class ParsedCitation(NamedTuple):
    """A citation, with the offsets of its parts in the text that it was read from."""

    citation: Citation | UrlCitation
    parts: CitationParts


def is_web_url(text: str) -> bool:
    return text[:8].lower().startswith(("https://", "http://"))


@lru_cache(maxsize=1024)  # one file is cited many times
def parse_citation(text: str, source: str | None) -> ParsedCitation:
    """Read a URL, or a path with what follows it."""
    if is_web_url(text):
        return ParsedCitation(UrlCitation(source, text), CitationParts((0, len(text))))
    return ParsedCitation(*_parse_place(text, source))


def read_place(text: str, source: str | None) -> Citation:
    """Read `path`, `path:7`, `path:3,10-14`, `path::symbol` or `path#fragment`."""
    return _parse_place(text, source)[0]


def _parse_place(text: str, source: str | None) -> tuple[Citation, CitationParts]:
    revision = _WITH_REVISION.search(text) if "@" in text else None
    text = text[: revision.start()] if revision else text
    path, place = _split(text)
    cited = Citation(source, path.removeprefix("./") or path, revision=revision[1] if revision else None)
    if found := _PLACE.fullmatch(place):
        cited = cited._replace(ranges=_read_ranges(found["ranges"] or ""), symbol=found["symbol"])
    elif re.fullmatch(r"#(?!L\d)[^\s#/]+", place):
        cited = cited._replace(fragment=place[1:])
    elif place:
        cited = cited._replace(unread=place)
    ranges = (len(path) + 1, len(text)) if cited.ranges else None
    return cited, CitationParts((0, len(path)), ranges, revision.span(1) if revision else None)


def parse_continuation(text: str, previous: Citation) -> ParsedCitation | None:
    """Read `:8-9` as more lines of the file that `previous` cites. None for any other text."""
    if not text.startswith(":"):
        return None
    cited, parts = _parse_place(f"x{text}", previous.source)
    if cited.path != "x" or not cited.ranges:
        return None
    return ParsedCitation(cited._replace(path=previous.path), shifted(parts._replace(path=None), -1))


@lru_cache(maxsize=1024)  # most paths of one length have the same parts
def shifted(parts: CitationParts, by: int) -> CitationParts:
    return CitationParts(*[part and (part[0] + by, part[1] + by) for part in parts])


def as_written(parts: CitationParts, read: str, written: str) -> CitationParts:
    """Turn offsets in `read` into offsets in `written`, which is that text with its backticks, escapes and breaks."""
    if (shift := written.find(read)) >= 0:
        return shifted(parts, shift)
    ends, end = [], 0
    for character in read:
        if not character.isspace():
            end = written.find(character, end) + 1 or end
        ends.append(end)
    placed = (part and (max(ends[part[0]] - 1, 0), ends[part[1] - 1]) for part in parts)
    return CitationParts(*placed)


def _split(text: str) -> tuple[str, str]:
    """Split a citation into its path, and the rest from its sign on. Only the last segment of a path can end it."""
    sign = _SIGN.search(text, max(text.rfind("/"), 0) + 1)
    if sign and not _LIKE_LINES.match(text, sign.start()):  # a name may have such a sign itself
        sign = _FINAL_LINES.search(text, max(sign.start(), len(text) - 1000)) or sign
    return (text[: sign.start()], text[sign.start() :]) if sign else (text, "")


def _read_ranges(text: str) -> tuple[Lines, ...]:
    found = filter(None, map(_ONE_RANGE.search, text.split(",")))
    return tuple((int(each[1]), int(each[2] or each[1])) for each in found)


def with_beside(parsed: ParsedCitation, beside: re.Match[str], shift: int) -> ParsedCitation:
    """Add the range and the revision that `BESIDE` found outside the backticks. `shift` is added to their offsets."""

    def offsets(*groups: str) -> Offsets | None:
        return next(((beside.start(name) + shift, beside.end(name) + shift) for name in groups if beside[name]), None)

    citation, parts = parsed
    citation = citation._replace(revision=beside["named"] or beside["commit"] or citation.revision)
    parts = parts._replace(revision=offsets("named", "commit") or parts.revision)
    lines = beside["ranges"] or beside["words"]
    if isinstance(citation, UrlCitation) or not lines:
        return ParsedCitation(citation, parts)
    if ".." in lines:
        return ParsedCitation(citation._replace(unread=f":{lines}"), parts)
    parts = parts._replace(ranges=parts.ranges or offsets("ranges", "words"))
    return ParsedCitation(citation._replace(ranges=citation.ranges + _read_ranges(lines)), parts)


@lru_cache(maxsize=1024)
def why_no_path(citation: Citation) -> str | None:
    """Say why a code span does not have the form of a path, if it does not."""
    path = citation.path
    if found := _NO_PATH.search(_ROUTE_SEGMENT.sub("x", path) if "/" in path else path):
        return _REASONS[found.lastgroup or "code"]
    has_lines = citation.ranges and any(map(str.isalpha, path)) and " " not in path
    has_bad_lines = citation.unread and citation.unread[1:2].isdigit() and path.isalpha()
    return None if has_lines or has_bad_lines or "/" in path or has_extension(path) else "it has no / and no extension"


def may_name_file(citation: Citation) -> bool:
    """Tell whether a file could have this name, though nothing in it says that it is one."""
    return not citation.unread and _NAME.fullmatch(citation.path) is not None


def has_extension(path: str) -> bool:
    return _EXTENSION.search(path[-100:]) is not None


def looks_like_path(citation: Citation) -> bool:
    path = citation.path
    return not why_no_path(citation) and " " not in path and path[0] != "/" and ("/" in path or has_extension(path))
