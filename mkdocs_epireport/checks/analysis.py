"""Every rule that concerns one analysis."""

from collections.abc import Collection

from mkdocs_epireport.checks import contradictions, ledger, links, records, urls, with_levels
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.results import Checked, Evidence, counts_of
from mkdocs_epireport.model.settings import Settings


def run_checks(analysis: Analysis, evidence: Evidence, settings: Settings, listed: Collection[str] = ()) -> Checked:
    """`listed` are those of its files that `check_pages` lists."""
    findings = [*analysis.findings, *evidence.findings, *links.bad_references(analysis)]
    if analysis.name is None:
        findings += [*records.without_source(analysis), *records.unread_quotations(analysis, listed)]
    elif not analysis.is_page:
        findings += [
            *records.duplicate_ids(analysis),
            *records.bad_statuses(analysis),
            *records.missing_fields(analysis, settings.kinds),
            *records.missing_sections(analysis),
            *records.without_evidence(analysis, evidence),
            *records.unchecked_absences(analysis, evidence),
            *ledger.bad_values(analysis),
            *ledger.unassessed_claims(analysis),
            *ledger.empty_conclusions(analysis),
            *contradictions.status_conflicts(analysis),
            *contradictions.mismatch_conflicts(analysis),
            *contradictions.misspelt_layers(analysis),
            *records.to_reread(analysis),
            *links.cycles(analysis),
            *links.superseded_citations(analysis),
        ]
    in_order, url_owners = with_levels(findings, settings.levels), urls.url_owners(analysis, settings)
    return Checked(in_order, counts_of(analysis, evidence), url_owners, frozenset(), analysis, evidence)
