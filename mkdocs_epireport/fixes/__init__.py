"""The edits that mend a finding, where there is one right answer. None touches quoted text or a search."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.fixes import evidence
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.rewriting import whole_file
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.reading.layout import Layout


def with_fixes(checked: Checked, layout: Layout, pins: Pins) -> Checked:
    findings, file_of = checked.findings, _files(layout)
    if faulty := {finding.at for finding in findings if finding.code in evidence.CODES}:
        findings = _with_edits(findings, evidence.CODES, evidence.evidence_fixes(checked, faulty, pins, file_of))
    return replace(checked, findings=findings)


def _files(layout: Layout) -> Callable[[str], Written]:
    return cache(lambda path: whole_file(path, layout.text_of(path) or ""))


def _with_edits(
    findings: Iterable[Finding], codes: Collection[str], fixes: Iterable[tuple[Span, list[Edit]]]
) -> tuple[Finding, ...]:
    edits = dict(fixes)
    return tuple(
        replace(each, edits=tuple(edits[each.at])) if each.code in codes and edits.get(each.at) else each
        for each in findings
    )
