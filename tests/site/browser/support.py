"""Serving a built site to Chromium, and judging what it shows."""

import contextlib
import functools
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import PROJECT

# The headless shell draws no window around a page, and so opens one in a third of the time.
_ON_PATH = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser")))
CHROMIUM = os.environ.get("EPIREPORT_CHROMIUM") or next(_ON_PATH, None)
AXE = PROJECT / ".tools/node_modules/axe-core/axe.min.js"
PALETTE = [
    {"media": f"(prefers-color-scheme: {mode})", "scheme": scheme}
    for mode, scheme in (("light", "default"), ("dark", "slate"))
]
THEME = {"name": "material", "font": False, "palette": PALETTE}
# The colours do not depend on the width, nor the layout on the scheme.
on_each_screen = pytest.mark.parametrize(("width", "scheme"), [(390, "light"), (1400, "dark")])


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def launch(playwright):
    only_here = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=only_here)


@contextlib.contextmanager
def hosted(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextlib.contextmanager
def published(site):
    with hosted(site.root / "site") as url:
        site.build(site_url=url)
        yield url


def screen(width):
    return {"viewport": {"width": width, "height": 800}}


def first_result(page, query):
    page.locator(".md-search__input").fill("")
    page.locator(".md-search__input").press_sequentially(query)
    return page.locator(".md-search-result__link").first


def violations(page):
    page.evaluate(AXE.read_text(encoding="utf-8"))
    page.evaluate("document.querySelectorAll('.epi details').forEach(fold => fold.open = true)")
    found = page.evaluate("axe.run('.epi, .epi-card', {resultTypes: ['violations']})")["violations"]
    return [
        (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]
