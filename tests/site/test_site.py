"""Real MkDocs builds."""

import json
import shutil

import pytest
from mkdocs.exceptions import Abort

from tests.crawling import broken_links, linked_from, pages_of, quoted
from tests.support import CLAIM_FILE, COMPACT_LEDGER, INDEX, LEDGER, contents, run_mkdocs, write

PAGES = [
    "",
    "acme/",
    "acme/runtime/",
    "acme/epistemic/",
    "acme/src-1/",
    "acme/epi-clm-fresh/",
    "acme/rt-rte-evict/",
    "acme/rt-obj-entry/",
    "epireport-legend/",
    "epireport-claims/",
    "epireport-ledger/",
    "epireport-compare/",
]
DOC_LINKS = (
    "# Home\n\n[a](../records/acme/claims/EPI-CLM-fresh.md) [b](../records/acme/runtime.md#rt-rte-evict) [c](../records/)"
    " [d](../records/acme/epistemic.md#bounded-conclusion) [e](records/acme/rt-obj-entry.md) [f](../records/acme/data.csv)"
    " ![g](../records/acme/plot.png) [h](https://example.org/) [i](#home)\n"
)


def text(acme, url):
    return " ".join(acme.page(f"records/{url}").select_one(".epi").get_text(" ").split())


@pytest.mark.parametrize("theme", ["material", "mkdocs", "readthedocs"])
@pytest.mark.parametrize("directory_urls", [True, False])
def test_no_link_is_broken(acme, theme, directory_urls):
    acme.add_analysis("zoë's cache")
    acme.write(
        {
            "data.csv": "a,b\n",
            "plot.png": b"png",
            "../index.md": "# Audits\n\nSee [one](acme/).\n",
            "../about it.md": "Text.",
        }
    )
    acme.append("runtime.md", "![plot](plot.png 'A plot') [home](../../docs/index.md#home) [about](<../about it.md>)")
    write(acme.root, {"docs/index.md": DOC_LINKS})
    acme.configure(
        theme={"name": theme}, use_directory_urls=directory_urls, site_url="https://example.org/under/a/path/"
    )
    site = acme.build(strict=True)
    assert broken_links(site) == []
    claim, route = (
        f"records/acme/{name}{'/index' * directory_urls}.html" for name in ("epi-clm-fresh", "rt-rte-evict")
    )
    assert route in linked_from(pages_of(site), claim)
    assert claim in linked_from(pages_of(site), route)


def test_the_urls_and_the_model(acme):
    site = acme.build(strict=True)
    assert set(pages_of(site)) == {"index.html", *(f"records/{url}index.html" for url in PAGES)}
    assert (site / "records/index.json").read_text() == acme.run("export", "json").out
    assert acme.page("records/acme/runtime").select_one("h4#rt-rte-evict")


def test_links_from_docs_lead_to_the_records_pages(acme):
    acme.write({"data.csv": "a,b\n", "plot.png": b"png"})
    write(acme.root, {"docs/index.md": DOC_LINKS})
    acme.build(strict=True)
    expected = [
        "acme/epi-clm-fresh/",
        "acme/rt-rte-evict/",
        "",
        "acme/epistemic/#bounded-conclusion",
        "acme/rt-obj-entry/",
        "acme/data.csv",
    ]
    assert [link["href"] for link in acme.page("").select("article a")][:6] == [f"records/{url}" for url in expected]


def test_a_link_from_docs_keeps_the_fragment_of_an_attachment(acme):
    acme.write({"a.pdf": b"pdf"})
    write(acme.root, {"docs/index.md": "[it](../records/acme/a.pdf#page=3)"})
    acme.build(strict=True)
    assert acme.page("").find("a", string="it")["href"] == "records/acme/a.pdf#page=3"


def test_a_broken_link_has_no_href(acme, caplog):
    acme.append("runtime.md", "[lost words](gone.md)")
    write(acme.root, {"docs/index.md": "[lost words](../records/acme/gone.md)"})
    acme.build()
    for url in ("", "records/acme/runtime"):
        assert acme.page(url).find(string="lost words").find_parent("a") is None
    assert "docs/index.md:1:1: error[broken-link] the link '../records/acme/gone.md' leads to no file" in caplog.text


