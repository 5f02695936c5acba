"""Quotations: text that must occur exactly once where it is cited."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.drift.changed_file import find_quoted
from mkdocs_epireport.evidence.drift.outcomes import Change, DriftResult, Proposal
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.kinds.base import Described, FileHistory, TextKind
from mkdocs_epireport.evidence.matching import (
    MAX_PLACES,
    Place,
    SourceText,
    find_with_gaps,
    locate,
    why_not_found,
    with_gap_marks,
)
from mkdocs_epireport.evidence.open_source import OpenSource
from mkdocs_epireport.evidence.passages import passage_at
from mkdocs_epireport.evidence.symbols.lookup import enclosing_definition, find_named
from mkdocs_epireport.model.citations import Citation, Lines, Quotation, UrlCitation, extent
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.results import QuotationResult, Surroundings
from mkdocs_epireport.model.wording import shorten, squeeze, without_credentials

_CONTEXT_LINES = 3
_CONTEXT_WIDTH = 400
_MAX_SURROUNDED_LINES = 200
_GAP = "[...]"
_NOT_QUOTED = re.compile(r"\s|\\?\[(?:\.\.\.|…)\\?\]")
_ATTRIBUTION = "end the quotation with a line such as: > --- `src/file.py`, and put any remark below the block quote"


class Quotations(TextKind[Quotation, QuotationResult]):
    def items(self, document: Document) -> Iterable[Quotation]:
        return document.quotations

    def quoted(self, item: Quotation) -> str:
        return item.content

    def fault_as_written(self, item: Quotation) -> Fault | None:
        if item.citation is None:
            return Fault("the attribution cannot be read, or is not the last line", "bad-attribution", _ATTRIBUTION)
        if not item.text.strip():
            return Fault("the attribution has no quoted text", "bad-attribution", "put the quoted lines above it")
        return None

    def files_to_read(self, item: Quotation, citation: Citation) -> Iterable[str]:
        return (citation.path, str(citation)) if citation.has_suffix else (citation.path,)

    def verify(self, item: Quotation, citation: Citation, source: OpenSource) -> QuotationResult | Fault:
        citation = source.as_in_tree(citation)
        text = source.text(citation)
        if isinstance(text, Fault):
            if text.code == "missing-path":
                return text._replace(corrected=source.respelt(citation))
            if text.code == "bad-range":
                return text._replace(corrected=_at_its_lines(item, citation, source))
            return text
        ranges = source.ranges(citation, text)
        forms = [item.text, item.fenced] if item.fenced else [item.text]
        if isinstance(ranges, Fault):
            # Text that is nowhere in the file is not in a part of it either.
            if ranges.code not in ("uncheckable-evidence", "unread-evidence") or locate(forms, lambda: [text], ()):
                return ranges
            ranges = ()
        found = locate(forms, source.capture.readings if source.capture else lambda: [text], ranges)
        if found and len(found.places) == 1:
            [place] = found.places
            if source.detail == "verdicts":
                return QuotationResult(citation, "verified", found.quoted, lines=place.lines)
            return QuotationResult(
                citation,
                "verified",
                found.quoted,
                source.url(citation, *(place.quoted_lines(ranges))),
                lines=place.lines,
                passage=passage_at(place, found.text, citation.path, shows_source=source.shows_source),
                surroundings=_around(found.text, place) if source.shows_source else None,
                definition=enclosing_definition(citation.path, text, place) if source.snapshot else None,
            )
        where, url = f"{shorten(str(citation))} at {source.pin}", source.url(citation)
        if found:
            times = f"at least {MAX_PLACES}" if len(found.places) == MAX_PLACES else len(found.places)
            message = f"{times} times in {where}"
            advice = hints.attributions(citation, found.places, partial(_as_attributed, item, source))
            return Fault(message, "quote-ambiguous", advice, "ambiguous", url)
        hint = _hint(item, citation.with_lines(*ranges), source.capture.visible if source.capture else text, source)
        corrected = _at_its_lines(item, citation, source)
        return Fault(f"not in {where}", "quote-not-found", hint, "not-found", url, corrected=corrected)

    def failed(self, item: Quotation, citation: Citation | None, fault: Fault) -> QuotationResult:
        return QuotationResult(citation, fault.status, item.content, fault.url, fault.reason)

    def find(self, result: QuotationResult, text: SourceText, ranges: Sequence[Lines]) -> list[Place]:
        return find_quoted(result.text, text, ranges)

    def describe(self, item: Quotation, result: QuotationResult) -> Described:
        if item.citation and result.citation:
            return super().describe(item, result)
        return self.described_at(item, squeeze(item.written.text))

    def propose(
        self, change: Change, result: QuotationResult, followed: DriftResult, history: FileHistory
    ) -> Proposal | None:
        """Quote the new lines, or keep the author's words if they were a part of a line and are still there."""
        assert change.proposal
        cited, now, covered = change.cited, change.proposal.citation, change.proposal.lines
        text = history.text(history.pin, now.path)
        assert text, "its lines were read"
        if followed.still_verifies and not _quotes_whole_lines(result, history.text(change.commit, cited.path)):
            quoted = result.text
        else:
            quoted = _as_quoted(covered, has_gaps=len(now.ranges) < 2)
        with_lines = now.with_lines(*(now.ranges or [extent(followed.lines)]))
        for citation in (now if cited.ranges else now._replace(ranges=()), with_lines):
            named = find_named(citation, text, "the pin") if citation.is_named else citation
            places = [] if isinstance(named, Fault) else find_quoted(quoted, text, named.ranges)
            if len(places) == 1 and "\0" not in quoted and citation.is_named == cited.is_named:
                return Proposal(citation, covered, None if quoted.split() == result.text.split() else quoted)
        return None


