"""`check --fix`, and the fixes in JSON and SARIF."""

import pytest

from tests.support import CLAIM_FILE, IDENTITY, commit, contents, git

RENAMED = "---\nid: OBJ-2\nlabel: A\nformerly: [OBJ-1]\n---\n## Part\n"
CLEAR = "> self.items.clear()\n> --- "


@pytest.fixture
def acme(acme):
    acme.repin({"conf.py": "x = 1\nTTL = 6000\n", "a/Twin.py": "", "a/TWIN.py": ""})
    acme.write({"OBJ-2.md": RENAMED, "old.md": "## OBJ-4 — B\nFormerly: OBJ-3\n"})
    return acme


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (f"{CLEAR}`src/evict.py:2-3`", f"{CLEAR}`src/evict.py:12`"),
        (f"{CLEAR}`src/evict.py:90`", f"{CLEAR}`src/evict.py:12`"),
        (f"{CLEAR}`src\\Evict.py:2`", f"{CLEAR}`src/evict.py:12`"),
        (f"{CLEAR}{IDENTITY}/blob/PIN/src/evict.py#L2", f"{CLEAR}{IDENTITY}/blob/PIN/src/evict.py#L12"),
        ("SRC-1 `src\\store.py:2`, `SRC/Evict.py`.", "SRC-1 `src/store.py:2`, `src/evict.py`."),
        ("[a](Runtime.md#records), [b](claims\\EPI-CLM-fresh.md)", f"[a](runtime.md#records), [b]({CLAIM_FILE})"),
        ("OBJ-1 and `OBJ-3`.", "OBJ-2 and `OBJ-4`."),
        ("[OBJ-1](OBJ-1.md), [a](OBJ-1.md#part)", "[OBJ-2](OBJ-2.md), [a](OBJ-2.md#part)"),
        ("[OBJ-3](old.md#obj-3), [a](old.md#obj-3)", "[OBJ-4](old.md#obj-4), [a](old.md#obj-4)"),
        ("[RT-OBJ-entry](epistemic.md#rt-obj-entry)", "[RT-OBJ-entry](runtime.md#rt-obj-entry)"),
        ("[EPI-CLM-fresh](EPI-CLM-fresh.md)", f"[EPI-CLM-fresh]({CLAIM_FILE})"),
        ("[OBJ-1](OBJ-2.md), [OBJ-2](OBJ-1.md)", "[OBJ-2](OBJ-2.md), [OBJ-2](OBJ-2.md)"),
        ("[a][b]\n\n[b]: gone.md#rt-obj-entry", "[a][b]\n\n[b]: runtime.md#rt-obj-entry"),
        (
            "---\nid: OBJ-7\nlabel: A\npart-of: ['OBJ-1'] # a\n---",
            "---\nid: OBJ-7\nlabel: A\npart-of: ['OBJ-2'] # a\n---",
        ),
    ],
)
def test_a_fix_mends_its_finding_once(acme, wrong, right):
    def saved(text):
        return ("\ufeff" + f"{text}\n".replace("PIN", acme.pin).replace("\n", "\r\n")).encode()

    acme.write({"notes.md": saved(wrong)})
    assert {finding["fixable"] for finding in acme.findings()} == {True}
    assert acme.run("check", "--fix", "--strict").status == 0
    after = contents(acme.folder)
    assert after["notes.md"] == saved(right)
    assert acme.run("check", "--fix").err == "Nothing to fix\n" and contents(acme.folder) == after


