"""The pages about all analyses."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.browser.support import on_each_screen, screen, violations
from tests.support import QUOTATION, write

pytestmark = pytest.mark.xdist_group("browser")


def test_the_lists_filter_and_sort(rich, visit):
    page = visit(f"{rich.url}records/")
    page.get_by_role("button", name="Quotations verified").click()
    expect(page.locator("td .epi-title")).to_have_text(["Broken cache", "Acme cache"])
    page.get_by_label("Filter analyses").fill("ACME")
    page.locator("td .epi-title:visible").click()
    page.locator("select[aria-label=Kind]").select_option("OBJ")
    expect(page.locator(".epi-records tbody tr:visible")).to_have_text([re.compile("Cache entry")])


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").press("Enter")
    return download.value.path().read_bytes()


def test_the_share_decides_the_order_and_not_the_number(acme, visit):
    acme.add_analysis("many")
    acme.append("../many/runtime.md", "\n".join([QUOTATION] * 8 + [QUOTATION.replace("now", "then")]))
    page = visit((acme.build() / "records/index.html").as_uri())
    for order in (["10 of 11", "2 of 2"], ["2 of 2", "10 of 11"]):
        page.get_by_role("button", name="Quotations verified").press("Enter")
        expect(page.locator("td[data-title='Quotations verified']")).to_have_text(order)


def test_the_ledger_is_filtered_and_saved_as_shown(rich, visit):
    page = visit(f"{rich.url}records/")
    page.get_by_role("link", name="1 entry").first.click()
    expect(page.locator(".epi-all-entries tbody tr:visible")).to_have_text([re.compile("Runs on a timer")])
    expect(page.locator(".epi h2:visible")).to_have_text(["Acme cache"])
    page.get_by_label("Has a mismatch").uncheck()
    page.get_by_label("Function").select_option("check/evidence production")
    page.get_by_label("Status").select_option("doctrine only")
    assert [line.rpartition(",")[0] for line in saved(page).decode("utf-8-sig").splitlines()] == [
        "Analysis,System,Route,Label,Function,Status,Claims,Mismatch,Target,Objects",
        "acme,Acme cache,RT-RTE-evict,Eviction by age,check/evidence production,doctrine only,,,,",
    ]
    page.locator("td a:visible", has_text="check/evidence").click()
    expect(page.locator(".epi-entry[data-status='doctrine only'] details")).to_have_attribute("open", "")
    page.go_back()
    expect(page.locator(".epi-all-entries tbody tr:visible")).to_have_count(1)


def test_claims_are_filtered_by_their_entries(rich, visit):
    page = visit(f"{rich.url}records/epireport-claims/")
    assert saved(page) == (rich.root / "site/records/epireport-assets/claims.csv").read_bytes()
    page.get_by_label("Function").select_option("retention")
    expect(page.locator("tbody tr:visible")).to_have_count(2)
    page.get_by_label("Status").select_option("doctrine only")
    expect(page.locator(".epi output")).to_have_text("0 of 2")


def test_two_to_four_analyses_stand_side_by_side(acme, visit):
    for name in "bcde":
        acme.add_analysis(name)
        acme.edit(f"../{name}/index.md", "Acme cache", name)
    acme.configure(use_directory_urls=False)
    page = visit((acme.build() / "records/epireport-compare.html").as_uri())
    columns = page.locator(".epi h3:visible")
    expect(columns).to_have_text(["Acme cache", "b"])
    for ordinal, name in (("First", "e"), ("Third", "acme"), ("Fourth", "c")):
        page.get_by_label(f"{ordinal} analysis").select_option(name)
    page.reload()
    expect(columns).to_have_text(["e", "b", "Acme cache", "c"])
    assert len({column.bounding_box()["y"] for column in columns.all()}) == 1
    assert [line.split(b",")[0] for line in saved(page).splitlines()[1:]] == [b"e", b"b", b"acme", b"c"]
    page.goto(page.url.partition("?")[0] + "?analysis=gone&analysis=d")
    expect(columns).to_have_text(["d", "Acme cache"])
    expect(visit(page.url, java_script_enabled=False).locator(".epi h3:visible")).to_have_count(5)


def test_links_from_elsewhere_have_the_card_of_their_target(acme, visit):
    acme.add_analysis("other")
    acme.edit("../other/runtime.md", "Eviction by age", "Their eviction")
    acme.append("../other/runtime.md", "Unlike [RT-RTE-evict](../acme/runtime.md#rt-rte-evict).")
    write(acme.root, {"docs/index.md": "[RT-RTE-evict](records/other/rt-rte-evict.md)"})
    acme.configure(use_directory_urls=False)
    site = acme.build()
    for file, link, label in (
        ("index.html", "article a[data-epi-id]", "Their eviction"),
        ("records/other/rt-obj-entry.html", "p:has-text('Unlike') a[href*=acme]", "Eviction by age"),
        ("records/acme/rt-rte-evict.html", "#epi-linked-from + ul .epi-id", "Cache entry"),
    ):
        page = visit((site / file).as_uri())
        page.locator(link).focus()
        expect(page.get_by_role("tooltip")).to_contain_text(label)


@on_each_screen
def test_the_pages_fit_the_screen_and_pass_axe(rich, visit, width, scheme):
    page = visit("about:blank", color_scheme=scheme, **screen(width))
    for url in ("", "epireport-claims/", "epireport-ledger/", "epireport-compare/"):
        page.goto(f"{rich.url}records/{url}")
        assert (violations(page), page.evaluate("document.documentElement.scrollWidth")) == ([], width), url
