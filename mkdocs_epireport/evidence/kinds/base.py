"""The interface of a kind of evidence: how it is verified, followed to another commit, compared and reread.

A new kind subclasses `TextKind` if a record repeats text of a file, `FileKind` if it only points into one, and
otherwise `EvidenceKind`. The first two supply all but what is particular to the kind.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from mkdocs_epireport.evidence.citation_edits import citation_edits
from mkdocs_epireport.evidence.drift.changed_file import ChangedFile
from mkdocs_epireport.evidence.drift.commit_pair import CommitPair
from mkdocs_epireport.evidence.drift.outcomes import Change, DriftResult, Proposal
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.matching import Place, SourceText
from mkdocs_epireport.evidence.open_source import OpenSource
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.symbols.lookup import find_named
from mkdocs_epireport.model.citations import Citation, Lines, Skipped, place_of
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.results import Cited, CitesFile, Hunk, Result
from mkdocs_epireport.model.searches import Query
from mkdocs_epireport.model.spans import Edit, Written
from mkdocs_epireport.model.wording import squeeze

C = TypeVar("C", bound=Cited)
R = TypeVar("R", bound=Result)
F = TypeVar("F", bound=CitesFile)

LOST_COMMIT = "its own commit cannot be had"


class Described(NamedTuple):
    """A piece of evidence of any kind, or a link, in the form in which `diff` compares it."""

    kind: str  # of evidence, or `url` for a link
    place: str  # with its source, unless that is the main one
    text: str | None  # what it says is there
    target: str  # the part of `place` that an edit of it keeps: its file, or what a search looks for
    is_quoted: bool = False  # whether `text` is the source's own

    def __str__(self) -> str:
        return " ".join(filter(None, (self.place, self.text)))

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text or ""))

    def is_part_of(self, other: "Described") -> bool:
        """Tell whether this evidence cites and quotes nothing beyond what the other does."""
        if self.is_quoted and other.is_quoted:
            return self.target == other.target and (self.text or "") in (other.text or "")
        return self == other or (self.text is None and self.place == other.target)


class FileHistory(Protocol):
    """The files of one source at its pin, and at the commits at which its evidence was last read."""

    @property
    def pin(self) -> str: ...

    def text(self, commit: str, path: str) -> SourceText | None:
        """Return the text of a file, or None if it cannot be had."""

    def hunks(
        self, commit: str, old_path: str, path: str, near: tuple[Sequence[Lines], Sequence[Lines]] | None = None
    ) -> tuple[Hunk, ...]:
        """Diff a file from a commit to the pin. With `near`, keep what is around those old and new lines."""


class EvidenceKind(ABC, Generic[C, R]):
    """All that the commands need to know of one kind of evidence, whose items are `C` and whose results are `R`."""

    preposition = "of"  # as in "quotation of src/store.py"

    # Verification

    @abstractmethod
    def items(self, document: Document) -> Iterable[C]:
        """List the pieces of evidence of this kind in a document."""

    @abstractmethod
    def files_to_read(self, item: C, citation: Citation) -> Iterable[str]:
        """List the files whose text is needed to verify an item. Those of all items are fetched in one batch."""

    @abstractmethod
    def verify(self, item: C, citation: Citation, source: OpenSource) -> R | Fault | Skipped | None:
        """Verify an item against its source. Return None if it proves to be no evidence."""

    @abstractmethod
    def failed(self, item: C, citation: Citation | None, fault: Fault) -> R:
        """Make the result of an item that is not verified."""

    def choose(self, found: Mapping[C, R | Fault | Skipped]) -> Iterable[C]:
        """Pick the items that count, in their order. A kind may list one piece of a text in several readings."""
        return found

    def fix(self, item: C, cited: Citation, corrected: Citation, file: Written, links: Permalinks) -> list[Edit]:
        """Return the edits of `file` that make an item cite the `corrected` place of its fault."""
        return []

    def binding_key(self, item: C) -> Hashable:
        """Return all that binding an item to its source depends on. Items with the same key are bound once."""
        return item

    def queries(self, item: C) -> Iterable[Query]:
        """List the searches that are needed to verify an item. Those of all items are run together."""
        return ()

    def is_certain(self, item: C) -> bool:
        """Tell whether an item is evidence by its form alone, whatever the sources are."""
        return True

    def needs_file(self, item: C) -> bool:
        """Tell whether an item is evidence only if the tree has a file at its path."""
        return False

    def applies_to(self, item: C, citation: Citation, source: Source) -> bool:
        """Tell whether an item is evidence when it cites this source."""
        return True

    def fault_as_written(self, item: C) -> Fault | None:
        """Return what is wrong with an item whatever its source holds."""
        return None

    def quoted(self, item: C) -> str:
        """Return the text that an item says the source has."""
        return ""

    # `drift` and `repin`

    @abstractmethod
    def follow_all(self, evidence: Mapping[C, R], commits: CommitPair) -> dict[C, DriftResult]:
        """Say what becomes, at the new commit, of the items that were found at the old one. Raises Unavailable."""

    def is_followed(self, result: R) -> bool:
        """Tell whether `drift` and `repin` look at an item that has this result."""
        return True

    def other_paths(self, item: C, result: R) -> Iterable[str]:
        """List the paths, besides a cited file, whose new names are needed to follow an item."""
        return ()

    def against_record(self, item: C, followed: DriftResult) -> DriftResult:
        """Judge a followed item by what its record states, such as a count of hits that its own commit lacks."""
        return followed

    def without_own_commit(self, cited: Citation, found: R | Fault) -> DriftResult:
        """Judge an item whose own commit cannot be had, by what verifying it at the new commit has `found`."""
        if isinstance(found, Fault):
            is_gone = found.status in ("missing-path", "missing-symbol")
            return DriftResult("gone" if is_gone else "unverified", note=f"{LOST_COMMIT}; {found.message}")
        return DriftResult("unchanged", cited)

    def correction_edits(self, item: C, followed: DriftResult, file: Written) -> list[Edit]:
        """Return the edits with which `repin` corrects an item, apart from its citation of a file."""
        return []

    @abstractmethod
    def short_name(self, item: C, cited: Citation | None) -> str:
        """Name an item as `drift` lists it."""

    @abstractmethod
    def drift_json(self, item: C, cited: Citation | None, followed: DriftResult) -> dict[str, Any]:
        """Return the keys that this kind adds to, or replaces in, an item of `drift --format json`."""

    # `diff`

    @abstractmethod
    def describe(self, item: C, result: R) -> Described:
        """Put an item in the form in which `diff` compares it."""

    @abstractmethod
    def corrections(self, item: C, result: R, followed: DriftResult) -> list[Described]:
        """Describe each way in which an author may rewrite an item to follow a moved pin."""

    def phrases(self, item: C, described: Described) -> tuple[str, ...]:
        """List the forms of an item in a record's prose, so that `diff` can tell its correction from an edit."""
        return ()

    # `reread`

    @abstractmethod
    def full_name(self, item: C, cited: Citation) -> str:
        """Name an item as `reread` lists it."""

    @abstractmethod
    def change_since(
        self, item: C, result: R, commit: str, back: DriftResult | None, history: FileHistory
    ) -> Change | None:
        """Say what has changed for an item with no stamp since the commit at which its record was read.

        `back` is the result of following the item back to that commit, or None if it is the same there.
        """

    def proposal_edits(self, item: C, proposal: Proposal, file: Written) -> list[Edit]:
        """Return the edits with which `reread --accept` takes a proposal, apart from its citation of a file."""
        return []


