"""A page that needs rereading says so, with the source's diff of what it cites."""

import shutil

import pytest

from tests.support import EVICT, IDENTITY, commit, git

LONG = "".join(f"value_{number} = {number}\n" for number in range(1, 301))
EDITED = "# <b>\n" + LONG.replace("= 20\n", "= '<b>'\n").replace("= 90\n", "= 0\n")
DEFINITIONS = "def a():\n    return 1\n" + LONG + "def b():\n    return 2\n"


def banner(acme, page):
    acme.build()
    return acme.page(f"records/acme/{page}").select_one(".epi-reread")


def changes(section):
    return [(line["data-line"], line.text) for line in section.select("del, ins")]


def repinned(acme, evidence, before, after):
    acme.repin(before)
    acme.write({"a.md": f"## OBJ-1 — A\n\n{evidence}\n"})
    commit(acme.source, after)
    assert acme.run("repin", "acme").status == 1
    return banner(acme, "obj-1")


@pytest.mark.parametrize(
    ("evidence", "more"),
    [
        ("SRC-1 `a.py:19-20`.", []),
        ("> value_20 = 20\n> --- `a.py`", []),
        ("SRC-1 `a.py:20`, `a.py:200`, `README.md`, `src/`.", []),
        ("SRC-1 `a.py`.", [("1", "+# <b>"), ("90", "-value_90 = 90"), ("91", "+value_90 = 0")]),
    ],
)
def test_only_the_changes_to_what_it_cites_are_shown(acme, evidence, more):
    section = repinned(acme, evidence, {"a.py": LONG}, {"a.py": EDITED})
    assert f"Needs rereading. It was last read at {acme.pin[:7]}" in section.text
    assert sorted(changes(section)) == sorted([("20", "-value_20 = 20"), ("21", "+value_20 = '<b>'"), *more])
    assert acme.page("records/acme/rt-rte-evict").select_one(".epi-reread") is None


def test_a_definition_is_followed(acme):
    section = repinned(
        acme, "SRC-1 `a.py::b`.", {"a.py": DEFINITIONS}, {"a.py": DEFINITIONS.replace("return", "yield")}
    )
    assert changes(section) == [("304", "-    return 2"), ("304", "+    yield 2")]


@pytest.mark.parametrize("evidence", ["SRC-1 `a.py`.", "SRC-1 `a.py:20`."])
def test_a_renamed_file_is_compared_with_its_old_self(acme, evidence):
    section = repinned(acme, evidence, {"a.py": LONG}, {"a.py": None, "b.py": EDITED})
    assert section.summary.text == "a.py → b.py was edited" and ("20", "-value_20 = 20") in changes(section)


@pytest.mark.parametrize(
    ("evidence", "after", "words", "lines"),
    [
        ("SRC-1 `a.py`.", None, "And 100 more lines", 200),
        ("SRC-1 `a.py:150`.", None, "a.py was deleted", 7),
        ("SRC-1 `a.py`.", b"\0", "is not text", 0),
    ],
)
def test_a_file_that_is_gone_or_no_text(acme, evidence, after, words, lines):
    section = repinned(acme, evidence, {"a.py": LONG}, {"a.py": after})
    assert words in section.text and len(changes(section)) == lines


def test_a_report_has_the_diff_of_its_evidence_outside_records(acme):
    acme.append("index.md", "SRC-1 `src/evict.py`.\n")
    acme.write({"notes.md": "SRC-1 `src/evict.py`.\n"})
    commit(acme.source, {"src/evict.py": EVICT + "pass"})
    acme.run("repin", "acme")
    assert changes(banner(acme, "notes")) == changes(banner(acme, "")) == [("14", "+pass")]
    acme.write({"REREAD.yaml": "# All read.\n"})
    assert banner(acme, "notes") is None and acme.findings() == []


def test_an_old_commit_that_is_lacking_is_shown_once_it_is_there(acme, tmp_path):
    commit(acme.source, {"src/evict.py": EVICT + "pass"})
    acme.run("repin", "acme")
    git(tmp_path, "clone", "-q", "--depth=1", acme.source.as_uri(), "shallow")
    acme.configure({"mirrors": {IDENTITY: str(tmp_path / "shallow")}})
    assert "The changes cannot be shown" in banner(acme, "rt-rte-evict").text
    assert acme.codes() == ["needs-rereading"]
    shutil.rmtree(tmp_path / "shallow")
    shutil.copytree(acme.source, tmp_path / "shallow")
    assert changes(banner(acme, "rt-rte-evict")) == [("14", "+pass")]


def test_a_line_that_is_not_from_repin(acme):
    acme.write({"REREAD.yaml": f"RT-RTE-evict: {acme.pin}\nOBJ-9: {{SRC-9: {acme.pin}}}\n"})
    assert "are the same at both commits" in banner(acme, "rt-rte-evict").text
