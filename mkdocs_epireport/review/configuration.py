"""Each side of a change is checked with its own configuration, but reaches no further than today's allows."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.evidence.sources.clone import is_remote, local_path
from mkdocs_epireport.evidence.sources.snapshot import MAX_SOURCE_BYTES
from mkdocs_epireport.git.repository import blob_id
from mkdocs_epireport.git.trees import GitTree, Tree
from mkdocs_epireport.model.identities import common_sources, identity_key, is_among
from mkdocs_epireport.model.settings import Settings


def other_captures(tree: GitTree | None, settings: Settings) -> dict[str, bytes]:
    """By mirror, those that the disk has with other content, or not at all."""
    wanted = {}
    for mirror in settings.mirrors.values():
        if tree is None or is_remote(mirror) or (file := local_path(mirror, settings.root)).is_dir():
            continue
        if (entry := tree.entry(str(file))) and entry.size <= MAX_SOURCE_BYTES:
            with contextlib.suppress(OSError):
                if (
                    file.stat().st_size == entry.size
                    and blob_id(file.read_bytes(), len(entry.fingerprint)) == entry.fingerprint
                ):
                    continue
            wanted[mirror] = entry.fingerprint
    blobs = tree.repository.blobs(set(wanted.values())) if tree and wanted else {}
    return {mirror: blobs[oid] for mirror, oid in wanted.items()}


# The settings of a tree's configuration file, or None if it has none. Raises CannotRun.
SettingsIn: TypeAlias = Callable[[Tree], Settings | None]


class Access(NamedTuple):
    """The way to a source."""

    mirror: str | None
    may_fetch: bool


def access_to(identity: str, settings: Settings) -> Access:
    mirror = next((m for known, m in settings.mirrors.items() if identity_key(known) == identity_key(identity)), None)
    if mirror:
        return Access(mirror, is_remote(mirror) and settings.fetch is not False)
    return Access(None, is_among(identity, settings.fetch))


def confined(written: Settings, today: Settings) -> Settings:
    """A revision may come from anyone: it names no server to contact, and no folder to write to."""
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
    """Where a mirror of the base is no longer on this machine, today's stands in."""
    moved = {
        identity: today.mirrors[identity]
        for identity, mirror in base.mirrors.items()
        if identity in today.mirrors and not is_remote(mirror) and not local_path(mirror, base.root).exists()
    }
    return replace(base, mirrors={**base.mirrors, **moved})
