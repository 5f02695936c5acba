"""Running all the searches of one source at one commit, within limits of time and bytes."""

import contextlib
import time
from collections.abc import Collection, Iterator, Mapping
from typing import TypeAlias
from weakref import WeakKeyDictionary

import regex

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.searching.limits import SearchFailed, SearchTimedOut, past_limit, seconds_until
from mkdocs_epireport.evidence.searching.patterns import compile_query
from mkdocs_epireport.evidence.searching.scope import Scopes, leave_out, unsearchable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import LFS_POINTER, MAX_SOURCE_BYTES, TOO_LARGE, Snapshot
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.model.searches import MAX_LINE_LENGTH, Hit, Matches, Query
from mkdocs_epireport.model.wording import shorten

MAX_BYTES = 256 * 1024**2
MAX_SECONDS = 10
MAX_SECONDS_FOR_ALL = 30
MAX_HITS_KEPT = 1000
MAX_QUERY_LENGTH = 1000
_SHOWN_WIDTH = 200
_FEW_FILES = 20

SearchOutcome: TypeAlias = Matches | SearchFailed | Unavailable
# By identity and commit, so that a save in `serve` or in an editor runs only the searches that are new.
_known: WeakKeyDictionary[Pins, dict[tuple[str, str], dict[Query, SearchOutcome]]] = WeakKeyDictionary()


def run_searches(
    queries: Collection[Query], snapshot: Snapshot, identity: str, pins: Pins
) -> dict[Query, SearchOutcome]:
    """Run searches at a commit. Their hits have no text unless the settings allow showing this source."""
    known = _known.setdefault(pins, {}).setdefault((identity, snapshot.commit), {})
    outcomes = {query: known[query] for query in queries if query in known}
    due = [query for query in queries if query not in outcomes]
    if not due:
        return outcomes
    try:
        outcomes |= _Runner(snapshot, identity, pins).run(due)
    except GitFailed as error:
        detail = "" if pins.settings.is_publishing else f": {error.reason}"  # git's words may name a path
        failure = Unavailable(f"its files cannot be read{detail}", "clone it again, or delete cache_dir")
        return outcomes | dict.fromkeys(due, failure)
    known |= {query: outcome for query, outcome in outcomes.items() if not isinstance(outcome, Unavailable)}
    return outcomes


def _require_sound(query: Query) -> None:
    """Refuse a query that is empty, has a line break or is too long."""
    words = (query.text, *query.roots, *query.excluded)
    if not all(words) or any(sign in word for word in words for sign in "\0\n\r"):
        raise SearchFailed("bad-search", "a part of the search is empty or has a line break", "search for one line")
    if sum(map(len, (query.text, *query.excluded))) > MAX_QUERY_LENGTH:
        message = f"the text and the globs of the search are longer than the limit of {MAX_QUERY_LENGTH:,} characters"
        raise SearchFailed("bad-search", message, "split it into several searches")
    if len(str(query)) > MAX_LINE_LENGTH:
        message = f"the search is longer than the limit of {MAX_LINE_LENGTH:,} characters"
        raise SearchFailed("bad-search", message, "split it into several searches")


def _with_except(shortfall: Unavailable, absent: Collection[str]) -> Unavailable:
    """Add the `except` for the absent files to a remedy, since a clone may lack just its few largest ones."""
    if len(absent) > _FEW_FILES:
        return shortfall
    return type(shortfall)(shortfall.cause, f"{shortfall.remedy}; or, to the search, {leave_out(absent)}")


