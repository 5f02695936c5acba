"""Quoted code in colour, with not one character changed."""

import functools
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import TypeAlias

from markupsafe import Markup
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class, find_lexer_class_for_filename, get_all_lexers

from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.results import Part, QuotationResult, Surroundings

Highlighter: TypeAlias = Callable[[str, str, str, str], str]  # of a text, its path, and the text before and after it

_MAX_CHARACTERS = 20_000
# Many lexers know a comment, a string or a fence only once they have seen its end.
_CLOSERS = "\n```\n*/ --></script></style> \"\"\"## '''\n"
# Where Pygments would break a tie between languages in favour of the rarer one.
_USUAL_LANGUAGES = {"x.pl": "Perl", "x.pm": "Perl", "x.t": "Perl", "x.fs": "F#", "x.sql": "SQL"}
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


def quoted(result: QuotationResult, highlight: Highlighter) -> Iterable[tuple[int | None, str]]:
    """Return the number and the HTML of each line of a quotation: the source's if it is verified, else the author's."""
    path = result.citation.path if result.citation else ""
    if result.passage is None:
        return [(None, line) for line in highlight(result.text, path, "", "").split("\n")]
    html = "".join(_part(part, path, highlight) for part in result.passage.parts)
    return zip(result.passage.line_numbers, html.split("\n"), strict=True)


def _part(part: Part, path: str, highlight: Highlighter) -> str:
    match part.role:
        case "quoted":
            return highlight(part.text, path, *part.lead_in)
        case "unquoted":
            return f'<span class="epi-unquoted" title="Not quoted">{escape(part.text, quote=False)}</span>'
        case "gap":  # the stylesheet shows the title, so that copying leaves it out
            return f'<span class="epi-gap" title="{part.gap.size} left out">{part.text}</span>'
        case "space":
            return part.text


def numbered(lines: Iterable[tuple[int | None, str]]) -> Markup:
    """Join lines of HTML, each tagged with its number."""
    tags = (f'<span data-line="{number}">{line}</span>' if number else f"<span>{line}</span>" for number, line in lines)
    return Markup("\n".join(tags))


def surrounding(surroundings: Surroundings, quoted: Lines) -> Markup:
    """Write the lines around a quotation, with the quoted ones in bold."""
    tags = (
        f'<{tag} data-line="{number}">{escape(line, quote=False)}</{tag}>'
        for number, line in enumerate(surroundings.lines, surroundings.first)
        for tag in ["b" if quoted[0] <= number <= quoted[1] else "i"]
    )
    return Markup("\n".join(tags))


def file_type(path: str) -> str:
    """Reduce a path to what selects a lexer, so that `src/a.py` and `b.py` are both `x.py`."""
    name = path.rpartition("/")[2]
    return f"x.{name.rpartition('.')[2]}" if "." in name else name


def _lexer(path: str, text: str) -> Lexer | None:
    """Choose the lexer of a file. Where languages share an extension, the text decides, and else the usual one."""
    lexers = _lexers(file_type(path))
    if len(lexers) > 1:
        return max(lexers, key=lambda lexer: type(lexer).analyse_text(text))
    return lexers[0] if lexers else None


@functools.lru_cache(maxsize=256)
def _lexers(name: str) -> list[Lexer]:
    """List the lexers for a type of file, with the usual one first."""
    language = _USUAL_LANGUAGES.get(name)
    usual = find_lexer_class(language) if language else find_lexer_class_for_filename(name)
    pattern = f"*{name.removeprefix('x')}"
    others = (find_lexer_class(title) for title, _, patterns, _ in get_all_lexers(plugins=False) if pattern in patterns)
    return [found() for found in dict.fromkeys([usual, *others]) if found]


@functools.cache
def _class_of(kind: tuple[str, ...]) -> str:
    return next((name for family, name in _CLASSES if kind[: len(family)] == family), "")


def highlight(text: str, name: str, before: str = "", after: str = "") -> str:
    """Colour `text` as it would be between `before` and `after`. No element spans a line break."""
    whole, end = f"{before}{text}{after}{_CLOSERS}", len(before) + len(text)
    lexer = _lexer(name, f"{before}{text}{after}") if len(whole) <= _MAX_CHARACTERS else None
    pieces, offset = [], len(before)
    if lexer:
        for style, first, last in _coloured(lexer, whole, end):
            first, last = max(first, offset), min(last, end)
            if first < last:
                opening = f'<span class="epi-{style}">'
                words = escape(whole[first:last], quote=False).replace("\n", f"</span>\n{opening}")
                pieces += [escape(whole[offset:first], quote=False), opening, words, "</span>"]
                offset = last
    return "".join([*pieces, escape(whole[offset:end], quote=False)])


def _coloured(lexer: Lexer, text: str, limit: int) -> Iterator[tuple[str, int, int]]:
    """Yield the class, start and end of each stretch that has a colour and starts before `limit`."""
    style, start, end = "", 0, 0
    for _, kind, value in lexer.get_tokens_unprocessed(text):
        if (next_style := _class_of(kind)) != style:
            if style:
                yield style, start, end
            style, start = next_style, end
        end += len(value)
        if end >= limit:
            break
    if style:
        yield style, start, end
