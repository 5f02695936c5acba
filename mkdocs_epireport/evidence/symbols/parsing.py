"""The outline of a source file: in bounded time, and once for each text."""

import contextlib
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.symbols import definitions, languages
from mkdocs_epireport.evidence.symbols.outline import NoOutline, Outline
from mkdocs_epireport.model.paths import is_markdown

MAX_CHARACTERS = 8 * 1024**2
MAX_SECONDS = 10

# The parser cannot be interrupted, and takes quadratic time on some broken files. Up to here that is a few seconds.
_SURELY_QUICK = 50_000
_WORTH_A_PROCESS = 150_000
_MAX_KNOWN = 256
_IN_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {definitions.__name__} import serve_parent; serve_parent()"

_File: TypeAlias = tuple[str, languages.Language | None]  # its text, and no language for Markdown

_known: dict[_File, Outline | NoOutline] = {}  # a file is cited many times, and again on each save


def has_headings(path: str) -> bool:
    return is_markdown(path) or path.lower().endswith(".mdx")


def outline_of(path: str, source: SourceText) -> Outline | NoOutline:
    text, language = file = _as_file(path, source)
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
    with _parsing_in_child([file]):
        pass
    return _known.get(file) or _remember(file, NoOutline(f"does not parse within the limit of {MAX_SECONDS} seconds"))


def parsing_meanwhile(sources: Mapping[str, SourceText]) -> contextlib.AbstractContextManager[None]:
    """While the caller does other work, another process makes the outlines that will be asked for."""
    files = [_as_file(path, source) for path, source in sources.items()]
    due = [file for file in files if file[1] and len(file[0]) <= _SURELY_QUICK and file not in _known][:_MAX_KNOWN]
    is_worth_it = sum(len(text) for text, _ in due) > _WORTH_A_PROCESS
    return _parsing_in_child(due) if is_worth_it else contextlib.nullcontext()


def _as_file(path: str, source: SourceText) -> _File:
    return "\n".join(source.lines), languages.language_of(path)


def _remember(file: _File, outline: Outline | NoOutline) -> Outline | NoOutline:
    for oldest in list(_known)[:-_MAX_KNOWN]:
        _known.pop(oldest, None)
    _known[file] = outline
    return outline


@contextlib.contextmanager
def _parsing_in_child(files: Sequence[_File]) -> Iterator[None]:
    """At its end their outlines are known, unless the child has failed or run out of time."""
    with tempfile.TemporaryFile() as question:
        pickle.dump(files, question)
        question.seek(0)
        command = [sys.executable, "-I", "-S", "-c", _IN_CHILD, *sys.path]
        with subprocess.Popen(command, stdin=question, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            try:
                yield
                with contextlib.suppress(subprocess.TimeoutExpired, EOFError, pickle.UnpicklingError):
                    outlines = pickle.loads(child.communicate(timeout=MAX_SECONDS)[0])
                    for file, outline in zip(files, outlines, strict=True):
                        _remember(file, outline)
            finally:
                child.kill()
