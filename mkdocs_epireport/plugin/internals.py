"""Every use of MkDocs' private parts. If one of them changes, `tests/plugin/test_internals.py` names it."""

from collections.abc import Callable
from typing import Any

import click
from markdown import Markdown
from mkdocs.commands import build
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

Handler = Callable[..., Any]


def serve_options() -> dict[str, Any] | None:
    """Return the options of the running `mkdocs serve`, which tells plugins of no `--no-livereload` or `--clean`."""
    context = click.get_current_context(silent=True)
    return context.params if context and "livereload" in context.params else None


def handlers(config: MkDocsConfig, event: str) -> list[Handler]:
    """Return the handlers of an event. It is the list that MkDocs runs, so changing it changes the build."""
    return config.plugins.events[event]


def populate(page: Page, config: MkDocsConfig, files: Files) -> None:
    """Read and render a page as a build does, with the events from `on_pre_page` to `on_page_content`."""
    build._populate_page(page, config, files)


def current_page(config: MkDocsConfig) -> Page | None:
    """Return the page that the build is working on."""
    return config._current_page


def file_being_converted(md: Markdown) -> File | None:
    """Return the file that `md` converts. For a blog's excerpt it is a copy, with the URL of the page that shows it."""
    return getattr(md.treeprocessors["relpath"], "file", None) if "relpath" in md.treeprocessors else None


def with_reload_script(server: LiveReloadServer, html: bytes) -> bytes:
    return bytes(server._inject_js_into_html(html, server._visible_epoch))  # type: ignore[no-untyped-call]


def request_rebuild(server: LiveReloadServer) -> None:
    with server._rebuild_cond:
        server._want_rebuild = True
        server._rebuild_cond.notify_all()


def reload_browsers(server: LiveReloadServer) -> None:
    """Reload the open browsers without rebuilding the site."""
    with server._epoch_cond:
        if server._visible_epoch == server._wanted_epoch:  # or else a build is about to reload them
            server._visible_epoch = server._wanted_epoch = server._visible_epoch + 1
            server._epoch_cond.notify_all()
