"""Answering the requests of `mkdocs serve`.

A page of the records is made when it is asked for, so a save costs one analysis and one page. Where a page cannot be
made, the browser is shown the reason until it is mended.
"""

import contextlib
import functools
import logging
import logging.handlers
import mimetypes
import os
import posixpath
import threading
from collections.abc import Callable, Iterable
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.exceptions import MkDocsException
from mkdocs.livereload import LiveReloadServer
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc
from mkdocs.utils import clean_directory

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.trees import read_bytes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import findings_of
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.plugin import internals
from mkdocs_epireport.plugin.build import SEARCH_INDEX, Build, log
from mkdocs_epireport.plugin.record_pages import generated_file
from mkdocs_epireport.plugin.watcher import Watcher
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.site.contents import PageInfo

_FAILURE_TITLE = "This page cannot be shown"

_CODES_THAT_HIDE_A_PAGE = {
    "bad-front-matter",
    "duplicate-id",
    "malformed-id",
    "missing-id",
    "no-source",
    "unclosed-fence",
    "unreadable-file",
    "url-conflict",
}


class LastBuild(NamedTuple):
    """The objects of the last build, with which the theme can print one more page."""

    build: Build
    nav: Navigation
    files: Files
    theme: jinja2.Environment

    def pages_at(self, html_file: str) -> list[str]:
        """Return the Markdown paths that MkDocs would write to this file. Both are relative to `site_path`."""
        stem, directory_urls = html_file.removesuffix(".html"), self.build.settings.use_directory_urls
        urls = {page: paths.page_url(page, directory_urls) for page in (f"{stem}.md", f"{paths.parent(stem)}.md")}
        return [page for page, url in urls.items() if quote(html_file) in (url, f"{url}index.html")]

    def info_at(self, html_file: str) -> PageInfo | None:
        return next(filter(None, map(self.build.site_pages.find, self.pages_at(html_file))), None)

    def print_page(self, info: PageInfo) -> str:
        """Print a page as a build does, with the page events of every plugin."""
        config, page = self.build.config, self.build.pages.of(info)
        internals.populate(page, config, self.files)
        try:
            page.active = True
            context = get_context(self.nav, self.files, config, page)
            template = self.theme.get_template(page.meta.get("template", "main.html"))
            context = config.plugins.on_page_context(context, page=page, config=config, nav=self.nav)
            return config.plugins.on_post_page(template.render(context), page=page, config=config)
        finally:
            page.active = False

    def print_notice(self, path: str, title: str, content: str) -> str:
        """Print `content` in the theme, in place of the page at `path` under `site_path`."""
        config = self.build.config
        page = Page(title, generated_file(config, self.build.in_site(path), b"", InclusionLevel.NOT_IN_NAV), config)
        page.markdown, page.content, page.toc = "", content, get_toc([])
        return self.theme.get_template("main.html").render(get_context(self.nav, self.files, config, page))


class _Response(NamedTuple):
    status: HTTPStatus
    content: bytes
    content_type: str = "text/html; charset=utf-8"
    location: str | None = None


