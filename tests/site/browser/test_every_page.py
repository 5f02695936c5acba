"""What holds for every page: in any theme, at any width, and whatever a record says."""

import re

import pytest
from playwright.sync_api import expect

from tests.conftest import MENTISDB, PHANTOM, corpus_site
from tests.site.browser.support import THEME, first_result, published, violations
from tests.site.test_untrusted import hostile  # noqa: F401

pytestmark = pytest.mark.xdist_group("browser")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(rich, visit, scheme):
    page = visit("about:blank", color_scheme=scheme)
    for url in (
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
        expect(visit(url + search).locator("#mkdocs-search-results a").first).to_have_text(
            "RT-OBJ-entry Cache entry — Acme cache"
        )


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


def fullest_pages(site):
    """Return each page of the records, but of those of one kind of record in one analysis only the largest."""
    folder, pages = site.root / "site/records", {}
    kinds = {
        folder / analysis["name"] / record["id"].lower(): (analysis["name"], record["kind"])
        for analysis in site.run("export", "json").json["analyses"]
        for record in analysis["records"]
    }
    for file in sorted(folder.rglob("index.html"), key=lambda file: file.stat().st_size):
        pages[kinds.get(file.parent, file)] = file
    return pages.values()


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
        for file in fullest_pages(site):
            page.goto(url + file.relative_to(site.root / "site").as_posix())
            page.evaluate("document.querySelectorAll('.epi details').forEach(fold => fold.open = true)")
            for width in sorted((390, 1400), key=lambda width: width != page.viewport_size["width"]):
                page.set_viewport_size({"width": width, "height": 900})
                if page.evaluate(
                    "[document.documentElement, ...document.querySelectorAll('.epi, .epi-ledger')].some(box => box.scrollWidth > box.clientWidth + 1)"
                ):
                    too_wide.append((file.parent.name, width))
        assert too_wide == []
