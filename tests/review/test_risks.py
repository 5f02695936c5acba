"""Where a reviewer should look."""

import re
import shutil

import pytest

from tests.review.support import C, O, R, diff, rename, risks
from tests.support import CLAIM, CLAIM_FILE, LEDGER, OBJECT, QUOTATION, ROUTE, append, commit, edit, git, put, steps

RAISED = edit("runtime.md", "status: wired", "status: observed")
ENTRY = LEDGER.splitlines(True)[2]
SEARCH = "- Searched: `nightly`: no hits\n"
OWN_LEDGER = (
    "---\nid: RTE-a\nledger:\n  - function: retention\n    status: doctrine only\n    mismatch: peek skips it\n---\n"
)
OWN_ROW = f"---\nid: CLM-a\ncomparison:\n  routes: [{R}]\n  conclusion: Holds.\n  mismatch: peek skips it\n---\n"
CONTROLS = (
    "## Controls\n\n| Control | Notes |\n|---|---|\n| Lock | One process; implementation conclusion status: wired |\n"
)
QUOTA = "| Quota | Each user; implementation conclusion status: claimed |\n"
NOTHING = steps()


def configure(options=None, **config):
    return lambda repo: repo.configure(options, **config)


def cite(text):
    return edit("runtime.md", "on a timer.", f"on a timer.\n\n{text}\n\n")


def reread(*names):
    return lambda repo: repo.write({"REREAD.yaml": "".join(f"{name}: {repo.pin}\n" for name in names) or None})


def lose_the_claims_text(repo):
    repo.repin({"README.md": "Rewritten.\n"})


