"""Reads the parts of a record's prose that are data: field lines, statuses and amendments."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mkdocs_epireport.model.documents import Field, Mark, Prose, Reference, Statement, Status
from mkdocs_epireport.model.spans import Written
from mkdocs_epireport.model.vocabulary import (
    FORMERLY,
    PART_OF,
    SEARCHED,
    STATUSES,
    SUPERSEDED_BY,
    Vocabulary,
    field_key,
)
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.ids import ID_WORD
from mkdocs_epireport.reading.markdown import Block, line_starts, matches_in_text

_EMPHASIS = r"(?:\*{1,3}|_{1,2})"
_LABEL = re.compile(
    rf"({_EMPHASIS}|`)?([^\W_](?:[^\W_]|[ \n/,-]|_(?!_*:)){{0,80}}?)(?(1)(\1)?)[ ]?:(?(3)|(?(1)(\1)?))(?=\s|$)"
)
_LONGEST_LABEL = 90  # with its emphasis and its colon
# Where a formatter has joined field lines, a label follows a space, and may be wrapped.
_JOINED = re.compile(r"\s(?=[*_]{0,3}(?:[A-Z]|\w++\s++conclusion\s))")
_FORMER_IDS = re.compile(r"\s++`?([\w-]++)`?(?:,\s++`?[\w-]++`?)*+\.?\\?(?=[ \t]*+(?:\n|$)|\s++[A-Z][\w ]{1,30}:)")
_STATUS_KEY = re.compile(r"([^\W_]+)-conclusion-status")
_KNOWN_STATUS = re.compile(rf"`?({'|'.join(STATUSES)})`?(?=\s*+$|\s*+[.;,:(—–]| -+ )", re.IGNORECASE)
_STATUS_VALUE = re.compile(rf"\s++`?(?:{'|'.join(STATUSES).replace(' ', '.')})\b", re.IGNORECASE | re.DOTALL)
_FURTHER_STATUS = re.compile(r"[.;,] ([^\W_]+) conclusion status: ", re.IGNORECASE)
_LIST = re.compile(r"\s*+(?:[-*+]|\d++[.)]) ++(.+(?:\n.+)*)")
_BETWEEN_WHOLES = re.compile(r"[*_\s]*+(?:\([^()]*\))?[,;&]?\s*+(?:and)?[*_\s]*+(?:\[[^\]]*)?")
# An ID that a verb follows opens another clause.
_NO_VERB = r"(?![*_\s]+(?:is|are|was|were|has|have|remains?|stays?|stands?|keeps?)\b)"
_IDS = r"\x00(?:\s*+(?:,\s*+and|,|and)\s*+\x00)*"
_AMENDMENT = re.compile(
    rf"[*_]*amendment[*_]*:[*_\s]*({_IDS})[*_\s]+(?:is|are)\s+superseded\s+by[*_\s]+({_IDS}){_NO_VERB}", re.IGNORECASE
)


class Stretch(NamedTuple):
    """A field line with the lines that it wraps onto or, without a label, text between field lines."""

    label: str | None
    start: int
    value_start: int
    end: int


def status_layer(key: str) -> str | None:
    """Return the layer of a key such as `implementation-conclusion-status`. None for any other key."""
    found = _STATUS_KEY.fullmatch(key)
    return found[1] if found else None


def split_field_lines(
    text: str, block: Block, vocabulary: Vocabulary | None, searches: Container[int]
) -> list[Stretch]:
    """Split a paragraph that opens with a field line into its stretches. Any other paragraph has none.

    `searches` are the offsets at which the value of a search line starts. With no vocabulary, only those are fields.
    """

    def is_field(label: re.Match[str]) -> bool:
        is_search = label.end() in searches and label[2].lower() == SEARCHED
        return is_search or (vocabulary is not None and _is_field(label, vocabulary))

    has_colon = text.find(":", block.start, min(block.end, block.start + _LONGEST_LABEL)) >= 0
    first = _LABEL.match(text, block.start, block.end) if has_colon else None
    if first is None or not is_field(first):
        return []
    has_lines = text.find("\n", block.start, block.end) >= 0
    may_be_joined = not block.item and text.find(":", first.end(), block.end) >= 0
    if not (has_lines or may_be_joined):
        return [Stretch(squeeze(first[2]), block.start, first.end(), block.end)]
    starts: list[tuple[str | None, int, int]] = [(squeeze(first[2]), block.start, first.end())]
    lines = set(line_starts(text, block)[1:])
    joined = {space.end() for space in matches_in_text(_JOINED, text, block.inlines)} if may_be_joined else set()
    for start in sorted(lines | joined):
        label = _LABEL.match(text, start, block.end)
        if start < starts[-1][2]:  # the rest of a label
            continue
        if label and is_field(label):
            if start in lines or _was_a_line(label, starts[-1][0]):
                starts.append((squeeze(label[2]), start, label.end()))
        elif start in lines and starts[-1][0] and _ends_field(starts[-1][0], text[starts[-1][2] : start], label, block):
            starts.append((None, start, start))
    ends = [start for _, start, _ in starts[1:]] + [block.end]
    return [Stretch(*start, end) for start, end in zip(starts, ends, strict=True)]


def _is_field(label: re.Match[str] | None, vocabulary: Vocabulary) -> bool:
    key = field_key(label[2]) if label else ""
    if label and key == FORMERLY:  # with other words after it, it is prose
        first = _FORMER_IDS.match(label.string, label.end())
        return bool(first and vocabulary and vocabulary.is_id(first[1]))
    return key in vocabulary.fields or key in ("label", PART_OF) or status_layer(key) is not None


def _was_a_line(label: re.Match[str], above: str | None) -> bool:
    """Tell whether a label within a line is a field line that a formatter joined, and not words of a value."""
    if above is None or not status_layer(field_key(label[2])):
        return above is not None
    before = label.string[max(label.start() - 2, 0) : label.start()]
    if status_layer(field_key(above)):
        return before[0] not in ".;,"  # or else `read_status` reads it
    is_line = field_key(above) in ("label", FORMERLY, PART_OF) or (before[0] == "." and label[2].islower())
    return is_line and _STATUS_VALUE.match(label.string, label.end()) is not None


def answer_below(text: str, block: Block, vocabulary: Vocabulary) -> str:
    """Return the list that follows a label which ends its line, as that field's value."""
    if block.item:
        return squeeze(text[block.end : block.item[1]])
    below = _LIST.match(text, block.end)
    return squeeze(below[0]) if below and not _is_field(_LABEL.match(text, below.start(1)), vocabulary) else ""


