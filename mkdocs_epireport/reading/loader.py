"""Loads the files of one unit, and joins them into one model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from os.path import commonprefix
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES, Analysis, LoosePages, Unit, UnitKey
from mkdocs_epireport.model.documents import Document, Passage, Record, Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.vocabulary import SOURCE
from mkdocs_epireport.reading.declared_sources import merge_sources
from mkdocs_epireport.reading.document.reader import load_document
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.manifest import check_manifest
from mkdocs_epireport.reading.page import read_page
from mkdocs_epireport.reading.relations import Relations
from mkdocs_epireport.reading.reread_list import read_reread
from mkdocs_epireport.reading.targets import Resolver

_UNTITLED = "Analysis"
_KIND = r"(?:epistemic|memory|runtime|workflow|boundary|reconciliation|overview|agentic-system)(?: report| analysis)?"
_NAME_FIRST = re.compile(rf"(?P<name>.{{1,80}}?)(?:['’]s)?(?::| [—–-])? {_KIND}", re.IGNORECASE)
_NAME_LAST = re.compile(rf"{_KIND}(?::| [—–-]| of| for) (?P<name>.{{1,80}})", re.IGNORECASE)
_NO_NAMES = {"a", "an", "the", "how", "what", "why", "on", "notes", "report", "part", "appendix"}


class _Files(NamedTuple):
    """The files of one unit of the records tree, with those that could be documents read."""

    documents: dict[str, Document]
    images: dict[str, str]  # path under `site_path` → file
    others: list[str]
    findings: list[Finding]


def read_unit(layout: Layout, key: UnitKey, unchanged: Mapping[str, Document] | None = None) -> Unit:
    """Read a unit of any kind. `unchanged` holds documents that need not be parsed again."""
    match key.kind:
        case "analysis":
            return read_analysis(layout, key.name, unchanged)
        case "page":
            return read_page(layout, key.name)
        case "loose pages":
            return _read_loose_pages(layout, unchanged)


def read_analysis(layout: Layout, name: str, unchanged: Mapping[str, Document] | None = None) -> Analysis:
    key, folder = UnitKey.of_analysis(name), layout.folder(name)
    documents, images, others, findings = _read_files(layout, key, unchanged or {})
    sources, conflicts = merge_sources(documents.values())
    records = _first_declarations(documents.values())
    resolver = Resolver(layout, layout.settings.vocabulary, key, documents, [*records, *sources])
    targets = {ref: resolver.resolve(ref) for document in documents.values() for ref in document.references}
    relations = Relations(folder, documents.values(), targets)
    reread = paths.join(folder, paths.REREAD)
    to_reread = read_reread(layout, reread, findings) if reread in others else ()
    pages = {
        path: paths.record_page(name, document.record_id) if document.record_id else layout.report_page(path)
        for path, document in documents.items()
    }
    title, description = _describe(documents.values(), _index(name, pages, documents), sources.values())
    return Analysis(
        name=name,
        folder=folder,
        title=title or (_UNTITLED if name == paths.ROOT else name),
        description=description,
        documents=documents,
        findings=(*findings, *conflicts),
        sources=sources,
        pages=pages,
        attachments=images | resolver.attachments,
        targets=targets,
        records=records,
        annotations=_annotations(documents),
        links=tuple(relations.links),
        ledger=tuple(relations.ledger),
        comparison=tuple(relations.comparison),
        inventory=tuple(relations.inventory),
        reread=to_reread,
    )


def _read_loose_pages(layout: Layout, unchanged: Mapping[str, Document] | None) -> LoosePages:
    documents, images, _, findings = _read_files(layout, LOOSE_PAGES, unchanged or {})
    resolver = Resolver(layout, layout.settings.vocabulary, LOOSE_PAGES, documents, ())
    targets = {ref: resolver.resolve(ref) for document in documents.values() for ref in document.references}
    pages = {path: layout.report_page(path) for path in documents}
    title, description = _describe(documents.values(), _index(LOOSE_PAGES.name, pages, documents), ())
    return LoosePages(
        name=LOOSE_PAGES.name,
        folder=layout.folder(LOOSE_PAGES.name),
        title=title or _UNTITLED,
        description=description,
        documents=documents,
        findings=tuple(findings),
        pages=pages,
        attachments=images | resolver.attachments,
        targets=targets,
        annotations=_annotations(documents),
    )


def _read_files(layout: Layout, key: UnitKey, unchanged: Mapping[str, Document]) -> _Files:
    """Parse the documents of a unit, and check its files against its `ARTIFACT.yaml`."""
    files, vocabulary = layout.files_of(key), layout.settings.vocabulary
    read = {
        path: unchanged.get(path) or load_document(layout.tree, path, layout.files[path], vocabulary)
        for path in files
        if paths.is_markdown(path) or layout.files[path].symlink
    }
    others = [path for path in files if path not in read]
    findings = [finding for document in read.values() for finding in document.findings]
    manifest = paths.join(layout.folder(key.name), paths.MANIFEST)
    if manifest in others:
        findings += check_manifest(layout, manifest, {path for path in read if not read[path].readable})
    documents = {path: document for path, document in read.items() if paths.is_markdown(path)}
    images = {layout.attachment(path): path for path in others if paths.is_image(path)}
    return _Files(documents, images, others, findings)


def _index(name: str, pages: Mapping[str, str], documents: Mapping[str, Document]) -> Document | None:
    """Find the document that is the page of a unit's own folder."""
    return next((documents[path] for path, page in pages.items() if page == paths.analysis_page(name)), None)


