"""Checking in the pauses of typing.

It runs in the event loop, an analysis at a time, so no state is shared with a thread. Only fetches have threads.
"""

import asyncio
import contextlib
import logging
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from lsprotocol import types

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.lsp.open_site import OpenSite, Overview
from mkdocs_epireport.lsp.positions import Positions
from mkdocs_epireport.lsp.workspace import Workspace
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, findings_of


def awaited_sources(site: OpenSite) -> list[Source]:
    """The sources whose fetch was put off, at their pins and at the commits of stamps."""
    opened = site.opened().values()
    sources = [source for checked in opened for source in checked.analysis.sources.values()]
    sources += [source for checked in opened for source, _ in checked.evidence.stamps]
    return [source for source in sources if site.project.pins.is_deferred(source)]


def is_saved(site: OpenSite, source: Source) -> bool:
    """Whether the file on disk names its server and its commit too. A half-typed address is never asked."""
    if (buffer := site.buffers.get(source.at.file)) is None:
        return True
    with contextlib.suppress(OSError):
        saved = (site.root / source.at.file).read_text(encoding="utf-8-sig", errors="replace").lower()
        has_identity = re.search(rf"{re.escape(source.identity.lower())}(?:\.git)?(?![\w.:-])", saved)
        return bool(has_identity and source.revision in saved) or saved.split() == buffer.text.lower().split()
    return False


class Fetches:
    """Each pin has a thread of its own, so that a stalled server holds up no other."""

    def __init__(self, on_done: Callable[[], None]) -> None:
        self._on_done = on_done
        self._running: dict[tuple[Pins, str, str], asyncio.Future[None]] = {}

    def start(self, site: OpenSite) -> list[asyncio.Future[None]]:
        """All that the site waits for."""
        pins = site.project.pins
        due = {(pins, each.identity, each.revision): each for each in awaited_sources(site) if is_saved(site, each)}
        self._running = {key: fetch for key, fetch in self._running.items() if not fetch.done()}
        self._running |= {key: self._start(site, source) for key, source in due.items() if key not in self._running}
        return [self._running[key] for key in due]

    def _start(self, site: OpenSite, source: Source) -> asyncio.Future[None]:
        loop, pins = asyncio.get_running_loop(), site.project.pins
        done: asyncio.Future[None] = loop.create_future()

        def finish() -> None:
            done.set_result(None)
            site.look_at_sources_again()
            self._on_done()

        def fetch() -> None:
            pins.fetch_deferred_pin(source)
            with contextlib.suppress(RuntimeError):  # the server has ended
                loop.call_soon_threadsafe(finish)

        threading.Thread(target=fetch, daemon=True).start()  # unlike an executor's, it does not delay the exit
        return done


SOURCE = "epireport"

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "notice": types.DiagnosticSeverity.Information,
}


def diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    message = f"{finding.message}\nhint: {finding.hint}"
    return types.Diagnostic(
        positions.range(finding.at), message, severity=_SEVERITIES[finding.level], code=finding.code, source=SOURCE
    )


