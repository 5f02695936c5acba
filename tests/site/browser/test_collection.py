"""The pages about all analyses."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")


def test_the_lists_filter_and_sort(rich, visit):
    page = visit(f"{rich.url}records/")
    page.get_by_role("button", name="Quotations verified").click()
    expect(page.locator("td .epi-title")).to_have_text(["Broken cache", "Acme cache"])
    page.get_by_label("Filter analyses").fill("ACME")
    page.locator("td .epi-title:visible").click()
    page.locator("select[aria-label=Kind]").select_option("OBJ")
    expect(page.locator(".epi-records tbody tr:visible")).to_have_text([re.compile("Cache entry")])
