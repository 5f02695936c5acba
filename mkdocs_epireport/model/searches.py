"""Searches of a source: as a record states them, and what they find."""

from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import code_span, count


class Query(NamedTuple):
    text: str
    is_regex: bool = False
    ignores_case: bool = False
    roots: tuple[str, ...] = ()  # none: the whole tree
    excluded: tuple[str, ...] = ()  # git's globs

    def __str__(self) -> str:
        """As a search line has it."""
        lists = (" in ", self.roots), (" except ", self.excluded)
        scope = "".join(word + ", ".join(map(code_span, paths)) for word, paths in lists if paths)
        return f"{'regex ' * self.is_regex}{code_span(self.text)}{scope}{', ignoring case' * self.ignores_case}"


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
        """The root of its source."""
        return Citation(self.source, ".")


class Hit(NamedTuple):
    path: str
    line: int
    text: str
    url: str | None = None


class Matches(NamedTuple):
    total: int
    files_searched: int
    files: tuple[str, ...]  # all that have a hit
    hits: tuple[Hit, ...]  # the first ones


def search_value(source: str, query: Query, hits: int) -> str:
    """What follows `Searched:`."""
    return f"{'' if source == MAIN_SOURCE else f'{source} '}{query}: {count_hits(hits)}"


def count_hits(number: int) -> str:
    return count(number, "hit") if number else "no hits"
