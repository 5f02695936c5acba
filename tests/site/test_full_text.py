"""What the option `full_text` does to a build."""

import json
import logging
import sys

import pytest
from mkdocs.exceptions import Abort

from mkdocs_epireport.plugin import build
from tests.crawling import broken_links
from tests.serving import served

BUNDLE = "records/epireport-assets/pagefind"


def test_the_themes_index_keeps_only_titles(acme):
    acme.configure({"full_text": "pagefind"})
    site = acme.build(strict=True)
    entries = json.loads((site / "search/search_index.json").read_bytes())["docs"]
    ours = {entry["title"]: entry["text"] for entry in entries if entry["location"].startswith("records/acme")}
    assert "RT-RTE-evict Eviction by age — Acme cache" in ours
    assert set(ours.values()) == {""}
    assert broken_links(site) == []


def test_an_export_and_a_server_have_the_index_too(acme):
    acme.configure({"full_text": "pagefind"})
    assert acme.run("export", "markdown", "out").status == 0
    assert (acme.root / "out/epireport-assets/pagefind/pagefind.js").is_file()
    with served(acme.root) as site:
        before = json.loads(site.get(f"{BUNDLE}/pagefind-entry.json"))["languages"]["en"]["page_count"]
        acme.append("runtime.md", "#### OBJ-new\n\nOne more.\n")
        site.wait_for(f"{BUNDLE}/pagefind-entry.json", f'"page_count":{before + 1}')


def test_without_pagefind_the_build_says_what_to_install(acme, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "pagefind.service", None)
    acme.configure({"full_text": "pagefind"})
    with pytest.raises(Abort):
        acme.build()
    assert "pip install 'pagefind[bin]" in caplog.text
    assert acme.run("check").status == 0


def test_another_value_is_refused(acme):
    acme.configure({"full_text": "lunr"})
    run = acme.run("check")
    assert (run.status, "full_text must be theme or pagefind" in run.err) == (2, True)


@pytest.mark.parametrize(("full_text", "is_named"), [("theme", True), ("pagefind", False)])
def test_a_large_index_names_the_option_and_fails_no_strict_build(acme, monkeypatch, caplog, full_text, is_named):
    monkeypatch.setattr(build, "LARGE_INDEX_BYTES", 1000)
    caplog.set_level(logging.INFO, "mkdocs")
    acme.configure({"full_text": full_text})
    acme.build(strict=True)
    assert ("full_text: pagefind" in caplog.text) == is_named
