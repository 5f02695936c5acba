"""A verified quotation shows the source, and a failed one gives no more of the source away than is allowed."""

import hashlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport.evidence.matching import SourceText, locate
from mkdocs_epireport.evidence.passages import passage_at
from tests.support import IDENTITY, Acme, contents, write


def shown(source, quoted, ranges=(), *, shows_source=False):
    text = SourceText(source.encode())
    found = locate([quoted], lambda: [text], ranges)
    return [passage_at(place, text, "a.py", shows_source=shows_source) for place in found.places] if found else []


@pytest.mark.parametrize(
    ("source", "quoted", "by_default", "with_source"),
    [
        ("# workers = 4", "workers = 4", "# workers = 4", "# workers = 4"),
        ("if (!verified) stop();", "verified", "… (!verified) …", "if (!verified) stop();"),
        ("\tgo(now)  \r\n", "go(", "\tgo(…", "\tgo(now)"),
        ("  x = -1", "1", "  … = -1", "  x = -1"),
        ("缓存不会过期", "会", "…会…", "缓存不会过期"),
        ("if a:\r\n    b()\r\n\r\nc()\r\n", "if a: b()\n    c()", "if a:\n    b()\n\nc()", "if a:\n    b()\n\nc()"),
        ("a  b\rc", "a\nb\nc", "a  b c", "a  b c"),
        ("if slow and !ok:", "if [...] ok:", "if [...] !ok:", "if slow and !ok:"),
        ("a != b", "a [...] b", "a != b", "a != b"),
        ("a; b\nc\n  d(e)", "a [...] e)", "a; …\n  [...]\n  …(e)", "a; b\n  [...]\n  d(e)"),
        ("a " + "long " * 39 + "longest", "a", "a …", "a " + "long " * 39 + "…"),
        ("longest" + " long" * 39 + " a", "a", "… a", "…" + " long" * 39 + " a"),
    ],
)
def test_what_is_shown(source, quoted, by_default, with_source):
    texts = [passage.text for allowed in (False, True) for passage in shown(source, quoted, shows_source=allowed)]
    assert texts == [by_default, with_source]


def test_the_lines_between_two_ranges_are_a_gap():
    [passage] = shown(
        "Keys are\nnever\nlogged\nin full\nor\nsent\n", "are logged in full sent", [(6, 6), (1, 1), (3, 4)]
    )
    assert passage.text == "… are\n[...]\nlogged\nin full\n[...]\nsent"
    assert passage.line_numbers == (1, None, 3, 4, None, 6)
    assert [gap.size for gap in passage.gaps] == ["1 line", "1 line"]


TOKENS = st.sampled_from(["a", "b", "ab", "a_b", "é", "10", "!", "(", "# ", " ", "\t", "\n", "\r\n", "\n\n  "])
LINE_NUMBERS = st.sets(st.integers(1, 6), max_size=4)


@settings(max_examples=200, derandomize=True)
@given(st.lists(TOKENS, min_size=8, max_size=40).map("".join), LINE_NUMBERS, st.booleans(), st.data())
def test_the_words_shown_are_whole_words_of_the_source_on_their_own_lines(source, numbers, shows_source, data):
    lines = source.removesuffix("\n").split("\n")
    ranges = [(number, number) for number in sorted(numbers) if number <= len(lines)]
    cited = "\n".join(lines[first - 1] for first, _ in ranges) if ranges else source
    cuts = sorted(data.draw(st.lists(st.integers(0, len(cited)), min_size=4, max_size=4)))
    pieces = data.draw(
        st.sampled_from([[cited[cuts[0] : cuts[3]]], [cited[cuts[0] : cuts[1]], cited[cuts[2] : cuts[3]]]])
    )
    quoted = " [...] ".join(data.draw(st.sampled_from([" ", "\n    "])).join(piece.split()) for piece in pieces)
    for passage in shown(source, quoted, ranges, shows_source=shows_source):
        for number, line in zip(passage.line_numbers, passage.text.split("\n"), strict=True):
            if number is None:
                assert line.strip() == "[...]"
                continue
            actual = lines[number - 1].rstrip()
            assert re.fullmatch(".+".join(map(re.escape, re.split(r"…|\[\.\.\.\]", line))), actual)
            assert set(re.findall(r"\w+", line)) <= set(re.findall(r"\w+", actual))
        words = [word for part in passage.parts if part.role == "quoted" for word in part.text.split()]
        assert words == " ".join(pieces).split()


FILES = {
    "lock.py": "def release(user):  # HUSH\n    if user.is_owner:\n        audit(HUSH)\n    unlock()\n    # wait = 3\nHUSHED_mode = 1\n",
    "NOTES.md": "# HUSH\n\nKeys are\nHUSH\nlogged.\n\nHUSH: it is _quick_ and _small_.\n",
}
REPORT = """\
## CLM-lock — It unlocks

> if user.is_owner: [...]
>         unlock()
> --- `lock.py`

> wait = 3
> --- `lock.py`

> def release(user):
> --- `lock.py`

> Keys are logged.
> --- `NOTES.md:3,5`

## Faults

> ED_mode = 1
> --- `lock.py`

> audit(HUSK)
> --- `lock.py`

> it is *quick* and *small*.
> --- `NOTES.md`

SRC-1 `NOTES.md#rush`, SRC-2 `page.html#RUSH`.
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    acme, page, url = Acme(tmp_path_factory.mktemp("passages")), b"<html><p id=HUSH>Text", "https://example.org/page"
    capture = f"id: SRC-2\nkind: capture\nidentity: {url}\nrevision: v1\nsha256: '{hashlib.sha256(page).hexdigest()}'"
    acme.repin(FILES)
    acme.write({"z.md": REPORT, "page.md": f"---\n{capture}\n---\n"})
    write(acme.root, {"page.html": page})
    acme.configure({"mirrors": {IDENTITY: str(acme.source), url: "page.html"}, "show_source": False})
    acme.build()
    return acme


@pytest.mark.parametrize("url", ["z", "clm-lock", "src-1"])
def test_every_page_shows_the_text_of_the_source(site, url):
    blocks = {block.get_text() for block in site.page(f"records/acme/{url}").select(".epi-verified > pre")}
    assert blocks >= {
        "    if user.is_owner:\n    [...]\n    unlock()",
        "    # wait = 3",
        "def release(user):  # …",
        "Keys are\n[...]\nlogged.",
    }


def test_what_is_not_quoted_is_set_apart(site):
    page = site.page("records/acme/z")
    assert [each.get_text() for each in page.select(".epi-unquoted")] == ["# ", "  # …"]
    assert [each["title"] for each in page.select(".epi-gap")] == ["1 line left out"] * 2


def test_show_prints_the_text_of_the_source(site):
    assert "  >     # wait = 3\n" in site.run("show", "acme", "CLM-lock").out


def test_hints_have_text_of_the_source_for_the_author_and_none_on_the_site(site):
    hints = [finding["hint"] for finding in site.findings()]
    assert hints[0] == "it starts inside the word 'HUSHED_mode', at line 6: quote whole words"
    assert ["hush" in hint.lower() for hint in hints] == [True] * 5
    built = {name: data for name, data in contents(site.root / "site").items() if not name.startswith("assets/")}
    assert [name for name, data in built.items() if b"hush" in data.lower()] == []
    assert "it starts inside a word, at line 6" in site.page("records/acme/z").get_text()
