"""Updating the digests and the names in `ARTIFACT.yaml` when the files that it lists are edited or moved."""

import hashlib
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from mkdocs_epireport.editing.plan import FileChange, Plan, file_changes
from mkdocs_epireport.editing.yaml_files import yaml_keys
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.spans import Edit
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.manifest import with_each_line_ending


def with_digests(layout: Layout, plan: Plan) -> Plan:
    """Add to a plan the edits that it calls for in the manifests. A digest that was wrong before stays wrong."""
    return replace(plan, edits=plan.edits + tuple(_digest_edits(layout, file_changes(layout, plan))))


def manifest_changes(layout: Layout, changes: Iterable[FileChange]) -> list[FileChange]:
    """Return the changes to the manifests that these changes call for."""
    return file_changes(layout, Plan(tuple(_digest_edits(layout, changes))))


def _digest_edits(layout: Layout, changes: Iterable[FileChange]) -> Iterator[Edit]:
    changed = {change.path: change for change in changes}
    manifests = [path for path in layout.files if posixpath.basename(path) == paths.MANIFEST]
    # The deepest first: one above it may list it.
    for manifest in sorted(manifests, key=len, reverse=True):
        if any(paths.under(paths.parent(manifest), path) for path in changed):
            edits = tuple(_manifest_edits(layout, manifest, changed))
            changed |= {change.path: change for change in file_changes(layout, Plan(edits))}
            yield from edits


def _manifest_edits(layout: Layout, manifest: str, changes: Mapping[str, FileChange]) -> Iterator[Edit]:
    members = yaml_keys(layout, manifest).get("members")
    if members is None or not isinstance(members.value, dict):
        return
    folder = paths.parent(manifest)
    for name, node in members.value.items():
        change = changes.get(paths.join(folder, name))
        if change is None or change.before is None or change.after is None:
            continue
        if change.moved_to:
            yield Edit(node.at, posixpath.relpath(change.moved_to, folder))
        digest = node.value.get("sha256") if isinstance(node.value, dict) else None
        if digest and (new := _new_digest(str(digest.value).lower(), change.before, change.after)):
            yield Edit(digest.written.at, new)


def _new_digest(recorded: str, before: bytes, after: bytes) -> str | None:
    """Return the digest of `after`, with the line endings that give `before` its recorded digest, if any do."""
    for old, new in zip(with_each_line_ending(before), with_each_line_ending(after), strict=True):
        if _sha256(old) == recorded:
            return _sha256(new)
    return None


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
