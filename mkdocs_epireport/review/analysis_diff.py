"""What a change means for one analysis: its pins, its records, and the claims that rest on them."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.git.repository import blob_id
from mkdocs_epireport.git.trees import Overlay
from mkdocs_epireport.model.analysis import LoosePages, UnitKey
from mkdocs_epireport.model.documents import Record
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.project.products import VERDICTS
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.changes import Change, changes_by_owner
from mkdocs_epireport.review.content import Content
from mkdocs_epireport.review.drift import affected_claims
from mkdocs_epireport.review.moved_pins import MovedPin, followed_evidence, moved_pins
from mkdocs_epireport.review.pairing import Sides
from mkdocs_epireport.review.pin_risks import unmerged_pins, unread_evidence
from mkdocs_epireport.review.renames import followed_links, renamed_reports
from mkdocs_epireport.review.revisions import Revisions
from mkdocs_epireport.review.rewording import Replacements, Wording, file_name
from mkdocs_epireport.review.risks import Risk, removed_records, risks_of

_OPENING_CHARACTERS = 200


class RecordSummary(NamedTuple):
    """What a reviewer is shown of a record that was added or removed."""

    record: Record
    opening: str
    evidence: list[Described]


@dataclass(frozen=True)
class AnalysisDiff:
    """The changes to one analysis, or to the loose pages.

    A renamed record is listed under its new ID, and is neither added nor removed.
    """

    key: UnitKey
    state: Literal["added", "removed", "renamed", "changed"]
    records: Mapping[str, Record]  # as they are now, or were last
    pins: Sequence[MovedPin]
    risks: Sequence[Risk]
    affected_claims: Mapping[str, list[str]]
    unverified: Counter[str]  # by kind, the pieces of evidence that could not be checked after the change
    added: Mapping[str, RecordSummary]
    removed: Mapping[str, RecordSummary]
    renamed_from: str | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)  # old ID → new ID
    moved: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    changed: Mapping[str, list[Change]] = field(default_factory=dict)
    reports: Mapping[str, list[Change]] = field(default_factory=dict)  # changes outside any record

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def key_in_base(self) -> UnitKey:
        return self.key._replace(name=self.renamed_from or self.name)

    @property
    def is_empty(self) -> bool:
        parts = self.pins, self.risks, self.added, self.removed, self.renamed, self.moved, self.changed, self.reports
        return self.state == "changed" and not any(parts)


def added_or_removed(before: Checked | None, after: Checked | None, revisions: Revisions) -> AnalysisDiff:
    """Describe an analysis that only one side of the change has."""
    [checked] = filter(None, (before, after))
    content = Content(checked, Wording(checked.unit, {}))
    summaries = _summaries(content, without={})
    state: Literal["added", "removed"] = "added" if after else "removed"
    pins = list(moved_pins(before, after, revisions.after.pins))
    return AnalysisDiff(
        key=checked.unit.key,
        state=state,
        records=content.records,
        pins=pins,
        risks=list(unmerged_pins(after, pins, revisions) if after else removed_records(content, None)),
        affected_claims=affected_claims([checked.unit], dict.fromkeys(summaries, f"was {state}")),
        unverified=_unverified(after) if after else Counter(),
        added=summaries if after else {},
        removed=summaries if before else {},
        reports=_whole_pages(content, is_added=bool(after)) if isinstance(checked.unit, LoosePages) else {},
    )


def compare_analysis(
    before: Checked, after: Checked, ids: Mapping[str, str], pages: Mapping[str, str], revisions: Revisions
) -> AnalysisDiff:
    """Compare the two sides of one analysis.

    `ids` has the new ID of each of its renamed records. `pages` has the new page of each renamed record of the site.
    """
    pins = list(moved_pins(before, after, revisions.after.pins))
    files = renamed_reports(before.unit, after.unit)
    followed = followed_evidence(before, after, pins, ids)
    commits = {
        pin.old.sha256 or pin.old.revision: pin.new.sha256 or pin.new.revision for pin in pins if pin.old and pin.new
    }
    phrases = followed.phrases | dict(followed_links(before.unit, after.unit, pages))
    new = Content(after, Wording(after.unit, ids))
    wording = Wording(before.unit, ids, Replacements(files, commits, phrases), new.wording.texts)
    old = Content(before, wording, followed.moved)
    sides = Sides(old, new)

    changes = changes_by_owner(sides)
    changed = {name: each for name, each in changes.items() if name in old.records and name in new.records}
    reports = {name: each for name, each in changes.items() if name not in old.records and name not in new.records}
    for name, change in (*_replaced_files(before, after, revisions), *_renamed_files(files)):
        reports.setdefault(name, []).insert(0, change)
    added, removed = _summaries(new, without=old.records), _summaries(old, without=new.records)
    drifted = [wording.id(name) for pin in pins if pin.drift for name in pin.drift.affected_records]
    events = {
        "has evidence that is changed or gone": drifted,
        "was added": added,
        "was removed": removed,
        "changed": changed,
    }
    is_renamed = before.unit.name != after.unit.name
    return AnalysisDiff(
        key=after.unit.key,
        state="renamed" if is_renamed else "changed",
        records=old.records | new.records,
        pins=pins,
        risks=[
            *risks_of(sides),
            *unread_evidence(sides, pins, revisions.after.pins),
            *unmerged_pins(after, pins, revisions),
        ],
        affected_claims=_affected_claims(old, new, {name: event for event in events for name in events[event]}),
        unverified=_unverified(after),
        added=added,
        removed=removed,
        renamed_from=before.unit.name if is_renamed else None,
        renamed=ids,
        moved=dict(_moved_records(old, new)),
        changed=changed,
        reports=reports,
    )


def without_unreadable_files(before: Checked, after: Checked, revisions: Revisions) -> Checked:
    """Check the base again without the files that the change has made unreadable, whole or in what they declare.

    Such a file gets a finding. Its records must not also be reported as removed.
    """
    old, new = revisions.before, revisions.after.layout
    readable = {path for path, document in before.unit.documents.items() if document.readable}
    lost = {path: new.files[path] for path, document in after.unit.documents.items() if not document.readable}
    hiding = dict(_with_lost_declarations(before, after))
    lost |= {path: new.files[path] for path in hiding.values()}
    if readable.isdisjoint([*lost, *hiding]):
        return before
    project = Project(old.settings, Overlay(old.layout.tree, new.tree, lost, frozenset(hiding)), old.pins)
    return project.get(VERDICTS, [before.unit.key])[before.unit.key]


def _with_lost_declarations(before: Checked, after: Checked) -> Iterator[tuple[str, str]]:
    """Yield the old and the new path of each file that declared a record or a source, which a reported typo hides."""
    old, new = before.unit.documents, after.unit.documents

    def is_renamed(was: str, now: str, name: str) -> bool:
        is_in_same_folder = before.unit.folder == after.unit.folder
        return is_in_same_folder and was not in new and now not in old and name in (new[now].unread_ids or ())

    reported = {(finding.code, finding.at) for finding in after.findings if finding.level != "notice"}
    for path, document in old.items():
        names = filter(None, [document.record_id, *(source.id for source in document.sources)])
        for name in names:
            files = (fault.at.file for fault in after.unit.faults_hiding(name) if (fault.code, fault.at) in reported)
            yield from ((path, file) for file in files if file == path or is_renamed(path, file, name))


def _affected_claims(old: Content, new: Content, events: Mapping[str, str]) -> dict[str, list[str]]:
    """Find the claims that rest on a changed record by the links of either side."""
    new_id = old.wording.id
    records = {name: replace(record, id=name) for name, record in old.records.items()}
    links = (link for link in old.unit.links if isinstance(link.origin, str))
    renamed = tuple(link._replace(origin=new_id(str(link.origin)), to=new_id(link.to)) for link in links)
    return affected_claims([replace(old.unit, records=records, links=renamed), new.unit], events)


def _summaries(content: Content, without: Mapping[str, Record]) -> dict[str, RecordSummary]:
    texts = {section.record: section.text for section in content.sections.all if section.kind == "record"}
    return {
        name: RecordSummary(record, shorten(texts[name], _OPENING_CHARACTERS), content.evidence_of(name))
        for name, record in sorted(content.records.items())
        if name not in without
    }


def _moved_records(old: Content, new: Content) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield each record that is in another file, with both files. A file renamed with its record is no move."""
    for name in sorted(old.records.keys() & new.records.keys()):
        was, now = (file_name(side.unit, side.records[name].at.file) for side in (old, new))
        if now not in (was, old.wording.address(was)):
            yield name, (was, now)


def _whole_pages(content: Content, *, is_added: bool) -> dict[str, list[Change]]:
    names = map(content.wording.file, content.unit.documents)
    return {name: [Change("file", "name", *((None, name) if is_added else (name, None)))] for name in names}


def _unverified(checked: Checked) -> Counter[str]:
    results = checked.evidence.results()
    return Counter(item.kind for item, result in results if result.status == "unverified")


def _renamed_files(files: Mapping[str, str]) -> Iterator[tuple[str, Change]]:
    return ((new, Change("file", "name", old, new)) for old, new in files.items())


def _replaced_files(before: Checked, after: Checked, revisions: Revisions) -> Iterator[tuple[str, Change]]:
    """Yield a change for each edited image or other attachment, with the IDs that git gives its two contents."""
    kept = set(before.unit.attachments.values()) & set(after.unit.attachments.values())
    for path in sorted(kept & revisions.changed_files):
        with contextlib.suppress(OSError):
            contents = (project.layout.tree.read(path) for project in (revisions.before, revisions.after))
            was, now = (blob_id(data, len(revisions.base))[:7] for data in contents)
            yield file_name(after.unit, path), Change("file", "", was, now)
