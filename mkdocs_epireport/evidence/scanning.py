"""Tells the code of a source file from its strings and comments with patterns, many times faster than a parser."""

import re
from functools import cache

from mkdocs_epireport.model.citations import Lines

_ONE_LINE = r""" "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+' """
_TRIPLE = r""" \"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\" """
_COMMENT = r"//[^\n]*+ | /\*(?:[^*]++|\*(?!/))*+\*/"
_INNER_TEMPLATE = r"`(?:[^`\\]++|\\.)*+`"
_TEMPLATE = rf"`(?:[^`\\$]++ | \\. | \$(?!\{{) | \$\{{(?:[^`{{}}]++|{_INNER_TEMPLATE}|\{{[^`{{}}]*+\}})*+\}} | \$)*+`"
_REGEX = r"(?:(?<=[(,=:\[!&|?])|(?<=[,=:&|?n>]\ ))/(?![*/])(?:[^/\\\n\[]++|\\.|\[(?:[^\]\\\n]|\\.){0,99}+\]){1,99}+/"
# By file extension: a pattern for one piece of a file that leaves no string, comment or fence open.
_PIECES = {
    "js jsx mjs cjs ts tsx mts cts": rf"""(?P<code>[^"'`/]++) | {_ONE_LINE} | {_COMMENT} | {_TEMPLATE}
        | {_REGEX} | /(?!\*) | ["']""",
    "py pyi toml": rf"""(?P<code>[^"'\#]++) | \#[^\n]*+ | {_TRIPLE} | {_TRIPLE.replace('"', "'")}
        | (?!\"\"\"|''')(?:{_ONE_LINE}|["'])""",
    "c cc cpp cs css dart h hpp java kt scala scss swift": rf"""(?P<code>[^"'/]++) | {_COMMENT} | {_TRIPLE}
        | /(?!\*) | (?!\"\"\")(?:{_ONE_LINE}|["'])""",
    "go": rf"""(?P<code>[^"'`/]++) | {_ONE_LINE} | {_COMMENT} | `[^`]*+` | /(?!\*) | ["']""",
    "rs": rf"""(?P<code>[^"'/r]++) | {_COMMENT} | \bb?r"[^"]*+" | r\#".*?"\# | r\#\#".*?"\#\#
        | \Br | r(?!\#*+") | "(?:[^"\\]++|\\.)*+" | '(?:\\?.')? | /(?!\*)""",
    "md markdown": r"(?![ \t]*+```)[^\n]*+\n | [ \t]*+```[^\n]*+\n(?:(?![ \t]*+```)[^\n]*+\n)*+[ \t]*+```[^\n]*+\n",
}

_UNINDENTED = re.compile(r"[^\W\d]|(?P<decorator>@)")
_UNFINISHED = tuple("=<>,.?:&|+-*\\")


def closed_text(path: str) -> re.Pattern[str] | None:
    """Return a pattern for text that leaves no string, comment or fence open, if the file's language is known."""
    patterns = _patterns(_extension(path))
    return patterns[1] if patterns else None


def statements_around(path: str, lines: list[str], quoted: Lines) -> Lines | None:
    """Widen some lines to the top-level statements that hold them. Return None if it is unsure where those start.

    Their end is a guess, the next line that is not indented: if that is wrong, they do not parse.
    """
    first, last = quoted
    while first > 1 and not _UNINDENTED.match(lines[first - 1]):
        first -= 1
    if not _ends_at_top_level(path, "\n".join([*lines[: first - 1], ""])):
        return None
    is_decorator = False  # the last line that was not indented
    for number in range(first, len(lines) + 1):
        if found := _UNINDENTED.match(lines[number - 1]):
            if number > last and not is_decorator:
                return first, number - 1
            is_decorator = found["decorator"] is not None
    return first, len(lines)


def _ends_at_top_level(path: str, text: str) -> bool:
    """Tell whether the start of a file leaves no string, comment, bracket or expression open."""
    patterns = _patterns(_extension(path))
    if patterns is None or not patterns[1].fullmatch(text):
        return False
    code = " ".join(patterns[0].findall(text)).rstrip()
    is_balanced = all(code.count(opening) == code.count(closing) for opening, closing in zip("([{", ")]}", strict=True))
    return is_balanced and not code.endswith(_UNFINISHED)


def _extension(path: str) -> str:
    return path.rpartition(".")[2].lower()


@cache
def _patterns(extension: str) -> tuple[re.Pattern[str], re.Pattern[str]] | None:
    """Compile the patterns for one piece of a file, and for any number of pieces."""
    piece = next((piece for names, piece in _PIECES.items() if extension in names.split()), None)
    if piece is None:
        return None
    flags = re.VERBOSE | re.DOTALL
    # Python 3.11 can fail on a group that captures inside a possessive repeat.
    return re.compile(piece, flags), re.compile(f"(?:{piece.replace('?P<code>', '?:')})*+", flags)
