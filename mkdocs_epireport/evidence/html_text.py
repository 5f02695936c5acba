"""What a reader sees of a saved HTML page. Each pattern takes linear time, also on a page that is cut off."""

import html
import re

_ATTRIBUTES = r"""(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>=]++|=)*+"""
_BLOCKS = (
    "address|article|aside|blockquote|br|caption|dd|details|div|dl|dt|figcaption|figure|footer|h[1-6]|header|hr|li|"
    "main|nav|ol|p|pre|section|summary|table|td|th|title|tr|ul"
)
_UNSHOWN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|template)(?![\w-]).*?(?:</\1\s*+>|\Z)", re.DOTALL | re.IGNORECASE
)
_FORMULA_SOURCE = re.compile(r"<(annotation(?:-xml)?)(?![\w-]).*?(?:</\1\s*+>|\Z)", re.DOTALL)
_TAG = re.compile(rf"<[/!?]?[A-Za-z]{_ATTRIBUTES}>?")
_BLOCK_TAG = re.compile(rf"<(?=/?(?:{_BLOCKS})[\s/>])", re.IGNORECASE)
_ID = re.compile(r"""\s(?:(id)|name)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))|"[^"]*+"|'[^']*+'""", re.IGNORECASE)
_HTML_START = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\u2060-\u2064]")
_DROPPED_LINE = "\0"


def is_html(name: str, text: str) -> bool:
    return name.lower().endswith((".html", ".htm", ".xhtml")) or _HTML_START.search(text, 0, 1024) is not None


def visible_text(page: str) -> str:
    """As a browser lays it out: blocks stand apart, and soft hyphens and the TeX beside a formula are not shown."""
    return _INVISIBLE.sub("", without_tags(_BLOCK_TAG.sub(" <", _FORMULA_SOURCE.sub(_keep_lines, page))))


def without_tags(page: str) -> str:
    """With its entities read, and its words on the lines on which they stood, or as near as they can be."""
    text = _TAG.sub(_keep_lines, _UNSHOWN.sub(_keep_lines, page))
    # A line break within a tag is no space, so it is counted at the end of the line.
    text = re.sub(rf"{_DROPPED_LINE}.*+", _break_at_end, text)
    return html.unescape(re.sub(r"&#\d{8,}+;?", "\ufffd", text))


def element_ids(page: str) -> set[str]:
    """What a URL's fragment can name: an `id`, or the `name` of an `<a>`."""
    tags = (tag for tag in _TAG.findall(_UNSHOWN.sub("", page)) if "=" in tag)
    return {
        html.unescape(value)
        for tag in tags
        for is_id, *values in _ID.findall(tag)
        if (value := "".join(values)) and (is_id or tag[:3].lower().rstrip() == "<a")
    }


def _keep_lines(dropped: re.Match[str]) -> str:
    return _DROPPED_LINE * dropped[0].count("\n")


def _break_at_end(rest: re.Match[str]) -> str:
    return rest[0].replace(_DROPPED_LINE, "") + "\n" * rest[0].count(_DROPPED_LINE)
