"""An ordinary MkDocs site with no records, whose pages `check_pages` lists."""

import json
import re

import pytest

from tests.crawling import broken_links
from tests.git_server import GitServer, publish
from tests.recipes import manual, recipe
from tests.serving import served
from tests.support import EVICT, IDENTITY, QUOTATION, Site, commit, contents, git, make_source, write

PAGE = "docs/design/note.md"
QUOTED = "> if entry.expired(now):\n>     del self.items[key]\n> --- {blob}/src/evict.py\n"
DECLARED = f"---\nsource:\n  identity: {IDENTITY}\n  revision: {{pin}}\n---\n"


class Notes(Site):
    def __init__(self, folder):
        super().__init__(folder / "site")
        self.source = folder / "source"
        self.pin = make_source(self.source)
        self.configure({"check_pages": ["docs/**/*.md"], "mirrors": {IDENTITY: str(self.source)}})

    def write(self, text, file=PAGE):
        for name, value in {"blob": f"{IDENTITY}/blob/{self.pin}", "home": IDENTITY, "pin": self.pin}.items():
            text = text.replace(f"{{{name}}}", value)
        write(self.root, {file: text})

    def counts(self):
        summary = self.run("check", "--format", "json").json["summary"]
        return [f"{summary[f'{kind}_verified']}/{summary[kind]}" for kind in ("anchors", "quotations")]

    def shown(self):
        self.build()
        return self.page("design/note").select_one("article")


@pytest.fixture
def notes(tmp_path):
    return Notes(tmp_path)


def test_a_site_needs_no_records(notes):
    notes.write(f"# Note\n\nSee [the sweep]({{blob}}/src/evict.py#L4-L8).\n\n{QUOTED}")
    line = "2 pages, 1 of 1 quotation and 1 of 1 anchor verified: 0 errors, 0 warnings\n"
    assert notes.run("check", "--strict") == (0, line, "")
    assert notes.run("check", "--format", "json").json["summary"]["pages"] == 2
    model = notes.run("export", "json").json
    assert (model["analyses"], [page["file"] for page in model["pages"]]) == ([], [PAGE, "docs/index.md"])
    assert [each["lines"] for key in ("anchors", "quotations") for each in model["pages"][0][key]] == [[4, 8], [6, 7]]
    assert json.loads((notes.build(strict=True) / "records/index.json").read_text()) == model
    assert "records" not in str(notes.page("").select_one(".md-nav--primary")).lower()


def test_a_site_with_no_records_gets_no_pages_for_them(notes):
    notes.configure({"full_text": "pagefind"}, site_url="https://example.org/")
    notes.write(f"# Note\n\n{QUOTED}\n[The sweep]({{blob}}/src/evict.py#L4)\n\n```\ndef evict(self, now):\n```\n")
    site = notes.build(strict=True)
    assert {name.partition("/")[0] for name in contents(site / "records")} == {"epireport-assets", "index.json"}
    assert notes.page("design/note").select_one(".epi-verdict").text == "verified"
    assert broken_links(site) == []
    for listing in ("sitemap.xml", "search/search_index.json", "records/epireport-assets/lookup.js"):
        assert not re.search("records/|epireport-search", (site / listing).read_text()), listing
    assert notes.run("export", "markdown", "docs/records").status == 0
    assert not list(notes.root.glob("docs/records/**/*.md"))


def test_a_link_to_the_list_of_analyses_is_reported_while_there_is_none(notes, caplog):
    notes.write("[All analyses](../records/index.md)\n")
    notes.build()
    assert "'records/index.md' is not found" in caplog.text


@pytest.mark.parametrize(("file", "number"), [("pages.md", 0), ("pages.md", 1), ("../README.md", 0)])
def test_the_examples_of_the_manual(notes, file, number):
    example = re.findall(r"```markdown\n([^`]*~~~\n)```", manual(file))[number]
    notes.write(re.sub("[0-9a-f]{40}", notes.pin, example))
    notes.configure(recipe("pages.md", "plugins:")["plugins"][1]["epireport"])
    notes.write("", "README.md")
    assert f"\n{notes.run('check').out}" in manual("pages.md")


