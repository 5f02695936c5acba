"""The files that the editor has open, and the sites that they belong to."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path

from mkdocs_epireport.lsp.open_site import Buffer, OpenSite, config_in
from mkdocs_epireport.lsp.positions import Positions
from mkdocs_epireport.lsp.source_copies import SourceCopies
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span


class Page(NamedTuple):
    """A Markdown file of a site's records, of its `docs_dir` or of `check_pages`."""

    site: OpenSite
    path: str

    @property
    def is_in_records(self) -> bool:
        return self.path in self.site.project.layout.files

    @property
    def is_checked(self) -> bool:
        """Whether the file's evidence is checked. Of any other page, only the links into the records are."""
        return self.site.is_checked(self.path)

    @property
    def owner(self) -> UnitKey:
        return self.site.project.layout.unit_of(self.path)

    @property
    def checked(self) -> Checked:
        return self.site.checked(self.owner)

    def cursor(self, start: types.Position, end: types.Position | None = None) -> Span:
        """Turn the editor's position, or its selection, into a span."""
        positions = self.site.positions(self.path)
        return positions.span(positions.offset(start), positions.offset(end or start))


class Workspace:
    """The open files and their sites. If `config_file` is given, its site is the only one."""

    def __init__(self, config_file: Path | None, *, offline: bool, encoding: str) -> None:
        self.sites: dict[Path, OpenSite] = {}
        self.copies = SourceCopies()
        self._config_file = config_file and Path(os.path.abspath(config_file))  # noqa: PTH100
        self._offline = offline
        self._encoding = encoding
        self._buffers: dict[Path, Buffer] = {}
        if self._config_file:
            self._add_site(self._config_file.parent)

    def add_folder(self, uri: str) -> None:
        """Add the sites of a workspace folder: the nearest at or above it, and those one level down."""
        if self._config_file or (folder := _file_of(uri)) is None:
            return
        roots = [root for root in (folder, *folder.parents) if config_in(root)][:1]
        with contextlib.suppress(OSError):
            roots += [child for child in folder.iterdir() if not child.name.startswith(".") and config_in(child)]
        if not roots and (folder / Settings.records_dir).is_dir():
            roots = [folder]
        for root in roots:
            self._add_site(root)

    def open(self, buffer: Buffer) -> None:
        if (file := self._own_file(buffer.uri)) is not None:
            if self._config_file is None:
                self._find_site(file)
            self._put(file, buffer)

    def change(self, uri: str, version: int, changes: Iterable[types.TextDocumentContentChangeEvent]) -> None:
        if (file := self._own_file(uri)) is None or file not in self._buffers:
            return
        text = self._buffers[file].text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = map(Positions(uri, text, self._encoding).offset, (change.range.start, change.range.end))
                text = text[:start] + change.text + text[end:]
            else:
                text = change.text
        self._put(file, Buffer(uri, text, version))

    def look_at_disk_again(self) -> None:
        """Look for new sites and retry the sources that failed, since a save may have mended either."""
        if self._config_file is None:
            for file in self._buffers:
                self._find_site(file)
        for site in self.sites.values():
            site.project.pins.failures.clear()
            site.look_at_sources_again()

    def _put(self, file: Path, buffer: Buffer) -> None:
        self._buffers[file] = buffer
        for site in self.sites.values():
            site.put(file, buffer)

    def close(self, uri: str) -> None:
        if (file := self._own_file(uri)) is not None:
            self._buffers.pop(file, None)
            for site in self.sites.values():
                site.drop(file)

    def page(self, uri: str, *, refresh: bool = True) -> Page | None:
        """Find the page of a URI, if it belongs to a site. Without `refresh`, the latest typing is not taken in."""
        file = self._own_file(uri)
        if file is None or not paths.is_markdown(file.name) or (site := self._site_of(file)) is None:
            return None
        path = site.path_of(file)
        if refresh or not site.was_only_typed_in():
            site.refresh()
        return Page(site, path) if site.uses_plugin and site.project.layout.entry(path) else None

    def _own_file(self, uri: str) -> Path | None:
        """Return the file of a URI, unless it is a copy of a source's file."""
        file = _file_of(uri)
        return None if file is None or self.copies.holds(file) else file

    def _site_of(self, file: Path) -> OpenSite | None:
        """Find the innermost site that holds a file."""
        holding = (site for site in self.sites.values() if site.holds(file))
        return max(holding, key=lambda site: len(site.root.parts), default=None)

    def _find_site(self, file: Path) -> None:
        """Add the site that a file belongs to, by looking in the folders above it."""
        for folder in file.parents:
            if config_in(folder) and self._add_site(folder).holds(file):
                return
        # As for the commands, a records tree needs no configuration.
        trees = [folder for folder in file.parents if folder.name == Settings.records_dir]
        if trees and self._site_of(file) is None:
            self._add_site(trees[0].parent)

    def _add_site(self, root: Path) -> OpenSite:
        if root not in self.sites:
            self.sites[root] = OpenSite(root, self._config_file, offline=self._offline, encoding=self._encoding)
            for file, buffer in self._buffers.items():
                self.sites[root].put(file, buffer)
        return self.sites[root]


def _file_of(uri: str) -> Path | None:
    """Return the file of a URI, or None for what is not on disk, such as the old side of a diff."""
    file = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(file) if file else None
