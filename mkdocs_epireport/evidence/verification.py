"""All the evidence of one analysis: each citation is bound to its source, and each source is opened once."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, NamedTuple

from mkdocs_epireport.evidence.binding import Binder
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.kinds.anchors import Anchors
from mkdocs_epireport.evidence.kinds.base import C, EvidenceKind, R
from mkdocs_epireport.evidence.kinds.quotations import Quotations
from mkdocs_epireport.evidence.kinds.searches import Searches
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Citation, Skipped
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Cited, Detail, Evidence
from mkdocs_epireport.model.wording import shorten, squeeze


class _Bound(NamedTuple, Generic[C]):
    item: C
    citation: Citation | None
    fault: Fault | None = None  # that is known before its source is opened


def verify(analysis: Analysis, pins: Pins, detail: Detail = "everything") -> Evidence:
    return _Verification(analysis, pins, detail).run()


class _Verification:
    def __init__(self, analysis: Analysis, pins: Pins, detail: Detail) -> None:
        self.analysis = analysis
        self.detail = detail
        self.documents = analysis.documents.values()
        self.pins = pins
        self.links = {
            name: Permalinks(source, pins.settings, reads_folders=analysis.is_page)
            for name, source in analysis.sources.items()
        }
        self.binder = Binder(analysis, self.links, pins)
        self.sources: dict[str | None, OpenSource] = {}
        self.findings: list[Finding] = []
        self.skipped = [skipped for document in self.documents for skipped in document.skipped]
        self._needs: dict[str | None, Needs] = defaultdict(Needs)
        self._reported: set[str] = set()

    def run(self) -> Evidence:
        anchors, quotations, searches = Anchors(), Quotations(), Searches()
        bound_anchors, bound_quotations = self._bind_all(anchors), self._bind_all(quotations)
        bound_searches = self._bind_all(searches)
        for name, links in self.links.items():
            self._open(name, links)
        self._report_possible_quotations()
        return Evidence(
            sources={source.source.id: source.state for source in self.sources.values()},
            anchors=self._verify_all(anchors, bound_anchors),
            quotations=self._verify_all(quotations, bound_quotations),
            searches=self._verify_all(searches, bound_searches),
            skipped=tuple(sorted(self.skipped, key=lambda skipped: skipped.at)),
            permalinks=self._permalinks() if self.detail == "everything" else {},
            findings=tuple(self.findings),
        )

    def _bind_all(self, kind: EvidenceKind[C, R]) -> list[_Bound[C]]:
        alike: dict[Hashable, _Bound[C] | None] = {}
        bound = []
        for document in self.documents:
            for item in kind.items(document):
                if (key := kind.likeness(item)) not in alike:
                    alike[key] = self._with_needs_noted(kind, self._bind(kind, item))
                if first := alike[key]:
                    bound.append(_Bound(item, first.citation, first.fault))
        return bound

    def _with_needs_noted(self, kind: EvidenceKind[C, R], bound: _Bound[C] | None) -> _Bound[C] | None:
        if bound and (citation := bound.citation) and not bound.fault:
            needs = self._needs[citation.source]
            needs.cited[citation.path] = None
            needs.to_read |= dict.fromkeys(kind.files_to_read(bound.item, citation))
            needs.queries += kind.queries(bound.item)
            if citation.symbol:
                needs.to_parse[citation.path] = None
        return bound

    def _bind(self, kind: EvidenceKind[C, R], item: C) -> _Bound[C] | None:
        """None if it is no evidence."""
        written = item.citation
        place = written and self.binder.place(written, kind.quoted(item).count("\n") + 1)
        if self.analysis.name is None:
            return _Bound(item, place, Fault("it is outside any analysis")) if kind.is_certain(item) else None
        if (fault := kind.fault_as_written(item)) or written is None:
            return _Bound(item, place, fault)
        if place is None or place.source is None:
            return _Bound(item, None, self.binder.foreign_url(written)) if kind.is_certain(item) else None
        if (source := self.analysis.sources.get(place.source)) is None:
            return _Bound(item, place, self.binder.undeclared(place.source, is_mentioned=not kind.is_certain(item)))
        if not kind.applies_to(item, place, source):
            return None
        has_revision = place.revision or written.revision
        return _Bound(item, place, self.binder.other_revision(written, place, source) if has_revision else None)

    def _open(self, name: str, links: Permalinks) -> None:
        self.sources[name] = OpenSource(links, self.pins, self._needs[name], self.detail)
        if (fault := self.sources[name].fault) and fault.code:
            subject = f"{name} {links.source.revision}"
            self.findings.append(Finding(fault.code, links.source.at, fault.message, fault.hint, subject=subject))

    def _verify_all(self, kind: EvidenceKind[C, R], bound: list[_Bound[C]]) -> dict[C, R]:
        results = {}
        for item, citation, fault in bound:
            found = fault or (citation and kind.verify(item, citation, self.sources[citation.source]))
            if isinstance(found, Fault):
                self._report(item, found, f"{citation}\0{squeeze(kind.quoted(item))}")
                results[item] = kind.failed(item, citation, found)
            elif isinstance(found, Skipped):
                self.skipped.append(found)
            elif found:
                results[item] = found
        return results

    def _report(self, item: Cited, fault: Fault, subject: str) -> None:
        if fault.code and not (fault.is_shared and fault.message in self._reported):
            self._reported.add(fault.message)
            subject = "" if fault.is_shared else subject
            self.findings.append(Finding(fault.code, item.at, fault.message, fault.hint, item.record, subject))

    def _report_possible_quotations(self) -> None:
        snapshots = [source.snapshot for source in self.sources.values() if source.snapshot]
        for path, at in (each for document in self.documents for each in document.possible_quotations):
            if any((entry := snapshot.find(path)) and entry.is_file for snapshot in snapshots):
                message = f"this block quote names {shorten(path)}, but has no attribution and is not checked"
                hint = f"if it is a quotation, end it with the line: > --- `{shorten(path)}`"
                self.findings.append(Finding("unread-evidence", at, message, hint))

    def _permalinks(self) -> dict[str, str]:
        spans = {span for document in self.documents for span in document.code_spans}
        spans.update(skipped.text for skipped in self.skipped)
        links: dict[str, str] = {}
        for source in self.sources.values():
            for span in sorted(filter(source.snapshot.find, spans)) if source.snapshot else ():
                if url := source.links.url(span):
                    links.setdefault(span, url)
        return links
