"""Which findings a change brings, and which it fixes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mkdocs_epireport.checks import with_levels
from mkdocs_epireport.evidence.kinds.registry import describe
from mkdocs_epireport.model.analysis import LoosePages, Unit
from mkdocs_epireport.model.citations import EVIDENCE_KINDS
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.results import Checked, Cited, Result
from mkdocs_epireport.model.rules import LEVELS
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import count, squeeze
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.configuration import access_to
from mkdocs_epireport.review.revisions import Revisions
from mkdocs_epireport.review.rewording import file_name, with_new_ids

# These say nothing of their file, and the same fault in another file is another fault.
_OF_A_WHOLE_FILE = ("unreadable-file", "bad-front-matter", "missing-section")
_UNCHECKABLE = "uncheckable-evidence"


class FindingChanges(NamedTuple):
    new: list[Finding]
    fixed: list[Finding]


class _Keyed(NamedTuple):
    """A finding, with what it is recognised by on the other side of the change."""

    finding: Finding
    fault: tuple[object, ...]
    place: tuple[str, str] | None  # its file in the analysis, and the text of its line


def of_doc_links(revisions: Revisions) -> FindingChanges:
    sides = ([_Keyed(f, (f.code, f.at.file, f.message), None) for f in side] for side in revisions.broken_doc_links)
    return _unmatched(*sides)


def of_analysis(
    old: Checked | None, new: Checked | None, ids: Mapping[str, str], revisions: Revisions
) -> FindingChanges:
    """Compare the findings on both sides of an analysis. `ids` has the new ID of each renamed record."""
    before, after = _keyed(revisions.before, old, ids), _keyed(revisions.after, new, ids)
    if old:
        before = [each for each in before if not _is_reached_differently(each.finding, old.unit, revisions)]
    brought, gone = _unmatched(before, after)
    if new:
        unchecked = [*_unverifiable(old, new, brought), *_uncheckable(old, new, brought)]
        brought = list(map(_with_level_when_new, [*brought, *with_levels(unchecked, revisions.after.settings.levels)]))
    return FindingChanges(brought, [f for f in gone if not (old and new and _is_out_of_sight(f, old, new, revisions))])


def _with_level_when_new(finding: Finding) -> Finding:
    """Make new evidence that cannot be checked an error, unless `levels` names its level: it could say anything."""
    return replace(finding, configured="error") if finding.code == _UNCHECKABLE and not finding.configured else finding


def _keyed(project: Project, checked: Checked | None, ids: Mapping[str, str]) -> list[_Keyed]:
    @cache
    def lines(file: str) -> list[str]:
        return (project.layout.text_of(file) or "").split("\n")

    def keyed(finding: Finding, unit: Unit) -> _Keyed:
        file, line, *_ = finding.at
        name, text = file_name(unit, file), squeeze("".join(lines(file)[line - 1 : line]))
        own_file = name if finding.code in _OF_A_WHOLE_FILE else None
        subject = with_new_ids(f"{finding.record} {finding.subject or finding.message}", ids)
        return _Keyed(finding, (finding.code, subject, own_file), (name, with_new_ids(text, ids)))

    return [keyed(finding, checked.unit) for finding in checked.findings] if checked else []


def _unmatched(old: list[_Keyed], new: list[_Keyed]) -> FindingChanges:
    """Return the findings that only one side has. One that the configuration has made more severe is new.

    Findings of one fault are matched first by the text of their line, and then in order.
    """
    raised = []
    for by_line in (True, False):
        waiting: dict[object, list[_Keyed]] = defaultdict(list)
        for each in reversed(old):
            waiting[each.fault, by_line and each.place].append(each)
        unmatched = []
        for each in new:
            if not (same := waiting[each.fault, by_line and each.place]):
                unmatched.append(each)
            elif LEVELS.index(each.finding.level) < LEVELS.index(same.pop().finding.level):
                raised.append(each)
        old, new = [each for group in waiting.values() for each in reversed(group)], unmatched
    return FindingChanges([each.finding for each in (*new, *raised)], [each.finding for each in old])


def _is_reached_differently(finding: Finding, unit: Unit, revisions: Revisions) -> bool:
    """Tell whether a finding is about an unavailable source that the change reaches in another way.

    The base's failure to get the source does not excuse that of the change.
    """
    if finding.code != "source-unavailable":
        return False
    identities = (source.identity for source in unit.sources.values() if source.at == finding.at)
    return any(len({access_to(identity, side) for side in revisions.configured}) > 1 for identity in identities)


def _is_out_of_sight(finding: Finding, old: Checked, new: Checked, revisions: Revisions) -> bool:
    """Tell whether a finding is gone only because its fault is not looked for, or cannot be, after the change."""
    document = new.unit.documents.get(finding.at.file)
    is_unchecked = not all(state.available for state in new.evidence.sources.values())
    is_of_evidence = finding.code not in ("bad-pin", "source-unavailable") and any(
        (finding.code, finding.at) == (other.code, other.at) for other in old.evidence.findings
    )
    is_still_unavailable = finding.code == "source-unavailable" and any(
        source.at == finding.at and name in new.evidence.sources and not new.evidence.sources[name].available
        for name, source in old.unit.sources.items()
    )
    is_ignored = revisions.after.settings.levels.get(finding.code) == "ignore"
    is_unread = document is not None and not document.readable
    return is_ignored or is_unread or is_still_unavailable or (is_unchecked and is_of_evidence)


def _unverifiable(old: Checked | None, new: Checked, brought: list[Finding]) -> Iterator[Finding]:
    """Yield a finding for the new evidence of each source that cannot be had, at its first piece.

    `check` reports such a source once, and the base may have that finding already.
    """
    if isinstance(new.unit, LoosePages):
        return
    known = Counter(_claimed(old, *piece) for piece in old.evidence.results()) if old else Counter()
    by_source: dict[str, list[tuple[Cited, Result]]] = defaultdict(list)
    for item, result in new.evidence.results():
        state = new.evidence.sources.get(_source_of(result))
        if result.status == "unverified" and not (state and state.available):
            known[key := _claimed(new, item, result)] -= 1
            if known[key] < 0:
                by_source[_source_of(result)].append((item, result))
    failing = {(finding.at.file, finding.at.line) for finding in brought if finding.level == "error"}
    for name, pieces in by_source.items():
        source = new.unit.sources.get(name)
        places = [item.at for item, _ in pieces] + ([source.at] if source else [])
        if not failing.isdisjoint((at.file, at.line) for at in places):
            continue
        item, result = min(pieces, key=lambda piece: piece[0].at)
        kinds = Counter(item.kind for item, _ in pieces)
        what = " and ".join(
            count(number, f"new or edited {kind}", f"new or edited {EVIDENCE_KINDS[kind]}")
            for kind, number in kinds.items()
        )
        remedies = (finding.hint for finding in new.evidence.findings if source and finding.at == source.at)
        hint = next(remedies, "run 'epireport check', and correct what it says of the source")
        yield Finding("source-unavailable", item.at, f"{what} cannot be verified: {result.reason}", hint, item.record)


def _uncheckable(old: Checked | None, new: Checked, brought: list[Finding]) -> Iterator[Finding]:
    """Yield a finding for the new evidence in each file that cannot be checked, at its first piece.

    `check` reports such a file once, and the base may have that finding already.
    """
    findings = {finding.message: finding for finding in new.evidence.findings if finding.code == _UNCHECKABLE}
    for finding in brought:
        findings.pop(finding.message, None)
    if not (old and findings):
        return
    known = Counter(describe(*piece) for piece in old.evidence.results() if piece[1].status == "unverified")
    for item, result in new.evidence.results():
        if result.reason in findings:
            known[described := describe(item, result)] -= 1
            if known[described] < 0:
                finding = findings.pop(result.reason)
                message = f"a new or edited {item.kind} cannot be checked: {finding.message}"
                yield replace(finding, at=item.at, message=message, record=item.record)


def _claimed(checked: Checked, item: Cited, result: Result) -> object:
    """Return what a piece of evidence states: its pin, its place and its text."""
    source = checked.unit.sources.get(_source_of(result))
    return source and (identity_key(source.identity), source.revision, source.sha256), describe(item, result)


def _source_of(result: Result) -> str:
    return (result.citation and result.citation.source) or MAIN_SOURCE
