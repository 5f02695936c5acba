"""The short cut for plain paragraphs gives what Python-Markdown gives."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.text.converter import Converter
from mkdocs_epireport.site.text.plain_paragraphs import convert_around_plain_paragraphs

PYMDOWNX = (
    "arithmatex betterem caret critic details escapeall fancylists keys mark progressbar quotes tabbed tasklist tilde"
)
CONVERTERS = {
    name: Converter(RenderOptions(extensions, options), allow_html=False)
    for name, extensions, options in (
        ("default", [], {}),
        (
            "many",
            [
                "admonition",
                "def_list",
                "footnotes",
                "wikilinks",
                "pymdownx.blocks.caption",
                *(f"pymdownx.{name}" for name in PYMDOWNX.split()),
            ],
            {},
        ),
        ("line-breaks", ["nl2br"], {}),
        ("rewording", ["smarty", "abbr"], {}),
        ("emphasis-in-words", ["pymdownx.betterem"], {"pymdownx.betterem": {"smart_enable": "none"}}),
    )
}
WORDS = [
    "word",
    "Two words.",
    "a_b_c",
    "é “q” it's",
    "[text](target)",
    "[a]",
    "[SRC-1: a, b]",
    "a > b",
    " ",
    "\n",
    "\n\n",
    "\n\n",
    "\n\nA line\n\n",
]
SIGNS = [
    *"!#$&()*+-.:<=>@[\\]^_`{|}~\t\xa0\u2003\r",
    "  ",
    "    ",
    "- ",
    "1. ",
    "a. ",
    "iv) ",
    "```\n",
    ":   ",
    "[^1]",
    "[^1]: ",
    "!!! note\n",
    "/// caption\n",
    "///\n",
    "{++",
    "++}",
    "[a]: b",
]
texts = st.lists(
    st.sampled_from(WORDS) | st.sampled_from(WORDS + SIGNS) | st.characters(codec="utf-8"), max_size=14
).map("".join)


def between_blocks_aside(html):
    return re.sub(r"\n+(?=<p>)", "\n", html)


@pytest.mark.parametrize("name", CONVERTERS)
@settings(max_examples=120)
@given(texts)
@example("One\n\nTerm\n\n:   Meaning")
@example("```\na\n\nb\n\nc\n```")
@example("One\n\nTwo\n\n/// caption\nBelow\n///")
@example("a_b_c it's\nmore")
@example("See [a] [b](c).\n\n- [a]: there")
def test_the_short_cut_changes_nothing(name, text):
    converter = CONVERTERS[name]
    assert between_blocks_aside(converter.convert(text)) == between_blocks_aside(converter.convert_whole(text))


def test_plain_paragraphs_do_not_reach_the_converter():
    seen = []

    def convert(text):
        seen.append(text)
        return CONVERTERS["default"].convert_whole(text)

    html = convert_around_plain_paragraphs("One [link](there).\n\nTwo\n[short] lines.\n\n*Three*", convert)
    assert html == '<p>One <a href="there">link</a>.</p>\n<p>Two\n[short] lines.</p>\n<p><em>Three</em></p>'
    assert [word for word in ("One", "Two", "Three") if word in "".join(seen)] == ["Three"]
