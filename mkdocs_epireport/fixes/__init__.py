"""The edits that mend a finding, where there is one right answer. None touches quoted text or a search."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.fixes import evidence, ids, links
from mkdocs_epireport.fixes.written import whole_file
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.reading.layout import Layout


def with_fixes(checked: Checked, layout: Layout, pins: Pins) -> Checked:
    analysis, findings, file_of = checked.analysis, checked.findings, _files(layout)
    if faulty := {finding.at for finding in findings if finding.code in links.CODES}:
        references = {each: bool(target.broken) for each, target in analysis.targets.items() if each.at in faulty}
        findings = _with_edits(findings, links.CODES, links.link_fixes(references, analysis, layout, file_of))
    if faulty := {finding.at for finding in findings if finding.code == "unknown-id"}:
        entries = (entry for entry in analysis.reread if entry.at in faulty)
        fixes = ((entry.at, ids.reread_edits(file_of(entry.at.file), entry, analysis)) for entry in entries)
        findings = _with_edits(findings, ["unknown-id"], fixes)
    if faulty := {finding.at for finding in findings if finding.code in evidence.CODES}:
        findings = _with_edits(findings, evidence.CODES, evidence.evidence_fixes(checked, faulty, pins, file_of))
    return replace(checked, findings=findings)


def with_doc_link_fixes(findings: Sequence[Finding], doc_links: DocLinks, layout: Layout) -> tuple[Finding, ...]:
    is_broken = {finding.at: finding.code == "broken-link" for finding in findings}
    written = (link for file in sorted({at.file for at in is_broken}) for link in doc_links.links_in(file))
    references = {link: is_broken[link.at] for link in written if link.at in is_broken}
    return _with_edits(findings, links.CODES, links.link_fixes(references, None, layout, _files(layout)))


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
