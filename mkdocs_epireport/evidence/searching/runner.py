"""All the searches of one source at one commit, within limits of time and bytes."""

import contextlib
import time
from collections.abc import Collection, Iterator, Mapping
from typing import TypeAlias
from weakref import WeakKeyDictionary

from mkdocs_epireport.evidence.searching.errors import SearchFailed, past_limit
from mkdocs_epireport.evidence.searching.grep import grep, require_sound
from mkdocs_epireport.evidence.searching.scope import Scopes, leave_out, unsearchable
from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import LFS_POINTER, MAX_SOURCE_BYTES, TOO_LARGE, Snapshot
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.git.scratch import scratch_repository
from mkdocs_epireport.model.searches import Matches, Query
from mkdocs_epireport.model.wording import shorten

MAX_BYTES = 256 * 1024**2
MAX_SECONDS = 10
MAX_SECONDS_FOR_ALL = 30

_FEW_FILES = 20
_BINARY_TEST_BYTES = 8000  # git looks that far for a NUL

SearchOutcome: TypeAlias = Matches | SearchFailed | Unavailable

# By identity and commit, so that a save in `serve` or in an editor runs only the searches that are new.
_known: WeakKeyDictionary[Pins, dict[tuple[str, str], dict[Query, SearchOutcome]]] = WeakKeyDictionary()


def run_searches(
    queries: Collection[Query], snapshot: Snapshot, identity: str, pins: Pins
) -> dict[Query, SearchOutcome]:
    known = _known.setdefault(pins, {}).setdefault((identity, snapshot.commit), {})
    outcomes = {query: known[query] for query in queries if query in known}
    due = [query for query in queries if query not in outcomes]
    try:
        outcomes |= _Runner(snapshot, identity, pins).run(due) if due else {}
    except GitFailed as error:
        failure = Unavailable(f"its files cannot be read: {error.reason}", "clone it again, or delete cache_dir")
        return outcomes | dict.fromkeys(due, failure)
    known |= {query: outcome for query, outcome in outcomes.items() if not isinstance(outcome, Unavailable)}
    return outcomes