PLACES = [
    "[a](URL)",
    "<URL>",
    "See URL.",
    "`URL`",
    '[a](URL "Its title")',
    "[a][name]\n\n[name]: URL",
    "## On [a](URL)",
    "| Head |\n|---|\n| [a](URL) |",
    "!!! note\n\n    [a](URL)",
    '=== "Tab"\n\n    [a](URL)',
    "Text[^1]\n\n[^1]: [a](URL)",
    'Text <a href="URL">a</a>',
    '<a class="own" href="URL">a</a>',
    "<div markdown>\n\n[a](URL)\n\n</div>",
    "- one\n    - [a](URL)",
]


def test_a_permalink_is_checked_and_marked_wherever_it_stands(notes):
    notes.configure(markdown_extensions=["admonition", "footnotes", "md_in_html", "pymdownx.tabbed"])
    for number, place in enumerate(PLACES):
        for name in ("src/evict.py", "src/gone.py"):
            notes.write(place.replace("URL", f"{{blob}}/{name}"), f"docs/{number}/{name}.md")
    assert notes.counts()[0] == f"{len(PLACES)}/{2 * len(PLACES)}"
    notes.build()
    for number, place in enumerate(PLACES):
        sound, broken = (notes.page(f"{number}/src/{name}.py").select_one("article") for name in ("evict", "gone"))
        assert len(sound.select(".epi-path.epi-verified")) == 1, place
        assert sound.select_one(f'a[href$="{notes.pin}/src/evict.py"]'), place
        assert [tag.text for tag in broken.select(".epi-flaw .epi-tag")] == ["missing-path"], place


@pytest.mark.parametrize(
    ("text", "codes", "counts"),
    [
        ("[a]({home}/tree/{pin}/src) [b]({home}/tree/{pin}) [c]({home}/tree/{pin}/src/)", [], ["3/3", "0/0"]),
        ("[a]({home}/tree/{pin}/lib)", ["missing-path"], ["0/1", "0/0"]),
        ("[a]({blob}/src/evict.py#L90)", ["bad-range"], ["0/1", "0/0"]),
        ("[a]({blob}/README.md?plain=1#L3) [b]({blob}/README.md#cache)", [], ["2/2", "0/0"]),
        ("[a]({home}/blob/main/src/gone.py) [b]({home}/tree/v1.0/src)", ["unpinned-link"] * 2, ["0/0", "0/0"]),
        ("[a]({home}/commit/{pin}) {home}/issues/1 https://example.com/src/a/b.html [c](gone.md)", [], ["0/0", "0/0"]),
        (
            "{home}/blame/{pin}/src/evict.py#L4 https://raw.githubusercontent.com/acme/cache/{pin}/README.md",
            [],
            ["2/2", "0/0"],
        ),
        ("[a]({home}/tree/{pin}/src#usage) [b]({home}/tree/{pin}#readme)", ["unread-evidence"], ["1/2", "0/0"]),
        ("[a]({home}/edit/{pin}/src/evict.py)", ["unread-evidence"], ["0/0", "0/0"]),
        ("[a](https://gitlab.com/a/b/-/blame/{pin}/src/c/d.py)", ["source-unavailable"], ["0/1", "0/0"]),
        ("https://gist.github.com/a/1/raw/{pin}/x.py https://example.com/a/raw/b/c.png", [], ["0/0", "0/0"]),
        ("> made_up()\n> Source: {blob}/src/evict.py", ["unread-evidence"], ["1/1", "0/0"]),
        ("```\n{blob}/gone.py\n```\n\n<!-- {blob}/gone.py -->", [], ["0/0", "0/0"]),
        (f"[a]({{home}}/blob/{'f' * 40}/a) [b]({{home}}/blob/{'f' * 40}/b)", ["source-unavailable"], ["0/2", "0/0"]),
        ("[a](https://gitlab.com/a/b/c/-/blob/{pin}/x.py)", ["source-unavailable"], ["0/1", "0/0"]),
        (QUOTED.replace("now", "then"), ["quote-not-found"], ["0/0", "0/1"]),
        (QUOTED.replace("{blob}", "{home}/blob/main"), ["unpinned-link"], ["0/0", "0/0"]),
        (QUOTATION, ["unread-evidence"], ["0/0", "0/0"]),
        ("> Less is more.\n> --- Mies van der Rohe", [], ["0/0", "0/0"]),
        ("---\nsource: The Times\nid: intro\nstatus: new\n---\n## RTE-1\n\nRTE-2, `src/gone.py`", [], ["0/0", "0/0"]),
        (f"{DECLARED}SRC-1 `src/store.py:2`, [a]({{blob}}/src/)\n\n{QUOTATION}", [], ["2/2", "1/1"]),
        (f"{DECLARED}SRC-1 `src/gone.py`. Elsewhere, `src/other.py`.", ["missing-path"], ["0/1", "0/0"]),
        (f"{DECLARED}SRC-2 `src/evict.py`", ["unread-evidence"], ["0/0", "0/0"]),
        (DECLARED.replace("{pin}", "main") + QUOTATION, ["bad-pin"], ["0/0", "0/1"]),
        (f"\ufeff{DECLARED}{QUOTATION}".replace("\n", "\r\n"), [], ["0/0", "1/1"]),
    ],
)
def test_what_counts_as_evidence(notes, text, codes, counts):
    notes.write(text)
    assert (notes.codes(notices=True), notes.counts()) == (codes, counts)


