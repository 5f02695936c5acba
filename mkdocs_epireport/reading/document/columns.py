"""The columns of the recognised tables, and the words by which headers and labels name them."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from mkdocs_epireport.model.citations import Standing
from mkdocs_epireport.model.columns import LEDGER
from mkdocs_epireport.model.documents import TableKind
from mkdocs_epireport.model.vocabulary import field_key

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


def table_kind(headers: Sequence[str]) -> TableKind:
    lowered = [header.lower() for header in headers]
    kind: TableKind = next((kind for first, kind in _FIRST_HEADERS.items() if lowered[0].startswith(first)), "plain")
    has_function = any(header.startswith(("route function", "function")) for header in lowered)
    return "plain" if kind == "ledger" and not has_function else kind


def known_columns(kind: TableKind) -> Collection[str]:
    return _WORDINGS.get(kind, {})


def column_keys(kind: TableKind, headers: Sequence[str]) -> list[str]:
    """A distinct key for each header. A column that the format does not know keeps its own name."""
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
    """Of the paths in a column."""
    return "lacking-evidence" if _LACKING.search(header) else "evidence" if _EVIDENCE.search(header) else "sentence"
