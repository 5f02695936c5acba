"""What becomes of a piece of evidence at another commit, and what is proposed in its place."""

from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.results import Cited, Hunk
from mkdocs_epireport.model.searches import Hit, Matches, Query

State: TypeAlias = Literal["unchanged", "moved", "changed", "gone", "unverified"]

FAILING = ("changed", "gone", "unverified")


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
    text: str | None = None  # of a moved excerpt that has line numbers or its file's name: as it must now be written


class Proposal(NamedTuple):
    """What a piece of evidence becomes at the pin when its record is accepted."""

    citation: Citation
    lines: tuple[tuple[int, str], ...] = ()  # that it covers at the pin, each with its number
    quoted: str | None = None  # the new text of a quotation or an excerpt, if that changes
    hits: int | None = None  # the new count of a search


class Change(NamedTuple):
    """A piece of evidence that is stamped, or whose text in the source has changed since its record was read."""

    item: Cited
    cited: Citation
    commit: str  # at which it was last read
    state: str  # as `drift` names it, or `edited` for a whole file
    note: str | None
    proposal: Proposal | None  # None: the author must rewrite or remove it
    hunks: tuple[Hunk, ...] = ()
    hits: tuple[Hit, ...] = ()
