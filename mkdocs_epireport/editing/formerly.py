"""Noting a record's old ID, in its front matter or under its heading."""

import re

from mkdocs_epireport.editing.originals import original, with_quotes, yaml_keys
from mkdocs_epireport.fixes.ids import whole_id
from mkdocs_epireport.fixes.written import within
from mkdocs_epireport.markdown.yaml_tree import Node
from mkdocs_epireport.model.documents import Document, FieldLines, Heading, Record
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import field_key
from mkdocs_epireport.reading.layout import Layout

# What reads the same after a line of text as after a heading. A table, a rule or indented code does not.
_MAY_FOLLOW_TEXT = re.compile(r"\s*$|[ \t]*\n| {0,3}(?:#+ |[-*+] |>|```|[*_`]*[^\W\d_].*+(?!\n *[-=|:]{2}))")


def formerly_edit(layout: Layout, document: Document, record: Record, new: str) -> Edit:
    """An ID that the record takes back is a former one no longer."""
    file = original(layout, document.path)
    if document.record_id != record.id:
        return _under_heading(file, document, record, new)
    keys = {field_key(key): node for key, node in yaml_keys(layout, document.path).items()}
    if (node := keys.get("formerly")) is None:
        return _after(file, keys["id"], f"formerly: [{record.id}]")
    if node.value and not record.formerly:
        remedy = "give that key another name, since the old ID is noted there"
        raise CannotRun(f"{node.at}: 'formerly' holds something other than IDs, so no file was changed: {remedy}")
    if taken_back := _taken_back(node.written, record, new):
        return taken_back
    if isinstance(node.value, list) and node.value:
        return _after(file, node.value[-1], record.id)
    at, kept = with_quotes(file, node.written.at), node.value if isinstance(node.value, str) else ""
    space = " " * (not within(file, at).text)
    return Edit(at, f"{space}[{', '.join(filter(None, (kept, record.id)))}]")


def _taken_back(value: Written, record: Record, new: str) -> Edit | None:
    found = re.search(whole_id(new), value.text)
    return found and Edit(value.span(*found.span()), record.id)


def _after(file: Written, node: Node, text: str) -> Edit:
    """The next entry of the mapping or the list that holds the node, be that in brackets or on lines."""
    at, lines = with_quotes(file, node.written.at), file.text.split("\n")
    line = lines[at.end_line - 1]
    if line[at.end_column - 1 :].lstrip().startswith((",", "]", "}")):
        return Edit(Span.point(at.file, at.end_line, at.end_column), f", {text}")
    opening = re.match(r"\s*(?:- +)?", lines[node.at.line - 1])
    return Edit(Span.point(at.file, at.end_line, len(line) + 1), f"\n{opening[0] if opening else ''}{text}")


def _under_heading(file: Written, document: Document, record: Record, new: str) -> Edit:
    if value := _formerly_line(document, record):
        written = within(file, value)
        ids = list(re.finditer("|".join(map(whole_id, record.formerly)), written.text)) if record.formerly else []
        end = ids[-1].end() + written.text.startswith("`", ids[-1].end()) if ids else 0
        addition = f", {record.id}" if ids else f" {record.id}"
        return _taken_back(written, record, new) or Edit(written.span(end, end), addition)
    at, lines = record.at, [*file.text.split("\n"), ""]
    gap = "" if _MAY_FOLLOW_TEXT.match("\n".join(lines[at.end_line : at.end_line + 2])) else "\n"
    end_of_heading = Span.point(at.file, at.end_line, len(lines[at.end_line - 1]) + 1)
    return Edit(end_of_heading, f"\n{' ' * (at.column - 1)}Formerly: {record.id}{gap}")


def _formerly_line(document: Document, record: Record) -> Span | None:
    for start, _, item in document.body.marks:
        if start >= record.text.start and isinstance(item, Heading):
            break
        if start >= record.text.start and isinstance(item, FieldLines):
            for field in item.fields:
                if field.key == "formerly":
                    return field.value.at
    return None
