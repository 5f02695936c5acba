"""Verifies the evidence of a unit.

Each citation is first bound to its source. Each source is then opened once at each commit that is cited, with all the
files that are needed of it. Last, each piece of evidence is verified by its kind.
"""

import posixpath
import shlex
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cache
from typing import Generic, NamedTuple, cast

from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.kinds.base import C, EvidenceKind, R
from mkdocs_epireport.evidence.kinds.registry import KINDS
from mkdocs_epireport.evidence.linked_sources import unread_url
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.analysis import LoosePages, Page, Unit
from mkdocs_epireport.model.citations import Citation, Skipped, UrlCitation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.paths import file_name
from mkdocs_epireport.model.results import Cited, Detail, Evidence
from mkdocs_epireport.model.spans import Edit, Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, names_commit
from mkdocs_epireport.model.wording import shorten, squeeze, without_credentials


def verify(unit: Unit, pins: Pins, read_file: Callable[[str], Written], detail: Detail = "everything") -> Evidence:
    """Verify each piece of evidence of a unit at its pin, or at its stamp.

    `read_file` gives the text of one of the analysis's own files, in which a fix finds the characters to edit.
    """
    return _Verification(unit, pins, read_file, detail).run()


class _Bound(NamedTuple, Generic[C]):
    """A piece of evidence with the place in a source that it cites."""

    item: C
    citation: Citation | None
    fault: Fault | None = None  # that is known before its source is opened


class _Commit(NamedTuple):
    """A source at its pin, or at the commit of a stamp."""

    source: str
    stamp: str | None = None


