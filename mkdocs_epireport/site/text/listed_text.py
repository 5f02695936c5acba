"""Marks the evidence in a page that MkDocs converts: tags are put into its Markdown, and replaced in its HTML."""

import re
from difflib import SequenceMatcher
from html import escape, unescape

from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.site.pages.listed_page import SITE_ROOT, ListedPage, ShownAnchor

# An inline tag with no text changes neither the blocks around it nor the slug of a heading.
_TAG = "<wbr epi-{}-{}>"
_PATH = r"<wbr\sepi-path-(?P<number>\d+)>(?P<code><code\b.*?</code>)"
_LEFT_OVER = re.compile(r"(?:<|&lt;)wbr epi-(block|path)-(\d+)(?:>|&gt;)")
_PARAGRAPH = re.compile(r"<p>(.*?)</p>", re.DOTALL)
_BLOCK = re.compile(r"<wbr epi-block-|\s*<(?:div|pre)\b")
_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^>"'])*+"""
_PIECE = re.compile(
    rf"""{_PATH}
    | <!--.*?--> | <(?P<literal>pre|script|style|textarea)\b.*?</(?P=literal)>
    | <a(?P<attributes>\s{_ATTRIBUTES})>(?P<text>.*?)</a>
    | <code>(?P<coded>https?://[^<]*)</code>
    | </?[a-zA-Z]{_ATTRIBUTES}>
    | (?P<bare>https?://[^\s<>]*[^\s<>.,;:!?)\]'"])""",
    re.VERBOSE | re.DOTALL,
)
_EMPHASIS_SIGN = re.compile(r"(?<!\\)[*_](?![*_]*$)")
_HREF = re.compile(r"""\shref=(["'])(.*?)\1""")


def with_tags(page: ListedPage, lines: list[str]) -> list[str]:
    """Tag the evidence in a page's Markdown. A line that another plugin changed was not checked, and gets no tag."""
    matcher = SequenceMatcher(None, page.lines, lines)
    shifts = {
        page.first_line + old + offset: new - old - page.first_line
        for old, new, size in matcher.get_matching_blocks()
        for offset in range(size)
    }
    tags = [(at, "caption" if at in page.excerpts else "block", number) for number, at in enumerate(page.blocks)]
    tags += [(at, "path", number) for number, at in enumerate(page.paths)]
    tags += [(at, "url", 0) for at in page.bare_urls]
    lines = list(lines)
    for at, kind, number in sorted(tags, reverse=True):
        own = {shifts.get(line) for line in range(at.line, at.end_line + 1)}
        if len(own) == 1 and (shift := own.pop()) is not None:
            at = at._replace(line=at.line + shift, end_line=at.end_line + shift)
            if kind == "url":
                lines[at.line] = _with_whole_url(lines[at.line], at)
            elif kind == "caption":
                _insert_below(lines, at.end_line, _TAG.format("block", number))
            else:
                _insert(lines, at, kind, number)
    return lines


def _with_whole_url(line: str, at: Span) -> str:
    """Write the signs in a bare URL as entities, so that MkDocs does not take `__init__` for emphasis."""
    start, end = at.column - 1, at.end_column - 1
    return line[:start] + _EMPHASIS_SIGN.sub(lambda sign: f"&#{ord(sign[0])};", line[start:end]) + line[end:]


def _insert(lines: list[str], at: Span, kind: str, number: int) -> None:
    """Put a tag before a path, or in the place of a block. The lines of `at` are indices of `lines`."""
    before = lines[at.line][: at.column - 1] + _TAG.format(kind, number)
    if kind == "path":
        lines[at.line] = before + lines[at.line][at.column - 1 :]
    else:
        lines[at.line : at.end_line + 1] = [before + lines[at.end_line][at.end_column - 1 :]]
        if at.column == 1:
            lines.insert(at.line + 1, "")  # or a rule below the tag would make it a heading


def _insert_below(lines: list[str], closing_fence: int, tag: str) -> None:
    """Put a tag below a fenced block. Where it has a margin, a blank line could end the list that holds it."""
    margin = lines[closing_fence].rstrip().rstrip("`~")
    lines[closing_fence + 1 : closing_fence + 1] = [margin + tag] if margin else ["", tag, ""]


def with_evidence(page: ListedPage, html: str, to_root: str) -> str:
    """Replace the tags in a page's HTML with its evidence, and mark its pinned links.

    `to_root` leads from the page to the root of the site, and is empty or ends with a slash.
    """
    blocks, paths = [each.replace(SITE_ROOT, to_root) for each in page.blocks.values()], list(page.paths.values())

    def path(found: re.Match[str], *, is_in_link: bool = False) -> str:
        anchor = paths[int(found["number"])]
        return _marked(anchor, found["code"], None if is_in_link else _href(anchor.url))

    def piece(found: re.Match[str]) -> str:
        if found["code"]:
            return path(found)
        if attributes := found["attributes"]:
            text = re.sub(_PATH, lambda inner: path(inner, is_in_link=True), found["text"], flags=re.DOTALL)
            anchor = page.urls.get(unescape(href[2])) if (href := _HREF.search(attributes)) else None
            return _marked(anchor, text, attributes) if anchor else f"<a{attributes}>{text}</a>"
        url = unescape(found["coded"] or found["bare"] or "")
        return _marked(page.urls[url], found[0], _href(url)) if url in page.urls else found[0]

    html = _PIECE.sub(piece, html) if paths or page.urls else html
    html = _PARAGRAPH.sub(_lift_blocks, html) if blocks else html
    return _LEFT_OVER.sub(lambda tag: blocks[int(tag[2])] if tag[1] == "block" else "", html)


def _href(url: str | None) -> str | None:
    return url and f' href="{escape(url)}"'


def _marked(anchor: ShownAnchor, content: str, link: str | None) -> str:
    """Wrap an anchor in its status. `link` holds the attributes of its `a`, whose own classes and title stay."""
    title = f' title="{escape(anchor.title)}"'
    if anchor.fault:
        code, level = anchor.fault
        content = f"<a{link}>{content}</a>" if link else content
        return f'<span class="epi-flaw epi-{level}"{title}>{content}<span class="epi-tag">{code}</span></span>'
    own = f' class="epi-path epi-{anchor.status}"{title}'
    if link and re.search(r"\s(?:class|title)=", link):
        return f"<span{own}><a{link}>{content}</a></span>"
    return f"<a{own}{link}>{content}</a>" if link else f"<span{own}>{content}</span>"


def _lift_blocks(paragraph: re.Match[str]) -> str:
    """Split a paragraph around the tags of blocks, which cannot stand inside one."""
    parts = re.split(r"(<wbr epi-block-\d+>)", paragraph[1])
    if len(parts) == 1:
        return paragraph[0]
    return "".join(part if _BLOCK.match(part) else f"<p>{part}</p>" for part in parts if part.strip())
