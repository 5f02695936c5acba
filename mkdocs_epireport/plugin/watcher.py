"""Watching the records during `mkdocs serve`: a save is checked, its findings are logged, and browsers reload."""

import threading
import time
from collections.abc import Callable

from mkdocs.livereload import LiveReloadServer

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import Target
from mkdocs_epireport.model.results import Checked, findings_of, summary_line
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.build import Build, log, log_findings
from mkdocs_epireport.site.pages.listed_page import ListedPage

_POLL_SECONDS = 0.15
_RETRY_SECONDS = 20


class Watcher:
    """Polls the records and fetches their sources, in threads of its own.

    MkDocs can only rebuild the whole site, so it is asked to do that only when a page of `docs_dir` must change.
    Once it has started, call its public methods with `lock` held, except `stop`.
    """

    _build: Build
    _server: LiveReloadServer

    def __init__(self, lock: threading.Lock) -> None:
        self._lock = lock
        self._stopped = threading.Event()
        self._followed: dict[tuple[str, str], Target | None] = {}  # kept across builds, since `--dirty` skips pages
        self._listed: dict[str, ListedPage] = {}  # as the pages of `docs_dir` show them; kept in the same way
        self._wants_full_build = self._has_failed = False
        self._last_pins: Pins | None = None

    def start(self, server: LiveReloadServer) -> None:
        self._server = server
        steps = (self._poll, _POLL_SECONDS), (self._fetch, _POLL_SECONDS), (self._retry, _RETRY_SECONDS)
        for step, seconds in steps:
            threading.Thread(target=self._repeat, args=(step, seconds), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def begin_build(self) -> bool:
        """Note that a build begins, and return whether it must write every page again."""
        is_full = self._wants_full_build or self._has_failed
        self._wants_full_build = self._has_failed = False
        if is_full:
            self._followed, self._listed = {}, {}
        return is_full

    def follow(self, build: Build) -> None:
        """Switch to a new build, once it has converted the pages of `docs_dir`."""
        kept = self._followed.keys() - build.doc_links_extension.followed.keys()
        self._build, self._shown = build, build.shown_in_docs()
        self._followed |= build.doc_links_extension.followed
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
            self._update_pages()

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
        """Fetch the sources that checks have put off. It runs without the lock, so a slow host holds up no save."""
        pins = self._build.project.pins
        # What a worker process of the first check put off is not in this process's queue.
        is_new, self._last_pins = pins is not self._last_pins, pins
        if pins.fetch_deferred() or is_new:
            self._check_unavailable_sources()

    def _retry(self) -> None:
        self._build.project.pins.retry_failures()
        self._check_unavailable_sources()

    def _check_unavailable_sources(self) -> None:
        from mkdocs_epireport.project.pipeline import check_unit  # a build that has nothing to check never loads it

        with self._lock:
            project = self._build.project
            waiting = {key: each for key, each in project.models_in_memory().items() if each.evidence.lacks_a_commit}
        # Without the lock, the project must not change. So this goes past it, to the steps that it would run.
        now = {key: check_unit(project.layout, key, project.pins) for key in waiting}
        changed = [key for key, before in waiting.items() if _outcome(now[key]) != _outcome(before)]
        with self._lock:
            if changed and project is self._build.project:
                for key in changed:
                    project.forget(key)
                self._update_pages()

    def _update_pages(self) -> None:
        build = self._build
        if not build.on_request:
            self._rebuild()
            return
        before, listed = build.site_pages.analysis_pages, build.site_pages.listed
        build.check()
        results = build.site_pages.analysis_pages
        changed = [each.contents.summary for key, each in results.items() if before.get(key) is not each]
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
        """Whether a listed page has new results for the same text. If its text changed, MkDocs rebuilds it anyway."""
        now = self._build.site_pages.listed
        return any(
            file in now and now[file] != page and now[file].lines == page.lines for file, page in self._listed.items()
        )

    def _rebuild(self) -> None:
        self._wants_full_build = True
        internals.request_rebuild(self._server)


def _outcome(checked: Checked) -> object:
    return checked.evidence.sources, checked.evidence.findings
