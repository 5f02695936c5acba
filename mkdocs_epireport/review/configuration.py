"""Each side of a change is checked with its own configuration, but reaches no further than today's allows."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from mkdocs_epireport.evidence.sources.locations import is_remote, local_path
from mkdocs_epireport.model.identities import common_sources, identity_key, is_among
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.trees.tree import Tree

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
