"""Two commits of one source, between which cited files, lines and definitions are followed."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from mkdocs_epireport.evidence.drift.changed_file import ChangedFile
from mkdocs_epireport.evidence.drift.moved_paths import find_renames
from mkdocs_epireport.evidence.drift.outcomes import DriftResult
from mkdocs_epireport.evidence.drift.same_code import FileVersion
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.outline import name_parts
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.results import Result

_MAX_OTHER_FILES = 300


class CommitPair:
    """The commit at which some evidence was verified, and the one to which it is followed."""

    def __init__(
        self, source: Source, commit: str, pins: Pins, results: Iterable[Result], paths: Iterable[str]
    ) -> None:
        """Load the files that `results` cite, and find the new names of those and of `paths`. Raises Unavailable."""
        self.identity, self.pins = source.identity, pins
        self._shows_source = pins.settings.shows_source(source.identity)
        cited = [(each.citation.path, each.lines) for each in results if each.citation]
        self._cited = sorted({path.removesuffix("/") for path, _ in cited})
        read = sorted({path for path, lines in cited if lines})
        self._old, self.new = self._load(source.revision, read), self._load(commit, read)
        self.renames = find_renames(sorted({*self._cited, *paths}), self._old, self.new, source.identity, pins)
        if self.renames:
            self.new = self._load(commit, [self.renames.get(path, path) for path in read])
        self._files: dict[str, ChangedFile] = {}

    def edited(self) -> list[str]:
        """List the cited files that are still there, with other content."""
        pairs = (
            (path, self._old.entries.get(path), self.new.entries.get(self.renames.get(path, path)))
            for path in self._cited
        )
        return [path for path, old, new in pairs if old and new and old.is_file and old.oid != new.oid]

    def follow(self, cited: Citation, in_file: Callable[[ChangedFile], DriftResult] | None) -> DriftResult:
        """Follow a citation to its file at the new commit, and there with `in_file`. Raises Unavailable.

        With no `in_file`, it is enough that the path is still there.
        """
        followed = self._in_its_file(cited, in_file)
        if in_file and followed.state == "gone" and cited.symbol:
            homes = list(self._new_homes(cited))
            if len(homes) == 1:
                followed = in_file(homes[0])
        return followed if self._shows_source else followed._replace(passage=None)

    def _in_its_file(self, cited: Citation, in_file: Callable[[ChangedFile], DriftResult] | None) -> DriftResult:
        path = self.renames.get(cited.path.removesuffix("/"), cited.path)
        was, entry = self._old.find(cited.path), self.new.find(path)
        if was and entry and entry.is_folder != was.is_folder:
            return DriftResult("gone", note=f"it is now a {'folder' if entry.is_folder else 'file'}")
        if entry and in_file is None:
            return DriftResult("unchanged" if path == cited.path else "moved", cited._replace(path=path))
        if obstacle := self.new.obstacle(path):
            return DriftResult("unverified", note=obstacle)
        old, new = self._old.text(cited.path), self.new.text(path)
        if old is None or new is None or in_file is None:
            return DriftResult("gone", note="the path is no longer there")
        versions = FileVersion(cited.path, old), FileVersion(path, new)
        file = self._files.setdefault(
            cited.path, ChangedFile(*versions, self.new.commit, shows_source=self._shows_source)
        )
        return in_file(file)

    def _new_homes(self, cited: Citation) -> Iterator[ChangedFile]:
        """Yield the other files that have gained a cited definition, word for word."""
        old, name = self._old.text(cited.path), name_parts(cited.symbol or "")[-1].encode()
        snapshot, paths = self._other_files
        for path in paths:
            if old and name in snapshot.blobs.get(snapshot.entries[path].oid, b"") and (new := snapshot.text(path)):
                file = ChangedFile(FileVersion(cited.path, old), FileVersion(path, new), snapshot.commit)
                if file.follow_name(cited).state == "moved":
                    yield file

    @cached_property
    def _other_files(self) -> tuple[Snapshot, list[str]]:
        """The files that are new or edited, and have the extension of a cited one."""
        types = {posixpath.splitext(path)[1] for path in self._cited}
        paths = [
            path
            for path, entry in self.new.entries.items()
            if entry.is_file and entry != self._old.entries.get(path) and posixpath.splitext(path)[1] in types
        ]
        paths = sorted(paths, key=self._old.entries.__contains__)[:_MAX_OTHER_FILES]
        return self.pins.snapshot(self.identity, self.new.commit, paths), paths

    def _load(self, commit: str, wanted: Collection[str]) -> Snapshot:
        return self.pins.whole_snapshot(self.identity, commit, wanted)
