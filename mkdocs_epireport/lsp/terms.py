"""The keys and values that the format knows for each slot, with their definitions."""

from collections.abc import Mapping

from mkdocs_epireport.model.columns import LEDGER
from mkdocs_epireport.model.definitions import COMPARISON_COLUMNS, FIELDS, KEYS, LEDGER_COLUMNS, REPORT_KEYS
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    ARCHITECTURAL_STATUSES,
    CLAIM,
    LAYERS,
    OBJECT,
    PART_OF,
    ROUTE,
    ROUTE_FUNCTIONS,
    SEARCHED,
    SOURCE,
    STATUSES,
    SUPERSEDED_BY,
    Kind,
    field_label,
)
from mkdocs_epireport.reading.document.fields import status_layer
from mkdocs_epireport.reading.document.front_matter import SOURCE_KEYS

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


def definition(parents: tuple[str, ...], key: str) -> str | None:
    if parents == ("status",) or status_layer(key):
        return KEYS["status"]
    if parents in ((), ("source",)):
        return (KEYS | FIELDS | REPORT_KEYS).get(key)
    return _COLUMNS.get(parents[0], {}).get(key)


def front_keys(parents: tuple[str, ...], kind: str | None, kinds: Mapping[str, Kind]) -> list[str]:
    """`kind` is that of the file's record, if it has one."""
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
    """Of the field lines of a record of this kind, or of a compact ledger entry."""
    if parents:
        return [column.title for column in LEDGER.values()]
    if kind is None or kind not in kinds:
        return []
    keys = ("label", PART_OF, *(key for key in kinds[kind].required if key != "status"), SEARCHED)
    return [*map(field_label, keys), *(f"{layer} conclusion status" for layer in LAYERS)]


def values(keys: tuple[str, ...]) -> Mapping[str, str | None]:
    """With their definitions. Nothing where the value is free."""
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
    """The kind of the IDs that belong there, if not every kind does."""
    return _NAMED_KINDS.get(keys)


def is_relation(keys: tuple[str, ...]) -> bool:
    """Whether it names other records, of any kind."""
    return keys in ((PART_OF,), (SUPERSEDED_BY,))
