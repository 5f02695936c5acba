"""Quoted code in colour, with not one character changed."""

import functools
from html import escape

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

_MAX_CHARACTERS = 20_000
_CLASSES = (
    (token.Comment, "c"),
    (token.String, "s"),
    (token.Number, "n"),
    (token.Keyword.Constant, "n"),
    (token.Keyword, "k"),
    (token.Operator.Word, "k"),
    (token.Name.Tag, "k"),
    (token.Generic.Heading, "k"),
    (token.Generic.Subheading, "k"),
    (token.Name.Function, "f"),
    (token.Name.Class, "f"),
    (token.Name.Builtin, "f"),
    (token.Name.Decorator, "f"),
)


def file_type(path: str) -> str:
    """As much of a name as selects a lexer."""
    name = path.rpartition("/")[2]
    return f"x.{name.rpartition('.')[2]}" if "." in name else name


@functools.lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


@functools.cache
def _class_of(kind: token._TokenType) -> str:
    return next((name for family, name in _CLASSES if kind[: len(family)] == family), "")


def highlight(text: str, name: str) -> str:
    """No element spans a line break, so the result can be cut into lines."""
    lexer = _lexer(name) if len(text) <= _MAX_CHARACTERS else None
    tokens = list(lexer.get_tokens_unprocessed(f"{text}\n")) if lexer else []
    if "".join(value for _, _, value in tokens) != f"{text}\n":
        return escape(text, quote=False)
    pieces = []
    for _, kind, value in tokens:
        lines, style = escape(value, quote=False).split("\n"), _class_of(kind)
        pieces.append(
            "\n".join(f'<span class="epi-{style}">{line}</span>' if style and line else line for line in lines)
        )
    return "".join(pieces).removesuffix("\n")