# What the base has beyond the sound analysis, the change, and its risks.
CASES = {
    "levels": (NOTHING, configure({"levels": {"quote-not-found": "ignore"}}), [("checks-relaxed", None)]),
    "kinds": (NOTHING, configure({"kinds": {"RTE": {"required": []}}}), [("checks-relaxed", None)]),
    "mirrors": (NOTHING, configure({"mirrors": {}}), [("checks-relaxed", None)]),
    "fetch": (NOTHING, configure({"fetch": ["a.example"]}), [("checks-relaxed", None)]),
    "html": (NOTHING, configure({"allow_html": True}), [("checks-relaxed", None)]),
    "excluded": (NOTHING, configure(exclude_docs="drafts/"), [("checks-relaxed", None)]),
    "drafts": (NOTHING, configure(draft_docs="drafts/"), [("checks-relaxed", None)]),
    "another option": (NOTHING, configure({"fetch_timeout": 5}, site_name="Other"), []),
    "a default spelt out": (NOTHING, configure({"allow_html": False, "levels": {}}), []),
    "raised": (NOTHING, RAISED, [("status-raised", R)]),
    "lowered": (NOTHING, edit("runtime.md", "status: wired", "status: afforded"), []),
    "raised in front matter": (NOTHING, edit(CLAIM_FILE, ": claimed", ": wired"), [("status-raised", C)]),
    "a new layer": (NOTHING, edit(CLAIM_FILE, "claimed}", "claimed, operation: observed}"), [("status-raised", C)]),
    "a new layer, uninspected": (NOTHING, edit(CLAIM_FILE, "claimed}", "claimed, operation: uninspected}"), []),
    "raised in an annotation": (NOTHING, append("index.md", f"#### On {R}\nimplementation conclusion status: observed"), [("status-raised", R)]),
    "raised in a plain table": (put({"a.md": CONTROLS}), edit("a.md", "wired", "observed"), [("status-raised", None)]),
    "raised there with evidence": (put({"a.md": CONTROLS}), edit("a.md", "wired", "observed; SRC-1 `README.md`"), [("status-raised", None)]),
    "raised there beside a new row": (put({"a.md": CONTROLS}), put({"a.md": CONTROLS.replace("wired", "observed") + QUOTA}), [("status-raised", None)]),
    "rows reordered there": (put({"a.md": CONTROLS + QUOTA}), put({"a.md": CONTROLS.replace("| Lock", QUOTA + "| Lock")}), []),
    "lowered there": (put({"a.md": CONTROLS}), edit("a.md", "wired", "claimed"), []),
    "raised and renamed": (NOTHING, steps(RAISED, rename(R, "RTE-sweep")), [("status-raised", "RTE-sweep")]),
    "architectural status": (edit("epistemic.md", "| implemented |", "| doctrine only |"), edit("epistemic.md", "doctrine only", "implemented"), [("status-raised", R)]),
    "architectural status in a second entry": (edit("epistemic.md", "| implemented |", "| doctrine only |"), edit("epistemic.md", "timer |\n", f"timer |\n{ENTRY}"), [("status-raised", R)]),
    "a second entry as strong": (NOTHING, edit("epistemic.md", ENTRY, ENTRY + ENTRY.replace("retention", "lookup")), []),
    "architectural status lowered": (NOTHING, edit("epistemic.md", "| implemented |", "| doctrine only |"), []),
    "ledger's mismatch": (NOTHING, edit("epistemic.md", "Runs on a timer", "No."), [("mismatch-cleared", R)]),
    "mismatch reworded": (NOTHING, edit("epistemic.md", "Runs on a timer", "Runs hourly"), [("mismatch-changed", R)]),
    "gap reworded": (NOTHING, edit("epistemic.md", "is unread", "is sound"), [("mismatch-changed", O)]),
    "claim's mismatch": (NOTHING, edit("epistemic.md", "A read between sweeps", ""), [("mismatch-cleared", C)]),
    "gap": (NOTHING, edit("epistemic.md", "Its clock is unread", "none"), [("mismatch-cleared", O)]),
    "entry with a mismatch": (NOTHING, edit("epistemic.md", ENTRY, ""), [("mismatch-cleared", R)]),
    "entry said twice": (edit("epistemic.md", ENTRY, ENTRY * 2), edit("epistemic.md", ENTRY, ""), []),
    "quotation": (NOTHING, edit("runtime.md", QUOTATION, ""), [("evidence-removed", R)]),
    "attribution": (NOTHING, edit("runtime.md", "> --- `src/evict.py`\n", ""), [("evidence-removed", R)]),
    "anchor": (NOTHING, edit("runtime.md", " SRC-1 `src/store.py:2-3`.", ""), [("evidence-removed", O)]),
    "search": (cite(SEARCH), edit("runtime.md", SEARCH, ""), [("evidence-removed", R)]),
    "anchor replaced": (NOTHING, edit("runtime.md", "src/store.py:2-3", "README.md"), [("evidence-removed", O)]),
    "anchor that its row still has": (NOTHING, edit("runtime.md", " SRC-1 `src/evict.py`.", ""), [("evidence-removed", R)]),
    "anchor that its text still has": (NOTHING, edit("epistemic.md", "SRC-1 `src/evict.py`", ""), []),
    "anchor of its row": (edit("epistemic.md", "src/evict.py", "README.md"), edit("epistemic.md", "SRC-1 `README.md`", ""), [("evidence-removed", R)]),
    "anchor said twice": (cite("SRC-1 `src/evict.py`"), edit("runtime.md", "\nSRC-1 `src/evict.py`\n", ""), []),
    "anchor moved to its row": (cite("SRC-1 `README.md:3`"), steps(edit("runtime.md", "SRC-1 `README.md:3`", ""), edit("epistemic.md", "evict.py`", "evict.py`, `README.md:3`")), []),
    "quotation replaced": (NOTHING, edit("runtime.md", QUOTATION, "> import time\n> --- `src/evict.py`\n"), [("evidence-removed", R)]),
    "symbol": (cite("SRC-1 `src/store.py::put`"), edit("runtime.md", "SRC-1 `src/store.py::put`", ""), [("evidence-removed", R)]),
    "search narrowed": (cite(SEARCH), edit("runtime.md", "`nightly`", "`nightly` in `src/`"), [("search-changed", R)]),
    "search replaced": (cite(SEARCH), edit("runtime.md", "`nightly`: no hits", "`import`: 1 hit"), [("search-changed", R)]),
    "search's count": (cite(SEARCH), edit("runtime.md", "no hits", "2 hits"), [("search-changed", R)]),
    "search narrowed in another report": (put({"a.md": SEARCH}), steps(put({"a.md": "None."}), append("index.md", SEARCH.replace("`:", "` in `src/`:"))), [("search-changed", None)]),
    "search of a report": (put({"a.md": SEARCH}), edit("a.md", "nightly", "Nightly"), [("search-changed", None)]),
    "search added": (cite(SEARCH), cite("- Searched: `nightly` in `src/`: no hits"), []),
    "route unlinked": (NOTHING, steps(edit("epistemic.md", f"[{R}](runtime.md#rt-rte-evict)", "none"), edit("epistemic.md", f"| {C} | Runs", "| none | Runs")), [("route-unlinked", C)]),
    "route still linked by the ledger": (NOTHING, edit("epistemic.md", f"[{R}](runtime.md#rt-rte-evict)", "none"), []),
    "front matter: architectural status": (put({"a.md": OWN_LEDGER}), edit("a.md", "doctrine only", "implemented"), [("status-raised", "RTE-a")]),
    "front matter: ledger's mismatch": (put({"a.md": OWN_LEDGER}), edit("a.md", "peek skips it", "none"), [("mismatch-cleared", "RTE-a")]),
    "front matter: claim's mismatch": (put({"a.md": OWN_ROW}), edit("a.md", "  mismatch: peek skips it\n", ""), [("mismatch-cleared", "CLM-a")]),
    "front matter: conclusion": (put({"a.md": OWN_ROW}), edit("a.md", "Holds", "Fails"), [("conclusion-changed", "CLM-a")]),
    "front matter: claim removed": (put({"a.md": OWN_ROW}), put({"a.md": None}), [("record-removed", "CLM-a")]),
    "row of no claim": (edit("epistemic.md", f"| {C} | Reads", "| none | Reads"), edit("epistemic.md", "in time | A read between sweeps", "at once | none"), [("mismatch-cleared", None), ("conclusion-changed", None)]),
    "object removed, its gap kept": (NOTHING, edit("runtime.md", OBJECT, ""), []),
    "object removed with its gap": (NOTHING, steps(edit("runtime.md", OBJECT, ""), edit("epistemic.md", f"| {O} | A value | Its clock is unread |\n", "")), [("mismatch-cleared", O)]),
    "numbered conclusion": (edit("epistemic.md", "## Bounded", "## 5. Bounded"), edit("epistemic.md", "is bounded", "is not bounded"), [("conclusion-changed", None)]),
    "conclusion removed": (NOTHING, edit("epistemic.md", "## Bounded conclusion", "## Notes"), [("conclusion-changed", None)]),
    "evidence edited": (NOTHING, steps(edit("runtime.md", ":2-3", ":1-3"), edit("runtime.md", ">     del self.items[key]\n", "")), []),
    "supported conclusion": (NOTHING, edit("epistemic.md", "in time", "at once"), [("conclusion-changed", C)]),
    "bounded conclusion": (NOTHING, edit("epistemic.md", "is bounded", "is not bounded"), [("conclusion-changed", None)]),
    "its subsection": (NOTHING, edit("epistemic.md", "the sweep.", "the sweep.\n\n### Except\n\nNot at night."), [("conclusion-changed", None)]),
    "its file": (NOTHING, lambda repo: (repo.folder / "epistemic.md").rename(repo.folder / "report.md"), []),
    "other prose": (NOTHING, edit("epistemic.md", "cache alone", "cache only"), []),
    "claim removed": (NOTHING, put({CLAIM_FILE: None}), [("record-removed", C)]),
    "route removed": (NOTHING, edit("runtime.md", ROUTE, ""), [("record-removed", R)]),
    "absence removed": (put({"a.md": "## ABS-a"}), put({"a.md": None}), [("record-removed", "ABS-a")]),
    "object removed": (put({"a.md": "## OBJ-a"}), put({"a.md": None}), []),
    "superseded": (put({"a.md": f"---\nid: CLM-a\nsuperseded-by: {C}\n---\n"}), put({"a.md": None}), []),
    "merged": (put({"a.md": "## CLM-a"}), put({"a.md": None, CLAIM_FILE: CLAIM.replace("label", "formerly: CLM-a\nlabel")}), []),
    "analysis removed": (NOTHING, lambda repo: shutil.rmtree(repo.folder), [("record-removed", C), ("record-removed", R)]),
    "pin": (NOTHING, lose_the_claims_text, [("pin-moved", C)]),
    "pin, listed": (NOTHING, steps(reread(C), lose_the_claims_text), []),
    "pin, edited": (NOTHING, steps(lose_the_claims_text, edit(CLAIM_FILE, "promises", "promised")), [("pin-moved", C)]),
    "pin, quoted anew": (NOTHING, steps(lambda repo: repo.repin({"README.md": "A read returns a stale entry.\n"}), edit(CLAIM_FILE, "never returns", "returns")), []),
    "pin, nothing cited changed": (NOTHING, lambda repo: repo.repin({"other": ""}), []),
    "pin that cannot be had": (NOTHING, lambda repo: repo.edit("index.md", repo.pin, "f" * 40), [("pin-moved", None)]),
    "reread": (reread(C, R), reread(C), [("reread-cleared", R)]),
    "reread at another commit": (reread(R), put({"REREAD.yaml": f"{R}: {'a' * 40}\n"}), [("reread-cleared", R)]),
    "reread for one source": (put({"REREAD.yaml": f"{R}:\n  SRC-1: {'a' * 40}\n  SRC-2: {'b' * 40}\n"}), edit("REREAD.yaml", f"  SRC-2: {'b' * 40}\n", ""), [("reread-cleared", R)]),
    "reread file": (reread("runtime.md"), reread(), [("reread-cleared", None)]),
    "reread, renamed": (reread(R), steps(rename(R, "RTE-sweep"), reread("RTE-sweep")), []),
}  # fmt: skip


