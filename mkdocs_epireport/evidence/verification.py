"""All the evidence of one analysis: each citation is bound to its source, and each source is opened once."""

from collections import defaultdict
from functools import cache, partial

from mkdocs_epireport.evidence.examiner import Examiner
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.permalinks import Permalinks
from mkdocs_epireport.evidence.pins import Pins, WrongCapture
from mkdocs_epireport.evidence.snapshot import Unavailable
from mkdocs_epireport.findings import Finding
from mkdocs_epireport.model import LOOSE, Analysis, Anchor, Citation, Quotation, Source
from mkdocs_epireport.results import Evidence, Outcome, SourceState
from mkdocs_epireport.vocabulary import MAIN_SOURCE, names_commit
from mkdocs_epireport.wording import shorten, without_credentials

_ATTRIBUTION = "end the quotation with a line such as: > --- `src/file.py`, or > --- `src/file.py:10-14`"


def verify(analysis: Analysis, pins: Pins) -> Evidence:
    return _Verification(analysis, pins).run()


class _Verification:
    def __init__(self, analysis: Analysis, pins: Pins) -> None:
        self.analysis = analysis
        self.pins = pins
        self.findings: list[Finding] = []
        self.examiners = {
            source.id: Examiner(source, Permalinks(source, pins.settings), self.findings)
            for source in analysis.sources.values()
        }
        self._undeclared: set[str] = set()

    def run(self) -> Evidence:
        documents = self.analysis.documents.values()
        items: list[Anchor | Quotation] = []
        for document in documents:
            items += [*document.anchors, *document.quotations]
        bound = {item: self._bind(item) for item in items}
        is_read: dict[str | None, dict[str, bool]] = defaultdict(lambda: defaultdict(bool))
        for item, citation in bound.items():
            if isinstance(citation, Citation):
                is_read[citation.source][citation.path] |= bool(citation.ranges) or isinstance(item, Quotation)
        states = {name: self._open(examiner, is_read[name]) for name, examiner in self.examiners.items()}

        anchors: dict[Anchor, Outcome] = {}
        quotations: dict[Quotation, Outcome] = {}
        for item, result in bound.items():
            if isinstance(item, Quotation):
                if isinstance(result, Citation):
                    result = self.examiners[result.source or ""].quotation(item, result)
                assert result is not None
                quotations[item] = result
                continue
            if isinstance(result, Citation):
                result = self.examiners[result.source or ""].anchor(item, result)
            if result is not None:
                anchors[item] = result
        return Evidence(states, anchors, quotations, self._permalinks(), tuple(self.findings))

    def _permalinks(self) -> dict[str, str]:
        spans = sorted({span for document in self.analysis.documents.values() for span in document.code_spans})
        links: dict[str, str] = {}
        for examiner in self.examiners.values():
            for span in spans if examiner.snapshot else ():
                if examiner.snapshot and examiner.snapshot.find(span) and (url := examiner.links.url(span)):
                    links.setdefault(span, url)
        return links

    def _bind(self, item: Anchor | Quotation) -> Citation | Outcome | None:
        """The citation with its source; its outcome, if that is settled already; None if it is no evidence."""
        written = item.citation
        is_certain = isinstance(item, Quotation) or item.certain
        if self.analysis.name == LOOSE:
            return (
                Outcome(written or Citation(None, ""), "unverified", reason="it is outside any analysis")
                if is_certain
                else None
            )
        if written is None:
            return self._refuse(item, Citation(MAIN_SOURCE, ""), "the attribution cannot be read", _ATTRIBUTION)
        if isinstance(item, Quotation) and not item.text.strip():
            return self._refuse(item, written, "the attribution has no quoted text", "put the quoted lines above it")
        citation = self._read_url(written) if written.url else written
        if citation and not citation.source:
            citation = citation._replace(source=MAIN_SOURCE)
        if citation is None:
            if not is_certain:
                return None
            if not self.examiners:
                return self._without_source(item, written._replace(source=MAIN_SOURCE))
            message = (
                f"{shorten(without_credentials(written.url or ''))} is not a file of {written.source or 'any source'}"
            )
            return self._refuse(item, written, message, "cite the path, or declare the source that the URL belongs to")
        source = self.analysis.sources.get(citation.source or "")
        if source is None:
            return self._without_source(item, citation)
        if source.kind == "capture" and isinstance(item, Anchor):
            return None  # a capture has no paths
        for revision in (citation.revision, written.revision):
            if revision and self._is_pinned(source) and not _names_pin(revision, source):
                message = f"{shorten(str(citation))} is cited at '{shorten(revision)}', which is not the pin"
                return self._refuse(item, citation, message, f"cite it at {source.revision}")
        return citation

    def _is_pinned(self, source: Source) -> bool:
        return not source.disputed and self.pins.objection(source) is None

    def _read_url(self, written: Citation) -> Citation | None:
        """Of two sources with one identity, the URL means the one whose pin it names."""
        candidates = [e for name, e in self.examiners.items() if written.source in (None, name)]
        read = [(citation, e.source) for e in candidates if (citation := e.links.read(written.url or ""))]
        if not read and written.source and candidates and candidates[0].source.kind == "capture":
            return Citation(written.source, written.url or "")
        read.sort(key=lambda pair: not _names_pin(pair[0].revision or "", pair[1]))
        return read[0][0] if read else None

    def _refuse(self, item: Anchor | Quotation, citation: Citation, message: str, hint: str) -> Outcome:
        self.findings.append(Finding("bad-attribution", item.at, message, hint, item.record))
        return Outcome(
            citation._replace(source=citation.source or MAIN_SOURCE), "unverified", reason=f"{message}; {hint}"
        )

    def _without_source(self, item: Anchor | Quotation, citation: Citation) -> Outcome:
        name = citation.source or MAIN_SOURCE
        is_unread = self.analysis.may_declare_unread(name)
        if name == MAIN_SOURCE and not is_unread and name not in self._undeclared:
            hint = "add 'source:' with 'identity' and 'revision' to the front matter of index.md"
            self.findings.append(
                Finding("bad-pin", item.at, f"the analysis cites {name} but does not declare it", hint)
            )
        # In prose, the ID before the path is reported as any other is.
        elif name != MAIN_SOURCE and not is_unread and (isinstance(item, Quotation) or item.certain):
            hint = f"declare it in the Source register, or in a file with 'id: {name}'"
            self.findings.append(Finding("unknown-id", item.at, f"{name} is not declared", hint, item.record))
        self._undeclared.add(name)
        return Outcome(citation, "unverified", reason=f"{name} is not declared")

    def _open(self, examiner: Examiner, is_read: dict[str, bool]) -> SourceState:
        source = examiner.source
        examiner.cited, wanted = list(is_read), [path for path in is_read if is_read[path]]
        if source.disputed:
            examiner.reason = f"the declaration of {source.id} is in error"
        elif objection := self.pins.objection(source):
            self._report(examiner, "bad-pin", f"{source.id} {objection[0]}", objection[1])
        elif source.kind == "capture":
            examiner.has_pages = True
            try:
                examiner.capture = SourceText(self.pins.capture(source))
            except WrongCapture as error:
                self._report(examiner, "source-unavailable", f"{source.id} cannot be had: {error.cause}", error.remedy)
            except Unavailable as error:
                self._report(examiner, "uncheckable-evidence", f"the capture {source.id} {error.cause}", error.remedy)
        else:
            examiner.has_pages = True
            try:
                examiner.snapshot = self.pins.snapshot(source.identity, source.revision, wanted)
                examiner.with_all_cited = cache(partial(self.pins.at_hand, source, examiner.cited))
                problem = examiner.snapshot.shortfall
            except Unavailable as error:
                problem = error
            if problem:
                message = f"{source.id} at {source.revision[:7]} cannot be had: {problem.cause}"
                self._report(examiner, "source-unavailable", message, problem.remedy)
        home = examiner.links.home if examiner.has_pages else None
        return SourceState(not examiner.reason, home, examiner.reason, tuple(wanted))

    def _report(self, examiner: Examiner, code: str, message: str, hint: str) -> None:
        source = examiner.source
        examiner.reason = message
        self.findings.append(Finding(code, source.at, message, hint, subject=f"{source.id} {source.revision}"))


def _names_pin(revision: str, source: Source) -> bool:
    return revision == source.revision if source.kind == "capture" else names_commit(revision, source.revision)
