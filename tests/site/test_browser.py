"""A reader, in Chromium."""

import contextlib
import functools
import os
import re
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import MENTISDB, NO_BROWSER, PHANTOM, corpus_site
from tests.site.test_untrusted import hostile  # noqa: F401
from tests.support import IDENTITY, LEDGER, PROJECT, Acme

CHROMIUM = os.environ.get("EPIREPORT_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
AXE = PROJECT / ".tools/node_modules/axe-core/axe.min.js"
PALETTE = [
    {"media": f"(prefers-color-scheme: {mode})", "scheme": scheme}
    for mode, scheme in (("light", "default"), ("dark", "slate"))
]
THEME = {"name": "material", "font": False, "palette": PALETTE}
QUOTED = "if entry.expired(now):\n    del self.items[key]"
ROUTE = "records/acme/rt-rte-evict/"

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and AXE.exists()):
        (pytest.fail if os.environ.get("EPIREPORT_REQUIRE_BROWSER") else pytest.skip)(NO_BROWSER)
    with sync_playwright() as playwright:
        only_here = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=only_here)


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


@pytest.fixture(scope="module")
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
    acme.configure(theme=THEME | {"features": ["navigation.instant"]})
    with published(acme) as acme.url:
        yield acme


@pytest.mark.parametrize("scripts", [True, False])
def test_three_clicks_from_the_front_page_to_the_quoted_lines(rich, visit, scripts):
    page = visit(f"{rich.url}records/acme/", java_script_enabled=scripts)
    page.locator(".epi-claim").get_by_role("link", name="Never stale").click()
    expect(page.locator("h1")).to_have_text("Never stale")
    page.get_by_role("link", name="RT-RTE-evict").first.click()
    expect(page.locator("h1")).to_have_text("Eviction by age")
    expect(page.get_by_role("link", name="src/evict.py:6-7")).to_have_attribute(
        "href", f"{IDENTITY}/blob/{rich.pin}/src/evict.py#L6-L7"
    )
    page.get_by_text("Surrounding lines").click()
    expect(page.locator(".epi-context pre")).to_contain_text("def evict")
    expect(page.get_by_role("button", name="Copy")).to_have_count(int(scripts))


def test_a_card_shows_on_hover_and_focus_after_instant_navigation(rich, visit):
    page = visit(f"{rich.url}records/acme/")
    page.wait_for_load_state("networkidle")
    page.evaluate("window.stayed = true")
    page.locator(".epi-claim").get_by_role("link", name="Never stale").click()
    expect(page.locator("h1")).to_have_text("Never stale")
    assert page.evaluate("window.stayed")
    link, card = page.get_by_role("link", name="RT-RTE-evict").first, page.get_by_role("tooltip")
    link.hover()
    expect(card).to_contain_text(re.compile("Route.*Eviction by age.*implementation: wired.*It sweeps"))
    page.mouse.move(0, 0)
    expect(card).to_have_count(0)
    link.focus()
    expect(card).to_be_visible()
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    page.go_back()
    page.locator("svg a[data-epi-id='RT-OBJ-entry']").click()
    expect(page.locator("h1")).to_have_text("Cache entry")


def test_the_ledgers_filters(rich, visit):
    page = visit(f"{rich.url}records/acme/epistemic/")
    shown = page.locator(".epi-entry:visible")
    for name, value, left in (
        ("Function", "check/evidence production", 2),
        ("Status", "doctrine only", 1),
        ("Claim", "EPI-CLM-fresh", 1),
    ):
        page.locator(f"select[aria-label={name}]").select_option(value)
        expect(shown).to_have_count(left)
        page.locator(f"select[aria-label={name}]").select_option("")
    page.get_by_label("Has a mismatch").check()
    expect(shown).to_have_text([re.compile("Runs on a timer")])


def test_the_lists_filter_and_sort(rich, visit):
    page = visit(f"{rich.url}records/")
    page.get_by_role("button", name="Quotations verified").click()
    expect(page.locator("td .epi-title")).to_have_text(["Broken cache", "Acme cache"])
    page.get_by_label("Filter analyses").fill("ACME")
    page.locator("td .epi-title:visible").click()
    page.locator("select[aria-label=Kind]").select_option("OBJ")
    expect(page.locator(".epi-records tbody tr:visible")).to_have_text([re.compile("Cache entry")])


