"""A report follows the site's `toc` options as a page of docs_dir does."""

import pytest

from tests.crawling import broken_links, words_of
from tests.support import write

TEXT = (
    "# Über notes\n\n{marker}\n\n## First part\n\n### Deep down\n\n#### Deeper still\n\n## First part\n\n`{marker}`\n"
)


def outline(listing):
    return [(link["href"], words_of(link), len(link.find_parents("li"))) for link in listing.select("a")]


@pytest.mark.parametrize(
    "options",
    [
        {"toc_depth": "2-6"},
        {"toc_depth": "2-3", "separator": "_"},
        {"toc_depth": "3-4", "marker": "[CONTENTS]", "title": "A"},
    ],
)
def test_a_report_has_the_contents_of_an_ordinary_page(acme, options):
    text = TEXT.format(marker=options.get("marker", "[TOC]"))
    acme.configure(markdown_extensions=[{"toc": options}])
    acme.write({"notes.md": text})
    write(acme.root, {"docs/notes.md": text})
    acme.build()
    ours, plain = acme.page("records/acme/notes"), acme.page("notes")
    assert [words_of(each) for each in ours.select(".toc")] == [words_of(plain.select_one(".toc"))]
    assert outline(ours.select_one(".toc")) == outline(plain.select_one(".toc"))
    in_margin = [link["href"] for link in ours.select(".md-sidebar--secondary a")]
    assert in_margin == [link["href"] for link in plain.select(".toc a")]


def test_a_link_made_with_the_usual_slug_still_leads_to_its_heading(acme):
    acme.configure(markdown_extensions=[{"toc": {"separator": "_", "toc_depth": 2}}])
    acme.write({"notes.md": TEXT.format(marker="[a](#deep_down) [b](#deep-down)")})
    site = acme.build()
    page = acme.page("records/acme/notes")
    usual = {"uber-notes": "uber_notes", "deep-down": "deep_down", "first-part_1": "first_part_1"}
    assert {slug: page.find(id=slug).parent["id"] for slug in usual} == usual
    assert broken_links(site) == []


def test_a_records_page_has_no_marker_of_its_report(acme):
    acme.append("runtime.md", "[TOC]")
    acme.build()
    assert "[TOC]" not in words_of(acme.page("records/acme/rt-obj-entry").select_one(".epi"))
