"""A saved HTML page as a source."""

import hashlib

import pytest

from mkdocs_epireport.evidence import capture
from tests.support import Site, contents, write

URL, SAVED = "https://example.org/paper", "/home/an-author/my papers/paper.html"
PAGE = """\
<!DOCTYPE html>
<html><head><meta name="description" content="It never forgets."><style>p { hidden: style }</style></head>
<body><section id="S3" data-id="S4" title='a > b id="S5"'><!-- <p id="S6">a comment -->
<p>The agent <em
  class="x">re</em>writes its own&nbsp;memory &amp; tools.</p><p>It never forgets.</p>
<p>With <math><mi>n</mi><annotation>\\nu</annotation></math> &lt; 3 runs.</p><a name=notes></a>
<script>document.write("<p>a script</p>")</script>
"""


@pytest.fixture
def paper(tmp_path):
    site = Site(tmp_path)
    source = f"{{kind: capture, identity: '{URL}', revision: v1, sha256: '{hashlib.sha256(PAGE.encode()).hexdigest()}', path: {SAVED}}}"
    write(tmp_path, {"saved": PAGE, "records/paper/index.md": f"---\nsource: {source}\n---\n"})
    site.configure({"mirrors": {URL: "saved"}})
    return site


def test_a_quotation_is_of_its_bytes_or_of_its_visible_text(paper):
    lines = {
        "The agent rewrites its own memory & tools.": [4, 4],
        "re</em>writes": [5, 5],
        "tools. It never forgets.": [4, 4],
        "It never forgets.": [4, 4],
        "With n < 3 runs.": [6, 6],
        "With n\\nu < 3": [6, 6],
        "The agent [...] & tools.": [4, 4],
        "The agent rewrites its memory": None,
        "3 runs. document.write": None,
    }
    write(paper.root, {"records/paper/a.md": "".join(f"> {text}\n> --- `{SAVED}`\n\n" for text in lines)})
    assert [each["lines"] for each in paper.model()["quotations"]] == list(lines.values())
    assert paper.findings()[0]["hint"].startswith("closest is line 4: The agent rewrites")


def saved_as(paper, data, quoted):
    index = (paper.root / "records/paper/index.md").read_text(encoding="utf-8")
    index = index.replace(hashlib.sha256(PAGE.encode()).hexdigest(), hashlib.sha256(data).hexdigest())
    write(paper.root, {"saved": data, "records/paper/index.md": f"{index}\n> {quoted}\n> --- `paper.html`\n"})


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", '<meta charset="ISO-8859-1">'),
        ("mac-roman", '<meta http-equiv="Content-Type" content="text/html; charset=macintosh">'),
        ("utf-16", ""),
        ("utf-8", "<meta charset=latin1>"),
    ],
)
def test_a_page_is_read_in_its_own_encoding_without_its_soft_hyphens(paper, encoding, header):
    saved_as(paper, f"<html>{header}<p>Un “<em>ca&shy;fé</em>” noir".encode(encoding), "Un “café” noir")
    assert [each["status"] for each in paper.model()["quotations"]] == ["verified"]


@pytest.mark.parametrize(
    ("data", "words"), [(b"%PDF-1.7\n\xff\0", "pdftotext"), (b"<html><meta charset=hex>caf\xe9", "closest is line 1")]
)
def test_a_capture_whose_text_cannot_be_read(paper, data, words):
    saved_as(paper, data, "café")
    assert words in paper.only_finding()


def test_a_fragment_is_an_anchor(paper):
    text = f"SRC-1 `paper.html#S3`, `{SAVED}#notes`, `paper.html`, `Agent.run`.\n\nSee {URL}#S3 and, in SRC-1, also `paper.html#S4`.\n\n"
    text += "SRC-1 `paper.html#S5`, `paper.html#S6`\n\n> its own\n> --- `paper.html#S3`\n\n> its own\n> --- `paper.html#S9`\n"
    write(paper.root, {"records/paper/a.md": text})
    model = paper.model()
    assert [each["url"] for each in (*model["anchors"], *model["quotations"]) if each["status"] == "verified"] == [
        f"{URL}#{fragment}" for fragment in ("S3", "notes", "S3", "S3")
    ]
    assert [(each["code"], "S3" in each["hint"]) for each in paper.findings()] == [("missing-symbol", True)] * 4


def test_the_site_shows_only_the_name_of_the_file(paper):
    text = f"## CLM-a\n\nAt SRC-1 `{SAVED}#S3`, `{SAVED}`.\n\n> its own\n> --- `{SAVED}`\n\n> not there\n> --- `C:\\Users\\an-author\\paper.html`\n\nSee CLM-a.\n"
    write(paper.root, {"records/paper/a.md": text})
    assert [name for name, data in contents(paper.build()).items() if b"an-author" in data] == []
    assert paper.page("records/paper/clm-a").select_one(f'a[href="{URL}#S3"]').get_text() == "paper.html#S3"


def test_quote_matches_visible_text_and_a_capture_is_not_searched(paper):
    block = paper.run("quote", "paper", f"{SAVED}#S3", "--match", "agent rewrites its").out
    assert block == "> agent rewrites its\n> --- `paper.html#S3`\n\n"
    write(paper.root, {"records/paper/a.md": "- Searched: `x`: no hits\n"})
    assert (paper.codes(), paper.run("search", "paper", "x").status) == (["uncheckable-evidence"], 2)


@pytest.mark.parametrize(
    "unit", ["<a ", "<a b='", "<!--", "<script>", "<annotation>", "&#1", "<", "<a\n>", "</", "<?", "<!["]
)
def test_a_page_that_is_cut_off_or_repeats_itself_is_read_to_its_end(unit):
    page = '<p id="x">Start</p>' + unit * 20_000 + "&#" + "1" * 5000
    read = capture.read_page(page)
    assert (read.visible_text.split()[0], read.ids) == ("Start", {"x"})


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<td>Recall 4</td><td>2%</td>", ["Recall 4 2%"]),
        ("<li>no<li>where<br>near", ["no where near"]),
        ("<select><option>1<option>2</select>", ["1 2"]),
        ("<b>un</b>safe", ["unsafe"]),
        ("a<!-- <script> -->b<script>'<!--'</script>c", ["abc"]),
        ("<p title='<!--'>a</p>-->", ["a -->"]),
        ("a<template>b<template>c</template>d</template>e", ["ae"]),
        ("a<![odd]>b&#10;c&amp", ["ab c&"]),
        ("a<i\n>b</i>\nc<style>\n</style>\nd\n<a", ["ab", "", "c", "", "d", ""]),
    ],
)
def test_the_visible_text_keeps_blocks_apart_and_has_the_lines_of_the_page(page, lines):
    assert [" ".join(line.split()) for line in capture.read_page(page).visible_text.splitlines()] == lines


def test_a_quotation_does_not_join_two_cells(paper):
    saved_as(paper, b"<html><table><tr><td>Recall 4</td><td>2%</td></tr></table>", "Recall 42%")
    assert paper.codes() == ["quote-not-found"]