@pytest.mark.parametrize(("base", "change", "expected"), CASES.values(), ids=CASES)
def test_a_risk(acme, base, change, expected):
    base(acme)
    commit(acme.root)
    change(acme)
    assert risks(diff(acme, "HEAD", "--offline")) == expected


@pytest.mark.parametrize(
    ("cited", "words"),
    [
        ("SRC-1 `README.md`", "new evidence, 1 anchor: README.md"),
        (
            f"> import time\n> --- `src/evict.py`\n\n{SEARCH}",
            "new evidence, 1 quotation and 1 search: src/evict.py, 'nightly'",
        ),
        ("SRC-1 `src/evict.py`\n\n> del self.items\n> --- `src/evict.py`", "no new evidence"),
    ],
)
def test_a_raised_status_names_the_evidence_that_came_with_it(repo, cited, words):
    steps(RAISED, cite(cited))(repo)
    assert [risk["message"] for risk in diff(repo)["risks"]] == [
        f"its implementation status went from wired to observed, with {words}"
    ]


@pytest.mark.parametrize(
    ("typo", "code"),
    [
        (edit(CLAIM_FILE, "claimed}", "claimed"), "bad-front-matter"),
        (put({CLAIM_FILE: None, "fresh.md": CLAIM.replace("claimed}", "claimed")}), "bad-front-matter"),
        (edit(CLAIM_FILE, "}\n---", "}\n--"), "bad-front-matter"),
        (edit(CLAIM_FILE, "id: EPI-CLM", "id: EPI-clm"), "malformed-id"),
        (edit(CLAIM_FILE, "id:", "di:"), "missing-id"),
        (edit("index.md", "system: Acme", "system: [Acme"), "bad-front-matter"),
    ],
)
def test_a_typo_in_yaml_is_its_finding_and_no_risk(repo, typo, code):
    typo(repo)
    found = diff(repo)
    assert (risks(found), code in [finding["code"] for finding in found["new_findings"]]) == ([], True)


