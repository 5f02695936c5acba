"""One Chromium and one built site for all the browser tests."""

import os
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import NO_BROWSER
from tests.site.browser.support import AXE, CHROMIUM, THEME, launch, published
from tests.support import LEDGER, Acme


@pytest.fixture(scope="package")
def browser():
    if not (CHROMIUM and AXE.exists()):
        (pytest.fail if os.environ.get("EPIREPORT_REQUIRE_BROWSER") else pytest.skip)(NO_BROWSER)
    expect.set_options(timeout=30_000)  # other tests keep the processors busy
    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if a script fails or speaks up, or if anything is asked of another host."""
    faults, contexts = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda request: re.match(r"http://127\.|file:|data:|blob:", request.url) or faults.append(request.url),
        )
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="package")
def rich(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("rich"))
    acme.add_analysis("broken")
    acme.edit("../broken/index.md", "Acme cache", "Broken cache")
    acme.edit("../broken/runtime.md", "(now)", "(then)")
    acme.append(
        "../broken/runtime.md",
        "[gone](gone.md) OBJ-none SRC-1 `src/gone.py`\n\n#### OBJ-old\nLabel: Eviction by age, and RT-RTE-evict again\n\nAmendment: OBJ-old is superseded by RT-OBJ-entry.",
    )
    more = "| RT-RTE-evict | check/evidence production | doctrine only | none | a | b | none | none |\n"
    acme.edit("epistemic.md", LEDGER, LEDGER + more + more.replace("doctrine only", "implemented"))
    acme.configure({"show_source": True}, theme=THEME | {"features": ["navigation.instant"]})
    with published(acme) as acme.url:
        yield acme
