"""The theme's search."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.browser.support import first_result

pytestmark = pytest.mark.xdist_group("browser")


@pytest.mark.parametrize("query", ["RT-RTE-evict", "eviction by age"])
def test_search_puts_the_record_first(rich, visit, query):
    page = visit(rich.url)
    expect(first_result(page, query)).to_have_attribute("href", re.compile("/rt-rte-evict/"))
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("/rt-rte-evict/"))