class _Runner:
    def __init__(self, snapshot: Snapshot, identity: str, pins: Pins) -> None:
        self._snapshot = snapshot
        self._identity = identity
        self._pins = pins
        self._outcomes: dict[Query, SearchOutcome] = {}
        self._seconds_left: float = MAX_SECONDS_FOR_ALL
        self._sizes: dict[str, int] = {}  # of the blobs that are at hand
        self._blobs: dict[str, bytes] = {}
        self._last_texts: dict[tuple[str, ...], dict[str, bytes]] = {}  # the next search may have the same scope

    def run(self, queries: Collection[Query]) -> dict[Query, SearchOutcome]:
        scopes: dict[Query, tuple[str, ...]] = {}
        with self._repository() as repository:
            finder = Scopes(self._snapshot, repository)
            for query in dict.fromkeys(queries):
                with self._step(query):
                    require_sound(query)
                    scopes[query] = finder.files(query, self._seconds())
            self._measure(repository, scopes)
        shortfall = self._fetch(scopes)
        with self._repository() as repository:
            # A regex that runs out of time must not cost the plain searches theirs.
            for query in sorted(scopes, key=lambda query: (query.is_regex, query.roots, query.excluded)):
                if shortfall and self._absent(scopes[query]) and self._bytes(scopes[query]) <= MAX_BYTES:
                    self._outcomes[query] = _with_except(shortfall, self._absent(scopes[query]))
                    continue
                with self._step(query):
                    seconds = self._seconds()
                    self._outcomes[query] = grep(query, self._texts(repository, scopes[query]), seconds)
        return self._outcomes

    def _repository(self) -> contextlib.AbstractContextManager[Repository]:
        return scratch_repository([self._snapshot.objects_folder()], len(self._snapshot.commit))

    @contextlib.contextmanager
    def _step(self, query: Query) -> Iterator[None]:
        """Counts the time, and keeps a failure as the outcome."""
        started = time.monotonic()
        try:
            yield
        except SearchFailed as failure:
            self._outcomes[query] = SearchFailed(*failure.args)  # without its traceback, which holds the files
        self._seconds_left -= time.monotonic() - started

    def _seconds(self) -> float:
        if self._seconds_left <= 0:
            message = f"the searches of this source ran past their limit of time, {MAX_SECONDS_FOR_ALL} seconds in all"
            raise SearchFailed("bad-search", message, "simplify or narrow the slow ones")
        return min(MAX_SECONDS, self._seconds_left)

    def _oids(self, paths: Collection[str]) -> list[str]:
        return [self._snapshot.entries[path].oid for path in paths]

    def _absent(self, paths: Collection[str]) -> list[str]:
        return [path for path in paths if self._snapshot.entries[path].oid not in self._sizes]

    def _bytes(self, paths: Collection[str]) -> int:
        return sum(self._sizes.get(oid, 0) for oid in self._oids(paths))

    def _measure(self, repository: Repository, scopes: Mapping[Query, tuple[str, ...]]) -> None:
        oids = set(self._oids({path for paths in scopes.values() for path in paths}))
        self._sizes = {oid: size for oid, (_, size) in repository.describe(oids).items()}

    def _fetch(self, scopes: Mapping[Query, tuple[str, ...]]) -> Unavailable | None:
        """What a partial clone lacks for any search, in one batch. Why it cannot be had, if so."""
        absent = self._absent(
            {path for paths in set(scopes.values()) if self._bytes(paths) <= MAX_BYTES for path in paths}
        )
        if not absent:
            return None
        try:
            self._pins.fetch(self._identity, self._snapshot.commit, absent)
            self._snapshot = self._pins.snapshot(self._identity, self._snapshot.commit, ())
        except Unavailable as error:
            return error
        with self._repository() as repository:
            self._measure(repository, scopes)
        return None

    def _texts(self, repository: Repository, paths: tuple[str, ...]) -> dict[str, bytes]:
        """The files that git takes for text, each with a final line feed."""
        if paths in self._last_texts:
            return self._last_texts[paths]
        oids = dict(zip(paths, self._oids(paths), strict=True))
        if self._bytes(paths) > MAX_BYTES:
            raise past_limit(f"the search covers more than the limit of {MAX_BYTES // 1024**2} MB")
        if large := [path for path, oid in oids.items() if self._sizes.get(oid, 0) > MAX_SOURCE_BYTES]:
            raise SearchFailed("bad-search", f"{shorten(large[0])} {TOO_LARGE}", leave_out(large))
        if sum(map(len, self._blobs.values())) > MAX_BYTES:
            self._blobs.clear()
        self._blobs |= repository.blobs(set(oids.values()) - self._blobs.keys())
        files = {path: self._blobs[oid] for path, oid in oids.items()}
        if pointers := [path for path, data in files.items() if data.startswith(LFS_POINTER)]:
            raise unsearchable("a Git LFS pointer", pointers)
        texts = {
            path: data if data[-1:] in b"\n" else data + b"\n"
            for path, data in files.items()
            if data.find(b"\0", 0, _BINARY_TEST_BYTES) < 0
        }
        if not texts:
            message = f"no text file is left to search at {self._snapshot.commit[:7]}"
            raise SearchFailed("missing-path", message, "correct what follows 'in' or 'except'")
        self._last_texts = {paths: texts}
        return texts


def _with_except(shortfall: Unavailable, absent: Collection[str]) -> Unavailable:
    """A clone may lack just its few largest files."""
    if len(absent) > _FEW_FILES:
        return shortfall
    return type(shortfall)(shortfall.cause, f"{shortfall.remedy}; or, to the search, {leave_out(absent)}")
