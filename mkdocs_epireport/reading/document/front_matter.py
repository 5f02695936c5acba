"""Reads the keys of a file's front matter into its record, sources, relations, anchors and tables."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from mkdocs_epireport.model.documents import (
    CodeSpan,
    Data,
    Field,
    Mark,
    Nested,
    Prose,
    Row,
    Source,
    Statement,
    Status,
    Table,
    TableKind,
)
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.vocabulary import (
    ACTS_ON,
    ASSESSED_AGAINST,
    CLAIM,
    FORMERLY,
    MAIN_SOURCE,
    PART_OF,
    ROUTE,
    SEARCHED,
    SUPERSEDED_BY,
    field_key,
    field_label,
    kind_of,
)
from mkdocs_epireport.model.wording import is_near_miss, shorten, squeeze
from mkdocs_epireport.reading.declared_sources import make_source
from mkdocs_epireport.reading.document.cited_paths import as_written, parse_citation, shifted
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.fields import read_status, status_layer
from mkdocs_epireport.reading.document.ids import is_nearly_id, malformed_id
from mkdocs_epireport.reading.document.inlines import PROSE, Context, Scanner
from mkdocs_epireport.reading.document.search_lines import UNREAD, read_search_value
from mkdocs_epireport.reading.document.tables import check_ids, column_keys, known_columns, standing_in
from mkdocs_epireport.reading.document.unread import has_attribution
from mkdocs_epireport.reading.markdown import TooDeep, parse_inlines
from mkdocs_epireport.reading.yaml_tree import Node, repeated_key

_FILE_LINK = re.compile(r"[^#:\n]*+(?<=\.md)#[\w-]+")
_PATH = re.compile(r"(?=[\w-]*+[./])(?!/)[\w./@+-]+(?:/|\.[A-Za-z]\w{0,11})")

RELATION_KEYS = {
    "claims": ASSESSED_AGAINST,
    "routes": ASSESSED_AGAINST,
    "absences": ASSESSED_AGAINST,
    "objects": ACTS_ON,
    PART_OF: PART_OF,
    SUPERSEDED_BY: SUPERSEDED_BY,
}
RECORD_KEYS = ("id", "label", "status", "anchors", *RELATION_KEYS)
SOURCE_KEYS = ("kind", "identity", "revision", "sha256")
# Reports have `anchors` too, and Material gives any page a `status` that is one word.
_KEYS_OF_RECORDS_ALONE = {"label", "ledger", "comparison", "identity", "revision", FORMERLY, *RELATION_KEYS}
_TEXT_KEYS = ("id", "label", "system", "type", "run-id", "reviewed-boundary")
# A value that only names records: by their IDs, however mistyped, or by their files.
_ONLY_NAMES = re.compile(r"(?:[\s,;]*+(?:and\b|(?i:none)\b|(?=\S*?(?:(?:[A-Z]{3}|abs)[-_]|\.md))\S++))*+\s*")
_SOURCE_PREFIX = re.compile(r"(SRC-\d+)[:,]?\s++(.+)")


@dataclass
class Front:
    """The record, sources and other values that were read from the front matter of one file."""

    record_id: str | None = None
    id_node: Node | None = None
    fields: dict[str, Field] = field(default_factory=dict)
    data: dict[str, Data] = field(default_factory=dict)  # of a report alone
    statuses: list[Status] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    formerly: list[Written] = field(default_factory=list)
    misspelt: set[str] = field(default_factory=set)
    has_id_key: bool = False
    record_keys: list[str] = field(default_factory=list)  # those of its keys that only records have


class FrontReader:
    """Reads the keys of one file's front matter, and reports those that are misspelt or of the wrong shape."""

    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.findings = collector.findings
        self.front = Front()

    def read(self, written: dict[str, Node]) -> Front:
        nodes = self._by_key(written)
        self._read_id(nodes)
        self.front.has_id_key = "id" in nodes
        self.front.record_keys = [key for key, node in nodes.items() if self._is_for_records_alone(key, node)]
        record_id = self.front.record_id
        self.collector.enter([record_id] if record_id else [], "")
        self._check_spelling(written, nodes)
        if record_id and record_id.startswith("SRC-"):
            self._read_source(record_id, nodes["id"]._replace(value=nodes))
        for key, node in nodes.items():
            if key in _TEXT_KEYS and not isinstance(node.value, str):
                self._wrong_shape(key, node, "text", f"put quotes around it: {key}: '…'")
            elif key == "source" and not record_id:
                self._read_source(MAIN_SOURCE, node)
            elif record_id and self._is_relation(record_id, key, node):
                self._read_relation(record_id, key, node)
            elif record_id and key == "status":
                self._read_statuses(node)
            elif record_id and (layer := status_layer(key)):
                self._read_statuses(node._replace(value={layer: node}))
            elif key == "anchors":
                self._read_anchors(node)
            elif key == FORMERLY and record_id and (former := self._former_ids(node)):
                self.front.formerly += former
            elif record_id and (table := read_front_table(key, node, nodes["id"], self.collector)):
                self.front.tables.append(table)
            elif key != "id":
                self.front.fields[key] = self._field(key, node)
        if not record_id:
            self.front.data = {name: _report_data(name, node) for name, node in written.items()}
        return self.front

    def _field(self, key: str, node: Node) -> Field:
        data = squeeze(node.value) if isinstance(node.value, str) else node.data()
        if key == SEARCHED:
            return Field(key, field_label(key), self._searches(node), data)
        value = _read_nested(node, self.collector, formal=self.front.record_id is not None and key != "label")
        nested = self._with_paths(value) if isinstance(node.value, dict) or node.depth > 1 else None
        return Field(key, field_label(key), _on_one_line(value, node.written.at), data, nested)

    def _with_paths(self, value: Nested) -> Nested:
        """Make a code span of each text that is only a path. It is no evidence, but links to the file if it exists."""
        if isinstance(value, dict):
            return {key: self._with_paths(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._with_paths, value))
        if value.marks or not _PATH.fullmatch(value.text):
            return value
        self.collector.code_spans.add(value.text)
        return value._replace(marks=(Mark(0, len(value.text), CodeSpan(value.text, None)),))

    def _by_key(self, written: dict[str, Node]) -> dict[str, Node]:
        nodes: dict[str, Node] = {}
        for name, node in written.items():
            key = field_key(name)
            if key in nodes:
                self.findings.append(repeated_key(name, node.at, nodes[key].at))
            nodes.setdefault(key, node)
        return nodes

    def _read_id(self, nodes: dict[str, Node]) -> None:
        node, vocabulary = nodes.get("id"), self.collector.vocabulary
        if node is None or not isinstance(node.value, str):
            return
        word = node.value.strip()
        if vocabulary.is_id(word):
            self.front.record_id, self.front.id_node = word, node
        elif is_nearly_id(word, vocabulary) or vocabulary.as_id(word) or len(nodes.keys() & RECORD_KEYS) > 1:
            self.findings.append(malformed_id(word, node.written.at, vocabulary))

    def _is_for_records_alone(self, key: str, node: Node) -> bool:
        if key == "status":
            return isinstance(node.value, dict)
        return key in _KEYS_OF_RECORDS_ALONE or key in self.collector.vocabulary.fields or bool(status_layer(key))

    def _check_spelling(self, written: dict[str, Node], nodes: dict[str, Node]) -> None:
        record_id = self.front.record_id
        known = ["source", "reviewed-boundary", "run-id", "system"]
        if record_id:
            known = [*RECORD_KEYS, *(SOURCE_KEYS if record_id.startswith("SRC-") else self.collector.vocabulary.fields)]
        for name, node in written.items():
            key = field_key(name)
            if key in RELATION_KEYS and "_" in name:
                meant: str | None = key
            elif key in known or len(key) < 4:
                continue
            else:
                meant = next((other for other in known if other not in nodes and _resembles(key, other)), None)
            if record_id and meant in RELATION_KEYS and not self._is_relation(record_id, meant, node):
                continue
            # On a report, `sources: [a, b]` and `systems: [c]` are the author's own keys.
            if meant and (record_id or isinstance(node.value, dict if meant == "source" else str)):
                self.front.misspelt.add(meant)
                message = f"'{shorten(name)}' is not a known key"
                self.findings.append(Finding("misspelt-key", node.at, message, f"write '{meant}'", record_id))

    def _wrong_shape(self, key: str, node: Node, shape: str, hint: str) -> None:
        self.front.misspelt.add(key)
        finding = Finding("bad-front-matter", node.at, f"'{key}' must be {shape}", hint, self.front.record_id)
        self.findings.append(finding)

    def _read_source(self, source_id: str, node: Node) -> None:
        keys = self._by_key(node.value) if isinstance(node.value, dict) else {}
        values = {key: keys[key].value for key in SOURCE_KEYS if key in keys}
        texts = {key: value.strip() for key, value in values.items() if isinstance(value, str)}
        if isinstance(node.value, dict) and len(texts) == len(values):
            revision_at = keys["revision"].written.at if "revision" in keys else None
            self.front.sources.append(make_source(source_id, node.at, revision_at, **texts))
        else:
            hint = "write two lines under it: 'identity: https://…' and 'revision: <the full commit>'"
            self._wrong_shape("source", node, "a mapping with identity and revision as text", hint)
            self.front.sources.append(Source(source_id, "git", "", "", node.at, disputed=True))

    def _items(self, key: str, node: Node, example: str) -> list[tuple[str, Node]]:
        """List the texts of a key that takes one value or a list, each with its node."""
        items = node.value if isinstance(node.value, list) else [node]
        texts = [(item.value.strip(), item) for item in items if isinstance(item.value, str)]
        if len(texts) < len(items):
            self._wrong_shape(key, node, "one value or a list of values", f"write {key}: [{example}]")
        return [(text, item) for text, item in texts if text]

    def _is_relation(self, record_id: str, key: str, node: Node) -> bool:
        """Tell whether a key links to records. Prose under `absences` is a field of the author's own."""
        if key != "absences":
            return key in RELATION_KEYS
        items = node.value if isinstance(node.value, list) else [node]
        are_links = all(isinstance(item.value, str) and _ONLY_NAMES.fullmatch(item.value) for item in items)
        return kind_of(record_id) == CLAIM and are_links

    def _read_relation(self, record_id: str, key: str, node: Node) -> None:
        for text, item in self._items(key, node, "ID, ID"):
            references = read_value(item, self.collector, formal=True).references
            if not references and text.lower() != "none":
                named, href = (None, text) if text.endswith(".md") else (text, None)
                references = [self.collector.reference("id", named, href, item.written.at, formal=True)]
            for reference in references:
                ends = (reference, record_id) if key == "claims" else (record_id, reference)
                self.front.statements.append(Statement(RELATION_KEYS[key], *ends))

    def _former_ids(self, node: Node) -> list[Written]:
        """Read `formerly`. Unless all its values are IDs it gives none, since the key may be the author's own."""
        items = node.value if isinstance(node.value, list) else [node]
        are_ids = all(isinstance(item.value, str) and self.collector.vocabulary.is_id(item.value) for item in items)
        return [Written(str(item.value), item.written.at) for item in items] if are_ids else []

    def _read_statuses(self, node: Node) -> None:
        layers = node.value if isinstance(node.value, dict) else {}
        texts = {layer: item for layer, item in layers.items() if isinstance(item.value, str)}
        if node.value and (not layers or len(texts) < len(layers)):
            self._wrong_shape("status", node, "a mapping of layers to values", "write status: {implementation: wired}")
        for layer, item in texts.items():
            self.front.statuses += read_status(
                layer, read_value(item, self.collector, formal=False), self.front.record_id
            )

    def _read_anchors(self, node: Node) -> None:
        cited = []
        for text, item in self._items("anchors", node, "src/a.py, 'src/b.py:10-14'"):
            prefixed = _SOURCE_PREFIX.fullmatch(text)
            place = (prefixed[2] if prefixed else text).strip("`")
            citation, parts = parse_citation(place, prefixed[1] if prefixed else None)
            parts = as_written(shifted(parts, text.rindex(place)), text, item.written.text)
            anchor = self.collector.anchor(citation, parts, item.written.at, item.written.text, "anchors-key")
            cited.append(Prose(text, (Mark(0, len(text), CodeSpan(text, anchor)),), text, anchor.at))
        if cited:
            self.front.fields["anchors"] = Field(
                "anchors", "Anchors", joined(cited, ", ", node.written.at), node.data()
            )

    def _searches(self, node: Node) -> Prose:
        if isinstance(node.value, list):
            return joined([self._searches(item) for item in node.value], " ", node.written.at)
        text = node.value.strip().replace("\n", " ") if isinstance(node.value, str) else ""
        search = read_search_value(Scanner(text, node.locator(text), self.collector)) if "`" in text else None
        if search is None and "`" in str(node.data()):
            self.collector.report("unread-evidence", node.at, *UNREAD)
        return search or read_value(node, self.collector, formal=False)


