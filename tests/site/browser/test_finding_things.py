"""Searching and filtering, and keeping one's place: on a phone, by keyboard, after Back and on paper."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.browser.support import THEME, first_result, published, screen
from tests.site.varied import varied_analysis

pytestmark = pytest.mark.xdist_group("browser")

LONG_PATH = "src/memory/consolidation/find_contradictions.ts"
WIDE_TABLE = f"| A | B | C | D |\n|---|---|---|---|\n| `{LONG_PATH}` |" + f" {'Many words to fill a cell. ' * 9} |" * 3


@pytest.fixture(scope="module")
def acme(tmp_path_factory):
    acme = varied_analysis(tmp_path_factory.mktemp("finding"))
    acme.repin({"src/facts.py": "def reconcile_facts(fact):\n    return findContradictions(fact, limit)\n"})
    quotation = "> return findContradictions(fact, limit)\n> --- `src/facts.py`"
    acme.append(
        "runtime.md", f"#### OBJ-facts\nLabel: Facts\n\nNobody ever (re)reads them.\n\n{quotation}\n\n{WIDE_TABLE}"
    )
    acme.add_analysis("zebra")
    acme.edit("../zebra/index.md", "Acme cache", "Striped store")
    acme.configure({"show_source": True}, theme=THEME | {"features": ["navigation.instant"]})
    with published(acme) as acme.url:
        yield acme


def test_search_finds_a_call_a_phrase_and_a_definition(acme, visit):
    page = visit(acme.url)
    for query in ("findContradictions()", '"ever (re)reads them"', "“Nobody ever”", "reconcile_facts"):
        expect(first_result(page, query), query).to_have_attribute("href", re.compile("/obj-facts/"), timeout=10_000)
        first_result(page, "legend").filter(has_text="Legend").wait_for()


def test_pagefind_finds_them_too_in_the_language_of_the_site(visit, tmp_path):
    site = varied_analysis(tmp_path)
    site.append("runtime.md", "#### OBJ-haus\n\nDie Häuser rufen `this.findContradictions(fact)` auf.")
    site.configure({"full_text": "pagefind"}, theme=THEME | {"language": "de"})
    with published(site) as url:
        assert '"de":' in (site.root / "site/records/epireport-assets/pagefind/pagefind-entry.json").read_text()
        page = visit("about:blank")
        for query, record in (
            ("Haus", "obj-haus"),
            ("findContradictions()", "obj-haus"),
            ("“a timer”", "rt-rte-evict"),
        ):
            page.goto(f"{url}records/epireport-search/?query={query}")
            expect(page.locator(".epi-full-text li a").first).to_have_attribute("href", re.compile(f"/{record}/"))


@pytest.mark.parametrize("table", ["", "epireport-claims/", "epireport-ledger/"])
def test_the_text_filter_matches_the_name_of_the_analysis(acme, visit, table):
    page = visit(f"{acme.url}records/{table}")
    for name in ("striped", "zebra"):
        page.locator("[data-epi-by=text]").fill(name)
        assert page.locator("[data-epi-item]:visible").count() == 1


def test_the_filter_of_files_matches_paths_alone(acme, visit):
    page = visit(f"{acme.url}records/acme/src-1/")
    for words, files in (("facts.py", 1), ("findContradictions", 0), ("RT-RTE", 0)):
        page.get_by_label("Filter files").fill(words)
        assert page.locator(".epi-file:visible").count() == files


@pytest.mark.parametrize(("scripts", "least_letter"), [(True, 9), (False, 5)])
def test_the_whole_map_fits_a_phone(acme, visit, scripts, least_letter):
    page = visit(f"{acme.url}records/acme/", java_script_enabled=scripts, **screen(390))
    drawing = page.locator("svg.epi-map:visible")
    boxes = [each.bounding_box() for each in drawing.locator("rect").all()]
    assert 0 <= min(box["x"] for box in boxes) < max(box["x"] + box["width"] for box in boxes) <= 390
    assert drawing.locator("a text").first.bounding_box()["height"] >= least_letter
    assert "more than once" in " ".join(drawing.locator("[data-epi-id=RT-RTE-long] text").all_text_contents())


def test_the_focus_is_never_behind_the_header(acme, visit):
    page = visit(f"{acme.url}records/acme/runtime/", **screen(1400))
    page.locator(".epi a:visible").last.focus()
    is_clear = "document.activeElement.getBoundingClientRect().top >= document.querySelector('.md-header').offsetHeight"
    for _ in range(40):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(f"!document.activeElement.closest('.epi') || {is_clear}")


def test_the_contents_mark_the_section_that_was_picked(acme, visit):
    page = visit(f"{acme.url}records/acme/", **screen(1400))
    for entry in page.locator(".md-sidebar--secondary a[href*='#epi-']").all()[1:4]:
        entry.click()
        expect(entry).to_have_class(re.compile("md-nav__link--active"), timeout=10_000)


def test_the_first_section_that_is_picked_stays_in_view(acme, visit):
    page = visit(f"{acme.url}records/acme/", **screen(1400))
    page.wait_for_load_state("networkidle")
    first = page.locator("h1").element_handle()
    page.locator(".md-sidebar--secondary a[href$='#epi-records']").click()
    page.wait_for_function("heading => !heading.isConnected", arg=first)  # the theme loads the page anew
    page.evaluate("() => new Promise((resolve) => setTimeout(resolve))")  # after any scrolling that is put off
    expect(page.locator("#epi-records")).to_be_in_viewport(timeout=5_000)


def test_a_link_leads_to_its_fragment_on_a_page_that_was_seen_before(acme, visit):
    page = visit(f"{acme.url}records/acme/", **screen(1400))
    page.wait_for_load_state("networkidle")
    page.locator(".epi-trail a").click()
    page.locator(".epi a[href$='acme/#epi-findings']").first.click()
    page.locator("#epi-records").wait_for()
    page.evaluate("() => new Promise((resolve) => setTimeout(resolve))")
    expect(page.locator("#epi-findings")).to_be_in_viewport(timeout=5_000)


@pytest.mark.parametrize("fragment", ["", "#epi-ledger"])
def test_back_keeps_the_open_folds_and_the_place(acme, visit, fragment):
    page = visit(f"{acme.url}records/acme/epistemic/", viewport={"width": 1400, "height": 500})
    page.wait_for_load_state("networkidle")
    for summary in page.locator(".epi-entry summary").all():
        summary.click()
    link = page.locator(".epi-entry details a[data-epi-id]").last
    link.evaluate("(link, fragment) => (link.hash = fragment)", fragment)
    link.scroll_into_view_if_needed()
    place = link.bounding_box()["y"]
    link.click()
    expect(page).to_have_url(re.compile("rt-obj-old"))
    expect(page.locator("h1")).to_contain_text("old")
    page.go_back()
    expect(page.locator(".epi-entry details[open]")).to_have_count(3, timeout=10_000)
    expect(link).to_be_in_viewport()
    assert link.bounding_box()["y"] == pytest.approx(place, abs=2)


def test_print_keeps_paths_readable_and_has_the_surrounding_lines(acme, visit):
    page = visit(f"{acme.url}records/acme/obj-facts/", **screen(720))
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    lines = "code => { const all = new Range(); all.selectNodeContents(code); return all.getClientRects().length }"
    assert page.locator("td code").evaluate(lines) <= 3
    assert page.evaluate("document.querySelector('.epi table').getBoundingClientRect().right") <= 720
    expect(page.locator(".epi-context pre")).to_be_visible(timeout=1000)