class SearchedFile:
    """The lines of a source file, without their endings, as one text that a pattern can run through."""

    def __init__(self, source: SourceText) -> None:
        self.is_binary = source.is_binary
        self.is_fully_decoded = source.is_fully_decoded
        lines = [] if source.is_binary else source.lines
        self._has_lines = bool(lines)
        # To git and the forges, a file whose lines end in CR alone is one line. `^` and `$` must still match in it.
        self._is_one_line = len(lines) == 1
        self._text = "\n".join(lines).replace("\r\n", "\n").removesuffix("\r")
        if self._is_one_line:
            self._text = self._text.replace("\r", "\n")

    def hits(self, pattern: regex.Pattern[str], deadline: float) -> Iterator[tuple[int, int]]:
        """Yield the number of each line that matches, and the offset of its first match. Raises TimeoutError."""
        text, start, number = self._text, 0, 1
        while self._has_lines and (found := pattern.search(text, start, timeout=seconds_until(deadline))):
            number += text.count("\n", start, found.start())
            yield 1 if self._is_one_line else number, found.start()
            start, number = text.find("\n", found.start()) + 1, number + 1
            if not start:
                break

    def line_at(self, offset: int) -> str:
        """Return the line around an offset. Of a long line, only the part near the offset."""
        start, end = self._text.rfind("\n", 0, offset) + 1, self._text.find("\n", offset)
        line, column = self._text[start : end if end >= 0 else None], offset - start
        if len(line) > _SHOWN_WIDTH and column > _SHOWN_WIDTH // 2:
            line = "…" + line[column - _SHOWN_WIDTH // 4 :]
        return shorten(line[: 4 * _SHOWN_WIDTH].strip(), _SHOWN_WIDTH)


class _Runner:
    """Runs searches at one commit. They share the files that are read, and one limit of time."""

    def __init__(self, snapshot: Snapshot, identity: str, pins: Pins) -> None:
        self._snapshot = snapshot
        self._identity = identity
        self._pins = pins
        self._outcomes: dict[Query, SearchOutcome] = {}
        self._seconds_left: float = MAX_SECONDS_FOR_ALL
        self._sizes: dict[str, int] = {}  # by path, of the files that need no fetch
        self._files: dict[str, SearchedFile] = {}  # by path, of those that were read

    def run(self, queries: Collection[Query]) -> dict[Query, SearchOutcome]:
        finder, scopes = Scopes(self._snapshot), {}
        for query in dict.fromkeys(queries):
            with self._step(query):
                _require_sound(query)
                scopes[query] = finder.files(query, self._deadline())
        shortfall = self._fetch(set(scopes.values()))
        # A regex that runs out of time must not cost the plain searches theirs.
        for query in sorted(scopes, key=lambda query: (query.is_regex, query.roots, query.excluded)):
            paths = scopes[query]
            if shortfall and self._absent(paths) and self._bytes(paths) <= MAX_BYTES:
                self._outcomes[query] = _with_except(shortfall, self._absent(paths))
                continue
            with self._step(query):
                self._deadline()  # nothing is compiled or read once the time for all is spent
                pattern = compile_query(query)
                self._outcomes[query] = self._search(query, pattern, self._read(paths))
        return self._outcomes

    @contextlib.contextmanager
    def _step(self, query: Query) -> Iterator[None]:
        """Count the time of a part of a search, and keep its failure as the outcome."""
        started = time.monotonic()
        try:
            yield
        except SearchFailed as failure:
            self._outcomes[query] = type(failure)(*failure.args)  # without its traceback, which holds the files
        except (TimeoutError, MemoryError) as error:
            limit = "its limit of time" if isinstance(error, TimeoutError) else "the memory at hand"
            hint = "simplify the regex, or narrow the search with 'in' or 'except'"
            self._outcomes[query] = SearchTimedOut("bad-search", f"the search ran past {limit}", hint)
        self._seconds_left -= time.monotonic() - started

    def _deadline(self) -> float:
        """Return the time by which the next step must end. Raises SearchTimedOut if no time is left."""
        if self._seconds_left <= 0:
            message = f"the searches of this source ran past their limit of time, {MAX_SECONDS_FOR_ALL} seconds in all"
            raise SearchTimedOut("bad-search", message, "simplify or narrow the slow ones")
        return time.monotonic() + min(MAX_SECONDS, self._seconds_left)

    def _absent(self, paths: Collection[str]) -> list[str]:
        return [path for path in paths if path not in self._sizes]

    def _bytes(self, paths: Collection[str]) -> int:
        return sum(self._sizes.get(path, 0) for path in paths)

    def _fetch(self, scopes: Collection[tuple[str, ...]]) -> Unavailable | None:
        """Measure the files, and fetch in one batch those that a partial clone lacks. Return why that failed, if so."""
        covered = {path for paths in scopes for path in paths}
        self._sizes = self._snapshot.sizes(covered)
        absent = self._absent({path for paths in scopes if self._bytes(paths) <= MAX_BYTES for path in paths})
        if not absent:
            return None
        try:
            self._pins.fetch(self._identity, self._snapshot.commit, absent)
            self._snapshot = self._pins.snapshot(self._identity, self._snapshot.commit, ())
        except Unavailable as error:
            return error
        self._sizes = self._snapshot.sizes(covered)
        return None

    def _read(self, paths: Collection[str]) -> dict[str, SearchedFile]:
        """Read the files of a search, and keep them for the next one. Raises SearchFailed."""
        if self._bytes(paths) > MAX_BYTES:
            raise past_limit(f"the search covers more than the limit of {MAX_BYTES // 1024**2} MB")
        if large := [path for path in paths if self._sizes.get(path, 0) > MAX_SOURCE_BYTES]:
            raise SearchFailed("bad-search", f"{shorten(large[0])} {TOO_LARGE}", leave_out(large))
        if self._bytes(self._files.keys() | paths) > MAX_BYTES:
            self._files.clear()
        contents = self._snapshot.read([path for path in paths if path not in self._files])
        if pointers := [path for path, data in contents.items() if data.startswith(LFS_POINTER)]:
            raise unsearchable("is a Git LFS pointer", pointers)
        while contents:  # so that the bytes and the text of all files are never held together
            path, data = contents.popitem()
            self._files[path] = SearchedFile(SourceText(data))
        return {path: self._files[path] for path in paths}

    def _search(self, query: Query, pattern: regex.Pattern[str], files: Mapping[str, SearchedFile]) -> Matches:
        texts = self._text_files(query, files)
        deadline, shows_source = self._deadline(), self._pins.settings.shows_source(self._identity)
        total, with_hits, hits = 0, set(), []
        for path, file in texts.items():
            for number, offset in file.hits(pattern, deadline):
                total += 1
                with_hits.add(path)
                if total <= MAX_HITS_KEPT:
                    hits.append(Hit(path, number, file.line_at(offset) if shows_source else None))
        return Matches(total, len(texts), len(files) - len(texts), tuple(sorted(with_hits)), tuple(hits))

    def _text_files(self, query: Query, files: Mapping[str, SearchedFile]) -> dict[str, SearchedFile]:
        """Leave out the binary files. Raises SearchFailed where a count of the rest would mislead."""
        for root in query.roots:
            if (file := files.get(root.removeprefix("./"))) and file.is_binary:
                message = f"{shorten(root)} is a binary file, so the search stays unverified"
                raise SearchFailed("uncheckable-evidence", message, "take it out of what follows 'in'")
        texts = {path: file for path, file in files.items() if not file.is_binary}
        if not texts:
            message = f"no text file is left to search at {self._snapshot.commit[:7]}"
            raise SearchFailed("missing-path", message, "correct what follows 'in' or 'except'")
        undecoded = [path for path, file in texts.items() if not file.is_fully_decoded]
        if undecoded and not query.text.isascii():
            raise unsearchable("is in an unknown encoding, which may hide text that is not ASCII", undecoded)
        return texts