class _Verification:
    def __init__(self, unit: Unit, pins: Pins, read_file: Callable[[str], Written], detail: Detail) -> None:
        self.unit = unit
        self.detail = detail
        self.documents = unit.documents.values()
        self.pins = pins
        self.links = {
            name: Permalinks(source, pins.settings, reads_folders=unit.cites_folders)
            for name, source in unit.sources.items()
        }
        self.binder = _Binder(unit, self.links, pins)
        self.sources: dict[str, OpenSource] = {}  # at their pins
        self.stamps: dict[_Commit, OpenSource] = {}
        self.findings: list[Finding] = []
        self.skipped = [skipped for document in self.documents for skipped in document.skipped]
        self._needs: dict[_Commit, Needs] = defaultdict(Needs)
        self._reported: set[str] = set()
        self._read_file = cache(read_file)

    def run(self) -> Evidence:
        bound = {name: self._bind_all(kind) for name, kind in KINDS.items()}
        for name, links in self.links.items():
            self._open(name, links)
        for commit in [each for each in self._needs if each.stamp]:
            self._open_stamp(commit)
        self._report_possible_quotations()
        self._report_unread_urls()
        results = {name: self._verify_all(kind, bound[name]) for name, kind in KINDS.items()}
        read = {item.at for name, kind in KINDS.items() for item in results[name] if kind.needs_file(item)}
        self.skipped = [skipped for skipped in self.skipped if skipped.at not in read]
        return Evidence(
            by_kind=results,
            skipped=tuple(sorted(self.skipped, key=lambda skipped: skipped.at)),
            permalinks=self._permalinks() if self.detail == "everything" else {},
            findings=tuple(self.findings),
            # Last, since a state tells whether a parse timed out.
            sources={source.source.id: source.state for source in self.sources.values()},
            stamps=tuple((source.source, source.state) for source in self.stamps.values()),
        )

    def _bind_all(self, kind: EvidenceKind[C, R]) -> list[_Bound[C]]:
        by_key: dict[Hashable, _Bound[C] | None] = {}
        bound = []
        for document in self.documents:
            for item in kind.items(document):
                if (key := kind.binding_key(item)) not in by_key:
                    by_key[key] = self._with_needs_noted(kind, self._bind(kind, item))
                if first := by_key[key]:
                    bound.append(_Bound(item, first.citation, first.fault))
        return bound

    def _with_needs_noted(self, kind: EvidenceKind[C, R], bound: _Bound[C] | None) -> _Bound[C] | None:
        if bound and (citation := bound.citation) and not bound.fault:
            needs = self._needs[self._commit_of(citation)]
            needs.cited[citation.path] = None
            needs.to_read |= dict.fromkeys(kind.files_to_read(bound.item, citation))
            needs.queries += kind.queries(bound.item)
        return bound

    def _bind(self, kind: EvidenceKind[C, R], item: C) -> _Bound[C] | None:
        """Find the place that an item names. None if it is no evidence."""
        written = item.citation
        place = written and self.binder.place(written, kind.quoted(item).count("\n") + 1)
        if isinstance(self.unit, LoosePages):
            return _Bound(item, place, Fault("it is outside any analysis")) if kind.is_certain(item) else None
        if (fault := kind.fault_as_written(item)) or written is None:
            return _Bound(item, place, fault)
        if place is None or place.source is None:
            return _Bound(item, None, self.binder.foreign_url(written)) if kind.is_certain(item) else None
        if (source := self.unit.sources.get(place.source)) is None:
            return _Bound(item, place, self.binder.undeclared(place.source, is_mentioned=not kind.is_certain(item)))
        if not kind.applies_to(item, place, source):
            return None
        has_revision = place.revision or written.revision
        return _Bound(item, place, self.binder.wrong_revision(written, place, source) if has_revision else None)

    def _commit_of(self, citation: Citation) -> _Commit:
        return _Commit(citation.source or "", self.unit.stamp_of(citation))

    def _open(self, name: str, links: Permalinks) -> None:
        self.sources[name] = OpenSource(links, self.pins, self._needs[_Commit(name)], self.detail)
        if (fault := self.sources[name].fault) and fault.code:
            subject = f"{name} {links.source.revision}"
            code = "unread-evidence" if links.source.is_in_code else fault.code
            self.findings.append(Finding(code, links.source.at, fault.message, fault.hint, subject=subject))

    def _open_stamp(self, commit: _Commit) -> None:
        """Open a source at a stamp, unless its declaration is in error."""
        declared = self.unit.sources[commit.source]
        if commit.stamp and not (declared.disputed or self.pins.declaration_fault(declared)):
            source = replace(declared, revision=commit.stamp)
            links = Permalinks(source, self.pins.settings, reads_folders=self.unit.cites_folders)
            self.stamps[commit] = OpenSource(links, self.pins, self._needs[commit], self.detail)

    def _verify_all(self, kind: EvidenceKind[C, R], bound: list[_Bound[C]]) -> dict[C, R]:
        outcomes: dict[C, R | Fault | Skipped] = {}
        citations = {}
        for item, citation, fault in bound:
            if kind.needs_file(item) and not (citation and self._has_file(citation)):
                continue
            if found := fault or (citation and kind.verify(item, citation, self._source_of(citation))):
                outcomes[item], citations[item] = found, citation
        results = {}
        for item in kind.choose(outcomes):
            found, citation = outcomes[item], citations[item]
            if self.stamps and citation and not isinstance(found, Skipped):
                found = self._at_its_stamp(kind, item, citation, found)
            if isinstance(found, Fault):
                self._report(item, found, _subject(kind, item, citation), self._fix(kind, item, citation, found))
                results[item] = kind.failed(item, citation, found)
            elif isinstance(found, Skipped):
                self.skipped.append(found)
            else:
                results[item] = found
        return results

    def _has_file(self, citation: Citation) -> bool:
        commit = self._commit_of(citation)
        source = self.stamps.get(commit) or self.sources.get(commit.source)
        if source and source.source.kind == "git" and source.snapshot is None:
            return bool(citation.ranges)  # lines must not pass unseen when the pin moves on from a lost commit
        return source is not None and source.has_file(citation.path)

    def _source_of(self, citation: Citation) -> OpenSource:
        at_stamp = self.stamps.get(self._commit_of(citation)) if self.stamps else None
        return at_stamp or self.sources[citation.source or ""]

    def _at_its_stamp(self, kind: EvidenceKind[C, R], item: C, citation: Citation, found: R | Fault) -> R | Fault:
        """Mark evidence as stale if it holds only at its stamp, and report a stamp whose commit cannot be had."""
        commit = self._commit_of(citation)
        if (source := self.stamps.get(commit)) is None:
            return found
        if not isinstance(found, Fault):
            stale = self._stale(item, citation, source)
            self._report(item, stale, _subject(kind, item, citation))
            return cast(R, found._replace(status=stale.status, reason=stale.message))
        is_lacking = source.fault and source.fault.message == found.message
        # A source that cannot be had at its pin either is reported once, for the pin.
        if is_lacking and source.fault and not self.sources[commit.source].fault:
            hint = f"it is the commit of a stamp, not the pin: {source.fault.hint}; or {self._how_to_reread(item)}"
            self._report(item, source.fault._replace(hint=hint, is_shared=True), "")
        return found

    def _stale(self, item: Cited, citation: Citation, source: OpenSource) -> Fault:
        message = f"{shorten(str(citation))} holds at {source.pin}, and has not been read at the pin"
        return Fault(message, "stale-evidence", self._how_to_reread(item), "stale")

    def _how_to_reread(self, item: Cited) -> str:
        name = self.unit.to_reread_for(item.records, item.at)[-1]
        return f"see what the pin has in its place, with: {self._reread_command()} {shlex.quote(name)}"

    def _reread_command(self) -> str:
        return shlex.join(["epireport", "reread", self.unit.name])

    def _fix(self, kind: EvidenceKind[C, R], item: C, citation: Citation | None, fault: Fault) -> tuple[Edit, ...]:
        """Make the fix for a fault. Stamped evidence gets none, since its path and lines belong to another commit."""
        if citation is None or fault.corrected is None or self.unit.stamp_of(citation):
            return ()
        file, links = self._read_file(item.at.file), self.links[citation.source or ""]
        return tuple(kind.fix(item, citation, fault.corrected, file, links))

    def _report(self, item: Cited, fault: Fault, subject: str, edits: tuple[Edit, ...] = ()) -> None:
        if fault.code and not (fault.is_shared and fault.message in self._reported):
            self._reported.add(fault.message)
            subject = "" if fault.is_shared else subject
            command = self._reread_command() if fault.status == "stale" else None
            finding = Finding(
                fault.code,
                fault.at or item.at,
                fault.message,
                fault.hint,
                item.record,
                subject,
                edits=edits,
                command=command,
            )
            self.findings.append(finding)

    def _report_possible_quotations(self) -> None:
        for cited, at in (each for document in self.documents for each in document.possible_quotations):
            if isinstance(cited, UrlCitation):
                place, attribution = self.binder.place(cited, 1), without_credentials(cited.url)
                is_file = place is not None and not self._is_folder(place)
            else:
                place, attribution = cited, f"`{shorten(cited.path)}`"
                is_file = any(source.has_file(cited.path) for source in self.sources.values())
                if isinstance(self.unit, Page) and MAIN_SOURCE not in self.sources:
                    attribution = "<the file's URL at a full commit>"
            if place and is_file:
                message = f"this block quote names {shorten(place.path)}, but has no attribution and is not checked"
                hint = f"if it is a quotation, end it with the line: > --- {attribution}"
                self.findings.append(Finding("unread-evidence", at, message, hint))

    def _report_unread_urls(self) -> None:
        """Report each link to a file of a source at a full commit whose form is not known."""
        for anchor in (each for document in self.documents for each in document.anchors):
            if isinstance(cited := anchor.citation, UrlCitation) and not self.binder.place(cited, 1):
                for source in self.sources.values():
                    path = source.links.path_in_other_form(cited.url)
                    if path and _may_be_file(path, source):
                        self.findings.append(unread_url(anchor, cited.url, path))
                        break

    def _is_folder(self, citation: Citation) -> bool:
        snapshot = self.sources[citation.source or ""].snapshot
        entry = snapshot.find(citation.path) if snapshot else None
        return entry is not None and entry.is_folder

    def _permalinks(self) -> dict[str, str]:
        spans = {span for document in self.documents for span in document.code_spans}
        spans.update(skipped.text for skipped in self.skipped)
        links: dict[str, str] = {}
        for source in self.sources.values():
            if not source.snapshot:
                continue
            for span in sorted(filter(source.snapshot.find, spans)):
                if url := source.links.url(span):
                    links.setdefault(span, url)
        return links


