"""The tables of axes: the cells that each analysis gives them, and their columns and rows across all analyses."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import NamedTuple, TypeAlias
from urllib.parse import quote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.axes import AxesTable, KeyPath, follow, front_matter_of, pairs_in
from mkdocs_epireport.model.documents import Nested, Prose
from mkdocs_epireport.model.vocabulary import field_key

NOT_GIVEN = "not given"  # the analysis lacks the axis
NO_VALUE = "no value"  # it has the axis, and lists no value on it


class Backing(NamedTuple):
    """A record that backs a value on an axis, or other text that the author wrote in place of a record."""

    name: str
    page: str | None = None
    is_own_record: bool = False  # and so has a card among those of its analysis
    is_superseded: bool = False


class Value(NamedTuple):
    """One value of an analysis on one axis, with the records behind it and the notes that concern it alone."""

    text: str
    records: tuple[Backing, ...]
    notes: tuple[str, ...]


class Cell(NamedTuple):
    """What one analysis says on one axis."""

    values: tuple[Value, ...]
    notes: tuple[str, ...]
    page: str  # of the report that says it


Cells: TypeAlias = dict[str, Cell]  # by axis, as the analysis writes it


class CellReader:
    """Reads the cells of one analysis. `public` makes a text fit to be published."""

    def __init__(self, analysis: Unit, public: Callable[[str], str], is_superseded: Callable[[str], bool]) -> None:
        self._analysis = analysis
        self._public = public
        self._is_superseded = is_superseded

    def cells(self, table: AxesTable) -> Cells:
        """Read one table's cells. An axis that several reports give has the values of them all."""
        firsts: dict[str, tuple[str, str]] = {}
        axes: dict[str, list[Nested]] = defaultdict(list)
        for report, front_matter in zip(self._analysis.reports, front_matter_of(self._analysis), strict=True):
            for name, axis in pairs_in(follow([front_matter], table.path)):
                if not isinstance(axis, Prose) or axis.text:
                    firsts.setdefault(_folded(name), (self._public(name), self._analysis.pages[report.path]))
                    axes[_folded(name)].append(axis)
        return {name: self._cell(table, axes[key], page) for key, (name, page) in firsts.items()}

    def _cell(self, table: AxesTable, axis: list[Nested], page: str) -> Cell:
        texts = self._distinct(_texts_at(axis, table.values))
        records = self._beside_values(axis, table.values, table.records)
        # A note that lies in the same item of a list as a value is about that value. Any other is about the axis.
        are_of_values = bool(texts and table.note and _shared_start(table.values, table.note))
        notes = self._beside_values(axis, table.values, table.note if are_of_values else None)
        values = (Value(text, self._records(records[text]), self._distinct(notes[text])) for text in texts)
        return Cell(tuple(values), () if are_of_values else self._distinct(_texts_at(axis, table.note)), page)

    def _beside_values(self, axis: list[Nested], values: KeyPath, other: KeyPath | None) -> dict[str, list[Prose]]:
        """Map each value of an axis to its records or notes: the texts that `other` finds below the same keys."""
        beside: dict[str, list[Prose]] = defaultdict(list)
        if other is not None:
            shared = _shared_start(values, other)
            for item in follow(axis, values[:shared]):
                texts = _texts_at([item], other[shared:])
                for value in self._distinct(_texts_at([item], values[shared:])):
                    beside[value] += texts
        return beside

    def _distinct(self, texts: Iterable[Prose]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._public(each.text) for each in texts))

    def _records(self, texts: Iterable[Prose]) -> tuple[Backing, ...]:
        return tuple(dict.fromkeys(record for text in texts for record in self._named_in(text)))

    def _named_in(self, text: Prose) -> Iterator[Backing]:
        analysis = self._analysis
        if document := analysis.document_named(text):
            name = document.record_id
            yield self._own_record(name) if name else Backing(text.text, analysis.pages[document.path])
        elif not text.references:
            yield Backing(self._public(text.plain))
        for reference in text.references:
            target = analysis.targets[reference]
            if target.record and analysis.declares(target.record):
                yield self._own_record(target.record)
            else:
                page = target.destination.path if target.destination and not target.destination.in_docs else None
                yield Backing(self._public(target.foreign_record or reference.id or reference.href or ""), page)

    def _own_record(self, name: str) -> Backing:
        return Backing(name, paths.record_page(self._analysis.name, name), True, self._is_superseded(name))


