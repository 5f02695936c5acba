"""What is left to reread: which records are listed, what changed for each, and what is proposed in its place."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from mkdocs_epireport.evidence.drift.outcomes import Change, DriftResult, Proposal
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.kinds.base import FileKind
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.source_changes import part_around
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.diffs import diff_lines
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.documents import Document, Passage, Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import Checked, Cited, CitesFile, Hunk
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.review.drift import Piece, evidence_of, follow_evidence, lost_commits

Listing = dict[str, dict[str, str]]  # for each record or report: the commit of each source at which it was last read


class ToReread(NamedTuple):
    """A record, or a report for the evidence outside its records."""

    name: str
    at: Span
    commits: Mapping[str, str]
    text: str
    causes: Sequence[str]  # the records that it rests on, and whose evidence has changed
    changes: Sequence[Change]


def lines_after_move(lines: Listing, source: Source, followed: Iterable[Piece], after: Checked, pins: Pins) -> Listing:
    """Work out the lines of `REREAD.yaml` after the pin of `source` has moved. `followed` is its evidence there.

    A record is listed for as long as anything that it rests on differs between its commit and the new pin. The commit
    of a record with no line is the old pin.
    """
    unit = after.unit
    moved = unit.sources[source.id]
    lost = lost_commits(after, moved)
    stale = [
        item
        for item, result in evidence_of(after, source.id).items()
        if result.status == "stale" or unit.stamp_of(result.citation) in lost
    ]

    @cache
    def affected(commit: str) -> Collection[str]:
        if commit == moved.revision:
            return ()
        try:
            pieces = followed if commit == source.revision else _followed_back(after, moved, commit, pins)
        except Unavailable:
            return set(lines)
        names = _names(unit, [*stale, *(piece.item for piece in pieces if piece.differs)])
        return names | unit.resting_on(names).keys()

    result = {name: dict(commits) for name, commits in lines.items()}
    for name in affected(source.revision):
        result.setdefault(name, {}).setdefault(source.id, source.revision)
    for name, commits in result.items():
        if source.id in commits and _is_known(unit, name) and name not in affected(commits[source.id]):
            del commits[source.id]
    return {name: commits for name, commits in result.items() if commits}


def listed(checked: Checked) -> Listing:
    """Return what is to be reread: each line of `REREAD.yaml`, and whatever holds stamped evidence."""
    unit = checked.unit
    lines = {line.name: dict(line.commits) for line in unit.reread}
    for item, result in checked.evidence.results():
        if (stamp := unit.stamp_of(result.citation)) and result.citation:
            for name in _names(unit, [item]):
                lines.setdefault(name, {}).setdefault(str(result.citation.source), stamp)
    return lines


def to_reread(checked: Checked, pins: Pins, names: Collection[str]) -> list[ToReread]:
    """Say what has changed for those of the names that are listed, in the order of their files."""
    unit, every = checked.unit, listed(checked)
    lines = {name: commits for name, commits in every.items() if name in names}
    changes: dict[str, list[Change]] = defaultdict(list)
    for source in unit.sources.values():
        commits = {name: each[source.id] for name, each in lines.items() if source.id in each}
        if commits and source.kind == "git":
            for name, change in _Changes(checked, source, pins).of(commits):
                changes[name].append(change)
    causes, found = unit.resting_on(every), []
    for name, since in lines.items():
        own = sorted(changes[name], key=lambda change: change.item.at)
        at, text = _own_text(unit, name, own, name in causes)
        found.append(ToReread(name, at, since, text, causes.get(name, ()), own))
    # What others rest on is read first.
    return sorted(found, key=lambda each: (bool(each.causes), each.name not in unit.records, each.at))


def _names(unit: Unit, items: Iterable[Cited]) -> set[str]:
    return {name for item in items for name in unit.to_reread_for(item.records, item.at)}


def _is_known(unit: Unit, name: str) -> bool:
    return name in unit.records or unit.report_named(name) is not None


def _followed_back(
    checked: Checked, source: Source, commit: str, pins: Pins, names: Collection[str] | None = None
) -> list[Piece]:
    """Follow the evidence that is at the pin to a commit at which it was read. Raises Unavailable."""
    unit = checked.unit
    at_pin = {
        item: result
        for item, result in evidence_of(checked, source.id).items()
        if not unit.stamp_of(result.citation) and (names is None or not _names(unit, [item]).isdisjoint(names))
    }
    pieces, _ = follow_evidence(checked, source, commit, pins, at_pin)
    # A search has no stamp, so a folder that it names and the pin lacks may have been there when it was read.
    lost = {
        item for item, result in at_pin.items() if result.status == "missing-path" and not isinstance(item, CitesFile)
    }
    return [piece._replace(differs=True) if piece.item in lost else piece for piece in pieces]


def _own_text(unit: Unit, name: str, changes: Sequence[Change], has_causes: bool) -> tuple[Span, str]:
    """Return where a record is, and its text. Of a report, that is its conclusion and the lines that cite a change."""
    if record := unit.records.get(name):
        document = unit.documents[record.at.file]
        fields = document.front.values() if document.record_id == name else ()
        front = [f"{field.label}: {field.value.text}" for field in fields]
        return record.at, "\n".join([*front, _passage(document, record.text)]).strip()
    report = unit.report_named(name)
    if report is None:
        return next(line.at for line in unit.reread if line.name == name), ""
    body, first = report.body.text.split("\n"), report.body.at.line
    spans = dict.fromkeys((each.item.at.line - first, each.item.at.end_line - first) for each in changes)
    parts = ["\n".join(body[start : end + 1]) for start, end in spans if start >= 0]
    if has_causes:
        parts += [_passage(report, each) for each in unit.conclusions if each.at.file == report.path]
    return Span(report.path), "\n\n".join(parts)


def _passage(document: Document, passage: Passage) -> str:
    return document.body.text[passage.start : passage.end].strip()


class _Changes:
    """Finds what has changed in one source for the records that are to be reread."""

    def __init__(self, checked: Checked, source: Source, pins: Pins) -> None:
        self._checked = checked
        self._source = source
        self._pins = pins
        self._results = evidence_of(checked, source.id)
        self._history = _History(source, pins)

    def of(self, commits: Mapping[str, str]) -> Iterator[tuple[str, Change]]:
        """Yield each change with a name that it is listed under. `commits` has the commit of each name."""
        unit, source = self._checked.unit, self._source
        if not (state := self._checked.evidence.sources[source.id]).available:
            raise CannotRun(f"nothing can be reread without the pin: {state.reason}")
        for commit in (*lost_commits(self._checked, source), *commits.values()):
            if self._pins.is_deferred(replace(source, revision=commit)):
                raise CannotRun(f"{source.id} at {commit[:7]} is being fetched")
        stamped = {
            item: result
            for item, result in self._results.items()
            if unit.stamp_of(result.citation) and _names(unit, [item]) & commits.keys()
        }
        try:
            pieces, _ = follow_evidence(self._checked, source, source.revision, self._pins, stamped)
        except Unavailable as error:
            raise CannotRun(f"{source.id} cannot be had: {error}") from error
        for piece in pieces:
            change = self._stamped(piece)
            yield from ((name, change) for name in _names(unit, [piece.item]) & commits.keys())
        for commit in dict.fromkeys(commits.values()):
            names = {name for name, own in commits.items() if own == commit}
            for change in self._at_pin(commit, names):
                yield from ((name, change) for name in _names(unit, [change.item]) & names)

    def _at_pin(self, commit: str, names: set[str]) -> Iterator[Change]:
        """Yield the changes to evidence that has no stamp: searches, whole files, and what the author has corrected."""
        try:
            back = _followed_back(self._checked, self._source, commit, self._pins, names)
        except Unavailable:
            back = []
        differing = {piece.item: piece.result for piece in back if piece.differs}
        for item, result in self._results.items():
            if _names(self._checked.unit, [item]) & names:
                kind = kind_of_evidence(item)
                if change := kind.change_since(item, result, commit, differing.get(item), self._history):
                    yield change

    def _stamped(self, piece: Piece) -> Change:
        """Say what has changed for stamped evidence since its stamp, and what is proposed in its place."""
        item, cited, followed, commit = piece.item, piece.cited, piece.result, piece.commit
        kind, result = kind_of_evidence(item), self._results[item]
        assert cited and commit and isinstance(kind, FileKind)
        hunks: tuple[Hunk, ...] = ()
        is_lost_file = followed.state == "gone" and not result.lines  # whose diff would be all of its text
        if result.status == "stale" and not is_lost_file:
            diff = partial(self._history.hunks, commit, cited.path, (followed.now or cited).path)
            hunks = diff((kind.lines_read(cited, result.lines), followed.lines) if result.lines else None)
            if not hunks and not piece.stands:  # lines that are the same have changed too, when their block has
                hunks = diff()
        change = Change(item, cited, commit, followed.state, followed.note, None, hunks)
        if piece.stands and piece.as_followed:
            return change._replace(proposal=Proposal(piece.as_followed, quoted=followed.text))
        if new_lines := self._lines_in_its_place(followed):
            proposal = kind.propose(change._replace(proposal=new_lines), result, followed, self._history)
            return change._replace(proposal=proposal)
        return change

    def _lines_in_its_place(self, followed: DriftResult) -> Proposal | None:
        text = self._history.text(self._history.pin, followed.now.path) if followed.now else None
        if not (followed.now and followed.lines and text):
            return None
        numbers = sorted({number for first, last in followed.lines for number in range(first, last + 1)})
        lines = tuple((number, text.lines[number - 1].replace("\r", " ").rstrip()) for number in numbers)
        return Proposal(followed.now, lines)


class _History:
    """A `FileHistory` that reads and diffs each file once."""

    def __init__(self, source: Source, pins: Pins) -> None:
        self.pin = source.revision
        self._source = source
        self._pins = pins
        self._text = cache(self._read)
        self._hunks = cache(self._diff)

    def text(self, commit: str, path: str) -> SourceText | None:
        return self._text(commit, path)

    def hunks(
        self, commit: str, old_path: str, path: str, near: tuple[Sequence[Lines], Sequence[Lines]] | None = None
    ) -> tuple[Hunk, ...]:
        hunks = self._hunks(commit, old_path, path)
        return tuple(part for hunk in hunks if (part := part_around(hunk, *near))) if near else hunks

    def _read(self, commit: str, path: str) -> SourceText | None:
        try:
            return self._pins.snapshot(self._source.identity, commit, [path]).text(path)
        except Unavailable:
            return None

    def _diff(self, commit: str, old_path: str, path: str) -> tuple[Hunk, ...]:
        texts = self._text(commit, old_path), self._text(self._source.revision, path)
        old, new = ([line.removesuffix("\r") for line in text.lines] if text else [] for text in texts)
        is_binary = any("\0" in line for line in (*old, *new))
        return () if is_binary else tuple(diff_lines([(old, new)])[0])
