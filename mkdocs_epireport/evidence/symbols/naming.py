"""The lines that `path::symbol` or `path#heading` names, and the name of the definition around a quotation."""

from urllib.parse import unquote

from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.matching import Place, SourceText
from mkdocs_epireport.evidence.symbols.languages import language_of
from mkdocs_epireport.evidence.symbols.outline import NoOutline, Symbol, name_parts
from mkdocs_epireport.evidence.symbols.parsing import outline_of
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.paths import has_headings
from mkdocs_epireport.model.wording import shorten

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
    ranges = found[0].ranges if found else [(1, len(text.lines))] if _may_define(name, text) else []
    if broken := [line for line in outline.broken_lines if any(first <= line <= last for first, last in ranges)]:
        message = f"{shorten(path)} does not parse, so {shorten(name)} stays unverified"
        return Fault(message, "uncheckable-evidence", f"the parser stops at line {broken[0]}: {_CITE_LINES}")
    if found:
        return found[0]
    if is_heading and name == "readme":  # GitHub's name for the whole of a rendered file
        return Symbol(name, ((1, len(text.lines)),))
    closest = outline.closest(name) or outline.names()[:_NAMES_IN_HINT]
    hint = f"closest: {', '.join(map(shorten, closest))}" if closest else f"it has none: {_CITE_LINES}"
    if closest and is_heading and not shows_source:
        hint = "give the fragment of one of the file's headings"
    message = f"no {'heading' if is_heading else 'definition'} {shorten(name)} in {shorten(path)} at {pin}"
    return Fault(message, "missing-symbol", hint, "missing-symbol")


def enclosing_definition(path: str, text: SourceText, place: Place) -> str | None:
    """Name the function or the type that a quotation lies in, if the parser can tell."""
    if language_of(path) is None or isinstance(outline := outline_of(path, text), NoOutline):
        return None
    positions = place.positions()
    return outline.around(positions[0][0], positions[-1][1])


def _may_define(name: str, text: SourceText) -> bool:
    word = name_parts(name)[-1]
    return any(word in line for line in text.lines)
