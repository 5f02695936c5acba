"""A diff as JSON."""

from collections.abc import Mapping
from typing import Any

from mkdocs_epireport.formats.drift import analysis_json
from mkdocs_epireport.formats.findings import as_data
from mkdocs_epireport.review.analysis_diff import AnalysisDiff, RecordSummary
from mkdocs_epireport.review.changes import Change
from mkdocs_epireport.review.diff import Diff
from mkdocs_epireport.review.risks.base import Risk


def as_json(diff: Diff) -> dict[str, Any]:
    return {
        "version": 1,
        "base": diff.base,
        "head": diff.head,
        "risks": list(map(_risk, diff.risks)),
        "analyses": list(map(_analysis, diff.analyses)),
        "pages": _changes("file", diff.pages),
        "new_findings": list(map(as_data, diff.new_findings)),
        "fixed_findings": list(map(as_data, diff.fixed_findings)),
    }


def _risk(risk: Risk) -> dict[str, Any]:
    return {
        "kind": risk.kind,
        "analysis": risk.analysis,
        "record": risk.record,
        "message": risk.message,
        "file": risk.at.file,
        "line": risk.at.line,
        "side": "base" if risk.is_in_base else "head",
    }


def _analysis(found: AnalysisDiff) -> dict[str, Any]:
    return {
        "name": found.name,
        "state": found.state,
        "renamed_from": found.renamed_from,
        "pins": [{"source": pin.source, "from": pin.described[0], "to": pin.described[1]} for pin in found.pins],
        "drift": [analysis_json(pin.drift) for pin in found.pins if pin.drift],
        "added": sorted([*found.added, *found.renamed.values()]),
        "removed": sorted([*found.removed, *found.renamed]),
        "renamed": [{"from": old, "to": new} for old, new in found.renamed.items()],
        "added_records": list(map(_summary, found.added.values())),
        "removed_records": list(map(_summary, found.removed.values())),
        "moved": list(found.moved),
        "moves": [{"id": name, "from": old, "to": new} for name, (old, new) in found.moved.items()],
        "changed": _changes("id", found.changed),
        "reports": _changes("file", found.reports),
        "affected_claims": list(found.affected_claims),
        "reasons": found.affected_claims,
    }


def _summary(summary: RecordSummary) -> dict[str, Any]:
    record = summary.record
    return {
        "id": record.id,
        "label": record.label,
        "status": record.status,
        "opening": summary.opening,
        "evidence": [each._asdict() for each in summary.evidence],
        "file": record.at.file,
        "line": record.at.line,
    }


def _changes(key: str, by_owner: Mapping[str, list[Change]]) -> list[dict[str, Any]]:
    return [{key: owner, "changes": [each._asdict() for each in changes]} for owner, changes in by_owner.items()]
