"""Which field of a record the cursor is in, and the keys and values that the format allows there.

The text is read with patterns, since a file that is being typed in seldom parses.
"""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from mkdocs_epireport.model.documents import TableKind
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    ARCHITECTURAL_STATUSES,
    CLAIM,
    COMPARISON_COLUMNS,
    FIELDS,
    KEYS,
    LAYERS,
    LEDGER,
    LEDGER_COLUMNS,
    OBJECT,
    PART_OF,
    REPORT_KEYS,
    ROUTE,
    ROUTE_FUNCTIONS,
    SEARCHED,
    SOURCE,
    STATUSES,
    SUPERSEDED_BY,
    Kind,
    field_key,
    field_label,
)
from mkdocs_epireport.reading.document.compact_ledger import labels_in
from mkdocs_epireport.reading.document.fields import status_layer
from mkdocs_epireport.reading.document.front_matter import SOURCE_KEYS
from mkdocs_epireport.reading.document.tables import PIPE, column_keys, table_kind

_OF_EVERY_RECORD = ("id", "label", "status", "anchors", SEARCHED, PART_OF, SUPERSEDED_BY, "formerly")
_OF_A_KIND = {ROUTE: ("claims", "objects", "ledger"), CLAIM: ("routes", "absences", "comparison"), ABSENCE: ("claims",)}
_COLUMNS = {"ledger": LEDGER_COLUMNS, "comparison": COMPARISON_COLUMNS}
_NAMED_KINDS: dict[tuple[str, ...], str] = {
    ("claims",): CLAIM,
    ("routes",): ROUTE,
    ("absences",): ABSENCE,
    ("objects",): OBJECT,
    ("ledger", "route"): ROUTE,
    ("ledger", "object"): OBJECT,
    ("ledger", "claims"): CLAIM,
    ("ledger", "evidence"): SOURCE,
    ("comparison", "claim"): CLAIM,
    ("comparison", "routes"): ROUTE,
    ("inventory", "object-id"): OBJECT,
    ("inventory", "object"): OBJECT,
    ("anchors",): SOURCE,
}

_TABLES: dict[str, TableKind] = {"ledger": "ledger", "comparison": "comparison"}
_MAPPINGS = ((), ("status",), ("source",), ("ledger",), ("comparison",))
_LOOKS_BACK = 2000  # characters of one line

_FRONT_OPENS = re.compile(r"\ufeff?\s*---[ \t]*")
_FRONT_CLOSES = re.compile(r"(?:---|\.\.\.)[ \t]*")
_INDENT = re.compile(r" *(?:- +)*")
_YAML_KEY = r"""["']?(\w[\w /-]{0,80})["']?:"""
_YAML_SIGN = re.compile(rf"{_YAML_KEY} +|[\[\]{{}},]")
_FENCE = re.compile(r"\s*(?:[-*+] +)?(`{3,}(?!.*`)|~{3,})(.*)")
_BULLET = re.compile(r"\s*(?:(?:[-*+]|\d+[.)]) +)?[*_]*")
_LABEL = re.compile(r"([^\W_][\w /,-]{0,80}?)[*_]*:[*_]* +")
_ENTRY_OPENS = re.compile(rf"{_BULLET.pattern}route id", re.IGNORECASE)
_ATTRIBUTION = re.compile(r"(?:^\s*>[> ]*| )(?:--+|[—–]) ")
_CODE = re.compile(r"\\.|(`+)(?!`).*?(?<!`)\1(?!`)|(`+)")


class Slot(NamedTuple):
    """A place in a record at which a key or a value is being written.

    `keys` lead to it as they would in front matter, such as `ledger` and `claims` for a column of a ledger.
    """

    role: Literal["key", "label", "header", "value", "attribution"]  # the first three name a field, each in its form
    keys: tuple[str, ...]
    start: int  # the offset of the key or the value
    code_start: int | None = None  # that of the text of a code span which is still open