def test_copying_gives_exactly_the_quoted_text(rich, visit):
    page = visit(rich.url + ROUTE, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == QUOTED
    assert (
        page.evaluate(
            "getSelection().selectAllChildren(document.querySelector('.epi-quote pre')), getSelection().toString()"
        ).rstrip("\n")
        == QUOTED
    )


def first_result(page, query):
    page.locator(".md-search__input").fill("")
    page.locator(".md-search__input").press_sequentially(query)
    return page.locator(".md-search-result__link").first


@pytest.mark.parametrize("query", ["RT-RTE-evict", "eviction by age"])
def test_search_puts_the_record_first(rich, visit, query):
    page = visit(rich.url)
    expect(first_result(page, query)).to_have_attribute("href", re.compile("/rt-rte-evict/"))
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("/rt-rte-evict/"))


def violations(page):
    page.evaluate(AXE.read_text(encoding="utf-8"))
    page.evaluate("document.querySelectorAll('.epi details').forEach(fold => fold.open = true)")
    found = page.evaluate("axe.run('.epi, .epi-card')")["violations"]
    return [
        (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(rich, visit, scheme):
    page = visit(rich.url, color_scheme=scheme)
    for url in (
        "",
        "epireport-legend/",
        "acme/",
        "acme/epistemic/",
        "acme/src-1/",
        "acme/epi-clm-fresh/",
        "acme/rt-rte-evict/",
        "broken/",
        "broken/runtime/",
        "broken/obj-old/",
    ):
        page.goto(f"{rich.url}records/{url}")
        if url.endswith("evict/"):
            page.locator("a[data-epi-id]").first.focus()
        assert violations(page) == [], url


def follow_a_route(page):
    page.get_by_role("link", name="RT-RTE-evict").first.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Eviction by age")
    page.get_by_role("link", name="RT-RTE-evict").first.click()
    return page.locator(".epi-quote")


def test_from_the_file_system(acme, visit):
    acme.plugins = []
    acme.configure(use_directory_urls=False)
    expect(follow_a_route(visit((acme.build() / "records/acme/index.html").as_uri()))).to_contain_text("verified")


@pytest.mark.parametrize(
    ("theme", "search"), [("mkdocs", "?q=RT-OBJ-entry"), ("readthedocs", "search.html?q=RT-OBJ-entry")]
)
def test_the_other_themes(acme, visit, theme, search):
    acme.configure(theme={"name": theme, "highlightjs": False})
    with published(acme) as url:
        expect(follow_a_route(visit(f"{url}records/acme/"))).to_contain_text("verified")
        expect(visit(url + search).locator("#mkdocs-search-results a").first).to_have_text("RT-OBJ-entry Cache entry")


def test_hostile_records_run_no_script(hostile, visit):  # noqa: F811
    hostile.write(
        {
            "plot.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="1 1 40 20" onload="alert(1)"><script>alert(2)</script></svg>'
        }
    )
    with published(hostile) as url:
        page = visit(f"{url}records/acme/plot.svg")
        for path in ("", "acme/page.html.txt", "acme/runtime/", "acme/epistemic/", "acme/"):
            page.goto(f"{url}records/{path}")
        page.locator("a[data-epi-id='EPI-CLM-fresh']").first.hover()
        expect(page.get_by_role("tooltip")).to_contain_text("<evil-tag>")
        for query in ("EPI-CLM-fresh", "onerror"):
            first_result(page, query)
            expect(page.locator(".md-search-result__list")).to_contain_text("<evil-tag>")
        expect(page.locator("evil-tag")).to_have_count(0)


def test_real_reports_fit_the_screen_and_are_found(tmp_path, visit):
    site = corpus_site(tmp_path, PHANTOM, MENTISDB)
    site.configure(theme=THEME)
    with published(site) as url:
        page, too_wide = visit(url), []
        for query, name in (
            ("MEM-OBJ-episodes", "mem-obj-episodes"),
            ("Heuristic fact extraction", "epi-rte-fact-extraction"),
        ):
            expect(first_result(page, query)).to_have_attribute("href", re.compile(f"/{name}/"))
        page.route(
            "**/search/*",
            lambda route: route.fulfill(
                json={"config": {"lang": ["en"], "separator": " ", "pipeline": [], "fields": {}}, "docs": []}
            ),
        )
        for file in (site.root / "site/records").rglob("index.html"):
            page.goto(url + file.relative_to(site.root / "site").as_posix())
            page.evaluate("document.querySelectorAll('.epi details').forEach(fold => fold.open = true)")
            for width in sorted((390, 1400), key=lambda width: width != page.viewport_size["width"]):
                page.set_viewport_size({"width": width, "height": 900})
                if page.evaluate(
                    "[document.documentElement, ...document.querySelectorAll('.epi, .epi-ledger')].some(box => box.scrollWidth > box.clientWidth + 1)"
                ):
                    too_wide.append((file.parent.name, width))
        assert too_wide == []
