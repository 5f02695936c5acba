"""What has changed in a source since a record was last read."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

FileState: TypeAlias = Literal["edited", "added", "deleted", "unreadable"]

_SHORT_LINES = 30


class DiffLine(NamedTuple):
    """A line that was added has no `old` number, and one that was deleted no `new` one."""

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
    old_path: str
    path: str
    state: FileState
    hunks: tuple[Hunk, ...]
    lines_left_out: int


class SourceChanges(NamedTuple):
    """For one line of `REREAD.yaml` and one source."""

    name: str
    source: str
    commit: str  # at which it was last read
    files: tuple[FileDiff, ...]
    problem: str | None = None  # why that commit cannot be had

    @property
    def is_short(self) -> bool:
        """Whether it can be shown unfolded, above the record's text."""
        return sum(len(hunk.lines) for file in self.files for hunk in file.hunks) <= _SHORT_LINES
