"""`REREAD.yaml` as people and tools leave it."""

import pytest

from tests.support import EVICT, commit

FILE = "REREAD.yaml"


@pytest.mark.parametrize("text", ["null\n", "...\n", "null\n...\n", "# Done.\n---\n...\n", "--- {}\n", "\ufeff~\r\n"])
def test_a_file_with_no_entry_is_empty_and_can_be_added_to(acme, text):
    acme.write({FILE: text})
    assert acme.codes() == []
    commit(acme.source, {"src/evict.py": EVICT + "pass\n"})
    assert acme.run("repin", "acme").status == 1
    assert set(acme.codes()) == {"needs-rereading"}


@pytest.mark.parametrize("bad", ["words", "OBJ-1: 'open", "OBJ-1: [a", "- item", "OBJ-1: 12ab", "a: b: c", "OBJ-1: *x"])
def test_one_bad_line_leaves_the_others(acme, bad):
    acme.write({FILE: f"RT-RTE-evict: {acme.pin}\n{bad}\nRT-OBJ-entry:\n  SRC-1: {acme.pin}\n"})
    found = [(each["line"], each["code"]) for each in acme.findings()]
    assert found == [(1, "needs-rereading"), (2, "bad-front-matter"), (3, "needs-rereading")]


@pytest.mark.parametrize("gone", ["OBJ-gone: PIN  # why\r\n", "gone.md:\r\n  SRC-1: PIN\r\n"])
def test_the_line_of_a_deleted_record_is_reported_and_removed(acme, gone):
    kept = f"# Mine.\r\nRT-RTE-evict: {acme.pin}\r\n"
    acme.write({FILE: gone.replace("PIN", acme.pin) + kept})
    assert [(each["code"], each["fixable"]) for each in acme.findings()] == [
        ("unknown-id", True),
        ("needs-rereading", False),
    ]
    acme.run("check", "--fix")
    assert (acme.folder / FILE).read_bytes().decode() == kept


def test_the_line_of_a_renamed_record_stays_under_its_new_id(acme):
    acme.write({"a.md": "---\nid: OBJ-new\nformerly: OBJ-old\n---\n", FILE: f"OBJ-old: {acme.pin}\n"})
    acme.run("check", "--fix")
    assert (acme.folder / FILE).read_text() == f"OBJ-new: {acme.pin}\n"


@pytest.mark.parametrize("name", ["OBJ-1", "a.md"])
def test_a_record_that_cannot_be_read_is_not_taken_for_deleted(acme, name):
    acme.write({"a.md": b"## OBJ-1\n\xff\n", FILE: f"{name}: {acme.pin}\n"})
    assert sorted(acme.codes()) == ["needs-rereading", "unreadable-file"]
