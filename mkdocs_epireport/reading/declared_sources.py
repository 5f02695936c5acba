"""Reads the declarations of sources, in front matter and in registers, and merges them into one for each ID."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mkdocs_epireport.model.documents import Document, Prose, Source, Table
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.model.vocabulary import FULL_COMMIT, MAIN_SOURCE, names_commit
from mkdocs_epireport.model.wording import shorten, without_credentials

_HEX = re.compile(r"\b(?:[0-9a-f]{64}|[0-9a-f]{40})\b", re.IGNORECASE)
_DIGEST = re.compile(r"\b[0-9a-f]{64}\b", re.IGNORECASE)
_URL = re.compile(r"\b\w++://[^\s`<>()\[\]*—–]*[^\s`<>()\[\]*—–.,;:_]")
_SPAN = re.compile(r"`([^`]+)`")


def make_source(
    source_id: str,
    at: Span,
    revision_at: Span | None,
    kind: str = "",
    identity: str = "",
    revision: str = "",
    sha256: str = "",
) -> Source:
    if "capture" in kind.lower():
        return Source(source_id, "capture", identity, revision, at, sha256.lower(), revision_at=revision_at)
    return Source(source_id, "git", identity, revision.lower(), at, revision_at=revision_at)


def read_register(table: Table) -> Iterator[Source]:
    """Read a Source register, whose columns are ID, kind, identity and revision. A cell may have other words too."""
    for row in table.rows:
        cells = list(row.cells.values())
        source_id = re.search(r"\bSRC-\d+\b", cells[0].plain)
        if source_id is None:
            continue
        if len(cells) < 4:
            if row.broken:
                yield Source(source_id[0], "git", "", "", row.at, disputed=True)
            continue
        kind, identity, revision = cells[1].plain, cells[2], cells[3]
        url, commit = _URL.search(identity.text), _HEX.search(revision.plain)
        digest = _DIGEST.search(" ".join(cell.plain for cell in cells[2:]))
        is_capture = "capture" in kind.lower() and not kind.lower().startswith("git")
        pin = commit[0] if commit and not is_capture else _first_value(revision)
        start = revision.text.find(pin)
        yield make_source(
            source_id[0],
            row.at,
            Written(revision.text, revision.at).span(start, start + len(pin)) if start >= 0 else revision.at,
            "capture" if is_capture else "git",
            url[0] if url and not identity.text.startswith("`.`") else _first_value(identity),
            pin,
            digest[0] if digest else "",
        )


def _first_value(cell: Prose) -> str:
    span = _SPAN.search(cell.text)
    return span[1] if span else cell.plain.partition(" ")[0].rstrip(",;")


def merge_sources(documents: Iterable[Document]) -> tuple[dict[str, Source], list[Finding]]:
    """Return one source for each ID, and a finding for each declaration that disagrees with it."""
    documents = list(documents)
    in_register = {row.at for doc in documents for table in doc.tables for row in table.rows}
    declared = [source for document in documents for source in document.sources]
    sources: dict[str, Source] = {}
    conflicts = _Conflicts()
    # The one that the others must agree with: in front matter, the most repeated, and then the front page's.
    votes = Counter((source.id, identity_key(source.identity), source.revision) for source in declared)
    declared.sort(
        key=lambda s: (
            s.at in in_register,
            -votes[s.id, identity_key(s.identity), s.revision],
            not s.at.file.endswith("/index.md"),
        )
    )
    for source in declared:
        first = sources.setdefault(source.id, source)
        if source is first or source.disputed or first.disputed:
            continue
        if difference := _difference(first, source):
            conflicts.add(f"the {difference[0]} of {source.id}", source.at, *difference[1:], first.at, source.id)
        elif source.sha256 and not first.sha256:
            sources[source.id] = replace(first, sha256=source.sha256)
    if not sources and (named := _source_from_report_keys(documents)):
        sources[MAIN_SOURCE] = named
    _compare_runs(documents, sources, conflicts)
    for source_id in sources.keys() & conflicts.disputed:
        sources[source_id] = replace(sources[source_id], disputed=True)
    return dict(sorted(sources.items(), key=lambda item: (len(item[0]), item[0]))), conflicts.findings


def _source_from_report_keys(documents: list[Document]) -> Source | None:
    """Make the main source from the keys `source-identity` and `reviewed-boundary`, if a report has both."""
    for document in documents:
        identity, revision = document.front_text("source-identity"), document.front_text("reviewed-boundary")
        if identity and revision:
            at = document.front["source-identity"].value.at
            return make_source(
                MAIN_SOURCE, at, document.front["reviewed-boundary"].value.at, identity=identity, revision=revision
            )
    return None


def _difference(first: Source, other: Source) -> tuple[str, str, str] | None:
    """Say in what two declarations differ: the property, the other's value and the first's value."""
    if first.kind != other.kind:
        return "kind", other.kind, first.kind
    if identity_key(first.identity) != identity_key(other.identity):
        return "identity", other.identity, first.identity
    if first.kind == "capture":
        differs = first.sha256 and other.sha256 and first.sha256 != other.sha256
        return ("digest", other.sha256, first.sha256) if differs else None
    # A revision that is no commit is a bad pin, and reported as that.
    if FULL_COMMIT.fullmatch(first.revision) and not names_commit(other.revision, first.revision):
        return "revision", other.revision, first.revision
    return None


class _Conflicts:
    """Collects the `pin-conflict` findings: one for each deviating value, however often it is repeated."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.disputed: set[str | None] = set()
        self._values: set[str] = set()

    def add(self, what: str, at: Span, value: str, expected: str, other: Span, source: str | None) -> None:
        self.disputed.add(source)
        if value.lower() not in self._values:
            self._values.add(value.lower())
            here, there = (shorten(without_credentials(text)) for text in (value, expected))
            message = f"{what} is '{here}' here, but '{there}' elsewhere"
            self.findings.append(Finding("pin-conflict", at, message, f"make this agree with {other}"))


def _compare_runs(documents: list[Document], sources: dict[str, Source], conflicts: _Conflicts) -> None:
    """Report a `reviewed-boundary` that is not the pin, and a `run-id` that differs from the others."""
    main = sources.get(MAIN_SOURCE)
    for key in ("reviewed-boundary", "run-id"):
        written = [(doc.front_text(key), doc.front[key].value.at) for doc in documents if doc.front_text(key)]
        if not written:
            continue
        if key == "reviewed-boundary" and main and main.kind == "git" and FULL_COMMIT.fullmatch(main.revision):
            for value, at in written:
                commit = _HEX.search(value)
                if not names_commit(commit[0] if commit else value, main.revision):
                    conflicts.add(key, at, value, main.revision, main.at, MAIN_SOURCE)
            continue
        values = [value.lower() for value, _ in written]
        usual, usual_at = written[values.index(max(dict.fromkeys(values), key=values.count))]
        for value, at in written:
            if value.lower() != usual.lower():
                conflicts.add(key, at, value, usual, usual_at, None)