def _may_be_file(path: str, source: OpenSource) -> bool:
    entry = source.snapshot.find(path) if source.snapshot else None
    return entry.is_file if entry else bool(posixpath.splitext(path)[1])


def _subject(kind: EvidenceKind[C, R], item: C, citation: Citation | None) -> str:
    """Name a piece of evidence in a way that survives edits around it, so that `diff` can match its findings."""
    return f"{citation}\0{squeeze(kind.quoted(item))}"


class _Binder:
    """Finds the source of each citation, and says why one has none."""

    def __init__(self, unit: Unit, links: Mapping[str, Permalinks], pins: Pins) -> None:
        self._unit = unit
        self._links = links
        self._pins = pins

    def place(self, written: Citation | UrlCitation, length: int) -> Citation | None:
        """Return the place that a citation names, with its source. None for a URL that belongs to no source.

        `length` is the number of quoted lines.
        """
        if isinstance(written, Citation):
            cited = written if written.source else written._replace(source=MAIN_SOURCE)
            source = self._unit.sources.get(cited.source or "")
            # The folders of a capture are those of its author's machine.
            return cited._replace(path=file_name(cited.path)) if source and source.kind == "capture" else cited
        candidates = [links for name, links in self._links.items() if written.source in (None, name)]
        read = [(place, links.source) for links in candidates if (place := links.read(written.url, length))]
        if not read and written.source and candidates and candidates[0].source.kind == "capture":
            return Citation(written.source, written.url)
        # Of two sources with one identity, the URL means the one whose pin it names.
        read.sort(key=lambda pair: not _names_pin(pair[0].revision or "", pair[1]))
        return read[0][0] if read else None

    def foreign_url(self, written: Citation | UrlCitation) -> Fault:
        """Return the fault of citing a URL that belongs to no source."""
        if not self._links:
            return self.undeclared(MAIN_SOURCE, is_mentioned=False)
        message = f"{shorten(without_credentials(str(written)))} is not a file of {written.source or 'any source'}"
        return Fault(message, "bad-attribution", "cite the path, or declare the source that the URL belongs to")

    def undeclared(self, name: str, *, is_mentioned: bool) -> Fault:
        """Return the fault of citing an undeclared source. An ID in prose is reported with the other IDs."""
        if causes := self._unit.faults_hiding(name):
            return Fault(f"{name} cannot be read from {causes[0].at}: {causes[0].message}")
        if self._unit.may_declare_unread(name) or (is_mentioned and name != MAIN_SOURCE):
            return Fault(f"{name} is not declared")
        if name == MAIN_SOURCE:
            hint = "add 'source:' with 'identity' and 'revision' to the front matter of index.md"
            return Fault(f"the analysis cites {name} but does not declare it", "bad-pin", hint, is_shared=True)
        hint = f"declare it in the Source register, or in a file with 'id: {name}'"
        return Fault(f"{name} is not declared", "unknown-id", hint)

    def wrong_revision(self, written: Citation | UrlCitation, place: Citation, source: Source) -> Fault | None:
        """Return the fault of a citation whose revision is neither the pin nor a stamp, or that names two commits."""
        stamp = self._unit.stamp_of(place)
        meant = replace(source, revision=stamp) if stamp else source
        for revision in filter(None, (place.revision, written.revision)):
            if not (source.disputed or self._pins.declaration_fault(source) or _names_pin(revision, meant)):
                other = "the commit of its URL" if stamp else "the pin"
                message = f"{shorten(str(place))} is cited at '{shorten(revision)}', which is not {other}"
                return Fault(message, "bad-attribution", f"cite it at {source.revision}")
        return None


def _names_pin(revision: str, source: Source) -> bool:
    return revision == source.revision if source.kind == "capture" else names_commit(revision, source.revision)
