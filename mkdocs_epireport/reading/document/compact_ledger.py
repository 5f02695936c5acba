"""Ledger entries written as `Label: value` lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mkdocs_epireport.markdown.blocks import Block
from mkdocs_epireport.model.documents import Prose, Row
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, field_key
from mkdocs_epireport.reading.document.columns import LEDGER, holds_evidence
from mkdocs_epireport.reading.document.fields import line_starts
from mkdocs_epireport.reading.document.inlines import Scanner

_WORDINGS = {key: column.wording.replace(" ", r"\s+") for key, column in LEDGER.items()}
_KEYS = list(_WORDINGS)
_ANY = "|".join(rf"(?:{wording})(?:\(s\))?" for wording in _WORDINGS.values())
_ONE = re.compile("|".join(rf"({wording})\b" for wording in _WORDINGS.values()), re.IGNORECASE)
_JOINER = r"(?:\s*[;,/]\s*(?:and\s+)?|\s+and\s+)"
_LABELS = re.compile(rf"[*_]*((?:{_ANY})(?:{_JOINER}(?:{_ANY})){{0,16}})[*_]*:(?!//|:)[*_]*", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"[*_]*([A-Z][A-Za-z /;,()-]{1,160}?)[*_]*:[*_]*(?=\s|$)")
_OPENING = re.compile(r"[*_]*route\s+id(?:s|\(s\))?[*_]*:(?!//|:)", re.IGNORECASE)
_OPENING_BELOW = re.compile(rf"\n[ \t]*{_OPENING.pattern}", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.;|][ ]+")


class _Label(NamedTuple):
    start: int
    end: int
    keys: list[str]


def entry_blocks(text: str, blocks: Sequence[Block], first: int) -> list[Block]:
    """The entry that opens at `blocks[first]`: a paragraph, or list items with a line each."""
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


def split_entries(text: str, block: Block) -> list[Block]:
    """A paragraph as one block for each entry in it, should the blank lines before them be missing."""
    if block.kind != "paragraph" or not _OPENING_BELOW.search(text, block.start, block.end):
        return [block]
    starts = [start for start in line_starts(text, block) if start == block.start or _OPENING.match(text, start)]
    if len(starts) == 1:
        return [block]
    parts = [Block("paragraph", start, end) for start, end in zip(starts, [*starts[1:], block.end], strict=True)]
    index = 0
    for inline in block.inlines:
        index += inline.start >= parts[index].end
        parts[index].inlines.append(inline)
    return parts


def read_entry(blocks: Sequence[Block], scanner: Scanner) -> Row:
    cells: dict[str, Prose] = {}
    seen: set[str] = set()
    for block in blocks:
        labels = _labels(scanner.text, block, seen)
        for label, end in zip(labels, [*(label.start for label in labels[1:]), block.end], strict=False):
            written = scanner.text[label.end : end].rstrip().rstrip(";|")
            evidence = MAIN_SOURCE if any(holds_evidence(key.replace("-", " ")) for key in label.keys) else None
            value = scanner.prose(block.inlines, label.end, label.end + len(written), formal=True, evidence=evidence)
            cells.update(dict.fromkeys(label.keys, value))
    return Row(cells, scanner.position(blocks[0].start))


def _labels(text: str, block: Block, seen: set[str]) -> list[_Label]:
    """Labels at the start of a line come first; one within a line can only name a column that is left."""
    within = [
        found.end()
        for inline in block.inlines
        if inline.kind == "text"
        for found in _SENTENCE_END.finditer(text, inline.start, inline.end)
    ]
    starts = line_starts(text, block)
    labels: list[_Label] = []
    for index, start in enumerate(starts + within):
        if found := _LABELS.match(text, start, block.end):
            keys = _column_keys(found[1])
        elif index < len(starts) and (found := _OTHER_LABEL.match(text, start, block.end)):
            keys = [_by_prefix(part.strip(), seen) for part in found[1].split(";")]
        else:
            continue
        if labels and labels[-1].start < start < labels[-1].end:
            continue
        if seen.intersection(keys):
            if start != block.start:
                continue
            keys = [f"{key} ({len(seen)})" for key in keys]  # an item that repeats a label is kept
        seen.update(keys)
        labels.append(_Label(start, found.end(), keys))
    return sorted(labels)


def _column_keys(labels: str) -> list[str]:
    return [_KEYS[(found.lastindex or 1) - 1] for found in _ONE.finditer(labels)]


def _by_prefix(label: str, seen: set[str]) -> str:
    found = _ONE.match(label)
    key = _KEYS[(found.lastindex or 1) - 1] if found else ""
    return key if key and key not in seen else field_key(label)
