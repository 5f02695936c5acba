"""Cited paths as authors write them."""

import re
from functools import lru_cache

from mkdocs_epireport.model.citations import Citation, CitationSpans, Lines, UrlCitation
from mkdocs_epireport.model.spans import Written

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
_CODE = re.compile(r"(`++)(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_URL = re.compile(r"https?://[^\s<>`]*[^\s<>`).]", re.IGNORECASE)
_SOURCE = re.compile(r"[`\[]?SRC-\d++(?:`|\]\([^()\s]*+\))?[:,]?\s++")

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


def is_web_url(text: str) -> bool:
    return text[:8].lower().startswith(("https://", "http://"))


@lru_cache(maxsize=1024)  # one file is cited many times
def read_citation(text: str, source: str | None) -> Citation | UrlCitation:
    return UrlCitation(source, text) if is_web_url(text) else read_place(text, source)


def read_place(text: str, source: str | None) -> Citation:
    """`path`, `path:7`, `path:3,10-14`, `path::symbol` or `path#fragment`."""
    revision = _WITH_REVISION.search(text) if "@" in text else None
    text = text[: revision.start()] if revision else text
    path, place = _split(text)
    cited = Citation(source, path.removeprefix("./") or path, revision=revision[1] if revision else None)
    if found := _PLACE.fullmatch(place):
        return cited._replace(ranges=_read_ranges(found["ranges"] or ""), symbol=found["symbol"])
    if re.fullmatch(r"#(?!L\d)[^\s#/]+", place):
        return cited._replace(fragment=place[1:])
    return cited._replace(unread=place) if place else cited


def _split(text: str) -> tuple[str, str]:
    """The path, and the rest from its sign on. Only the last segment of a path can end it."""
    sign = _SIGN.search(text, max(text.rfind("/"), 0) + 1)
    if sign and not _LIKE_LINES.match(text, sign.start()):  # a name may have such a sign itself
        sign = _FINAL_LINES.search(text, max(sign.start(), len(text) - 1000)) or sign
    return (text[: sign.start()], text[sign.start() :]) if sign else (text, "")


def _read_ranges(text: str) -> tuple[Lines, ...]:
    found = filter(None, map(_ONE_RANGE.search, text.split(",")))
    return tuple((int(each[1]), int(each[2] or each[1])) for each in found)


def with_beside(citation: Citation | UrlCitation, beside: re.Match[str]) -> Citation | UrlCitation:
    """With the range and the revision that `BESIDE` found outside its backticks."""
    revision = beside["named"] or beside["commit"] or citation.revision
    lines = beside["ranges"] or beside["words"]
    if isinstance(citation, UrlCitation) or not lines:
        return citation._replace(revision=revision)
    if ".." in lines:
        return citation._replace(revision=revision, unread=f":{lines}")
    return citation._replace(revision=revision, ranges=citation.ranges + _read_ranges(lines))


def citation_spans(written: Written) -> CitationSpans:
    """Of an anchor's or a quotation's `written`. A reference link has its URL elsewhere, and is all path."""
    text = written.text
    start = source.end() if (source := _SOURCE.match(text)) else 0
    code = _CODE.match(text, start)
    beside = BESIDE.match(text, code.end() if code else max(text.rfind(" @"), start))
    outside = {name: written.span(*beside.span(name)) for name in BESIDE.groupindex if beside and beside[name]}
    revision = outside.get("named") or outside.get("commit")
    inside = (code[2] if code else text[start:]).strip()
    start = text.index(inside, start)
    if urls := [url for url in _URL.finditer(text) if not code or is_web_url(inside)]:
        return CitationSpans(written.span(*urls[-1].span()), None, revision)
    if found := _WITH_REVISION.search(inside):
        inside, revision = inside[: found.start()], written.span(start + found.start(1), start + found.end(1))
    path, place = _split(inside)
    end = start + len(path)
    has_ranges = _RANGES.fullmatch(place, 1)
    ranges = written.span(end + 1, end + len(place)) if has_ranges else outside.get("ranges") or outside.get("words")
    return CitationSpans(written.span(start, end), ranges, revision)


@lru_cache(maxsize=1024)
def why_no_path(citation: Citation) -> str | None:
    """Why no tree could make this a path, if none could."""
    path = citation.path
    if found := _NO_PATH.search(_ROUTE_SEGMENT.sub("x", path) if "/" in path else path):
        return _REASONS[found.lastgroup or "code"]
    has_lines = citation.ranges and any(map(str.isalpha, path)) and " " not in path
    has_bad_lines = citation.unread and citation.unread[1:2].isdigit() and path.isalpha()
    return None if has_lines or has_bad_lines or "/" in path or has_extension(path) else "it has no / and no extension"


def has_extension(path: str) -> bool:
    return _EXTENSION.search(path[-100:]) is not None


def looks_like_path(citation: Citation) -> bool:
    path = citation.path
    return not why_no_path(citation) and " " not in path and path[0] != "/" and ("/" in path or has_extension(path))