def test_what_each_page_shows(acme):
    acme.append(
        "epistemic.md",
        "#### On RT-RTE-evict\nA second opinion.\n\n#### RT-RTE-sweep\nPart of: RT-RTE-evict\n\n## Notes\n\nAmendment: RT-RTE-sweep is superseded by RT-RTE-evict.",
    )
    acme.build()
    for url, words in {
        "": ["Acme cache", acme.pin[:7], "2 of 2"],
        "acme": [
            "2 of 2 quotations",
            "Old entries go in time",
            "A read between sweeps",
            "Runs on a timer",
            "Claims × routes",
            "Map",
        ],
        "acme/epi-clm-fresh": [
            "Never stale",
            "doctrine: claimed",
            "Eviction by age",
            "retention",
            "Runs on a timer",
            "Reads are fresh",
        ],
        "acme/rt-rte-evict": [
            "A second opinion.",
            "Never stale",
            "Acts on RT-OBJ-entry",
            "Parts RT-RTE-sweep",
            "the entry is absent.",
        ],
        "acme/rt-rte-sweep": ["superseded by RT-RTE-evict"],
        "acme/rt-obj-entry": ["Its clock is unread", "Acted on by RT-RTE-evict"],
        "acme/src-1": [acme.pin, "src/store.py RT-OBJ-entry"],
    }.items():
        assert [word for word in words if word not in text(acme, url)] == []


@pytest.mark.parametrize("ledger", [LEDGER, COMPACT_LEDGER])
def test_a_ledger_entry_keeps_every_field(acme, ledger):
    acme.edit("epistemic.md", LEDGER, ledger)
    acme.build()
    entry = acme.page("records/acme/epistemic").select_one(".epi-entry")
    assert [title.get_text() for title in entry.select("dt")] == ["Object", "Activation and timing", "Evidence"]
    assert entry.find("a", string=lambda words: words and words.startswith("see record"))["href"] == "../rt-rte-evict/"


def test_a_quotation_is_verbatim_with_its_lines_and_status(acme):
    lines = ["#[derive(Debug)]", "2. `a` <T> &amp; *b* \\n", "", "\t--- x", "```", "{{ y }} RT-RTE-evict"]
    acme.repin({"odd.rs": "// top\n" + "\n".join(lines) + "\n"})
    acme.append("runtime.md", "".join(f"> {line}\n" for line in lines) + "> --- `odd.rs`\n\n> absent\n> --- `odd.rs`")
    acme.configure({"show_source": True})
    acme.build()
    for url in ("runtime", "rt-obj-entry"):
        page = acme.page(f"records/acme/{url}")
        assert quoted(page)[-2:] == ["\n".join(lines), "absent"]
        good, bad = page.select(".epi-quote")[-2:]
        assert [line["data-line"] for line in good.pre.select("[data-line]")] == list("234567")
        assert good.select_one(".epi-source")["href"].endswith(f"{acme.pin}/odd.rs#L2-L7")
        assert [block.select_one(".epi-verdict").get_text() for block in (good, bad)] == ["verified", "not found"]
        assert "// top" in good.details.get_text()
        assert "not in odd.rs" in bad.get_text()


def test_an_extension_that_fails_gives_a_warning_in_each_build(acme, monkeypatch, caplog):
    monkeypatch.setattr("markdown.extensions.admonition.AdmonitionProcessor.run", lambda *_: 1 / 0)
    acme.configure(markdown_extensions=["admonition"])
    acme.append("runtime.md", "!!! note\n\n    Kept.")
    for _ in ("made", "stored"):
        caplog.clear()
        acme.build()
        [warning] = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
        assert "records/acme/runtime.md: it is shown unformatted" in warning
    assert "Kept." in acme.page("records/acme/runtime").get_text()


