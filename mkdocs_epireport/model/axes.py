"""The tables of the option `axes`, and the paths by which they find their values in the front matter of reports."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.documents import Nested
from mkdocs_epireport.model.vocabulary import field_key

KeyPath: TypeAlias = tuple[str, ...]  # keys, each within the value of the one before


class AxesTable(NamedTuple):
    """One table of the option. `path` leads to the mapping of the axes, and the other paths start within one axis."""

    title: str
    path: KeyPath
    values: KeyPath
    records: KeyPath | None = None
    note: KeyPath | None = None


def front_matter_of(analysis: Unit) -> list[Nested]:
    """Return the front matter of each report of an analysis, which is where the `path` of a table starts."""
    return [{key: field.nested or field.value for key, field in report.front.items()} for report in analysis.reports]


def follow(starts: Iterable[Nested], path: KeyPath) -> list[Nested]:
    """List the texts and the mappings to which a path leads. A list on the way or at the end stands for its items."""
    found = list(_without_lists(starts))
    for step in map(field_key, path):
        mappings = (each for each in found if isinstance(each, dict))
        found = list(
            _without_lists(value for each in mappings for key, value in each.items() if field_key(key) == step)
        )
    return found


def pairs_in(values: Iterable[Nested]) -> list[tuple[str, Nested]]:
    """List the keys of those values that are mappings, each with its own value."""
    return [pair for each in values if isinstance(each, dict) for pair in each.items()]


def _without_lists(values: Iterable[Nested]) -> Iterator[Nested]:
    for value in values:
        if isinstance(value, list):
            yield from _without_lists(value)
        else:
            yield value
