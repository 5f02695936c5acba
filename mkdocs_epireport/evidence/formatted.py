"""Recognising a quotation whose text a Markdown formatter has rewritten."""

import html
import re
from bisect import bisect_right
from itertools import accumulate

from mkdocs_epireport.evidence.hints import Cite
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.model.citations import Citation, Quotation
from mkdocs_epireport.model.quoting import quotation_block

# Formatters swap and escape emphasis, change bullets, count lists anew, and pad tables and rules.
_MARKDOWN_SIGNS = re.compile(r"[\\*_`~#>\s]|(?<![^\s\\])(?:[-+]|\d{1,9}\\?[.)])(?!\S)|:?-{3,}+:?|={3,}|\|")
# In a fence that names its language, they also format the code.
_CODE_SIGNS = re.compile(r"""[\s"';,()]""")
_NAMES_LANGUAGE = re.compile(r"\s*[`~]+ ?(?!text\b)\w")
_MAX_SOURCE_LINES = 20_000
_MAX_SHOWN_LINES = 40


def hint(quotation: Quotation, citation: Citation, text: SourceText, *, cite: Cite, shows_source: bool) -> str | None:
    """Offer the lines at the pin in the fenced form, if only what a formatter rewrites keeps them from matching."""
    is_safe = quotation.fenced and not _NAMES_LANGUAGE.match(quotation.text)
    if is_safe or len(text.lines) > _MAX_SOURCE_LINES or text.find(quotation.content, may_cut_words=True):
        return None
    signs = _CODE_SIGNS if quotation.fenced else _MARKDOWN_SIGNS
    needle, lines = signs.sub("", html.unescape(quotation.content)), text.without(signs)
    ends, whole = list(accumulate(map(len, lines))), "".join(lines)
    skipped = max(min((first for first, _ in citation.ranges), default=1) - 2, -1)
    start = whole.find(needle, ends[skipped] if skipped >= 0 else 0) if needle else -1
    if start < 0:
        return None
    first, last = (bisect_right(ends, offset) + 1 for offset in (start, start + len(needle) - 1))
    passage = "\n".join(line.rstrip() for line in text.lines[first - 1 : last])
    place = citation._replace(ranges=((first, last),))
    cause = "only signs differ, as after a formatter: write it in the fenced form, which formatters leave alone"
    if not shows_source or last - first >= _MAX_SHOWN_LINES or len(passage) > 200 * _MAX_SHOWN_LINES:
        return f"{cause}; 'epireport quote' prints that for {place}"
    cited = citation._replace(ranges=()) if len(text.find(passage)) == 1 else place
    return f"{cause}:\n{quotation_block(passage, cite(cited), fenced=True)}".rstrip()
