"""The theme's search, and the page that searches all text."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.browser.support import THEME, first_result, on_each_screen, published, screen, violations
from tests.support import Acme

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)> zebra"


@pytest.mark.parametrize("query", ["RT-RTE-evict", "eviction by age"])
def test_search_puts_the_record_first(rich, visit, query):
    page = visit(rich.url)
    expect(first_result(page, query)).to_have_attribute("href", re.compile("/rt-rte-evict/"))
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("/rt-rte-evict/"))


@pytest.mark.parametrize(
    ("query", "record"),
    [
        ("expired", "rt-rte-evict"),
        ("entry.expired(now)", "rt-rte-evict"),
        ("self.items", "rt-rte-evict"),
        ("store.py", "rt-obj-entry"),
        ("src/evict.py", "rt-rte-evict"),
    ],
)
def test_a_quoted_identifier_or_a_cited_file_leads_to_its_record(rich, visit, query, record):
    expect(first_result(visit(rich.url), query)).to_have_attribute("href", re.compile(f"/{record}/"))


def test_a_hit_names_its_analysis_and_shows_a_passage(acme, visit):
    acme.edit("runtime.md", "It sweeps", f"{'Far before. ' * 50}{MARKUP} {'Far after. ' * 50}It sweeps")
    with published(acme) as url:
        hit = first_result(visit(url), "zebra")
        expect(hit.locator("h1")).to_have_text("RT-RTE-evict Eviction by age — Acme cache")
        expect(hit.locator(".epi-excerpt")).to_have_text(re.compile("^… .{1,70}zebra.{1,170} …$"))
        expect(hit).to_contain_text(MARKUP)
        expect(hit.locator("mark")).to_have_text("zebra")


def test_the_legend_is_found(rich, visit):
    expect(first_result(visit(rich.url), "legend")).to_have_attribute("href", re.compile("/epireport-legend/"))


def test_the_search_of_the_mkdocs_theme_finds_an_identifier(acme, visit):
    acme.configure(theme={"name": "mkdocs", "highlightjs": False})
    with published(acme) as url:
        page = visit(url)
        page.get_by_role("link", name="Search").click()
        page.locator("#mkdocs-search-query").press_sequentially("expired")
        expect(page.locator("#mkdocs-search-results a").first).to_have_attribute("href", re.compile("/rt-rte-evict/"))


@pytest.fixture(scope="module")
def with_pagefind(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("pagefind"))
    acme.add_analysis("other")
    acme.edit("../other/index.md", "Acme cache", "Other cache")
    acme.append("../other/runtime.md", "\n".join(f"#### OBJ-n{number}\n\n{MARKUP}\n" for number in range(12)))
    acme.configure({"full_text": "pagefind"}, theme=THEME | {"features": ["navigation.instant"]})
    with published(acme) as acme.url:
        yield acme


def test_all_text_is_searched_by_analysis_and_kind(with_pagefind, visit):
    page = visit(f"{with_pagefind.url}records/epireport-search/")
    hits = page.locator(".epi-full-text li")
    page.get_by_label("Search all text").fill("expired")
    page.get_by_label("Kind").select_option("RTE")
    expect(hits).to_have_count(2)
    page.get_by_label("Analysis", exact=True).select_option("other")
    expect(hits).to_have_text([re.compile("RT-RTE-evict Eviction by ageOther cache · Route.*expired")])
    hits.get_by_role("link").press("Enter")
    expect(page).to_have_url(f"{with_pagefind.url}records/other/rt-rte-evict/")
    page.go_back()
    expect(hits).to_have_count(1)
    page.get_by_label("Search all text").fill("qqqqq")
    expect(page.locator(".epi output")).to_have_text("No results")


def test_the_themes_search_finds_ids_and_hands_on_the_rest(with_pagefind, visit):
    page = visit(with_pagefind.url)
    expect(first_result(page, "RT-RTE-evict")).to_have_attribute("href", re.compile("/rt-rte-evict/"))
    expect(first_result(page, "zebra")).to_have_text("Search all text for “zebra”")
    page.locator(".md-search-result__link").first.click()
    hits = page.locator(".epi-full-text li")
    expect(hits).to_have_count(10)
    expect(hits.first).to_contain_text(MARKUP)
    page.get_by_role("button", name="Show more").press("Enter")
    expect(hits).to_have_count(12)
    expect(hits.nth(10).get_by_role("link")).to_be_focused()


@on_each_screen
def test_the_page_fits_the_screen_and_passes_axe(with_pagefind, visit, width, scheme):
    page = visit(f"{with_pagefind.url}records/epireport-search/?query=zebra", color_scheme=scheme, **screen(width))
    expect(page.locator(".epi output")).to_have_text("12 results")
    assert (violations(page), page.evaluate("document.documentElement.scrollWidth")) == ([], width)
