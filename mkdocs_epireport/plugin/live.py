"""`mkdocs serve`: a page of the records is made when it is asked for, from the files as they are then.

So a save costs one analysis and one page, however many others there are.
"""

import mimetypes
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.livereload import LiveReloadServer
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.plugin import search_index
from mkdocs_epireport.plugin.build import Build, log
from mkdocs_epireport.plugin.navigation import NavSection
from mkdocs_epireport.plugin.watcher import Watcher
from mkdocs_epireport.site.contents import PageInfo


class LastBuild(NamedTuple):
    """What the last build has left, with which the theme can print one more page."""

    build: Build
    branch: NavSection
    nav: Navigation
    files: Files
    theme: jinja2.Environment


class LiveSite:
    stage: LastBuild

    def __init__(self) -> None:
        self._lock = threading.Lock()  # one at a time: a build, a request, or a look at the files
        self._watcher: Watcher | None = None
        self._is_listed = True  # until a build goes by without the plugin

    def take_over(self, server: LiveReloadServer) -> None:
        self._server, self._others, build = server, server.get_app(), server.builder

        def build_alone() -> None:
            with self._lock:
                last = self.stage
                build()
                self._is_listed = self.stage is not last

        server.builder = build_alone
        server.set_app(self._answer)
        self._watcher = Watcher(lambda: self.stage.build, server, self._lock)
        self._watcher.start()

    def stop(self) -> None:
        if self._watcher:
            self._watcher.stop()

    def _answer(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        assert self._others and self._watcher
        url = environ["PATH_INFO"].encode("latin-1").decode(errors="ignore")
        in_site = paths.join(url.removeprefix(self._server.mount_path))
        path = paths.under(self.stage.build.settings.site_path, in_site)
        if not self._is_listed or (path is None and in_site != search_index.INDEX):
            return self._others(environ, start_response)
        with self._lock:
            self._watcher.update()
            plan = self._plan_at(path) if path else None
            content = self._page(plan) if plan else self._file(in_site)
        if content is None:
            return self._others(environ, start_response)
        if plan and not url.endswith(("/", ".html")):
            start_response("302 Found", [("Location", f"{quote(url)}/")])
            return []
        kind = "text/html" if plan else mimetypes.guess_type(url)[0] or "application/octet-stream"
        headers = {"Content-Type": kind, "Content-Length": str(len(content)), "Cache-Control": "no-store"}
        start_response("200 OK", list(headers.items()))
        return [content]

    def _plan_at(self, path: str) -> PageInfo | None:
        build = self.stage.build
        wanted = path if path.endswith(".html") else paths.join(path, "index.html")
        stem = wanted.removesuffix(".html")
        for page in (f"{stem}.md", f"{paths.parent(stem)}.md"):
            url = paths.page_url(page, build.settings.use_directory_urls)
            is_there = quote(wanted) in (url, f"{url}index.html")
            is_a_doc = paths.join(build.settings.docs_dir, build.in_site(page)) in build.project.layout.docs
            if is_there and not is_a_doc and (plan := build.site_pages.find(page)):
                return plan
        return None

    def _page(self, plan: PageInfo) -> bytes:
        build, branch, nav, files, theme = self.stage
        page = build.pages.of(plan)
        try:
            page.fill(build.render(page))
            branch.show(page)
            html = theme.get_template("main.html").render(get_context(nav, files, build.config, page))
        except CannotRun as error:
            log.error("%s", error)
            html = "A template is in error. The terminal says how."
        finally:
            page.empty()
            page.active = False
        content = html.encode(errors="xmlcharrefreplace")
        return bytes(self._server._inject_js_into_html(content, self._server._visible_epoch))  # type: ignore[no-untyped-call]

    def _file(self, path: str) -> bytes | None:
        try:
            return self.stage.build.others()[path]()
        except (KeyError, OSError):
            return None