def test_the_sites_markdown_extensions_work_in_records(acme):
    extensions = [
        "admonition",
        "footnotes",
        "smarty",
        {"pymdownx.tabbed": {"alternate_style": True}},
        "pymdownx.superfences",
        {"toc": {"permalink": True}},
    ]
    acme.configure(markdown_extensions=extensions)
    acme.append(
        "runtime.md",
        '!!! note\n\n    See RT-RTE-evict.[^1]\n\n    > class Store:\n    > --- `src/store.py`\n\n=== "Tab"\n\n    Inside.\n\n##### Deeper\n\n| a | b |\n|--:|---|\n| *c* | d |\n\n[^1]: A footnote.',
    )
    assert broken_links(acme.build(strict=True)) == []
    for url in ("runtime", "rt-obj-entry"):
        page = acme.page(f"records/acme/{url}")
        assert all(
            map(
                page.select_one,
                (".admonition a.epi-id", ".admonition .epi-verified", ".tabbed-set", ".footnote li", "td em"),
            )
        )


def test_the_records_tree_may_itself_be_an_analysis(acme):
    acme.add_analysis(".")
    assert broken_links(acme.build(strict=True)) == []
    assert [heading.get_text() for heading in acme.page("records").select("h1, #epi-analyses")] == [
        "Acme cache",
        "Analyses",
    ]
    assert "Eviction by age" in text(acme, "rt-rte-evict")


@pytest.mark.parametrize("site_path", ["records", "audit/all", "."])
def test_records_inside_docs_and_another_site_path(acme, site_path):
    (acme.root / "records").rename(acme.root / "docs/records")
    write(acme.root, {"docs/index.md": None, "docs/about.md": "[it](records/acme/claims/EPI-CLM-fresh.md)"})
    acme.configure({"records_dir": "docs/records", "site_path": site_path})
    site = acme.build(strict=True)
    assert [href for _, href in broken_links(site) if href.strip("./")] == []
    assert {name for name in pages_of(site) if "runtime" in name} == {
        f"{site_path}/acme/runtime/index.html".removeprefix("./")
    }


def test_a_page_of_docs_keeps_its_url(acme):
    write(acme.root, {"docs/records/index.md": "Mine.", "docs/records/acme/runtime.md": "Mine too."})
    acme.build()
    assert [acme.page(url).article.p.get_text() for url in ("records", "records/acme/runtime")] == [
        "Mine.",
        "Mine too.",
    ]


@pytest.mark.parametrize(
    ("config", "url"),
    [
        ({"edit_uri": "edit/main/docs/"}, "edit/main/records/acme/"),
        ({"edit_uri_template": "edit/dev/manual/docs/{path}"}, "edit/dev/manual/records/acme/"),
    ],
)
def test_edit_links(acme, config, url):
    acme.configure(
        repo_url="https://github.com/acme/manual",
        theme={"name": "material", "features": ["content.action.edit"]},
        **config,
    )
    acme.build()
    for page, file in (("epi-clm-fresh", CLAIM_FILE), ("rt-rte-evict", "runtime.md")):
        found = acme.page(f"records/acme/{page}")
        assert (
            found.find(rel="edit")["href"]
            == found.find("a", string="Edit")["href"]
            == f"https://github.com/acme/manual/{url}{file}"
        )


@pytest.mark.parametrize("theme", ["material", "mkdocs"])
def test_search_has_each_text_once(acme, theme):
    acme.configure(theme={"name": theme})
    entries = json.loads((acme.build() / "search/search_index.json").read_bytes())["docs"]
    for words in ("sweeps the store", "entry.expired(now)", "Runs on a timer", "Eviction by age"):
        assert [entry["location"] for entry in entries if words in entry["title"] + entry["text"]] == [
            "records/acme/rt-rte-evict/"
        ]
    assert len({entry["location"] for entry in entries}) == len(entries)


def test_a_site_without_search(acme):
    acme.plugins = []
    acme.configure()
    assert not (acme.build(strict=True) / "search").exists()