def _report_data(name: str, node: Node) -> Data:
    """Return a value of a report's front matter. A source's other keys are left out: `path` is its author's clone."""
    data = node.data()
    if field_key(name) == "source" and isinstance(data, dict):
        return {key: value for key, value in data.items() if field_key(key) in SOURCE_KEYS}
    return data


def _resembles(key: str, known: str) -> bool:
    return is_near_miss(key, known) or key.replace("-", "") == known.replace("-", "")


def read_value(node: Node, collector: Collector, *, formal: bool, context: Context = PROSE) -> Prose:
    """Read a YAML value of any depth as one line of prose, and collect its references and evidence."""
    return _on_one_line(_read_nested(node, collector, formal, context), node.written.at)


def _read_nested(node: Node, collector: Collector, formal: bool, context: Context = PROSE) -> Nested:
    if isinstance(node.value, str):
        return _read_scalar(node.value, node, collector, formal, context)
    if isinstance(node.value, list):
        return [_read_nested(item, collector, formal, context) for item in node.value]
    return {key: _read_nested(item, collector, formal, context) for key, item in node.value.items()}


def _on_one_line(value: Nested, at: Span) -> Prose:
    if isinstance(value, Prose):
        return value
    if isinstance(value, list):
        return joined([_on_one_line(item, at) for item in value], ", ", at)
    pairs = [joined([Prose(key, (), key, at), _on_one_line(item, at)], ": ", at) for key, item in value.items()]
    return joined(pairs, "; ", at)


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
    """Join pieces of prose into one, with their marks."""
    marks, offset = [], 0
    for part in parts:
        marks += [Mark(start + offset, end + offset, item) for start, end, item in part.marks]
        offset += len(part.text) + len(separator)
    text, plain = (separator.join(part.text for part in parts), separator.join(part.plain for part in parts))
    return Prose(text, tuple(marks), plain, at)