def test_a_typo_that_is_not_reported_removes_its_record(acme):
    acme.configure({"levels": {"bad-front-matter": "ignore"}})
    commit(acme.root)
    acme.edit(CLAIM_FILE, "claimed}", "claimed")
    assert risks(diff(acme, "HEAD")) == [("record-removed", C)]


def test_risks_come_in_order_each_with_its_line(repo):
    steps(edit("epistemic.md", "in time", "at once"), edit("runtime.md", QUOTATION, ""), RAISED)(repo)
    repo.configure({"levels": {"no-evidence": "ignore"}})
    found = diff(repo)["risks"]
    lines = [(repo.root / risk["file"]).read_text().split("\n")[risk["line"] - 1] for risk in found]
    assert [risk["analysis"] for risk in found] == [None, "acme", "acme", "acme"]
    assert found[0]["message"] == "levels changed: no-evidence from unset to ignore"
    assert [words in line for words, line in zip(["levels:", "observed", f"# {R}", "at once"], lines, strict=True)] == [
        True
    ] * 4


def test_no_credentials_of_a_mirror_are_shown(repo):
    repo.options["mirrors"]["https://a.example/b"] = "https://me:secret@a.example/b"
    repo.configure()
    [risk] = diff(repo)["risks"]
    assert risk["message"] == "mirrors changed: https://a.example/b from unset to https://a.example/b"