def slot_at(text: str, offset: int) -> Slot | None:
    """Find the slot at an offset. There is none in a fence, in quoted text or in a comment of the front matter."""
    *above, line = re.split(r"\r\n?|\n", text[:offset])
    if len(line) > _LOOKS_BACK and not line.startswith("|"):
        return Slot("value", (), offset)
    opening = next((number for number, each in enumerate(above) if each.strip("\ufeff \t")), 0)
    if above and _FRONT_OPENS.fullmatch(above[opening]) and not any(map(_FRONT_CLOSES.fullmatch, above[opening + 1 :])):
        slot = _in_front_matter(above[opening + 1 :], line)
    else:
        slot = None if _is_fenced(above) else _in_body(_paragraph(above), line, rest_of_line(text, offset))
    if slot is None:
        return None
    start = offset - len(line)
    open_code = next((found for found in _CODE.finditer(line, slot.start) if found[2]), None)
    return slot._replace(start=start + slot.start, code_start=start + open_code.end() if open_code else None)


def rest_of_line(text: str, offset: int) -> str:
    return re.split(r"[\r\n]", text[offset : offset + _LOOKS_BACK], maxsplit=1)[0]


def key_within(keys: tuple[str, ...], written: str) -> str:
    """Turn a key, a label or a header, as it is written under `keys`, into the model's key."""
    if len(keys) == 1 and (kind := _TABLES.get(keys[0])):
        return column_keys(kind, [written.strip()])[0]
    return field_key(written)


def _in_front_matter(above: list[str], line: str) -> Slot | None:
    if line.lstrip().startswith("#"):
        return None
    start = _indent(line)
    keys, depths = _parents(above, start), []
    for sign in _YAML_SIGN.finditer(line, start):
        if sign[1]:
            keys = (*keys, key_within(keys, sign[1]))
        elif sign[0] in "[{":
            depths.append(len(keys))
        elif not depths or line.count("`", start, sign.start()) % 2:
            continue
        else:
            keys = keys[: depths[-1] if sign[0] == "," else depths.pop()]
        start = sign.end()
    start += len(line[start:]) - len(line[start:].lstrip(" \"'"))
    if keys and (layer := status_layer(keys[0])):
        keys = ("status", layer)
    return Slot("key" if keys in _MAPPINGS else "value", keys, start)


def _indent(line: str) -> int:
    return found.end() if (found := _INDENT.match(line)) else 0


def _parents(above: list[str], indent: int) -> tuple[str, ...]:
    """Return the keys under which a line of front matter with this indentation stands."""
    written: list[str] = []
    for line in reversed(above):
        if _indent(line) < indent and (key := re.match(rf"{_YAML_KEY}(?!\S)", line[_indent(line) :])):
            written.insert(0, key[1])
            indent = _indent(line)
    keys: tuple[str, ...] = ()
    for name in written:
        keys = (*keys, key_within(keys, name))
    return keys


def _is_fenced(above: list[str]) -> bool:
    """Tell whether these lines leave a fenced block open."""
    fence = None
    for found in filter(None, map(_FENCE.match, above)):
        if fence is None:
            fence = found[1]
        elif found[1].startswith(fence) and not found[2].strip():
            fence = None
    return fence is not None


def _paragraph(above: list[str]) -> list[str]:
    """Return the lines after the last blank one, or after the last heading."""
    ends = (number for number in range(len(above), 0, -1) if above[number - 1].lstrip()[:1] in ("", "#"))
    return above[next(ends, 0) :]


