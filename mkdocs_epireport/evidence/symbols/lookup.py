"""The lines that `path::symbol` or `path#heading` names, and the name of the definition around a quotation."""

import pickle
import re
import subprocess
import sys
from functools import lru_cache
from typing import TypeAlias
from urllib.parse import unquote
from weakref import WeakSet

from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.matching import Place, SourceText
from mkdocs_epireport.evidence.scanning import statements_around
from mkdocs_epireport.evidence.symbols import definitions, languages
from mkdocs_epireport.evidence.symbols.languages import language_of
from mkdocs_epireport.evidence.symbols.outline import NoOutline, Outline, Symbol, name_parts
from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.paths import has_headings
from mkdocs_epireport.model.wording import shorten

MAX_CHARACTERS = 8 * 1024**2
MAX_SECONDS = 10

# The parser cannot be interrupted, and takes quadratic time on some broken files. Up to here that is a few seconds.
_MAX_IN_PROCESS = 50_000
_MAX_KNOWN = 256
# In other languages, a preprocessor, a raw string or a namespace can make a statement depend on the text above it.
_PARSED_IN_PARTS = ("python", "javascript", "typescript", "tsx")
_IN_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {definitions.__name__} import serve_parent; serve_parent()"

_File: TypeAlias = tuple[str, languages.Language | None]  # its text, and no language for Markdown

_known: dict[_File, Outline | NoOutline] = {}  # a file is cited many times, and again on each save
# A busy machine may be the cause, so a time-out holds only until the file is read again.
_timed_out: WeakSet[SourceText] = WeakSet()

_NAMES_IN_HINT = 5
_CITE_LINES = "cite its lines instead, as in path:10-14"


def find_named(citation: Citation, text: SourceText, pin: str, *, shows_source: bool = False) -> Symbol | Fault:
    """Find the definition or the section that a citation names.

    `pin` is the commit as a message names it. A hint names other headings only with `shows_source`.
    """
    path, name, is_heading = citation.path, citation.symbol or unquote(citation.fragment or ""), bool(citation.fragment)
    if is_heading != has_headings(path):
        hint = f"write {shorten(path)}{'::Name for a definition' if is_heading else '#heading'}, or {_CITE_LINES}"
        what = "is not Markdown, so its headings" if is_heading else "is Markdown, so its definitions"
        return Fault(f"{shorten(path)} {what} cannot be cited", "uncheckable-evidence", hint)
    outline = outline_of(path, text)
    if isinstance(outline, NoOutline):
        message = f"{shorten(path)} {outline.reason}, so its {'headings' if is_heading else 'symbols'} stay unverified"
        return Fault(message, "uncheckable-evidence", _CITE_LINES, is_shared=True)
    found = outline.find_fragment(name) if is_heading else outline.find(name)
    if len(found) > 1:
        names = " or ".join(f"::{symbol.name}" for symbol in found[:_NAMES_IN_HINT])
        message = f"{len(found)} definitions are named {shorten(name)} in {shorten(path)} at {pin}"
        return Fault(message, "missing-symbol", f"write {names}", "ambiguous")
    # What does not parse may hide a definition, or give it the wrong end.
    word = _last_word(name)
    if found:
        broken = [line for line in outline.broken_lines if any(a <= line <= b for a, b in found[0].ranges)]
    else:
        broken = [*outline.broken_lines, *outline.doubtful_lines] if any(word in line for line in text.lines) else []
    if broken:
        message = f"{shorten(path)} does not parse, so {shorten(name)} stays unverified"
        return Fault(message, "uncheckable-evidence", f"the parser stops at line {broken[0]}: {_CITE_LINES}")
    if found:
        return found[0]
    if macro_line := outline.unexpanded.get(word):
        message = f"{shorten(name)} may be defined by a macro or at run time in {shorten(path)}, so it stays unverified"
        return Fault(message, "uncheckable-evidence", f"see the code from line {macro_line}: {_CITE_LINES}")
    if is_heading and name == "readme":  # GitHub's name for the whole of a rendered file
        return Symbol(name, ((1, len(text.lines)),))
    closest = outline.closest(name) or outline.names()[:_NAMES_IN_HINT]
    hint = f"closest: {', '.join(map(shorten, closest))}" if closest else f"it has none: {_CITE_LINES}"
    if closest and is_heading and not shows_source:
        hint = "give the fragment of one of the file's headings"
    message = f"no {'heading' if is_heading else 'definition'} {shorten(name)} in {shorten(path)} at {pin}"
    return Fault(message, "missing-symbol", hint, "missing-symbol")


