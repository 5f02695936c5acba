"""Pairs each fenced block with the links that it may be an excerpt of. Only the linked file tells whether it is one."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

from mkdocs_epireport.model.citations import Anchor, CitationParts, Excerpt, LinkPlace, UrlCitation
from mkdocs_epireport.model.spans import Written
from mkdocs_epireport.reading.markdown import Block
from mkdocs_epireport.reading.text import Locate

_MAX_LINKS = 20  # of one paragraph, the nearest to the block

_OPENING = re.compile(r"(?P<signs>`{3,}|~{3,})[\s{.]*+(?P<diff>(?:u?diff|patch)\b)?", re.IGNORECASE)
_COMMIT = re.compile(r"[0-9a-fA-F]{40}")
_RULE = re.compile(r"(?:[-*_] ?){3}")
_LINK_LINE = re.compile(
    r"""\s*+ (?: //[/!]?+ | \#++ | -- | ;++ | %++ | /\*++ | \(\* | \{- | <!-- )?+ \s*+
    (?: (?:file|source|see|from|link): \s*+ )?+
    <? (?P<url>https?://[^\s<>]+?) >?
    \s*+ (?: \*/ | \*\) | -\} | --> )? \s*+""",
    re.VERBOSE | re.IGNORECASE,
)


def find_excerpts(
    text: str, blocks: Sequence[Block], anchors: Iterable[Anchor], locate: Locate, owners: Mapping[int, tuple[str, ...]]
) -> Iterator[tuple[int, Excerpt]]:
    """Yield an excerpt for each fenced block and each of its links, the likeliest link first.

    Each comes with the offset at which its block ends. `owners` has the records of each block, by its start.
    """
    pinned = (each for each in anchors if each.standing == "url" and _COMMIT.search(str(each.citation)))
    links = sorted(pinned, key=attrgetter("at"))
    seen = [block for block in blocks if block.kind != "comment"]

    def links_in(index: int, fence: Block) -> list[Anchor]:
        if not links or not 0 <= index < len(seen) or (paragraph := seen[index]).kind != "paragraph":
            return []
        if _RULE.search(text, min(paragraph.end, fence.end), max(paragraph.start, fence.start)):
            return []
        at = locate(paragraph.start, paragraph.end)
        first, end = (bisect_left(links, point, key=lambda link: link.at[1:3]) for point in (at[1:3], at[3:]))
        return links[first:end]

    for index, block in enumerate(seen):
        if block.kind != "fence":
            continue
        before, after = links_in(index - 1, block)[::-1], links_in(index + 1, block)
        if before or after or text.find("://", block.start, block.end) >= 0:
            outside: dict[LinkPlace, list[Anchor]] = {"before": before[:_MAX_LINKS], "after": after[:_MAX_LINKS]}
            yield from _of_block(text, block, outside, locate, owners.get(block.start, ()))


def _of_block(
    text: str, block: Block, outside: Mapping[LinkPlace, list[Anchor]], locate: Locate, records: tuple[str, ...]
) -> Iterator[tuple[int, Excerpt]]:
    written = text[block.start : block.end].rstrip()
    opening, *lines = written.split("\n")
    fence = _OPENING.match(opening.lstrip())
    if not (fence and lines) or fence["diff"] or not lines.pop().endswith(fence["signs"]):
        return
    margin = _margin(text[text.rfind("\n", 0, block.start) + 1 : block.start])
    code = [margin.sub("", line, 1) for line in lines]
    filled = [index for index, line in enumerate(code) if line.strip()]
    links: list[tuple[LinkPlace, Written, UrlCitation, CitationParts]] = []
    for index in dict.fromkeys(filled[:1] + filled[-1:]):
        if found := _LINK_LINE.fullmatch(code[index]):
            url, line_end = found["url"], block.start + len("\n".join([opening, *lines[: index + 1]]))
            start = line_end - len(code[index]) + found.start("url")
            link = Written(url, locate(start, start + len(url)))
            links.append(("inside", link, UrlCitation(None, url), CitationParts((0, len(url)))))
    if len(links) == len(filled):
        return
    for place, anchors in outside.items():
        links += [(place, each.written, UrlCitation(None, str(each.citation)), each.parts) for each in anchors]
    end = block.start + len(written)
    at, content, record = locate(block.start, end), "\n".join(code), next(iter(records), None)
    for place, link, citation, parts in links:
        yield end, Excerpt(content, citation, at, link, record, records, place, parts)


def _margin(before_fence: str) -> re.Pattern[str]:
    """Make a pattern for what the lists and block quotes around a fence put before each of its lines."""
    indentation = len(before_fence.rpartition(">")[2])
    return re.compile(rf"^(?:[ \t]*+>){{0,{before_fence.count('>')}}}[ \t]{{0,{indentation}}}")
