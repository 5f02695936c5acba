"""The files of the sources, each with what cites it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.model.analysis import ReportSection
from mkdocs_epireport.model.citations import Quotation
from mkdocs_epireport.model.results import Cited, CitesFile, QuotationResult, Result
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.site.element_ids import file_id

Citers: TypeAlias = dict[str | ReportSection, Span]  # records and sections, each with its first citation

_MAX_DEPTH = 32  # a template calls itself for each level


class CitedFile(NamedTuple):
    """One file of a source, with the quotations and anchors that cite it."""

    source: str
    path: str
    uses: list[tuple[Cited, Result]]

    @property
    def element_id(self) -> str:
        return file_id(self.path)

    @property
    def outcome(self) -> Result:
        """The first of the worst results. A fault is worse than a stale result, which is worse than a verified one."""
        results = (result for _, result in self.uses)
        return min(results, key=lambda result: (result.status == "verified", result.status == "stale"))

    @property
    def url(self) -> str | None:
        """The file at the pin or, if it is cited only at other commits, at one of those."""
        results = sorted((result for _, result in self.uses), key=lambda result: result.status != "verified")
        return next((result.url.partition("#")[0] for result in results if result.url), None)

    @property
    def quotations(self) -> int:
        return sum(isinstance(item, Quotation) for item, _ in self.uses)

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
    order = sorted(uses, key=lambda key: (key[0], posixpath.dirname(key[1]).split("/"), key[1]))
    return [CitedFile(source, path, uses[source, path]) for source, path in order if path]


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
