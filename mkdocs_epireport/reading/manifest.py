"""`ARTIFACT.yaml`: the digests that an analysis was published with."""

import hashlib
from collections.abc import Iterator

from mkdocs_epireport.git.trees import read_bytes
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.wording import shorten
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.text import Text
from mkdocs_epireport.reading.yaml_tree import Node, parse_mapping


def check_manifest(layout: Layout, path: str, unreadable: set[str]) -> list[Finding]:
    """Compare each member of a manifest with its digest. The `unreadable` files are reported elsewhere."""
    findings: list[Finding] = []
    try:
        text = Text(path, read_bytes(layout.tree, path, layout.files[path]))
        members = parse_mapping(text.content, text.locator(), findings).get("members")
    except Unreadable as error:
        return [error.finding]
    if members is None or not members.value:
        return findings
    if not isinstance(members.value, dict):
        return [_wrong_shape(members)]
    for name, node in members.value.items():
        member = paths.join(paths.parent(path), name)
        if member not in unreadable and (finding := _check_member(layout, name, member, node)):
            findings.append(finding)
    return findings


def with_each_line_ending(data: bytes) -> Iterator[bytes]:
    """Yield the bytes as they are, with LF and with CRLF: git may have converted them since the digest."""
    yield data
    yield (with_lf := data.replace(b"\r\n", b"\n"))
    yield with_lf.replace(b"\n", b"\r\n")


def _wrong_shape(node: Node) -> Finding:
    hint = "write each as 'file.md: {sha256: <digest>}'"
    return Finding("bad-front-matter", node.at, "'members' must map each file to its sha256", hint)


def _check_member(layout: Layout, name: str, path: str, node: Node) -> Finding | None:
    digest = node.value.get("sha256") if isinstance(node.value, dict) else None
    if digest is None or not isinstance(digest.value, str):
        return _wrong_shape(node)
    if path not in layout.files:
        hint = "write the path with /" if "\\" in name else f"restore the file, or remove it from {paths.MANIFEST}"
        return Finding("missing-member", node.at, f"the member {shorten(name)} is absent", hint)
    try:
        data = read_bytes(layout.tree, path, layout.files[path])
    except Unreadable as error:
        return error.finding
    if any(hashlib.sha256(content).hexdigest() == digest.value.lower() for content in with_each_line_ending(data)):
        return None
    hint = f"undo the edit, or set its sha256 to {hashlib.sha256(data).hexdigest()}"
    return Finding("manifest-mismatch", node.at, f"{name} differs from its digest", hint)