def _texts_at(starts: list[Nested], path: KeyPath | None) -> list[Prose]:
    return [] if path is None else [each for each in follow(starts, path) if isinstance(each, Prose) and each.text]


def _shared_start(one: KeyPath, other: KeyPath) -> int:
    """Count the keys with which two paths both begin."""
    return len(list(takewhile(lambda keys: field_key(keys[0]) == field_key(keys[1]), zip(one, other, strict=False))))


def _folded(axis: str) -> str:
    """Normalise a key, so that `read_back`, `read-back` and `Read back` are equal, and `C` and `C++` are not."""
    return re.sub(r"[\s_-]+", "_", axis.lower())


class Column(NamedTuple):
    """An axis, with the choices of its filter. Each choice is a pair of a token and a text."""

    title: str
    key: str  # names its filter in the page and in the URL
    choices: list[tuple[str, str]]

    @property
    def longest_word(self) -> int:
        """The length of the longest part of its title that a line cannot break."""
        return max(map(len, _folded(self.title).split("_")))


class Table(NamedTuple):
    """A table of axes across all analyses."""

    options: AxesTable
    slug: str
    columns: list[Column]
    rows: dict[str, list[Cell | None]]  # by analysis, with None for an axis that it lacks

    @property
    def file_name(self) -> str:
        """The name of its CSV file, without the suffix."""
        return f"axes-{self.slug}"


def tables_of(tables: Sequence[AxesTable], analyses: Mapping[str, Sequence[Cells]]) -> list[Table]:
    """Put the cells of all analyses together. Each analysis has its cells for each table, in their order."""
    slugs = _slugs([table.title for table in tables], "-")
    by_table = ({name: cells[number] for name, cells in analyses.items()} for number in range(len(tables)))
    return list(map(_table, tables, slugs, by_table))


def _table(options: AxesTable, slug: str, analyses: Mapping[str, Cells]) -> Table:
    titles: dict[str, str] = {}
    # The analysis with the most axes sets their order.
    for axis in (axis for cells in sorted(analyses.values(), key=len, reverse=True) for axis in cells):
        titles.setdefault(_folded(axis), axis)
    folded = {name: {_folded(axis): cell for axis, cell in cells.items()} for name, cells in analyses.items()}
    rows = {name: [cells.get(axis) for axis in titles] for name, cells in folded.items()}
    columns = []
    for title, key, cells in zip(titles.values(), _slugs(titles, "_"), zip(*rows.values(), strict=True), strict=True):
        choices = {choice for cell in cells for choice in choices_of(cell)}
        columns.append(Column(title, f"by_{key}", sorted(choices, key=_values_first)))
    return Table(options, slug, columns, rows)


def choices_of(cell: Cell | None) -> list[tuple[str, str]]:
    """List the choices of a column's filter that show this cell. A cell with no values has a token in brackets."""
    if cell and cell.values:
        return [(quote(value.text, safe=" "), value.text) for value in cell.values]
    blank = f"({NO_VALUE if cell else NOT_GIVEN})"
    return [(blank, blank)]


def _values_first(choice: tuple[str, str]) -> tuple[bool, str, str]:
    token, text = choice
    return token.startswith("("), text.casefold(), text


def _slugs(names: Iterable[str], separator: str) -> list[str]:
    """Make a distinct word of each name, of ASCII letters and digits, for a file name or an attribute."""
    slugs: dict[str, None] = {}
    for name in names:
        stem = re.findall("[a-z0-9]+", name.lower()[:80])
        candidates = (separator.join([*stem, str(number)] if number > 1 or not stem else stem) for number in count(1))
        slugs[next(slug for slug in candidates if slug not in slugs)] = None
    return list(slugs)
