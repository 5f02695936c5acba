"""What becomes of a piece of evidence at another commit."""

from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.searches import Matches, Query

State: TypeAlias = Literal["unchanged", "moved", "changed", "gone", "unverified"]


class DriftResult(NamedTuple):
    """The state of a piece of evidence at another commit, and what stands in its place there."""

    state: State
    now: Citation | None = None  # where it stands at the other commit, with lines even if none were cited
    note: str | None = None
    passage: str | None = None  # as it now stands, if it changed and the source may be shown
    first_line: int = 1  # of the passage
    lines: tuple[Lines, ...] = ()  # that take the place of changed evidence: one range for each that it lay on
    still_verifies: bool = False  # of a changed quotation: its own words are at `now`, on lines that differ
    matches: Matches | None = None  # of a search
    query: Query | None = None  # of a search whose paths were renamed: as it must now be written
