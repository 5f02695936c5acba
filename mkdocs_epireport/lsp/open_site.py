"""One site as the editor has it: the files on disk, with the unsaved text of the open ones in their place."""

import codecs
import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.trees import MAX_FILE_BYTES, DiskTree, UnsavedTree
from mkdocs_epireport.lsp.positions import BOM, Positions
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Unit, UnitKey
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import AnalysisSummary, Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.project.config_file import FILE_NAMES
from mkdocs_epireport.project.options import load_settings, make_settings
from mkdocs_epireport.project.products import VERDICTS, Product
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.reading.layout import Glob


class Declaration(NamedTuple):
    """A record or a source, with its label or identity, and the place of its ID."""

    id: str
    label: str
    at: Span


@dataclass(frozen=True)
class Overview:
    """What the server keeps of every analysis, for diagnostics, references and the workspace's symbols."""

    summary: AnalysisSummary
    declarations: tuple[Declaration, ...]
    links_out: tuple[tuple[str, Span], ...]  # each link to a page that is no record of this analysis, with that page


def declarations(unit: Unit) -> dict[str, Declaration]:
    """Return the sources and records of a unit, by their IDs."""
    sources = {name: Declaration(name, source.identity, source.at) for name, source in unit.sources.items()}
    return sources | {name: Declaration(name, record.label, record.id_at) for name, record in unit.records.items()}


def overview_of(checked: Checked) -> Overview:
    links_out = tuple(
        (target.destination.path, reference.at)
        for reference, target in checked.unit.targets.items()
        if target.record is None and target.destination and not target.destination.in_docs
    )
    return Overview(checked.summary, tuple(declarations(checked.unit).values()), links_out)


OVERVIEW: Product[Overview] = Product("overview", "overview", Overview, overview_of, stays_in_memory=True)


class Buffer(NamedTuple):
    """The text of a file that is open in the editor."""

    uri: str
    text: str
    version: int


