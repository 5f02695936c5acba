"""The source moves on, and each piece of evidence has a fate."""

import pytest

from tests.support import EVICT, SOURCE, commit, contents, git

STORE = SOURCE["src/store.py"]
PASSAGE = "        if entry.expired(now):\n            del self.items[key]\n"


def drift(acme, *arguments):
    run = acme.run("drift", *arguments, "--format", "json")
    return run.status, run.json["analyses"][0]


@pytest.mark.parametrize(
    ("files", "cited", "state"),
    [
        ({"other.py": "x"}, "", "unchanged"),
        ({"src/evict.py": EVICT + "more = 1\n"}, "", "unchanged"),
        ({"src/evict.py": EVICT.replace("    ", "\t").replace("\n", "\r\n")}, ":6-7", "unchanged"),
        ({"src/evict.py": "# New.\n" + EVICT}, "", "moved"),
        ({"src/evict.py": "# New.\n" * 9 + EVICT}, ":6-7", "moved"),
        ({"src/evict.py": PASSAGE + EVICT}, ":6-7", "moved"),
        ({"src/evict.py": EVICT.replace(PASSAGE, "") + PASSAGE}, ":6-7", "changed"),
        ({"src/evict.py": None, "lib/sweep.py": EVICT}, "", "moved"),
        ({"src/evict.py": None, "lib/sweep.py": EVICT + "more = 1\n"}, ":6-7", "moved"),
        ({"src/evict.py": EVICT.replace("expired(now)", "expired(clock())")}, "", "changed"),
        ({"src/evict.py": EVICT + PASSAGE}, "", "changed"),
        ({"src/evict.py": EVICT.replace(PASSAGE, "")}, "", "gone"),
        ({"src/evict.py": EVICT[: EVICT.index("def clear")]}, ":1-12", "moved"),
        ({"src/evict.py": EVICT.replace(PASSAGE, "") + "# Was:" + PASSAGE}, ":6-7", "gone"),
        ({"src/evict.py": None, "src/evict.pyx": EVICT + "more = 1\n"}, "", "moved"),
        ({"src/evict.py": None, "notes.txt": EVICT + "more = 1\n"}, "", "gone"),
        ({"src/evict.py": None, "lib/unlike.py": "other\n"}, "", "gone"),
        ({"src/evict.py": "version https://git-lfs.github.com/spec/v1\n"}, "", "unverified"),
    ],
)
def test_a_quotation(acme, files, cited, state):
    acme.edit("runtime.md", "--- `src/evict.py", f"--- `src/evict.py{cited}")
    tip, records = commit(acme.source, files), contents(acme.folder)
    status, found = drift(acme)
    is_broken = state in ("changed", "gone")
    assert (found["from"], found["to"], [each["state"] for each in found["quotations"]]) == (
        acme.pin,
        tip,
        ["unchanged", state],
    )
    assert (found["affected_records"], found["affected_claims"]) == (
        (["RT-RTE-evict"], ["EPI-CLM-fresh"]) if is_broken else ([], [])
    )
    assert (status, contents(acme.folder)) == (is_broken or state == "unverified", records)


@pytest.mark.parametrize(
    "header", ["# Licensed as follows, in many words.\n" * 20, '"""\n' + "Licensed as follows.\n" * 30 + '"""\n']
)
@pytest.mark.parametrize(
    ("path", "body", "state"),
    [
        ("src/other.py", "unrelated = 1\n", "gone"),
        ("src/other.py", "", "gone"),
        ("lib/sweep.pyx", EVICT + "1\n", "moved"),
    ],
)
def test_a_licence_header_makes_no_rename(acme, header, path, body, state):
    acme.repin({"src/evict.py": header + EVICT})
    commit(acme.source, {"src/evict.py": None, path: header + body})
    assert drift(acme)[1]["anchors"][0]["state"] == state