def read_former_ids(value: Prose, vocabulary: Vocabulary) -> list[Written]:
    words = (word for word in ID_WORD.finditer(value.text) if vocabulary.is_id(word[0]))
    return [Written(word[0], Written(value.text, value.at).span(*word.span())) for word in words]


def read_wholes(value: Prose) -> tuple[list[Reference], bool]:
    """Read the first run of IDs after `Part of:`, and tell whether there are other words. Later IDs are mentions."""
    marks = [mark for mark in value.marks if isinstance(mark.item, Reference)]
    gaps = [value.text[before.end : after.start] for before, after in pairwise(marks)]
    length = next((index for index, gap in enumerate(gaps) if not _BETWEEN_WHOLES.fullmatch(gap)), len(gaps)) + 1
    wholes = value.references[:length]
    words = set(re.findall(r"\w[\w-]*", value.plain)) - {"and", "none", *(whole.id for whole in wholes)}
    return wholes, bool(words)


def _ends_field(name: str, value: str, label: re.Match[str] | None, block: Block) -> bool:
    """Tell whether a line is text of its own, and not the wrapped rest of the field above."""
    key = field_key(name)
    if key == FORMERLY:
        return bool(value.strip()) and not value.rstrip().endswith(",")
    if status_layer(key) and value.strip(" \n`*_.\\").lower() in STATUSES:
        return True
    is_short = key in ("label", FORMERLY, PART_OF)
    is_label = label is not None and label[2][0].isupper() and "\n" not in label[2]
    return is_label and (is_short or not block.item) and bool(value.strip())


def bare_value(text: str) -> str:
    """Strip a value of its backticks and its final full stop."""
    return squeeze(text).removesuffix(".").strip("`").removesuffix(".").strip()


def read_status(layer: str, value: Prose, record: str | None) -> Iterator[Status]:
    """Read the value of a status line, which may go on with a remark or with the status of another layer."""
    parts = _FURTHER_STATUS.split(value.plain)
    for name, words in zip([layer, *parts[1::2]], parts[::2], strict=True):
        known = _KNOWN_STATUS.match(words)
        remark = words[known.end() :].strip().removesuffix(".") if known else ""
        yield Status(name.lower(), known[1].lower() if known else bare_value(words), value.at, record, remark or None)


def make_field(label: str, value: Prose) -> Field:
    return Field(field_key(label), label, value, squeeze(value.text))


def read_amendment(text: str, block: Block, marks: Sequence[Mark]) -> Iterator[Statement]:
    """Read a paragraph such as `Amendment: A is superseded by B` into statements."""
    if "amendment" not in text[block.start : block.start + 12].lower():
        return
    references, pieces, offset = [], [], block.start
    for start, end, item in marks:
        if isinstance(item, Reference) and item.id:
            references.append(item)
            pieces.append(text[offset:start])
            offset = end
    if found := _AMENDMENT.match("\0".join([*pieces, text[offset : block.end]])):
        old, new = found[1].count("\0"), found[2].count("\0")
        for subject in references[:old]:
            yield from (Statement(SUPERSEDED_BY, subject, other) for other in references[old : old + new])
