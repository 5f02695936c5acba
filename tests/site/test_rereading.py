"""A page that needs rereading says so, with the source's diff of what it cites."""

import shutil

import pytest

from tests.support import EVICT, IDENTITY, commit, contents, git

LONG = "".join(f"value_{number} = {number}\n" for number in range(1, 301))
EDITED = "# <b>\n" + LONG.replace("= 20\n", "= '<b>'\n").replace("= 90\n", "= 0\n")
DEFINITIONS = "def a():\n    return 1\n" + LONG + "def b():\n    return 2\n"


@pytest.fixture
def acme(acme):
    acme.configure({"show_source": True})
    return acme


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
    assert acme.codes() == ["needs-rereading"] * 3
    shutil.rmtree(tmp_path / "shallow")
    shutil.copytree(acme.source, tmp_path / "shallow")
    assert changes(banner(acme, "rt-rte-evict")) == [("14", "+pass")]


def test_a_line_that_is_not_from_repin(acme):
    acme.write({"REREAD.yaml": f"RT-RTE-evict: {acme.pin}\nOBJ-9: {{SRC-9: {acme.pin}}}\n"})
    assert "are the same at both commits" in banner(acme, "rt-rte-evict").text


def move_pin(acme, files, listed=""):
    """Move the pin by hand, and list these records as last read at the old one, which is returned."""
    old = acme.pin
    acme.repin(files)
    acme.write({"REREAD.yaml": "".join(f"{name}: {old}\n" for name in listed.split())})
    return old


def words(element):
    return " ".join(element.text.split())


def test_a_pin_that_moved_back_links_to_a_comparison_that_is_not_empty(acme, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    later = commit(acme.source, {"README.md": "Rewritten.\n"})
    acme.write({"REREAD.yaml": f"EPI-CLM-fresh: {later}\n"})
    assert banner(acme, "epi-clm-fresh").a["href"] == f"{IDENTITY}/compare/{later}..{acme.pin}"


def test_a_banner_names_both_commits_and_the_record_that_is_the_cause(acme):
    old = move_pin(acme, {"src/store.py": "a\nb\nc\n"}, "RT-OBJ-entry EPI-CLM-fresh epistemic.md")
    claim, report = banner(acme, "epi-clm-fresh"), acme.page("records/acme/epistemic").select_one(".epi-reread")
    assert f"last read at {old[:7]}, and the pin is {acme.pin[:7]}" in words(claim)
    assert claim.select_one("a")["href"] == f"{IDENTITY}/compare/{old}...{acme.pin}"
    assert "It rests on RT-OBJ-entry" in words(claim) and "has changed" not in words(claim)
    assert "It rests on EPI-CLM-fresh" in words(report)
    links = [item.a["href"] for item in acme.page("records/acme").select("#epi-reread li")]
    assert sorted(links) == ["epi-clm-fresh/", "epistemic/", "rt-obj-entry/"]


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_changed_search_has_both_counts_and_text_only_where_it_may_be_shown(acme, is_shown):
    acme.configure({"show_source": is_shown})
    acme.write({"a.md": "## ABS-1\n\n- Searched: `retry` in `src/`: no hits\n\nSRC-1 `src/evict.py`.\n"})
    move_pin(acme, {"src/evict.py": EVICT.replace("import time", "retry(secret)")}, "ABS-1")
    text = words(banner(acme, "abs-1"))
    assert "had no hits at" in text and "has 1 hit at the pin" in text and "New: src/evict.py:1" in text
    assert "the same" not in text
    assert ("old line 1 removed; new line 1 added" in text) != is_shown
    assert any(b"retry(secret)" in data for data in contents(acme.root / "site").values()) == is_shown


def test_the_new_hit_is_told_from_the_old_ones_though_their_text_is_not_shown(acme):
    acme.configure({"show_source": False})
    acme.write({"a.md": "## ABS-1\n\n- Searched: `return` in `src/`: 2 hits\n"})
    move_pin(acme, {"src/evict.py": EVICT.replace("import time", "return 1")}, "ABS-1")
    assert [words(hit) for hit in banner(acme, "abs-1").select(".epi-hits li")] == ["New: src/evict.py:1"]


def test_stamped_evidence_is_shown_from_its_own_commit_and_never_as_verified(acme):
    acme.repin({"a.py": "one = 1\n", "b.py": "two = 1\n"})
    first = move_pin(acme, {"a.py": "one = 2\n", "b.py": "two = 2\n"})
    second = move_pin(acme, {"a.py": "one = 3\n", "b.py": "two = 3\n"})
    url = f"{IDENTITY}/blob/{second}/b.py#L1"
    quotation = f"> one = 1\n> --- `a.py` @ `{first}`"
    acme.write({"a.md": f"## OBJ-1\n\nSRC-1 `b.py:1` @ `{second}`, or [there]({url}).\n\n{quotation}\n"})
    assert [line for _, line in changes(banner(acme, "obj-1"))] == ["-one = 1", "+one = 3", "-two = 2", "+two = 3"]
    page = acme.page("records/acme/obj-1")
    assert page.select(".epi .epi-verified") == []
    assert page.select_one(".epi-path.epi-stale")["href"] == url
    assert [tag.text for tag in page.select(".epi-tag.epi-stale")] == ["not read at the pin"] * 2
    for shown in page.select_one(".epi-quote"), acme.page("records/acme/src-1").select_one(".epi-passage.epi-stale"):
        assert "one = 1" in shown.text and "has not been read at the pin" in shown.text
        assert shown.select_one(f"a[href='{IDENTITY}/blob/{first}/a.py#L1']")
    assert [(each["status"], each["stamp"]) for each in acme.model()["quotations"] if each["stamp"]] == [
        ("stale", first)
    ]
    facts = words(acme.page("records/acme").select_one(".epi-facts"))
    assert "2 of 3 quotations" in facts and "1 quotation and 2 anchors stale" in facts
    assert "1 quotation and 2 anchors stale" in acme.page("records").text
