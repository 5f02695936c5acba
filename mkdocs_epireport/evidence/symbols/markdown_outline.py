"""The sections of a Markdown file, by the fragments that link to their headings."""

import re
from bisect import bisect_left

from mkdocs_epireport.evidence.symbols.outline import Definition, NoOutline, Outline
from mkdocs_epireport.reading.markdown import TooDeep, parse_blocks, plain_text
from mkdocs_epireport.reading.slugs import Slugs
from mkdocs_epireport.reading.yaml_tree import find_front_matter

_HTML_HEADING = re.compile(r"^ {0,3}<h([1-6])\b[^<>\n]*+>(.{1,300}?)</h\1>", re.MULTILINE | re.IGNORECASE)
_NAMED_PLACE = re.compile(r"""<a\s[^<>]{0,200}?\b(?:id|name)=["']([^"'<>]+)""")


def outline_of_markdown(text: str) -> Outline | NoOutline:
    """Find the sections of a Markdown file. Each runs to the next heading of its level or a higher one."""
    text = _HTML_HEADING.sub(lambda found: f"{'#' * int(found[1])} {found[2]}", text.replace("\r", ""))
    header = find_front_matter(text)
    skipped = header.body_start if header else 0
    text = "\n" * text.count("\n", 0, skipped) + text[skipped:]
    try:
        headings = [block for block in parse_blocks(text) if block.kind == "heading"]
    except TooDeep:
        return NoOutline("nests deeper than Markdown may")
    line_ends, slugs = [found.start() for found in re.finditer("\n", text)], Slugs()
    names = [slugs.add(plain_text([i for i in heading.inlines if i.kind != "html"]), None) for heading in headings]
    next_start, sections = [len(text)] * 7, {}  # for each level
    for heading, name in zip(reversed(headings), reversed(names), strict=True):
        end = heading.start + len(text[heading.start : next_start[heading.level]].rstrip())
        sections[name] = bisect_left(line_ends, heading.start) + 1, bisect_left(line_ends, end) + 1
        next_start[heading.level :] = [heading.start] * (7 - heading.level)
    heading_ends = [heading.end for heading in headings]
    for place in _NAMED_PLACE.finditer(text):  # it names the heading that it stands in, or the next
        if (index := bisect_left(heading_ends, place.start())) < len(names):
            slugs.alias(place[1], names[index])
    return Outline([Definition((fragment,), sections[name]) for fragment, name in slugs.fragments().items()])
