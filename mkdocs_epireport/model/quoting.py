"""A quotation as it is written in a record."""

import re

from mkdocs_epireport.model.citations import Citation, UrlCitation
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import code_span

# What Markdown would drop, or a formatter would rewrite: indentation, signs, and words that can open a block.
_ALTERED = re.compile(
    r"^[ \t]|[^\S \n]|[*`\\<>&\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])"
    r"|(?<!\S)(?:[-+—–]++|\d++[.)]|:++|!!!)(?!\S)|^=++$|\{[{%]",
    re.MULTILINE,
)


def attribution(citation: Citation | UrlCitation) -> str:
    if isinstance(citation, UrlCitation):
        return f"--- {citation.url}"
    source = "" if citation.source in (None, MAIN_SOURCE) else f"{citation.source} "
    return f"--- {source}{code_span(str(citation))}"


def fence_for(text: str) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`+", f"{text}\n`")))


def quotation_block(text: str, citation: Citation | UrlCitation, *, fenced: bool = False) -> str:
    """Write a quotation, in the fenced form wherever Markdown would alter the text."""
    lines = text.split("\n")
    if fenced or _ALTERED.search(text):
        fence = fence_for(text)
        # With the name of its language, a formatter would rewrite the code.
        lines = [f"{fence}text", *lines, fence, ""]
    return "".join(f"> {line}".rstrip() + "\n" for line in (*lines, attribution(citation)))
