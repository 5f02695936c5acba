"""Git's own diff and detection of renames, for files that are in no work tree."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from mkdocs_epireport.git.process import run_git
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.git.scratch import without_configuration
from mkdocs_epireport.model.results import Hunk

_DIFF = ("diff", "--no-index", "--no-renames", "--text", "--diff-algorithm=histogram", "-U3")
_FILE = re.compile(r"^diff --git a/old/(\d+) .*\n", re.MULTILINE)
_HUNK = re.compile(r"^@@ -(\d+)\S* \+(\d+)\S* @@.*\n((?:[-+ ].*\n)*+)", re.MULTILINE)


def detect_renames(scratch: Repository, deleted: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Map each deleted path to the added one that git takes for its new name.

    `deleted` and `added` give a blob's ID for each path. Two trees are written into `scratch`, which must have the
    blobs.
    """
    trees = [_write_tree(scratch, files) for files in (deleted, added)]
    listed = scratch.run("diff-tree", "-r", "-z", "-M", "-l0", "--diff-filter=R", "--name-status", *trees)
    fields = listed.decode(errors="replace").split("\0")  # the score, the old path, the new path
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _write_tree(scratch: Repository, files: Mapping[str, str]) -> str:
    scratch.run("read-tree", "--empty")
    entries = "".join(f"100644 {oid}\t{path}\0" for path, oid in files.items())
    scratch.run("update-index", "-z", "--index-info", stdin=entries.encode())
    return scratch.run("write-tree").decode().strip()


def diff_lines(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[Hunk]]:
    """Return the hunks of each pair of old and new lines. One git process compares them all."""
    if not pairs:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        for side, texts in zip(("old", "new"), zip(*pairs, strict=True), strict=True):
            Path(scratch, side).mkdir()
            for index, lines in enumerate(texts):
                Path(scratch, side, str(index)).write_bytes("".join(f"{line}\n" for line in lines).encode())
        output = run_git(["-C", scratch, *_DIFF, "old", "new"], without_configuration(Path(scratch)), statuses=(0, 1))
    _, *parts = _FILE.split(output.decode(errors="replace"))
    diffs = dict(zip(map(int, parts[::2]), parts[1::2], strict=True))
    return [_hunks(diffs.get(index, "")) for index in range(len(pairs))]


def _hunks(diff: str) -> list[Hunk]:
    return [Hunk(int(old), int(new), tuple(lines.split("\n")[:-1])) for old, new, lines in _HUNK.findall(diff)]
