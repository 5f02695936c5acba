"""The outline of a source file: in bounded time, and once for each text."""

import pickle
import subprocess
import sys
from typing import TypeAlias
from weakref import WeakSet

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.symbols import definitions, languages
from mkdocs_epireport.evidence.symbols.outline import NoOutline, Outline
from mkdocs_epireport.model.paths import has_headings

MAX_CHARACTERS = 8 * 1024**2
MAX_SECONDS = 10

# The parser cannot be interrupted, and takes quadratic time on some broken files. Up to here that is a few seconds.
_SURELY_QUICK = 50_000
_MAX_KNOWN = 256
_IN_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {definitions.__name__} import serve_parent; serve_parent()"

_File: TypeAlias = tuple[str, languages.Language | None]  # its text, and no language for Markdown

_known: dict[_File, Outline | NoOutline] = {}  # a file is cited many times, and again on each save
# A busy machine may be the cause, so a time-out holds only until the file is read again.
_timed_out: WeakSet[SourceText] = WeakSet()


def outline_of(path: str, source: SourceText) -> Outline | NoOutline:
    text, language = file = "\n".join(source.lines), languages.language_of(path)
    if language is None and not has_headings(path):
        return NoOutline(f"is not {languages.NAMES}")
    if len(text) > MAX_CHARACTERS:
        return NoOutline("is larger than the limit of 8 MB for parsing")
    if known := _known.get(file):
        return known
    if language is None:
        from mkdocs_epireport.evidence.symbols.headings import outline_of_markdown

        return _remember(file, outline_of_markdown(text))
    if len(text) <= _SURELY_QUICK:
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