class FileKind(EvidenceKind[F, R]):
    """Evidence that cites a file, or a part of one. It can be stamped with the commit at which it was read."""

    def fix(self, item: F, cited: Citation, corrected: Citation, file: Written, links: Permalinks) -> list[Edit]:
        return citation_edits(item, cited, corrected._replace(revision=None), file, links)

    def follow_all(self, evidence: Mapping[F, R], commits: CommitPair) -> dict[F, DriftResult]:
        followed = {}
        for item, result in evidence.items():
            assert result.citation, "it was found"
            in_file = partial(self.follow_in_file, result.citation, result) if result.lines else None
            followed[item] = commits.follow(result.citation, in_file)
        return followed

    def follow_in_file(self, cited: Citation, result: R, file: ChangedFile) -> DriftResult:
        """Follow an item that covers some lines from one version of a file to another."""
        return file.follow_name(cited) if cited.is_named else file.follow_lines(cited)

    def short_name(self, item: F, cited: Citation | None) -> str:
        return str(cited or "no readable attribution")

    def drift_json(self, item: F, cited: Citation | None, followed: DriftResult) -> dict[str, Any]:
        return {"symbol": cited and (cited.symbol or cited.fragment)}

    def describe(self, item: F, result: R) -> Described:
        cited = result.citation or item.citation
        return self.described_at(item, place_of(cited) if cited else "")

    def described_at(self, item: F, place: str) -> Described:
        """Describe an item as if it cited this place."""
        return Described(item.kind, place, None, re.split("[:#]", place)[0])

    def corrections(self, item: F, result: R, followed: DriftResult) -> list[Described]:
        if not (result.citation and followed.now):
            return []
        places = [followed.now] if result.citation.ranges else [followed.now._replace(ranges=()), followed.now]
        return [self.described_at(item, place_of(place)) for place in places]

    def full_name(self, item: F, cited: Citation) -> str:
        return place_of(cited)

    def change_since(
        self, item: F, result: R, commit: str, back: DriftResult | None, history: FileHistory
    ) -> Change | None:
        cited = result.citation
        if back is None or cited is None:
            return None
        near = (back.lines, [result.lines]) if result.lines else None
        hunks = history.hunks(commit, (back.now or cited).path, cited.path, near)
        return Change(item, cited, commit, "changed" if result.lines else "edited", None, Proposal(cited), hunks)

    def lines_read(self, cited: Citation, lines: Lines) -> Sequence[Lines]:
        """Return the lines that a stamped item covers at its stamp, where it was verified at `lines`."""
        return cited.ranges or [lines]

    def old_lines(self, cited: Citation, result: R, old: SourceText, *, is_stamped: bool) -> Sequence[Lines]:
        """Find an item in its file as that was last read. A range may count the old lines even without a stamp."""
        if cited.is_named:
            named = find_named(cited, old, "the old commit")
            return () if isinstance(named, Fault) else named.ranges
        return cited.ranges

    def propose(self, change: Change, result: R, followed: DriftResult, history: FileHistory) -> Proposal | None:
        """Return what `reread --accept` would write for a changed item. By default, that is the lines in its place."""
        return change.proposal


