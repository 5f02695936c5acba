"""`show` and `list`."""

import csv
import io
import re

import pytest

from tests.api.test_api import SEARCH
from tests.recipes import manual, shell
from tests.support import CLAIM, CLAIM_FILE, epireport, write

CLM, RTE, OBJ = "EPI-CLM-fresh", "RT-RTE-evict", "RT-OBJ-entry"


def listed(acme, *arguments):
    return [record["id"] for record in acme.run("list", *arguments, "--format", "json").json["records"]]


def test_show_prints_all_about_a_record(acme):
    acme.edit("runtime.md", "\n#### RT-OBJ", f"\n{SEARCH.replace('no hits', '2 hits')}\n#### RT-OBJ")
    run = acme.run("show", "acme", RTE)
    assert (run.status, run.out.split("\n")[:3]) == (
        0,
        [f"{RTE}  Eviction by age", "Route of acme (records/acme/runtime.md:5)", "Status, implementation: wired"],
    )
    for line in (
        "Later read-back: the entry is absent.",
        f"{RTE}: retention, implemented (records/acme/epistemic.md:20)",
        "  Mismatch: Runs on a timer",
        "verified: SRC-1 src/evict.py:6-7 (records/acme/runtime.md:19)",
        "  >             del self.items[key]",
        "mismatch: SRC-1 'retry(' in src/: 2 hits stated, 0 found (records/acme/runtime.md:23)",
        f"acts-on: {OBJ}  Cache entry (records/acme/epistemic.md:20)",
        f"assessed-against: {CLM}  Never stale (records/acme/epistemic.md:20)",
    ):
        assert f"\n  {line}\n" in run.out
    assert "error[search-mismatch]" in run.out
    assert "Conclusion: Old entries go in time" in acme.run("show", "acme", CLM).out


def test_show_has_the_links_from_outside_the_analysis(acme):
    for name in ("other", "acme/inner", "unrelated"):
        acme.add_analysis(name)
    acme.append("../other/runtime.md", "Like [that](../%61cme/runtime.md#rt-rte-evict).")
    acme.append(f"inner/{CLAIM_FILE}", "See [it](../../runtime.md#rt-rte-evict).")
    write(acme.root, {"docs/index.md": "[a](records/acme/rt-rte-evict.md) [b](records/other/rt-rte-evict.md)"})
    backlinks = acme.run("show", "acme", RTE, "--format", "json").json["backlinks"]
    assert [(link["analysis"], link["from"]) for link in backlinks if link["analysis"] != "acme"] == [
        ("acme/inner", CLM),
        ("other", OBJ),
        (None, "docs/index.md"),
    ]
    assert f"mentions: {OBJ} of other (records/other/runtime.md:" in acme.run("show", "acme", RTE).out


@pytest.mark.parametrize(("written", "shown"), [("rt-rte-evict", RTE), ("CLM-1", CLM), ("SRC-1", "SRC-1")])
def test_show_takes_every_name_of_a_record(acme, written, shown):
    acme.edit(CLAIM_FILE, "label:", "formerly: [CLM-1]\nlabel:")
    assert acme.run("show", "acme", written, "--format", "json").json["id"] == shown
    assert acme.run("show", "acme", written).out.startswith(shown)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["show", "acme", "RT-RTE-evic"], f"did you mean {RTE}?"),
        (["show", "acme", "ABS-9"], "'epireport list acme'"),
        (["show", "acme", CLM], "cannot be read"),
        (["show", "acne", RTE], "there is acme"),
        (["list", "acne"], "there is acme"),
        (["list", "--kind", "RT"], "CLM, RTE"),
        (["list", "--status", "wierd"], "did you mean 'wired'?"),
    ],
)
def test_a_mistyped_question_is_no_empty_answer(acme, arguments, words):
    acme.edit(CLAIM_FILE, "Never stale", "Never: stale")
    run = acme.run(*arguments)
    assert (run.status, run.out, words in run.err) == (2, "", True), run.err


