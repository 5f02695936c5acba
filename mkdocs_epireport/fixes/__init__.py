"""The edits that mend a finding, where there is one right answer. None touches quoted text or a search."""

from dataclasses import replace
from functools import cache

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.fixes import evidence, links
from mkdocs_epireport.fixes.written import whole_file
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.reading.layout import Layout


def with_fixes(checked: Checked, layout: Layout, pins: Pins) -> Checked:
    @cache
    def file_of(path: str) -> Written:
        return whole_file(path, layout.text_of(path) or "")

    fixes: dict[tuple[str, ...], dict[Span, list[Edit]]] = {}
    if faulty := {finding.at for finding in checked.findings if finding.code in links.CODES}:
        fixes[links.CODES] = dict(links.link_fixes(checked.analysis, faulty, layout, file_of))
    if faulty := {finding.at for finding in checked.findings if finding.code in evidence.CODES}:
        fixes[evidence.CODES] = dict(evidence.evidence_fixes(checked, faulty, pins, file_of))
    by_code = {code: edits for codes, edits in fixes.items() for code in codes}
    findings = (
        replace(finding, edits=tuple(edits)) if (edits := by_code.get(finding.code, {}).get(finding.at)) else finding
        for finding in checked.findings
    )
    return replace(checked, findings=tuple(findings))