def test_jinja_s_own_compiler_gives_the_same_pages(acme, monkeypatch):
    """It is used where a site has a folder for templates of its own."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    labels = ["a < b", "a > b", "a & b", "it's", 'a "b"']
    acme.append("runtime.md", "".join(f"#### OBJ-{n}\nLabel: {label}\n\n" for n, label in enumerate(labels)))
    acme.append("runtime.md", "".join(f"## {label}\nSee OBJ-0.\n\n" for label in labels))
    acme.add_analysis("other")
    acme.configure(theme={"name": "material", "custom_dir": "theme"})
    (acme.root / "theme").mkdir()
    quick = contents(acme.build())
    (acme.root / "theme/epireport").mkdir()
    shutil.rmtree(acme.root / ".cache")
    usual = contents(acme.build())
    assert [name for name in quick | usual if quick.get(name) != usual.get(name)] == []


def test_a_template_can_be_overridden(acme, caplog):
    acme.configure(theme={"name": "material", "custom_dir": "theme"})
    write(
        acme.root,
        {"theme/epireport/record.html": '<p id="mine">{{ record.id }}</p>{% include "epireport/record.html" %}'},
    )
    acme.build()
    assert text(acme, "acme/rt-rte-evict").startswith("RT-RTE-evict Analyses")
    write(acme.root, {"theme/epireport/record.html": "\n{% if %}"})
    with pytest.raises(Abort):
        acme.build()
    assert "record.html:2" in caplog.text


@pytest.mark.parametrize("flags", [["--strict"], ["--strict", "-q"]])
def test_strict_fails_on_a_warning(acme, flags):
    acme.append("runtime.md", "See RT-RTE-nothing.")
    run = run_mkdocs(acme.root, "build", *flags)
    assert (run.status, "epireport" in run.err, "Traceback" in run.err) == (1, True, False)


def test_a_site_with_no_records_says_so(acme, caplog):
    acme.configure({"records_dir": "recrods"})
    with pytest.raises(Abort):
        acme.build(strict=True)
    assert "no records tree at recrods/" in caplog.text


def test_an_analysis_with_only_its_pin(acme):
    write(acme.root, {"records/bare/README.md": INDEX.format(identity=".", pin=acme.pin)})
    assert broken_links(acme.build()) == []
    assert "declares no claim" in text(acme, "bare")


def test_ordinary_markdown_keeps_its_shape(acme):
    steps = "1. First:\n\n   > class Store:\n   > --- `src/store.py`\n\n2. Second:\n\n    ```\n    __a__\n    ```\n"
    acme.append(
        "runtime.md",
        f"{steps}\n<!-- A draft\n\nof mine -->\n\nKept <!-- draft --> words.\n\n| a | b |\n|-|-|\n| `x || y` | z | more |",
    )
    acme.build(strict=True)
    page = acme.page("records/acme/runtime").select_one(".epi")
    first, second = page.select_one("ol").find_all("li", recursive=False)
    assert (quoted(first), second.pre.get_text().strip()) == (["class Store:"], "__a__")
    assert ("draft" in page.get_text(), "Kept  words." in page.get_text()) == (False, True)
    assert [cell.get_text() for cell in page.select("td")] == ["x || y", "z | more"]


def outline(element):
    """Nested lists, with each item's own first word."""
    items = (item for each in element.find_all(["ul", "ol"], recursive=False) for item in each("li", recursive=False))
    return [(item.get_text().split()[0], *outline(item)) for item in items]


