"""Giving a record another ID."""

import os
import re
from pathlib import Path

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.checks.urls import place, url_owners
from mkdocs_epireport.editing.formerly import formerly_edit
from mkdocs_epireport.editing.originals import require_readable, yaml_keys
from mkdocs_epireport.editing.plan import FileChange, Plan
from mkdocs_epireport.editing.uses import Uses, moved_file
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.documents import Record
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.vocabulary import SOURCE, Vocabulary, kind_of
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.analysis import read_analysis
from mkdocs_epireport.reading.document.ids import malformed_id
from mkdocs_epireport.reading.layout import Layout


def plan_rename(project: Project, name: str, old: str, new: str) -> Plan:
    """It needs no source."""
    layout = project.layout
    analysis = read_analysis(layout, name)
    require_readable(analysis)
    record = _declared_once(analysis, old)
    _require_free(analysis, record, new, project.settings)
    edits = [Edit(record.id_at, new), formerly_edit(layout, analysis.documents[record.at.file], record, new)]
    edits += Uses(layout, analysis, record, new).edits()
    rereading = paths.join(analysis.folder, paths.REREAD)
    if rereading in layout.files and (listed := yaml_keys(layout, rereading).get(old)):
        edits.append(Edit(listed.at, new))
    moved_to = moved_file(analysis, record, new)
    if moved_to and moved_to.casefold() in map(str.casefold, layout.files):
        raise CannotRun(f"{moved_to} is there already: move it away, or choose another ID")
    return Plan(tuple(dict.fromkeys(edits)), {record.at.file: moved_to} if moved_to else {})


def renamed_in_configuration(file: Path, layout: Layout, name: str, old: str, new: str, plan: Plan) -> list[FileChange]:
    """`nav` names a record by its file or by its page, as the target of a redirect does."""
    pairs = [(layout.relative(path), layout.relative(moved_to)) for path, moved_to in plan.moves.items()]
    pairs.append((paths.record_page(name, old), paths.record_page(name, new)))
    before = after = file.read_bytes()
    for pair in pairs:
        was, now = (paths.join(layout.settings.site_path, str(path)).encode() for path in pair)
        after = now.join(re.split(rb"(?<![\w./-])%b(?![\w./-])" % re.escape(was), after))
    return [FileChange(os.path.relpath(file, layout.settings.root), before, after)] if after != before else []


def _declared_once(analysis: Analysis, record_id: str) -> Record:
    if record_id in analysis.sources:
        raise CannotRun(f"{record_id} is a source, and only a record can be renamed")
    declared = [each for document in analysis.documents.values() for each in document.records if each.id == record_id]
    if successor := analysis.former_ids.get(record_id):
        raise CannotRun(f"{record_id} has been renamed already: it is now {successor}")
    if not declared:
        raise CannotRun(f"{record_id} is not declared: {IdSuggestions(analysis.records).hint(record_id)}")
    if len(declared) > 1:
        places = f"{declared[0].at} and {declared[1].at}"
        raise CannotRun(f"{record_id} is declared at {places}, so its uses are ambiguous: change one by hand")
    return declared[0]


def _require_free(analysis: Analysis, record: Record, new: str, settings: Settings) -> None:
    vocabulary = Vocabulary(settings.kinds)
    if not vocabulary.is_id(new):
        raise CannotRun(f"'{new}' is not an ID: {malformed_id(new, Span(''), vocabulary).hint}")
    if kind_of(new) == SOURCE:
        raise CannotRun(f"{new} is the ID of a source: choose one of a record")
    if declared := analysis.records.get(new):
        raise CannotRun(f"{new} is taken, at {declared.at}: choose another ID")
    if (successor := analysis.former_ids.get(new, record.id)) != record.id:
        remedy = "choose another ID, or remove it from that record's 'formerly'"
        raise CannotRun(f"{new} is taken: it is a former ID of {successor}, and still leads there; {remedy}")
    wanted = place(paths.record_page(analysis.name, new), settings)
    for owner in url_owners(analysis, settings):
        if owner.place == wanted and not owner.is_former:
            raise CannotRun(f"{new} would have the same URL as {owner.name}: choose another ID")
