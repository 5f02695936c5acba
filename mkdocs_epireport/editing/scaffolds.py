"""The text of a new record or report. Each blank has a comment that says what it asks."""

from collections.abc import Iterator, Mapping, Sequence

from mkdocs_epireport.editing.files import as_yaml
from mkdocs_epireport.model.definitions import COMPARISON_COLUMNS, FIELDS, KEYS, LEDGER_COLUMNS, SECTIONS
from mkdocs_epireport.model.vocabulary import ARCHITECTURAL_STATUSES, CLAIM, ROUTE, ROUTE_FUNCTIONS, STATUSES

_CHOICES = {"function": (*ROUTE_FUNCTIONS, "other — …"), "status": ARCHITECTURAL_STATUSES}
# Each key as it is written, with its column.
_LEDGER_KEYS = {
    "function": "function",
    "status": "status",
    "objects": "object",
    "claims": "claims",
    "mismatch": "mismatch",
}
_COMPARISON_KEYS = {"routes": "routes", "conclusion": "conclusion", "mismatch": "mismatch"}
# For each section with a table: its headers, with what they ask.
_TABLES = {
    "Epistemic-object inventory": {
        "Object ID": "The object that the row is about.",
        "Content": "What it holds that can be true or false.",
        "Claimed role": "What the system says that it is for.",
        "Evidence": LEDGER_COLUMNS["evidence"],
        "Gap": LEDGER_COLUMNS["gap"],
    },
    "Authority-route ledger": {
        "Route ID": LEDGER_COLUMNS["route"],
        "Route function": f"{LEDGER_COLUMNS['function']} One of: {'; '.join(_CHOICES['function'])}",
        "Architectural status": f"{LEDGER_COLUMNS['status']} One of: {'; '.join(_CHOICES['status'])}",
        "Object ID": LEDGER_COLUMNS["object"],
        "Evidence": LEDGER_COLUMNS["evidence"],
        "Claim IDs": LEDGER_COLUMNS["claims"],
        "Mismatch": LEDGER_COLUMNS["mismatch"],
        "Gap": LEDGER_COLUMNS["gap"],
    },
    "System-claim versus route comparison": {
        "Claim ID": COMPARISON_COLUMNS["claim"],
        "Claimed operation": COMPARISON_COLUMNS["operation"],
        "Implemented route IDs": COMPARISON_COLUMNS["routes"],
        "Supported conclusion": COMPARISON_COLUMNS["conclusion"],
        "Mismatch": COMPARISON_COLUMNS["mismatch"],
    },
}


def record_file(kind: str, front: Mapping[str, object]) -> str:
    lines = []
    for key, value in front.items():
        definition = (KEYS | FIELDS).get(key) if key != "id" else None
        choices = f" Values: {', '.join(STATUSES)}" if key == "status" else ""
        lines += [f"# {definition}{choices}\n"] * bool(definition) + [as_yaml({key: value})]
    if kind == ROUTE:
        lines += _table_keys("ledger", _LEDGER_KEYS, LEDGER_COLUMNS, ("  - ", "    "))
    elif kind == CLAIM:
        lines += _table_keys("comparison", _COMPARISON_KEYS, COMPARISON_COLUMNS, ("  ", "  "))
    return f"---\n{''.join(lines)}---\n"


def _table_keys(
    name: str, keys: Mapping[str, str], columns: Mapping[str, str], indents: Sequence[str]
) -> Iterator[str]:
    yield f"# {KEYS[name]}\n{name}:\n"
    for index, (key, column) in enumerate(keys.items()):
        choices = f" One of: {'; '.join(_CHOICES[key])}" if key in _CHOICES else ""
        blank = "[]" if key in ("objects", "claims", "routes") else "''"
        yield f"{indents[1]}# {columns[column]}{choices}\n{indents[bool(index)]}{key}: {blank}\n"


def epistemic_report(title: str) -> str:
    parts = [f"---\n{as_yaml({'type': 'epistemic-report.md', 'title': title})}---"]
    for section, definition in SECTIONS.items():
        table = _TABLES.get(section, {})
        columns = "".join(f"\n     {header}: {asked}" for header, asked in table.items())
        parts += [f"## {section}", f"<!-- {definition}{columns} -->"]
        parts += [f"| {' | '.join(table)} |\n|{'---|' * len(table)}"] * bool(table)
    return "\n\n".join(parts) + "\n"