def test_a_list_has_the_shape_that_a_forge_gives_it(acme):
    cases = [
        ("- a\n  - b\n    - c\n  - d\n- e", [("a", ("b", ("c",)), ("d",)), ("e",)]),
        ("- a\n    - b\n        - c\n- e", [("a", ("b", ("c",))), ("e",)]),
        ("- a\n\n  More.\n  - b", [("a", ("b",))]),
        ("Words:\n- a\n- b", [("a",), ("b",)]),
        ("1. a\n\n   More.\n\n   - b\n2. c", [("a", ("b",)), ("c",)]),
        ("1. a\n   ```\n   - x\n   ```\n   - b\n2. c", [("a", ("b",)), ("c",)]),
        (
            "- a\n    - b\n      > class Store:\n      > --- `src/store.py`\n    - c\n- d",
            [("a", ("b",), ("c",)), ("d",)],
        ),
        ("- Later read-back: é\n  - b\n- c\n- d", [("Later", ("b",)), ("c",), ("d",)]),
    ]
    acme.write(
        {f"list{number}.md": f"## OBJ-{number}\n\nA value.\n\n{written}" for number, (written, _) in enumerate(cases)}
    )
    acme.build(strict=True)
    for number, (written, shape) in enumerate(cases):
        assert outline(acme.page(f"records/acme/list{number}").select_one(".epi")) == shape, written


def test_a_line_that_opens_with_a_number_sign_stays_prose(acme):
    acme.append("runtime.md", "It needs\n#[derive(Debug)] here.")
    acme.build()
    assert "It needs #[derive(Debug)] here." in text(acme, "acme/runtime")


def test_the_body_of_a_definition_is_read(acme):
    acme.configure(markdown_extensions=["def_list"])
    acme.append("runtime.md", "Term\n:   Meaning.\n\n    > invented\n    > --- `README.md`\n\n    [It](epistemic.md)")
    assert (acme.codes(), broken_links(acme.build())) == (["quote-not-found"], [])
    assert acme.page("records/acme/runtime").select_one("dd .epi-quote.epi-not-found")


@pytest.mark.parametrize(
    ("cell", "is_mismatch"),
    [("None.", False), ("None; it is plain retention", False), ("None observed, but expiry is unchecked", True)],
)
def test_none_with_a_remark(acme, cell, is_mismatch):
    acme.edit("epistemic.md", "Runs on a timer", cell)
    acme.edit("epistemic.md", "A read between sweeps", "None found; the timer was not read")
    acme.build()
    assert (acme.model()["ledger"][0]["mismatch"] is not None) == (cell in text(acme, "acme")) == is_mismatch
    assert "the timer was not read" in text(acme, "acme")


def test_what_the_site_excludes_is_not_published(acme, caplog):
    acme.write({"_old.md": "# Hushed", "wip.md": "# Hushed", "ARTIFACT.yaml": "members: {gone.md: {sha256: a}}"})
    acme.append("runtime.md", "[it](../../private.md)")
    write(acme.root, {"docs/private.md": "# Hushed"})
    (acme.root / "records").rename(acme.root / "docs/records")
    acme.configure({"records_dir": "docs/records"}, exclude_docs="_*.md\n*.yaml\nprivate.md", draft_docs="wip.md")
    assert [name for name, data in contents(acme.build()).items() if b"Hushed" in data] == []
    assert all(code in caplog.text for code in acme.codes())
    assert acme.codes() == ["missing-member", "broken-link"]


def test_emoji_fragments_comments_and_words_without_spaces(acme):
    acme.configure(markdown_extensions=["pymdownx.emoji"])
    acme.write({"a.png": b"png", "a.pdf": b"pdf"})
    acme.append("runtime.md", ":smile: ![a](a.png#only-dark) [b](a.pdf#page=3) これはEPI-CLM-freshを <!-- unsaid -->")
    site = acme.build(strict=True)
    words = acme.page("records/acme/runtime").find("a", string="b").parent
    assert (words.get_text()[0], words.img["src"]) == ("😄", "../a.png#only-dark")
    assert [link["href"] for link in words("a")] == ["../a.pdf#page=3", "../epi-clm-fresh/"]
    assert [name for name, data in contents(site).items() if b"unsaid" in data] == []


def test_with_allow_html_a_link_keeps_its_attributes(acme):
    acme.configure({"allow_html": True}, markdown_extensions=["attr_list"])
    acme.append("runtime.md", "[Go](epistemic.md){ .md-button }")
    acme.build(strict=True)
    assert acme.page("records/acme/runtime").select_one("a.md-button")["href"] == "../epistemic/"