def _in_body(paragraph: list[str], line: str, rest: str) -> Slot | None:
    if line.lstrip().startswith(">"):
        marks = list(_ATTRIBUTION.finditer(line))
        return Slot("attribution", (), marks[-1].end()) if marks else None
    if line.lstrip().startswith("|"):
        return _in_table(next((each for each in paragraph if each.lstrip().startswith("|")), None), line, rest)
    start = found.end() if (found := _BULLET.match(line)) else 0
    is_entry = any(map(_ENTRY_OPENS.match, [*paragraph, line]))
    if is_entry and (labels := labels_in(line)):
        end, keys = labels[-1]
        return Slot("value", ("ledger", keys[0]), len(line) - len(line[end:].lstrip()))
    if label := _LABEL.match(line, start):
        layer = status_layer(field_key(label[1]))
        return Slot("value", ("status", layer) if layer else (field_key(label[1]),), label.end())
    if re.fullmatch(r"[\w /-]{0,80}", line[start:]):
        return Slot("label", ("ledger",) if is_entry else (), start)
    return Slot("value", (), start)


def _in_table(header: str | None, line: str, rest: str) -> Slot:
    titles = [cell.strip(" *_`") for cell in PIPE.split(header or line + rest)[1:]]
    pipes = list(PIPE.finditer(line))
    kind, start = table_kind(titles), len(line) - len(line[pipes[-1].end() :].lstrip())
    if header is None:
        return Slot("header", (kind,), start)
    return Slot("value", (kind, *column_keys(kind, titles)[len(pipes) - 1 : len(pipes)]), start)


def definition(parents: tuple[str, ...], key: str) -> str | None:
    """Return the sentence that explains a key under `parents`, if the format has one."""
    if parents == ("status",) or status_layer(key):
        return KEYS["status"]
    if parents in ((), ("source",)):
        return (KEYS | FIELDS | REPORT_KEYS).get(key)
    return _COLUMNS.get(parents[0], {}).get(key)


def front_keys(parents: tuple[str, ...], kind: str | None, kinds: Mapping[str, Kind]) -> list[str]:
    """List the keys that front matter may have under `parents`. `kind` is that of the file's record, if any."""
    match parents:
        case ("status",):
            return list(LAYERS)
        case ("source",):
            return list(SOURCE_KEYS)
        case ("ledger",):
            return ["objects" if key == "object" else key for key in LEDGER_COLUMNS if key != "route"]
        case ("comparison",):
            return [key for key in COMPARISON_COLUMNS if key != "claim"]
    if kind is None:
        return ["id", *REPORT_KEYS]
    if kind == SOURCE:
        return ["id", "label", *SOURCE_KEYS]
    required = kinds[kind].required if kind in kinds else ()
    return list(dict.fromkeys([*_OF_EVERY_RECORD, *_OF_A_KIND.get(kind, ()), *required]))


def line_labels(parents: tuple[str, ...], kind: str | None, kinds: Mapping[str, Kind]) -> list[str]:
    """List the labels for the field lines of a record of this kind or, under `ledger`, of a compact entry."""
    if parents:
        return [column.title for column in LEDGER.values()]
    if kind is None or kind not in kinds:
        return []
    keys = ("label", PART_OF, *(key for key in kinds[kind].required if key != "status"), SEARCHED)
    return [*map(field_label, keys), *(f"{layer} conclusion status" for layer in LAYERS)]


def values(keys: tuple[str, ...]) -> Mapping[str, str | None]:
    """Return the values that a key allows, each with any definition. A key that takes free text gives none."""
    match keys:
        case ("status", _):
            return STATUSES
        case ("ledger", "status"):
            return dict.fromkeys(ARCHITECTURAL_STATUSES)
        case ("ledger", "function"):
            return dict.fromkeys((*ROUTE_FUNCTIONS, "other — "))
        case ("source", "kind") | ("kind",):
            return dict.fromkeys(("git", "capture"))
    return {}


def named_kind(keys: tuple[str, ...]) -> str | None:
    """Return the kind of the IDs that a key takes, or None if it is not limited to one."""
    return _NAMED_KINDS.get(keys)


def is_relation(keys: tuple[str, ...]) -> bool:
    """Tell whether a key names other records, of any kind."""
    return keys in ((PART_OF,), (SUPERSEDED_BY,))