class Diagnostics:
    """Of one site."""

    def __init__(self, site: OpenSite, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._site = site
        self._send = send
        self._summaries: Mapping[AnalysisName, AnalysisSummary] = {}  # as they were last sent in full
        self._sent: dict[str, object] = {}  # for each file, all that its diagnostics were made from
        self._sent_fault: tuple[str, str] | None = None

    def send_opened(self) -> None:
        """For the analyses that the author works on, without waiting for the rest of the site."""
        self._send_config_fault()
        if not self._site.is_ours:
            return
        project, opened = self._site.project, self._site.opened()
        units = self._site.units
        known = {name: each for name in units if (each := opened.get(name) or self._summaries.get(name))}
        files = {path for name in opened for path in units[name]}
        summaries = project.with_site_rules(known, doc_links=not files.isdisjoint(project.layout.docs))
        self._send_files(findings_of(summaries.values()), files)

    def send_all(self, summaries: Mapping[AnalysisName, AnalysisSummary]) -> None:
        self._summaries = summaries
        findings = (
            findings_of(self._site.project.with_site_rules(summaries, doc_links=True).values()) if summaries else []
        )
        self._send_files(findings, {*self._sent, *(finding.at.file for finding in findings)})

    def _send_files(self, findings: Iterable[Finding], files: Collection[str]) -> None:
        site, by_file = self._site, defaultdict(list)
        for finding in (*findings, *self._fetch_notices()):
            by_file[finding.at.file].append(finding)
        layout = site.project.layout
        for path in sorted(files):
            found, buffer = by_file[path], site.buffers.get(path)
            # An open record gets an answer to each change, even an empty one.
            is_open_record = buffer is not None and site.is_checked(path) and paths.is_markdown(path) and site.is_ours
            state = (found, layout.entry(path)) if found or is_open_record else None
            if state != self._sent.get(path):
                self._sent[path] = state
                positions = site.positions(path)
                shown = [diagnostic(finding, positions) for finding in found]
                self._send(types.PublishDiagnosticsParams(site.uri(path), shown, buffer.version if buffer else None))

    def _fetch_notices(self) -> Iterable[Finding]:
        """Without one, evidence that nothing has checked yet would look sound."""
        for source in awaited_sources(self._site) if self._site.is_ours else ():
            state = "is being fetched" if is_saved(self._site, source) else "is fetched once this is saved"
            message = f"{source.id} {state}, so some of its evidence is not checked yet"
            yield Finding("source-unavailable", source.at, message, "its findings follow", configured="notice")

    def _send_config_fault(self) -> None:
        site, file = self._site, self._site.config_file
        is_ours = file and site.config_fault and site.is_ours
        fault = (site.uri(site.path_of(file)), site.config_fault) if file and site.config_fault and is_ours else None
        if fault == self._sent_fault:
            return
        if fault:
            self._send(types.PublishDiagnosticsParams(fault[0], [_config_diagnostic(fault[1])]))
        elif self._sent_fault:
            self._send(types.PublishDiagnosticsParams(self._sent_fault[0], []))
        self._sent_fault = fault


def _config_diagnostic(message: str) -> types.Diagnostic:
    line = int(found[1]) - 1 if (found := re.search(r"\bline (\d+), column", message)) else 0
    whole_line = types.Range(types.Position(line, 0), types.Position(line + 1, 0))
    return types.Diagnostic(whole_line, message, severity=types.DiagnosticSeverity.Error, source=SOURCE)


# In seconds.
_AFTER_KEYSTROKE = 0.015  # in which a request for completion gets ahead of the check
_BEFORE_OTHER_ANALYSES = 0.2
_BETWEEN_LOOKS = 2  # at the disk: many editors do not report a change there
_WITHOUT_ANSWERING = 0.02
_FOR_ANSWERING = 0.003

log = logging.getLogger(__name__)


class Checker:
    def __init__(self, workspace: Workspace, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self.fetches = Fetches(self.wake)
        self._workspace = workspace
        self._send = send
        self._woken = asyncio.Event()
        self._diagnostics: dict[OpenSite, Diagnostics] = {}
        self._sent_in_full: dict[OpenSite, int] = {}  # at which count of changes
        self._task = asyncio.create_task(self._run())

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._task.cancel()

    async def _run(self) -> None:
        while True:
            await asyncio.sleep(_AFTER_KEYSTROKE)
            self._woken.clear()
            try:
                await self._check()
            except Exception:
                log.exception("the records could not be checked")
            await self._is_woken_within(_BETWEEN_LOOKS)

    async def _check(self) -> None:
        for site in self._workspace.sites.values():
            site.refresh()
        due = [site for site in self._workspace.sites.values() if site.changes != self._sent_in_full.get(site)]
        for site in due:
            self._diagnostics.setdefault(site, Diagnostics(site, self._send)).send_opened()
            self.fetches.start(site)
        if await self._is_woken_within(_BEFORE_OTHER_ANALYSES):
            return
        for site in due:
            found = await _overviews_unless(site, self._woken.is_set)
            if found is None:
                self.wake()
                return
            self._diagnostics[site].send_all({name: overview.summary for name, overview in found.items()})
            self._sent_in_full[site] = site.changes

    async def _is_woken_within(self, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), seconds)
        return self._woken.is_set()


async def overviews(site: OpenSite) -> dict[AnalysisName, Overview]:
    """Of the site as it is at the end. Other requests are answered meanwhile."""
    while True:
        site.refresh()
        if (found := await _overviews_unless(site, lambda: site.has_new_text)) is not None:
            return found


async def _overviews_unless(site: OpenSite, is_outdated: Callable[[], bool]) -> dict[AnalysisName, Overview] | None:
    """None if the site changes meanwhile. What was checked until then is kept for the next attempt."""
    changes, found, since = site.changes, {}, time.monotonic()
    for name, overview in site.overviews() if site.is_ours else ():
        found[name] = overview
        if time.monotonic() - since > _WITHOUT_ANSWERING:
            await asyncio.sleep(_FOR_ANSWERING)
            if is_outdated() or site.changes != changes:
                return None
            since = time.monotonic()
    return found
