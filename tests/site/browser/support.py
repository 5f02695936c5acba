"""Serving a built site to Chromium, and judging what it shows."""

import contextlib
import functools
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.support import PROJECT

CHROMIUM = os.environ.get("EPIREPORT_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
AXE = PROJECT / ".tools/node_modules/axe-core/axe.min.js"
PALETTE = [
    {"media": f"(prefers-color-scheme: {mode})", "scheme": scheme}
    for mode, scheme in (("light", "default"), ("dark", "slate"))
]
THEME = {"name": "material", "font": False, "palette": PALETTE}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def published(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=site.root / "site")) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        site.build(site_url=url)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()


def first_result(page, query):
    page.locator(".md-search__input").fill("")
    page.locator(".md-search__input").press_sequentially(query)
    return page.locator(".md-search-result__link").first


def violations(page):
    page.evaluate(AXE.read_text(encoding="utf-8"))
    page.evaluate("document.querySelectorAll('.epi details').forEach(fold => fold.open = true)")
    found = page.evaluate("axe.run('.epi, .epi-card')")["violations"]
    return [
        (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]
