"""The table of axes."""

import pytest
from playwright.sync_api import expect

from tests.site.browser.support import THEME, on_each_screen, published, screen, violations
from tests.site.browser.test_collection import saved
from tests.site.collection.test_axes import with_profiles
from tests.support import IDENTITY, INDEX, Acme

pytestmark = pytest.mark.xdist_group("browser")
ROWS = ".epi-axes tbody tr:visible th > a"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    acme = with_profiles(Acme(tmp_path_factory.mktemp("axes")))
    findings = ", ".join(f"value: consolidated-{number}" for number in range(6))
    axes = ", ".join(f"axis_{number}: {{units: [findings: [{findings}]]}}" for number in range(8))
    index = INDEX.format(identity=IDENTITY, pin=acme.pin)
    wide = index.replace("Acme cache", f"Wide\nprofile: {{axes: {{{axes}}}}}")
    acme.write({f"../wide-{number}/index.md": wide for number in range(6)})
    acme.configure(theme=THEME | {"features": ["navigation.instant"]})
    with published(acme) as root:
        yield f"{root}records/epireport-axes/"


def test_the_table_is_filtered_by_value_and_saved_as_shown(url, visit):
    page = visit(url)
    page.get_by_label("storage_kind").select_option(label="=a|<b>")
    expect(page.locator(ROWS)).to_have_text(["Acme cache"])
    page.reload()
    expect(page.locator(ROWS)).to_have_text(["Acme cache"])
    assert [line.split(",")[0] for line in saved(page).decode("utf-8-sig").splitlines()] == ["Analysis", "acme"]
    page.get_by_label("storage_kind").select_option(label="any")
    page.get_by_label("learning").select_option(label="(not given)")
    page.get_by_label("Filter by name or value").fill("cache")
    expect(page.locator(ROWS)).to_have_text(["Other cache"])
    page.get_by_label("learning").select_option(label="any")
    page.get_by_label("Filter by name or value").fill("evict")  # which is only in the ID of a folded record
    expect(page.locator(ROWS)).to_have_count(0)


def test_a_value_leads_to_the_quoted_line_without_javascript(url, visit):
    page = visit(url, java_script_enabled=False)
    expect(page.locator(".epi-axes select:visible")).to_have_count(0)
    expect(page.get_by_role("link", name="RT-RTE-evict")).to_be_hidden()
    page.locator(".epi-axes summary", has_text="in-memory").click()
    page.get_by_role("link", name="RT-RTE-evict").click()
    expect(page.get_by_text("if entry.expired(now):").first).to_be_visible()


@on_each_screen
def test_the_names_of_rows_and_columns_stay_in_view(url, visit, width, scheme):
    page = visit(url, color_scheme=scheme, **screen(width))
    page.locator(".epi-axes td").last.scroll_into_view_if_needed()
    page.locator(".epi-axes .epi-scroll").evaluate("box => { box.scrollIntoView(false); box.scrollTo(1e4, 1e4) }")
    for name in (page.locator(".epi-axes thead th").last, page.locator(ROWS).last):
        expect(name).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert violations(page) == []


def test_nested_front_matter_unfolds_level_by_level(url, visit):
    page = visit(url, **screen(390))
    page.get_by_role("link", name="report", exact=True).first.click()
    page.get_by_text("Front matter").click()
    expect(page.locator(".epi-nested summary:visible")).to_have_text(["see", "axes"])
    page.locator(".epi-nested summary", has_text="axes").press("Enter")
    expect(page.locator(".epi-nested summary:visible")).to_have_text(["see", "axes", "storage_kind", "learning"])
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