class OpenSite:
    """A site's project, kept up to date with the editor's buffers.

    Paths start at `root`, as a `Span`'s do. The configuration is read as it was saved.
    """

    def __init__(self, root: Path, config_file: Path | None, *, offline: bool, encoding: str) -> None:
        self.root = root
        self.buffers: dict[str, Buffer] = {}
        self.config_fault: str | None = None
        self.changes = 0  # grows whenever the findings may have changed
        self.texts_put = 0
        self.encoding = encoding
        self._given_config = config_file
        self._offline = offline
        self._tree = UnsavedTree(DiskTree(root))
        self._edited: set[str] = set()  # since the last refresh
        self._opened: set[UnitKey] = set()
        self._last_parsed: dict[UnitKey, Unit] = {}
        # Nothing is fetched before the configuration could be read, since it may forbid that.
        self.project = self._project(self._read_settings() or replace(make_settings({}, root, {}), offline=True))

    @property
    def config_file(self) -> Path | None:
        return self._given_config or config_in(self.root)

    @property
    def uses_plugin(self) -> bool:
        """Whether the site has an analysis, or its configuration names the plugin.

        Another MkDocs site does not, nor does a folder that is only named `records` by chance.
        """
        if self.project.layout.analyses:
            return True
        with contextlib.suppress(OSError):
            return (file := self.config_file) is not None and b"epireport" in file.read_bytes()
        return False

    @property
    def has_new_text(self) -> bool:
        """Whether a buffer has changed since the last refresh."""
        return bool(self._edited)

    def path_of(self, file: Path) -> str:
        with contextlib.suppress(ValueError):  # on another drive
            file = Path(os.path.relpath(file, self.root))
        return file.as_posix()

    def holds(self, file: Path) -> bool:
        """Tell whether a file is in the site's records, in its `docs_dir` or in `check_pages`."""
        settings, path = self.project.settings, self.path_of(file)
        is_listed = any(Glob(written).matches(path) for written in settings.check_pages)
        return is_listed or any(paths.under(folder, path) for folder in (settings.records_dir, settings.docs_dir))

    def is_checked(self, path: str) -> bool:
        return path in self.project.layout.files or path in self.project.layout.pages

    def put(self, file: Path, buffer: Buffer) -> None:
        """Use a buffer in place of the file on disk."""
        path, content = self.path_of(file), buffer.text.encode(errors="replace")
        # Editors hide a byte order mark, which a digest in ARTIFACT.yaml covers.
        if not buffer.text.startswith(BOM) and _starts_with_bom(file):
            content = codecs.BOM_UTF8 + content
        self._tree.put(path, content)
        self.buffers[path] = buffer
        self._edited.add(path)
        self.texts_put += 1

    def drop(self, file: Path) -> None:
        """Forget a closed buffer, so that its file is read from the disk again."""
        self._tree.drop(self.path_of(file))
        self.buffers.pop(self.path_of(file), None)
        self._edited.add(self.path_of(file))

    def was_only_typed_in(self) -> bool:
        """Tell whether, since the last refresh, no file was closed and no new one was opened."""
        return all(path in self.buffers and self.is_checked(path) for path in self._edited)

    def refresh(self) -> None:
        """Take in what was typed, and what has changed on disk."""
        fault, settings = self.config_fault, self._read_settings()
        if settings and settings != self.project.settings:
            self.project = self._project(settings)
            self.changes += 1
        elif self.project.refresh() or fault != self.config_fault:
            self.changes += 1
        self._edited.clear()
        self._opened |= {self.project.layout.unit_of(path) for path in self.buffers if self.is_checked(path)}
        self._opened &= self.project.layout.units.keys()

    def checked(self, key: UnitKey) -> Checked:
        """Check a unit, and count it among the opened ones from then on."""
        self._opened.add(key)
        checked = self.project.get(VERDICTS, [key])[key]
        if all(document.unread_ids == frozenset() for document in checked.unit.documents.values()):
            self._last_parsed[key] = checked.unit
        return checked

    def last_parsed(self, key: UnitKey) -> Unit:
        """Return a unit as it was when all its files last parsed or, if they never did, as it is."""
        unit = self.checked(key).unit
        return self._last_parsed.get(key, unit)

    def doc_links(self) -> DocLinks:
        return DocLinks(self.project.layout, ())

    def opened(self) -> dict[UnitKey, Checked]:
        """Check the analyses in which the author has opened a file or followed a link."""
        return {key: self.checked(key) for key in self.project.layout.units if key in self._opened}

    def overviews(self) -> Iterator[tuple[UnitKey, Overview]]:
        """Yield the overview of each analysis, one at a time, so that the caller can pause between two."""
        for key in self.project.layout.units:
            if key in self._opened:
                yield key, overview_of(self.checked(key))
            else:
                yield key, self.project.get(OVERVIEW, [key])[key]

    def documents_as_typed(self, key: UnitKey) -> dict[str, Document]:
        """Return a unit's documents with the latest typing, without the cost of a check."""
        documents, vocabulary = dict(self.checked(key).unit.documents), self.project.settings.vocabulary
        for path in self._edited & self.buffers.keys() & documents.keys():
            if len(content := self._tree.read(path)) <= MAX_FILE_BYTES:
                documents[path] = read_document(path, content, vocabulary)
        return documents

    def look_at_sources_again(self) -> None:
        """Forget the results that lacked a commit, since a fetch may have brought it."""
        for key, checked in self.opened().items():
            if checked.evidence.lacks_a_commit:
                self.project.forget(key)
                self.changes += 1

    def uri(self, path: str) -> str:
        return self.buffers[path].uri if path in self.buffers else uri_of(self.root / path)

    def positions(self, path: str) -> Positions:
        if path in self.buffers:
            return Positions(path, self.buffers[path].text, self.encoding)
        return Positions(path, (self.project.layout.text_of(path) or "").removeprefix(BOM), self.encoding)

    def locations(self, spans: list[Span]) -> list[types.Location]:
        files = {path: (self.uri(path), self.positions(path)) for path in {at.file for at in spans}}
        return [types.Location(files[at.file][0], files[at.file][1].range(at)) for at in spans]

    def _project(self, settings: Settings) -> Project:
        return Project(settings, self._tree, Pins(settings, defer_fetches=True))

    def _read_settings(self) -> Settings | None:
        """Read the configuration. If it is at fault, set `config_fault` and return None."""
        file, self.config_fault = self.config_file, None
        try:
            return replace(load_settings(file) if file else make_settings({}, self.root, {}), offline=self._offline)
        except CannotRun as error:
            self.config_fault = str(error).replace(f"{self.root}{os.sep}", "")
            return None


def config_in(folder: Path) -> Path | None:
    """Find the MkDocs configuration file in a folder."""
    return next((folder / name for name in FILE_NAMES if os.path.isfile(folder / name)), None)  # noqa: PTH113


def uri_of(file: Path) -> str:
    return from_fs_path(os.path.normpath(file)) or file.as_uri()


def _starts_with_bom(file: Path) -> bool:
    with contextlib.suppress(OSError), file.open("rb") as stream:
        return stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    return False
