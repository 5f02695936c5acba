"""The edits of `repin`. Evidence that still holds moves with the pin, and the rest is stamped with its commit."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mkdocs_epireport.editing.plan import Plan, file_changes, original, preview, require_readable
from mkdocs_epireport.editing.reread_file import with_lines
from mkdocs_epireport.evidence.citation_edits import citation_edits, stamp_edits, unwritable, written_urls
from mkdocs_epireport.evidence.drift.outcomes import DriftResult
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Page, Unit, UnitKey
from mkdocs_epireport.model.citations import Anchor, Excerpt, UrlCitation
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked, CitesFile
from mkdocs_epireport.model.rewriting import commit_edits, mentions_of_commit, overlap, within
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.project.products import VERDICTS
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.drift import Move, Piece, evidence_of, follow_evidence, moving_sources, target_commit
from mkdocs_epireport.review.rereading import lines_after_move


@dataclass(frozen=True)
class Repin:
    """The edits that move a pin, and what they leave for the author."""

    plan: Plan
    moves: list[Move]
    corrected: int  # citations whose path or lines have moved
    staying: list[Piece]  # evidence that keeps its commit
    failing: list[Finding]  # of the evidence of the sources that move, apart from its being stale
    to_reread: list[str]  # records, and reports for the evidence outside their records
    listed_in: str | None  # `REREAD.yaml`, which a page does not have
    in_prose: list[Written]  # where an old commit is still named


class _SourceMove(NamedTuple):
    """A source, the commit that its pin moves to, and what becomes of each piece of its evidence."""

    source: Source
    commit: str
    pieces: list[Piece]

    @property
    def is_moving(self) -> bool:
        return self.commit != self.source.revision

    @property
    def staying(self) -> list[Piece]:
        return [piece for piece in self.pieces if _keeps_its_commit(piece, self.commit)]


def plan_repin(project: Project, key: UnitKey, revision: str | None, only: str | None) -> Repin:
    """Plan the move of a unit's pins to `revision`, or to the default branch. `only` names one source."""
    before = project.get(VERDICTS, [key])[key]
    unit = before.unit
    require_readable(unit)
    files = {path: original(project.layout, path) for path in unit.documents}
    moves = [_follow(before, source, revision, project.pins) for source in _moving_sources(unit, revision, only)]
    edits: list[Edit] = []
    for move in moves:
        links = Permalinks(move.source, project.settings, reads_folders=unit.cites_folders)
        if move.is_moving:
            edits += _declaration_edits(unit, move.source, move.commit, files)
        for piece in move.pieces:
            edits += _evidence_edits(piece, links, move.commit, files[piece.item.at.file])
    plan, after = Plan(tuple(edits)), before
    if changes := file_changes(project.layout, plan):
        after = preview(project, changes).get(VERDICTS, [key])[key]
    moved = [move for move in moves if move.is_moving]
    staying = sorted((piece for move in moved for piece in move.staying), key=lambda piece: piece.item.at)
    _require_stamps(staying, after)
    if isinstance(unit, Page):
        has_moved_on = any(piece.differs and piece.stands for move in moved for piece in move.pieces)
        to_reread = [key.name] if has_moved_on else []
    else:
        lines = {line.name: dict(line.commits) for line in unit.reread}
        for move in moved:
            lines = lines_after_move(lines, move.source, move.pieces, after, project.pins)
        plan += with_lines(project.layout, unit, lines)
        to_reread = sorted(lines) if moved else []
    return Repin(
        plan,
        [Move(move.source.id, move.source.revision, move.commit) for move in moves],
        sum(_is_corrected(piece) for move in moves for piece in move.pieces),
        staying,
        _failing(after, moved),
        to_reread,
        None if isinstance(unit, Page) else paths.join(unit.folder, paths.REREAD),
        list(_left_in_prose(before, moved, files, edits)),
    )


def _follow(checked: Checked, source: Source, revision: str | None, pins: Pins) -> _SourceMove:
    """Follow the evidence of a source to the commit that its pin is to move to."""
    state = checked.evidence.sources[source.id]
    refusal = f"the pin of {source.id} cannot be moved, so no file was changed"
    if source.disputed or pins.declaration_fault(source):
        raise CannotRun(f"{refusal}: {state.reason}")
    try:
        commit = target_commit(checked.unit, source, revision, pins)
        pins.snapshot(source.identity, commit, ())
        pieces, _ = follow_evidence(checked, source, commit, pins, evidence_of(checked, source.id))
    except Unavailable as error:
        raise CannotRun(f"{refusal}: {revision or 'its default branch'} cannot be had: {error}") from error
    return _SourceMove(source, commit, _with_shared_links(_as_they_can_be_written(pieces)))


def _with_shared_links(pieces: list[Piece]) -> list[Piece]:
    """Keep an anchor and the excerpts that share its link at their old commit, if any of them has changed."""
    links = {piece.item: piece.item.written.at for piece in pieces if isinstance(piece.item, CitesFile)}
    of_excerpts = {at for item, at in links.items() if isinstance(item, Excerpt)}
    failing = {piece.item for piece in pieces if not piece.stands}
    held_links = of_excerpts & {at for item, at in links.items() if item in failing}
    held = {item for item, at in links.items() if at in held_links and item not in failing}
    result = DriftResult("unverified", note="it shares its link with evidence that stays")
    return [piece._replace(result=result) if piece.item in held else piece for piece in pieces]


