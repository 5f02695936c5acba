"""One run of `mkdocs serve`: its rebuilds, and the requests that concern the records."""

import contextlib
import logging
import logging.handlers
import mimetypes
import os
import threading
from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import quote

from mkdocs.exceptions import MkDocsException
from mkdocs.livereload import LiveReloadServer
from mkdocs.utils import clean_directory

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.plugin import internals, search_index
from mkdocs_epireport.plugin.log import log
from mkdocs_epireport.plugin.serve import notices
from mkdocs_epireport.plugin.serve.on_request import LastBuild
from mkdocs_epireport.plugin.serve.watcher import Watcher
from mkdocs_epireport.project.project import Project


class _Response(NamedTuple):
    status: HTTPStatus
    content: bytes
    content_type: str = "text/html; charset=utf-8"
    location: str | None = None


class Session:
    _last: LastBuild

    def __init__(self) -> None:
        self._lock = threading.Lock()  # one at a time: a build, a request, or a look at the files
        self._project: tuple[Project, bool] | None = None
        self._watcher = Watcher(self._lock)
        self._failure: list[str] = []  # what the last build said, if it failed
        self._is_listed = True  # until a build goes by without the plugin
        self._files_of_pages: dict[str, str | None] = {}  # of those that were asked for

    def project(self, settings: Settings, *, on_request: bool) -> Project:
        """The same one for as long as the settings are, so that a rebuild checks only what has changed."""
        if self._project is None or (self._project[0].settings, self._project[1]) != (settings, on_request):
            self._project = Project(settings, pins=Pins(settings, defer_fetches=on_request)), on_request
        return self._project[0]

    def note_build(self, last: LastBuild) -> None:
        self._last = last
        self._watcher.follow(last.build)

    def take_over(self, server: LiveReloadServer) -> None:
        self._server, self._mkdocs_app = server, server.get_app()
        self._mkdocs_build, self._mkdocs_error_page = server.builder, server.error_handler
        server.builder, server.error_handler = self._rebuild, self._error_page
        server.set_app(self._answer)
        self._watcher.start(server)

    def stop(self) -> None:
        self._watcher.stop()

    def _rebuild(self) -> None:
        """MkDocs would leave the browsers waiting after a failed build. They are shown why it failed instead."""
        said = logging.handlers.BufferingHandler(capacity=10_000)
        said.setLevel(logging.WARNING)
        with self._lock:
            before = self._last
            if self._watcher.begin_build():  # `--dirty` would keep the pages whose links have changed
                clean_directory(self._server.root)
            logging.getLogger("mkdocs").addHandler(said)
            try:
                self._mkdocs_build()
                self._failure, self._is_listed = [], self._last is not before
            except (Exception, SystemExit) as error:
                _log_failure(error)
                self._failure = [record.getMessage() for record in said.buffer[-20:]] or [str(error)]
                self._watcher.note_failure()
            finally:
                logging.getLogger("mkdocs").removeHandler(said)

    def _error_page(self, code: int) -> bytes:
        """With the reload script, so that a page which is away for a moment comes back."""
        page = self._mkdocs_error_page(code) or f"{code} {HTTPStatus(code).phrase}".encode()
        return internals.with_reload_script(self._server, page)

    def _answer(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        assert self._mkdocs_app
        url, mount = environ["PATH_INFO"].encode("latin-1").decode(errors="ignore"), self._server.mount_path
        is_in_site = self._is_listed and f"{url}/".startswith(mount) and not url.startswith("/livereload/")
        response = self._respond(url, paths.join("/", url[len(mount) :]).lstrip("/")) if is_in_site else None
        if response is None:
            return self._mkdocs_app(environ, start_response)
        headers = [
            ("Content-Type", response.content_type),
            ("Content-Length", str(len(response.content))),
            ("Cache-Control", "no-store"),
            *([("Location", response.location)] if response.location else []),
        ]
        start_response(f"{response.status.value} {response.status.phrase}", headers)
        return [response.content]

    def _respond(self, url: str, in_site: str) -> _Response | None:
        """None where MkDocs has the answer."""
        file = paths.join(in_site, "index.html") if url.endswith("/") else in_site
        with self._lock:
            build, is_page = self._last.build, file.endswith(".html")
            path = paths.under(build.settings.site_path, file)
            if path or file == search_index.INDEX:
                self._watcher.update()
            if build.on_request and file == search_index.INDEX:
                return _file_response(file, build.search_index)
            response = self._records_response(url, path) if path else None
            is_explained = response is not None and path is not None and self._last.plan_at(path) is None
            if self._failure and is_page and not is_explained:
                return self._html(HTTPStatus.INTERNAL_SERVER_ERROR, notices.failure_page(self._failure))
            return response

    def _records_response(self, url: str, path: str) -> _Response | None:
        last, build = self._last, self._last.build
        if plan := last.plan_at(path):
            self._files_of_pages[plan.path] = plan.file
        if os.path.isfile(f"{self._server.root}/{build.in_site(path)}"):  # noqa: PTH113 (a URL may be too long for a path)
            return None
        try:
            if plan:
                return self._html(HTTPStatus.OK, last.print_page(plan)) if build.on_request else None
            if not url.endswith("/") and last.plan_at(paths.join(path, "index.html")):
                return _Response(HTTPStatus.FOUND, b"", location=f"{quote(url)}/")
            if build.on_request and (response := _file_response(path, lambda: build.other_file(path))):
                return response
            return self._missing(path)
        except Exception as error:  # a template's fault, or another plugin's
            _log_failure(error)
            return self._html(HTTPStatus.INTERNAL_SERVER_ERROR, notices.failure_page([str(error)]))

    def _missing(self, html_file: str) -> _Response | None:
        pages = self._last.pages_at(html_file)
        for page in sorted(pages, key=lambda page: page not in self._files_of_pages):
            if missing := notices.missing_page(self._last.build, page, self._files_of_pages.get(page)):
                html = self._last.print_notice(page, notices.TITLE, missing.html)
                return self._html(HTTPStatus.OK if missing.is_at_fault else HTTPStatus.NOT_FOUND, html)
        return None

    def _html(self, status: HTTPStatus, html: str) -> _Response:
        return _Response(status, internals.with_reload_script(self._server, html.encode(errors="xmlcharrefreplace")))


def _file_response(path: str, make: Callable[[], bytes | None]) -> _Response | None:
    with contextlib.suppress(OSError):
        if (content := make()) is not None:
            return _Response(HTTPStatus.OK, content, mimetypes.guess_type(path)[0] or "application/octet-stream")
    return None


def _log_failure(error: BaseException) -> None:
    log.error("%s", error, exc_info=None if isinstance(error, MkDocsException | SystemExit) else error)
