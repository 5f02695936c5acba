"""Whatever a reader would take for evidence is counted, or is reported."""

import tomllib

import pytest

from tests.conftest import CORPUS
from tests.support import IDENTITY, Acme

TRUE, FALSE, CITED = "> self.items.clear()", "> made_up()", "`src/evict.py`"
FILES = {
    "Justfile": "check:\n\ttrue\n",
    "notes/first run.md": "# First\n",
    "notes/C#.md": "Sharp\n",
    "src/client.js": "return reply.py;\n",
    "src/init.lua": "--- `src/evict.py`\n\nlocal a\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("rule"))
    acme.repin(FILES)
    acme.write({"runtime.md": None, "epistemic.md": None, "claims/EPI-CLM-fresh.md": None})
    return acme


def check(site, text):
    """The codes of its findings, how many pieces of evidence are verified, and of how many."""
    site.write({"report.md": text.replace("PIN", site.pin).replace("BLOB", f"{IDENTITY}/blob/{site.pin}") + "\n"})
    result = site.run("check", "--format", "json").json
    codes = [each["code"] for each in result["findings"] if each["code"] not in ("no-evidence", "unassessed-claim")]
    counts = result["summary"]
    verified = counts["quotations_verified"] + counts["anchors_verified"]
    return codes, verified, counts["quotations"] + counts["anchors"]


QUOTATIONS = [
    f"TEXT\n> --- {CITED}\n>\n>",
    f"TEXT\n>\n> --- {CITED} <!-- seen -->",
    f"TEXT\n> --- {CITED}\n> <!-- seen\n>\n> twice -->",
    f"TEXT\n> --- {CITED}\n>\n> <!-- seen -->",
    f"TEXT\n> --- SRC-1\n> {CITED}\n> @ `PIN`",
    f"TEXT\n> ---\n> {CITED}",
    f"TEXT --- {CITED}",
    f"TEXT — {CITED}.",
    f"TEXT --\n> {CITED}",
    f"TEXT \\--- {CITED}",
    f"TEXT\n> \\-\\-- {CITED}",
    f"TEXT\n> *— {CITED}*",
    f"TEXT\n> — *{CITED}*",
    f"TEXT\n> --- __SRC-1 {CITED}__.",
    f"> TEXT\n> > --- {CITED}",
    f"> TEXT --- {CITED}",
    f"TEXT\n> --- {CITED}:12",
    f"TEXT\n> --- {CITED}, lines 11-13",
    f"TEXT\n--- {CITED}",
    "TEXT --- [the\n> sweep](BLOB/src/evict.py#L12)",
    "TEXT — <BLOB/src/evict.py>",
    f"> ~~~\nTEXT\n> ~~~\n> --- {CITED}",
    f"> ````text\n>\nTEXT\n> ````\n>\n> --- {CITED}",
    f"> A note.\n>\n> TEXT\n> > --- {CITED}\n>\n> Its end.",
    f"- <b>So</b>\n  TEXT\n  > --- {CITED}",
    f"- <div>\n  TEXT\n  > --- {CITED}",
    f"Words.[^1]\n\n[^1]: So:\n\n    TEXT\n    > --- {CITED}",
    f"TEXT --- {CITED}\nSee also — `src/store.py`",
]


@pytest.mark.parametrize("form", QUOTATIONS)
def test_each_form_of_a_quotation_is_checked(site, form):
    assert check(site, form.replace("TEXT", TRUE)) == ([], 1, 1)
    assert check(site, form.replace("TEXT", FALSE)) == (["quote-not-found"], 0, 1)


ANCHORS = [
    "SRC-1 keeps it in `src/NAME.py`.",
    "It is `src/NAME.py`, e.g. at start, in SRC-1.",
    "It is in `src/NAME.py`. (SRC-1)",
    "It is in `src/NAME.py:2`\nof [SRC-1](index.md#src-1).",
    "**SRC-1:** *`src/NAME.py`*",
    "SRC-1 has [`src/NAME.py`](#top).\n\n# Top",
    "> A note on SRC-1\n> `src/NAME.py` alone",
    "## The sweep. `src/NAME.py` of SRC-1",
    "### CMP-sweep — In `src/NAME.py` (SRC-1)",
    "| A | B |\n|-|-|\n| a | From SRC-1. It is `src/NAME.py`. |",
    "| Files of SRC-1 |\n|-|\n| `src/NAME.py` |",
    "| Evidence limits |\n|-|\n| Only SRC-1's `src/NAME.py` was read |",
    "---\nnote: >\n  SRC-1 has\n  `src/NAME.py`\n---",
    "---\nanchors: /src/NAME.py\n---",
    "SRC-1 `./src/NAME.py:4:1`",
    "SRC-1 `/src/NAME.py:4`",
    "SRC-1 `src/NAME.py` (lines 4–5)",
    "SRC-1 `src/NAME.py`#L4-L5 @ `PIN`",
    "SRC-1 `src/NAME.py@PIN`",
    "«BLOB/src/NAME.py»",
    "见 BLOB/src/NAME.py，好",
]


@pytest.mark.parametrize("form", ANCHORS)
def test_each_form_of_an_anchor_is_checked(site, form):
    assert check(site, form.replace("NAME", "evict")) == ([], 1, 1)
    assert check(site, form.replace("NAME", "lost")) == (["missing-path"], 0, 1)


@pytest.mark.parametrize(
    ("text", "codes", "verified", "counted"),
    [
        (f"{TRUE}\n> --- {CITED}\n> It empties the store.", ["bad-attribution"], 0, 1),
        (f"{TRUE}\n> — {CITED}\n> It empties\n> the store.", ["bad-attribution"], 0, 1),
        (f"{TRUE}\n> --- {CITED}\n>\n> It is SRC-1 `src/store.py`.", [], 2, 2),
        (f"{TRUE} --- {CITED}\n>\n{FALSE} --- {CITED}\n>\n{TRUE}\n> — {CITED}", ["quote-not-found"], 2, 3),
        (f"{TRUE}\n> --- {CITED}\n> <!-- a -->\n>\n{TRUE}\n> --- {CITED}", [], 2, 2),
        (f"{TRUE}\n> --- {CITED}\n>\n{FALSE}\n> --- {CITED}\n> So.", ["bad-attribution"], 1, 2),
        (f"> ```\n> --- {CITED}\n>\n> local a\n> ```\n> --- `src/init.lua`", [], 1, 1),
        ("> Sharp\n> --- `notes/C#.md`\n\n> Sharp\n> --- `notes/C#.md:1`", [], 2, 2),
        (f"{TRUE}\n> --- `src/evict.py:11..12`", ["bad-range"], 0, 1),
        (f"{FALSE}\n\n— {CITED}", ["bad-attribution"], 0, 0),
        (f"```\nmade_up()\n```\n--- {CITED}", ["bad-attribution"], 0, 0),
        (f"So:\n    {FALSE}\n    > --- {CITED}", ["bad-attribution"], 0, 0),
        (f"<blockquote>made_up()<br>— {CITED}</blockquote>", ["bad-attribution"], 0, 0),
        (f"So:\n\n    {FALSE}\n    > --- {CITED}", ["unread-evidence"], 0, 0),
        (f"---\nnote: |\n  {FALSE}\n  > --- {CITED}\n---", ["unread-evidence"], 0, 0),
        (f"{FALSE}\n> - {CITED}", ["unread-evidence"], 0, 0),
        (f"{FALSE} ({CITED})", ["unread-evidence"], 0, 0),
        (f"{FALSE}\n> — src/evict.py", ["unread-evidence"], 0, 0),
        (f"{FALSE}\n> Source: {CITED}", ["unread-evidence"], 0, 0),
        (f"{FALSE} --- {CITED} It\n> empties it.", ["unread-evidence"], 0, 0),
        (f"## RTE-a\n\n~~~~\n~~~\n\n{FALSE}\n> --- {CITED}\n\n## OBJ-b", ["unclosed-fence"], 0, 0),
        (f"See OBJ-b.\n\n```c\na\n\n## OBJ-b\n\n{FALSE}\n> --- {CITED}\n\n```c\nb\n```", ["unclosed-fence"], 0, 0),
        (f"| A | Anchor |\n|-|-|\n| a | {CITED} |\n\n| b | `src/lost.py` |\n| c | d |", ["bad-table"], 1, 1),
        ("| Claim ID | B |\n|-|-|\n<!-- a -->\n| a | b |", ["bad-table"], 0, 0),
        ("| Claim ID | B |\n\n|-|-|\n| a | b |", ["bad-table"], 0, 0),
        ("SRC-1 `Justfile:2`, `Justfile:3`, `Lostfile:1-2`", ["bad-range", "missing-path"], 1, 3),
        ("SRC-1 `notes/first run.md:1`; `notes/last run.md`", ["missing-path"], 1, 2),
        ("SRC-1 `src/evict.py:4-`, `src/evict.py#L4-x`, `src/evict.py`:4..5", ["bad-range"] * 3, 0, 3),
        (f"SRC-1 {CITED} lines 90 to 91, `README.md`:3", ["bad-range"], 1, 2),
        (f"SRC-1 {CITED} @ `main`, `lost.py`", ["bad-attribution", "missing-path"], 0, 2),
        (f"SRC-1 {CITED} at commit `abc1234`", ["bad-attribution"], 0, 1),
        ("SRC-1 `src/lost.py:sweep`, `src/lost.py#sweep`, `src/lost.py::sweep`", ["missing-path"] * 3, 0, 3),
        ("SRC-1 `src/client.js`, `reply.py`, `other.py`", ["missing-path"], 1, 2),
        ("Src-1 `src/lost.py`", ["malformed-id"], 0, 0),
        (
            "## CMP-Sweep — A\n\n## CMP-Sweep: B\n\n## On CMP_sweep\n\n## CMP‑sweep\n\n## cmp-a — C",
            ["malformed-id"] * 5,
            0,
            0,
        ),
        (f"## CMP-{'a' * 246}\n\n## CMP-{'b' * 247}", ["malformed-id"], 0, 0),
    ],
)
def test_what_cannot_be_counted_is_reported(site, text, codes, verified, counted):
    assert check(site, text) == (codes, verified, counted)


@pytest.mark.parametrize(
    "text",
    [
        "SRC-1 was read. `src/lost.py` was a guess.",
        "SRC-1 writes `out/state.py` and `src/state.lock`, and reads `/src` or `src/<name>.py`.",
        "SRC-1 `python src/evict.py`, `src/evict.py --dry a.py`, `/src/health`, `host:8080`, `10:30-11:00`",
        "| Missing evidence |\n|-|\n| SRC-1 has none. A `src/evict_test.py` |",
        "> The store is small — `Store.put`",
        "> It is fast --- `verbose`",
        "> A saying.\n> — [A speaker](https://example.org/a)",
        "> --- a/src/evict.py\n> +++ b/src/evict.py",
        f"> The sweep in {CITED} is slow.",
        f"> ```python\n> a = 1\n\n- {CITED}",
        f"````markdown\n```python\n```\n{FALSE}\n> --- {CITED}\n````",
        "| A | B |\n|-|-|\n\n| not | checked |",
        "## ABS-CBN and its coverage\n\n## abs-path",
    ],
)
def test_prose_raises_no_alarm(site, text):
    assert check(site, text) == ([], 0, 0)


def test_a_path_belongs_to_the_source_named_last_before_it_or_else_first_after_it(acme):
    acme.write({"lib.md": f"---\nid: SRC-2\nidentity: {IDENTITY}\nrevision: {acme.pin}\n---\n"})
    acme.write({"z.md": f"Both {CITED} of SRC-2 and, as {CITED} shows, SRC-1's {CITED}. Here {CITED} is of SRC-2.\n"})
    assert [each["source"] for each in acme.model()["anchors"][-4:]] == ["SRC-2", "SRC-2", "SRC-1", "SRC-2"]


def test_what_was_judged_no_path_is_kept_with_the_reason(acme):
    acme.append("runtime.md", "SRC-1 `src/*.py`, `read/write`, `sweep()`, `src/evict.py:sweep`; but `a/b` is prose.")
    skipped = acme.model()["skipped"]
    assert [each["text"] for each in skipped] == ["src/*.py", "read/write", "sweep()", "src/evict.py:sweep"]
    assert skipped[0] == {"text": "src/*.py", "reason": "it is a glob", "file": "records/acme/runtime.md", "line": 28}
    assert acme.run("check", "--show-skipped", "--format", "json").json["skipped"] == skipped
    line = "records/acme/runtime.md:28:7: skipped `src/*.py`: it is a glob\n"
    assert acme.run("check", "--show-skipped").out.startswith(line)
    assert acme.run("check", "--show-skipped", "--format", "sarif").err.startswith(line)
    assert "skipped" not in acme.run("check").out


@pytest.mark.parametrize(
    ("text", "backed"),
    [
        (
            f"## RTE-a\n\n## Ledger\n\n| Route ID | Function | Evidence |\n|-|-|-|\n| RTE-a | retention | {CITED} |",
            ["RTE-a"],
        ),
        (f"## RTE-a\n\n## RTE-b\n\n## Ledger\n\nRoute ID: RTE-a, RTE-b\nEvidence: {CITED}", ["RTE-a", "RTE-b"]),
        (f"## OBJ-a\n\n## Table\n\n| What | Where |\n|-|-|\n| [it](#obj-a) | SRC-1 {CITED} |", ["OBJ-a"]),
        (f"## CMP-a\n\n### OBJ-b\n\nIn {CITED} (SRC-1).", ["OBJ-b", "CMP-a"]),
    ],
)
def test_evidence_is_credited_as_a_reader_would(site, text, backed):
    site.write({"report.md": text + "\n"})
    assert [each["records"] for each in site.model()["anchors"]] == [backed]
    assert "no-evidence" not in site.codes(notices=True)


def test_a_quotation_outside_any_analysis_is_reported(acme):
    acme.write({"../notes.md": f"{FALSE}\n> --- {CITED}\n"})
    assert acme.codes(notices=True) == ["unread-evidence"]


def test_the_cases_that_come_with_the_corpus(acme):
    if not (file := CORPUS.parent / "cases/evidence.toml").is_file():
        pytest.skip("there is no corpus: name its folder in EPIREPORT_CORPUS")
    cases = tomllib.loads(file.read_text(encoding="utf-8"))
    acme.repin(cases["source"])
    acme.write({"runtime.md": None, "epistemic.md": None, "claims/EPI-CLM-fresh.md": None})
    for case in cases["case"]:
        codes, verified, _ = check(acme, case["text"])
        right = [case["finds"]] if "finds" in case else [[code] for code in case["finds_one_of"]]
        assert (codes in right, verified) == (True, case.get("verified", verified)), (case["name"], codes)