def _at_its_lines(item: Quotation, citation: Citation, source: OpenSource) -> Citation | None:
    """Correct the lines that a quotation cites, if its text occurs just once in the file."""
    if not citation.ranges or citation.has_suffix or (source.capture and source.capture.is_html):
        return None
    text = source.text(citation.with_lines())
    if isinstance(text, Fault):
        return None
    found = locate([item.text, item.content], lambda: [text], ())
    return citation.with_lines(found.places[0].lines) if found and len(found.places) == 1 else None


def _as_attributed(item: Quotation, source: OpenSource, place: Citation) -> Citation | UrlCitation:
    """Name a place by its URL if the quotation does. A path says neither the commit nor, on a page, the repository."""
    if not isinstance(item.citation, UrlCitation) or source.capture:
        return place
    url = source.links.url(place.path, *place.ranges)
    if url is None:  # the forge is not known
        lines = "#L{}-L{}".format(*extent(place.ranges)) if place.ranges else ""
        url = without_credentials(item.citation.url).partition("#")[0] + lines
    return UrlCitation(None, url)


def _hint(item: Quotation, citation: Citation, text: SourceText, source: OpenSource) -> str:
    """Say what is probably wrong with a quotation that was not found."""
    others, cite = source.other_texts(citation.path), partial(_as_attributed, item, source)
    if source.capture and source.capture.is_pdf:
        return "a PDF does not hold its text as it is read: save the text, say with pdftotext, and pin that file"
    if hint := hints.after_formatter(item, citation, text, cite=cite, shows_source=source.shows_source):
        return hint
    if citation.ranges and (places := find_with_gaps(text, item.content, ())):
        return f"it is outside those lines: {hints.attributions(citation, places, cite)}"
    if find_with_gaps(text, with_gap_marks(item.content), citation.ranges):
        return "to leave text out, write [...] on a line of its own or between spaces"
    closest = partial(
        hints.closest_passage, citation=citation, text=text, others=others, cite=cite, shows_source=source.shows_source
    )
    if with_gaps := why_not_found(text, item.content, citation.ranges):
        cause, piece = with_gaps
        return f"{cause}; {closest(piece)}" if piece else cause
    return closest(item.content)


def _around(text: SourceText, place: Place) -> Surroundings | None:
    """Return the lines of a quotation with a few on either side. None if they are too many to show."""
    first, last = max(place.lines[0] - _CONTEXT_LINES, 1), place.lines[1] + _CONTEXT_LINES
    if last - first > _MAX_SURROUNDED_LINES:
        return None
    return Surroundings(first, tuple([shorten(line.rstrip(), _CONTEXT_WIDTH) for line in text.lines[first - 1 : last]]))


def _quotes_whole_lines(result: QuotationResult, text: SourceText | None) -> bool:
    if not (text and result.lines and (places := find_quoted(result.text, text, [result.lines]))):
        return False
    return _NOT_QUOTED.sub("", text.within(places[0].pieces).text) == _NOT_QUOTED.sub("", result.text)


def _as_quoted(lines: Sequence[tuple[int, str]], *, has_gaps: bool) -> str:
    quoted = []
    for index, (number, line) in enumerate(lines):
        if has_gaps and index and number != lines[index - 1][0] + 1:
            quoted.append(_GAP)
        quoted.append(line)
    return "\n".join(quoted).strip("\n")
