"""The rules that concern one analysis. `run_checks` lists them, and they follow in that order."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeAlias

from mkdocs_epireport.checks import unmatched_axes, urls, with_levels
from mkdocs_epireport.checks.suggestions import IdSuggestions, one_of
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis, LedgerEntry, Link, LoosePages, Target, Unit
from mkdocs_epireport.model.documents import Record, Reference, Status
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked, Evidence, counts_of
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.vocabulary import (
    ARCHITECTURAL_STATUSES,
    ASSESSED_AGAINST,
    CLAIM,
    EPISTEMIC_SECTIONS,
    LAYERS,
    MAIN_SOURCE,
    PART_OF,
    ROUTE_FUNCTIONS,
    SEE_RECORD,
    STATUSES,
    SUPERSEDED_BY,
    Kind,
    field_key,
    field_label,
)
from mkdocs_epireport.model.wording import is_near_miss, shorten

# Makes the fix for a faulty reference. It is handed in because it reads files, which no check does.
FixReference: TypeAlias = Callable[[Reference, Target], tuple[Edit, ...]]

_NO_REASON = re.compile(r"\W*(inapplicable|uninspected)\W*", re.IGNORECASE)


_OTHER = "other — "


_CONNECTED = ("wired", "observed", "causally supported")
_NOT_IN_CODE = ("doctrine only", "no route found within boundary")
_MAX_LAYERS = 50


def run_checks(
    unit: Unit,
    evidence: Evidence,
    settings: Settings,
    fix_reference: FixReference,
    listed: Collection[str] = (),
) -> Checked:
    """Apply the rules for its kind to a unit. `listed` are those of its files that `check_pages` lists."""
    findings = [*unit.findings, *evidence.findings, *bad_references(unit, fix_reference)]
    if isinstance(unit, LoosePages):
        findings += [*records_without_source(unit), *unread_quotations(unit, listed)]
    elif isinstance(unit, Analysis):
        findings += [
            *duplicate_ids(unit),
            *bad_statuses(unit),
            *missing_fields(unit, settings.kinds),
            *missing_sections(unit),
            *records_without_evidence(unit, evidence),
            *unchecked_absences(unit, evidence),
            *bad_ledger_values(unit),
            *unassessed_claims(unit),
            *empty_conclusions(unit),
            *status_conflicts(unit),
            *mismatch_conflicts(unit),
            *misspelt_layers(unit),
            *to_reread(unit),
            *relation_cycles(unit),
            *superseded_citations(unit),
        ]
    in_order, url_owners = with_levels(findings, settings.levels), urls.url_owners(unit, settings)
    matches = tuple(unmatched_axes.match_paths(unit, settings.axes)) if isinstance(unit, Analysis) else ()
    return Checked(in_order, counts_of(unit, evidence), url_owners, frozenset(), unit, evidence, path_matches=matches)


def bad_references(unit: Unit, fix: FixReference) -> Iterator[Finding]:
    """Report each ID that is not declared, and each link that leads nowhere or to the wrong record."""
    suggestions = IdSuggestions([*unit.records, *unit.sources])
    in_statements = _references_in_statements(unit)
    # An analysis that cites SRC-1 and lacks it has one fault, which is reported with its evidence.
    cites = any(document.anchors or document.quotations for document in unit.documents.values())
    for reference, target in unit.targets.items():
        at, named = reference.at, target.record
        is_unknown = named is not None and unit.kind == "analysis" and not unit.declares(named)
        if named and is_unknown and not unit.may_declare_unread(named) and not (cites and named == MAIN_SOURCE):
            is_error = reference.formal or reference.href is not None or reference in in_statements
            code = "unknown-id" if is_error else "unknown-mention"
            hint = f"it is now {now}" if (now := unit.former_ids.get(named)) else suggestions.hint(named)
            yield Finding(
                code, at, f"{shorten(named)} is not declared", hint, reference.record, edits=fix(reference, target)
            )
        elif target.other_record and not is_unknown:
            message = f"the link says {named} but leads to {target.other_record}"
            hint = "correct the text or the target; a bare ID links by itself"
            yield Finding("wrong-link", at, message, hint, reference.record, edits=fix(reference, target))
        elif target.broken and not is_unknown:
            yield Finding(
                "broken-link", at, target.broken, target.remedy, reference.record, edits=fix(reference, target)
            )


def _references_in_statements(unit: Unit) -> set[Reference]:
    """Collect the IDs that are more than prose: the subjects of annotations, and the ends of relations."""
    documents = unit.documents.values()
    ends = [end for doc in documents for statement in doc.statements for end in statement[1:]]
    subjects = {reference for doc in documents for reference, _ in doc.annotations}
    return subjects | {end for end in ends if isinstance(end, Reference)}


def records_without_source(loose: LoosePages) -> Iterator[Finding]:
    hint = "move it into an analysis, or give its folder an index.md with 'source:' in the front matter"
    for document in loose.documents.values():
        for record in document.records:
            yield Finding("no-source", record.at, f"{record.id} is outside any analysis", hint, record.id)


def unread_quotations(loose: LoosePages, listed: Collection[str]) -> Iterator[Finding]:
    """Report the quotations of pages that are neither in an analysis nor listed in `check_pages`."""
    hint = "list the page in check_pages, or move it into an analysis"
    for document in loose.documents.values():
        if document.records or document.path in listed:
            continue
        for quotation in document.quotations:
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
    """Report each field that a record's kind requires, and that is absent, empty or waived with no reason."""
    stated = {(link.written_in, link.relation) for link in analysis.links}
    cut_short = {finding.record for finding in analysis.findings if finding.code == "unclosed-fence"}
    for record in analysis.records.values():
        if record.id in cut_short:
            continue
        for key in kinds[record.kind].required:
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


