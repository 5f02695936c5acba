"""The text around a quotation that a highlighter needs in order to colour it as in its file.

Running a highlighter over each whole file would slow a build by more than a tenth. So for common languages one
pattern skips all that is closed before the quotation, and only the string or comment that is still open is kept.
"""

import re
from functools import cache

from mkdocs_epireport.model.citations import Position
from mkdocs_epireport.model.results import LeadIn

_MAX_CHARACTERS = 8000
_MAX_OF_LINE = 400

_ONE_LINE = r""" "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+' """
_TRIPLE = r""" \"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\" """
_COMMENT = r"//[^\n]*+ | /\*(?:[^*]++|\*(?!/))*+\*/"
_INNER_TEMPLATE = r"`(?:[^`\\]++|\\.)*+`"
_TEMPLATE = rf"`(?:[^`\\$]++ | \\. | \$(?!\{{) | \$\{{(?:[^`{{}}]++|{_INNER_TEMPLATE}|\{{[^`{{}}]*+\}})*+\}} | \$)*+`"
_REGEX = r"(?:(?<=[(,=:\[!&|?])|(?<=[,=:&|?n>]\ ))/(?![*/])(?:[^/\\\n\[]++|\\.|\[(?:[^\]\\\n]|\\.){0,99}+\]){1,99}+/"
# Each matches one piece of a file that leaves nothing open.
_CLOSED = {
    "js jsx mjs cjs ts tsx mts cts": rf"""[^"'`/]++ | {_ONE_LINE} | {_COMMENT} | {_TEMPLATE} | {_REGEX}
        | /(?!\*) | ["']""",
    "py pyi toml": rf"""[^"'\#]++ | \#[^\n]*+ | {_TRIPLE} | {_TRIPLE.replace('"', "'")}
        | (?!\"\"\"|''')(?:{_ONE_LINE}|["'])""",
    "c cc cpp cs css dart h hpp java kt scala scss swift": rf"""[^"'/]++ | {_COMMENT} | {_TRIPLE} | /(?!\*)
        | (?!\"\"\")(?:{_ONE_LINE}|["'])""",
    "go": rf"""[^"'`/]++ | {_ONE_LINE} | {_COMMENT} | `[^`]*+` | /(?!\*) | ["']""",
    "rs": rf"""[^"'/r]++ | {_COMMENT} | \bb?r"[^"]*+" | r\#".*?"\# | r\#\#".*?"\#\# | \Br | r(?!\#*+")
        | "(?:[^"\\]++|\\.)*+" | '(?:\\?.')? | /(?!\*)""",
    "md markdown": r"(?![ \t]*+```)[^\n]*+\n | [ \t]*+```[^\n]*+\n(?:(?![ \t]*+```)[^\n]*+\n)*+[ \t]*+```[^\n]*+\n",
}


def lead_in(lines: list[str], path: str, start: Position, end: Position) -> LeadIn:
    """Return the text that decides the colours of the stretch of a file from `start` to `end`."""
    closed = _closed_text(path.rpartition(".")[2].lower())
    above = "\n".join([*lines[: start.line - 1], ""])
    if closed and (skipped := closed.match(above)):
        above = above[skipped.end() :]
    if len(above) > _MAX_CHARACTERS:
        above = above[:_MAX_OF_LINE].partition("\n")[0] + "\n" if closed else ""
    before, after = lines[start.line - 1][: start.column], lines[end.line - 1][end.column :]
    return LeadIn(above + before[-_MAX_OF_LINE:], after[:_MAX_OF_LINE])


@cache
def _closed_text(extension: str) -> re.Pattern[str] | None:
    piece = next((piece for names, piece in _CLOSED.items() if extension in names.split()), None)
    return re.compile(f"(?:{piece})*+", re.VERBOSE | re.DOTALL) if piece else None
