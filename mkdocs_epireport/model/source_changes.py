"""What has changed in a source since a record was last read."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.searches import Hit, Search

FileState: TypeAlias = Literal["edited", "added", "deleted", "unreadable"]

_SHORT_LINES = 30


class DiffLine(NamedTuple):
    """A line of a diff. One that was added has no `old` number, and one that was removed no `new` one."""

    old: int | None
    new: int | None
    text: str


class Hunk(NamedTuple):
    old_first: int
    new_first: int
    lines: tuple[str, ...]  # each after its sign: `-`, `+` or a space

    def numbered(self) -> Iterator[DiffLine]:
        old, new = self.old_first, self.new_first
        for line in self.lines:
            is_old, is_new = line[0] != "+", line[0] != "-"
            yield DiffLine(old if is_old else None, new if is_new else None, line[1:])
            old, new = old + is_old, new + is_new


class FileDiff(NamedTuple):
    """The changes in and around the cited lines of one file."""

    old_path: str
    path: str
    state: FileState
    hunks: tuple[Hunk, ...]  # none where the source's text may not be shown
    lines_left_out: int
    removed: tuple[Lines, ...] = ()  # by their old numbers
    added: tuple[Lines, ...] = ()  # by their numbers at the pin


class SearchDiff(NamedTuple):
    """A search whose hits differ between the two commits. A hit has no text where that may not be shown."""

    search: Search
    old_total: int
    new_total: int | None  # None: it cannot be run at the pin
    lost: tuple[Hit, ...] = ()
    gained: tuple[Hit, ...] = ()


class SourceChanges(NamedTuple):
    """What has changed in one source, between one commit and the pin, for one record or report."""

    name: str
    source: str
    commit: str  # at which it was last read
    files: tuple[FileDiff, ...]
    problem: str | None = None  # why that commit cannot be had
    searches: tuple[SearchDiff, ...] = ()
    compare_url: str | None = None  # the forge's own diff of the two commits

    @property
    def is_empty(self) -> bool:
        """Whether both commits could be had, and nothing that is cited differs."""
        return not (self.files or self.searches or self.problem)

    @property
    def is_short(self) -> bool:
        """Whether it can be shown unfolded, above the record's text."""
        return sum(len(hunk.lines) for file in self.files for hunk in file.hunks) <= _SHORT_LINES
