"""A quotation has the colours that its lines have in the whole file."""

import pytest

from tests.support import Acme

# Each file, the words that are quoted from it, and their colour: comment, string or keyword.
CASES = {
    "comment.ts": ("/**\n * a\n * return if true\n */\nlet a;\n", "return if true", "c"),
    "opening.ts": ("/** return if true\n * a\n */\n", "/** return if true", "c"),
    "template.ts": ("const a = `x ${b ? `c` : 'd'}\nreturn if true\n`;\n", "return if true", "s"),
    "mid-line.ts": ('const a = "so return if true, or not";\n', "return if true", "s"),
    "after-signs.ts": ('// `\nlet a = /[`"]/, b = "/*", c = `\n`;\nreturn\n', "return", "k"),
    "long.ts": ("const a = `\n" + "filler\n" * 3000 + "return if true\n`;\n", "return if true", "s"),
    "doc.py": ('# \'\'\'\ndef a():\n    """It\'s\n    return if true\n    """\n', "return if true", "s"),
    "raw.rs": ('fn a<\'b>() {\n  let c = r#"\n"x\n  return if true\n"#;\n}\n', "return if true", "s"),
    "raw.go": ("var a = `\\`\nvar b = `\nreturn if true\n`\n", "return if true", "s"),
    "Note.java": ("class A {\n/*\nreturn if true\n*/\n}\n", "return if true", "c"),
    "fence.md": ("```\na\n```\n\n```python\n# return if true\n```\n", "# return if true", "c"),
    "page.html": ("<p>\n<!--\nreturn if true\n-->\n", "return if true", "c"),
    "perl.pl": ("# return if true\nprint 1;\n", "# return if true", "c"),
    "prolog.pl": ("a(X) :- b(X).\n% return if true\n", "% return if true", "c"),
    "sharp.fs": ("let a = 1\n// return if true\n", "// return if true", "c"),
    "script.sh": ('echo "a\nreturn if true\n"\n', "return if true", "s"),
}


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("colours"))
    acme.repin({name: text for name, (text, _, _) in CASES.items()} | {"gap.py": 'pass\na = """\nb\nreturn\n"""\n'})
    quoted = {name: words for name, (_, words, _) in CASES.items()} | {"gap.py": "pass [...] return"}
    acme.write({"colours.md": "".join(f"> {words}\n> --- `{name}`\n\n" for name, words in quoted.items())})
    acme.build()
    return dict(zip(quoted, acme.page("records/acme/colours").select(".epi-verified > pre"), strict=True))


def colours(block):
    return [(span["class"][0], span.get_text()) for span in block.select("span[class]:not(.epi-unquoted)")]


@pytest.mark.parametrize("name", CASES)
def test_a_quotation_is_coloured_as_in_its_file(blocks, name):
    _, words, colour = CASES[name]
    assert colours(blocks[name]) == [(f"epi-{colour}", words)]


def test_each_side_of_a_gap_has_its_own_place(blocks):
    assert colours(blocks["gap.py"]) == [("epi-k", "pass"), ("epi-gap", "[...]"), ("epi-s", "return")]