def test_a_bare_url_with_underscores_is_marked_whole(notes):
    notes.pin = commit(notes.source, {"pkg/__init__.py": "A = 1\n"})
    notes.write("See {blob}/pkg/__init__.py#L1, {blob}/pkg/ and {blob}/pkg/__gone__.py.")
    page, folder = notes.shown(), f"{IDENTITY}/blob/{notes.pin}/pkg/"
    assert [link.text for link in page.select("a.epi-verified")] == [f"{folder}__init__.py#L1", folder]
    assert page.select_one(".epi-flaw").text == f"{folder}__gone__.pymissing-path"


def test_a_link_that_is_not_at_a_full_commit_is_marked(notes):
    notes.write(f"[lost]({{home}}/blob/{notes.pin[1:]}/README.md) and [branch]({{home}}/blob/main/README.md)")
    assert [mark.a.text for mark in notes.shown().select(".epi-flaw")] == ["lost"]
    with served(notes.root) as site:
        assert site.get("design/note/").count('<span class="epi-tag">unpinned-link</span>') == 2


@pytest.mark.parametrize("home", [IDENTITY, "https://git.example/acme/cache"])
@pytest.mark.parametrize(("quoted", "lines"), [("return None", ""), ("import time", "#L4")])
def test_the_attribution_of_a_hint_verifies(notes, home, quoted, lines):
    notes.configure({"mirrors": {home: str(notes.source)}})
    notes.write(f"> {quoted}\n> --- {home}/blob/{{pin}}/src/evict.py{lines}\n")
    advised = re.search(r"--- \S+", notes.only_finding())[0]
    notes.write(f"> {quoted}\n> {advised}\n")
    assert (notes.codes(notices=True), notes.counts()) == ([], ["0/0", "1/1"])


def test_each_link_is_checked_at_its_own_commit(notes):
    later = commit(notes.source, {"src/evict.py": None, "new.py": "new\n"})
    links = [f"{{home}}/blob/{pin}/{name}" for pin in (notes.pin, later) for name in ("src/evict.py", "new.py")]
    notes.write("\n\n".join(links))
    assert [(finding["code"], finding["line"]) for finding in notes.findings()] == [("missing-path", n) for n in (3, 5)]


