"""After a rename, the old URL and the old heading anchor still lead to the record."""

import json

import pytest

from tests.support import write


@pytest.fixture
def renamed(acme):
    assert acme.run("rename", "acme", "RT-RTE-evict", "RTE-1").status == 0
    assert acme.run("rename", "acme", "RTE-1", "RT-RTE-sweep").status == 0
    return acme


def test_each_old_url_and_anchor_leads_to_the_record(renamed):
    write(renamed.root, {"docs/index.md": "[It](records/acme/rte-1.md)\n"})
    site = renamed.build(strict=True)
    for old in ("rt-rte-evict", "rte-1"):
        page = renamed.page(f"records/acme/{old}")
        assert page.select_one("meta[http-equiv=refresh]")["content"] == "0; url=../rt-rte-sweep/"
        assert page.select_one(".epi a")["href"] == "../rt-rte-sweep/"
        assert renamed.page("records/acme/runtime").find(id=old).parent["id"] == "rt-rte-sweep"
    found = json.loads((site / "search/search_index.json").read_text())["docs"]
    assert not [entry for entry in found if "rte-1" in entry["location"]]


def test_a_record_file_shows_its_former_id_once(acme):
    acme.run("rename", "acme", "EPI-CLM-fresh", "CLM-1")
    acme.build()
    assert acme.page("records/acme/clm-1").select_one(".epi").text.count("EPI-CLM-fresh") == 1


@pytest.mark.parametrize(
    "files",
    [
        {"docs/records/acme/rte-1.md": "# Mine\n"},
        {"records/acme/rte-1.md": "# Mine\n"},
        {"records/acme/a.md": "## RTE-1 — Mine\n"},
        {"records/acme/rte-1/index.md": "---\nsystem: Mine\nsource: {identity: ., revision: a}\n---\n"},
    ],
)
def test_any_other_page_keeps_its_url(renamed, files):
    write(renamed.root, files)
    assert "url-conflict" not in renamed.codes()
    renamed.build()
    assert renamed.page("records/acme/rte-1").h1.text == "Mine"


def test_a_cross_reference_to_a_former_id_still_leads_there(renamed):
    pytest.importorskip("mkdocs_autorefs")
    renamed.plugins.append("autorefs")
    renamed.configure()
    write(renamed.root, {"docs/index.md": "[It][RTE-1]\n"})
    renamed.build(strict=True)
    assert renamed.page("").find("a", string="It")["href"].startswith("records/acme/rte-1/")
