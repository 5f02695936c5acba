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
        """Write the query as a search line has it."""
        text = f"regex {code_span(self.text)}" if self.is_regex else code_span(self.text)
        if self.roots:
            text += " in " + ", ".join(map(code_span, self.roots))
        if self.excluded:
            text += " except " + ", ".join(map(code_span, self.excluded))
        if self.ignores_case:
            text += ", ignoring case"
        return text


class Search(NamedTuple):
    """A search line of a record: a query, and the number of hits that it is said to have."""

    source: str
    query: Query
    expected: int
    at: Span
    record: str | None
    records: tuple[str, ...]

    @property
    def kind(self) -> str:
        return "search"

    @property
    def citation(self) -> Citation:
        """A citation of the source's root, which binds the search to its source as other evidence is bound."""
        return Citation(self.source, ".")

    @property
    def identity(self) -> list[str]:
        """The key that tells this search from others in its record.

        It leaves out the number of hits, which a new pin may change.
        """
        return [self.source, str(self.query)]


class Hit(NamedTuple):
    """A line of a source that a search matches."""

    path: str
    line: int
    text: str | None  # None: the source may not be shown
    url: str | None = None


class Matches(NamedTuple):
    """What a search found, and in how many files it looked."""

    total: int
    files_searched: int
    files_skipped: int  # because they are binary
    files: tuple[str, ...]  # all that have a hit
    hits: tuple[Hit, ...]  # the first ones

    @property
    def coverage(self) -> str:
        """How many files were searched and how many were not, in words."""
        skipped = f", {count(self.files_skipped, 'binary file')} not searched" if self.files_skipped else ""
        return f"{count(self.files_searched, 'file')} searched{skipped}"


def search_value(source: str, query: Query, hits: int) -> str:
    """Write what follows `Searched:` in a search line."""
    prefix = "" if source == MAIN_SOURCE else f"{source} "
    return f"{prefix}{query}: {count_hits(hits)}"


def count_hits(number: int) -> str:
    return count(number, "hit") if number else "no hits"