def test_a_partial_clone_follows_a_file_that_is_unchanged(acme, tmp_path):
    acme.append("runtime.md", "SRC-1 `notes.txt`")
    acme.repin({"notes.txt": "Notes.\n"})
    git(acme.source, "config", "uploadpack.allowFilter", "true")
    commit(acme.source, {"notes.txt": None, "later.txt": "Notes.\n"})
    git(tmp_path, "clone", "-q", "--bare", "--filter=blob:none", acme.source.as_uri(), "partial")
    git(tmp_path / "partial", "show", *(f"HEAD:{path}" for path in SOURCE))
    acme.configure({"mirrors": dict.fromkeys(acme.options["mirrors"], "../partial")})
    assert drift(acme)[1]["anchors"][-1]["now"]["path"] == "later.txt"


@pytest.mark.parametrize("cited", ["", ":2"])
@pytest.mark.parametrize(
    ("line", "state"),
    [("TTL = 6000", "changed"), ("# TTL = 60  # seconds", "changed"), ("\tTTL  = 60 #seconds", "unchanged")],
)
def test_a_quotation_is_changed_when_the_lines_that_it_lay_on_are(acme, cited, line, state):
    acme.repin({"config.py": "A = 1\nTTL = 60  # seconds\n"})
    acme.append("runtime.md", f"> TTL = 60\n> --- `config.py{cited}`")
    commit(acme.source, {"config.py": f"A = 2\n{line}\n"})
    quotation = drift(acme)[1]["quotations"][2]
    assert (quotation["state"], quotation["passage"]) == (state, line if state == "changed" else None)


def test_a_pin_that_does_not_move_is_not_said_to(acme):
    assert ("Pins of" in acme.run("drift").out, "stays at" in acme.run("drift").out) == (False, True)
    commit(acme.source)
    assert "Pins of acme" in acme.run("drift").out


def test_a_pin_on_no_branch_or_tag_is_pointed_out(acme):
    acme.repin()
    git(acme.source, "commit", "-q", "--amend", "--allow-empty", "-m", "Squashed")
    run = acme.run("drift")
    assert (run.status, "on no branch or tag" in run.out) == (0, True)
    git(acme.source, "tag", "kept", acme.pin)
    assert not drift(acme)[1]["sources"][0]["on_no_branch"]


def test_a_twin_of_an_edited_passage_is_not_that_passage(acme):
    acme.append("runtime.md", "> return None\n> --- `src/evict.py:8`")
    commit(acme.source, {"src/evict.py": EVICT.replace("return None", "return 0", 1)})
    assert drift(acme)[1]["quotations"][2]["state"] == "changed"


@pytest.mark.parametrize(
    ("files", "whole", "ranged", "edited"),
    [
        ({"src/store.py": "# New.\n" + STORE}, "unchanged", "moved", ["src/store.py"]),
        ({"src/store.py": STORE.replace("= value", "= copy(value)")}, "unchanged", "changed", ["src/store.py"]),
        ({"src/store.py": STORE.replace("= value", "= value + 1")}, "unchanged", "changed", ["src/store.py"]),
        ({"src/store.py": None, "store.py": STORE}, "moved", "moved", []),
        ({"src/store.py": None}, "gone", "gone", []),
    ],
)
def test_an_anchor(acme, files, whole, ranged, edited):
    acme.append("runtime.md", "SRC-1 `src/store.py`, `src/`")
    commit(acme.source, files)
    status, found = drift(acme)
    assert ([each["state"] for each in found["anchors"][-3:]], found["edited_files"]) == (
        [ranged, whole, "unchanged"],
        edited,
    )
    assert (status, found["affected_claims"]) == ((0, []) if ranged == "moved" else (1, ["EPI-CLM-fresh"]))


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_passage_is_shown_as_it_now_stands(acme, form):
    acme.configure({"show_source": form == "markdown"})
    commit(acme.source, {"src/evict.py": "# New.\n" + EVICT.replace("expired(now)", "expired(clock())")})
    shown = acme.run("drift", "acme", "--format", form).out
    assert all(
        words in shown for words in ("entry.expired(clock()):", "src/evict.py:7-8", "EPI-CLM-fresh", "worth rereading")
    )


def test_markdown_has_no_source_text_that_may_not_be_shown(acme):
    acme.append("runtime.md", "- Searched: `expired` in `src/`: 1 hit\n")
    commit(acme.source, {"src/evict.py": EVICT.replace("expired(now)", "expired(secret)") + "expired = secret\n"})
    shown = acme.run("drift", "acme", "--format", "markdown").out
    assert "src/evict.py:6-7" in shown and "src/evict.py:14" in shown and "secret" not in shown


