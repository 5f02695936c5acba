"""The work of `source`: reading a folder, some lines or the definitions of a file, in order to cite them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from mkdocs_epireport.editing.new_evidence import file_text, lines_named, open_capture, place_in, require_lines
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.lookup import outline_of
from mkdocs_epireport.evidence.symbols.outline import NoOutline
from mkdocs_epireport.git.objects import DIRECTORY, SUBMODULE, SYMLINK
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.reading.document.cited_paths import read_place

_KINDS = {DIRECTORY: "folder", SUBMODULE: "submodule", SYMLINK: "symlink"}

# The fields of these classes are the keys of the command's JSON.


@dataclass(frozen=True)
class FolderEntry:
    path: str
    kind: str


@dataclass(frozen=True)
class Folder:
    kind: ClassVar[str] = "folder"
    commit: str
    path: str
    entries: list[FolderEntry]


@dataclass(frozen=True)
class NumberedLine:
    line: int
    text: str


@dataclass(frozen=True)
class NumberedLines:
    kind: ClassVar[str] = "file"
    commit: str | None  # None: the source is a capture
    path: str
    lines: list[NumberedLine]


@dataclass(frozen=True)
class Definition:
    name: str
    place: str  # as `source` and `quote` take it
    lines: Lines


@dataclass(frozen=True)
class Definitions:
    kind: ClassVar[str] = "outline"
    commit: str
    path: str
    definitions: list[Definition]
    unparsed_lines: list[int]


def read_source(
    source: Source, pins: Pins, place: str, revision: str | None, *, as_outline: bool
) -> Folder | NumberedLines | Definitions:
    """Read a place in a source, at a revision or else at its pin. Raises CannotRun."""
    cited = read_place(place, source.id)
    if source.kind == "capture" and not revision:
        if as_outline or cited.has_suffix:
            raise CannotRun(f"{source.id} is a capture, which has no outline: read it whole, or give NAME:LINES")
        return NumberedLines(None, cited.path, _numbered(open_capture(source, pins).text, cited, cited.ranges))
    snapshot, cited = place_in(source, revision, pins, place)
    entry = snapshot.find(cited.path)
    if entry and entry.is_folder:
        if as_outline or cited.ranges or cited.has_suffix:
            raise CannotRun(f"{cited.path} is a folder, which has no lines or outline: name a file in it")
        return _folder(snapshot, paths.join(cited.path))
    text = file_text(snapshot, cited.path)
    ranges = cited.ranges or lines_named(cited, text, snapshot.commit)
    if not as_outline:
        return NumberedLines(snapshot.commit, cited.path, _numbered(text, cited, ranges))
    require_lines(text, cited)
    return _definitions(snapshot.commit, cited.path, text, ranges)


def _folder(snapshot: Snapshot, folder: str) -> Folder:
    inside = sorted((path, entry) for path, entry in snapshot.entries.items() if paths.parent(path) == folder)
    return Folder(snapshot.commit, folder, [FolderEntry(path, _KINDS.get(each.mode, "file")) for path, each in inside])


def _numbered(text: SourceText, cited: Citation, ranges: Sequence[Lines]) -> list[NumberedLine]:
    """Return the lines in some ranges, or all of them if there is no range."""
    require_lines(text, cited)
    if text.is_binary:
        raise CannotRun(f"{cited.path} is binary: it has no lines to read, but its path can be cited")
    numbers = {number for first, last in ranges or [(1, len(text.lines))] for number in range(first, last + 1)}
    return [NumberedLine(number, text.lines[number - 1].removesuffix("\r")) for number in sorted(numbers)]


def _definitions(commit: str, path: str, text: SourceText, ranges: Sequence[Lines]) -> Definitions:
    """List the definitions or the headings that start in some ranges, or all of them if there is no range."""
    outline = outline_of(path, text)
    if isinstance(outline, NoOutline):
        raise CannotRun(f"{path} {outline.reason}, so it has no outline: read it without --outline")
    is_markdown = paths.has_headings(path)
    found: dict[object, Definition] = {}
    for each in sorted(outline.definitions, key=lambda each: each.lines[0]):
        if not ranges or any(first <= each.lines[0] <= last for first, last in ranges):
            name = ".".join(each.name)
            definition = Definition(name, f"{path}{'#' if is_markdown else '::'}{name}", each.lines)
            found.setdefault(each.lines if is_markdown else definition, definition)  # a heading has several fragments
    return Definitions(commit, path, list(found.values()), list(outline.broken_lines))
