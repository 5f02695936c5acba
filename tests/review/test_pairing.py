"""A renamed record, and a moved pin, show only what really changed."""

import pytest

from tests.review.support import C, O, R, changes, diff, gist, rename, replace_all, risks
from tests.support import CLAIM_FILE, EVICT, FIELDS, IDENTITY, OBJECT, SOURCE, append, commit, edit, put, steps

NEW = {C: "CLM-1", O: "OBJ-1", R: "RTE-1"}
RENAME_ALL = steps(
    *(rename(old, new) for old, new in NEW.items()),
    lambda repo: (repo.folder / CLAIM_FILE).rename(repo.folder / "claims/CLM-1.md"),
)


def test_renamed_records_are_paired_and_their_uses_are_no_change(acme):
    acme.add_analysis("other")
    acme.append("../other/runtime.md", "As [it](../acme/runtime.md#obj-far) and [OBJ-far](../acme/runtime.md#obj-far).")
    acme.append(
        "runtime.md",
        f"Part of: {R}\n\n[a](gone.md)\n\n#### On {R}\nSee [above](#on-rt-rte-evict).\n\n#### OBJ-far\nFar off.",
    )
    commit(acme.root)
    replace_all(acme.folder, NEW | {old.lower(): new.lower() for old, new in NEW.items()})
    (acme.folder / CLAIM_FILE).rename(acme.folder / "claims/CLM-1.md")
    rename("OBJ-far", "OBJ-near")(acme)
    found = diff(acme, "HEAD")
    [analysis], ids = found["analyses"], NEW | {"OBJ-far": "OBJ-near"}
    assert {each["from"]: each["to"] for each in analysis["renamed"]} == ids
    assert gist(analysis) == {"added": sorted(ids.values()), "removed": sorted(ids)}
    assert (changes(found), found["risks"], found["new_findings"], found["fixed_findings"]) == ([], [], [], [])


def test_a_change_among_renames_is_shown(repo):
    steps(RENAME_ALL, edit("runtime.md", "nothing.", "the key."))(repo)
    found = diff(repo)
    assert (changes(found), found["analyses"][0]["affected_claims"]) == ([("RTE-1", "field")], ["CLM-1"])
    shown = repo.run("diff", "main").out
    assert (f"{R} → RTE-1 Eviction by age" in shown, "Added records" in shown) == (True, False)
    assert "1 record changed, 3 records renamed, 1 claim affected" in shown


TWIN = "## OBJ-{}\nLabel: {}\n\nIt holds the keys in order. SRC-1 `src/store.py`.\n\n"


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        (TWIN.format("a", "Index"), TWIN.format("x", "Table of keys"), {"OBJ-a": "OBJ-x"}),
        (TWIN.format("a", "Index"), "## OBJ-x\nFormerly: OBJ-a\n\nAll new.", {"OBJ-a": "OBJ-x"}),
        (TWIN.format("a", "Index"), "## CMP-x\nFormerly: OBJ-a\n\n" + TWIN.format("y", "Index"), {"OBJ-a": "CMP-x"}),
        (TWIN.format("a", "One") + TWIN.format("b", "Two"), TWIN.format("x", "Two") + TWIN.format("y", "Uno"), {"OBJ-a": "OBJ-y", "OBJ-b": "OBJ-x"}),
        (TWIN.format("a", "Index"), TWIN.format("x", "Index").replace("OBJ", "CMP"), {}),
        (TWIN.format("a", "Index"), TWIN.format("x", "Index") + TWIN.format("y", "Index"), {}),
        (TWIN.format("a", "Index") + TWIN.format("b", "Index"), TWIN.format("x", "Index"), {}),
        (f"## RTE-a\nLabel: Put\n\nIt stores. SRC-1 `src/store.py`\n\n{FIELDS}", f"## RTE-x\nLabel: Get\n\nIt reads. SRC-1 `src/store.py`\n\n{FIELDS}", {}),
        ("## OBJ-a", "## OBJ-x", {}),
    ],
    ids=["relabelled", "formerly", "formerly first", "twins", "kind", "two heirs", "two forebears", "same fields", "empty"],
)  # fmt: skip
def test_only_a_clear_best_match_is_paired(acme, old, new, pairs):
    commit(acme.root, {"records/acme/more.md": old})
    acme.write({"more.md": new})
    assert {each["from"]: each["to"] for each in diff(acme, "HEAD")["analyses"][0]["renamed"]} == pairs


