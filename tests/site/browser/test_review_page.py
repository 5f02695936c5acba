"""The review page, opened from a file."""

import pytest
from playwright.sync_api import expect

from tests.review.reviewed_changes import TRAP, change_everything, write_hostile_text
from tests.site.browser.support import on_each_screen, screen, violations
from tests.support import Acme, commit


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("review"))
    acme.configure({"show_source": True, "allow_html": True})
    commit(acme.root)
    write_hostile_text(acme)
    change_everything(acme)
    file = acme.root / "review.html"
    file.write_text(acme.run("diff", "main", "--format", "html").out, encoding="utf-8")
    return file.as_uri()


@on_each_screen
def test_it_can_be_read_on_each_screen(visit, url, width, scheme):
    page = visit(url, color_scheme=scheme, **screen(width))
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (scheme == "light")
    assert violations(page) == []  # which opens every fold
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_it_loads_nothing_and_hostile_text_stays_text(visit, url):
    page = visit(url, bypass_csp=True)  # so that the policy hides no fault
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0
    assert page.locator("script, img, [onerror], [href^='javascript']").count() == 0
    expect(page.locator("[id='acme/RT-OBJ-entry']")).to_contain_text(TRAP)


def test_a_risk_leads_to_its_record_whose_unchanged_parts_unfold(visit, url):
    page = visit(url, java_script_enabled=False)
    page.locator("#risks + ul").get_by_role("link", name="RT-RTE-evict").first.click()
    record = page.locator(":target")
    expect(record.locator("ins").first).to_be_in_viewport()
    expect(record.get_by_text("read, not run.")).to_be_hidden()
    record.get_by_text("Unchanged: 7 fields").click()
    expect(record.get_by_text("read, not run.")).to_be_visible()
