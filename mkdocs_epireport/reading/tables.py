"""Tables: every cell is read, and the rows of a recognised one must fit its header."""

import re

from mkdocs_epireport.findings import Finding, Position
from mkdocs_epireport.model import Prose, Row, Table
from mkdocs_epireport.reading.blocks import Block
from mkdocs_epireport.reading.columns import column_keys, holds_evidence, table_kind
from mkdocs_epireport.reading.inlines import Scanner, plain_text
from mkdocs_epireport.vocabulary import MAIN_SOURCE
from mkdocs_epireport.wording import count, squeeze

_PIPE = re.compile(r"(?<!\\)\|")
_SOURCE = re.compile(r"\bSRC-\d+\b")
_HEADER_AND_RULE = re.compile(r"(\|[^\n]+)\n[ \t]*(\|[-:| \t]+)(?:\n|$)")


def read_table(block: Block, scanner: Scanner, findings: list[Finding]) -> Table:
    head, *body = block.children
    titles = [plain_text(cell.inlines) for cell in head.children]
    kind = table_kind(titles)
    keys = column_keys(kind, titles)
    headers = [scanner.prose(cell.inlines, cell.start, cell.end, formal=False) for cell in head.children]
    sources = [_source_in(title, MAIN_SOURCE) if holds_evidence(title) else None for title in titles]
    rows = []
    for row in body:
        written = scanner.text[row.start : row.end].strip()
        at = scanner.position(row.start)
        if kind != "plain" and (found := len(_cells(written))) != len(keys):
            findings.append(_misfit(at, "this row", found, len(keys), scanner.harvest.record))
            rows.append(Row({"text": Prose(written, (), squeeze(written), at)}, at, broken=True))
            continue
        own = _source_in(plain_text(row.children[0].inlines), "") if kind == "register" else ""
        formal = kind in ("ledger", "comparison")
        cells = [
            scanner.prose(cell.inlines, cell.start, cell.end, formal=formal, evidence=source and (own or source))
            for cell, source in zip(row.children, sources, strict=True)
        ]
        rows.append(Row(dict(zip(keys, cells, strict=True)), at))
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
    return _misfit(at, "the row of dashes", len(_cells(found[2].strip())), len(headers), scanner.harvest.record)


def _cells(row: str) -> list[str]:
    cells = _PIPE.split(row.removeprefix("|"))
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def _source_in(text: str, default: str) -> str:
    found = _SOURCE.search(text)
    return found[0] if found else default


def _misfit(at: Position, what: str, found: int, expected: int, record: str | None) -> Finding:
    hint = (
        "remove a cell, or write a pipe that is text as \\|, in code too"
        if found > expected
        else "add the missing cells, or end the table with a blank line"
    )
    return Finding("bad-table", at, f"{what} has {count(found, 'cell')} and its header {expected}", hint, record)
