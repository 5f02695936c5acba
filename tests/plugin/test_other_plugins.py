"""Real builds beside the plugins that the manual lists. Each runs in its own process, since some patch MkDocs."""

import json

import pytest
import yaml

from tests.crawling import LEGEND, broken_links, nav, pages_of, quoted
from tests.support import CLAIM_FILE, commit, git, run_mkdocs, write

ROUTE = "records/acme/rt-rte-evict"
QUOTED = "        if entry.expired(now):\n            del self.items[key]"
REPO = "https://forge.example/acme/manual"


def build(acme, *plugins, **config):
    """`"epireport"` among the plugins gives its place. The build is strict, and has no link that leads nowhere."""
    listed = [{"epireport": acme.options} if each == "epireport" else each for each in plugins]
    write(acme.root, {"mkdocs.yml": yaml.safe_dump(acme.config | config | {"plugins": ["search", *listed]})})
    run = run_mkdocs(acme.root, "build", "--strict")
    assert run.status == 0, run.err
    return acme.root / "site"


def assert_whole(acme, site):
    assert broken_links(site) == []
    assert quoted(acme.page(ROUTE)) == [QUOTED]
    assert searched(site).count(f"{ROUTE}/") == 1


def searched(site):
    return [entry["location"] for entry in json.loads((site / "search/search_index.json").read_bytes())["docs"]]


@pytest.fixture(autouse=True)
def _links_both_ways(acme):
    write(
        acme.root, {"docs/index.md": "# Home\n\n[out](../records/acme/runtime.md#rt-rte-evict)\n", "docs/a.png": "png"}
    )
    acme.append("runtime.md", "[back](../../docs/index.md#home) ![a](../../docs/a.png)")


@pytest.mark.parametrize("allow_html", [False, True])
def test_mkdocstrings_autorefs_and_typeset(acme, allow_html):
    acme.options["allow_html"] = allow_html
    write(acme.root, {"lib/cache.py": 'def evict():\n    """Drops old entries."""\n'})
    write(acme.root, {"docs/api.md": "# API\n\n::: cache.evict\n\n[The route][RT-RTE-evict] and [home][home]"})
    acme.append("runtime.md", "## The `sweep` *timer*" + "\n\n::: cache.evict" * (not allow_html))
    mkdocstrings = {"mkdocstrings": {"handlers": {"python": {"paths": ["lib"]}}}}
    site = build(acme, "autorefs", mkdocstrings, "epireport", "typeset")
    assert_whole(acme, site)
    assert "Drops old entries" in acme.page("api").get_text()
    assert acme.page("api").find("a", string="The route")["href"].startswith(f"../{ROUTE}/")
    report = acme.page("records/acme/runtime")
    assert "Drops old entries" not in report.get_text()
    assert report.select_one(".md-nav--secondary code").get_text() == "sweep"
    assert report.select(".md-nav--secondary a a") == []


@pytest.mark.parametrize(
    ("structure", "files"),
    [
        ("suffix", {"docs/index.fr.md": "# Home\n\n[out](../records/acme/runtime.md)"}),
        (
            "folder",
            {f"docs/{each}/index.md": "# Home\n\n[out](../../records/acme/runtime.md)" for each in ("en", "fr")},
        ),
    ],
)
def test_static_i18n_gives_each_language_the_records(acme, structure, files):
    write(acme.root, files)
    if structure == "folder":
        write(acme.root, {"docs/index.md": None})
        acme.edit("runtime.md", "docs/index.md", "docs/en/index.md")
    acme.write({"data.csv": "a,b"})
    acme.append("runtime.md", "[data](data.csv)")
    languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]
    i18n = {"i18n": {"docs_structure": structure, "languages": languages}}
    site = build(acme, "epireport", i18n, site_url="https://example.org/under/a/path/")
    assert_whole(acme, site)
    french = acme.page(f"fr/{ROUTE}")
    assert (french.html["lang"], acme.page(ROUTE).html["lang"], quoted(french)) == ("fr", "en", [QUOTED])
    assert french.select_one("a[hreflang=en]")["href"] == f"../../../../{ROUTE}/"
    assert acme.page("fr").find("a", string="out")["href"] == "records/acme/runtime/"
    assert acme.page("fr/records/acme/runtime").find("a", string="back")["href"] == "../../../#home"
    assert "All analyses" in nav(acme, "fr")
    assert f"path/fr/{ROUTE}/" in (site / "sitemap.xml").read_text()