@pytest.mark.parametrize(("form", "is_named"), [("text", True), ("markdown", False)])
def test_the_closest_heading_is_named_where_the_source_may_be_shown(acme, form, is_named):
    acme.repin({"guide.md": "# Guide\n\n## Eviction\n\nText.\n"})
    acme.append("runtime.md", "\nSRC-1 `guide.md#eviction`.\n")
    commit(acme.source, {"guide.md": "# Guide\n\n## Evictions\n\nText.\n"})
    shown = acme.run("drift", "acme", "--format", form).out
    assert ("no heading eviction" in shown, "evictions" in shown) == (True, is_named)


def test_the_default_branch_and_an_older_commit(acme):
    first = acme.pin
    acme.repin({"src/evict.py": "# New.\n" + EVICT})
    git(acme.source, "switch", "-qc", "feature")
    commit(acme.source, {"README.md": None})
    assert drift(acme)[1]["to"] == acme.pin
    status, found = drift(acme, "records/acme", "--to", f"{acme.pin}~1")
    assert (status, found["to"], found["quotations"][1]["state"]) == (0, first, "moved")


def test_a_clone_follows_its_remotes_default_branch(acme, tmp_path):
    git(tmp_path, "clone", "-q", acme.source, "clone")
    tip = commit(acme.source)
    git(tmp_path / "clone", "fetch", "-q")
    acme.configure({"mirrors": dict.fromkeys(acme.options["mirrors"], "../clone")})
    assert drift(acme)[1]["to"] == tip


def test_what_was_not_verified_at_the_pin_is_unverified(acme):
    acme.edit("runtime.md", "(now)", "(then)")
    status, found = drift(acme)
    assert (status, found["quotations"][1]["state"]) == (1, "unverified")
    acme.configure({"mirrors": {}})
    status, found = drift(acme)
    assert (status, found["to"], {each["state"] for each in found["anchors"]}) == (1, None, {"unverified"})


def test_the_new_place_of_several_ranges_verifies(acme):
    acme.append("runtime.md", "> import time\n> def evict(self, now):\n> --- `src/evict.py:1,4`")
    files = {"src/evict.py": EVICT.replace("time\n\n", "time\n\nimport os\n")}
    commit(acme.source, files)
    assert drift(acme)[1]["quotations"][2]["now"]["ranges"] == [[1, 1], [5, 5]]
    acme.repin()
    acme.edit("runtime.md", ":1,4", ":1,5")
    assert acme.findings() == []


@pytest.mark.parametrize(
    ("files", "places"),
    [
        ({"pkg/__init__.py": "", "pkg/a.py": "a\n", "pkg/run": "new\n"}, ["pkg", "pkg/__init__.py", "pkg/run"]),
        ({"docs/.gitkeep": "", "lib/run/inner.py": "b\n"}, ["lib/", None, None]),
        ({"pkg/__init__.py": ""}, [None, None, None]),
    ],
)
def test_folders_and_empty_files(acme, files, places):
    acme.repin({"lib/__init__.py": "", "lib/a.py": "a\n", "lib/run": "run\n"})
    acme.append("runtime.md", "SRC-1 `lib/`, `lib/__init__.py`, `lib/run`")
    git(acme.source, "rm", "-rq", "lib")
    commit(acme.source, files)
    assert [each["now"] and each["now"]["path"] for each in drift(acme)[1]["anchors"][-3:]] == places


@pytest.mark.parametrize(
    "text",
    [b"\xff", "---\nanchors: [gone.py\n---\n", "| Claim ID | Evidence |\n|---|---|\n| a | b | `gone.py` |\n"],
)
def test_a_report_that_is_not_read_in_full_fails(acme, text):
    acme.write({"runtime.md": text})
    run = acme.run("drift")
    assert (run.status, "runtime.md cannot be read" in run.out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--to", "nope"], "no revision 'nope'"), (["acne"], "there is acme"), (["--source", "SRC-9"], "no source")],
)
def test_bad_arguments(acme, arguments, words):
    run = acme.run("drift", *arguments)
    assert (run.status, words in run.err) == (2, True)
