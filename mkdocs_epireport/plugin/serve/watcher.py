"""Following the records while they are served: findings go to the terminal, and browsers reload."""

import threading
import time
from collections.abc import Callable

from mkdocs.livereload import LiveReloadServer

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import Target
from mkdocs_epireport.model.results import Checked, findings_of, summary_line
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.build import Build
from mkdocs_epireport.plugin.log import log, log_findings
from mkdocs_epireport.site.pages.listed_page import ListedPage

_POLL_SECONDS = 0.15
_RETRY_SECONDS = 20


class Watcher:
    """MkDocs can only rebuild everything, so that is asked of it only when a page of `docs_dir` must change."""

    _build: Build
    _server: LiveReloadServer

    def __init__(self, lock: threading.Lock) -> None:
        """The public methods but `start` and `stop` are called with the lock held, or before `start`."""
        self._lock = lock
        self._stopped = threading.Event()
        self._followed: dict[tuple[str, str], Target | None] = {}  # kept across builds, since `--dirty` skips pages
        self._listed: dict[str, ListedPage] = {}  # as the pages of `docs_dir` show them; kept in the same way
        self._wants_full_build = self._has_failed = False
        self._asked: Pins | None = None

    def start(self, server: LiveReloadServer) -> None:
        self._server = server
        steps = (self._poll, _POLL_SECONDS), (self._fetch, _POLL_SECONDS), (self._retry, _RETRY_SECONDS)
        for step, seconds in steps:
            threading.Thread(target=self._repeat, args=(step, seconds), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def begin_build(self) -> bool:
        """Whether every page must be written again."""
        is_full = self._wants_full_build or self._has_failed
        self._wants_full_build = self._has_failed = False
        if is_full:
            self._followed, self._listed = {}, {}
        return is_full

    def follow(self, build: Build) -> None:
        """Called once the pages of `docs_dir` have been converted."""
        kept = self._followed.keys() - build.extension.followed.keys()
        self._build, self._shown = build, build.shown_in_docs()
        self._followed |= build.extension.followed
        # The build itself may have been the first to see a save, and under `--dirty` have kept old pages.
        self._listed = {file: page for file, page in self._listed.items() if file in build.site_pages.listed}
        self._listed |= build.listed_pages.shown
        if (kept and self._has_outdated_links()) or self._has_outdated_evidence():
            self._rebuild()

    def note_failure(self) -> None:
        self._has_failed = True

    def update(self) -> None:
        """Bring the pages up to date with the disk."""
        if self._build.project.refresh():
            self._publish()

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

    def _fetch(self) -> None:
        """Outside the lock, so that a server which does not answer holds up no save."""
        pins = self._build.project.pins
        # What a worker process of the first check put off is not in this process's queue.
        is_new, self._asked = pins is not self._asked, pins
        if pins.fetch_deferred() or is_new:
            self._check_unavailable_sources()

    def _retry(self) -> None:
        self._build.project.pins.retry_failures()
        self._check_unavailable_sources()

    def _check_unavailable_sources(self) -> None:
        with self._lock:
            project = self._build.project
            waiting = {name: each for name, each in project.kept_models().items() if _lacks_a_source(each)}
        changed = [name for name, before in waiting.items() if _outcome(project.check_one(name)) != _outcome(before)]
        with self._lock:
            if changed and project is self._build.project:
                for name in changed:
                    project.forget(name)
                self._publish()

    def _publish(self) -> None:
        build = self._build
        if not build.on_request:
            self._rebuild()
            return
        before, listed = build.site_pages.analysis_pages, build.site_pages.listed
        build.check()
        results = build.site_pages.analysis_pages
        changed = [each.contents.summary for name, each in results.items() if before.get(name) is not each]
        changed += [page.summary for file, page in build.site_pages.listed.items() if listed.get(file) != page]
        if changed:
            log_findings(findings_of(changed))
            log.info(summary_line(build.summaries()))
        is_outdated = self._has_outdated_links() or self._has_outdated_evidence()
        if self._has_failed or build.shown_in_docs() != self._shown or is_outdated:
            self._rebuild()
        elif changed or before.keys() != results.keys():
            internals.reload_browsers(self._server)

    def _has_outdated_links(self) -> bool:
        links = self._build.doc_links
        return [links.target(*link) for link in self._followed] != list(self._followed.values())

    def _has_outdated_evidence(self) -> bool:
        """A page whose own text has changed is rebuilt by MkDocs, unasked."""
        now = self._build.site_pages.listed
        return any(
            file in now and now[file] != page and now[file].lines == page.lines for file, page in self._listed.items()
        )

    def _rebuild(self) -> None:
        self._wants_full_build = True
        internals.request_rebuild(self._server)


def _lacks_a_source(checked: Checked) -> bool:
    return checked.evidence.lacks_a_commit


def _outcome(checked: Checked) -> object:
    return checked.evidence.sources, checked.evidence.findings