@pytest.mark.parametrize(
    ("globs", "files"),
    [
        (["docs/*.md"], ["docs/index.md"]),
        (["./docs/design", "*.md"], ["README.md", PAGE]),
        ("docs\\**.md", [PAGE, "docs/index.md"]),
        (["kb/*/[ab].md", "kb/**/a.md"], ["kb/x/a.md", "kb/x/y/a.md"]),
        (["../beside.md"], ["../beside.md"]),
    ],
)
def test_the_globs(notes, globs, files):
    for file in (PAGE, "README.md", "kb/x/a.md", "kb/x/y/a.md", "../beside.md"):
        notes.write(QUOTED, file)
    notes.configure({"check_pages": globs})
    assert [page["file"] for page in notes.run("export", "json").json["pages"]] == files


@pytest.mark.parametrize("glob", ["design/*.md", "/etc/*.md", 3])
def test_a_glob_that_matches_nothing_stops_every_command(notes, glob):
    notes.configure({"check_pages": ["docs/*.md", glob]})
    commit(notes.root)
    for command in (["check"], ["drift"], ["diff", "HEAD"], ["export", "json"]):
        run = notes.run(*command)
        assert (run.status, f"check_pages: '{glob}'" in run.err) == (2, True), command


def test_a_path_limits_the_check_to_its_pages(notes):
    notes.write(QUOTED.replace("now", "then"))
    assert [notes.run("check", path).status for path in ("docs/index.md", PAGE, "docs", "mkdocs.yml")] == [0, 1, 1, 2]


def test_the_rest_of_the_page_is_mkdocs_own(notes):
    extensions = ["admonition", "attr_list", {"pymdownx.snippets": {"base_path": str(notes.root)}}]
    notes.configure(markdown_extensions=extensions)
    write(notes.root, {"part.txt": "Included words."})
    indented = "".join(f"    {line}\n" for line in QUOTATION.replace("now", "then").splitlines())
    notes.write(
        f'{DECLARED}\n# Note\n\n--8<-- "part.txt"\n\n## SRC-1 `src/gone.py`\n\n<kbd>K</kbd> SRC-1 `src/store.py:2`\n\n'
        f"[Go]({{blob}}/README.md){{.md-button}} [home](../index.md)\nAbove.\n{QUOTATION}\n!!! note\n\n{indented}\n"
        "- Searched: `time`: 1 hit\n\n> A saying.\n"
    )
    page = notes.shown()
    assert "Included words." in page.text
    assert page.h2["id"] == "src-1-srcgonepy"
    assert page.h2.select_one(".epi-tag").text == "missing-path"
    assert page.kbd.find_next("a", class_="epi-verified")["href"] == f"{IDENTITY}/blob/{notes.pin}/src/store.py#L2"
    assert page.select_one(".epi-verified > a.md-button").find_next("a")["href"] == "../../"
    assert "del self.items[key]" in page.select_one("article > .epi > .epi-quote.epi-verified pre").text
    assert page.select_one(".admonition .epi-quote.epi-not-found")
    assert page.select_one("li .epi-search.epi-verified .epi-hits").text.split() == ["src/evict.py:1"]
    assert page.blockquote.text.strip() == "A saying."
    assert "wbr" not in str(page)


def test_a_verdict_links_to_the_legend_where_there_are_records(notes):
    notes.write(QUOTED)
    notes.write("# Loose\n", "records/loose.md")
    legend = notes.shown().select_one("a.epi-verdict")["href"].partition("#")[0]
    assert (notes.root / "site/design/note" / legend / "index.html").is_file()


def test_text_that_another_plugin_has_changed_is_not_shown_as_verified(notes):
    hook = "def on_page_markdown(markdown, **_):\n    return 'New\\n\\n' + markdown.replace('del ', 'keep ')\n"
    write(notes.root, {"hook.py": hook})
    notes.configure(hooks=["hook.py"])
    notes.write(f"{QUOTED}\n> import time\n> --- {{blob}}/src/evict.py\n".replace("\n\n", "\n\nAnd:\n\n"))
    page = notes.shown()
    assert [quote.pre.text.strip() for quote in page.select(".epi-quote")] == ["import time"]
    assert "keep self.items" in page.blockquote.text


