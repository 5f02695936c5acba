"""The links that reach a record from the manual and from other analyses."""

import shutil

import pytest

from tests.crawling import broken_links
from tests.serving import eventually, served
from tests.support import contents, write

ROUTE = "records/acme/rt-rte-evict"
LINK = "[the sweep](../acme/runtime.md#rt-rte-evict)"


def backlinks(acme, url=ROUTE):
    return [(link.get_text(), link["href"]) for link in acme.page(url).select("#epi-linked-from + ul li a:first-child")]


@pytest.mark.parametrize(
    "href", ["../records/acme/runtime.md#rt-rte-evict", f"{ROUTE}.md", "records/acme/runtime.md#rt-rte-evict"]
)
def test_a_page_of_the_manual_is_listed_once(acme, href):
    write(acme.root, {"docs/design.md": f"# The <design>\n\n[One]({href}) and [two]({href}).\n"})
    assert broken_links(acme.build(strict=True)) == []
    assert [href for _, href in backlinks(acme)] == ["../../../design/"]
    assert backlinks(acme, "records/acme/rt-obj-entry") == []
    link = acme.page("design").find("a", string="One")
    assert (link["data-epi-id"], link["data-epi-cards"]) == (
        "RT-RTE-evict",
        "../records/epireport-assets/cards/acme/cards.js",
    )


def test_records_and_sections_of_other_analyses_are_listed(acme):
    acme.add_analysis("other")
    acme.append("../other/runtime.md", f"Like [RT-RTE-evict](../acme/runtime.md#rt-rte-evict).\n\n## Kin\n\n{LINK}")
    acme.write({"../notes.md": "# Notes\n\n[it](acme/runtime.md#rt-rte-evict)"})
    assert broken_links(acme.build(strict=True)) == []
    assert sorted(backlinks(acme)) == [
        ("Notes", "../../notes/#notes"),
        ("RT-OBJ-entry", "../../other/rt-obj-entry/"),
        ("Runtime › Kin", "../../other/runtime/#kin"),
    ]
    assert backlinks(acme, "records/other/rt-rte-evict") == []
    assert acme.page(ROUTE).select(".md-nav--secondary a[href='#epi-linked-from']")


def test_a_page_that_is_not_published_is_not_named(acme):
    hook = "def on_files(files, config):\n    files.remove(files.get_file_from_path('secret.md'))\n"
    link = f"[it]({ROUTE}.md)"
    write(acme.root, {"hook.py": hook, "docs/secret.md": link, "docs/draft.md": link})
    acme.configure(hooks=["hook.py"], draft_docs="draft.md")
    acme.build(strict=True)
    assert backlinks(acme) == []


def test_a_warm_build_equals_a_cold_one(acme):
    acme.add_analysis("other")
    acme.build()
    acme.append("../other/runtime.md", LINK)
    write(acme.root, {"docs/index.md": f"# Home\n\n[it]({ROUTE}.md)"})
    warm = contents(acme.build() / "records")
    assert [text for text, _ in backlinks(acme)] == ["Home", "RT-OBJ-entry"]
    shutil.rmtree(acme.root / ".cache")
    assert contents(acme.build() / "records") == warm
    shutil.rmtree(acme.root / "records/other")
    acme.build()
    assert [text for text, _ in backlinks(acme)] == ["Home"]


def test_they_follow_a_save(acme):
    acme.add_analysis("other")
    with served(acme.root) as site:
        assert "Linked from" not in site.get(f"{ROUTE}/")
        acme.append("../other/runtime.md", LINK)
        site.wait_for(f"{ROUTE}/", "other/rt-obj-entry/")
        write(acme.root, {"docs/design.md": f"# Our design\n\n[it]({ROUTE}.md)"})
        eventually(lambda: '<a href="../../../design/">Our design' in site.get(f"{ROUTE}/"))


def test_an_export_has_them_each_time(acme):
    write(acme.root, {"docs/index.md": f"# Home\n\n[it]({ROUTE}.md)"})
    for _ in range(2):
        assert acme.run("export", "markdown", "docs/records").status == 0
        assert "Linked from" in (acme.root / f"docs/{ROUTE}/index.md").read_text(encoding="utf-8")
