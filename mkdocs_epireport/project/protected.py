"""The records, mirrors and captures, which no build, export or cache may delete or overwrite."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mkdocs_epireport.evidence.sources.clone import is_remote
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.reading.layout import Layout

# The folders of `cache_dir` whose content is replaced and pruned.
CACHE_FOLDERS = ("pins", "results")


class _Place(NamedTuple):
    """A protected file or folder."""

    path: Path  # with symlinks resolved
    name: str  # for a message
    is_the_sites_clone: bool = False  # a mirror that holds mkdocs.yml, and so the output too


class Protected:
    """Refuses an output folder that would harm what is protected. Each check raises CannotRun, and changes nothing."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._settings = layout.settings

    def check_site_dir(self, site_dir: Path) -> None:
        """Check the folder of a build. MkDocs empties it, and writes through the symlinks that it leaves there."""
        for folder in (site_dir, *_symlinks_in(site_dir)):
            if lost := self._lost_with(folder, marker="sitemap.xml"):
                where = site_dir if folder == site_dir else f"{site_dir}, which has the symlink {folder.name},"
                remedy = "choose another site_dir" if folder == site_dir else "remove the symlink"
                raise CannotRun(f"a build into {where} would delete or overwrite {lost.name}: {remedy}")

    def check_cache_dir(self) -> None:
        for name in CACHE_FOLDERS:
            folder = self._settings.cache_dir / name
            if lost := self._lost_with(folder, marker=".gitignore"):
                raise CannotRun(f"the cache in {folder} would delete or overwrite {lost.name}: move cache_dir")

    def check_export(self, files: Iterable[Path]) -> None:
        """Check the files that an export is about to write or remove."""
        for file in files:
            if (holder := self._holder(_real(file))) is not None:
                remedy = f"choose another folder, such as docs/{self._settings.site_path}"
                raise CannotRun(f"{file} is in {holder.name}: {remedy}")

    def _lost_with(self, folder: Path, marker: str) -> _Place | None:
        """Find what would be harmed if a folder were emptied. `marker` is a file that each run leaves in it."""
        folder = _real(folder)
        if (identity := _identity(folder)) is None:
            return None
        if inside := self._by_ancestor.get(identity):
            return inside
        holder = self._holder(folder)
        return holder if holder and _has_users_files(folder, marker) else None

    def _holder(self, path: Path) -> _Place | None:
        """Find the protected place that is at or above a path."""
        return next(filter(None, map(self._by_identity.get, _identities(path))), None)

    @cached_property
    def _by_identity(self) -> dict[object, _Place]:
        places = (each for each in self._places if not each.is_the_sites_clone)
        return {identity: each for each in places if (identity := _identity(each.path))}

    @cached_property
    def _by_ancestor(self) -> dict[object, _Place]:
        return {identity: each for each in reversed(self._places) for identity in _identities(each.path)}

    @cached_property
    def _places(self) -> list[_Place]:
        settings, root = self._settings, _real(self._settings.root)
        records = f"the records tree {settings.records_dir}/"
        places = [_Place(_real(root / settings.records_dir), records)]
        places += [_Place(_real(root / path), records) for path, entry in self._layout.files.items() if entry.symlink]
        places.append(_Place(_real(root / ".git"), "the site's own repository"))
        pins = Pins(settings)
        for mirror in settings.mirrors.values():
            if not is_remote(mirror):
                path = pins.local_path(mirror)
                name = f"the {'capture' if path.is_file() else 'mirror'} {mirror}"
                places += [
                    _Place(path, name, root.is_relative_to(path)),
                    *(_Place(each, name) for each in _storage(path)),
                ]
        return [each for each in places if _identity(each.path)]


def _storage(clone: Path) -> list[Path]:
    """List where a clone keeps its data: its git folder, the one that a worktree names, and borrowed objects."""
    own = clone / ".git"
    named = [clone / line.removeprefix("gitdir: ") for line in _lines(own)]
    lenders = [
        objects / line
        for objects in (own / "objects", clone / "objects")
        for line in _lines(objects / "info/alternates")
    ]
    return list(map(_real, [own, *named, *lenders]))


def _lines(file: Path) -> list[str]:
    return os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> object | None:
    """Return a value that is equal for all names of one file, in any letter case. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _identities(path: Path) -> Iterator[object]:
    """Yield the identity of a path, and of each folder above it."""
    return filter(None, map(_identity, (path, *path.parents)))


def _symlinks_in(folder: Path) -> Iterator[Path]:
    folders = [str(folder)] if folder.is_dir() else []
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_symlink():
                    yield Path(entry)
                elif entry.is_dir():
                    folders.append(entry.path)


def _has_users_files(folder: Path, marker: str) -> bool:
    """Tell whether a folder holds more than the output of an earlier run."""
    if not folder.is_dir():
        return True
    names = [name for _, _, files in os.walk(folder) for name in files]
    return any(map(paths.is_markdown, names)) if (folder / marker).exists() else bool(names)
