"""Git's own detection of renames, among chosen files."""

from collections.abc import Mapping

from mkdocs_epireport.git.repository import Repository


def detect_renames(scratch: Repository, deleted: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Both give a blob's ID for each path. Two trees are written into `scratch`, which must have the blobs."""
    trees = [_write_tree(scratch, files) for files in (deleted, added)]
    listed = scratch.run("diff-tree", "-r", "-z", "-M", "-l0", "--diff-filter=R", "--name-status", *trees)
    fields = listed.decode(errors="replace").split("\0")  # the score, the old path, the new path
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _write_tree(scratch: Repository, files: Mapping[str, str]) -> str:
    scratch.run("read-tree", "--empty")
    entries = "".join(f"100644 {oid}\t{path}\0" for path, oid in files.items())
    scratch.run("update-index", "-z", "--index-info", stdin=entries.encode())
    return scratch.run("write-tree").decode().strip()