def records_without_evidence(analysis: Analysis, evidence: Evidence) -> Iterator[Finding]:
    backed = {record for item, _ in evidence.results() for record in item.records}
    for record in analysis.records.values():
        if record.id not in backed:
            hint = "cite a path, as in SRC-1 `src/file.py`, or add a block from 'epireport quote'"
            yield Finding("no-evidence", record.at, f"{record.id} has no anchor and no quotation", hint, record.id)


def unchecked_absences(analysis: Analysis, evidence: Evidence) -> Iterator[Finding]:
    """Report each absence that has no search."""
    searched = {record for search in evidence.searches for record in search.records}
    for record in analysis.records.values():
        if record.kind == "ABS" and record.id not in searched:
            hint = "add a line such as '- Searched: `retry(` in `src/`: no hits'; 'epireport search' prints it"
            yield Finding("unchecked-absence", record.at, f"{record.id} has no search that can be run", hint, record.id)


def bad_ledger_values(analysis: Analysis) -> Iterator[Finding]:
    for entry in analysis.ledger:
        route = next(iter(entry.routes), None)
        for key, name, value, allowed in (
            ("function", "route function", entry.function, (*ROUTE_FUNCTIONS, f"{_OTHER}<text>")),
            ("status", "architectural status", entry.status, ARCHITECTURAL_STATUSES),
        ):
            cell = entry.row.cells.get(key)
            is_other = key == "function" and value.startswith(_OTHER) and value != _OTHER
            if cell is None or value in allowed or is_other or SEE_RECORD.fullmatch(value):
                continue
            message = f"'{shorten(value)}' is not a valid {name}" if value else f"the {name} is empty"
            yield Finding("bad-value", cell.at, message, one_of(value, allowed), route)


def unassessed_claims(analysis: Analysis) -> Iterator[Finding]:
    assessed = {link.origin for link in analysis.links if link.relation == ASSESSED_AGAINST}
    assessed.update(claim for row in analysis.comparison for claim in row.subjects)
    tables = [table for document in analysis.documents.values() for table in document.tables]
    unread = " ".join(row.plain("text") for table in tables for row in table.rows if row.broken)
    for record in analysis.records.values():
        if record.kind == CLAIM and record.id not in assessed and record.id not in unread:
            hint = "add 'routes: [ID]' to it, or name it in a ledger entry or a comparison row"
            yield Finding("unassessed-claim", record.at, f"{record.id} is assessed against no route", hint, record.id)


def empty_conclusions(analysis: Analysis) -> Iterator[Finding]:
    """Report each comparison row whose supported conclusion is empty."""
    in_front_matter = {row.at for doc in analysis.documents.values() for t in doc.front_tables for row in t.rows}
    for assessment in analysis.comparison:
        row, claim = assessment.row, next(iter(assessment.subjects), None)
        has_column = "conclusion" in assessment.headers or row.at in in_front_matter
        if has_column and not row.plain("conclusion").strip("-–— "):
            at = cell.at if (cell := row.cells.get("conclusion")) else row.at
            message = f"the comparison of {claim or 'this claim'} has no supported conclusion"
            yield Finding(
                "unassessed-claim", at, message, "say what the evidence supports, even if that is nothing", claim
            )


def status_conflicts(analysis: Analysis) -> Iterator[Finding]:
    """Report a record with two statuses for one layer, or with a status that all its ledger entries deny."""
    entries: dict[str | None, list[LedgerEntry]] = defaultdict(list)
    for entry in analysis.ledger:
        for route in entry.routes:
            entries[route].append(entry)
    first: dict[tuple[str | None, str], Status] = {}
    for status in _statuses(analysis):
        layer, value, at, record, _ = status
        earlier = first.setdefault((record, layer), status)
        if earlier.value != value:
            message = f"the {shorten(layer)} status of {record} is both '{earlier.value}' and '{value}'"
            yield Finding("status-conflict", at, message, f"keep one; the other is at {earlier.at}", record)
        elif value in _CONNECTED and (own := entries.pop(record, None)) and all(e.status in _NOT_IN_CODE for e in own):
            message = f"{record} is '{value}', but its ledger says '{own[0].status}'"
            yield Finding("status-conflict", at, message, f"make it agree with the entry at {own[0].row.at}", record)