def test_a_build_logs_the_faults_of_any_listed_page(notes, caplog):
    notes.configure({"check_pages": ["README.md"]})
    notes.write("[a]({blob}/gone.py)", "README.md")
    notes.build()
    assert "README.md:1:1: error[missing-path]" in caplog.text


def test_a_page_of_the_records_tree_is_checked_once_it_is_listed(acme):
    write(acme.root, {"records/about.md": QUOTED.format(blob=f"{IDENTITY}/blob/{acme.pin}")})
    assert acme.codes(notices=True) == ["unread-evidence"]
    acme.configure({"check_pages": ["records/**/*.md"]})
    assert acme.codes(notices=True) == []
    assert acme.run("check").out.startswith("1 analysis, 3 records, 1 page, 3 of 3 quotations")
    acme.build(strict=True)
    assert acme.page("records/about").select_one(".epi-quote.epi-verified")


def test_drift_says_what_went_stale(notes):
    notes.write(f"[a]({{blob}}/src/store.py) [b]({{blob}}/src/evict.py#L1)\n\n{QUOTED}")
    assert notes.run("drift").status == 0
    commit(notes.source, {"src/store.py": None, "src/evict.py": "\n" + EVICT.replace("expired", "old")})
    run = notes.run("drift", PAGE, "--format", "json")
    [page] = run.json["analyses"]
    states = [each["state"] for each in (*page["anchors"], *page["quotations"])]
    assert (run.status, page["name"], states) == (1, PAGE, ["gone", "moved", "changed"])
    assert "no source is declared" not in notes.run("drift").out
    assert notes.run("drift", PAGE, "--to", notes.pin).status == 0


def test_diff_reports_only_the_new_errors_of_a_page(notes):
    notes.configure({"check_pages": ["docs/**/*.md", "kb/*.md"]})
    notes.write("[a]({blob}/old.py)")
    notes.write("[a]({blob}/mended.py)", "kb/a.md")
    commit(notes.root)
    git(notes.root, "mv", PAGE, "docs/moved.md")
    assert notes.run("diff", "HEAD").status == 0
    notes.write("[a]({blob}/new.py)", "kb/a.md")
    commit(notes.root)
    for revisions in (["HEAD~"], ["HEAD~", "HEAD"]):
        run = notes.run("diff", *revisions, "--format", "json")
        [new], [fixed] = run.json["new_findings"], run.json["fixed_findings"]
        assert (run.status, "new.py" in new["message"], "mended.py" in fixed["message"]) == (1, True, True)
    notes.configure({"check_pages": ["docs/**/*.md"]})
    changes = notes.run("diff", "HEAD", "--format", "json").json
    assert ([risk["kind"] for risk in changes["risks"]], changes["fixed_findings"]) == (["checks-relaxed"], [])


def test_a_served_page_does_not_wait_for_its_source(acme, tmp_path, monkeypatch):
    (tmp_path / "server").mkdir()
    server = GitServer(tmp_path / "server")
    monkeypatch.setenv("GIT_SSL_CAINFO", str(server.certificate))
    publish(acme, server)
    server.mode = "stall"
    text = QUOTED.format(blob=f"{acme.url}/blob/{acme.pin}")
    write(acme.root, {PAGE: text, "README.md": ""})
    acme.configure({"check_pages": [PAGE, "README.md"], "records_dir": "none", "fetch_timeout": 4})
    try:
        with served(acme.root) as site:
            assert "being fetched" in site.get("design/note/")
            server.mode = "smart"
            site.wait_for("design/note/", "epi-quote epi-verified")
            write(acme.root, {"README.md": text.replace("now", "then")})
            site.wait_for_log("README.md:1:1: error[quote-not-found]")
            write(acme.root, {PAGE: text.replace("now", "then")})
            site.wait_for("design/note/", "epi-quote epi-not-found")
    finally:
        server.stop()
