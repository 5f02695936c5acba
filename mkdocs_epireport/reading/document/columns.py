"""The columns of the recognised tables, and the words by which headers and labels name them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mkdocs_epireport.model.documents import TableKind
from mkdocs_epireport.model.vocabulary import field_key


class Column(NamedTuple):
    title: str
    wording: str  # a pattern for the label, in full or shortened


LEDGER = {
    "route": Column("Route", r"routes?(?! function)(?: ids?)?"),
    "function": Column("Function", r"(?:route )?function"),
    "status": Column("Architectural status", r"(?:architectural )?status"),
    "object": Column("Object", r"objects?(?:(?:/| or )candidates?)?(?: ids?)?|candidate ids?"),
    "relation": Column("Content/update relation", r"content(?:/update)?(?: relation)?|(?:update )?relation"),
    "target": Column("Target", r"(?:transition(?:/| or ))?(?:check )?target|transition"),
    "evaluator": Column("Evaluator", r"evaluator(?:/condition)?(?:(?:/| and )domain)?"),
    "timing": Column("Activation and timing", r"activation(?:(?:/| and )timing)?|timing"),
    "result": Column("Result", r"(?:possible(?:/| or | ))?(?:observed )?results?"),
    "force": Column("Implemented force", r"(?:implemented )?force"),
    "epistemic-authority": Column("Epistemic authority", r"epistemic(?: authority)?(?:(?:/| and )scope)?"),
    "operational-authority": Column(
        "Operational authority",
        r"operational(?: authority)?(?:: behaviou?r permitted, blocked,? or changed)?",
    ),
    "behavioral-authority-path": Column(
        "Behavioral-authority path",
        r"behaviou?ral(?:(?:-| )authority)?(?: path)?(?:: consumer, channel, force,?(?: and)? horizon)?",
    ),
    "evidence": Column("Evidence", r"evidence(?: source)?(?: ids?)?(?:(?:/| and | )(?:local )?anchors?)?"),
    "claims": Column("Claims", r"claims?\b(?: ids?)?(?: or none)?"),
    "mismatch": Column("Mismatch", r"mismatch(?: marker)?(?: or none)?"),
    "gap": Column("Gap/limit", r"gaps?(?:(?:/| or )limits?)?|limits?"),
}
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


def table_kind(headers: Sequence[str]) -> TableKind:
    lowered = [header.lower() for header in headers]
    kind: TableKind = next((kind for first, kind in _FIRST_HEADERS.items() if lowered[0].startswith(first)), "plain")
    has_function = any(header.startswith(("route function", "function")) for header in lowered)
    return "plain" if kind == "ledger" and not has_function else kind


def column_keys(kind: TableKind, headers: Sequence[str]) -> list[str]:
    """A distinct key for each header. A column that the format does not know keeps its own name."""
    wordings = _WORDINGS.get(kind, {})
    known: dict[int, str] = {}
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


def holds_evidence(header: str) -> bool:
    return _EVIDENCE.search(header) is not None