@pytest.mark.parametrize(
    ("change", "statuses"),
    [
        (edit("runtime.md", "its age", "its birthday"), [0, 0, 0]),
        (RAISED, [0, 0, 1]),
        (append("runtime.md", "See OBJ-none."), [0, 1, 1]),
        (append("runtime.md", "[a](gone.md)"), [1, 1, 1]),
    ],
)
def test_each_level_of_fail_on_includes_those_before_it(repo, change, statuses):
    change(repo)
    levels = ([], ["--fail-on", "new-warnings"], ["--fail-on", "risks"])
    assert [repo.run("diff", "main", *level).status for level in levels] == statuses


def links(repo, *head):
    shown = repo.run("diff", "main", *head, "--format", "markdown").out
    return re.findall(r"\]\((.*?)\)", shown[: shown.index("### New errors")])


def test_the_summary_links_each_risk_and_claim_to_its_line(repo, monkeypatch):
    for name in ("GITHUB_SERVER_URL", "CI_PROJECT_URL"):
        monkeypatch.delenv(name, raising=False)
    base = git(repo.root, "rev-parse", "HEAD")
    repo.edit("runtime.md", ROUTE, "")
    assert links(repo) == ["records/acme/runtime.md#L5", f"records/acme/{CLAIM_FILE}#L2"]

    def on(forge, head):
        return [
            f"{forge}/{base}/records/acme/runtime.md?plain=1#L5",
            f"{forge}/{head}/records/acme/{CLAIM_FILE}?plain=1#L2",
        ]

    repo.configure(repo_url="https://github.com/acme/site")
    head = commit(repo.root)
    assert links(repo) == links(repo, "work") == on("https://github.com/acme/site/blob", head)
    monkeypatch.setenv("CI_PROJECT_URL", "https://git.example/a/b")
    assert links(repo) == on("https://git.example/a/b/-/blob", head)
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://hub.example")
    monkeypatch.setenv("GITHUB_REPOSITORY", "a/b")
    assert links(repo) == on("https://hub.example/a/b/blob", head)
    repo.append(CLAIM_FILE, "")
    assert links(repo)[1] == f"records/acme/{CLAIM_FILE}#L2"


def test_a_change_of_fifty_records_opens_with_one_screen(acme):
    records = "".join(f"## OBJ-{number}\n\n{QUOTATION}\n" for number in range(50))
    acme.write({"many.md": records})
    commit(acme.root)
    steps(put({"many.md": records.replace(QUOTATION, "")}), RAISED)(acme)
    shown = acme.run("diff", "HEAD", "--format", "markdown").out
    screen = shown[: shown.index("<details>")]
    assert re.findall(r"(?m)^(?:### |- <b>|- \[`)([\w -]+)", screen) == [
        "Risks ",
        "status-raised",
        "evidence-removed",
        "Affected claims in acme",
        C,
    ]
    assert (screen.count("](records/acme/many.md#L"), shown.count("it lost 1 quotation")) == (50, 50)


def test_fifty_affected_claims_share_a_line(acme):
    claims = "".join(f"## CLM-{number}\n\nIt holds.\n\n" for number in range(50))
    commit(acme.root, {"records/acme/many.md": claims})
    acme.write({"many.md": claims.replace("holds", "fails")})
    shown = acme.run("diff", "HEAD", "--format", "markdown").out
    [line] = re.findall(r"(?m)^- .*", shown[: shown.index("<details>")])
    assert (line.count("](records/acme/many.md#L"), shown.count("it changed")) == (50, 50)


def test_risks_that_fail_a_job_are_annotated(repo):
    steps(RAISED, put({CLAIM_FILE: None}))(repo)
    annotated = [
        re.findall(r"::warning file=(.*?),line=(\d+),.*title=(status-raised|record-removed)::([\w-]+)", run.out)
        for run in (repo.run("diff", "main", "--format", "github", *level) for level in ([], ["--fail-on", "risks"]))
    ]
    risky = [
        ("records/acme/runtime.md", "10", "status-raised", R),
        (f"records/acme/{CLAIM_FILE}", "1", "record-removed", C),
    ]
    assert annotated == [[], risky]
