"""Anchors, quotations and excerpts as the records write them, and the Markdown of a new quotation.

Each kind of evidence has `at`, the `record` whose text holds it, and all the `records` that it backs: those whose
sections hold it, and the subjects of its row.
"""

import re
from collections.abc import Container, Sequence
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import code_span, count

Lines: TypeAlias = tuple[int, int]  # the first and the last, counted from 1
Offsets: TypeAlias = tuple[int, int]  # the start and the end of a part of a text
# Where a cited path stands, which decides how readily it is taken for one.
Standing: TypeAlias = Literal[
    "anchors-key",  # always a path
    "evidence",  # in the list after a source's ID, or in a column of evidence
    "lacking-evidence",  # in a column about evidence that is not there
    "sentence",  # anywhere else near a source's ID
    "name",  # a word such as `Dockerfile` near a source's ID: an anchor only if the tree has that file
    "url",  # an anchor if it is a blob URL of a source
]
LinkPlace: TypeAlias = Literal["inside", "before", "after"]  # of an excerpt's link, seen from its block


# The `kind` of each kind of evidence, with its plural, in the order in which they are listed.
EVIDENCE_KINDS = {"quotation": "quotations", "excerpt": "excerpts", "anchor": "anchors", "search": "searches"}


def kinds_to_name(present: Container[str]) -> list[str]:
    """List the kinds of evidence that a summary names: quotations, anchors, and each other one that is present."""
    return [kind for kind in EVIDENCE_KINDS if kind in ("quotation", "anchor") or kind in present]


def count_evidence(number: int, kind: str) -> str:
    return count(number, kind, EVIDENCE_KINDS[kind])


class Position(NamedTuple):
    """A point in a source file. Lines count from 1, and columns count characters from 0."""

    line: int
    column: int


class Citation(NamedTuple):
    """A place in a source: a path, with any lines, symbol or heading in it."""

    source: str | None  # None: the main source
    path: str
    ranges: tuple[Lines, ...] = ()
    revision: str | None = None
    symbol: str | None = None  # after `::`
    fragment: str | None = None  # after `#`
    unread: str | None = None  # what follows the path, with its sign, and is none of those
    unchecked: str | None = None  # the part of a URL's fragment, with its sign, that is neither lines nor a heading

    @property
    def has_suffix(self) -> bool:
        """Whether anything other than lines follows the path."""
        return bool(self.symbol or self.fragment or self.unread or self.unchecked)

    @property
    def is_named(self) -> bool:
        """Whether the citation names a definition or a heading, in place of lines."""
        return bool(self.symbol or self.fragment)

    def with_lines(self, *ranges: Lines) -> "Citation":
        """Return a citation of the same file, with these lines in place of any other lines or name."""
        return Citation(self.source, self.path, ranges, self.revision)

    def __str__(self) -> str:
        lines = ",".join(str(first) if first == last else f"{first}-{last}" for first, last in self.ranges)
        parts = ("::", self.symbol), ("#", self.fragment), (":", lines), ("", self.unread), ("", self.unchecked)
        return self.path + "".join(sign + part for sign, part in parts if part)


def extent(ranges: Sequence[Lines]) -> Lines:
    """Return the smallest range of lines that covers all these ranges."""
    return min(first for first, _ in ranges), max(last for _, last in ranges)


class UrlCitation(NamedTuple):
    """A URL that is cited as evidence. Whether it is a place in a source is decided when it is verified."""

    source: str | None
    url: str
    revision: str | None = None

    def __str__(self) -> str:
        return self.url


def place_of(citation: Citation | UrlCitation) -> str:
    """Write a citation with the ID of its source, unless that is the main one."""
    return str(citation) if citation.source in (None, MAIN_SOURCE) else f"{citation.source} {citation}"


class CitationParts(NamedTuple):
    """The offsets of a citation's path, lines and revision in the text of its anchor or attribution."""

    path: Offsets | None = None  # all of a URL. None for a link, and for a range that continues another
    ranges: Offsets | None = None  # without the sign before them
    revision: Offsets | None = None