class TextKind(FileKind[F, R]):
    """Evidence in which a record repeats text of a file. It is followed by that text, and not by its lines."""

    @abstractmethod
    def find(self, result: R, text: SourceText, ranges: Sequence[Lines]) -> list[Place]:
        """Find the text of a verified item in some version of its file, within `ranges` if there are any.

        Where the item verifies, this gives exactly one place. More than one makes it ambiguous.
        """

    def follow_in_file(self, cited: Citation, result: R, file: ChangedFile) -> DriftResult:
        return file.follow_text(cited, partial(self.find, result))

    def described_at(self, item: F, place: str) -> Described:
        return super().described_at(item, place)._replace(text=squeeze(self.quoted(item)), is_quoted=True)

    def lines_read(self, cited: Citation, lines: Lines) -> Sequence[Lines]:
        return [lines]

    def old_lines(self, cited: Citation, result: R, old: SourceText, *, is_stamped: bool) -> Sequence[Lines]:
        if is_stamped and result.lines:
            return [result.lines]
        if len(places := self.find(result, old, ())) == 1:
            return [places[0].lines]
        return super().old_lines(cited, result, old, is_stamped=is_stamped)

    def propose(self, change: Change, result: R, followed: DriftResult, history: FileHistory) -> Proposal | None:
        """Propose nothing: other lines need other text, which a kind must know how to write."""
        return None
