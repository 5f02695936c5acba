"""The edits of `reread --accept`: write each proposal, drop the stamps, and clear the lines of `REREAD.yaml`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mkdocs_epireport.editing.plan import Plan, edited, original, require_readable
from mkdocs_epireport.editing.reread_file import with_lines
from mkdocs_epireport.evidence.citation_edits import citation_edits, unwritable
from mkdocs_epireport.evidence.drift.outcomes import Change
from mkdocs_epireport.evidence.kinds.registry import kind_of_evidence
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.citations import Excerpt, Quotation, fence_for
from mkdocs_epireport.model.results import CitesFile
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.review.rereading import ToReread


class Acceptance(NamedTuple):
    """The edits that accept some records as reread, and the records that they cannot accept."""

    plan: Plan
    accepted: list[str]
    left: dict[str, list[Change]]  # the records that stay listed, each with its evidence that has no proposal


def plan_acceptance(layout: Layout, unit: Unit, records: Sequence[ToReread]) -> Acceptance:
    """Plan the acceptance of these records. One with evidence that has no proposal stays in `REREAD.yaml`."""
    require_readable(unit)
    edits: list[Edit] = []
    left: dict[str, list[Change]] = {}
    changes = [change for record in records for change in record.changes]
    staying = unwritable(
        {
            change.item: (change.cited, change.proposal.citation if change.proposal else change.cited)
            for change in changes
            if isinstance(change.item, CitesFile)
        }
    )
    proposed = {each: None if each.item in staying else _proposal_edits(layout, unit, each) for each in changes}
    # An anchor and the excerpts of its link leave their commit together.
    held = {each.item.written.at for each in changes if isinstance(each.item, CitesFile) and proposed[each] is None}
    for record in records:
        for change in record.changes:
            if (found := proposed[change]) is None:
                left.setdefault(record.name, []).append(change)
            elif not (isinstance(change.item, CitesFile) and change.item.written.at in held):
                edits += found
    accepted = [record.name for record in records if record.name not in left]
    lines = {line.name: line.commits for line in unit.reread if line.name not in accepted}
    return Acceptance(Plan(tuple(edits)) + with_lines(layout, unit, lines), accepted, left)


def _proposal_edits(layout: Layout, unit: Unit, change: Change) -> list[Edit] | None:
    """Return the edits that replace stale evidence with its proposal, or None if no proposal can be written."""
    item, cited, proposal = change.item, change.cited, change.proposal
    if proposal is None:
        return None
    file = original(layout, item.at.file)
    if not isinstance(item, CitesFile):
        return kind_of_evidence(item).proposal_edits(item, proposal, file)
    if not unit.stamp_of(cited):
        return []
    source = unit.sources[str(cited.source)]
    links = Permalinks(source, layout.settings, reads_folders=unit.cites_folders)
    edits = citation_edits(item, cited, proposal.citation._replace(revision=source.revision), file, links)
    if isinstance(item, Excerpt):  # a link outside the block is edited as an anchor
        in_block = kind_of_evidence(item).proposal_edits(item, proposal, file)
        return in_block + edits if item.link_place == "inside" else in_block
    if not isinstance(item, Quotation) or proposal.quoted is None:
        return edits
    for text in _ways_to_write(item, proposal.quoted):
        requoted = [_quoted_text_edit(item, text, file), *edits]
        after = read_document(item.at.file, edited(file.text.encode(), requoted), layout.settings.vocabulary)
        in_place = (
            each for each in after.quotations if (each.at.line, each.at.column) == (item.at.line, item.at.column)
        )
        if any(each.content == proposal.quoted for each in in_place):
            return requoted
    return None


def _ways_to_write(quotation: Quotation, quoted: str) -> Iterator[str]:
    """Yield the ways to write new quoted text: in the author's form, and in a fence that holds any text."""
    old = quotation.text.split("\n")
    yield "\n".join([old[0], quoted, old[-1]]) if quotation.fenced else quoted
    fence = fence_for(quoted)
    yield f"{fence}text\n{quoted}\n{fence}\n"


def _quoted_text_edit(quotation: Quotation, text: str, file: Written) -> Edit:
    """Replace the quoted lines, and leave the attribution and the signs of the block quote as they are."""
    lines, old, at = file.text.split("\n"), quotation.text.split("\n"), quotation.at
    first = next(number for number in range(at.line, at.end_line + 1) if old[0] in lines[number - 1][at.column :])
    last = first + len(old) - 1
    attribution = quotation.written.at
    before_attribution = lines[last - 1][: attribution.column - 1] if last == attribution.line else lines[last - 1]
    end = before_attribution.rindex(old[-1]) + len(old[-1])
    signs = re.sub(r"[^>\s]", " ", lines[at.line - 1][: at.column])
    written = f"\n{signs}".join(f" {line}".rstrip() for line in text.split("\n"))
    return Edit(Span(at.file, first, at.column + 1, last, end + 1), written)
