"""Git's own diff of texts that are in memory."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mkdocs_epireport.git.process import run_git
from mkdocs_epireport.git.scratch import without_configuration
from mkdocs_epireport.model.source_changes import Hunk

_DIFF = ("diff", "--no-index", "--no-renames", "--text", "--diff-algorithm=histogram", "-U3")
_FILE = re.compile(r"^diff --git a/old/(\d+) .*\n", re.MULTILINE)
_HUNK = re.compile(r"^@@ -(\d+)\S* \+(\d+)\S* @@.*\n((?:[-+ ].*\n)*+)", re.MULTILINE)


def diff_lines(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[Hunk]]:
    """The hunks of each pair of old and new lines, from one process."""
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
    return [
        [Hunk(int(old), int(new), tuple(lines.split("\n")[:-1])) for old, new, lines in _HUNK.findall(diffs.get(i, ""))]
        for i in range(len(pairs))
    ]
