"""All the evidence of one analysis: each citation is bound to its source, and each source is opened once."""

from collections import defaultdict
from functools import cache, partial

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.source_verifier import SourceVerifier, as_quotation_result
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins, WrongCapture
from mkdocs_epireport.evidence.sources.snapshot import Unavailable
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Anchor, Citation, Quotation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnchorResult, Evidence, QuotationResult, SourceState
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, names_commit
from mkdocs_epireport.model.wording import shorten, without_credentials

_ATTRIBUTION = "end the quotation with a line such as: > --- `src/file.py`, or > --- `src/file.py:10-14`"


def verify(analysis: Analysis, pins: Pins) -> Evidence:
    return _Verification(analysis, pins).run()


class _Verification:
    def __init__(self, analysis: Analysis, pins: Pins) -> None:
        self.analysis = analysis
        self.pins = pins
        self.findings: list[Finding] = []
        self.verifiers = {
            source.id: SourceVerifier(source, Permalinks(source, pins.settings), self.findings)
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
        states = {name: self._open(verifier, is_read[name]) for name, verifier in self.verifiers.items()}

        anchors: dict[Anchor, AnchorResult] = {}
        quotations: dict[Quotation, QuotationResult] = {}
        for item, result in bound.items():
            if isinstance(item, Quotation):
                if isinstance(result, Citation):
                    quotations[item] = self.verifiers[result.source or ""].quotation(item, result)
                elif result:
                    quotations[item] = as_quotation_result(result, item)
                continue
            if isinstance(result, Citation):
                result = self.verifiers[result.source or ""].anchor(item, result)
            if result is not None:
                anchors[item] = result
        return Evidence(states, anchors, quotations, self._permalinks(), tuple(self.findings))

    def _permalinks(self) -> dict[str, str]:
        spans = sorted({span for document in self.analysis.documents.values() for span in document.code_spans})
        links: dict[str, str] = {}
        for verifier in self.verifiers.values():
            for span in spans if verifier.snapshot else ():
                if verifier.snapshot and verifier.snapshot.find(span) and (url := verifier.links.url(span)):
                    links.setdefault(span, url)
        return links

    def _bind(self, item: Anchor | Quotation) -> Citation | AnchorResult | None:
        """The citation with its source; its outcome, if that is settled already; None if it is no evidence."""
        written = item.citation
        is_certain = isinstance(item, Quotation) or item.certain
        if self.analysis.name is None:
            return (
                AnchorResult(written or Citation(None, ""), "unverified", reason="it is outside any analysis")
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
            if not self.verifiers:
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
        candidates = [e for name, e in self.verifiers.items() if written.source in (None, name)]
        read = [(citation, e.source) for e in candidates if (citation := e.links.read(written.url or ""))]
        if not read and written.source and candidates and candidates[0].source.kind == "capture":
            return Citation(written.source, written.url or "")
        read.sort(key=lambda pair: not _names_pin(pair[0].revision or "", pair[1]))
        return read[0][0] if read else None

    def _refuse(self, item: Anchor | Quotation, citation: Citation, message: str, hint: str) -> AnchorResult:
        self.findings.append(Finding("bad-attribution", item.at, message, hint, item.record))
        return AnchorResult(
            citation._replace(source=citation.source or MAIN_SOURCE), "unverified", reason=f"{message}; {hint}"
        )

    def _without_source(self, item: Anchor | Quotation, citation: Citation) -> AnchorResult:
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
        return AnchorResult(citation, "unverified", reason=f"{name} is not declared")

    def _open(self, verifier: SourceVerifier, is_read: dict[str, bool]) -> SourceState:
        source = verifier.source
        verifier.cited, wanted = list(is_read), [path for path in is_read if is_read[path]]
        if source.disputed:
            verifier.reason = f"the declaration of {source.id} is in error"
        elif objection := self.pins.objection(source):
            self._report(verifier, "bad-pin", f"{source.id} {objection[0]}", objection[1])
        elif source.kind == "capture":
            verifier.has_pages = True
            try:
                verifier.capture = SourceText(self.pins.capture(source))
            except WrongCapture as error:
                self._report(verifier, "source-unavailable", f"{source.id} cannot be had: {error.cause}", error.remedy)
            except Unavailable as error:
                self._report(verifier, "uncheckable-evidence", f"the capture {source.id} {error.cause}", error.remedy)
        else:
            verifier.has_pages = True
            try:
                verifier.snapshot = self.pins.snapshot(source.identity, source.revision, wanted)
                verifier.with_all_cited = cache(partial(self.pins.at_hand, source, verifier.cited))
                problem = verifier.snapshot.shortfall
            except Unavailable as error:
                problem = error
            if problem:
                message = f"{source.id} at {source.revision[:7]} cannot be had: {problem.cause}"
                self._report(verifier, "source-unavailable", message, problem.remedy)
        home = verifier.links.home if verifier.has_pages else None
        return SourceState(not verifier.reason, home, verifier.reason or None, tuple(wanted))

    def _report(self, verifier: SourceVerifier, code: str, message: str, hint: str) -> None:
        source = verifier.source
        verifier.reason = message
        self.findings.append(Finding(code, source.at, message, hint, subject=f"{source.id} {source.revision}"))


def _names_pin(revision: str, source: Source) -> bool:
    return revision == source.revision if source.kind == "capture" else names_commit(revision, source.revision)