@pytest.mark.parametrize(
    "wrong",
    [
        "> self.items.purge()\n> --- `src/evict.py:12`",
        "> return None\n> --- `src/evict.py:2`",
        "> TTL = 60\n> --- `conf.py:1`",
        "> x = 1\n> [...]\n> TTL = 60\n> --- `conf.py:1`",
        f"{CLEAR}`src/store.py:1`",
        f"{CLEAR}`src/evict.py::evict`",
        "SRC-1 `src/evict.py:90`.",
        "SRC-1 `a/twin.py`.",
        "SRC-1 `src/evikt.py`.",
        "- Searched: `clear` in `src/`: no hits",
        "RT-RTE-evikt",
        "[EPI-CLM-fresh](OBJ-2.md)",
        "[a](gone.md), [b](runtime.md#gone), [c](../elsewhere/OBJ-1.md)",
    ],
)
def test_what_has_no_single_answer_is_left(acme, wrong):
    acme.write({"notes.md": wrong + "\n"})
    before = contents(acme.folder)
    assert {finding["fixable"] for finding in acme.findings()} == {False}
    assert acme.run("check", "--fix", "--strict").status == 1
    assert contents(acme.folder) == before


def test_a_dry_run_prints_the_patch(acme):
    acme.append("runtime.md", f"{CLEAR}`src/evict.py:2`\n")
    commit(acme.root)
    assert "'epireport check --fix' mends 1 finding\n" in acme.run("check").out
    before, (status, patch, err) = contents(acme.folder), acme.run("check", "--fix", "--dry-run")
    assert status == 1 and "Would fix 1 finding in 1 file" in err and contents(acme.folder) == before
    git(acme.root, "apply", stdin=patch)
    assert acme.findings() == []


def test_paths_limit_the_fixes(acme):
    acme.add_analysis("other")
    acme.write({"notes.md": "SRC-1 `src/Evict.py`.\n", "../other/notes.md": "SRC-1 `src/Evict.py`.\n"})
    assert acme.run("check", "--fix", "records/acme", "--format", "json").json["summary"]["analyses"] == 1
    assert [finding["file"] for finding in acme.findings()] == ["records/other/notes.md"]


@pytest.mark.parametrize("options", [["--dry-run"], ["--fix", "--staged"]])
def test_options_that_do_not_go_together(acme, options):
    assert acme.run("check", *options).status == 2


def test_sarif_carries_the_fix(acme):
    acme.write({"notes.md": "é OBJ-1\n"})
    commit(acme.root.parent, {".gitignore": "source\n"})
    results = acme.run("check", "--format", "sarif").json["runs"][0]["results"]
    [[fix]] = [result["fixes"] for result in results if "fixes" in result]
    region = {"startLine": 1, "startColumn": 3, "endLine": 1, "endColumn": 8}
    assert fix["artifactChanges"] == [
        {
            "artifactLocation": {"uri": "site/records/acme/notes.md"},
            "replacements": [{"deletedRegion": region, "insertedContent": {"text": "OBJ-2"}}],
        }
    ]


@pytest.mark.parametrize("page", ["docs/note.md", "NOTES.md", "records/note.md"])
def test_a_page_is_fixed(acme, page):
    acme.configure({"check_pages": [page]})
    (acme.root / page).write_text(f"{CLEAR}{IDENTITY}/blob/{acme.pin}/src/Evict.py#L2\n")
    assert acme.run("check", "--fix").status == 0
    assert (acme.root / page).read_text() == f"{CLEAR}{IDENTITY}/blob/{acme.pin}/src/evict.py#L12\n"


@pytest.mark.parametrize(("file", "folder"), [("docs/a.md", "../records/acme"), ("records/other/a.md", "../acme")])
def test_a_link_from_outside_the_analysis_is_fixed(acme, file, folder):
    acme.add_analysis("other")
    wrong = "[OBJ-1](@/OBJ-1.md), [OBJ-1](@/OBJ-2.md), [a](@/old.md#obj-3), [b](@/Runtime.md)"
    right = "[OBJ-2](@/OBJ-2.md), [OBJ-2](@/OBJ-2.md), [a](@/old.md#obj-4), [b](@/runtime.md)"
    (acme.root / file).write_text(wrong.replace("@", folder))
    assert acme.run("check", "--fix").status == 0
    assert (acme.root / file).read_text() == right.replace("@", folder)
