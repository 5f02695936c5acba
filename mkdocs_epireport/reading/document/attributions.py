"""The line that ends a quotation and says where it is from."""

import re
from typing import NamedTuple

from mkdocs_epireport.markdown.bare_urls import without_escapes
from mkdocs_epireport.model.citations import Citation, CitationParts, UrlCitation
from mkdocs_epireport.reading.document.citations import (
    BESIDE,
    ParsedCitation,
    as_written,
    has_extension,
    looks_like_path,
    parse_citation,
    read_place,
    shifted,
    with_beside,
)

MAX_LENGTH = 4096

# A formatter may put a backslash before a hyphen.
DASHES = r"(?:(?P<three>(?:\\?-){3})|\\?-\\?-|[—–―]|&[mn]dash;)(?!\\?-)"
_SOURCE = r"(?:[`\[]?(?P<source>SRC-\d++)(?:`|\]\([^()\s]*+\))?[:,]?\s++)?"
_URL = r"https?://[^\s<>]+?"
_ATTRIBUTION = re.compile(
    rf"""{_SOURCE}
    (?: (?P<fence>`++)(?P<path>(?:(?!(?<!`)(?P=fence)(?!`)).)++)(?P=fence)(?!`)
      | \[.*\]\(<?(?P<linked>{_URL})>?\)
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


class Attribution(NamedTuple):
    """An attribution, with its offsets in the text that was searched."""

    citation: Citation | UrlCitation | None  # None: it cannot be read
    marker: int  # where the quoted text ends
    start: int
    end: int
    is_plain: bool  # on a line of its own, or after three hyphens
    parts: CitationParts = CitationParts()  # counted from `start`


def final_attribution(text: str, start: int, end: int) -> Attribution | None:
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
        written = text[emphasis.end() : end].rstrip(f"{signs}{'.' * bool(signs)} \t")
        parsed = _parse_attribution(written)
        if parsed and _is_meant(parsed.citation, is_alone, bool(marker["three"])):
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
    marker = _MARKER.match(text, end - len(text[line:end].lstrip()), end)
    if marker and marker.end() < end and (marker["three"] or opens_with_path(text[marker.end() : end])):
        return Attribution(None, line, marker.end(), end, True)
    return None


def opens_with_path(text: str) -> bool:
    found = _OPENS_WITH_PATH.match(text)
    return found is not None and looks_like_path(read_place(found[2], None))


def _is_meant(citation: Citation | UrlCitation, is_alone: bool, has_three_hyphens: bool) -> bool:
    """A typed dash also stands before the name of a speaker, and any dash within a sentence."""
    if citation.source or citation.revision or (is_alone and has_three_hyphens):
        return True
    if isinstance(citation, UrlCitation):
        return bool(re.search("/(?:blob|blame|annotate|src)/|/[0-9a-f]{40}|=[0-9a-f]{40}", citation.url))
    if is_alone or citation.ranges or _KNOWN_FILE.search(citation.path[-100:]):
        return True
    is_file = "/" in citation.path and has_extension(citation.path)
    return looks_like_path(citation) and (is_file or (has_three_hyphens and "/" in citation.path))


def read_attribution(text: str) -> Citation | UrlCitation | None:
    """Read what follows the dashes."""
    parsed = _parse_attribution(text)
    return parsed.citation if parsed else None


def _parse_attribution(text: str) -> ParsedCitation | None:
    if len(text) > MAX_LENGTH or not (found := _ATTRIBUTION.fullmatch(_LINE_BREAK.sub(" ", text))):
        return None
    group = next(name for name in ("path", "linked", "url") if found[name])
    cited, start = found[group], found.start(group)
    if cited.startswith(" ") and cited.endswith(" ") and cited.strip():
        cited, start = cited[1:-1], start + 1
    citation, parts = parse_citation(cited, found["source"])
    parts = shifted(parts, start)
    if group != "path":
        citation = UrlCitation(citation.source, without_escapes(cited))
    if found["beside"]:
        beside = BESIDE.fullmatch(found["beside"])
        if beside is None:
            return None
        citation, parts = with_beside(ParsedCitation(citation, parts), beside, found.start("beside"))
    if found["revision"]:
        citation, parts = citation._replace(revision=found["revision"]), parts._replace(revision=found.span("revision"))
    return ParsedCitation(citation, as_written(parts, found.string, text))
