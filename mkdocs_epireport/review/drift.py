"""What of an analysis would still stand if its pins moved. Each piece of evidence is followed from its own commit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from mkdocs_epireport.evidence.drift.follow import follow_from_lost_commit, follow_to_commit
from mkdocs_epireport.evidence.drift.outcomes import FAILING, DriftResult
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import Page, Unit
from mkdocs_epireport.model.citations import Anchor, Citation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Checked, Cited, CitesFile, Result
from mkdocs_epireport.model.vocabulary import ABSENCE, ACTS_ON, ASSESSED_AGAINST, CLAIM, kind_of, names_commit

_HIDING_EVIDENCE = ("unreadable-file", "bad-front-matter", "bad-table", "unclosed-fence")


class Piece(NamedTuple):
    """A piece of evidence, where it is cited, and what becomes of it at another commit."""

    item: Cited
    cited: Citation | None
    result: DriftResult
    records: tuple[str, ...]
    commit: str | None = None  # that its path and lines belong to: its stamp, or else the pin
    differs: bool = False  # what it cites is, or may be, other text at the other commit

    @property
    def stands(self) -> bool:
        return self.result.state not in FAILING

    @property
    def as_followed(self) -> Citation | None:
        """The citation as it is to be written at the other commit, if it stands there."""
        cited, now = self.cited, self.result.now
        if cited is None or now is None or self.result.state != "moved":
            return cited
        path = now.path.removesuffix("/") + ("/" if cited.path.endswith("/") else "")
        return cited._replace(path=path, ranges=now.ranges if cited.ranges else ())


class Move(NamedTuple):
    """The commit at which a source is pinned, and the one to which its evidence is followed."""

    source: str
    old: str
    new: str | None  # None: it cannot be had
    problem: str | None = None
    is_unreachable: bool = False  # the pin is on no branch or tag of the source


@dataclass(frozen=True)
class AnalysisDrift:
    """What becomes of all the evidence of an analysis when its pins move."""

    unit: Unit
    moves: list[Move]
    pieces: list[Piece]
    edited_files: list[str]

    @property
    def affected_records(self) -> list[str]:
        broken = (piece for piece in self.pieces if piece.result.state in ("changed", "gone"))
        return sorted({name for piece in broken for name in piece.records})

    @property
    def affected_claims(self) -> dict[str, list[str]]:
        return affected_claims(
            [self.unit], dict.fromkeys(self.affected_records, "has evidence that is changed or gone")
        )

    @property
    def unread_files(self) -> list[str]:
        """The files of which some part, and so perhaps some evidence, could not be read."""
        return sorted({finding.at.file for finding in self.unit.findings if finding.code in _HIDING_EVIDENCE})

    @property
    def fails(self) -> bool:
        has_no_source = not self.moves and not isinstance(self.unit, Page)
        is_unread = has_no_source or bool(self.unread_files) or any(move.problem for move in self.moves)
        return is_unread or not all(piece.stands for piece in self.pieces)


def measure_drift(
    checked: Checked, pins: Pins, revision: str | None, only: str | None, *, with_branches: bool = False
) -> AnalysisDrift:
    """Follow the evidence to `revision`, or without one to the default branch of each source.

    A revision belongs to one source: the first, unless `only` names another. The others keep their pins.
    `with_branches` also asks whether each pin is on a branch or a tag, which may take the source's history.
    """
    unit = checked.unit
    moving = moving_sources(unit, revision, only)
    pieces = {item: _at_own_commit(unit, item, result) for item, result in _to_follow(checked)}
    moves, edited_files = [], []
    for source in unit.sources.values():
        state, move = checked.evidence.sources[source.id], Move(source.id, source.revision, source.revision)
        if not state.available:
            move = move._replace(new=None, problem=state.reason)
        elif source.kind == "git":
            evidence = evidence_of(checked, source.id)
            try:
                commit = target_commit(unit, source, revision, pins) if source.id in moving else source.revision
                followed, edited = follow_evidence(checked, source, commit, pins, evidence)
                move = move._replace(new=commit)
            except Unavailable as error:
                move = move._replace(new=None, problem=f"{revision or 'its default branch'} cannot be had: {error}")
                unknown, edited = DriftResult("unverified", note=error.cause), []
                followed = [pieces[item]._replace(result=unknown) for item in evidence if pieces[item].stands]
            pieces |= {piece.item: piece for piece in followed}
            edited_files += edited
        if with_branches and source.kind == "git" and not move.problem:
            move = move._replace(is_unreachable=pins.is_unreachable(source.identity, source.revision))
        moves.append(move)
    return AnalysisDrift(unit, moves, list(pieces.values()), edited_files)


def affected_claims(analyses: Iterable[Unit], events: Mapping[str, str]) -> dict[str, list[str]]:
    """Return each claim that rests on a record of `events`, with the reasons.

    `events` says what became of each record, in words such as "was removed".
    """
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for unit in analyses:
        for record in unit.records.values():
            if record.kind == CLAIM and record.id in events:
                reasons[record.id][f"it {events[record.id]}"] = None
        objects: dict[str, list[str]] = defaultdict(list)
        for route, acted_on in unit.pairs(ACTS_ON):
            if acted_on in events:
                objects[route].append(acted_on)
        for claim, behind in unit.pairs(ASSESSED_AGAINST):
            if behind in events:
                noun = "absence" if kind_of(behind) == ABSENCE else "route"
                reasons[claim][f"its {noun} {behind} {events[behind]}"] = None
            for name in objects[behind]:
                reasons[claim][f"its route {behind} acts on {name}, which {events[name]}"] = None
    return {claim: list(reasons[claim]) for claim in sorted(reasons)}


def moving_sources(unit: Unit, revision: str | None, only: str | None) -> list[str]:
    """List the sources whose pins are to move, as `--to` and `--source` select them."""
    if only and only not in unit.sources:
        raise CannotRun(f"{unit.name} has no source {only}: it has {', '.join(unit.sources)}")
    if only or not revision:
        return [only] if only else list(unit.sources)
    # A page may link to its repository at several commits.
    keys = [identity_key(source.identity) for source in unit.sources.values()]
    alike = [name for name, key in zip(unit.sources, keys, strict=True) if key == keys[0]]
    return alike if isinstance(unit, Page) else alike[:1]


def target_commit(unit: Unit, source: Source, revision: str | None, pins: Pins) -> str:
    """Return the commit that `--to` names, or the tip of the default branch. Raises Unavailable."""
    commit = pins.commit_of(source.identity, revision)
    if commit is None:
        remedy = "give --to a branch, tag or commit of it, and run 'git fetch' if it is a local clone"
        raise CannotRun(f"{source.id} of {unit.name} has no revision '{revision or 'HEAD'}': {remedy}")
    return commit


def evidence_of(checked: Checked, source_id: str) -> dict[Cited, Result]:
    results = _to_follow(checked)
    return {item: result for item, result in results if result.citation and result.citation.source == source_id}


def _to_follow(checked: Checked) -> list[tuple[Cited, Result]]:
    return [(item, result) for item, result in checked.evidence.results() if kind_of_evidence(item).is_followed(result)]


def lost_commits(checked: Checked, source: Source) -> set[str]:
    """Return the commits, among the pin and the stamps of a source, that cannot be had."""
    states = [(source, checked.evidence.sources[source.id]), *checked.evidence.stamps]
    return {each.revision for each, state in states if each.id == source.id and not state.available}


def follow_evidence(
    checked: Checked, source: Source, commit: str, pins: Pins, evidence: Mapping[Cited, Result]
) -> tuple[list[Piece], list[str]]:
    """Follow evidence of one source to a commit. Return its pieces, and the cited files that have other content there.

    Raises Unavailable.
    """
    unit, lost = checked.unit, lost_commits(checked, source)
    by_commit: dict[str | None, list[Piece]] = defaultdict(list)
    for item, result in evidence.items():
        piece = _at_own_commit(unit, item, result)
        by_commit[piece.commit].append(piece)
    pieces, edited_files = [], set[str]()
    for own, group in by_commit.items():
        if own is None or own == commit:
            pieces += group
        elif own in lost:
            pieces += _from_lost_commit(unit, replace(source, revision=commit), pins, group)
        else:
            sound = {each.item: evidence[each.item] for each in group if _can_be_followed(evidence[each.item])}
            followed, edited = follow_to_commit(sound, replace(source, revision=own), commit, pins)
            edited_files |= edited
            pieces += [_followed(unit, each, evidence[each.item], followed.get(each.item), edited) for each in group]
    if commit != source.revision:
        pieces = [_with_lost_paths(unit, piece, evidence[piece.item], source, commit, pins) for piece in pieces]
    return pieces, sorted(edited_files)


def _at_own_commit(unit: Unit, item: Cited, result: Result) -> Piece:
    cited, stamp = result.citation, unit.stamp_of(result.citation)
    source = unit.sources.get(cited.source or "") if cited else None
    is_at_pin = cited and source and (cited.revision is None or names_commit(cited.revision, source.revision))
    if result.status in ("verified", "stale"):
        state = DriftResult("unchanged")
    else:
        state = DriftResult("unverified", note=f"at {'its stamp' if stamp else 'the pin'}: {result.reason}")
    records = tuple(filter(unit.records.__contains__, item.records))
    return Piece(item, cited, state, records, source.revision if source and is_at_pin else stamp)


def _can_be_followed(result: Result) -> bool:
    """Tell whether evidence was found at its own commit. A search with a wrong count still has hits to compare."""
    return result.status in ("verified", "stale", "mismatch")


def _followed(unit: Unit, piece: Piece, result: Result, followed: DriftResult | None, edited_files: set[str]) -> Piece:
    """Give a piece its state at the other commit. `followed` is None if it was not found at its own."""
    item, cited = piece.item, piece.cited
    # A search has no stamp. Its line of REREAD.yaml is the sign that it held at an earlier commit.
    listed = set() if isinstance(item, CitesFile) else {line.name for line in unit.reread}
    held_earlier = not listed.isdisjoint(unit.to_reread_for(item.records, item.at))
    if followed is None:
        return piece._replace(differs=held_earlier and result.status == "missing-path")
    is_edited_whole = not result.lines and cited is not None and cited.path in edited_files
    differs = followed.state in FAILING or is_edited_whole
    if result.status == "mismatch" and held_earlier:
        followed = kind_of_evidence(item).against_record(item, followed)
    elif result.status == "mismatch":
        followed = piece.result._replace(query=followed.query)
    return piece._replace(result=followed, differs=differs)


def _with_lost_paths(unit: Unit, piece: Piece, result: Result, source: Source, commit: str, pins: Pins) -> Piece:
    """Follow the paths of a search that the pin lacks from the commit at which its record was last read."""
    item = piece.item
    if isinstance(item, CitesFile) or result.status != "missing-path":
        return piece
    names = unit.to_reread_for(item.records, item.at)
    commits = (line.commits.get(source.id) for line in unit.reread if line.name in names)
    read_at = next(filter(None, commits), commit)
    if read_at == commit:
        return piece
    try:
        followed, _ = follow_to_commit({item: result}, replace(source, revision=read_at), commit, pins)
    except Unavailable:
        return piece
    return piece._replace(result=piece.result._replace(query=followed[item].query))


def _from_lost_commit(unit: Unit, target: Source, pins: Pins, pieces: list[Piece]) -> Iterator[Piece]:
    cited = {piece.item: piece.cited for piece in pieces if piece.cited}
    results = follow_from_lost_commit(cited, target, pins, reads_folders=unit.cites_folders)
    for piece in pieces:
        result = results[piece.item]
        # A whole file is still there, but nothing tells whether it was edited.
        is_file = isinstance(piece.item, Anchor) and result.now is not None
        yield piece._replace(result=result, differs=result.state in FAILING or is_file)