def test_monorepo(acme):
    part = {"mkdocs.yml": "site_name: part\nnav: [index.md]", "docs/index.md": "[in](../../records/acme/runtime.md)"}
    write(acme.root / "part", part)
    entries = ["index.md", {"Part": "!include ./part/mkdocs.yml"}, "records/"]
    site = build(acme, "monorepo", "epireport", nav=entries, repo_url=REPO, edit_uri="edit/main/docs/")
    assert_whole(acme, site)
    assert acme.page("").find("a", string="out")["href"] == f"{ROUTE}/"
    assert acme.page("part").find("a", string="in")["href"] == "../records/acme/runtime/"
    assert acme.page("records/acme/runtime").find("a", string="back")["href"] == "../../../#home"
    assert acme.page(ROUTE).find("a", string="Edit")["href"] == f"{REPO}/edit/main/records/acme/runtime.md"


@pytest.mark.parametrize("others", [0, 20])
def test_print_site_has_the_reports(acme, others):
    for number in range(others):
        acme.add_analysis(f"a{number}")
    build(acme, "epireport", "print-site")
    assert quoted(acme.page("print_page")).count(QUOTED) == 1 + others


def test_git_revision_date_is_that_of_the_records_file(acme, monkeypatch):
    for date in ("2020-02-03", "2021-04-05"):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{date}T12:00:00Z")
        acme.append(CLAIM_FILE, "More.")
        commit(acme.root)
    assert git(acme.root, "status", "--porcelain") == ""
    build(acme, {"git-revision-date-localized": {"type": "iso_date"}}, "epireport")
    dates = [
        acme.page(url).select_one(".md-source-file").get_text().split() for url in (ROUTE, "records/acme/epi-clm-fresh")
    ]
    assert dates == [["2020-02-03"], ["2021-04-05"]]


def test_macros_and_snippets_run_no_record_text(acme):
    write(acme.root, {"docs/sum.md": "{{ 6 * 7 }} [[ 6 * 8 ]]", "secret.txt": "TOP-SECRET"})
    acme.edit(CLAIM_FILE, "Never stale", "'{{ 11 * 101 }} [[ 11 * 101 ]]'")
    acme.append(CLAIM_FILE, '{{ 11 * 101 }} [[ 11 * 101 ]] {% include "sum.md" %}\n\n--8<-- "secret.txt"')
    brackets = {"j2_variable_start_string": "[[", "j2_variable_end_string": "]]"}
    for options, result in (({}, "42"), (brackets, "48")):
        site = build(acme, {"macros": options}, "epireport", markdown_extensions=["pymdownx.snippets"])
        assert result in acme.page("sum").article.get_text()
        texts = [page.get_text() for page in pages_of(site).values()]
        assert [text for text in texts if "1111" in text or "TOP-SECRET" in text] == []
        assert "{{ 11 * 101 }}" in acme.page("records/acme/epi-clm-fresh").select_one(".epi").get_text()


def test_minify_redirects_and_tags_in_a_group(acme):
    redirects = {"redirects": {"redirect_maps": {"old.md": f"{ROUTE}.md"}}}
    group = {"group": {"enabled": True, "plugins": [redirects, {"epireport": acme.options}, "tags"]}}
    site = build(acme, group, {"minify": {"minify_html": True}})
    assert_whole(acme, site)
    assert f"url=../{ROUTE}/" in (site / "old/index.html").read_text()
    assert "class=epi " in (site / ROUTE / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("summary", "shown"),
    [
        (None, ["Home", "Made", "All analyses", "Summary", "Epistemic report", "Runtime", LEGEND]),
        (
            "* [Audits](records/)\n* [Start](index.md)\n* [Sweep](records/acme/rt-rte-evict.md)\n* Guide\n    * made/*",
            ["All analyses", "Summary", "Epistemic report", "Runtime", LEGEND, "Start", "Sweep", "Guide"],
        ),
    ],
)
def test_gen_files_literate_nav_and_section_index(acme, summary, shown):
    script = 'import mkdocs_gen_files\nwith mkdocs_gen_files.open("made/index.md", "w") as file:\n'
    script += '    file.write("# Made\\n[it](../records/acme/runtime.md)")\n'
    write(acme.root, {"gen.py": script} | ({"docs/SUMMARY.md": summary} if summary else {}))
    site = build(acme, "epireport", {"gen-files": {"scripts": ["gen.py"]}}, "literate-nav", "section-index")
    assert_whole(acme, site)
    assert acme.page("made").find("a", string="it")["href"] == "../records/acme/runtime/"
    assert nav(acme) == shown


