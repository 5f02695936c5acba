"""Evidence as the records cite it."""

from typing import NamedTuple, TypeAlias

from mkdocs_epireport.model.spans import Span

Lines: TypeAlias = tuple[int, int]


class Citation(NamedTuple):
    """A place in a source. One that is written as a URL has only `url` until evidence binds it."""

    source: str | None
    path: str
    ranges: tuple[Lines, ...] = ()
    revision: str | None = None
    url: str | None = None

    def __str__(self) -> str:
        lines = ",".join(str(first) if first == last else f"{first}-{last}" for first, last in self.ranges)
        return f"{self.path}:{lines}" if lines else self.path or self.url or ""


class Anchor(NamedTuple):
    """A cited path. Unless it is `certain`, the pinned tree decides whether it is a path at all."""

    citation: Citation
    at: Span
    record: str | None
    certain: bool = False
    records: tuple[str, ...] = ()  # all that it backs: `record`, and the subjects of its row


class Quotation(NamedTuple):
    text: str
    citation: Citation | None  # None: the attribution cannot be read
    at: Span
    record: str | None
    records: tuple[str, ...] = ()