def _last_word(name: str) -> str:
    """Return the last part of a name without its signs, such as `empty` for `Cache#empty?`."""
    part = name_parts(name)[-1]
    return found[0] if (found := re.search(r"\w+", part)) else part


def enclosing_definition(path: str, text: SourceText, place: Place) -> str | None:
    """Name the function or the type that a quotation lies in, if the parser can tell."""
    language = language_of(path)
    if language is None:
        return None
    positions = place.positions()
    start, end = positions[0][0], positions[-1][1]
    outline = _outline_of_statements(path, text, language, (start.line, end.line)) or outline_of(path, text)
    return outline.around(start, end) if isinstance(outline, Outline) else None


def _outline_of_statements(path: str, source: SourceText, language: languages.Language, lines: Lines) -> Outline | None:
    """Parse only the top-level statements that hold some lines. Return None if they do not parse by themselves.

    Parsing the whole of each quoted file would take a fifth of a build.
    """
    if language.name not in _PARSED_IN_PARTS or source.length > _MAX_IN_PROCESS:
        return None
    statements = statements_around(path, source.lines, lines)
    if statements is None:
        return None
    first, last = statements
    return _functions_and_types("\n" * (first - 1) + "\n".join(source.lines[first - 1 : last]), language)


@lru_cache(maxsize=_MAX_KNOWN)
def _functions_and_types(code: str, language: languages.Language) -> Outline | None:
    """Outline the functions and types of some code, if all of it parses."""
    outline = definitions.outline_of_code(code, language, with_variables=False)
    return outline if isinstance(outline, Outline) and not (outline.broken_lines or outline.doubtful_lines) else None


def outline_of(path: str, source: SourceText) -> Outline | NoOutline:
    """Return the definitions of a source file or the sections of a Markdown file, or else why it has none."""
    text, language = file = "\n".join(source.lines), languages.language_of(path)
    if language is None and not has_headings(path):
        return NoOutline("is not in a language whose definitions can be read")
    if len(text) > MAX_CHARACTERS:
        return NoOutline("is larger than the limit of 8 MB for parsing")
    if known := _known.get(file):
        return known
    if language is None:
        from mkdocs_epireport.evidence.symbols.markdown_outline import outline_of_markdown

        return _remember(file, outline_of_markdown(text))
    if len(text) <= _MAX_IN_PROCESS:
        return _remember(file, definitions.outline_of_code(text, language))
    if not has_timed_out(source) and (outline := _outline_in_child(text, language)):
        return _remember(file, outline)
    _timed_out.add(source)
    return NoOutline(f"does not parse within the limit of {MAX_SECONDS} seconds")


def has_timed_out(source: SourceText) -> bool:
    return source in _timed_out


def _remember(file: _File, outline: Outline | NoOutline) -> Outline | NoOutline:
    for oldest in list(_known)[:-_MAX_KNOWN]:
        _known.pop(oldest, None)
    _known[file] = outline
    return outline


def _outline_in_child(text: str, language: languages.Language) -> Outline | NoOutline | None:
    """Parse a file in another process, which is ended when its time is up. Return None if it gave no answer."""
    command = [sys.executable, "-I", "-S", "-c", _IN_CHILD, *sys.path]
    request = pickle.dumps((text, language))
    try:
        child = subprocess.run(command, input=request, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.SubprocessError:
        return None
    outline: Outline | NoOutline = pickle.loads(child.stdout)
    return outline
