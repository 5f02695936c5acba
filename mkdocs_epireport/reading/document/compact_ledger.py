"""Reads ledger entries that are written as `Label: value` lines."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mkdocs_epireport.model.documents import Prose, Row
from mkdocs_epireport.model.vocabulary import LEDGER, MAIN_SOURCE, field_key
from mkdocs_epireport.reading.document.inlines import Context, Scanner
from mkdocs_epireport.reading.document.tables import check_ids, standing_in, subjects_in
from mkdocs_epireport.reading.markdown import Block, line_starts, matches_in_text

_WORDINGS = {key: column.wording.replace(" ", r"\s+") for key, column in LEDGER.items()}
_KEYS = list(_WORDINGS)
_ANY = "|".join(rf"(?:{wording})(?:\(s\))?" for wording in _WORDINGS.values())
_ONE = re.compile("|".join(rf"({wording})\b" for wording in _WORDINGS.values()), re.IGNORECASE)
_JOINER = r"(?:\s*+[;,/]\s*+(?:and\s++)?|\s++and\s++)"
_LABELS = re.compile(rf"[*_]{{0,3}}((?:{_ANY})(?:{_JOINER}(?:{_ANY})){{0,16}})[*_]*:(?!//|:)[*_]*", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"[*_]*([A-Z][A-Za-z /;,()-]{1,160}?)[*_]*:[*_]*(?=\s|$)")
_OPENING = re.compile(r"[*_]*route\s+id(?:s|\(s\))?[*_]*:(?!//|:)", re.IGNORECASE)
# Where a label may stand within a line. A formatter that joins lines leaves only its capital to tell it by.
_WITHIN = re.compile(r"(?<=[.;|]) ++| (?=[*_]{0,3}[A-Z])")
_MAY_OPEN = re.compile(r"[Ii][Dd](?:[Ss]|\([Ss]\))?[*_]{0,3}:")


class _Label(NamedTuple):
    start: int
    end: int
    keys: list[str]


def entry_blocks(text: str, blocks: Sequence[Block], first: int) -> list[Block]:
    """Return the blocks of the entry that opens at `blocks[first]`, if any: a paragraph, or list items."""
    if not _OPENING.match(text, blocks[first].start):
        return []
    entry = [blocks[first]]
    for index in range(first + 1, len(blocks)):
        block = blocks[index]
        is_item = block.kind == "paragraph" and block.item is not None
        adjoins = text.count("\n", entry[-1].end, block.start) == 1
        labelled = _LABELS.match(text, block.start) or (adjoins and _OTHER_LABEL.match(text, block.start))
        if not (is_item and labelled) or _OPENING.match(text, block.start):
            break
        entry.append(block)
    has_more = len(entry) > 1 or len(_labels(text, entry[0], set())) > 1
    return entry if has_more else []


def split_entries(scanner: Scanner, block: Block) -> list[Block]:
    """Split a paragraph into one block for each entry, in case the blank lines between them are missing."""
    text = scanner.text
    if block.kind != "paragraph" or text.find(":", block.start, block.end) < 0:
        return [block]
    if not _MAY_OPEN.search(text, block.start, block.end):
        return [block]
    within = _starts_within(text, block) if _OPENING.match(text, block.start) else []
    places = [*line_starts(text, block), *(start for start in within if _is_capital(text, start))]
    starts = sorted({start for start in places if start == block.start or _OPENING.match(text, start)})
    if len(starts) == 1:
        return [block]
    ends = [start + len(text[start:end].rstrip()) for start, end in pairwise([*starts, block.end])]
    return [
        Block("paragraph", start, end, list(scanner.clip(block.inlines, start, end)))
        for start, end in zip(starts, ends, strict=True)
    ]


def read_entry(blocks: Sequence[Block], scanner: Scanner) -> Row:
    seen: set[str] = set()
    values = []
    for block in blocks:
        labels = _labels(scanner.text, block, seen)
        for label, end in zip(labels, [*(label.start for label in labels[1:]), block.end], strict=False):
            written = scanner.text[label.end : end].rstrip().rstrip(";|")
            values.append(
                (label.keys, scanner.clip(block.inlines, label.end, end), label.end, label.end + len(written))
            )
    cells: dict[str, Prose] = {}
    routes = next((inlines for keys, inlines, _, _ in values if "route" in keys), ())
    with scanner.collector.also_backing(subjects_in(routes, scanner.collector.vocabulary)):
        for keys, inlines, start, end in values:
            standing = standing_in(" ".join(keys))
            context = Context(None if standing == "sentence" else MAIN_SOURCE, standing, is_whole=True)
            cells |= dict.fromkeys(keys, scanner.prose(inlines, start, end, formal=True, context=context))
    row = Row(cells, scanner.locate(blocks[0].start, blocks[-1].end))
    check_ids(row, scanner.collector)
    return row


def labels_in(line: str) -> list[tuple[int, list[str]]]:
    """List where each label of a line ends, and the columns that it names."""
    return [(found.end(), _column_keys(found[1])) for found in _LABELS.finditer(line)]


def _starts_within(text: str, block: Block) -> list[int]:
    return [space.end() for space in matches_in_text(_WITHIN, text, block.inlines)]


def _is_capital(text: str, start: int) -> bool:
    return text[start : start + 4].lstrip("*_")[:1].isupper()


def _labels(text: str, block: Block, seen: set[str]) -> list[_Label]:
    """Find the labels of a block, in order, and add their columns to `seen`.

    Where several name one column, a label with a capital wins, and of those one that starts a line.
    """
    within = _starts_within(text, block)
    starts = dict.fromkeys(line_starts(text, block))
    for start in within:  # a formatter may break a line inside a label
        if (wrapped := _LABELS.match(text, start, block.end)) and "\n" in wrapped[0]:
            starts.pop(start + len(wrapped[0]) - len(wrapped[0].rpartition("\n")[2].lstrip()), None)
    places = sorted(
        {**starts, **dict.fromkeys(within)},
        key=lambda start: start != block.start and not _is_capital(text, start),
    )
    labels: list[_Label] = []
    for start in places:
        if found := _LABELS.match(text, start, block.end):
            keys = _column_keys(found[1])
        elif start in starts and (found := _OTHER_LABEL.match(text, start, block.end)):
            keys = [_by_prefix(part.strip(), seen) for part in found[1].split(";")]
        else:
            continue
        if seen.intersection(keys):
            if start != block.start:
                continue
            keys = [f"{key} ({len(seen)})" for key in keys]  # an item that repeats a label is kept
        index = bisect_left(labels, (start,))
        if index and labels[index - 1].end > start:  # the rest of a label
            continue
        seen.update(keys)
        labels.insert(index, _Label(start, found.end(), keys))
    return labels


def _column_keys(labels: str) -> list[str]:
    return [_KEYS[(found.lastindex or 1) - 1] for found in _ONE.finditer(labels)]


def _by_prefix(label: str, seen: set[str]) -> str:
    found = _ONE.match(label)
    key = _KEYS[(found.lastindex or 1) - 1] if found else ""
    return key if key and key not in seen else field_key(label)
