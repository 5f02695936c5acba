"""Sharing, filtering and printing evidence, and the matrix and the map, on a phone and at a desk."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.browser.support import THEME, on_each_screen, published, screen, violations
from tests.site.varied import varied_analysis

pytestmark = pytest.mark.xdist_group("browser")

WIDTHS = pytest.mark.parametrize("width", [390, 1400])
THEMES = {
    "material": THEME | {"features": ["navigation.instant"]},
    "mkdocs": {"name": "mkdocs", "highlightjs": False},
    "readthedocs": {"name": "readthedocs", "highlightjs": False},
}
OVERFLOWS = "box => box.scrollWidth > box.clientWidth + 1"


@pytest.fixture(scope="module")
def acme(tmp_path_factory):
    acme = varied_analysis(tmp_path_factory.mktemp("varied"))
    acme.configure(theme=THEMES["material"])
    with published(acme) as url:
        acme.url = f"{url}records/acme/"
        yield acme


@on_each_screen
def test_each_kind_of_evidence_fits_and_is_accessible(acme, visit, width, scheme):
    page = visit("about:blank", color_scheme=scheme, **screen(width))
    for url in ("", "src-1/", "rt-abs-lock/", "rte-peek/"):
        page.goto(acme.url + url)
        assert violations(page) == [], url
        assert not page.locator("html").evaluate(OVERFLOWS), url


@WIDTHS
def test_the_matrix_fits_and_a_cell_opens_its_entry_by_keyboard(acme, visit, width):
    page = visit(acme.url, **screen(width))
    expect(page.locator(".epi-matrix thead th")).to_have_count(7)
    assert not page.locator(".epi-pinned").evaluate(OVERFLOWS)
    page.locator(".epi-matrix").get_by_role("link", name=re.compile("Mismatch: Runs on a timer")).press("Enter")
    entry = page.locator(".epi-entry", has_text="Runs on a timer")
    expect(entry.get_by_text("Activation and timing")).to_be_in_viewport()


def test_the_headers_of_the_matrix_stay_in_view(acme, visit):
    page = visit(acme.url, viewport={"width": 260, "height": 400})
    frame = page.locator(".epi-pinned")
    frame.evaluate("box => (box.scrollIntoView({block: 'end'}), box.scrollTo(9999, 9999))")
    assert frame.evaluate("box => box.scrollTop > 0 && box.scrollLeft > 0")
    assert frame.locator("thead th").last.bounding_box()["y"] == pytest.approx(frame.bounding_box()["y"], abs=1)
    assert frame.locator("tbody th").last.bounding_box()["x"] == pytest.approx(frame.bounding_box()["x"], abs=1)


def test_the_map_shows_what_stands_behind_one_claim_and_no_card_covers_it(acme, visit):
    page = visit(acme.url)
    page.get_by_label("Claim on the map").select_option("EPI-CLM-fresh")
    page.reload()
    nodes = page.locator("svg.epi-map:visible a")
    expect(nodes).to_have_text([re.compile(words) for words in ("Never stale", "Eviction by age", "Cache entry")])
    nodes.nth(1).focus()
    card, drawing = page.get_by_role("tooltip").bounding_box(), page.locator("svg.epi-map:visible").bounding_box()
    assert card["x"] >= drawing["x"] + drawing["width"]


def test_each_label_lies_inside_its_node(acme, visit):
    sticks_out = "text => text.getBBox().x + text.getBBox().width > text.parentNode.firstChild.x.baseVal.value + 190"
    texts = visit(acme.url).locator("svg.epi-map:visible a text")
    assert set(texts.evaluate_all(f"texts => texts.map({sticks_out})")) == {False}


def test_back_keeps_the_filters(acme, visit):
    page = visit(f"{acme.url}epistemic/")
    page.locator("select[aria-label=Status]").select_option("doctrine only")
    page.locator(".epi-entry:visible").get_by_role("link", name="CLM-small").click()
    expect(page.locator("h1")).to_contain_text("small")
    page.go_back()
    expect(page.locator("select[aria-label=Status]")).to_have_value("doctrine only")
    expect(page.locator(".epi-entry:visible")).to_have_count(1)
    expect(visit(page.url).locator(".epi-entry:visible")).to_have_count(1)


@WIDTHS
def test_a_link_opens_what_is_filtered_out_or_folded(acme, visit, width):
    entry = acme.page("records/acme/epistemic").select_one(".epi-entry")["id"]
    quotation = acme.page("records/acme/runtime").select_one("details.note .epi-quote")["id"]
    search = acme.page("records/acme/runtime").select_one(".epi-search")["id"]
    page = visit("about:blank", **screen(width))
    for url, name in (("epistemic/?status=doctrine+only", entry), ("runtime/", quotation), ("runtime/", search)):
        page.goto(f"{acme.url}{url}#{name}")
        expect(page.locator(f"#{name}")).to_be_in_viewport()


def test_the_name_of_a_file_does_not_break_in_a_table(acme, visit):
    name = visit(f"{acme.url}runtime/", **screen(390)).locator("td code")
    assert name.evaluate("code => code.getClientRects().length") == 1


@pytest.mark.parametrize("theme", THEMES)
def test_print_is_whole_and_dark_on_white(tmp_path, visit, theme):
    acme = varied_analysis(tmp_path)
    acme.configure(theme=THEMES[theme])
    with published(acme) as url:
        page = visit(f"{url}records/acme/epistemic/?status=doctrine+only", color_scheme="dark")
        expect(page.locator(".epi-entry:visible")).to_have_count(1)
        page.evaluate("document.documentElement.dataset.bsTheme = 'dark'")  # as the switch of the mkdocs theme does
        page.emulate_media(media="print")
        fields = page.locator(".epi dd")
        assert all(fields.evaluate_all("fields => fields.map(field => field.checkVisibility())"))
        expect(page.locator(".epi-entry:visible")).to_have_count(3)
        expect(page.locator(".epi-printed")).to_contain_text(acme.pin, use_inner_text=True)
        page.wait_for_function("document.getAnimations().length == 0")
        colours = page.locator(".epi :is(h1, h2, p, dt, dd, a:not(.headerlink), code):visible").evaluate_all(
            "all => all.map(each => getComputedStyle(each).color)"
        )
        assert {colour for colour in colours if sum(map(int, re.findall(r"\d+", colour)[:3])) > 380} == set()
