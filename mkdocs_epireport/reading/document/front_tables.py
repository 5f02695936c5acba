"""A route's ledger entries and a claim's comparison row, written in its front matter."""

from typing import NamedTuple

from mkdocs_epireport.markdown.yaml_tree import Node
from mkdocs_epireport.model.documents import Prose, Row, Table, TableKind
from mkdocs_epireport.model.vocabulary import CLAIM, MAIN_SOURCE, ROUTE, field_key, field_label, kind_of
from mkdocs_epireport.model.wording import is_near_miss, shorten
from mkdocs_epireport.reading.document.anchors import Context
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.columns import column_keys, known_columns, standing_in
from mkdocs_epireport.reading.document.front_values import read_value
from mkdocs_epireport.reading.document.rows import check_ids


class _Form(NamedTuple):
    kind: TableKind
    subject: str  # the column that the record itself fills
    telling: frozenset[str]  # a row has one of these keys, unlike a field of the author's own


_FORMS = {
    (ROUTE, "ledger"): _Form("ledger", "route", frozenset(("function", "status", "object", "claims", "mismatch"))),
    (CLAIM, "comparison"): _Form("comparison", "claim", frozenset(("routes", "conclusion", "mismatch"))),
}


def read_front_table(key: str, node: Node, id_node: Node, collector: Collector) -> Table | None:
    """None for any other key, and for a value of another shape."""
    form = _FORMS.get((kind_of(str(id_node.value).strip()), key))
    items = node.value if isinstance(node.value, list) else [node]
    rows = [_by_column(form, item.value) for item in items if form and isinstance(item.value, dict)]
    if form is None or not rows or len(rows) < len(items) or any(form.telling.isdisjoint(row) for row in rows):
        return None
    headers = {column: _header(name, value) for row in rows for column, (name, value) in row.items()}
    read = []
    for item, row in zip(items, rows, strict=True):
        _check_spelling(form, row, collector)
        # A key with no value is a question that is not answered yet.
        if cells := {column: _cell(name, value, collector) for column, (name, value) in row.items() if value.value}:
            read.append(Row({form.subject: read_value(id_node, collector, formal=False)} | cells, item.at))
            check_ids(read[-1], collector)
    return Table(form.kind, headers, tuple(read))


def _by_column(form: _Form, values: dict[str, Node]) -> dict[str, tuple[str, Node]]:
    known = known_columns(form.kind)
    headers = [field_key(name) if field_key(name) in known else name.replace("-", " ") for name in values]
    # The record's own column is taken, so that no key can stand in for it.
    columns = column_keys(form.kind, [f"{form.subject} id", *headers])[1:]
    return dict(zip(columns, values.items(), strict=True))


def _header(name: str, value: Node) -> Prose:
    title = field_label(name)
    return Prose(title, (), title, value.at)


def _cell(name: str, value: Node, collector: Collector) -> Prose:
    standing = standing_in(name)
    context = Context(None if standing == "sentence" else MAIN_SOURCE, standing, is_whole=True)
    return read_value(value, collector, formal=True, context=context)


def _check_spelling(form: _Form, row: dict[str, tuple[str, Node]], collector: Collector) -> None:
    for column, (name, value) in row.items():
        if column not in known_columns(form.kind):
            for meant in (known for known in form.telling - row.keys() if is_near_miss(column, known)):
                collector.report("misspelt-key", value.at, f"'{shorten(name)}' is not a known key", f"write '{meant}'")
