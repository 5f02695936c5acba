"""Findings as the editor's diagnostics."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from lsprotocol import types

from mkdocs_epireport.lsp.open_site import OpenSite
from mkdocs_epireport.lsp.pinned_files import awaited_sources, is_saved
from mkdocs_epireport.lsp.positions import Positions
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, findings_of

_SOURCE = "epireport"


_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "notice": types.DiagnosticSeverity.Information,
}


def diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    message = f"{finding.message}\nhint: {finding.hint}"
    return types.Diagnostic(
        positions.range(finding.at), message, severity=_SEVERITIES[finding.level], code=finding.code, source=_SOURCE
    )


class Diagnostics:
    """Sends the findings of one site to the editor, for each file in which they have changed."""

    def __init__(self, site: OpenSite, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._site = site
        self._send = send
        self._summaries: Mapping[UnitKey, AnalysisSummary] = {}  # as they were last sent in full
        self._sent: dict[str, object] = {}  # for each file, all that its diagnostics were made from
        self._sent_fault: tuple[str, str] | None = None

    def send_opened(self) -> None:
        """Send the findings of the analyses that the author works on, without waiting for the rest."""
        self._send_config_fault()
        if not self._site.uses_plugin:
            return
        project, opened = self._site.project, self._site.opened()
        units = project.layout.units
        known = {key: each for key in units if (each := opened.get(key) or self._summaries.get(key))}
        files = {path for key in opened for path in units[key]}
        summaries = project.with_site_rules(known, doc_links=not files.isdisjoint(project.layout.docs))
        self._send_files(findings_of(summaries.parts), files)

    def send_all(self, summaries: Mapping[UnitKey, AnalysisSummary]) -> None:
        """Send the findings of the whole site, and clear those that are gone."""
        self._summaries = summaries
        findings = findings_of(self._site.project.with_site_rules(summaries, doc_links=True).parts) if summaries else []
        self._send_files(findings, {*self._sent, *(finding.at.file for finding in findings)})

    def _send_files(self, findings: Iterable[Finding], files: Collection[str]) -> None:
        site, by_file = self._site, defaultdict(list)
        for finding in (*findings, *self._fetch_notices()):
            by_file[finding.at.file].append(finding)
        layout = site.project.layout
        for path in sorted(files):
            found, buffer = by_file[path], site.buffers.get(path)
            # An open record gets an answer to each change, even an empty one.
            is_open_record = (
                buffer is not None and site.is_checked(path) and paths.is_markdown(path) and site.uses_plugin
            )
            state = (found, layout.entry(path)) if found or is_open_record else None
            if state != self._sent.get(path):
                self._sent[path] = state
                positions = site.positions(path)
                shown = [diagnostic(finding, positions) for finding in found]
                self._send(types.PublishDiagnosticsParams(site.uri(path), shown, buffer.version if buffer else None))

    def _fetch_notices(self) -> Iterable[Finding]:
        """Yield a notice for each source that is yet to be fetched, so that its evidence does not look sound."""
        if not self._site.uses_plugin:
            return
        for source in awaited_sources(self._site):
            state = "is being fetched" if is_saved(self._site, source) else "is fetched once this is saved"
            message = f"{source.id} {state}, so some of its evidence is not checked yet"
            yield Finding("source-unavailable", source.at, message, "its findings follow", configured="notice")

    def _send_config_fault(self) -> None:
        site, file = self._site, self._site.config_file
        fault = None
        if file and site.config_fault and site.uses_plugin:
            fault = site.uri(site.path_of(file)), site.config_fault
        if fault == self._sent_fault:
            return
        if fault:
            self._send(types.PublishDiagnosticsParams(fault[0], [_config_diagnostic(fault[1])]))
        elif self._sent_fault:
            self._send(types.PublishDiagnosticsParams(self._sent_fault[0], []))
        self._sent_fault = fault


def _config_diagnostic(message: str) -> types.Diagnostic:
    found = re.search(r"\bline (\d+), column", message)
    line = int(found[1]) - 1 if found else 0
    whole_line = types.Range(types.Position(line, 0), types.Position(line + 1, 0))
    return types.Diagnostic(whole_line, message, severity=types.DiagnosticSeverity.Error, source=_SOURCE)
