"""What a regex and a glob match, and which lines of a file are hits."""

import codecs
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.evidence.searching.patterns import compile_query
from mkdocs_epireport.evidence.searching.runner import SearchedFile
from mkdocs_epireport.evidence.searching.scope import compile_globs
from mkdocs_epireport.model.searches import Query


def hit_lines(query, data):
    return [number for number, _ in SearchedFile(SourceText(data)).hits(compile_query(query), time.monotonic() + 60)]


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        (r"= [\d]+", "n = 42", "n = d"),
        (r"a[\s]b", "a\tb", "asb"),
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"a[\]n", r"a\n", "a]n"),
        (r"a[\/]b", r"a\b", "a|b"),
        (r"a[\\n]b", "anb", "a b"),
        (r"<[^\>]+>", r"<a\b>", "<>"),
        (r"a[^\r\n]b", "anb", "a\nb"),
        (r"a\sb|a\Wb|a[^x]b|a[[:space:]]b|a\Db", "a b", "a\nb"),
        (r"[]x][^]x]", "]y", "]x"),
        (r"[a&&b][[|~~]", "&[", "c["),
        (r"^[+--]$", ",", "."),
        (r"[[.-.][=e=]]", "-", "="),
        (r"^[[:upper:]][[:digit:]]{2}[[:punct:]]$", "É12$", "é12$"),
        (r"\<port\>", "a port.", "export"),
        (r"(^| )x|\<(get|put)\>.*;", "put();", "input();"),
        (r"\bété\b", "un été", "répété"),
        (r"^xa+?b", "xb", "xc"),
        (r"^a*+a$", "aa", "b"),
        (r"^a{,2}$", "aa", "aaa"),
        (r"x|\w{2,}Error", "a KeyError", "a KError"),
        (r"(a)*b\1", "aba", "ab"),
        (r"(.)\10", "aa0", "ab0"),
        (r"f\(x) \# \'", "f(x) # '", "fx # "),
        (r"(a{100}){100}", "a" * 10_000, "a"),
    ],
)
def test_a_regex(pattern, hit, miss):
    query = Query(pattern, is_regex=True)
    assert (hit_lines(query, hit.encode()), hit_lines(query, miss.encode())) == ([1], [])


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"\Qa\E", "no meaning"),
        (r"[\b]", "no meaning"),
        (r"a\n", "without its ending"),
        (r"a[\r\n]", "without its ending"),
        (r"List\<T\>", "edge of a word"),
        (r"\</div", "edge of a word"),
        (r"a =\> b", "edge of a word"),
        (r"[a-z]+\<T", "edge of a word"),
        (r"[:space:]", r"[[:space:]]"),
        (r"[[:<:]]", "no class"),
        (r"[[.ab.]]", "one character"),
        (r"[z-a]", "range"),
        (r"(?i)a", "nothing to repeat"),
        (r"a{e}", "no count"),
        (r"a{3,2}", "reversed"),
        (r"a[b", "not closed"),
        (r"a(b", "not closed"),
        ("a\\", "backslash"),
        (r"\1", "group"),
        (r"((a{1000}){1000}){1000}", "100,000"),
        ("(" * 30 + "a" + ")+" * 30, "100,000"),
        ("(" * 499 + "a" + ")" * 499, "deeply"),
    ],
)
def test_a_regex_that_is_refused(pattern, words):
    with pytest.raises(SearchFailed, match=re.escape(words)) as refusal:
        compile_query(Query(pattern, is_regex=True))
    assert refusal.value.code == "bad-search"


@pytest.mark.parametrize(
    ("glob", "left_out", "kept"),
    [
        ("*.md", "a.md", "docs/a.md"),
        ("**/*.md", "a.md", "a.mdx"),
        ("**/tests/**", "a/tests/b/c.py", "a/mytests/c.py"),
        ("a/**/c", "a/c", "a/bc"),
        ("src**", "src/a/b", "a/src"),
        ("a**c", "abc", "a/c"),
        ("./src/", "src/a/b", "src-old/a"),
        ("src/*", "src/a", "src/a/b"),
        ("a?[!0-9]", "abc", "a/c"),
        ("app/[id].ts", "app/[id].ts", "app/x.ts"),
        (r"**/a\[1\].psd", "b/a[1].psd", "b/a1.psd"),
    ],
)
def test_a_glob(glob, left_out, kept):
    assert [bool(compile_globs([glob]).fullmatch(path)) for path in (left_out, kept)] == [True, False]


def test_what_could_not_be_decoded_is_told_from_a_replacement_character():
    files = ("é\ufffd".encode(), "\ufffd".encode("utf-16"), "é".encode("latin-1"))
    assert [SourceText(data).is_fully_decoded for data in files] == [True, True, False]


def test_a_long_line_is_shown_around_its_hit():
    file = SearchedFile(SourceText(b"x\n" + b"a" * 900 + b" needle " + b"b" * 900))
    [(number, offset)] = file.hits(compile_query(Query("ne+dle", is_regex=True)), time.monotonic() + 60)
    assert (number, bool(re.fullmatch("…a+ needle b+…", file.line_at(offset)))) == (2, True)


MARKS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
# These mean the same to Python's own `re`, which is the judge.
PIECES = ["a", "B", "é", " ", ".", "^", "$", "a*", "[^a]", "[^b]+", r"\s", r"\W?", r"[\d]", r"\b", "(a|1)", "|"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    lines=st.lists(st.text("abBÉé1. \t\x0c\u2028", max_size=5), max_size=6),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    ends_the_last=st.booleans(),
    mark=st.sampled_from(MARKS),
    query=st.builds(
        Query, st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join), st.booleans(), st.booleans()
    ),
)
def test_a_count_is_that_of_a_plain_loop(lines, ending, ends_the_last, mark, query):
    text = ending.join(lines) + (ending if lines and (ends_the_last or not lines[-1]) else "")
    plain = re.compile(query.text if query.is_regex else re.escape(query.text), re.I if query.ignores_case else 0)
    expected = [1 if ending == "\r" else number for number, line in enumerate(lines, 1) if plain.search(line)]
    assert hit_lines(query, mark[0] + text.encode(mark[1])) == expected