def test_list_says_when_it_may_be_short(acme):
    acme.edit(CLAIM_FILE, "Never stale", "Never: stale")
    run = acme.run("list", "--kind", "CLM")
    assert (run.status, run.out) == (0, "")
    assert f"{CLAIM_FILE} cannot be read in full" in run.err
    acme.write({"index.md": None})
    assert "there is no analysis" in acme.run("list").err


def test_the_filters(acme):
    acme.append("runtime.md", SEARCH.replace("src/", "README.md"))
    answers = {
        "": [CLM, RTE, OBJ],
        "--kind RTE": [RTE],
        "--kind route --kind clm": [CLM, RTE],
        "--status claimed": [CLM],
        "--status implemented": [RTE],
        "--status observed": [],
        "--mismatch": [CLM, RTE],
        "--mismatch --kind CLM": [CLM],
        "--cites src/evict.py": [RTE],
        "--cites .\\src\\store.py": [OBJ],
        "--cites src/": [RTE, OBJ],
        "--cites src/evict": [],
        "--cites README.md": [CLM, OBJ],
    }
    assert {question: listed(acme, *question.split()) for question in answers} == answers
    acme.edit("epistemic.md", "Runs on a timer", "No.")
    assert listed(acme, "--mismatch") == [CLM]


def test_list_covers_all_analyses_or_those_named(acme):
    acme.add_analysis("other")
    assert epireport(acme.folder, "list", "--kind", "RTE").out.splitlines() == [
        f"acme   {RTE}  wired  Eviction by age",
        f"other  {RTE}  wired  Eviction by age",
    ]
    record = {"analysis": "other", "id": CLM, "kind": "CLM", "label": "Never stale", "status": {"doctrine": "claimed"}}
    record |= {
        "mismatches": ["A read between sweeps", "Runs on a timer"],
        "file": f"records/other/{CLAIM_FILE}",
        "line": 2,
    }
    run = acme.run("list", "other", "records/other", "--kind", "CLM", "--format", "json")
    assert run.json == {"version": 1, "records": [record]}


def test_a_cell_is_never_a_formula(acme):
    labels = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", 'a, "b"']
    for number, label in enumerate(labels):
        acme.write({f"{number}.md": CLAIM.replace("fresh", f"n{number}").replace("Never stale", f"'{label}'")})
    acme.folder.rename(acme.folder.with_name("=cmd"))
    rows = list(csv.DictReader(io.StringIO(acme.run("list", "--format", "csv").out)))
    assert [row["label"] for row in rows[:6]] == [*(f"'{label}" for label in labels[:5]), labels[5]]
    assert (rows[0]["analysis"], rows[0]["status"]) == ("'=cmd", "doctrine: claimed")


def test_a_terminal_obeys_nothing_in_a_record(acme):
    acme.edit(CLAIM_FILE, "Never stale", '"Never \\e[2J ##[error] stale"\nnote: {a: [b, "\\e[2J"]}')
    for arguments in (["show", "acme", CLM], ["show", "acme", RTE], ["list"], ["list", "--format", "csv"]):
        out = acme.run(*arguments).out
        assert ("Never" in out, "\x1b" in out, "##[" in out) == (True, False, False)


def test_the_manuals_questions(acme):
    done = shell(re.search(r"(?s)## Asking questions\s+```sh\n(.*?)```", manual("commands.md"))[1], acme.root)
    assert (done.returncode, done.stdout.split("\n")[0]) == (0, f"acme  {RTE}  wired  Eviction by age")


def test_a_former_id_is_neither_handed_out_nor_guessed(acme):
    acme.edit("runtime.md", "Label: Cache entry\n", "Label: Cache entry\nFormerly: RT-OBJ-old\n")
    assert "RT-OBJ-entry" in acme.run("show", "acme", "rt-obj-old").out
    acme.write({"other.md": "---\nid: RT-OBJ-other\nformerly: RT-OBJ-old\n---\n"})
    shown, made = acme.run("show", "acme", "RT-OBJ-old"), acme.run("new", "acme", "RT-OBJ-old")
    assert (shown.status, "RT-OBJ-other and RT-OBJ-entry" in shown.err) == (2, True)
    assert (made.status, "a former ID of RT-OBJ-other" in made.err) == (2, True)
    assert not (acme.folder / "objects").exists()
