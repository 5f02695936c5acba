"""Rules on the ledger and the comparison table."""

from collections.abc import Iterator

from mkdocs_epireport.checks.suggestions import one_of
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.vocabulary import (
    ARCHITECTURAL_STATUSES,
    ASSESSED_AGAINST,
    CLAIM,
    ROUTE_FUNCTIONS,
    SEE_RECORD,
)
from mkdocs_epireport.model.wording import shorten

_OTHER = "other — "


def bad_values(analysis: Analysis) -> Iterator[Finding]:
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


def empty_conclusions(analysis: Analysis) -> Iterator[Finding]:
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


def unassessed_claims(analysis: Analysis) -> Iterator[Finding]:
    assessed = {link.origin for link in analysis.links if link.relation == ASSESSED_AGAINST}
    assessed.update(claim for row in analysis.comparison for claim in row.subjects)
    tables = [table for document in analysis.documents.values() for table in document.tables]
    unread = " ".join(row.plain("text") for table in tables for row in table.rows if row.broken)
    for record in analysis.records.values():
        if record.kind == CLAIM and record.id not in assessed and record.id not in unread:
            hint = "add 'routes: [ID]' to it, or name it in a ledger entry or a comparison row"
            yield Finding("unassessed-claim", record.at, f"{record.id} is assessed against no route", hint, record.id)
