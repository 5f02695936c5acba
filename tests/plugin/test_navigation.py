"""Analyses and reports in the navigation of real builds."""

import pytest

from tests.crawling import LEGEND, broken_links, nav
from tests.support import CLAIM_FILE, run_mkdocs


def test_the_nav_lists_analyses_and_reports(acme):
    acme.build(strict=True)
    assert (
        nav(acme, "")
        == nav(acme, "records/acme/rt-rte-evict")
        == ["Home", "All analyses", "Summary", "Epistemic report", "Runtime", LEGEND]
    )


@pytest.mark.parametrize("entry", ["records", "records/", "records/index.md"])
def test_an_explicit_nav_names_the_folder(acme, entry):
    acme.configure(nav=[{"Audits": entry}, {"Start": "index.md"}, {"The sweep": "records/acme/runtime.md"}])
    assert broken_links(acme.build(strict=True)) == []
    assert nav(acme, "") == ["All analyses", "Summary", "Epistemic report", "Runtime", LEGEND, "Start", "The sweep"]
    assert "Audits" in acme.page("").select_one(".md-nav--primary").get_text()


def test_a_nav_without_the_records_still_gets_their_pages(acme):
    acme.configure(nav=["index.md"])
    acme.build(strict=True)
    assert nav(acme, "records/acme") == ["Home"]


def test_past_twenty_analyses_the_nav_shows_only_the_current_one(acme):
    for number in range(20):
        acme.add_analysis(f"a{number}")
    assert run_mkdocs(acme.root, "build", "--strict").status == 0
    assert nav(acme, "") == ["Home", "All analyses", "All claims", "All ledger entries", "Side by side", LEGEND]
    assert nav(acme, "records/a7/rt-rte-evict") == [
        "Home",
        "All analyses",
        "Summary",
        "Epistemic report",
        "Runtime",
        LEGEND,
    ]
    assert len(acme.page("records").select(".epi-analyses tbody tr")) == 21


def test_a_nav_may_name_a_record_by_its_file(acme):
    acme.configure(nav=["index.md", f"records/acme/{CLAIM_FILE}"])
    assert (broken_links(acme.build(strict=True)), nav(acme, "")[1].endswith("Never stale")) == ([], True)
