"""Moving a pin: wherever it is declared or cited, with the paths and lines that have moved."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mkdocs_epireport.editing.originals import original, require_readable
from mkdocs_epireport.editing.plan import Plan
from mkdocs_epireport.editing.rereading import list_for_rereading
from mkdocs_epireport.editing.search_line import search_path_edits
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.fixes.citations import citation_edits
from mkdocs_epireport.fixes.written import commit_edits, mentions_of_commit, overlap, within
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Anchor
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, names_commit
from mkdocs_epireport.project.project import Project, check_analysis
from mkdocs_epireport.review.drift import AnalysisDrift, Move, Piece, measure_drift, moving_sources


@dataclass(frozen=True)
class Repin:
    plan: Plan
    moves: list[Move]
    corrected: int  # citations whose path or lines have moved
    to_reread: list[str]  # records, and reports for the evidence outside their records
    listed_in: str | None  # `REREAD.yaml`, which a page does not have
    in_prose: list[Written]  # where an old commit is still named


def plan_repin(project: Project, name: str, revision: str | None, only: str | None) -> Repin:
    checked = check_analysis(project.layout, name, project.pins, detail="verdicts")
    analysis = checked.analysis
    require_readable(analysis)
    files = {path: original(project.layout, path) for path in analysis.documents}
    moves: list[Move] = []
    edits: list[Edit] = []
    due: dict[str, dict[str, str]] = defaultdict(dict)
    corrected = 0
    for source in _moving_sources(analysis, revision, only):
        drift = measure_drift(checked, project.pins, revision, source.id)
        moves.append(move := next(each for each in drift.moves if each.source == source.id))
        if move.new is None:
            raise CannotRun(f"the pin of {source.id} cannot be moved, so no file was changed: {move.problem}")
        if move.new == move.old:
            continue
        edits += _declaration_edits(analysis, source, move.new, files)
        links = Permalinks(source, project.settings, reads_folders=analysis.is_page)
        for piece in (each for each in drift.pieces if each.cited and each.cited.source == source.id):
            edits += _evidence_edits(piece, links, move.new, files[piece.item.at.file])
            corrected += _is_corrected(piece)
            for reader in _to_reread(piece, drift):
                due[reader][source.id] = move.old
    rereading = Plan() if analysis.is_page else list_for_rereading(project.layout, analysis, due)
    plan = replace(rereading, edits=(*edits, *rereading.edits))
    listed_in = None if analysis.is_page else paths.join(analysis.folder, paths.REREAD)
    return Repin(plan, moves, corrected, sorted(due), listed_in, list(_left_in_prose(checked, moves, files, edits)))


def _moving_sources(analysis: Analysis, revision: str | None, only: str | None) -> list[Source]:
    """As for `drift`: a revision belongs to one source."""
    if only and only not in analysis.sources:
        raise CannotRun(f"{analysis.name} has no source {only}: it has {', '.join(analysis.sources)}")
    chosen = [analysis.sources[name] for name in moving_sources(analysis, revision, only)]
    if not chosen:
        raise CannotRun(f"{analysis.name} names no commit, so there is no pin to move")
    if not (in_git := [source for source in chosen if source.kind == "git"]):
        raise CannotRun(f"only a source in git has a pin to move: name one of {analysis.name} with --source")
    return in_git


def _declaration_edits(analysis: Analysis, source: Source, commit: str, files: Mapping[str, Written]) -> Iterator[Edit]:
    for path, document in analysis.documents.items():
        for at in _declarations(document, source.id):
            yield from commit_edits(within(files[path], at), source.revision, commit)


def _declarations(document: Document, source_id: str) -> Iterator[Span]:
    """Of the register, the whole cell: it may link the commit, too."""
    cells = [cell.at for table in document.tables for row in table.rows for cell in row.cells.values()]
    for source in document.sources:
        if source.id == source_id and (at := source.revision_at):
            yield next((cell for cell in cells if overlap(cell, at)), at)
    if source_id == MAIN_SOURCE and (boundary := document.front.get("reviewed-boundary")):
        yield boundary.value.at


def _evidence_edits(piece: Piece, links: Permalinks, commit: str, file: Written) -> list[Edit]:
    item, cited, result, _ = piece
    if isinstance(item, Search):
        return search_path_edits(item, result.query, file) if result.query else []
    if cited is None:
        return []
    is_at_pin = cited.revision is None or names_commit(cited.revision, links.source.revision)
    new = cited._replace(revision=commit if is_at_pin else None)
    if result.state == "moved" and result.now:
        path = result.now.path.removesuffix("/") + "/" * cited.path.endswith("/")
        new = new._replace(path=path, ranges=result.now.ranges if cited.ranges else ())
    return citation_edits(item, cited, new, file, links)


def _is_corrected(piece: Piece) -> bool:
    if piece.result.query:
        return True
    cited, now = piece.cited, piece.result.now
    return bool(piece.result.state == "moved" and cited and now and (cited.ranges or cited.path != now.path))


def _to_reread(piece: Piece, drift: AnalysisDrift) -> tuple[str, ...]:
    item, cited, result, records = piece
    is_whole_file = isinstance(item, Anchor) and cited and not (cited.ranges or cited.has_suffix)
    if result.state in ("changed", "gone") or (is_whole_file and cited and cited.path in drift.edited_files):
        return drift.analysis.to_reread_for(records, item.at)
    return ()


def _left_in_prose(
    checked: Checked, moves: list[Move], files: Mapping[str, Written], edits: list[Edit]
) -> Iterator[Written]:
    analysis = checked.analysis
    evidence = [item.at for item, _ in checked.evidence.results() if not isinstance(item, Anchor)]
    evidence += [edit.at for edit in edits]
    for path, document in analysis.documents.items():
        accounted = [at for at in evidence if at.file == path]
        accounted += [at for source_id in analysis.sources for at in _declarations(document, source_id)]
        for old in {move.old for move in moves if move.old != move.new}:
            for word in mentions_of_commit(files[path], old):
                if not any(overlap(word.at, at) for at in accounted):
                    yield word
