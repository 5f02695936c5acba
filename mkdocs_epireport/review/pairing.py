"""Which section, row or piece of evidence on one side of a change is which on the other."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from typing import TypeAlias, TypeVar

from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.review.content import Content, RowContent
from mkdocs_epireport.review.sections import Section

T = TypeVar("T")
Pairs: TypeAlias = list[tuple[T | None, T | None]]  # None: it is on the other side alone

_MAX_COMPARED = 200


def matched(
    old: Sequence[T],
    new: Sequence[T],
    keys: Iterable[Callable[[T], Hashable]],
    similarity: Callable[[T, T], float] | None = None,
) -> Pairs[T]:
    """Pair the items of two lists.

    They are paired by each key in turn, where it is not None. Each that is left goes with the most similar one, if
    their `similarity` is above 0.
    """
    partners: dict[int, int] = {}
    free = dict(enumerate(new))
    for key in keys:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for index in reversed(free):
            waiting[key(free[index])].append(index)
        for index, item in enumerate(old):
            if index not in partners and (value := key(item)) is not None and waiting[value]:
                partners[index] = waiting[value].pop()
                del free[partners[index]]
    if similarity:
        left = [index for index in range(len(old)) if index not in partners][:_MAX_COMPARED]
        scores = [(-similarity(old[i], free[j]), i, j) for i in left for j in list(free)[:_MAX_COMPARED]]
        for score, i, j in sorted(scores):
            if score < 0 and i not in partners and j in free:
                partners[i] = j
                del free[j]
    pairs: Pairs[T] = [(item, new[partners[index]] if index in partners else None) for index, item in enumerate(old)]
    return pairs + [(None, item) for item in free.values()]


def evidence_similarity(a: Described, b: Described) -> float:
    """Score how likely one piece of evidence is an edit of another, by its file and its words."""
    if a.kind != b.kind:
        return 0
    shared = share_of(a.words, b.words)
    if a.target == b.target:
        return shared + 1
    return shared if shared > 0.5 else 0


def share_of(a: Set[T], b: Set[T]) -> float:
    """Return the share of the members of two sets that are in both."""
    both = len(a & b)
    return both / (len(a) + len(b) - both) if both else 0


class Sides:
    """The two sides of an analysis, with their sections and rows paired."""

    def __init__(self, before: Content, after: Content) -> None:
        self.before, self.after = before, after
        self.staying = [name for name in after.records if name in before.records]
        self.sections = _matched_sections(before.sections.all, after.sections.all)
        self._successors = {old: new for old, new in self.sections if old}
        self.rows = {key: _matched_rows(before.rows[key], after.rows[key]) for key in {**before.rows, **after.rows}}

    def is_same(self, old: Section | None, new: Section | None) -> bool:
        """Tell whether two sections are a pair, or both are None."""
        if old is None or new is None:
            return old is new
        return self._successors[old] is new


def _matched_rows(old: list[RowContent], new: list[RowContent]) -> Pairs[RowContent]:
    def similarity(a: RowContent, b: RowContent) -> float:
        shared = len(a.cells.items() & b.cells.items())
        return shared + (2 if a.cells.get("function") == b.cells.get("function") else 1)

    def cells(row: RowContent) -> Hashable:
        return tuple(row.cells.items())

    return matched(old, new, [lambda row: (cells(row), row.section and row.section.titles), cells], similarity)


def _matched_sections(old: list[Section], new: list[Section]) -> Pairs[Section]:
    namesakes: list[dict[Hashable, int]] = [defaultdict(int), defaultdict(int)]
    for side, sections in zip(namesakes, (old, new), strict=True):
        for section in sections:
            side[_place(section)] += 1
    keys: list[Callable[[Section], Hashable]] = [
        lambda each: each.record if each.kind == "record" else None,
        # Where as many have one title as before, each is the one at its place, whatever it now says.
        lambda each: _place(each) if namesakes[0][_place(each)] == namesakes[1][_place(each)] else None,
        lambda each: (_place(each), each.text),
        _by(lambda each: (each.file, each.title, each.text)),
        _by(lambda each: (each.title, each.text) if each.title and each.text else None),
        _by(lambda each: (each.file, each.title)),
        _by(lambda each: (each.file, each.text, len(each.titles)) if each.title else None),
    ]
    return matched(old, new, keys)


def _place(section: Section) -> Hashable:
    return section.kind, section.record, section.file, section.titles


def _by(key: Callable[[Section], Hashable]) -> Callable[[Section], Hashable]:
    """Limit a key to the sections of one kind and one record."""
    return lambda section: None if (value := key(section)) is None else (section.kind, section.record, value)
