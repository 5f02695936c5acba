"""pyromark finds the structure and Python-Markdown prints it. They must see the same headings, quotations and tables."""

import markdown
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport.model.documents import Table
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, Vocabulary
from mkdocs_epireport.reading.document.reader import read_document
from tests.crawling import words_of
from tests.fuzz import exercise

EXTENSIONS = ["toc", "tables", "admonition", "footnotes", "pymdownx.superfences", "pymdownx.saneheaders"]
QUOTATION = "> quoted\n> --- `a.py`"
TABLE = "| a | b |\n|---|---|\n| c | d |"

titles = st.sampled_from(
    ["Plain", "Über  uns", "A *b* **c**", "`x_y` z", "[a](https://a.b) b", "Q&amp;A?", "1. a_b", "—"]
)
headings = st.builds("{} {}{}".format, st.sampled_from(["##", "###", "######"]), titles, st.sampled_from(["", " ##"]))
cells = st.sampled_from(["a", "*b* c", "`d`", "e \\| f", "`g|h`", "[i](https://a.b)", "&lt;"])
rows = st.lists(cells, min_size=2, max_size=2).map(" | ".join)
tables = st.builds(
    lambda edge, rule, body: "\n".join(f"{edge}{row}{edge}" for row in ("a | b", rule, *body)),
    st.sampled_from(["", "|"]),
    st.sampled_from(["---|---", ":-:|--:"]),
    st.lists(rows, min_size=1, max_size=3),
)
others = st.sampled_from(
    [
        "Underlined\n---",
        "Words.",
        "#12 is open",
        "> An aside.\n\nWords.",
        f"{QUOTATION}\n\nWords.",
        f"```\n## No heading\n\n{QUOTATION}\n\n{TABLE}\n```",
        "Words.\n\n    ## No heading\n    > quoted\n    > --- `a.py`",
        "- An item.\n\n    > quoted\n    > --- `a.py`\n\nWords.",
        "!!! note\n\n    ## Inside\n\n    | a | b |\n    |---|---|\n    | c | d |\n\nWords.",
    ]
)
# Blocks that stand apart, as a formatter leaves them.
documents = st.lists(headings | tables | others, max_size=8).map(lambda blocks: "\n\n".join(["Text.", *blocks]))
# Lines with nothing between them, on which the two parsers do differ. They still differ on a fence
# right below indented code, and on an unindented table right below `!!!`.
lines = [
    "",
    "",
    "Words.",
    "## Title",
    "Title",
    "---",
    "===",
    "- item",
    "> aside",
    "!!! note\n",
    QUOTATION,
    TABLE,
]
indented = st.builds(
    lambda n, text: " " * n + text.replace("\n", "\n" + " " * n),
    st.sampled_from([0, 0, 0, 2, 4]),
    st.sampled_from(lines),
)
crowded = st.lists(indented, max_size=7).map(lambda blocks: "\n".join(["Text.", "", *blocks]))


def as_read(text):
    document = read_document("any.md", text.encode(), Vocabulary(DEFAULT_KINDS))
    tables = [mark.item for mark in document.body.marks if isinstance(mark.item, Table)]
    return (
        [(heading.slug, " ".join(heading.text.plain.split())) for heading in document.headings],
        len(document.quotations),
        [[[cell.plain for cell in row.cells.values()] for row in table.rows] for table in tables],
    )


def as_printed(page):
    quotations = [block for block in page("blockquote") if "--- a.py" in words_of(block)] + page.select(".epi-quote")
    return (
        [(each.get("id"), " ".join(each.get_text().split())) for each in page.select("h1, h2, h3, h4, h5, h6")],
        len(quotations),
        [[[cell.get_text() for cell in row("td")] for row in table.select("tbody tr")] for table in page("table")],
    )


def our_page(text):
    page = BeautifulSoup(exercise(text.encode())["a/any.md"], "html.parser")
    if not page.h1.get("id"):  # made from the name of the file
        page.h1.decompose()
    return page


@settings(max_examples=50)
@given(documents)
def test_both_parsers_see_the_same_structure(text):
    by_mkdocs = BeautifulSoup(markdown.markdown(text, extensions=EXTENSIONS), "html.parser")
    assert as_read(text) == as_printed(by_mkdocs) == as_printed(our_page(text))


@settings(max_examples=80)
@given(crowded)
def test_where_they_differ_the_page_shows_what_was_read(text):
    assert as_printed(our_page(text)) == as_read(text)
