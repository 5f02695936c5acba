"""The outline of a source file, in bounded time."""

import pickle
import posixpath
import subprocess
import sys

from mkdocs_epireport.evidence.symbols import languages
from mkdocs_epireport.evidence.symbols.definitions import outline_of_code
from mkdocs_epireport.evidence.symbols.outline import NoOutline, Outline

MAX_CHARACTERS = 8 * 1024**2
MAX_SECONDS = 10

# The parser cannot be interrupted, and takes quadratic time on some broken files. Up to here that is a few seconds.
_SURELY_QUICK = 50_000
_IN_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import answer_parent; answer_parent()"


def parse_code(path: str, text: str) -> Outline:
    """Raises NoOutline."""
    language = languages.BY_EXTENSION.get(posixpath.splitext(path)[1].lower())
    if language is None:
        raise NoOutline(f"is not {languages.NAMES}")
    if len(text) > MAX_CHARACTERS:
        raise NoOutline("is larger than the limit of 8 MB for parsing")
    if len(text) <= _SURELY_QUICK:
        return outline_of_code(text, language)
    command, question = [sys.executable, "-I", "-c", _IN_CHILD, *sys.path], pickle.dumps((text, language))
    try:
        child = subprocess.run(command, input=question, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        raise NoOutline(f"does not parse within the limit of {MAX_SECONDS} seconds") from error
    answer: Outline | NoOutline = pickle.loads(child.stdout)
    if isinstance(answer, NoOutline):
        raise answer
    return answer


def answer_parent() -> None:
    try:
        pickle.dump(outline_of_code(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    except NoOutline as error:
        pickle.dump(error, sys.stdout.buffer)
