"""Joining a lexer's rules changes no token."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pygments import token
from pygments.lexer import RegexLexer, bygroups, default
from pygments.lexers import get_lexer_by_name

from mkdocs_epireport.site.text.lexing import tokens
from tests.support import PROJECT

LANGUAGES = (
    "bash c csharp css go html java javascript kotlin make markdown perl python ruby rust sql toml tsx typescript yaml"
)
FILES = [
    ".ci/run",
    "README.md",
    "action.yml",
    "pyproject.toml",
    "mkdocs_epireport/evidence/lead_ins.py",
    "mkdocs_epireport/site/assets/scripts/cards.js",
    "mkdocs_epireport/site/assets/styles/map.css",
    "mkdocs_epireport/site/templates/claim.html",
]


class EveryKindOfRule(RegexLexer):
    tokens = {  # noqa: RUF012
        "root": [
            (r"(a)(b)?", bygroups(token.Keyword, token.Name)),
            (r"<", token.Operator, ("inner", "inner")),
            (r"(['\"])b*\1", token.String),
            (r"(?P<first>c)(?P=first)", token.Number),
            (r"(c)?(?(1)b|d)", token.Comment, "#pop"),
            (r"(?i)e", token.Literal),
            (r"(?x) f # a remark", token.Text),
            (r"!", token.Other, "tail"),
        ],
        "inner": [
            (r"<", token.Operator, "#push"),
            (r">>", token.Punctuation, "#pop:3"),
            (r">", token.Punctuation, ("#pop", "tail")),
            (r"a", token.Generic),
        ],
        "tail": [(r"b", token.Other), default("#pop")],
    }


def assert_same_tokens(lexer, text):
    usual = [(kind, value) for _, kind, value in lexer.get_tokens_unprocessed(text) if value]
    assert [each for each in tokens(lexer, text) if each[1]] == usual


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_real_lexers_on_real_files(language):
    lexer = get_lexer_by_name(language)
    for file in FILES:
        assert_same_tokens(lexer, (PROJECT / file).read_text(encoding="utf-8"))


@given(st.text("aabbcdEf<>!'\" \n", min_size=20, max_size=60))
@example("'bb' cc cb d E f ab a !bb <<a>>a>ba <\na")
def test_every_kind_of_rule(text):
    assert_same_tokens(EveryKindOfRule(), text)
