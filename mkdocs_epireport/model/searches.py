"""Searches of a source: as a record states them, and what they find."""

from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import code_span, count

MAX_LINE_LENGTH = 4096


class Query(NamedTuple):
    """What a search looks for, and where."""

    text: str
    is_regex: bool = False
    ignores_case: bool = False
    roots: tuple[str, ...] = ()  # none: the whole tree
    excluded: tuple[str, ...] = ()  # git's globs

    def __str__(self) -> str:
        """Write it as a search line does."""
        lists = (" in ", self.roots), (" except ", self.excluded)
        scope = "".join(word + ", ".join(map(code_span, paths)) for word, paths in lists if paths)
        kind, case = "regex " if self.is_regex else "", ", ignoring case" if self.ignores_case else ""
        return f"{kind}{code_span(self.text)}{scope}{case}"


class Search(NamedTuple):
    """A search line."""

    source: str
    query: Query
    expected: int
    at: Span
    record: str | None
    records: tuple[str, ...]

    @property
    def citation(self) -> Citation:
        """The root of its source, by which it is bound to that source like other evidence."""
        return Citation(self.source, ".")


class Hit(NamedTuple):
    path: str
    line: int
    text: str | None  # None: the source may not be shown
    url: str | None = None


class Matches(NamedTuple):
    total: int
    files_searched: int
    files_skipped: int  # as binary
    files: tuple[str, ...]  # all that have a hit
    hits: tuple[Hit, ...]  # the first ones

    @property
    def coverage(self) -> str:
        """How many files were searched and how many were not, in words."""
        skipped = f", {count(self.files_skipped, 'binary file')} not searched" if self.files_skipped else ""
        return f"{count(self.files_searched, 'file')} searched{skipped}"


def search_value(source: str, query: Query, hits: int) -> str:
    """Write what follows `Searched:` in a search line."""
    return f"{'' if source == MAIN_SOURCE else f'{source} '}{query}: {count_hits(hits)}"


def count_hits(number: int) -> str:
    return count(number, "hit") if number else "no hits"
