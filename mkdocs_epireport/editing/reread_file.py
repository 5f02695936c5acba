"""Editing `REREAD.yaml`, whose comments and other lines stay as they are."""

import json
import re
from collections.abc import Mapping

from mkdocs_epireport.editing.plan import Plan, edited, original
from mkdocs_epireport.editing.yaml_files import as_yaml, with_quotes, yaml_keys
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.reread_list import NO_ENTRY, lines_in
from mkdocs_epireport.reading.yaml_tree import Node

_HEADER = "# Delete a line once you have read the record against the new pin.\n"
_REMEDY = "write one 'ID: commit' on each line"
_END_OF_DOCUMENT = re.compile(r"^\.\.\.(?!\S)", re.MULTILINE)
_BRACES = re.compile(r"^\{", re.MULTILINE)


def with_lines(layout: Layout, unit: Unit, lines: Mapping[str, Mapping[str, str]]) -> Plan:
    """Plan the edits after which `REREAD.yaml` has these lines. The file goes when nothing of the author's is left.

    `lines` gives, for each record or report, the commit of each source at which it was last read.
    """
    path = paths.join(unit.folder, paths.REREAD)
    present = {line.name: line.commits for line in unit.reread}
    if lines == present:
        return Plan()
    nodes = yaml_keys(layout, path) if present else {}
    added = "".join(f"{_scalar(name)}: {_value(unit, lines[name])}\n" for name in sorted(lines.keys() - nodes.keys()))
    if path not in layout.files:
        return Plan(new_files={path: _HEADER + added})
    file = original(layout, path)
    if nodes and _BRACES.search(file.text):
        raise CannotRun(f"{path} is in braces, so no file was changed: {_REMEDY}")
    edits = []
    for name, commits in present.items():
        if name not in lines:
            edits.append(_removal(file, nodes[name]))
        elif lines[name] != commits:
            edits += _source_edits(unit, nodes[name], commits, lines[name], file)
    if added:
        edits += _addition(file, nodes, added)
    rest = edited(file.text.encode(), edits).decode()
    if lines_in(path, rest.encode()) != lines:
        remedy = f"{_REMEDY}, with no alias, and end the lines with LF or CRLF"
        raise CannotRun(f"an edit of {path} would alter its other entries, so no file was changed: {remedy}")
    return Plan(tuple(edits)) if rest.replace(_HEADER, "").strip() else Plan(deleted=(path,))


def _removal(file: Written, node: Node) -> Edit:
    """Remove the lines of a key and its value."""
    last = node
    while isinstance(last.value, dict) and not last.written.text.startswith("{"):
        last = list(last.value.values())[-1]
    end = min((last.written.at.end_line + 1, 1), (file.at.end_line, file.at.end_column))
    return Edit(Span(node.at.file, node.at.line, 1, *end), "")


def _addition(file: Written, nodes: Mapping[str, Node], lines: str) -> list[Edit]:
    """Return the edit that adds lines after the last entry, or in place of the `null` of an empty list."""
    text, edits, end = file.text, [], len(file.text)
    if not nodes:
        for sign in NO_ENTRY.finditer(text):
            stop = sign.end() + 1 if text.startswith("\n", sign.end()) else sign.end()
            edits.append(Edit(file.span(sign.start(), stop), ""))
    elif found := _END_OF_DOCUMENT.search(text):
        end = found.start()
    indent = " " * min((_key_column(file, node) for node in nodes.values()), default=0)
    opening = "" if end == 0 or text[end - 1] == "\n" else "\n"
    return [*edits, Edit(file.span(end, end), opening + re.sub(r"(?m)^(?=.)", indent, lines))]


def _key_column(file: Written, node: Node) -> int:
    line = file.text.split("\n")[node.at.line - 1]
    return len(line) - len(line.lstrip(" "))


def _source_edits(unit: Unit, node: Node, old: Mapping[str, str], new: Mapping[str, str], file: Written) -> list[Edit]:
    """Return the edits that add sources to a record's entry in `REREAD.yaml`, and remove others."""
    at = node.written.at
    if not isinstance(node.value, dict) or node.written.text.startswith("{"):
        return [Edit(with_quotes(file, at), _value(unit, new))]
    indent = " " * (at.column - 1)
    added = "".join(f"{indent}{source}: {_scalar(commit)}\n" for source, commit in new.items() if source not in old)
    removals = [_removal(file, each) for source, each in node.value.items() if source not in new]
    return [Edit(Span.point(at.file, at.line), added), *removals]


def _value(unit: Unit, commits: Mapping[str, str]) -> str:
    """Write the value of a line: one commit or, if the analysis has several sources, the commit of each."""
    if {*unit.sources, *commits} == {MAIN_SOURCE}:
        return _scalar(*commits.values())
    return "{" + ", ".join(f"{source}: {_scalar(commit)}" for source, commit in sorted(commits.items())) + "}"


def _scalar(text: str) -> str:
    """Write text as a YAML scalar, in quotes only where it needs them."""
    is_plain = as_yaml({"a": text}) == f"a: {text}\n"
    return text if is_plain else json.dumps(text, ensure_ascii=False)
