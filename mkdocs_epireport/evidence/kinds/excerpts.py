"""Excerpts: fenced blocks that copy lines of the file which a link beside them names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from mkdocs_epireport.evidence.drift.changed_file import ChangedFile
from mkdocs_epireport.evidence.drift.outcomes import FAILING, Change, DriftResult, Proposal
from mkdocs_epireport.evidence.excerpt_matching import Copy, Difference
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.kinds.base import Described, FileHistory, TextKind
from mkdocs_epireport.evidence.matching import Place, SourceText
from mkdocs_epireport.evidence.open_source import OpenSource
from mkdocs_epireport.evidence.passages import passage_at
from mkdocs_epireport.evidence.symbols.lookup import enclosing_definition
from mkdocs_epireport.model.citations import Citation, Excerpt, Lines, Skipped, extent
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.results import QuotationResult
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.model.vocabulary import FULL_COMMIT
from mkdocs_epireport.model.wording import shorten, squeeze

_CODE = "excerpt-differs"
_FENCE = re.compile(r"^\s*(?:```|~~~)|\0", re.MULTILINE)  # what a block cannot hold
# For each cause of a difference: what is wrong with the author's line, and the remedy.
_CAUSES = {
    "text": ("is not a line of {file}", "copy the line again, and put your own remarks outside the block"),
    "not-next": ("is not the next line of {file}", "write ... on a line of its own where lines are left out"),
    "order": ("does not come after the lines above it in {file}", "put the lines in the order of the file"),
    "number": ("is line {line} of {file}", "correct the line numbers, or remove them"),
    "nesting": ("is nested otherwise at line {line} of {file}", "indent it as the file does, under the same lines"),
    "too-common": ("starts too many passages of {file} to tell", "copy lines that are rarer, or leave fewer gaps"),
}


class Excerpts(TextKind[Excerpt, QuotationResult]):
    """The kind of evidence for excerpts.

    A block is listed once for each link that it may belong to. `choose` keeps at most one of them.
    """

    def items(self, document: Document) -> Iterable[Excerpt]:
        return document.excerpts

    def quoted(self, item: Excerpt) -> str:
        """Return the block without its link. It is one line, so that a URL names the same lines as its anchor."""
        return squeeze(item.text.replace(item.written.text, ""))

    def is_certain(self, item: Excerpt) -> bool:
        return False

    def applies_to(self, item: Excerpt, citation: Citation, source: Source) -> bool:
        return source.kind == "git" and FULL_COMMIT.fullmatch((citation.revision or "").lower()) is not None

    def files_to_read(self, item: Excerpt, citation: Citation) -> Iterable[str]:
        return (citation.path,)

    def verify(self, item: Excerpt, citation: Citation, source: OpenSource) -> QuotationResult | Fault | None:
        text = source.snapshot.text(citation.path) if source.snapshot else None
        if text is None or text.is_binary:
            return None
        copy, linked = Copy(item.text, citation.path, text), source.text(citation)
        ranges = linked if isinstance(linked, Fault) else source.ranges(citation, text)
        if isinstance(ranges, Fault):
            # A link outside the block is an anchor, which reports its own fault.
            code = _CODE if item.link_place == "inside" else None
            return ranges._replace(code=code, status="unverified", corrected=None) if copy.is_of_file else None
        place = copy.at_link(ranges)
        if place is None:
            return (
                _fault(item, citation, copy.difference, text, source) if copy.is_of_file and copy.difference else None
            )
        if source.detail == "verdicts":
            return QuotationResult(citation, "verified", item.text, lines=place.lines)
        return QuotationResult(
            citation,
            "verified",
            item.text,
            source.url(citation, *place.pieces),
            lines=place.lines,
            passage=passage_at(place, text, citation.path, shows_source=source.shows_source),
            definition=enclosing_definition(citation.path, text, place),
        )

    def choose(self, found: Mapping[Excerpt, QuotationResult | Fault | Skipped]) -> Iterable[Excerpt]:
        """Keep the first link at which a block verifies, or else the one whose file it follows the longest."""
        verified: dict[Span, Excerpt] = {}
        for item, outcome in found.items():
            if isinstance(outcome, QuotationResult):
                verified.setdefault(item.at, item)
        introducing = {item.written.at for item in found if item.link_place == "before"}
        faults = [(item, outcome) for item, outcome in found.items() if isinstance(outcome, Fault)]
        chosen = dict(verified)
        for item, _ in sorted(faults, key=lambda pair: -(pair[1].at or pair[0].at).line):
            # A link between two excerpts introduces the second.
            if not (item.link_place == "after" and item.written.at in introducing):
                chosen.setdefault(item.at, item)
        return sorted(chosen.values(), key=lambda item: item.at)

    def failed(self, item: Excerpt, citation: Citation | None, fault: Fault) -> QuotationResult:
        return QuotationResult(citation, fault.status, item.text, fault.url, fault.reason)

    def is_followed(self, result: QuotationResult) -> bool:
        return result.status in ("verified", "stale")

    def find(self, result: QuotationResult, text: SourceText, ranges: Sequence[Lines]) -> list[Place]:
        return _in_other_version(result, text).places(ranges)

    def follow_in_file(self, cited: Citation, result: QuotationResult, file: ChangedFile) -> DriftResult:
        """Follow the lines that the block shows. They may be more or fewer than its link names."""
        assert result.lines, "it is verified"
        followed = super().follow_in_file(cited.with_lines(result.lines), result, file)
        if followed.state in FAILING or followed.now is None:
            return followed
        now, lines = followed.now, extent(followed.now.ranges)
        text = _in_other_version(result, file.new_text).rewritten(lines, now.path)
        if text is None or not Copy(text, now.path, file.new_text).at_link([lines]):
            return DriftResult("changed", now, "its line numbers cannot be corrected", lines=(lines,))
        link = file.follow_lines(cited) if cited.ranges else None
        if link and link.now and link.state not in FAILING:
            if not any(first <= lines[1] and lines[0] <= last for first, last in link.now.ranges):
                return DriftResult("changed", now, "it has moved away from its linked lines", lines=(lines,))
            now = link.now
        elif cited.is_named or (link and followed.state == "unchanged" and file.new_text.holds(cited.ranges)):
            now = cited._replace(path=now.path)
        is_in_place = followed.state == "unchanged" and (now == cited or not cited.ranges)
        return DriftResult("unchanged" if is_in_place else "moved", now, text=None if text == result.text else text)

    def correction_edits(self, item: Excerpt, followed: DriftResult, file: Written) -> list[Edit]:
        return _text_edits(item, followed.text, file)

    def corrections(self, item: Excerpt, result: QuotationResult, followed: DriftResult) -> list[Described]:
        return super().corrections(item._replace(text=followed.text or item.text), result, followed)

    def phrases(self, item: Excerpt, described: Described) -> tuple[str, ...]:
        """List the block's text, since `diff` also meets it as a part of the record's prose."""
        return (squeeze(item.text),)

    def propose(
        self, change: Change, result: QuotationResult, followed: DriftResult, history: FileHistory
    ) -> Proposal | None:
        """Copy the new lines. Only its author can place the markers and the numbers of a block that has some."""
        assert change.proposal
        cited, now, covered = change.cited, change.proposal.citation, change.proposal.lines
        old, new = history.text(change.commit, cited.path), history.text(history.pin, now.path)
        text = Copy(result.text, cited.path, old).with_code(covered) if old else None
        if text is None or new is None or _FENCE.search(text) or not Copy(text, now.path, new).at_link(now.ranges):
            return None
        return Proposal(now if cited.ranges else cited._replace(path=now.path), covered, text)

    def proposal_edits(self, item: Excerpt, proposal: Proposal, file: Written) -> list[Edit]:
        return _text_edits(item, proposal.quoted, file)


def _in_other_version(result: QuotationResult, text: SourceText) -> Copy:
    assert result.citation, "it is verified"
    return Copy(result.text, result.citation.path, text, renumbered=True)


def _text_edits(item: Excerpt, text: str | None, file: Written) -> list[Edit]:
    """Replace the lines of a block that differ, with the margin of any list or block quote around it."""
    if text is None:
        return []
    margin = re.sub(r"[^>\s]", " ", file.text.split("\n")[item.at.line - 1][: item.at.column - 1])
    old, new, first = item.text.split("\n"), text.split("\n"), item.at.line + 1
    return [
        Edit(
            Span(item.at.file, first + start, 1, first + end, 1),
            "".join(f"{margin}{line}".rstrip() + "\n" for line in new[new_start:new_end]),
        )
        for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag != "equal"
    ]


def _fault(item: Excerpt, citation: Citation, difference: Difference, text: SourceText, source: OpenSource) -> Fault:
    """Make the fault for the line at which an excerpt differs from its file.

    The file's own line is given only where source text may be shown.
    """
    cause, index, lines = difference
    file, url = f"{shorten(citation.path)} at {source.pin}", source.url(citation, *citation.ranges)
    if cause == "elsewhere":
        assert lines
        place = citation.with_lines(lines)
        message = f"this excerpt is {shorten(str(place))} at {source.pin}, outside the linked lines"
        return Fault(message, _CODE, f"link to {source.links.url(place.path, lines) or 'those lines'}", "differs", url)
    written, (problem, hint) = item.text.split("\n")[index], _CAUSES[cause]
    number = lines[0] if lines else text.closest(written) if cause == "text" else None
    if number and cause in ("text", "not-next"):
        shown = f": {shorten(text.lines[number - 1].strip(), 200)}" if source.shows_source else ""
        hint += f"; {'the next' if lines else 'the closest'} is line {number}{shown}"
    message = f"'{shorten(written.strip(), 100)}' {problem.format(file=file, line=number)}"
    line = item.at.line + 1 + index
    at = Span(item.at.file, line, item.at.column, line, item.at.column + len(written))
    return Fault(message, _CODE, hint, "differs", url, at=at)