@pytest.mark.parametrize("own", [None, "nav:\n  - records\n  - index.md\n"])
def test_awesome_nav(acme, own):
    acme.plugins.append("awesome-nav")
    acme.configure()
    write(acme.root, {"docs/.nav.yml": own} if own else {})
    assert broken_links(acme.build(strict=True)) == []
    assert sorted(nav(acme, "")) == ["All analyses", "Epistemic report", "Home", LEGEND, "Runtime", "Summary"]


def test_beside_materials_tags_and_offline_plugins(acme):
    acme.plugins += ["tags", "offline"]
    acme.configure()
    acme.edit(CLAIM_FILE, "label:", "tags: [a]\ntemplate: none.html\nhide: 3\nlabel:")
    site = acme.build(strict=True)
    assert broken_links(site) == []
    assert "records/acme/rt-rte-evict.html" in (site / "search/search_index.js").read_text()


def test_links_to_and_from_a_blog(acme):
    acme.plugins.append("blog")
    acme.configure()
    post = "---\ndate: 2024-01-01\n---\n# News\n\n[It](../../../records/acme/runtime.md)\n"
    write(acme.root, {"docs/blog/index.md": "# Blog", "docs/blog/posts/first.md": post})
    acme.append("runtime.md", "[The post](../../docs/blog/posts/first.md#news)")
    assert broken_links(acme.build(strict=True)) == []
    assert acme.page("records/acme/runtime").find("a", string="The post")["href"].endswith("/2024/01/01/news/#news")


def test_a_link_to_a_draft_post_is_reported(acme, caplog):
    acme.plugins.append("blog")
    acme.configure()
    write(
        acme.root,
        {"docs/blog/index.md": "# Blog", "docs/blog/posts/a.md": "---\ndate: 2024-01-01\ndraft: true\n---\n# A"},
    )
    acme.append("runtime.md", "[The post](../../docs/blog/posts/a.md)")
    assert broken_links(acme.build()) == []
    assert "error[broken-link] a link leads to docs/blog/posts/a.md, which is not published" in caplog.text


HOOK = """
def on_page_markdown(markdown, page, **_):
    return "**Before**\\n\\n" + markdown if "obj-entry" in page.url else markdown

def on_page_content(html, page, **_):
    headings = ",".join(child.id for item in page.toc for child in item.children)
    return html.replace("timer", "clock") + f"<p id=seen>{headings}</p>"

def on_page_context(context, page, config, **_):
    config.copyright = f"{'clock' in page.content} {page.file.abs_src_path}"

def on_post_page(output, page, **_):
    return output + f"<i id=last>{len(page.content) > 500}</i>"
"""


def test_a_hook_sees_and_changes_whole_pages(acme):
    write(acme.root, {"hook.py": HOOK})
    build(acme, "epireport", hooks=["hook.py"])
    route = acme.page(ROUTE)
    assert "on a clock" in route.get_text()
    assert route.select_one(".md-copyright__highlight").get_text().split() == ["True", str(acme.folder / "runtime.md")]
    assert route.select_one("#last").get_text() == "True"
    assert acme.page("records/acme/runtime").select_one("#seen").get_text() == "records"
    entry = acme.page("records/acme/rt-obj-entry").article
    assert (entry.strong.get_text(), "A value with its age" in entry.get_text()) == ("Before", True)