def _as_they_can_be_written(pieces: list[Piece]) -> list[Piece]:
    """Let evidence stay at its commit if it has moved to a path that cannot be written in its place."""
    places = {
        piece.item: (piece.cited, piece.as_followed)
        for piece in pieces
        if isinstance(piece.item, CitesFile) and piece.cited and piece.as_followed
    }
    staying, result = unwritable(places), DriftResult("unverified", note="its new path cannot be written there")
    return [piece._replace(result=result) if piece.item in staying else piece for piece in pieces]


def _moving_sources(unit: Unit, revision: str | None, only: str | None) -> list[Source]:
    """Choose the sources whose pins move. As for `drift`, a revision belongs to one source."""
    chosen = [unit.sources[name] for name in moving_sources(unit, revision, only)]
    if not chosen:
        raise CannotRun(f"{unit.name} names no commit, so there is no pin to move")
    if not (in_git := [source for source in chosen if source.kind == "git"]):
        raise CannotRun(f"only a source in git has a pin to move: name one of {unit.name} with --source")
    return in_git


def _declaration_edits(unit: Unit, source: Source, commit: str, files: Mapping[str, Written]) -> Iterator[Edit]:
    for path, document in unit.documents.items():
        for at in _declarations(document, source.id):
            yield from commit_edits(within(files[path], at), source.revision, commit)


def _declarations(document: Document, source_id: str) -> Iterator[Span]:
    """Yield where a document declares the pin. In the register that is the whole cell, which may also link it."""
    cells = [cell.at for table in document.tables for row in table.rows for cell in row.cells.values()]
    for source in document.sources:
        if source.id == source_id and (at := source.revision_at):
            yield next((cell for cell in cells if overlap(cell, at)), at)
    if source_id == MAIN_SOURCE and (boundary := document.front.get("reviewed-boundary")):
        yield boundary.value.at


def _keeps_its_commit(piece: Piece, commit: str) -> bool:
    """Tell whether a piece of evidence stays at the commit where it was read. A search never does."""
    return isinstance(piece.item, CitesFile) and not piece.stands and piece.commit not in (None, commit)


def _evidence_edits(piece: Piece, links: Permalinks, commit: str, file: Written) -> list[Edit]:
    """Return the edits that stamp a piece of evidence, or make it cite its place at the new pin."""
    item, cited, followed = piece.item, piece.cited, piece.as_followed
    corrections = kind_of_evidence(item).correction_edits(item, piece.result, file)
    if not isinstance(item, CitesFile):
        return corrections
    if cited is None or followed is None or piece.commit is None or piece.commit == commit == links.source.revision:
        return []
    if _keeps_its_commit(piece, commit):
        return stamp_edits(item, piece.commit, file)
    return corrections + citation_edits(item, cited, followed._replace(revision=commit), file, links)


def _is_corrected(piece: Piece) -> bool:
    """Tell whether a piece of evidence has another path or other lines at the new pin."""
    if isinstance(piece.item, Excerpt) and piece.item.link_place != "inside":
        return False  # its link is counted as an anchor
    return bool(piece.result.query) or piece.as_followed != piece.cited


def _require_stamps(staying: list[Piece], after: Checked) -> None:
    """Refuse an edit after which a stamp would not be read as one, and old lines would pass for those of the pin."""
    results = after.evidence.results()
    read = Counter(
        (item.at.file, str(cited), cited.revision.lower())
        for item, result in results
        if (cited := result.citation) and cited.revision
    )
    for piece in staying:
        key = piece.item.at.file, str(piece.cited), piece.commit or ""
        read[key] -= 1
        if read[key] < 0:
            remedy = "write it as a path in backticks, with any lines inside them"
            raise CannotRun(f"{piece.item.at}: {piece.cited} cannot be stamped, so no file was changed: {remedy}")


def _failing(after: Checked, moved: list[_SourceMove]) -> list[Finding]:
    """Return the errors and warnings about the moved sources' evidence, other than that it is stale."""
    names = {move.source.id for move in moved}
    if names and isinstance(after.unit, Page):  # its sources are named anew after the edit
        names = set(after.unit.sources)
    places = {item.at for name in names for item in evidence_of(after, name)}
    of_evidence = {(each.code, each.at) for each in after.evidence.findings if each.code != "stale-evidence"}
    serious = (each for each in after.findings if each.level != "notice" and each.at in places)
    return [each for each in serious if (each.code, each.at) in of_evidence]


def _left_in_prose(
    checked: Checked, moved: list[_SourceMove], files: Mapping[str, Written], edits: list[Edit]
) -> Iterator[Written]:
    """Yield each mention of an old pin that is neither evidence nor a declaration, and so is not edited."""
    unit = checked.unit
    evidence = [item.at for item, _ in checked.evidence.results() if not isinstance(item, Anchor)]
    evidence += [edit.at for edit in edits]
    for item in (piece.item for move in moved for piece in move.staying):
        evidence.append(item.at)
        if isinstance(item, Anchor) and isinstance(item.citation, UrlCitation):
            evidence += [url.at for url in written_urls(item, files[item.at.file])]
    for path, document in unit.documents.items():
        accounted = [at for at in evidence if at.file == path]
        accounted += [at for source_id in unit.sources for at in _declarations(document, source_id)]
        for old in {move.source.revision for move in moved}:
            for word in mentions_of_commit(files[path], old):
                if not any(overlap(word.at, at) for at in accounted):
                    yield word
