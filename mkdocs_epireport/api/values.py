"""What `load` gives. Each attribute has the name of its key in the JSON, with `_` after a word of Python's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A fault, as `epireport check` reports it."""

    code: str
    level: Literal["error", "warning", "notice"]
    message: str
    hint: str
    record: str | None
    fixable: bool
    file: str
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True, kw_only=True)
class Source:
    """A repository at a commit, or a capture."""

    id: str
    kind: str
    identity: str
    revision: str
    available: bool


@dataclass(frozen=True, kw_only=True)
class Link:
    """A relation or a mention. `from_` is an ID or a place in a page; `analysis` is the one that it starts in."""

    analysis: str | None
    from_: str
    to: str
    relation: str
    file: str
    line: int


@dataclass(frozen=True, kw_only=True)
class LedgerEntry:
    """What a route does, to which objects, and for which claims."""

    routes: tuple[str, ...]
    function: str
    status: str
    objects: tuple[str, ...]
    claims: tuple[str, ...]
    mismatch: str | None
    fields: Mapping[str, str]
    file: str
    line: int


@dataclass(frozen=True, kw_only=True)
class _Evidence:
    source: str | None
    status: str
    record: str | None
    records: tuple[str, ...]
    file: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Anchor(_Evidence):
    """A cited path. `stamp` is the commit at which it is cited, where that is not the pin."""

    path: str
    symbol: str | None
    stamp: str | None
    lines: tuple[int, int] | None
    url: str | None


@dataclass(frozen=True, kw_only=True)
class Quotation(_Evidence):
    """Quoted text, and where it was found."""

    text: str
    path: str
    symbol: str | None
    stamp: str | None
    lines: tuple[int, int] | None
    url: str | None


@dataclass(frozen=True, kw_only=True)
class Search(_Evidence):
    """A search with its stated count, `expected`. `found` is None where it could not be run."""

    text: str
    regex: bool
    ignore_case: bool
    in_: tuple[str, ...]
    except_: tuple[str, ...]
    expected: int
    found: int | None
    files_searched: int | None
    files_skipped: int | None  # as binary


@dataclass(frozen=True, kw_only=True)
class Record:
    """A claim, a route or another record, with all that its analysis says of it."""

    analysis: str
    id: str
    kind: str
    label: str
    text: str
    status: Mapping[str, str]
    fields: Mapping[str, Any]
    formerly: tuple[str, ...]
    mismatches: tuple[str, ...]
    ledger: tuple[LedgerEntry, ...]
    quotations: tuple[Quotation, ...]
    anchors: tuple[Anchor, ...]
    searches: tuple[Search, ...]
    links: tuple[Link, ...]
    backlinks: tuple[Link, ...]
    file: str
    line: int

    def __repr__(self) -> str:
        return f"<Record {self.id} of {self.analysis}>"


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The records about one system. `sources` and `records` are by ID."""

    name: str
    title: str
    description: str
    sources: Mapping[str, Source]
    records: Mapping[str, Record]
    links: tuple[Link, ...]
    ledger: tuple[LedgerEntry, ...]
    quotations: tuple[Quotation, ...]
    anchors: tuple[Anchor, ...]
    searches: tuple[Search, ...]

    def __repr__(self) -> str:
        return f"<Analysis {self.name}>"


@dataclass(frozen=True, kw_only=True)
class Project:
    """A site's records as they were when they were loaded. `analyses` are by name."""

    analyses: Mapping[str, Analysis]
    findings: tuple[Finding, ...]

    def __repr__(self) -> str:
        return f"<Project: {', '.join(self.analyses)}>"
