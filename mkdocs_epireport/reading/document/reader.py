"""Reads one Markdown file into a document. A file that cannot be read becomes a document with a finding."""

import posixpath
import re

from mkdocs_epireport.git.trees import Entry, Tree, read_bytes
from mkdocs_epireport.model.citations import Quotation
from mkdocs_epireport.model.documents import Document, Field, Heading, Prose, Record, Source, Table
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, Vocabulary, kind_of
from mkdocs_epireport.reading.declared_sources import read_register
from mkdocs_epireport.reading.document.body import BodyReader, ParsedBody, Scope, Scopes
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.front_matter import Front, FrontReader
from mkdocs_epireport.reading.document.ids import ID_WORD, missing_id
from mkdocs_epireport.reading.document.inlines import Scanner
from mkdocs_epireport.reading.markdown import Block, TooDeep
from mkdocs_epireport.reading.slugs import Slugs
from mkdocs_epireport.reading.text import MAX_DEPTH, Text, salvage
from mkdocs_epireport.reading.yaml_tree import FrontMatter, find_front_matter, parse_mapping

_CONFLICT = re.compile(r"\n(?:<{7}(?: |\n)|>{7} \S+\n)")


def load_document(tree: Tree, path: str, entry: Entry, vocabulary: Vocabulary) -> Document:
    try:
        data = read_bytes(tree, path, entry)
    except Unreadable as error:
        return _unreadable(path, error.finding, None)
    return read_document(path, data, vocabulary)


def read_document(path: str, data: bytes, vocabulary: Vocabulary) -> Document:
    try:
        return _read(Text(path, data), vocabulary)
    except Unreadable as error:
        return _unreadable(path, error.finding, _ids_in(salvage(data)))


def _ids_in(text: str) -> frozenset[str]:
    """Collect the IDs that a text which cannot be read may have meant to declare."""
    source = [MAIN_SOURCE] if "source" in text.lower() else []
    return frozenset([*ID_WORD.findall(text), *source])


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _unreadable(path: str, finding: Finding, ids: frozenset[str] | None) -> Document:
    body = Prose("", (), "", Span(path))
    return Document(path, _stem(path), body, readable=False, findings=(finding,), unread_ids=ids)


def _read(text: Text, vocabulary: Vocabulary) -> Document:
    header = find_front_matter(text.content)
    offset = header.body_start if header else 0
    markdown = text.content[offset:]
    try:
        parsed = ParsedBody(markdown)
    except TooDeep as error:
        message = f"nested deeper than the limit of {MAX_DEPTH} levels"
        raise Unreadable(text.rest_of_line(offset + error.offset), message, "flatten the lists or quotes") from error
    _refuse_conflicts(text, offset, parsed.blocks)

    collector = Collector(vocabulary)
    front, unread_ids = _read_front(text, header, collector)
    own = _own_record(front) if front else None
    scanner = Scanner(markdown, text.locator(offset), collector)
    scopes = Scopes(scanner, Slugs(vocabulary.slug_style), own)
    body = BodyReader(scanner, scopes, parsed)
    body.read()
    if front and not front.has_id_key:
        unread_ids |= _check_missing_id(text, front, scopes)
    front = front or Front()

    items = [mark.item for mark in body.marks]
    headings = tuple(item for item in items if isinstance(item, Heading))
    tables = tuple(item for item in items if isinstance(item, Table) and item.kind != "plain")
    registered: list[Source] = [s for table in tables if table.kind == "register" for s in read_register(table)]
    written_title = front.fields["title"].value.plain if "title" in front.fields else ""
    first_heading = next((heading.text.plain for heading in headings if heading.level == 1), "")
    return Document(
        path=text.path,
        title=written_title or first_heading or _stem(text.path),
        body=Prose(markdown, tuple(body.marks), "", scanner.locate(0, len(markdown))),
        record_id=front.record_id,
        front=front.fields,
        front_data=front.data,
        headings=headings,
        fragments=scopes.slugs.fragments(),
        records=tuple(
            _record(scope, frozenset(front.misspelt if scope is own else ()))
            for scope in scopes.of_records
            if scope.annotates is None
        ),
        annotations=tuple((scope.annotates, scope.passage()) for scope in scopes.of_records if scope.annotates),
        sections=tuple(scope.passage() for scope in scopes.sections),
        sources=(*front.sources, *registered),
        statuses=tuple(status for scope in scopes.of_records for status in scope.statuses),
        statements=(*front.statements, *body.statements),
        tables=(*front.tables, *tables),
        front_tables=tuple(front.tables),
        references=tuple(collector.references),
        anchors=tuple(collector.anchors),
        possible_anchors=tuple(collector.possible_anchors),
        quotations=tuple(item for item in items if isinstance(item, Quotation)),
        excerpts=tuple(body.excerpts),
        searches=tuple(collector.searches),
        possible_quotations=tuple(collector.possible_quotations),
        skipped=tuple(collector.skipped),
        code_spans=frozenset(collector.code_spans),
        findings=tuple(collector.findings),
        unread_ids=unread_ids | body.unread_ids | scopes.malformed,
    )


