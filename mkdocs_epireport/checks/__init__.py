"""The model to findings: a small function for each rule, and no input or output."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from mkdocs_epireport.checks import ledger, links, records
from mkdocs_epireport.findings import LEVELS, Finding, by_position
from mkdocs_epireport.model import LOOSE, Analysis
from mkdocs_epireport.results import Checked, Evidence
from mkdocs_epireport.settings import Settings


def run_checks(analysis: Analysis, evidence: Evidence, settings: Settings) -> Checked:
    findings = [*analysis.findings, *evidence.findings, *links.bad_references(analysis)]
    if analysis.name == LOOSE:
        findings += records.without_source(analysis)
    else:
        findings += [
            *records.duplicate_ids(analysis),
            *records.bad_statuses(analysis),
            *records.missing_fields(analysis, settings.kinds),
            *records.missing_sections(analysis),
            *records.without_evidence(analysis, evidence),
            *ledger.bad_values(analysis),
            *ledger.unassessed_claims(analysis),
            *links.cycles(analysis),
            *links.superseded_citations(analysis),
        ]
    return Checked(analysis, evidence, with_levels(findings, settings.levels))


def with_levels(findings: Iterable[Finding], levels: Mapping[str, str]) -> tuple[Finding, ...]:
    """In order of position, at their configured levels, and without those that are ignored."""
    configured = {code: level for code, name in levels.items() for level in LEVELS if level == name}
    kept = (finding for finding in dict.fromkeys(findings) if levels.get(finding.code) != "ignore")
    return tuple(sorted((replace(f, configured=configured.get(f.code)) for f in kept), key=by_position))
