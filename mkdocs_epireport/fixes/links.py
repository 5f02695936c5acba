"""Fixes to references: a former ID, a link to the wrong file for its ID, and the spelling of a link's path."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from urllib.parse import quote, unquote

from mkdocs_epireport.fixes.ids import text_edits
from mkdocs_epireport.fixes.written import link_target, replaced
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis, AnalysisName
from mkdocs_epireport.model.documents import Record, Reference
from mkdocs_epireport.model.spans import Edit, Span, Written
from mkdocs_epireport.reading.doc_links import linked_path
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.loader import read_analysis

CODES = ("broken-link", "unknown-id", "unknown-mention", "wrong-link")


def link_fixes(
    faulty: Mapping[Reference, bool], own: Analysis | None, layout: Layout, file_of: Callable[[str], Written]
) -> Iterator[tuple[Span, list[Edit]]]:
    """`faulty` says of each whether it is a broken link. `own` is the analysis that holds them, if one does."""

    @cache
    def fixer(name: AnalysisName) -> _Fixer:
        return _Fixer(own if own and own.name == name else read_analysis(layout, name), layout)

    for reference, is_broken in faulty.items():
        # An ID belongs to the analysis that its link leads into.
        path = linked_path(reference.at.file, (reference.href or "").replace("\\", "/"))
        if path and layout.relative(path) is not None:
            name = layout.owner(paths.parent(path))
        elif own:
            name = own.name
        else:
            continue
        yield reference.at, fixer(name).edits(reference, is_broken, file_of(reference.at.file))


class _Fixer:
    def __init__(self, analysis: Analysis, layout: Layout) -> None:
        self._analysis = analysis
        self._layout = layout
        self._former = analysis.former_ids
        records = analysis.records
        self._by_name = {old.lower(): records[new] for old, new in self._former.items()}
        self._by_name |= {name.lower(): record for name, record in records.items()}
        self._by_folded_path: dict[str, list[str]] = defaultdict(list)
        for path in layout.files_of(analysis.name):
            self._by_folded_path[path.casefold()].append(path)

    def edits(self, reference: Reference, is_broken: bool, file: Written) -> list[Edit]:
        named, href, edits = reference.id, reference.href, []
        if href and is_broken:
            target = link_target(file, reference.at, href)
            right = target and (self._respelt(reference, target.text) or self._to_record(reference, target.text))
            edits += replaced(target, right) if target and right else []
        if named and named in self._former:
            edits += text_edits(file, reference, named, self._former[named])
        return edits

    def _respelt(self, reference: Reference, href: str) -> str | None:
        written, sign, fragment = href.partition("#")
        folder, forward = paths.parent(reference.at.file), written.replace("\\", "/")
        path = paths.join(folder, unquote(forward))
        if path in self._layout.files or path in self._layout.docs:
            return forward + sign + fragment if forward != written else None
        alike = self._by_folded_path.get(path.casefold(), [])
        return quote(posixpath.relpath(alike[0], folder)) + sign + fragment if len(alike) == 1 else None

    def _to_record(self, reference: Reference, href: str) -> str | None:
        written, _, fragment = href.partition("#")
        origin = reference.at.file
        path = paths.join(paths.parent(origin), unquote(written)) if written else origin
        if not (paths.is_markdown(path) and self._is_in_analysis(path)):
            return None
        stem = posixpath.splitext(posixpath.basename(path))[0] if written else ""
        named = (self._by_name.get(name.lower()) for name in (reference.id or "", stem, fragment))
        meant = {record.id: record for record in named if record}
        if len(meant) != 1 or (reference.id and reference.id.lower() not in self._by_name):
            return None
        [record] = meant.values()
        if fragment and fragment.lower() not in self._by_name:  # a section of the record's file, perhaps
            is_moved = path not in self._analysis.documents and stem.lower() in self._by_name
            return f"{_path_to(record, origin)}#{fragment}" if is_moved else None
        is_own_file = self._analysis.documents[record.at.file].record_id == record.id
        if is_own_file:
            return _path_to(record, origin)
        return f"{_path_to(record, origin) if record.at.file != origin else ''}#{record.text.slug}"

    def _is_in_analysis(self, path: str) -> bool:
        is_below = paths.under(self._analysis.folder, path) is not None
        return is_below and self._layout.owner(paths.parent(path)) == self._analysis.name


def _path_to(record: Record, origin: str) -> str:
    return quote(posixpath.relpath(record.at.file, paths.parent(origin)))