class _TableKey(NamedTuple):
    """A key under which a record file may give its rows of a table."""

    kind: TableKind
    subject: str  # the column that the record itself fills
    usual_keys: frozenset[str]  # a row has one of these keys, unlike a field of the author's own


_TABLE_KEYS = {
    (ROUTE, "ledger"): _TableKey("ledger", "route", frozenset(("function", "status", "object", "claims", "mismatch"))),
    (CLAIM, "comparison"): _TableKey("comparison", "claim", frozenset(("routes", "conclusion", "mismatch"))),
}


def read_front_table(key: str, node: Node, id_node: Node, collector: Collector) -> Table | None:
    """Read a route's `ledger` or a claim's `comparison`. None for any other key, or a value of another shape."""
    form = _TABLE_KEYS.get((kind_of(str(id_node.value).strip()), key))
    items = node.value if isinstance(node.value, list) else [node]
    rows = [_by_column(form, item.value) for item in items if form and isinstance(item.value, dict)]
    if form is None or not rows or len(rows) < len(items) or any(form.usual_keys.isdisjoint(row) for row in rows):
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


def _by_column(form: _TableKey, values: dict[str, Node]) -> dict[str, tuple[str, Node]]:
    """Map each column of a row to the key that names it and to its value."""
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


def _check_spelling(form: _TableKey, row: dict[str, tuple[str, Node]], collector: Collector) -> None:
    for column, (name, value) in row.items():
        if column not in known_columns(form.kind):
            for meant in (known for known in form.usual_keys - row.keys() if is_near_miss(column, known)):
                collector.report("misspelt-key", value.at, f"'{shorten(name)}' is not a known key", f"write '{meant}'")
