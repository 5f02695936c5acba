"""The files of the sources, each with what cites it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.model.analysis import ReportSection
from mkdocs_epireport.model.citations import Quotation
from mkdocs_epireport.model.results import Cited, CitesFile, QuotationResult, Result
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.site.element_ids import file_id

Citers: TypeAlias = dict[str | ReportSection, Span]  # records and sections, each with its first citation

_MAX_DEPTH = 32  # a template calls itself for each level
_SOUNDNESS = {"verified": 2, "stale": 1}  # any other status is worse


class CitedFile(NamedTuple):
    """One file of a source, with the quotations and anchors that cite it."""

    source: str
    path: str
    uses: list[tuple[Cited, Result]]
    quotations: int  # how many of the uses are quotations
    outcome: Result  # the first of the worst results

    @property
    def element_id(self) -> str:
        return file_id(self.path)

    @property
    def url(self) -> str | None:
        """The file at the pin or, if it is cited only at other commits, at one of those."""
        results = sorted((result for _, result in self.uses), key=lambda result: result.status != "verified")
        return next((result.url.partition("#")[0] for result in results if result.url), None)

    def passages(self) -> list[list[Quotation]]:
        """List the quotations in the order of their lines. Those of the same text at the same commit are together."""
        passages = defaultdict(list)
        for item, result in self.uses:
            if isinstance(item, Quotation) and isinstance(result, QuotationResult):
                place = result.lines is None, result.lines
                other_commit = result.reason if result.status == "stale" else None
                passages[place, result.status, other_commit, result.shown_text].append(item)
        return [passages[key] for key in sorted(passages, key=lambda key: key[0])]

    def citers(self, citers_of: Callable[[Cited], Iterable[str | ReportSection]]) -> Citers:
        """Return the records and then the sections that cite this file, each with the place of its first citation."""
        found: Citers = {}
        for item in sorted((item for item, _ in self.uses), key=lambda item: item.at):
            for citer in citers_of(item):
                found.setdefault(citer, item.at)
        return dict(sorted(found.items(), key=lambda pair: isinstance(pair[0], ReportSection)))


class Folder(NamedTuple):
    name: str
    folders: "list[Folder]"
    files: list[CitedFile]


def cited_files(results: Iterable[tuple[Cited, Result]]) -> list[CitedFile]:
    """Group evidence by the file that it cites, in the order of a tree: a folder's files come before its folders."""
    uses: dict[tuple[str, str], list[tuple[Cited, Result]]] = defaultdict(list)
    for item, result in results:
        if result.citation and isinstance(item, CitesFile):
            uses[result.citation.source or "", result.citation.path].append((item, result))
    return [_cited_file(source, path, uses[source, path]) for source, path in sorted(uses, key=_tree_order) if path]


@lru_cache(maxsize=1024)
def _tree_order(file: tuple[str, str]) -> tuple[str, list[str], str]:
    source, path = file
    return source, posixpath.dirname(path).split("/"), path


def _cited_file(source: str, path: str, uses: list[tuple[Cited, Result]]) -> CitedFile:
    quotations, outcome = 0, uses[0][1]
    for item, result in uses:
        if isinstance(item, Quotation):
            quotations += 1
        if _SOUNDNESS.get(result.status, 0) < _SOUNDNESS.get(outcome.status, 0):
            outcome = result
    return CitedFile(source, path, uses, quotations, outcome)


def file_tree(files: Iterable[CitedFile]) -> Folder:
    """Arrange files in their folders. They must be in the order of `cited_files`."""
    root = Folder("", [], [])
    for file in files:
        folder = root
        for name in file.path.strip("/").split("/")[:-1][:_MAX_DEPTH]:
            if not folder.folders or folder.folders[-1].name != name:
                folder.folders.append(Folder(name, [], []))
            folder = folder.folders[-1]
        folder.files.append(file)
    return root