def mismatch_conflicts(analysis: Analysis) -> Iterator[Finding]:
    """Report a claim whose comparison row has no mismatch, while one of its ledger entries has one."""
    with_mismatch = {claim: entry for entry in reversed(analysis.ledger) if entry.mismatch for claim in entry.claims}
    for assessment in analysis.comparison:
        if assessment.mismatch:
            continue
        for claim in with_mismatch.keys() & assessment.subjects:
            at = cell.at if (cell := assessment.row.cells.get("mismatch")) else assessment.row.at
            message = f"the comparison of {claim} has no mismatch, but a ledger entry for it has one"
            hint = f"carry over the one at {with_mismatch[claim].row.at}, or clear it there"
            yield Finding("mismatch-conflict", at, message, hint, claim)


def misspelt_layers(analysis: Analysis) -> Iterator[Finding]:
    """Report a layer that is nearly another. The usual layer counts as right, or else the more frequent."""
    statuses = _statuses(analysis)
    uses = Counter(status.layer for status in statuses)
    layers = sorted(uses, key=lambda layer: (layer not in LAYERS, -uses[layer]))[:_MAX_LAYERS]
    meant = {
        layer: other
        for index, layer in enumerate(layers)
        for other in reversed(layers[:index])
        if layer.isalpha() and len(layer) > 3 and is_near_miss(layer, other)
    }
    for layer, _, at, record, _ in statuses:
        if layer in meant:
            message = f"the layer '{shorten(layer)}' is nearly one that other statuses have"
            yield Finding("misspelt-layer", at, message, f"write '{shorten(meant[layer])}'", record)


def _statuses(analysis: Analysis) -> list[Status]:
    """List the statuses whose values are valid."""
    return [status for doc in analysis.documents.values() for status in doc.statuses if status.value in STATUSES]


def to_reread(analysis: Analysis) -> Iterator[Finding]:
    """Report each line of `REREAD.yaml`: as work to do or, where it names nothing, as a line to remove."""
    listed = {entry.name for entry in analysis.reread}
    for name, commits, at, lines in analysis.reread:
        is_there = name in analysis.records or paths.join(analysis.folder, name) in analysis.documents
        if is_there or analysis.may_declare_unread(name):
            since = " and ".join(commit[:7] for commit in commits.values())
            message = f"{shorten(name)} has not been read since what it rests on changed"
            command = shlex.join(["epireport", "reread", analysis.name])
            hint = f"see the changes since {since} with: {command} {shlex.quote(name)}; if it still holds, add --accept"
            record = name if name in analysis.records else None
            yield Finding("needs-rereading", at, message, hint, record, command=command)
        else:
            message = f"{shorten(name)} is neither a record nor a report of this analysis"
            now = analysis.former_ids.get(name)
            hint = f"it is now {now}" if now else "delete this line, or correct the name if it was renamed"
            if now and now not in listed:  # a renamed record stays listed
                yield Finding("unknown-id", at, message, hint, edits=(Edit(at, now),))
            else:
                yield Finding("unknown-id", at, message, hint, edits=(Edit(lines, ""),) if lines else ())


def relation_cycles(analysis: Analysis) -> Iterator[Finding]:
    links = analysis.declared_links()
    for relation in (PART_OF, SUPERSEDED_BY):
        outgoing: dict[str, dict[str, Link]] = defaultdict(dict)
        for link in links:
            if link.relation == relation:
                outgoing[str(link.origin)].setdefault(link.to, link)
        for link, cycle in _closing_links(outgoing):
            message = f"{relation} runs in a cycle: {shorten(' → '.join(cycle), 400)}"
            yield Finding("relation-cycle", link.at, message, "remove one of these links", str(link.origin))


def _closing_links(outgoing: dict[str, dict[str, Link]]) -> Iterator[tuple[Link, list[str]]]:
    """Yield each link that closes a cycle, with that cycle. It does not recurse, since a chain may be long."""
    finished: set[str] = set()
    for start in sorted(outgoing):
        path = {} if start in finished else {start: iter(outgoing[start].values())}
        while path:
            current = next(reversed(path))
            link = next(path[current], None)
            if link is None:
                finished.add(path.popitem()[0])
            elif link.to in path:
                names = list(path)
                yield link, [*names[names.index(link.to) :], link.to]
            elif link.to not in finished:
                path[link.to] = iter(outgoing.get(link.to, {}).values())


def superseded_citations(analysis: Analysis) -> Iterator[Finding]:
    """Report each field or table cell that names a superseded record, once for each line."""
    successors: dict[str | None, list[str]] = defaultdict(list)
    for superseded, successor in analysis.pairs(SUPERSEDED_BY):
        successors[superseded].append(successor)
    documents = analysis.documents.values()
    stating = {end for doc in documents for s in doc.statements if s.relation == SUPERSEDED_BY for end in s[1:]}
    seen = set()
    for reference, target in analysis.targets.items():
        old = target.record
        if not reference.formal or old not in successors or reference in stating or reference.record == old:
            continue
        if (place := (reference.at.file, reference.at.line, old)) not in seen:
            seen.add(place)
            hint = f"name {' and '.join(successors[old])}, unless the old record is meant"
            yield Finding("superseded-citation", reference.at, f"{old} is superseded", hint, reference.record)
