"""Marking the differences between two pieces of HTML."""

import random
import re

import pytest
from bs4 import BeautifulSoup

from mkdocs_epireport.review.html_marking import marked, marked_apart

BLOCK = {"ins": "epi-added", "del": "epi-removed"}


def fields(**values):
    rows = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in values.items())
    return f'<dl class="epi-fields">{rows}</dl>'


def quotation(text, status="verified", place="a.py:1"):
    caption = f'<div class="epi-caption"><a class="epi-source">{place}</a></div>'
    return f'<div class="epi-quote epi-{status}">{caption}<pre>{text}</pre></div>'


def gist(html):
    """The text, with signs around what is removed, added or folded."""
    soup = BeautifulSoup(html, "html.parser")
    for each in soup.select(".epi-caption"):
        each.decompose()
    for each in soup.select(".epi-unchanged"):
        each.replace_with(f"({each.summary.text})")
    signs = {"del": "[]", "ins": "{}", ".epi-removed": "-;", ".epi-added": "+;"}
    for selector, (opening, closing) in signs.items():
        for each in soup.select(selector):
            each.insert(0, opening)
            each.append(closing)
    return soup.text


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("<p>It runs on a timer.</p>", "<p>It runs on a write.</p>", "It runs on a [timer]{write}."),
        ("<p>It is not safe</p>", "<p>It is safe</p>", "It is[not] safe"),
        ("<p>a b c</p>", "<p>a <em>b</em>\nc</p>", "(Unchanged: 1 paragraph)"),
        ("<p>a b c d</p>", "<p>a b c d <b>e</b> <i>f</i></p>", "a b c d {e} {f}"),
        ("<p>a b c &lt;i&gt;</p>", "<p>a b c</p>", "a b c[<i>]"),
        ("<p>one</p><p>two</p>", "<p>one</p><p>three</p>", "(Unchanged: 1 paragraph)-two;+three;"),
        (fields(a="1", b="2", c="3"), fields(a="1", b="2", c="x"), "(Unchanged: 2 fields)c[3]{x}"),
        (fields(a="1"), fields(a=""), "a[1]"),
        (fields(a="same words"), fields(b="same words"), "-asame words;+bsame words;"),
        ("<ul><li>a</li><li>b c</li></ul>", "<ul><li>a</li><li>b c d</li></ul>", "ab c {d}"),
        (quotation("x = 1"), quotation("x = 2", "not-found"), "-x = [1];+x = {2};"),
        (quotation("x"), quotation("x", place="a.py:9"), "x"),
        (quotation("x"), quotation("x", place="b.py:1"), "-x;+x;"),
        (quotation("x") * 4, quotation("x") * 3 + quotation("x", "stale"), "(Unchanged: 3 verified quotations)x"),
        ("<p>a</p>", '<p>a <span class="epi-tag">note</span></p>', "(Unchanged: 1 paragraph)"),
        ('<p class="epi-chips"><a>x</a></p>', '<p class="epi-chips"><a>x</a><a>y</a></p>', "x {y} "),
        ("<p>a</p>", '<p><span class="epi-flaw">a</span></p>', "a"),
    ],
)
def test_what_is_marked_and_folded(old, new, shown):
    assert gist(marked(old, new, folds=True).html) == shown


def test_a_fold_of_the_site_opens_for_a_change():
    html = "<details><summary>More fields</summary><p>It is {}</p></details>"
    assert marked(html.format("a"), html.format("b"), folds=True).html.startswith('<details open="">')
    assert marked(html.format("a"), html.format("a"), folds=True) == (html.format("a"), False)


def test_a_very_long_text_is_one_change():
    old, new = marked_apart("a " * 5000, "a " * 5000 + "b")
    assert (old.count("<del>"), new.count("<ins>")) == (1, 1)


def test_both_versions_can_be_read_back():
    chance = random.Random(1)

    def paragraph():
        words = (
            chance.choice(["{}", "{}", "<b>{}</b>"]).format(chance.choice("abc,")) for _ in range(chance.randrange(9))
        )
        return f"<p>{' '.join(words)}</p>"

    def letters(html, without="none"):
        return re.sub(rf'<{without}>.*?</{without}>|<p class="{BLOCK.get(without)}">.*?</p>|<[^>]*>|\s', "", html)

    for _ in range(300):
        old, new = paragraph(), paragraph()
        html = marked(old, new, folds=False).html
        assert (letters(html, without="ins"), letters(html, without="del")) == (letters(old), letters(new))
