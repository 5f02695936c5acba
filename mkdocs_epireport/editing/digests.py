"""Keeping `ARTIFACT.yaml` true through an edit."""

import hashlib
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from mkdocs_epireport.editing.originals import yaml_keys
from mkdocs_epireport.editing.plan import FileChange, Plan, file_changes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.spans import Edit
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.manifest import with_each_line_ending


def with_digests(layout: Layout, plan: Plan) -> Plan:
    """The plan, and its edits to the manifests. A digest that was wrong before stays wrong."""
    return replace(plan, edits=plan.edits + tuple(_digest_edits(layout, file_changes(layout, plan))))


def manifest_changes(layout: Layout, changes: Iterable[FileChange]) -> list[FileChange]:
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
    folder = paths.parent(manifest)
    for name, node in members.value.items() if members and isinstance(members.value, dict) else ():
        change = changes.get(paths.join(folder, name))
        if change is None or change.before is None or change.after is None:
            continue
        if change.moved_to:
            yield Edit(node.at, posixpath.relpath(change.moved_to, folder))
        if digest := isinstance(node.value, dict) and node.value.get("sha256"):
            forms = zip(with_each_line_ending(change.before), with_each_line_ending(change.after), strict=True)
            if after := next((new for old, new in forms if _sha256(old) == str(digest.value).lower()), None):
                yield Edit(digest.written.at, _sha256(after))


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
