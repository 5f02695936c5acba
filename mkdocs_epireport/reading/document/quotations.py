"""A block quote that ends in an attribution. Its text is taken from the lines, never parsed."""

import re
from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.reading.document.citations import looks_like_path, read_citation

_SOURCE = r"(?:[`\[]?(?P<source>SRC-\d+)(?:`|\]\([^()\s]*\))?[:,]?\s+)?"
_URL = r"https?://[^\s<>]+?"
_ATTRIBUTION = re.compile(
    rf"""{_SOURCE}
    (?: (?P<fence>`++)(?P<path>.+?)(?<!`)(?P=fence)(?!`)
      | \[.*\]\(<?(?P<linked>{_URL})>?\)
      | <?(?P<url>{_URL})>? )
    (?: \s*@\s*`?(?P<revision>[^\s`]+?)`? )?
    \.?""",
    re.VERBOSE,
)
_MARKER = re.compile(r"(?:(---)(?!-)|--|[—–])\s*(\S.*)")
_OPENS_WITH_PATH = re.compile(rf"{_SOURCE}`([^`]+)`")
_MAX_ATTRIBUTION = 4096


class QuotedBlock(NamedTuple):
    text: str
    citation: Citation | None
    end: int


def read_quoted_block(text: str, start: int, end: int, depth: int) -> QuotedBlock | None:
    """Read the block quote at `start`, which is `depth` quotes deep. None if it is ordinary prose."""
    prefix = re.compile(rf"(?:[ \t]*>){{{depth}}} ?")
    raw = ("> " * (depth - 1) + text[start:end]).split("\n")
    marked = [prefix.match(line) for line in raw]
    lines = [line[found.end() :] if found else line for line, found in zip(raw, marked, strict=True)]
    written = [index for index, line in enumerate(lines) if line.strip()]
    # The last line, unless prose with no `>` runs on below the attribution.
    for last in dict.fromkeys(written[-1:] + [index for index in written if marked[index]][-1:]):
        marker = _MARKER.fullmatch(lines[last].strip())
        if marker is None:
            continue
        citation = _read_attribution(marker[2])
        if not marker[1] and not _typed_dash_cites(marker[2], citation):
            continue
        stop = max(index for index, found in enumerate(marked) if found or index == last)
        length = len("\n".join(raw[: stop + 1])) - 2 * (depth - 1)
        quoted = [index for index in written if index < last]
        body = "\n".join(lines[quoted[0] : quoted[-1] + 1]) if quoted else ""
        return QuotedBlock(body, citation, start + length)
    return None


def _typed_dash_cites(rest: str, citation: Citation | None) -> bool:
    """A typed dash also stands before the name of a speaker."""
    if citation is not None:
        return citation.url is None or bool(citation.source or re.search("/(?:blob|src)/", citation.url))
    found = _OPENS_WITH_PATH.match(rest)
    return found is not None and looks_like_path(read_citation(found[2], None).path)


def _read_attribution(text: str) -> Citation | None:
    found = _ATTRIBUTION.fullmatch(text) if len(text) < _MAX_ATTRIBUTION else None
    if found is None or (found["fence"] and found["fence"] in re.findall("`+", found["path"])):
        return None
    cited = found["path"] or found["linked"] or found["url"]
    if cited.startswith(" ") and cited.endswith(" ") and cited.strip():
        cited = cited[1:-1]
    return read_citation(cited, found["source"])._replace(revision=found["revision"])
