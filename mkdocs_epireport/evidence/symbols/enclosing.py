"""The definition that a quotation lies in, for its reader.

To parse every quoted file would double the time of a check. So unless a symbol is cited, this goes by indentation,
as git does for the heading of a hunk. No verdict depends on it.
"""

import re
from collections.abc import Sequence

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.symbols.languages import language_of
from mkdocs_epireport.evidence.symbols.outline import Outline
from mkdocs_epireport.evidence.symbols.parsing import outline_of
from mkdocs_epireport.model.citations import Citation, Lines

_MAX_LINES_ABOVE = 5000
_MAX_LINE = 300
_COMMENTS = ("#", "//", "/*", "*")
_CONTINUATIONS = (")", "}", "]", "{", ">", "where")  # the rest of a statement that opens above, at this depth
_DEFINITION = re.compile(
    r"""(?: (?:export|default|declare|abstract|async|static|final|public|protected|private|unsafe) \s
          | pub (?:\(\w+\))? \s )*+
    (?: (?:class|interface|enum|record) \s (\w++) (?P<has_methods>)
      | (?:def|function\*?|(?:const\s)?fn|struct|trait|mod|namespace|type) \s (\w++)
        (?= \s?[({<=:[] | \s(?:struct|interface) )
      | func \s (?:\( (?:\w++\s)? \*? (\w++) [^)]*+ \) \s)? (\w++)
      | impl (?:<.*?>)? \s (?:.*\sfor\s)? (?:\w++::)*+ (\w++)
      | (?:const|let|var) \s (\w++) (?::[^=]++)? \s=\s (?:async\s)? (?:function\b|\([^()]*+\)[^=()]*+=>|\w++\s=>) )""",
    re.VERBOSE,
)
_METHOD = re.compile(r"(?:[^\s=(@]++\s)*?\*?(#?\w++)(?:<[^(]*>)?\(")


def enclosing_definition(citation: Citation, text: SourceText, lines: Lines) -> str | None:
    if citation.symbol and isinstance(outline := outline_of(citation.path, text), Outline):
        return outline.around(lines)
    if language_of(citation.path) is None:
        return None
    name: list[str] = []
    has_methods = False
    for line in _opening_lines(text.lines, lines):
        found = _DEFINITION.match(line) or (_METHOD.match(line) if has_methods else None)
        has_methods = found is not None and found.groupdict().get("has_methods") is not None
        name += filter(None, found.groups()) if found else ()
    return ".".join(name) or None


def _opening_lines(lines: Sequence[str], quoted: Lines) -> list[str]:
    """The lines that open the blocks around the quoted ones, outermost first."""
    first, last = quoted
    is_comment = lines[first - 1].lstrip().startswith(_COMMENTS)  # which opens nothing
    depth = min((_depth(line) for line in lines[first - is_comment : last] if line.strip()), default=_MAX_LINE)
    openings: list[str] = []
    for index in range(first - 1, max(first - _MAX_LINES_ABOVE, -1), -1):
        if depth == 0:
            break
        line = lines[index]
        if not line[:depth].isspace() and (code := line.strip()) and not code.startswith(("#", "//")):
            openings += [code[:_MAX_LINE]] * (_depth(line) < depth)
            depth = min(depth, _depth(line))
    return openings[::-1] if depth == 0 else []


def _depth(line: str) -> int:
    code = line.lstrip()
    return len(line) - len(code) + code.startswith(_CONTINUATIONS)
