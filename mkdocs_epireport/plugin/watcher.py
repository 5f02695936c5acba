"""Following the records while they are served: findings go to the terminal, and browsers reload."""

import threading
import time
from collections.abc import Callable

from mkdocs.livereload import LiveReloadServer

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.results import Checked, findings_of, summary_line
from mkdocs_epireport.plugin.build import Build, log, log_findings
from mkdocs_epireport.plugin.navigation import outline
from mkdocs_epireport.project.project import check_analysis

_POLL_SECONDS = 0.15
_RETRY_SECONDS = 20


class Watcher:
    """MkDocs can only rebuild everything, so this reaches for the server's own counters."""

    def __init__(self, build: Callable[[], Build], server: LiveReloadServer, lock: threading.Lock) -> None:
        self._build = build
        self._server = server
        self._lock = lock
        self._stopped = threading.Event()

    def start(self) -> None:
        for step, seconds in ((self._poll, _POLL_SECONDS), (self._retry_sources, _RETRY_SECONDS)):
            threading.Thread(target=self._repeat, args=(step, seconds), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _repeat(self, step: Callable[[], None], seconds: float) -> None:
        pause = seconds
        while not self._stopped.wait(pause):
            started = time.thread_time()
            try:
                step()
            except Exception:  # the next save must still be seen
                log.exception("the records could not be read again")
            # An idle server should not keep a processor busy with a large tree.
            pause = min(max(seconds, 8 * (time.thread_time() - started)), seconds + 0.5)

    def _poll(self) -> None:
        with self._lock:
            self.update()

    def update(self) -> None:
        """Bring the pages up to date with the disk. The caller holds the lock."""
        if self._build().project.refresh():
            self._publish()

    def _retry_sources(self) -> None:
        """Outside the lock, so that a server which does not answer holds up no save."""
        with self._lock:
            project = self._build().project
            layout, waiting = project.layout, {n: each for n, each in project.results.items() if _lacking(each)}
        pins = Pins(project.settings)
        for name, before in waiting.items():
            after = check_analysis(layout, name, pins)
            with self._lock:
                now = project.results.get(name)
                if now and now.analysis is before.analysis and _lacking(after) < _lacking(before):
                    project.keep(name, after)
                    project.pins.failures.clear()
                    self._publish()

    def _publish(self) -> None:
        build = self._build()
        before, shown = build.project.results, outline(build.site_pages)
        results = build.project.check()
        build.site_pages.update(results)
        changed = [each for name, each in results.items() if before.get(name) is not each]
        if changed:
            log_findings(findings_of(changed))
            log.info(summary_line(changed))
        server = self._server
        if outline(build.site_pages) != shown or build.doc_links.is_outdated() or build.has_lost_pages():
            with server._rebuild_cond:
                server._want_rebuild = True
                server._rebuild_cond.notify_all()
        elif changed or before.keys() != results.keys():
            with server._epoch_cond:
                if server._visible_epoch == server._wanted_epoch:  # or else a build is about to reload them
                    server._visible_epoch = server._wanted_epoch = server._visible_epoch + 1
                    server._epoch_cond.notify_all()


def _lacking(checked: Checked) -> int:
    return sum(finding.code == "source-unavailable" for finding in checked.evidence.findings)