def _first_declarations(documents: Iterable[Document]) -> dict[str, Record]:
    records: dict[str, Record] = {}
    for document in documents:
        for record in document.records:
            if record.kind != SOURCE:
                records.setdefault(record.id, record)
    return records


def _annotations(documents: Mapping[str, Document]) -> dict[str, tuple[Passage, ...]]:
    by_record = defaultdict(list)
    for document in documents.values():
        for _, passage in document.annotations:
            by_record[passage.owner].append(passage)
    return {record_id: tuple(passages) for record_id, passages in by_record.items()}


def _describe(
    documents: Iterable[Document], index: Document | None, sources: Iterable[Source]
) -> tuple[str | None, str]:
    """Choose the title and the description of an analysis, from its front page first."""
    reports = [document for document in documents if document.record_id is None]
    reports.sort(key=lambda report: (report is not index, "system" not in report.front, not report.sources))
    systems = (report.front_text("system") for report in reports)
    descriptions = (report.front_text("description") for report in reports)
    title = next(filter(None, systems), index.title if index and index.has_title else None)
    return title or system_name(reports, sources), next(filter(None, descriptions), "")


def system_name(reports: Iterable[Document], sources: Iterable[Source]) -> str | None:
    """Guess the analysed system's name from the reports' titles, or else from the first repository's identity."""
    titles = [report.title for report in reports if report.has_title]
    names = (name for name in _in_titles(titles) if name and name.lower() not in _NO_NAMES)
    identities = (source.identity for source in sources if source.kind == "git" and "://" in source.identity)
    return next(names, None) or next(map(_in_identity, identities), None)


def _in_titles(titles: list[str]) -> Iterator[str]:
    """Yield the names that titles give, likeliest first. "Acme runtime report" gives Acme, "Agent memory" none."""
    votes = Counter[str]()
    for title in titles:
        if found := _NAME_FIRST.fullmatch(title) or _NAME_LAST.fullmatch(title):
            votes[found["name"]] += 2 if re.search(r"(?i)\b(?:report|analysis)\b", title) else 1
    yield from (name for name, number in votes.most_common() if number > 1)
    if len(set(titles)) > 1:
        yield " ".join(commonprefix([title.split() for title in titles])).rstrip(" :—–-")  # noqa: RUF071


def _in_identity(identity: str) -> str | None:
    return (
        unquote(identity.rstrip("/").partition("://")[2].partition("/")[2].rpartition("/")[2]).removesuffix(".git")
        or None
    )
