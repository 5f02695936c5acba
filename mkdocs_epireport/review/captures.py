"""The captures that are kept beside the records, as a revision has them."""

import contextlib

from mkdocs_epireport.evidence.sources.locations import is_remote, local_path
from mkdocs_epireport.evidence.sources.snapshot import MAX_SOURCE_BYTES
from mkdocs_epireport.git.repository import blob_id
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.trees.git_tree import GitTree


def other_captures(tree: GitTree | None, settings: Settings) -> dict[str, bytes]:
    """By mirror, those that the disk has with other content, or not at all."""
    wanted = {}
    for mirror in settings.mirrors.values():
        if tree is None or is_remote(mirror) or (file := local_path(mirror, settings.root)).is_dir():
            continue
        if (entry := tree.entry(str(file))) and entry.size <= MAX_SOURCE_BYTES:
            with contextlib.suppress(OSError):
                if file.stat().st_size == entry.size and blob_id(file.read_bytes(), len(entry.stamp)) == entry.stamp:
                    continue
            wanted[mirror] = entry.stamp
    blobs = tree.repository.blobs(set(wanted.values())) if tree and wanted else {}
    return {mirror: blobs[oid] for mirror, oid in wanted.items()}
