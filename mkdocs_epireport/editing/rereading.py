"""Adding to `REREAD.yaml`, whose comments and older commits stay."""

import json
import re
from collections.abc import Mapping

from mkdocs_epireport.editing.files import as_yaml
from mkdocs_epireport.editing.originals import original, with_quotes, yaml_keys
from mkdocs_epireport.editing.plan import Plan
from mkdocs_epireport.markdown.yaml_tree import Node
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.reading.layout import Layout

_HEADER = "# Delete a line once you have read the record against the new pin.\n"
_EMPTY = re.compile(r"^\{\s*\}\n?", re.MULTILINE)
_BRACES = re.compile(r"^\{", re.MULTILINE)


def list_for_rereading(layout: Layout, analysis: Analysis, due: Mapping[str, Mapping[str, str]]) -> Plan:
    """`due` gives, for each record or report, the commit of each source at which it was last read."""
    path = paths.join(analysis.folder, paths.REREAD)
    listed = yaml_keys(layout, path) if path in layout.files else {}
    lines = "".join(
        f"{_scalar(name)}: {_value(analysis, commits)}\n" for name, commits in sorted(due.items()) if name not in listed
    )
    if path not in layout.files:
        return Plan(new_files={path: _HEADER + lines} if lines else {})
    file = original(layout, path)
    edits = [edit for name in due if name in listed for edit in _add_sources(analysis, listed[name], due[name], file)]
    return Plan((*edits, _append(file, listed, lines)) if lines else tuple(edits))


def _append(file: Written, listed: Mapping[str, Node], lines: str) -> Edit:
    if empty := _EMPTY.search(file.text):
        return Edit(file.span(*empty.span()), lines)
    if _BRACES.search(file.text):
        raise CannotRun(f"{file.at.file} is in braces, so no file was changed: write one 'ID: commit' on each line")
    indent = " " * (min((_key_column(file, node) for node in listed.values()), default=0))
    opening = "" if file.text[-1:] in "\n" else "\n"
    return Edit(file.span(len(file.text), len(file.text)), opening + re.sub(r"(?m)^(?=.)", indent, lines))


def _key_column(file: Written, node: Node) -> int:
    line = file.text.split("\n")[node.at.line - 1]
    return len(line) - len(line.lstrip(" "))


def _add_sources(analysis: Analysis, node: Node, commits: Mapping[str, str], file: Written) -> list[Edit]:
    """A commit on its own is the main source's."""
    known = node.data() if isinstance(node.value, dict) else {MAIN_SOURCE: node.data()}
    assert isinstance(known, dict)
    if not (added := {source: commit for source, commit in commits.items() if source not in known}):
        return []
    at = node.written.at
    if isinstance(node.value, dict) and not node.written.text.startswith("{"):
        indent = " " * (at.column - 1)
        lines = "".join(f"{source}: {_scalar(commit)}\n{indent}" for source, commit in added.items())
        return [Edit(Span.point(at.file, at.line, at.column), lines)]
    return [Edit(with_quotes(file, at), _value(analysis, {key: str(value) for key, value in known.items()} | added))]


def _value(analysis: Analysis, commits: Mapping[str, str]) -> str:
    if list(analysis.sources) == [MAIN_SOURCE]:
        return _scalar(*commits.values())
    return "{" + ", ".join(f"{source}: {_scalar(commit)}" for source, commit in sorted(commits.items())) + "}"


def _scalar(text: str) -> str:
    is_plain = as_yaml({"a": text}) == f"a: {text}\n"
    return text if is_plain else json.dumps(text, ensure_ascii=False)
