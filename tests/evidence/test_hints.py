"""A hint offers a line or a path only if it is close."""

import pytest

from mkdocs_epireport.evidence.matching import SourceText
from tests.support import EVICT


@pytest.mark.parametrize(
    ("quoted", "line"),
    [
        ("if entry.expired(then):", 6),
        ("entry.expird", 6),
        ("def evict(self, now): for key, item in list(self.items.items()):", 5),
        ("for key, entry in list(self.items.items()):\npass", 6),
        ("return cached_copy_of(request)", None),
        ("Every entry is encrypted before it is stored", None),
        ("import time\nraise NotImplementedError('no clock is available')", None),
    ],
)
def test_the_closest_line(quoted, line):
    assert SourceText(EVICT.encode()).closest(quoted) == line


def test_the_closest_path(acme):
    meant = {"src/stores.py": "src/store.py", "src/evict.ts": "src/evict.py", "src/auth.py": None, "src/core.py": None}
    acme.append("runtime.md", "".join(f"SRC-1 `{path}`\n\n" for path in meant))
    offered = [finding["hint"].partition("closest is ")[2] or None for finding in acme.findings()]
    assert offered == list(meant.values())
