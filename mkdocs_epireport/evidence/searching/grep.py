"""Counting hits with `git grep`.

The files are read from the pin once for all its searches, and checked against their IDs. Git is then given their
text as one file, so that neither an attribute nor a setting has a say, and no object is unpacked twice.
"""

import re
import sys
import tempfile
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

from mkdocs_epireport.evidence.searching.errors import SearchFailed
from mkdocs_epireport.git.process import GitFailed, GitTimedOut, run_git
from mkdocs_epireport.git.scratch import without_configuration
from mkdocs_epireport.model.searches import Hit, Matches, Query
from mkdocs_epireport.model.wording import shorten

MAX_HITS_KEPT = 1000
MAX_QUERY_LENGTH = 1000

_MAX_MEMORY = 1024**3
_HIT_WIDTH = 200
_GREP = ("grep", "--no-index", "--threads=1", "--text", "--line-number", "-h")
_UTF8 = {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
# Other dialects give these a meaning. Here they would quietly match a letter, and so find nothing.
_FOREIGN_ESCAPE = re.compile(r"\[\^?+\]?+(?:\[:\w++:\]|[^]])*+\]|(\\[dDhnprtxAzZ])|\\.")


def require_sound(query: Query) -> None:
    """Raises SearchFailed."""
    words = (query.text, *query.roots, *query.excluded)
    if not all(words) or any(sign in word for word in words for sign in "\0\n\r"):
        raise SearchFailed("bad-search", "a part of the search is empty or has a line break", "search for one line")
    if sum(map(len, (query.text, *query.excluded))) > MAX_QUERY_LENGTH:
        message = f"the text and the globs of the search are longer than the limit of {MAX_QUERY_LENGTH:,} characters"
        raise SearchFailed("bad-search", message, "split it into several searches")
    for escape in filter(None, _FOREIGN_ESCAPE.findall(query.text) if query.is_regex else ()):
        hint = "write a class such as [0-9] or [[:space:]]"
        raise SearchFailed("bad-search", f"{escape} has no meaning in a POSIX extended regex", hint)


def grep(query: Query, files: Mapping[str, bytes], seconds: float) -> Matches:
    """`files` are the text files in its scope, each ending in a line feed unless it is empty. Raises SearchFailed."""
    paths = _candidates(query, files)
    output = _run(query, b"".join(map(files.__getitem__, paths)), seconds) if paths else b""
    starts = list(accumulate((files[path].count(b"\n") for path in paths), initial=1)) if output else []
    total, with_hits, hits = 0, set(), []
    for found in re.finditer(rb"(\d+):(.*)\n", output):
        index = bisect_right(starts, number := int(found[1])) - 1
        if index == len(paths):  # git finds an empty line after the last line feed
            break
        total += 1
        with_hits.add(paths[index])
        if total <= MAX_HITS_KEPT:
            hits.append(Hit(paths[index], number - starts[index] + 1, _shown(found[2], query)))
    return Matches(total, len(files), tuple(sorted(with_hits)), tuple(hits))


def _candidates(query: Query, files: Mapping[str, bytes]) -> list[str]:
    """A file that lacks a plain text altogether has no line with it."""
    text = query.text.encode(errors="surrogateescape")
    if query.is_regex or (query.ignores_case and not text.isascii()):
        return list(files)
    if query.ignores_case:
        return [path for path, data in files.items() if text.lower() in data.lower()]
    return [path for path, data in files.items() if text in data]


def _run(query: Query, text: bytes, seconds: float) -> bytes:
    options = ["--extended-regexp" if query.is_regex else "--fixed-strings", *["--ignore-case"] * query.ignores_case]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "text").write_bytes(text)
        try:
            return run_git(
                ["-C", scratch, *_GREP, *options, "-f", "-", "text"],
                {**without_configuration(Path(scratch)), **_UTF8},
                stdin=query.text.encode(errors="surrogateescape"),
                timeout=seconds,
                max_memory=_MAX_MEMORY,
                statuses=(0, 1),
            )
        except GitTimedOut as error:
            hint = "simplify the regex, or narrow the search with 'in' or 'except'"
            raise SearchFailed("bad-search", "the search ran past its limit of time", hint) from error
        except GitFailed as error:
            reason = error.reason.rpartition("': ")[2]
            hint = r"write a POSIX extended regex, with \ before a literal ( [ { or +; or leave out 'regex'"
            raise SearchFailed("bad-search", f"git cannot run the search: {shorten(reason)}", hint) from error


def _shown(line: bytes, query: Query) -> str:
    """Of a long line, the part with the text."""
    start = 0 if query.is_regex else line.find(query.text.encode(errors="surrogateescape"))
    start = start - _HIT_WIDTH // 4 if start > _HIT_WIDTH // 2 and len(line) > _HIT_WIDTH else 0
    return shorten(
        "…" * bool(start) + line[start : start + 4 * _HIT_WIDTH].decode(errors="replace").strip(), _HIT_WIDTH
    )
