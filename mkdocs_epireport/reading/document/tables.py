"""Tables: every cell is read, and the rows of a recognised one must fit its header."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mkdocs_epireport.markdown.blocks import Block, plain_text
from mkdocs_epireport.markdown.parser import parse_inlines
from mkdocs_epireport.model.documents import Prose, Row, Table
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import count, squeeze
from mkdocs_epireport.reading.document.anchors import Context
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.columns import column_keys, standing_in, table_kind
from mkdocs_epireport.reading.document.inlines import Scanner
from mkdocs_epireport.reading.document.rows import check_ids, subjects_in

PIPE = re.compile(r"(?<!\\)\|")
_SOURCE = re.compile(r"\bSRC-\d+\b")
_IN_BRACKETS = re.compile(r"\((SRC-\d+)\)")
_CODE_OR_PIPE = re.compile(r"\\.|`[^`]*+`|\|")
_HEADER_AND_RULE = re.compile(r"(\|[^\n]++)(?:\n[ \t]*+(\|[-:| \t]++)(?:\n|$))?")


def read_table(block: Block, scanner: Scanner) -> Table:
    head, *body = block.children
    titles = [plain_text(cell.inlines) for cell in head.children]
    kind, collector = table_kind(titles), scanner.collector
    keys, formal = column_keys(kind, titles), kind in ("ledger", "comparison")
    columns = [Context(_source_in(title), standing_in(title), is_whole=True) for title in titles]
    headers = [
        scanner.prose(cell.inlines, cell.start, cell.end, formal=False, context=Context(is_whole=True))
        for cell in head.children
    ]
    rows = []
    for row in body:
        written = scanner.text[row.start : row.end].rstrip()
        at, length = scanner.locate(row.start, row.start + len(written)), len(_cells(written.lstrip()))
        if kind != "plain" and length != len(keys):
            _report_misfit(at, "this row", length, len(keys), collector)
            rows.append(Row({"text": Prose(written, (), squeeze(written), at)}, at, broken=True))
            continue
        parts = row.children if length <= len(keys) else _split_again(row, scanner.text)
        with collector.crediting(subjects_in(parts[0].inlines, collector.vocabulary)):
            cells = [
                scanner.prose(cell.inlines, cell.start, cell.end, formal=formal, context=context)
                for cell, context in zip(parts, _contexts(parts, columns), strict=True)
            ]
        rows.append(Row(dict(zip(keys, cells, strict=True)), at))
        if formal:
            check_ids(rows[-1], collector)
    return Table(kind, dict(zip(keys, headers, strict=True)), tuple(rows), block.alignments)


def is_checked(headers: list[str]) -> bool:
    """Whether a table's rows mean something, or hold evidence."""
    return table_kind(headers) != "plain" or any(standing_in(header) == "evidence" for header in headers)


def check_loose_rows(block: Block, scanner: Scanner, *, follows_table: bool) -> bool:
    """Report a paragraph that was meant to be such a table or a part of one, and say whether it is."""
    found = _HEADER_AND_RULE.match(scanner.text, block.start, block.end)
    if found is None or len(cells := _cells(found[1].strip())) < 2:
        return False
    headers = [cell.strip(" *_`") for cell in cells]
    if found[2] and is_checked(headers):
        length = len(_cells(found[2].strip()))
        _report_misfit(scanner.locate(*found.span(2)), "the row of dashes", length, len(cells), scanner.collector)
    elif follows_table and not found[2]:
        if found[1].strip("|-: \t"):  # a lost row of dashes is reported with its header
            message = "this row is cut off from the table above, so it is not read"
            scanner.collector.report("bad-table", scanner.locate(*found.span(1)), message, "remove the blank line")
    elif table_kind(headers) != "plain":
        message, hint = "this header has no row of dashes right below it", "add a row such as |---|---|"
        scanner.collector.report("bad-table", scanner.locate(*found.span(1)), message, hint)
    else:
        return False
    return True


def _cells(row: str) -> list[str]:
    cells = PIPE.split(row.removeprefix("|"))
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def _split_again(row: Block, text: str) -> list[Block]:
    """The parser drops surplus cells. As in MkDocs, a pipe in code is then text, and the last cell has the rest."""
    start, end = row.children[0].start, row.start + len(text[row.start : row.end].rstrip().removesuffix("|"))
    pipes = [found.start() for found in _CODE_OR_PIPE.finditer(text, start, end) if found[0] == "|"]
    edges = [start - 1, *[*pipes, *[end] * len(row.children)][: len(row.children) - 1], end]
    spans = [(min(before + 1, after), after) for before, after in pairwise(edges)]
    return [Block("cell", *span, parse_inlines(text, *span)) for span in spans]


def _source_in(text: str) -> str | None:
    """The one source that a text names, if it names just one."""
    named = set(_SOURCE.findall(text))
    return named.pop() if len(named) == 1 else None


def _contexts(cells: Sequence[Block], columns: list[Context]) -> list[Context]:
    """A cell of evidence has the source that its column names, or itself, or another cell as all that it says."""
    if all(column.standing == "sentence" for column in columns):
        return columns
    words = [plain_text(cell.inlines) for cell in cells]
    of_row = _source_in(" ".join(filter(_SOURCE.fullmatch, words))) or MAIN_SOURCE
    return [
        column
        if column.source or column.standing == "sentence"
        else column._replace(source=_source_in(" ".join(_IN_BRACKETS.findall(text))) or of_row)
        for column, text in zip(columns, words, strict=True)
    ]


def _report_misfit(at: Span, what: str, found: int, expected: int, collector: Collector) -> None:
    hint = (
        "remove a cell, or write a pipe that is text as \\|, in code too"
        if found > expected
        else "add the missing cells, or end the table with a blank line"
    )
    collector.report("bad-table", at, f"{what} has {count(found, 'cell')} and its header {expected}", hint)
