"""A value of the front matter as one line of Markdown, with its IDs, links and paths."""

import re

from mkdocs_epireport.markdown.events import TooDeep
from mkdocs_epireport.markdown.parser import parse_inlines
from mkdocs_epireport.markdown.yaml_tree import Node
from mkdocs_epireport.model.documents import Mark, Prose
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.anchors import Context
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.inlines import PROSE, Scanner
from mkdocs_epireport.reading.document.unread import has_attribution

_FILE_LINK = re.compile(r"[^#:\n]*+(?<=\.md)#[\w-]+")


def read_value(node: Node, collector: Collector, *, formal: bool, context: Context = PROSE) -> Prose:
    """Of any depth."""

    def read(item: Node) -> Prose:
        return read_value(item, collector, formal=formal, context=context)

    if isinstance(node.value, str):
        return _read_scalar(node.value, node, collector, formal, context)
    if isinstance(node.value, list):
        return joined(list(map(read, node.value)), ", ", node.written.at)
    pairs = [joined([Prose(key, (), key, item.at), read(item)], ": ", item.at) for key, item in node.value.items()]
    return joined(pairs, "; ", node.written.at)


def _read_scalar(value: str, node: Node, collector: Collector, formal: bool, context: Context) -> Prose:
    text, at = squeeze(value), node.written.at
    is_id = collector.vocabulary.is_id(text)
    if is_id or _FILE_LINK.fullmatch(text):
        named, href = (text, None) if is_id else (None, text)
        return Prose(text, (Mark(0, len(text), collector.reference("id", named, href, at, formal=True)),), text, at)
    if "--" in value and has_attribution(value):
        message = "a quotation in front matter is not checked"
        collector.report("unread-evidence", at, message, "move it to the text below the front matter")
    try:
        inlines = parse_inlines(text, 0, len(text))
    except TooDeep:
        return Prose(text, (), text, at)
    return Scanner(text, node.locator(text), collector).prose(inlines, 0, len(text), formal=formal, context=context)


def joined(parts: list[Prose], separator: str, at: Span) -> Prose:
    marks, offset = [], 0
    for part in parts:
        marks += [Mark(start + offset, end + offset, item) for start, end, item in part.marks]
        offset += len(part.text) + len(separator)
    text, plain = (separator.join(part.text for part in parts), separator.join(part.plain for part in parts))
    return Prose(text, tuple(marks), plain, at)
