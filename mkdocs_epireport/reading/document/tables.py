"""Reads tables. Every cell is scanned, and the rows of a table of a known kind must fit its header."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise, repeat

from mkdocs_epireport.model.citations import Standing
from mkdocs_epireport.model.documents import Prose, Row, Table, TableKind
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.vocabulary import LEDGER, MAIN_SOURCE, SOURCE, Vocabulary, field_key, kind_of
from mkdocs_epireport.model.wording import count, squeeze
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.ids import ID_WORD, is_mention, is_nearly_id, malformed_id
from mkdocs_epireport.reading.document.inlines import Context, Scanner
from mkdocs_epireport.reading.markdown import Block, Inline, parse_inlines, plain_text

_COMPARISON = {
    "claim": "claim id",
    "operation": "claimed",
    "source": "(?:claim )?source",
    "design-support": "doctrine|design",
    "routes": r"(?:implemented )?routes?(?: id(?:s|\(s\))?)?|implemented",
    "observed-support": "observed",
    "causal-support": "causal",
    "conclusion": "supported|conclusion",
    "mismatch": "mismatch",
}
_WORDINGS: dict[TableKind, dict[str, str]] = {
    "ledger": {key: column.wording for key, column in LEDGER.items()},
    "comparison": _COMPARISON,
    "inventory": {"object": "object id"},
}
_FIRST_HEADERS: dict[str, TableKind] = {
    "route id": "ledger",
    "claim id": "comparison",
    "object id": "inventory",
    "source id": "register",
}
_EVIDENCE = re.compile("source path|evidence|anchor", re.IGNORECASE)
_LACKING = re.compile(
    r"evidence[ -](?:limit|gap|that would|that could|that is (?:missing|lacking)|needed|required|missing|lack|not "
    r"|to |still|wanted|absent)|(?:missing|lacking|needed|required|absent|unavailable|\bno|(?:limits?|lack) of"
    r"|gaps? in) (?:the )?evidence",
    re.IGNORECASE,
)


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
        with collector.also_backing(subjects_in(parts[0].inlines, collector.vocabulary)):
            cells = [
                scanner.prose(cell.inlines, cell.start, cell.end, formal=formal, context=context)
                for cell, context in zip(parts, _contexts(parts, columns), strict=True)
            ]
        rows.append(Row(dict(zip(keys, cells, strict=True)), at))
        if formal:
            check_ids(rows[-1], collector)
    return Table(kind, dict(zip(keys, headers, strict=True)), tuple(rows), block.alignments)


def _cells(row: str) -> list[str]:
    cells = PIPE.split(row.removeprefix("|"))
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def _split_again(row: Block, text: str) -> list[Block]:
    """Split a row whose surplus cells the parser dropped. As in MkDocs, a pipe in code is text.

    The last cell gets the rest of the row.
    """
    start, end = row.children[0].start, row.start + len(text[row.start : row.end].rstrip().removesuffix("|"))
    pipes = [found.start() for found in _CODE_OR_PIPE.finditer(text, start, end) if found[0] == "|"]
    needed = len(row.children) - 1
    edges = [start - 1, *islice(chain(pipes, repeat(end)), needed), end]
    spans = [(min(before + 1, after), after) for before, after in pairwise(edges)]
    return [Block("cell", *span, parse_inlines(text, *span)) for span in spans]


def _contexts(cells: Sequence[Block], columns: list[Context]) -> list[Context]:
    """Give each cell of evidence its source: the column's, one in brackets in the cell, or one that fills a cell."""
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


def _source_in(text: str) -> str | None:
    """Return the source that a text names, if it names just one."""
    named = set(_SOURCE.findall(text))
    return named.pop() if len(named) == 1 else None


def _report_misfit(at: Span, what: str, found: int, expected: int, collector: Collector) -> None:
    hint = (
        "remove a cell, or write a pipe that is text as \\|, in code too"
        if found > expected
        else "add the missing cells, or end the table with a blank line"
    )
    collector.report("bad-table", at, f"{what} has {count(found, 'cell')} and its header {expected}", hint)


def check_loose_rows(block: Block, scanner: Scanner, *, follows_table: bool) -> bool:
    """Report a paragraph that was meant to be a checked table or a part of one, and tell whether it is."""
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


def is_checked(headers: list[str]) -> bool:
    """Tell whether a table is of a kind that the format knows, or has a column of evidence."""
    return table_kind(headers) != "plain" or any(standing_in(header) == "evidence" for header in headers)


def table_kind(headers: Sequence[str]) -> TableKind:
    lowered = [header.lower() for header in headers]
    kind: TableKind = next((kind for first, kind in _FIRST_HEADERS.items() if lowered[0].startswith(first)), "plain")
    has_function = any(header.startswith(("route function", "function")) for header in lowered)
    return "plain" if kind == "ledger" and not has_function else kind


def known_columns(kind: TableKind) -> Collection[str]:
    return _WORDINGS.get(kind, {})


def column_keys(kind: TableKind, headers: Sequence[str]) -> list[str]:
    """Give each header a distinct key. A column that the format does not know keeps its own name."""
    wordings = _WORDINGS.get(kind, {})
    known = {headers.index(key): key for key in wordings if key in headers}
    # A header that is a whole wording comes before one that only starts like it.
    for matches in (re.fullmatch, re.match):
        for index, header in enumerate(headers):
            for key, wording in wordings.items():
                if index not in known and key not in known.values() and matches(wording, header, re.IGNORECASE):
                    known[index] = key
    keys: dict[str, None] = {}
    for index, header in enumerate(headers):
        key = known.get(index, field_key(header))
        is_taken = index not in known and (key in keys or key in known.values())
        keys[f"{key} ({index + 1})" if is_taken else key] = None
    return list(keys)


@lru_cache(maxsize=256)
def standing_in(header: str) -> Standing:
    """Tell from a column's header whether its paths are evidence, evidence that is lacking, or running text."""
    if _LACKING.search(header):
        return "lacking-evidence"
    return "evidence" if _EVIDENCE.search(header) else "sentence"


def subjects_in(inlines: Sequence[Inline], vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the records that a row's first cell names, by their IDs or by links to their headings."""
    written = list(filter(vocabulary.is_id, ID_WORD.findall(plain_text(inlines))))
    linked = (vocabulary.as_id(each.value.partition("#")[2]) for each in inlines if each.kind == "link")
    return (name for name in written or linked if name and kind_of(name) != SOURCE)


def check_ids(row: Row, collector: Collector) -> None:
    """Report the mistyped IDs in the cells that state relations, which would otherwise be lost unseen."""
    vocabulary = collector.vocabulary
    for key in row.cells.keys() & {"route", "routes", "claim", "claims", "object"}:
        cell = row.cells[key]
        near = [word for word in ID_WORD.findall(cell.plain) if is_nearly_id(word, vocabulary)]
        near = [word for word in near if not is_mention(word, vocabulary)]  # reported as an unknown ID
        if near and not any(reference.href and not reference.id for reference in cell.references):
            for word in near:
                start = cell.text.find(word)
                at = Written(cell.text, cell.at).span(start, start + len(word)) if start >= 0 else cell.at
                collector.findings.append(malformed_id(word, at, vocabulary, "links"))
