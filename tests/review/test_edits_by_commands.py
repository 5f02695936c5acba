"""What `repin` and `rename` write is no change in `diff`."""

import pytest

from tests.review.support import C, O, R, changes, diff, risks
from tests.support import EVICT, IDENTITY, SOURCE, commit

CITING = """\
SRC-1 `src/store.py:1`, `src/store.py:3` @ `{short}`, `src/store.py` lines 2-3, `src/store.py:1,3`,
`src/evict.py::clear`, `./src/evict.py:4:1`; {blob}/src/store.py#L2-L3, <{blob}/src/evict.py#L4>,
[`src/store.py:2`]({blob}/src/store.py#L2), [src/evict.py:5]({blob}/src/evict.py#L5) and [a line][r].
It was read at {pin}.

[r]: {blob}/src/store.py#L3

Once, `src/evict.py` was longer.

> def evict(self, now):
> [...]
> del self.items[key]
> --- `src/evict.py:4-7`

> self.items.clear()
> --- `src/evict.py::clear`

## About SRC-1 `src/evict.py`
"""
ROUTE_FILE = """\
---
id: RTE-a
anchors: [src/evict.py, "src/store.py:2-3"]
evidence-limits: SRC-1 `src/store.py:2`
ledger:
  - function: retention
    evidence: "`src/evict.py:4-7`"
---
"""


@pytest.fixture
def citing(acme):
    acme.append("runtime.md", CITING.format(pin=acme.pin, short=acme.pin[:7], blob=f"{IDENTITY}/blob/{acme.pin}"))
    acme.edit("epistemic.md", "by the sweep.", "by the sweep (SRC-1 `src/evict.py:4-7`).")
    acme.edit("epistemic.md", "go in time", "go in time (SRC-1 `src/store.py:2`)")
    acme.write({"a.md": ROUTE_FILE})
    commit(acme.root)
    moves = {
        "src/store.py": "import os\n\n" + SOURCE["src/store.py"],
        "src/evict.py": None,
        "src/sweep.py": f"#\n{EVICT}",
    }
    commit(acme.source, moves)
    assert "citations corrected, 0 failing" in acme.run("repin", "acme").out
    return acme


def test_repin_is_no_change_though_it_leaves_prose_alone(citing):
    found = diff(citing, "HEAD")
    assert (changes(found), risks(found)) == ([], [])


def test_an_edit_beside_it_is_shown_alone(citing):
    citing.edit("runtime.md", "A value", "A key")
    shown = citing.run("diff", "HEAD").out
    assert (shown.count("[-"), "A [-value-] {+key+} with" in shown) == (1, True)


def test_rename_is_no_change_either_way(citing):
    for pairs in ([(R, "RTE-1"), (C, "CLM-1"), (O, "OBJ-1"), ("RTE-a", "RTE-b")], [("RTE-1", R), ("CLM-1", C)]):
        commit(citing.root)
        assert [citing.run("rename", "acme", *pair).status for pair in pairs] == [0] * len(pairs)
        found = diff(citing, "HEAD")
        assert [(each["from"], each["to"]) for each in found["analyses"][0]["renamed"]] == sorted(pairs)
        assert (changes(found), risks(found), found["new_findings"]) == ([], [], [])
