"""Quotations that leave text out."""

import re
from itertools import combinations_with_replacement

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport.evidence.matching import MAX_GAPS, SourceText, find_with_gaps, why_not_found
from mkdocs_epireport.evidence.passages import passage_at
from mkdocs_epireport.model.results import Gap
from tests.support import EVICT, commit

FILES = {
    "twice.py": "open()\nread(1)\nclose()\nopen()\nread(22)\nclose()\n",
    "long.py": "first\n" + "x = 1\n" * 198 + "near\nfar\n",
    "literal.py": "a = [...] # all\na = 1 # all\n",
}


def quote(acme, *blocks):
    lines = ["".join(f"> {line}\n" for line in text.split("\n")) + f"> --- `{path}`\n" for text, path in blocks]
    acme.write({"z.md": "\n".join(lines)})


def test_the_pieces_occur_in_order_and_the_shortest_passage_is_unique(acme):
    acme.repin(FILES)
    cases = {
        ("def evict(self, now):\n[...]\n    return None", "src/evict.py"): [4, 8],
        ("```text\nimport time\n  […]\n[...]\ndef clear(self):\n```", "src/evict.py"): [1, 11],
        ("A read \\[...\\] stale entry.", "README.md"): [3, 3],
        ("[...] never returns […].", "README.md"): [3, 3],
        ("(self [...] return None", "src/evict.py"): [11, 13],
        ("(self [...] return None", "src/evict.py::evict"): [5, 8],
        ("open() [...] close()", "twice.py:4-6"): [4, 6],
        ("first [...] near", "long.py"): [1, 200],
        ("a = [...] # all", "literal.py"): [1, 1],
        ("open() [...] close()", "twice.py"): "write --- `twice.py:1-3` or --- `twice.py:4-6`",
        ("first [...] far", "long.py"): "within 200 lines",
        ("first [...] ear", "long.py"): "starts inside the word 'near', at line 200",
        ("near [...] first", "long.py"): "not in this order",
        ("import time [...] def clean(self):", "src/evict.py"): "is not there; closest is line 11",
        ("A read[...]entry.", "README.md"): "between spaces",
        ("import time\n# ...\ndef clear(self):", "src/evict.py"): "write [...] on a line",
        ("A read (…) stale entry.", "README.md"): "write [...] on a line",
        ("A read … fresh entry.", "README.md"): "closest",
        ("first [...] near", "long.py:1-9"): "outside those lines: write --- `long.py:1-200`",
        ("[...]", "README.md"): "some text",
    }
    quote(acme, *cases)
    hints = {finding["line"]: finding["hint"] for finding in acme.findings()}
    for quotation, expected in zip(acme.model()["quotations"][2:], cases.values(), strict=True):
        found = quotation["lines"] or hints[quotation["line"]]
        assert found == expected or expected in found, quotation["text"]


def test_pieces_that_are_everywhere_vouch_for_no_place(acme):
    acme.repin({"a.txt": "a b\n" * 300_000})
    quote(acme, ("a [...] b", "a.txt"))
    assert acme.codes() == ["quote-ambiguous"]


def test_the_page_shows_a_gap_with_its_size(acme):
    text = "def evict(self, now):\n    for key, [...] list(self.items.items()):\n    [...]\n    return None"
    quote(acme, (text, "src/evict.py"))
    acme.build()
    block = acme.page("records/acme/z").select_one(".epi-quote")
    assert [gap["title"] for gap in block.select(".epi-gap")] == ["2 words left out", "2 lines left out"]
    assert (block.pre.get_text(), [line["data-line"] for line in block.pre.select("[data-line]")]) == (
        text,
        ["4", "5", "8"],
    )


def test_drift_looks_at_the_pieces_and_not_at_the_gap(acme):
    quote(
        acme,
        ("import time\n[...]\ndef clear(self):", "src/evict.py"),
        ("import [...] if entry.expired(", "src/evict.py"),
    )
    commit(acme.source, {"src/evict.py": EVICT.replace("expired(now)", "expired(then)")})
    [found] = acme.run("drift", "--format", "json").json["analyses"]
    assert [each["state"] for each in found["quotations"][2:]] == ["unchanged", "changed"]


TEXT = SourceText(b"a b c\nd\n\ne f\ng h\n")


@pytest.mark.parametrize(
    ("quoted", "pieces", "gaps"),
    [
        ("a [...] c\nd", ((1, 1), (1, 2)), (Gap(0, 1),)),
        ("b c\n[...]\nf\ng", ((1, 1), (4, 5)), (Gap(2, 2),)),
        ("a\n[...]\nc\n[…]\nh", ((1, 1), (1, 1), (5, 5)), (Gap(0, 1), Gap(3, 4))),
        ("[...]\nd\n\ne\n[...]", ((2, 4),), (Gap(), Gap())),
        ("c\nd [...] e", ((1, 2), (4, 4)), (Gap(1, 0),)),
    ],
)
def test_the_lines_of_the_pieces_and_the_sizes_of_the_gaps(quoted, pieces, gaps):
    [place] = find_with_gaps(TEXT, quoted, ())
    assert (place.pieces, passage_at(place, TEXT, "a.txt", shows_source=False).gaps) == (pieces, gaps)
    assert place.lines == (pieces[0][0], pieces[-1][1])


def test_two_pieces_never_share_text():
    assert find_with_gaps(TEXT, "a b [...] b c", ()) == []
    assert why_not_found(TEXT, "a b [...] b c", ()) == ("its pieces are there, but not in this order", None)
    assert why_not_found(TEXT, "a [...] h", [(1, 4)]) == ("the piece 'h' is not there", " h")
    assert (find_with_gaps(TEXT, "a b", ()), why_not_found(TEXT, "a z", ())) == ([], None)


def test_the_limit_of_gaps():
    words = [f"w{number}." for number in range(MAX_GAPS + 2)]
    text, most, more = SourceText(" ".join(words).encode()), " [...] ".join(words[1:]), " [...] ".join(words)
    assert [len(find_with_gaps(text, quoted, ())) for quoted in (most, more)] == [1, 0]
    assert [f"at most {MAX_GAPS}" in why_not_found(text, quoted, ())[0] for quoted in (f"{most}x", more)] == [
        False,
        True,
    ]


@settings(max_examples=150, derandomize=True)
@given(st.text("ab \n", max_size=18), st.lists(st.sampled_from(["a", "b", "ab", "aa"]), min_size=2, max_size=3))
def test_the_passages_are_those_of_the_fewest_lines(text, pieces):
    lines, pattern = text.split("\n"), re.compile(".*".join(rf"\b{piece}\b" for piece in pieces))
    holding = [
        (first, last)
        for first, last in combinations_with_replacement(range(1, len(lines) + 1), 2)
        if pattern.search(" ".join(lines[first - 1 : last]))
    ]
    fewest = min((last - first for first, last in holding), default=None)
    found = find_with_gaps(SourceText(text.encode()), " [...] ".join(pieces), ())
    assert {place.lines for place in found} == {(first, last) for first, last in holding if last - first == fewest}
