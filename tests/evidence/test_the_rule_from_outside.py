"""The rule, judged without the product's reader: by what other programs render, and by breaking real reports."""

import re

import markdown
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.conftest import PHANTOM, PHANTOM_CLONE, corpus_site
from tests.support import IDENTITY, Acme, git, write

RENDERERS = (
    MarkdownIt().enable("table").render,
    lambda text: markdown.markdown(text, extensions=["extra", "admonition", "pymdownx.details", "pymdownx.tabbed"]),
)
# What opens a block, and what each of its lines starts with.
HOLDERS = [
    ("", ""),
    ("", "   "),
    ("Words right above:\n", ""),
    ("## RTE-N\n", ""),
    ("## RTE-N\n\n- Evidence limits: these\n", "  "),
    ("- An item\n\n", "    "),
    ("1. An item\n", "   "),
    ("- An item\n  - in an item\n", "    "),
    ("!!! note\n", "    "),
    ('??? quote "Title"\n\n', "    "),
    ('=== "Tab"\n\n', "    "),
    ("Term\n: Its meaning\n\n", "    "),
    ("A note.[^N]\n\n[^N]: So:\n\n", "    "),
    ("> A remark\n>\n", "> "),
    ("<details>\n\n", ""),
    ("<div markdown>\n", ""),
    ("| A | B |\n|-|-|\n| a | b |\n", ""),
    ("Route ID: RTE-x\nFunction: retention\n", ""),
]
TEXTS = ["MARK", "a = 1\nMARK", "# MARK", "- MARK", "MARK\n\nb", "    MARK", "```\nMARK\n```", "<b>MARK</b>", "MARK  "]
JOINS = ["\n", "\n\n", " ", "\n\n\n", "\\\n", "<br>"]
DASHES = ["--- ", "— ", "-- ", "– ", "---", "—", "---\n", "&mdash; ", "―  ", "\\--- "]
CITED = ["`src/evict.py`", "`src/evict.py:4-5`", "SRC-1 `README.md`", "[`src/evict.py`](URL)", "``src/evict.py``"]
CITED += ["*`src/evict.py`*", "SRC-1 **README.md**", "<code>src/evict.py</code>", "(`README.md`)", "from `README.md`"]
ENDINGS = ["", "\n", " ", ".", " <!-- seen -->", "\n\n<!-- seen -->", "\nA remark.", "\n\nA remark.", " (abridged)"]
SEEN_ATTRIBUTION = re.compile(r"(?:--|[—–―])\s*(?:SRC-1 |from |\()?(?:src/evict\.py|README\.md)")


@st.composite
def quotations(draw):
    opening, indent = draw(st.sampled_from(HOLDERS))
    text = "".join(draw(st.sampled_from(choices)) for choices in (TEXTS, JOINS, DASHES, CITED, ENDINGS))
    sign = draw(st.sampled_from(["> ", ">"]))
    return opening + "".join(f"{indent}{sign}{line}\n" for line in text.split("\n"))


def taken_for_quotations(text):
    """The marks of the block quotes in which a reader sees an attribution."""
    pages = (BeautifulSoup(render(text), "html.parser") for render in RENDERERS)
    quoted = (quote.get_text() for page in pages for quote in page.select("blockquote"))
    return {mark for words in quoted if SEEN_ATTRIBUTION.search(words) for mark in re.findall(r"invented\d+", words)}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Acme(tmp_path_factory.mktemp("outside"))


@settings(max_examples=40)
@given(st.lists(quotations(), min_size=4, max_size=8))
def test_no_invented_quotation_that_a_reader_sees_passes(site, blocks):
    text, lines = "", {}
    for number, block in enumerate(blocks):
        first = text.count("\n") + 1
        block = block.replace("MARK", f"invented{number}").replace("-N", f"-{number}").replace("^N", f"^{number}")
        text += block.replace("URL", f"{IDENTITY}/blob/{site.pin}/src/evict.py") + "\nWords between.\n\n"
        lines[f"invented{number}"] = range(first, text.count("\n"))
    site.write({"report.md": text})
    codes = "quote-not-found", "bad-attribution", "unread-evidence", "unclosed-fence"
    reported = [finding for finding in site.findings(notices=True) if finding["code"] in codes]
    for mark in taken_for_quotations(text):
        assert any(finding["line"] in lines[mark] for finding in reported), blocks[int(mark.removeprefix("invented"))]


def with_broken_paths(text, files, part):
    """Break every eighth path that a sentence gives for SRC-1. Return the text, and the line of each such path."""
    lines, broken = text.split("\n"), []
    for number, line in enumerate(lines):
        sentences = [] if line.startswith(">") else re.finditer(r"(?:`[^`]*`|\.(?! )|[^.|`])+", line)
        ends = [
            sentence.start() + path.end(1)
            for sentence in sentences
            for path in re.finditer(r"`([\w/-]+/[\w-]+)(\.\w+)[:\d,-]*`", sentence[0])
            if "SRC-1" in sentence[0] and path[1] + path[2] in files
        ]
        for end in reversed(ends[part::8]):
            lines[number] = f"{lines[number][:end]}-lost{lines[number][end:]}"
            broken.append(number + 1)
    return "\n".join(lines), broken


@pytest.mark.skipif(not PHANTOM_CLONE, reason="name a clone of Phantom in EPIREPORT_PHANTOM_CLONE")
def test_each_broken_path_in_a_sentence_with_a_source_gives_one_finding(tmp_path):
    """The paths of one line are broken in different rounds, so that no finding can stand for another."""

    def found():
        return [(each["file"].rpartition("/")[2], each["line"], each["code"]) for each in site.findings()]

    site = corpus_site(tmp_path, PHANTOM)
    write(site.root, {f"records/{PHANTOM}/ARTIFACT.yaml": None})
    pin = site.model()["sources"][0]["revision"]
    files = set(git(PHANTOM_CLONE, "ls-tree", "-r", "--name-only", pin).splitlines())
    before, reports = found(), {file: file.read_text(encoding="utf-8") for file in site.root.glob("records/*/*.md")}
    for part in range(8):
        broken = []
        for report, sound in reports.items():
            text, lines = with_broken_paths(sound, files, part)
            report.write_text(text, encoding="utf-8")
            broken += [(report.name, line, "missing-path") for line in lines]
        assert broken
        assert sorted(found()) == sorted(broken + before), part
