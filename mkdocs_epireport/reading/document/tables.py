"""Tables: every cell is read, and the rows of a recognised one must fit its header."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mkdocs_epireport.markdown.blocks import Block, parse_inlines
from mkdocs_epireport.model.documents import Prose, Row, Table
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import count, squeeze
from mkdocs_epireport.reading.document.columns import column_keys, holds_evidence, table_kind
from mkdocs_epireport.reading.document.headings import is_nearly_id, malformed_id
from mkdocs_epireport.reading.document.inlines import ID_WORD, Collector, Scanner, plain_text

_PIPE = re.compile(r"(?<!\\)\|")
_SOURCE = re.compile(r"\bSRC-\d+\b")
_IN_BRACKETS = re.compile(r"\((SRC-\d+)\)")
_CODE_OR_PIPE = re.compile(r"\\.|`[^`]*`|\|")
_HEADER_AND_RULE = re.compile(r"(\|[^\n]+)\n[ \t]*(\|[-:| \t]+)(?:\n|$)")


def read_table(block: Block, scanner: Scanner, findings: list[Finding]) -> Table:
    head, *body = block.children
    titles = [plain_text(cell.inlines) for cell in head.children]
    kind = table_kind(titles)
    keys = column_keys(kind, titles)
    headers = [scanner.prose(cell.inlines, cell.start, cell.end, formal=False) for cell in head.children]
    sources = [_source_in(title) if holds_evidence(title) else None for title in titles]
    rows = []
    for row in body:
        written = scanner.text[row.start : row.end].strip()
        at = scanner.position(row.start)
        if kind != "plain" and (found := len(_cells(written))) != len(keys):
            findings.append(_misfit(at, "this row", found, len(keys), scanner.collector.record))
            rows.append(Row({"text": Prose(written, (), squeeze(written), at)}, at, broken=True))
            continue
        parts = (
            row.children if kind != "plain" or len(_cells(written)) <= len(keys) else _split_again(row, scanner.text)
        )
        formal = kind in ("ledger", "comparison")
        cells = [
            scanner.prose(cell.inlines, cell.start, cell.end, formal=formal, evidence=evidence)
            for cell, evidence in zip(parts, _sources_of(parts, sources), strict=True)
        ]
        rows.append(Row(dict(zip(keys, cells, strict=True)), at))
        findings += malformed_ids(rows[-1], scanner.collector) if formal else ()
    return Table(kind, dict(zip(keys, headers, strict=True)), tuple(rows), block.alignments)


def check_failed_table(block: Block, scanner: Scanner) -> Finding | None:
    """A rule that does not fit its header turns the whole table into a paragraph."""
    found = _HEADER_AND_RULE.match(scanner.text, block.start, block.end)
    if found is None:
        return None
    headers = [cell.strip(" *_`") for cell in _cells(found[1].strip())]
    if table_kind(headers) == "plain":
        return None
    at = scanner.position(found.start(2))
    return _misfit(at, "the row of dashes", len(_cells(found[2].strip())), len(headers), scanner.collector.record)


def _cells(row: str) -> list[str]:
    cells = _PIPE.split(row.removeprefix("|"))
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def _split_again(row: Block, text: str) -> list[Block]:
    """The parser drops surplus cells. As in MkDocs, a pipe in code is then text, and the last cell has the rest."""
    start, end = row.children[0].start, row.start + len(text[row.start : row.end].rstrip().removesuffix("|"))
    pipes = [found.start() for found in _CODE_OR_PIPE.finditer(text, start, end) if found[0] == "|"]
    edges = [start - 1, *[*pipes, *[end] * len(row.children)][: len(row.children) - 1], end]
    spans = [(min(before + 1, after), after) for before, after in pairwise(edges)]
    return [Block("cell", *span, parse_inlines(text, *span)) for span in spans]


def _source_in(text: str) -> str:
    """The one source that a text names, if it names just one."""
    named = set(_SOURCE.findall(text))
    return named.pop() if len(named) == 1 else ""


def _sources_of(cells: list[Block], columns: list[str | None]) -> list[str | None]:
    """For each cell of evidence: the source that its column names, or itself, or another cell as all that it says."""
    if all(column is None for column in columns):
        return columns
    words = [plain_text(cell.inlines) for cell in cells]
    of_row = _source_in(" ".join(filter(_SOURCE.fullmatch, words))) or MAIN_SOURCE
    return [
        None if column is None else column or _source_in(" ".join(_IN_BRACKETS.findall(text))) or of_row
        for column, text in zip(columns, words, strict=True)
    ]


def malformed_ids(row: Row, collector: Collector) -> Iterator[Finding]:
    """Where a cell states a relation, a mistyped ID would drop it unseen."""
    for key in ("route", "routes", "claim", "claims", "object"):
        for word in ID_WORD.findall(row.plain(key)):
            if is_nearly_id(word, collector.vocabulary) and not any(
                ref.href and not ref.id for ref in row.references(key)
            ):
                yield malformed_id(word, row.cells[key].at, collector.vocabulary, "links")


def _misfit(at: Span, what: str, found: int, expected: int, record: str | None) -> Finding:
    hint = (
        "remove a cell, or write a pipe that is text as \\|, in code too"
        if found > expected
        else "add the missing cells, or end the table with a blank line"
    )
    return Finding("bad-table", at, f"{what} has {count(found, 'cell')} and its header {expected}", hint, record)