class Anchor(NamedTuple):
    """A cited path, or a code span that the pinned tree may show to be one."""

    citation: Citation | UrlCitation
    at: Span
    text: str  # as written at `at`: a code span with any range and revision beside it, a link, or a value
    standing: Standing
    record: str | None
    records: tuple[str, ...]
    beside: tuple[str, ...] = ()  # for a name with no folder: the other paths of its paragraph or cell
    parts: CitationParts = CitationParts()
    continues: bool = False  # it only adds lines to the anchor before it, at the same revision

    @property
    def kind(self) -> str:
        return "anchor"

    @property
    def written(self) -> Written:
        return Written(self.text, self.at)


class Quotation(NamedTuple):
    """A block quote with an attribution, which says that its text is in a source."""

    text: str
    citation: Citation | UrlCitation | None  # None: the attribution cannot be read
    at: Span
    written: Written  # the attribution after its dashes, with spaces for the signs of the block quote
    record: str | None
    records: tuple[str, ...]
    fenced: str | None = None  # where `text` is one fenced block, what that holds
    parts: CitationParts = CitationParts()

    @property
    def kind(self) -> str:
        return "quotation"

    @property
    def content(self) -> str:
        """The quoted text, without any fence around it."""
        return self.fenced or self.text

    @property
    def identity(self) -> list[str]:
        """The key that tells this quotation from others in its record.

        It leaves out the lines and the spacing, which a new pin or a formatter may change.
        """
        return [self.citation.path if isinstance(self.citation, Citation) else "", *self.content.split()]


class Excerpt(NamedTuple):
    """A fenced block with one link beside it or in it. The linked file tells whether the block is a copy of it."""

    text: str  # the lines between the fences
    citation: UrlCitation
    at: Span  # of the block
    written: Written  # the link, which is also an anchor unless it is inside the block
    record: str | None
    records: tuple[str, ...]
    link_place: LinkPlace
    parts: CitationParts

    @property
    def kind(self) -> str:
        return "excerpt"

    @property
    def identity(self) -> list[str]:
        """The key that tells this excerpt from others in its record.

        It leaves out the line numbers and the link, which a new pin may change.
        """
        return re.sub(r"https?://\S+|\d", "", self.text).split()


class PossibleQuotation(NamedTuple):
    """A block quote whose ending may be prose, or may be meant as an attribution to `cited`."""

    cited: Citation | UrlCitation
    at: Span


class Skipped(NamedTuple):
    """A code span that stands where evidence does but is no path, with the reason."""

    text: str
    reason: str
    at: Span


# What Markdown would drop, or a formatter would rewrite: indentation, signs, and words that can open a block.
_ALTERED = re.compile(
    r"^[ \t]|[^\S \n]|[*`\\<>&\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])"
    r"|(?<!\S)(?:[-+—–]++|\d++[.)]|:++|!!!)(?!\S)|^=++$|\{[{%]",
    re.MULTILINE,
)


def attribution(citation: Citation | UrlCitation) -> str:
    """Write the last line of a quotation, which says where its text is from."""
    if isinstance(citation, UrlCitation):
        return f"--- {citation.url}"
    source = "" if citation.source in (None, MAIN_SOURCE) else f"{citation.source} "
    return f"--- {source}{code_span(str(citation))}"


def fence_for(text: str) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`+", f"{text}\n`")))


def quotation_block(text: str, citation: Citation | UrlCitation, *, fenced: bool = False) -> str:
    """Write a quotation, in the fenced form wherever Markdown would alter the text."""
    lines = text.split("\n")
    if fenced or _ALTERED.search(text):
        fence = fence_for(text)
        # With the name of its language, a formatter would rewrite the code.
        lines = [f"{fence}text", *lines, fence, ""]
    return "".join(f"> {line}".rstrip() + "\n" for line in (*lines, attribution(citation)))
