"""A new record file with the fields that its kind requires, or a new report with its sections."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.editing.files import create
from mkdocs_epireport.editing.scaffolds import epistemic_report, record_file
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import ABSENCE, CLAIM, OBJECT, ROUTE, SOURCE, Vocabulary, kind_of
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
