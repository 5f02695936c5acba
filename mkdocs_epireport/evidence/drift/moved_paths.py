"""Finds the new names of cited files and folders at another commit, which may be in another shallow clone."""

import contextlib
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache, partial

from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import MAX_SOURCE_BYTES, Snapshot
from mkdocs_epireport.git.diffs import detect_renames
from mkdocs_epireport.git.repository import Repository, blob_id
from mkdocs_epireport.git.scratch import scratch_repository

_MAX_CANDIDATES = 1000  # on each side, as in git
_SIMILAR = 0.5  # git's own threshold
_HEADER = re.compile(rb'(?:\s++|/\*.*?\*/|<!--.*?-->|""".*?"""|<\?[^\n]*+|(?:#|//|--|[;%*])[^\n]*+)*+', re.DOTALL)
_PROSE = (".txt", ".md", ".rst", ".adoc")


def find_renames(cited: Collection[str], old: Snapshot, new: Snapshot, identity: str, pins: Pins) -> dict[str, str]:
    """Map each cited path that was renamed to its new name.

    Git detects the files. It knows no folders, and cannot follow a file that was emptied or rewritten.
    """
    missing = [path for path in cited if path in old.entries and path not in new.entries]
    if not missing:
        return {}
    folders = tuple(f"{path}/" for path in missing if old.entries[path].is_folder)
    files = {path for path in missing if old.entries[path].is_file}
    files.update(path for path in _only_in(old, new) if path.startswith(folders))
    renames = _renamed_files(files, old, new, identity, pins) if files else {}
    copies = defaultdict(list)
    for path in _only_in(new, old):
        copies[new.entries[path].oid].append(path)
    for path, now in renames.items():
        if old.entries[path].oid != new.entries[now].oid:
            copies[old.entries[path].oid].append(now)
    copies.pop(blob_id(b"", len(old.commit)), None)  # one empty file is like any other
    new_folder = cache(partial(_new_folder, old=old, new=new, copies=copies))  # many files may share one
    for path in set(missing) - renames.keys():
        folder, name = posixpath.split(path)
        if old.entries[path].is_folder and (found := new_folder(path)):
            renames[path] = found
        elif (found := new_folder(folder)) and f"{found}/{name}" in new.entries:
            renames[path] = f"{found}/{name}"
    return renames


def _only_in(one: Snapshot, other: Snapshot) -> list[str]:
    return [path for path, entry in one.entries.items() if entry.is_file and path not in other.entries]


def _renamed_files(cited: set[str], old: Snapshot, new: Snapshot, identity: str, pins: Pins) -> dict[str, str]:
    names, oids = {posixpath.basename(path) for path in cited}, {old.entries[path].oid for path in cited}
    sides = []
    for one, other in ((old, new), (new, old)):
        paths = _only_in(one, other)
        paths.sort(key=lambda path: one.entries[path].oid not in oids and posixpath.basename(path) not in names)
        sides.append({path: one.entries[path].oid for path in paths[:_MAX_CANDIDATES]})
    folders = [
        _fetch(snapshot, files, identity, pins).objects_folder()
        for snapshot, files in zip((old, new), sides, strict=True)
    ]
    with scratch_repository(folders, len(old.commit)) as repository:
        sizes = repository.describe({oid for files in sides for oid in files.values()})
        readable = {oid for oid, (_, size) in sizes.items() if size <= MAX_SOURCE_BYTES}
        deleted, added = ({path: oid for path, oid in files.items() if oid in readable} for files in sides)
        found = {
            path: now
            for path, now in detect_renames(repository, deleted, added).items()
            if path in cited and _is_same_file(repository, (path, now), (deleted[path], added[now]))
        }
    # Without its content, a file can still be followed where it has not changed.
    unread = {oid: path for path, oid in sides[1].items() if oid not in readable}
    unread.pop(blob_id(b"", len(old.commit)), None)
    return found | {path: unread[old.entries[path].oid] for path in cited if old.entries[path].oid in unread}


def _fetch(snapshot: Snapshot, files: Collection[str], identity: str, pins: Pins) -> Snapshot:
    with contextlib.suppress(Unavailable):  # what is at hand must do
        pins.fetch(identity, snapshot.commit, files)
        return pins.snapshot(identity, snapshot.commit, ())
    return snapshot


def _is_same_file(repository: Repository, paths: tuple[str, str], oids: tuple[str, str]) -> bool:
    """Confirm a rename: git also pairs files that share only a licence header, and code with notes that quote it."""
    blobs = repository.blobs(set(oids))
    old, new = (_weighted_lines(blobs[oid]) for oid in oids)
    if not old and not new:
        return bool(blobs[oids[0]]) and posixpath.basename(paths[0]) == posixpath.basename(paths[1])
    if oids[0] != oids[1] and paths[1].endswith(_PROSE) and posixpath.splitext(paths[0])[1] not in ("", *_PROSE):
        return False
    return (old & new).total() > _SIMILAR * min(old.total(), new.total())


def _weighted_lines(data: bytes) -> Counter[bytes]:
    """Weigh each line after the opening comments by its length."""
    weights: Counter[bytes] = Counter()
    for line in _HEADER.sub(b"", data, count=1).splitlines():
        weights[line.strip()] += len(line.strip())
    return +weights


def _new_folder(folder: str, old: Snapshot, new: Snapshot, copies: Mapping[str, list[str]]) -> str | None:
    """Find where a folder has gone: the one to which some of its files moved, and which has most of them by name."""
    if not folder or folder in new.entries:
        return None
    inside = [path.removeprefix(folder) for path in old.entries if path.startswith(f"{folder}/")]
    votes = Counter(
        copy.removesuffix(rest)
        for rest in inside
        for copy in copies.get(old.entries[folder + rest].oid, ())
        if copy.endswith(rest)
    )
    best = max(votes, key=votes.__getitem__, default=None)
    return best if best and sum(best + rest in new.entries for rest in inside) >= _SIMILAR * len(inside) else None