def _check_missing_id(text: Text, front: Front, scopes: Scopes) -> set[str]:
    """Report a record file that has lost its `id`, and return the ID that it was meant to declare, if that is known."""
    collector, stem = scopes.scanner.collector, _stem(text.path)
    is_under_heading = any(scope.owner == stem for scope in scopes.of_records)
    is_source = any(source.id == stem for source in front.sources)
    name = stem if collector.vocabulary.is_id(stem) and not (is_under_heading or is_source) else None
    if name or len(front.record_keys) > 1:
        collector.findings.append(missing_id(text.rest_of_line(0), name, front.record_keys))
    return {name} if name else set()


def _own_record(front: Front) -> Scope | None:
    if front.record_id is None or front.id_node is None:
        return None
    fields = [found for key, found in front.fields.items() if key != "anchors"]
    at, id_at = front.id_node.at, front.id_node.written.at
    return Scope(front.record_id, at, id_at, fields=fields, statuses=[*front.statuses], formerly=[*front.formerly])


def _refuse_conflicts(text: Text, offset: int, blocks: list[Block]) -> None:
    """Raise Unreadable at a merge-conflict marker. One inside a block of code is taken for an example."""
    fences = ((offset + block.start, offset + block.end) for block in blocks if block.kind in ("fence", "code"))
    start = end = 0
    for marker in _CONFLICT.finditer(f"\n{text.content}\n"):
        while end <= marker.start():
            start, end = next(fences, (len(text.content) + 2,) * 2)
        if marker.start() < start:
            hint = "resolve the conflict, and remove the <<<<<<<, ======= and >>>>>>> lines"
            raise Unreadable(text.rest_of_line(marker.start()), "holds a merge-conflict marker", hint)


def _read_front(text: Text, header: FrontMatter | None, collector: Collector) -> tuple[Front | None, frozenset[str]]:
    """Read the front matter, which is None if it is broken. The IDs are those that it may have meant to declare."""
    if header is None:
        return Front(), frozenset()
    findings = collector.findings
    if not header.closed:
        at = text.rest_of_line(text.content.index("---"))
        findings.append(Finding("bad-front-matter", at, "the front matter has no end", "close it with a line of ---"))
        return None, _ids_in(header.yaml)
    try:
        nodes = parse_mapping(header.yaml, text.locator(header.start), findings)
    except Unreadable as error:
        findings.append(error.finding)
        return None, _ids_in(header.yaml)
    front = FrontReader(collector).read(nodes)
    if front.record_id is None and "id" in nodes:
        meant = [collector.vocabulary.as_id(str(nodes["id"].value)), *ID_WORD.findall(str(nodes["id"].data()))]
        return front, frozenset(filter(None, meant))
    return front, frozenset([MAIN_SOURCE] if "source" in front.misspelt else [])


def _record(scope: Scope, misspelt: frozenset[str]) -> Record:
    fields: dict[str, Field] = {}
    for found in scope.fields:
        if not (found.key in fields and fields[found.key].data):
            fields[found.key] = found
        else:  # said twice: the first is the field, and the other stays in the text
            scope.words.append(f"{found.label}: {found.value.plain}")
    label = fields.pop("label", None)
    status: dict[str, str] = {}
    remarks: dict[str, str] = {}
    for layer, value, _, _, remark in scope.statuses:
        if value and layer not in status:
            status[layer] = value
            if remark:
                remarks[layer] = remark
    name, written = (str(label.data), label.value) if label and label.data else (scope.label, None)
    return Record(
        scope.owner,
        kind_of(scope.owner),
        name,
        scope.at,
        status,
        fields,
        scope.passage(),
        scope.id_at,
        misspelt,
        label_text=written,
        remarks=remarks,
        former_ids=tuple(scope.formerly),
    )