def test_formerly_is_no_change(repo):
    steps(RENAME_ALL, edit("claims/CLM-1.md", "label", f"formerly: [{C}]\nlabel"))(repo)
    repo.edit("runtime.md", "by age\n", f"by age\nFormerly: {R}\n")
    assert changes(diff(repo)) == []


def test_added_and_removed_records_say_what_they_are(repo):
    added = "## CMP-clock\nLabel: Clock\n\nIt ticks.\n\n- operation conclusion status: observed\n\n> import time\n> --- `src/evict.py`\n"
    steps(edit("runtime.md", OBJECT, ""), put({"clock.md": added}))(repo)
    shown = repo.run("diff", "main").out
    assert (
        f"  {O} Cache entry\n    text: A value with its age. SRC-1 src/store.py:2-3.\n    anchors: src/store.py:2-3\n"
        in shown
    )
    assert (
        "  CMP-clock Clock\n    status: observed (operation)\n    text: It ticks.\n    quotation (src/evict.py): import time\n"
        in shown
    )
    [record] = diff(repo)["analyses"][0]["added_records"]
    assert (record["status"], record["opening"], len(record["evidence"])) == ({"operation": "observed"}, "It ticks.", 1)


@pytest.fixture
def repinned(acme):
    """The source gains two lines in one file and renames another, and the records follow by hand."""
    old = acme.pin
    citing = (
        f"SRC-1 `src/store.py:1`, `src/store.py:3` @ `{old[:7]}`; {IDENTITY}/blob/{old}/src/store.py#L2-L3\n\n"
        f"> self.items[key] = value\n> --- `src/store.py:3` @ `{old}`\n\n"
        "| Object ID | Evidence |\n|---|---|\n| RT-OBJ-entry | `src/store.py:2-3` |\n"
    )
    steps(append("runtime.md", citing), edit("index.md", "system", f"reviewed-boundary: {old}\nsystem"))(acme)
    commit(acme.root)
    files = {"src/store.py": "import os\n\n" + SOURCE["src/store.py"], "src/evict.py": None, "src/sweep.py": EVICT}
    acme.pin = commit(acme.source, files)
    lines = {":3`": ":5`", ":1`": ":3`", ":2-3": ":4-5", "L2-L3": "L4-L5"}
    replace_all(acme.folder, {old: acme.pin, old[:7]: acme.pin[:7], "evict.py": "sweep.py", **lines})
    assert acme.codes() == []
    return acme


def test_the_mechanical_edits_of_a_moved_pin_are_no_change(repinned):
    found = diff(repinned, "HEAD")
    assert (changes(found), risks(found), gist(found["analyses"][0])) == ([], [], {})
    [drift] = found["analyses"][0]["drift"]
    assert {each["state"] for each in drift["quotations"] + drift["anchors"]} == {"unchanged", "moved"}
    assert "moved: quotation of src/evict.py, now src/sweep.py" in repinned.run("diff", "HEAD").out


def test_an_edit_among_them_is_shown(repinned):
    repinned.edit("runtime.md", "its age. SRC-1 `src/store.py:4-5`", "its birthday. SRC-1 `src/store.py:4-5`")
    repinned.edit("runtime.md", "`src/store.py:3`,", "`src/store.py:1-2`,")
    [record] = diff(repinned, "HEAD")["analyses"][0]["changed"]
    assert [change["kind"] for change in record["changes"]] == ["text", "anchor"]
    assert "with its [-age.-] {+birthday.+} SRC-1 src/store.py:4-5." in repinned.run("diff", "HEAD").out


def test_a_range_that_was_not_corrected_is_no_change_either(repo):
    repo.repin({"src/store.py": "import os\n\n" + SOURCE["src/store.py"]})
    assert changes(diff(repo)) == []
