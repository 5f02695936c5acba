"""The settings for each side of a change: its own, but with no more access to sources than the working tree's give."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.evidence.sources.clone import is_remote, local_path
from mkdocs_epireport.evidence.sources.snapshot import MAX_SOURCE_BYTES
from mkdocs_epireport.git.repository import blob_id
from mkdocs_epireport.git.trees import Entry, GitTree, Tree
from mkdocs_epireport.model.identities import common_sources, identity_key, is_among
from mkdocs_epireport.model.settings import Settings

# Reads the settings of a tree's configuration file, or gives None if it has none. Raises CannotRun.
SettingsIn: TypeAlias = Callable[[Tree], Settings | None]


def confined(written: Settings, today: Settings) -> Settings:
    """Limit a revision's settings to today's servers and cache folder, since the revision may come from anyone."""
    mirrors = {
        identity: today.mirrors.get(identity) if is_remote(mirror) else mirror
        for identity, mirror in written.mirrors.items()
    }
    return replace(
        written,
        cache_dir=today.cache_dir,
        offline=today.offline,
        use_store=today.use_store,
        is_publishing=today.is_publishing,
        fetch=common_sources(written.fetch, today.fetch),
        mirrors={identity: mirror for identity, mirror in mirrors.items() if mirror},
    )


def with_moved_mirrors(base: Settings, today: Settings) -> Settings:
    """Put today's mirror in the place of each mirror of the base that is not on this machine."""
    moved = {
        identity: today.mirrors[identity]
        for identity, mirror in base.mirrors.items()
        if identity in today.mirrors and not is_remote(mirror) and not local_path(mirror, base.root).exists()
    }
    return replace(base, mirrors={**base.mirrors, **moved})


def other_captures(tree: GitTree | None, settings: Settings) -> dict[str, bytes]:
    """Read the captures that a commit has and the disk lacks or has with other content, by their `mirrors` path."""
    wanted = {}
    for mirror in settings.mirrors.values():
        if tree is None or is_remote(mirror) or (file := local_path(mirror, settings.root)).is_dir():
            continue
        entry = tree.entry(str(file))
        if entry and entry.size <= MAX_SOURCE_BYTES and not _is_on_disk(entry, file):
            wanted[mirror] = entry.fingerprint
    blobs = tree.repository.blobs(set(wanted.values())) if tree and wanted else {}
    return {mirror: blobs[oid] for mirror, oid in wanted.items()}


def _is_on_disk(committed: Entry, file: Path) -> bool:
    oid = committed.fingerprint
    try:
        return file.stat().st_size == committed.size and blob_id(file.read_bytes(), len(oid)) == oid
    except OSError:
        return False


class Access(NamedTuple):
    """How the settings let a source be reached."""

    mirror: str | None
    may_fetch: bool


def access_to(identity: str, settings: Settings) -> Access:
    mirror = next((m for known, m in settings.mirrors.items() if identity_key(known) == identity_key(identity)), None)
    if mirror:
        return Access(mirror, is_remote(mirror) and settings.fetch is not False)
    return Access(None, is_among(identity, settings.fetch))
