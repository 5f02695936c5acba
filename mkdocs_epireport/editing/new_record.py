"""A new record file with the fields that its kind requires, or a new report with its sections."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.editing.files import as_yaml, create
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    ARCHITECTURAL_STATUSES,
    CLAIM,
    COMPARISON_COLUMNS,
    FIELDS,
    KEYS,
    LEDGER_COLUMNS,
    OBJECT,
    ROUTE,
    ROUTE_FUNCTIONS,
    SECTIONS,
    SOURCE,
    STATUSES,
    Vocabulary,
    kind_of,
)
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.ids import malformed_id
from mkdocs_epireport.reading.layout import printable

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


_FOLDERS = {
    CLAIM: "claims",
    ROUTE: "routes",
    OBJECT: "objects",
    SOURCE: "sources",
    "CMP": "components",
    ABSENCE: "absences",
    "BAP": "authority-paths",
}
# Each key of a relation: the kinds of record that have it, and the kind that it names.
_ENDS = {
    "claims": ((ROUTE, ABSENCE), CLAIM),
    "routes": ((CLAIM,), ROUTE),
    "absences": ((CLAIM,), ABSENCE),
    "objects": ((ROUTE,), OBJECT),
}


def new_record(
    settings: Settings, analysis: Analysis, record_id: str, label: str, links: Mapping[str, Sequence[str]]
) -> Path:
    path, text = record_to_create(settings, analysis, record_id, label, links)
    create(settings.root / path, text)
    return settings.root / path


def record_to_create(
    settings: Settings, analysis: Analysis, record_id: str, label: str, links: Mapping[str, Sequence[str]]
) -> tuple[str, str]:
    """Return the path and the text of a new record's file."""
    vocabulary = Vocabulary(settings.kinds)
    if not vocabulary.is_id(record_id):
        raise CannotRun(f"'{record_id}' is not an ID: {malformed_id(record_id, Span(''), vocabulary).hint}")
    if declared := analysis.records.get(record_id) or analysis.sources.get(record_id):
        raise CannotRun(f"{record_id} is declared already, at {declared.at}: edit it, or choose another ID")
    if renamed := analysis.formerly_named(record_id):
        raise CannotRun(
            f"{record_id} is a former ID of {renamed[0].id}, and old links to it would lead to the new record: "
            f"choose another ID, or remove it from 'formerly' at {renamed[0].at}"
        )
    kind = kind_of(record_id)
    front: dict[str, object] = {"id": record_id, "label": squeeze(printable(label))}
    for key, names in links.items():
        holders, named = _ENDS[key]
        for name in names:
            if name not in analysis.records:
                raise CannotRun(f"{name} is not declared: {IdSuggestions(analysis.records).hint(name)}")
            if kind not in holders or kind_of(name) != named:
                raise CannotRun(f"--{key[:-1]} links a record of kind {' or '.join(holders)} to one of kind {named}")
            front[key] = list(names)
    for key in ("identity", "revision") if kind == SOURCE else settings.kinds[kind].required:
        front.setdefault(key, {"implementation": "uninspected"} if key == "status" else "")
    return paths.join(analysis.folder, _FOLDERS.get(kind, kind.lower()), f"{record_id}.md"), record_file(kind, front)


def new_report(settings: Settings, analysis: Analysis, name: str, title: str) -> Path:
    stem = name.removesuffix(".md")
    if not re.fullmatch(r"\w[\w .-]{0,200}", stem):
        raise CannotRun(f"'{name}' cannot name a report: give a file name such as epistemic")
    page = paths.record_page(analysis.name, stem)
    if analysis.declares(Vocabulary(settings.kinds).as_id(stem)) or page in map(str.lower, analysis.pages.values()):
        raise CannotRun(f"{analysis.name} has a page named {stem} already: choose another name")
    file = settings.root / analysis.folder / f"{stem}.md"
    create(file, epistemic_report(squeeze(printable(title)) or "Epistemic report"))
    return file