class Session:
    """One run of `mkdocs serve`. It stands in front of MkDocs' server, and outlives each build."""

    _last: LastBuild

    def __init__(self) -> None:
        self._lock = threading.Lock()  # one at a time: a build, a request, or a look at the files
        self._project: tuple[Project, bool] | None = None
        self._watcher = Watcher(self._lock)
        self._failure: list[str] = []  # what the last build logged, if it failed
        self._is_listed = True  # until a build goes by without the plugin
        self._files_of_pages: dict[str, str | None] = {}  # of those that were asked for

    def project(self, settings: Settings, *, on_request: bool) -> Project:
        """Return the project. It is kept while the settings stay the same, so a rebuild checks only what changed."""
        if self._project is None or (self._project[0].settings, self._project[1]) != (settings, on_request):
            self._project = Project(settings, pins=Pins(settings, defer_fetches=on_request)), on_request
        return self._project[0]

    def note_build(self, last: LastBuild) -> None:
        self._last = last
        self._watcher.follow(last.build)

    def take_over(self, server: LiveReloadServer) -> None:
        """Route the server's requests, rebuilds and error pages through this session, and start watching."""
        self._server, self._mkdocs_app = server, server.get_app()
        self._mkdocs_build, self._mkdocs_error_page = server.builder, server.error_handler
        server.builder, server.error_handler = self._rebuild, self._error_page
        server.set_app(self._answer)
        self._watcher.start(server)

    def stop(self) -> None:
        self._watcher.stop()

    def _rebuild(self) -> None:
        """Run MkDocs' build. If it fails, keep its messages for the browsers, which MkDocs would leave waiting."""
        logged = logging.handlers.BufferingHandler(capacity=10_000)
        logged.setLevel(logging.WARNING)
        with self._lock:
            before = self._last
            if self._watcher.begin_build():  # `--dirty` would keep the pages whose links have changed
                clean_directory(self._server.root)
            logging.getLogger("mkdocs").addHandler(logged)
            try:
                self._mkdocs_build()
                self._failure, self._is_listed = [], self._last is not before
            except (Exception, SystemExit) as error:
                _log_failure(error)
                self._failure = [record.getMessage() for record in logged.buffer[-20:]] or [str(error)]
                self._watcher.note_failure()
            finally:
                logging.getLogger("mkdocs").removeHandler(logged)

    def _error_page(self, code: int) -> bytes:
        """Add the reload script to MkDocs' error page, so that a page which is missing for a moment comes back."""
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
        """Answer a request for a URL of the site, or return None to leave it to MkDocs."""
        file = paths.join(in_site, "index.html") if url.endswith("/") else in_site
        with self._lock:
            build, is_page = self._last.build, file.endswith(".html")
            path = paths.under(build.settings.site_path, file)
            if path or file == SEARCH_INDEX:
                self._watcher.update()
            if build.on_request and file == SEARCH_INDEX:
                return _file_response(file, build.search_index)
            response = self._records_response(url, path) if path else None
            is_explained = response is not None and path is not None and self._last.info_at(path) is None
            if self._failure and is_page and not is_explained:
                return self._html(HTTPStatus.INTERNAL_SERVER_ERROR, _failure_page(self._failure))
            return response

    def _records_response(self, url: str, path: str) -> _Response | None:
        last, build = self._last, self._last.build
        if info := last.info_at(path):
            self._files_of_pages[info.path] = info.file
        if os.path.isfile(f"{self._server.root}/{build.in_site(path)}"):  # noqa: PTH113 (a URL may be too long for a path)
            return None
        try:
            if info:
                return self._html(HTTPStatus.OK, last.print_page(info)) if build.on_request else None
            if not url.endswith("/") and last.info_at(paths.join(path, "index.html")):
                return _Response(HTTPStatus.FOUND, b"", location=f"{quote(url)}/")
            if build.on_request and (response := _file_response(path, lambda: build.other_file(path))):
                return response
            return self._missing(path)
        except Exception as error:  # a template's fault, or another plugin's
            _log_failure(error)
            return self._html(HTTPStatus.INTERNAL_SERVER_ERROR, _failure_page([str(error)]))

    def _missing(self, html_file: str) -> _Response | None:
        pages = self._last.pages_at(html_file)
        for page in sorted(pages, key=lambda page: page not in self._files_of_pages):
            if missing := _missing_page(self._last.build, page, self._files_of_pages.get(page)):
                html = self._last.print_notice(page, _FAILURE_TITLE, missing.html)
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


class _MissingPage(NamedTuple):
    html: str
    is_at_fault: bool  # rather than removed or renamed


def _missing_page(build: Build, path: str, file: str | None) -> _MissingPage | None:
    """Explain why there is no page at `path` under `site_path`, or return None if the records show no reason.

    `file` is the file that the page came from, if that is known.
    """
    settings, files = build.settings, build.project.layout.files
    folder = paths.join(settings.records_dir, paths.parent(path))
    nearby = [name for name in files if paths.under(folder, name)]
    file = file or next((name for name in nearby if posixpath.basename(name).lower() == posixpath.basename(path)), None)
    findings = [each for each in findings_of(build.site_pages.summaries) if each.level != "notice"]
    hiding = [each for each in findings if each.code in _CODES_THAT_HIDE_A_PAGE and paths.under(folder, each.at.file)]
    causes = [each for each in hiding if file in (None, each.at.file)]
    if not causes and file is None:
        return None
    own_url = paths.page_url(path, settings.use_directory_urls)
    successors = [
        (info, paths.relative_url(paths.page_url(info.path, settings.use_directory_urls), own_url))
        for info in build.site_pages.plans()
        if file and info.file == file
    ]
    shown = causes or [each for each in findings if each.at.file == file] + hiding
    html = _template("missing.html").render(
        title=_FAILURE_TITLE,
        file=file,
        is_gone=file not in files,
        successors=[] if causes else successors,
        findings=[(finding, _line_of(build, finding)) for finding in shown[:20]],
    )
    return _MissingPage(html, is_at_fault=bool(causes))


def _failure_page(messages: list[str]) -> str:
    """Show error messages in a page that needs no theme or stylesheet, which a failed build may not have left."""
    return _template("failure.html").render(title=_FAILURE_TITLE, messages=messages)


def _line_of(build: Build, finding: Finding) -> str | None:
    layout, at = build.project.layout, finding.at
    try:
        line = read_bytes(layout.tree, at.file, layout.files[at.file]).split(b"\n")[at.line - 1]
    except (LookupError, Unreadable):
        return None
    return shorten(line.decode("utf-8-sig", errors="replace").rstrip(), 400)


@functools.cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(name)
