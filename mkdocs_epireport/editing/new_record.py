"""A new record file with the fields that its kind requires, or a new report with its sections."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.editing.yaml_files import as_yaml, with_front_matter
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
    kind_of,
)
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.ids import malformed_id
from mkdocs_epireport.reading.layout import printable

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
_RELATION_KEYS = {
    "claims": ((ROUTE, ABSENCE), CLAIM),
    "routes": ((CLAIM,), ROUTE),
    "absences": ((CLAIM,), ABSENCE),
    "objects": ((ROUTE,), OBJECT),
}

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


def new_record(
    settings: Settings, analysis: Analysis, record_id: str, label: str, links: Mapping[str, Sequence[str]]
) -> Path:
    """Create the file of a new record, and return its path. `links` gives the IDs for keys such as `claims`."""
    path, text = record_to_create(settings, analysis, record_id, label, links)
    _create(settings.root / path, text)
    return settings.root / path


def record_to_create(
    settings: Settings, analysis: Analysis, record_id: str, label: str, links: Mapping[str, Sequence[str]]
) -> tuple[str, str]:
    """Return the path and the text of a new record's file."""
    vocabulary = settings.vocabulary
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
        holders, named = _RELATION_KEYS[key]
        for name in names:
            if name not in analysis.records:
                raise CannotRun(f"{name} is not declared: {IdSuggestions(analysis.records).hint(name)}")
            if kind not in holders or kind_of(name) != named:
                raise CannotRun(f"--{key[:-1]} links a record of kind {' or '.join(holders)} to one of kind {named}")
            front[key] = list(names)
    required = ("identity", "revision") if kind == SOURCE else settings.kinds[kind].required
    for key in required:
        front.setdefault(key, {"implementation": "uninspected"} if key == "status" else "")
    path = paths.join(analysis.folder, _FOLDERS.get(kind, kind.lower()), f"{record_id}.md")
    return path, _record_text(kind, front, links)


def _record_text(kind: str, front: Mapping[str, object], links: Mapping[str, Sequence[str]]) -> str:
    """Write the front matter of a new record, with a comment above each key that says what it means."""
    lines = []
    for key, value in front.items():
        definition = (KEYS | FIELDS).get(key)
        if definition and key != "id":
            choices = f" Values: {', '.join(STATUSES)}" if key == "status" else ""
            lines.append(f"# {definition}{choices}\n")
        lines.append(as_yaml({key: value}))
    if kind == ROUTE:
        lines += _table_keys("ledger", _LEDGER_KEYS, LEDGER_COLUMNS, links, is_list=True)
    elif kind == CLAIM:
        lines += _table_keys("comparison", _COMPARISON_KEYS, COMPARISON_COLUMNS, {}, is_list=False)
    return f"---\n{''.join(lines)}---\n"


def _table_keys(
    name: str, keys: Mapping[str, str], columns: Mapping[str, str], known: Mapping[str, Sequence[str]], *, is_list: bool
) -> Iterator[str]:
    """Write a `ledger` or `comparison` with a comment above each key. Its lists of IDs come from `known`."""
    yield f"# {KEYS[name]}\n{name}:\n"
    indent = "    " if is_list else "  "
    for index, (key, column) in enumerate(keys.items()):
        choices = f" One of: {'; '.join(_CHOICES[key])}" if key in _CHOICES else ""
        value = f"[{', '.join(known.get(key, ()))}]" if key in ("objects", "claims", "routes") else "''"
        opening = "  - " if is_list and index == 0 else indent
        yield f"{indent}# {columns[column]}{choices}\n{opening}{key}: {value}\n"


def new_report(settings: Settings, analysis: Analysis, name: str, title: str) -> Path:
    """Create the file of a new epistemic report, and return its path."""
    stem = name.removesuffix(".md")
    if not re.fullmatch(r"\w[\w .-]{0,200}", stem):
        raise CannotRun(f"'{name}' cannot name a report: give a file name such as epistemic")
    page = paths.record_page(analysis.name, stem)
    if analysis.declares(settings.vocabulary.as_id(stem)) or page in map(str.lower, analysis.pages.values()):
        raise CannotRun(f"{analysis.name} has a page named {stem} already: choose another name")
    file = settings.root / analysis.folder / f"{stem}.md"
    _create(file, _report_text(squeeze(printable(title)) or "Epistemic report"))
    return file


def _report_text(title: str) -> str:
    """Write an epistemic report with its sections and empty tables, and a comment on what each is for."""
    parts = [with_front_matter({"type": "epistemic-report.md", "title": title}).rstrip("\n")]
    for section, definition in SECTIONS.items():
        table = _TABLES.get(section, {})
        columns = "".join(f"\n     {header}: {asked}" for header, asked in table.items())
        parts += [f"## {section}", f"<!-- {definition}{columns} -->"]
        if table:
            parts.append(f"| {' | '.join(table)} |\n|{'---|' * len(table)}")
    return "\n\n".join(parts) + "\n"


def _create(file: Path, text: str) -> None:
    """Write a new file, and never over an existing one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(printable(text))
    except FileExistsError as error:
        raise CannotRun(f"{file} is there already: edit it, or choose another name") from error
