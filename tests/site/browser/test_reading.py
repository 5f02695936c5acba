"""From a claim to its evidence."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import IDENTITY

pytestmark = pytest.mark.xdist_group("browser")


QUOTED = "        if entry.expired(now):\n            del self.items[key]"
ROUTE = "records/acme/rt-rte-evict/"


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
    page.get_by_role("group", name="Map", exact=True).locator("a[data-epi-id='RT-OBJ-entry']").click()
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
