"""Rules on declarations, statuses, fields and sections."""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping

from mkdocs_epireport.checks.suggestions import one_of
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.documents import Record
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Evidence
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import EPISTEMIC_SECTIONS, STATUSES, Kind, field_key, field_label
from mkdocs_epireport.model.wording import shorten

_NO_REASON = re.compile(r"\W*(inapplicable|uninspected)\W*", re.IGNORECASE)


def without_source(analysis: Analysis) -> Iterator[Finding]:
    hint = "move it into an analysis, or give its folder an index.md with 'source:' in the front matter"
    for document in analysis.documents.values():
        for record in document.records:
            yield Finding("no-source", record.at, f"{record.id} is outside any analysis", hint, record.id)


def unread_quotations(analysis: Analysis, listed: Collection[str]) -> Iterator[Finding]:
    hint = "list the page in check_pages, or move it into an analysis"
    for document in analysis.documents.values():
        for quotation in () if document.records or document.path in listed else document.quotations:
            yield Finding("unread-evidence", quotation.at, "a quotation outside any analysis is not checked", hint)


def duplicate_ids(analysis: Analysis) -> Iterator[Finding]:
    first: dict[str, Span] = {}
    for document in analysis.documents.values():
        for record in document.records:
            if first.setdefault(record.id, record.at) != record.at:
                hint = f"the first is at {first[record.id]}; rename one, or add to it under 'On {record.id}'"
                yield Finding("duplicate-id", record.at, f"{record.id} is declared twice", hint, record.id)


def bad_statuses(analysis: Analysis) -> Iterator[Finding]:
    for document in analysis.documents.values():
        for _, value, at, record, _ in document.statuses:
            if value and value not in STATUSES:
                yield Finding("bad-value", at, f"'{shorten(value)}' is not a status", one_of(value, STATUSES), record)


def missing_fields(analysis: Analysis, kinds: Mapping[str, Kind]) -> Iterator[Finding]:
    stated = {(link.written_in, link.relation) for link in analysis.links}
    cut_short = {finding.record for finding in analysis.findings if finding.code == "unclosed-fence"}
    for record in analysis.records.values():
        for key in () if record.id in cut_short else kinds[record.kind].required:
            if key not in record.misspelt and (record.id, key) not in stated:
                yield from _missing_field(record, key, analysis.documents[record.at.file].record_id == record.id)


def _missing_field(record: Record, key: str, has_own_file: bool) -> Iterator[Finding]:
    name, found = field_label(key), record.fields.get(key)
    if key == "status":
        if not record.status:
            line = "status: {implementation: wired}" if has_own_file else "- implementation conclusion status: wired"
            yield Finding(
                "missing-field", record.at, f"{record.id} has no status", f"add a line such as '{line}'", record.id
            )
    elif found is None:
        if not (key == "label" and record.label):
            hint = f"add '{key}: …' to the front matter" if has_own_file else f"add a line '- {name}: …'"
            yield Finding("missing-field", record.at, f"{record.id} lacks the field '{name}'", hint, record.id)
    elif not found.data:
        hint = "answer it, or write 'inapplicable — <why>' or 'uninspected — <why>'"
        yield Finding("missing-field", found.value.at, f"'{name}' of {record.id} is empty", hint, record.id)
    elif bare := _NO_REASON.fullmatch(found.value.plain):
        message = f"'{name}' of {record.id} is {bare[1].lower()} with no reason"
        yield Finding("missing-field", found.value.at, message, f"write '{bare[1]} — <why>'", record.id)


def missing_sections(analysis: Analysis) -> Iterator[Finding]:
    for document in analysis.documents.values():
        is_cut_short = any(finding.code == "unclosed-fence" for finding in document.findings)
        if (
            not is_cut_short
            and document.record_id is None
            and document.front_text("type").endswith("epistemic-report.md")
        ):
            present = [field_key(heading.text.plain) for heading in document.headings if heading.level == 2]
            for section in EPISTEMIC_SECTIONS:
                if not any(field_key(section) in heading for heading in present):
                    at, hint = document.front["type"].value.at, f"add the heading '## {section}'"
                    yield Finding("missing-section", at, f"the section '{section}' is missing", hint)


def to_reread(analysis: Analysis) -> Iterator[Finding]:
    """Report each line of `REREAD.yaml`: as work to do or, where it names nothing, as a line to remove."""
    for name, commits, at in analysis.reread:
        is_there = name in analysis.records or paths.join(analysis.folder, name) in analysis.documents
        if is_there or analysis.may_declare_unread(name):
            since = " and ".join(commit[:7] for commit in commits.values())
            message = f"{shorten(name)} has not been read since what it rests on changed"
            command = shlex.join(["epireport", "reread", analysis.name or "", name])
            hint = f"see the changes since {since} with: {command}; if it still holds, add --accept"
            yield Finding("needs-rereading", at, message, hint, name if name in analysis.records else None)
        else:
            hint = "delete this line, or correct the name if it was renamed"
            if now := analysis.former_ids.get(name):
                hint = f"it is now {now}"
            yield Finding("unknown-id", at, f"{shorten(name)} is neither a record nor a report of this analysis", hint)


def without_evidence(analysis: Analysis, evidence: Evidence) -> Iterator[Finding]:
    backed = {record for item, _ in evidence.results() for record in item.records}
    for record in analysis.records.values():
        if record.id not in backed:
            hint = "cite a path, as in SRC-1 `src/file.py`, or add a block from 'epireport quote'"
            yield Finding("no-evidence", record.at, f"{record.id} has no anchor and no quotation", hint, record.id)


def unchecked_absences(analysis: Analysis, evidence: Evidence) -> Iterator[Finding]:
    searched = {record for search in evidence.searches for record in search.records}
    for record in analysis.records.values():
        if record.kind == "ABS" and record.id not in searched:
            hint = "add a line such as '- Searched: `retry(` in `src/`: no hits'; 'epireport search' prints it"
            yield Finding("unchecked-absence", record.at, f"{record.id} has no search that can be run", hint, record.id)
