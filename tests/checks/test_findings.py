"""Each fault, planted in a sound analysis, gives its finding and no other."""

import hashlib

import pytest

from mkdocs_epireport.model.rules import RULES
from tests.support import CLAIM, CLAIM_FILE, COMPACT_LEDGER, IDENTITY, INDEX, LEDGER, RUNTIME, append, edit, put, steps

REGISTER = "| Source ID | Kind | Identity | Revision |\n|---|---|---|---|\n| SRC-1 | {} | `{}` | {} |\n"


def pinned(revision):
    return lambda acme: acme.edit("index.md", acme.pin, revision or acme.pin[:9])


def registered(kind="git", identity=IDENTITY, revision=None):
    return lambda acme: acme.append("index.md", REGISTER.format(kind, identity, revision or acme.pin))


def note(front, text="SRC-1 `README.md`\n"):
    return put({"note.md": f"---\nid: RT-OBJ-note\n{front}\n---\n{text}"})


def stamp_and_move_the_pin(acme):
    acme.edit("runtime.md", "`src/store.py:2-3`", f"`src/store.py:2-3` @ `{acme.pin}`")
    acme.repin()


def cited(attribution):
    return edit("runtime.md", "> --- `src/evict.py`", f"> --- {attribution}")


def lfs(acme):
    acme.repin({"big.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"})
    acme.append("runtime.md", "> size 1\n> --- `big.bin`\n")


def listed(text):
    return steps(put({"../../docs/note.md": text}), lambda acme: acme.configure({"check_pages": ["docs/*.md"]}))


def with_a_changed_excerpt(acme):
    block = "```\nclass Store:\n    def put(self, key, value):\n        self.items[key] = None\n```"
    acme.append("runtime.md", f"{IDENTITY}/blob/{acme.pin}/src/store.py\n\n{block}\n")


def manifest(text):
    return put({"ARTIFACT.yaml": text})


FAULTS = [
    ("missing-symbol", edit("runtime.md", "store.py:2-3", "store.py::pot"), "Store.put"),
    ("search-mismatch", append("runtime.md", "- Searched: `time`: no hits"), "src/evict.py:1: import time"),
    ("bad-search", append("runtime.md", "- Searched: regex `evict(`: 1 hit"), "POSIX"),
    ("unchecked-absence", append("runtime.md", "## ABS-lock\n\nSRC-1 `src/`"), "Searched:"),
    ("unreadable-file", put({"runtime.md": RUNTIME.encode("utf-16")}), "UTF-16"),
    (
        "unreadable-file",
        lambda acme: acme.write({"index.md": (acme.folder / "index.md").read_text().encode("utf-16")}),
        "UTF-16",
    ),
    ("unreadable-file", put({"note.md": "caf\xe9".encode("latin-1")}), "0xe9"),
    ("unreadable-file", append("runtime.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n"), "conflict"),
    ("unreadable-file", lambda acme: (acme.folder / "link.md").symlink_to(acme.source / "README.md"), "symlink"),
    ("unreadable-file", lambda acme: (acme.folder / "folder").symlink_to(acme.source), "symlink"),
    ("unreadable-file", put({"big.md": "x" * (8 * 1024**2 + 1)}), "8 MB"),
    ("unreadable-file", put({"deep.md": "> " * 65 + "x"}), "64 levels"),
    ("unreadable-file", put({"deep.md": "- " * 100_000 + "x"}), "64 levels"),
    ("bad-front-matter", edit(CLAIM_FILE, "Never stale", "Never: stale: ever"), "put quotes"),
    ("bad-front-matter", edit(CLAIM_FILE, "label:", "label: A\nlabel:"), "label"),
    ("bad-front-matter", edit(CLAIM_FILE, "label:", "Label: A\nlabel:"), "label"),
    ("bad-front-matter", edit(CLAIM_FILE, "{doctrine: claimed}", "claimed"), "mapping of layers"),
    ("bad-front-matter", edit(CLAIM_FILE, "Never stale", "[a, b]"), "must be text"),
    ("bad-front-matter", edit(CLAIM_FILE, "}\n---\n", "}\n\n"), "no end"),
    ("bad-front-matter", note("part-of: {a: b}"), "list of values"),
    ("bad-front-matter", note("x: *nowhere"), "nowhere"),
    ("bad-front-matter", note("x: " + "[" * 70 + "]" * 70), "64"),
    ("bad-front-matter", note("x: " + "[" * 5000 + "]" * 5000), "limit of 64"),
    (
        "bad-front-matter",
        note("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))),
        "100,000",
    ),
    ("bad-front-matter", put({"index.md": "---\nsource: somewhere\n---\n"}), "identity and revision"),
    ("bad-front-matter", manifest("members: [a]"), "sha256"),
    ("bad-front-matter", manifest("members: {runtime.md: a}"), "sha256"),
    ("bad-front-matter", manifest("- a"), "set of keys"),
    ("no-source", put({"../stray.md": CLAIM}), "outside any analysis"),
    ("bad-pin", pinned(None), "abbreviated"),
    ("bad-pin", pinned("main"), "not a commit"),
    ("bad-pin", pinned("--upload-pack=x"), "not a commit"),
    ("bad-pin", edit("index.md", f"  identity: {IDENTITY}\n", ""), "no identity"),
    ("bad-pin", put({"index.md": "---\nreviewed-boundary: abc\n---\n"}), "does not declare"),
    ("pin-conflict", registered(revision="f" * 40), "revision of SRC-1"),
    ("pin-conflict", registered(identity="https://github.com/acme/other"), "identity of SRC-1"),
    ("pin-conflict", registered(kind="capture"), "kind of SRC-1"),
    ("pin-conflict", edit("epistemic.md", "type:", f"reviewed-boundary: {'f' * 40}\ntype:"), "reviewed-boundary"),
    (
        "pin-conflict",
        steps(edit("epistemic.md", "type:", "run-id: a\ntype:"), edit("index.md", "system:", "run-id: b\nsystem:")),
        "run-id",
    ),
    ("source-unavailable", pinned("f" * 40), "lacks the commit"),
    ("source-unavailable", lambda acme: acme.configure({"mirrors": {}}), "fetch is false"),
    ("source-unavailable", lambda acme: acme.configure({"mirrors": {IDENTITY: "nowhere"}}), "not a folder"),
    ("source-unavailable", lambda acme: acme.configure({"mirrors": {IDENTITY: "docs"}}), "not a clone"),
    ("source-unavailable", edit("index.md", IDENTITY, "."), "no .git"),
    ("duplicate-id", put({"again.md": CLAIM}), "declared twice"),
    ("url-conflict", put({"Runtime.md": "# Other\n"}), "same URL"),
    ("url-conflict", put({"rt-rte-evict.md": "# Other\n"}), "same URL"),
    ("url-conflict", put({"../../docs/records/acme/runtime.md": "# Mine\n"}), "same URL"),
    ("url-conflict", put({"../../docs/records/index.md": "# Mine\n"}), "list of analyses"),
    ("url-conflict", lambda acme: acme.add_analysis("ACME"), "same URL"),
    ("unknown-id", edit("epistemic.md", "| RT-OBJ-entry | see", "| RT-OBJ-entri | see"), "did you mean RT-OBJ-entry"),
    ("unknown-id", note("part-of: RT-OBJ-nothing-like-it"), "declare it"),
    ("unknown-id", note("part-of: the whole"), "the whole"),
    ("unknown-id", append("runtime.md", "[RT-RTE-gone](runtime.md#rt-rte-gone)"), "RT-RTE-gone"),
    ("unknown-id", append("runtime.md", "#### On RT-RTE-gone\nMore."), "RT-RTE-gone"),
    ("unknown-id", cited("SRC-2 `src/evict.py`"), "SRC-2"),
    ("wrong-link", edit("epistemic.md", "#rt-rte-evict", "#rt-obj-entry"), "leads to RT-OBJ-entry"),
    ("broken-link", append("runtime.md", "[more](epistemik.md)"), "did you mean 'epistemic.md'"),
    ("broken-link", append("runtime.md", "[more](epistemic.md#bounded-conclusions)"), "'#bounded-conclusion'"),
    ("broken-link", append("runtime.md", "[more](epistemic.md#rt-rte-evict)"), "bare ID"),
    ("broken-link", append("runtime.md", "[more](gone.md#rt-rte-evict)"), "bare ID"),
    ("broken-link", append("runtime.md", "[more](claims\\EPI-CLM-fresh.md)"), "backslash"),
    ("broken-link", append("runtime.md", "[more](../../mkdocs.yml)"), "are published"),
    ("broken-link", append("runtime.md", "[more](../../docs/index.md#nowhere)"), "no heading"),
    ("relation-cycle", steps(note("part-of: RT-OBJ-entry"), append("runtime.md", "Part of: RT-OBJ-note")), "part-of"),
    ("broken-link", put({"../../docs/index.md": "[it](../records/acme/runtime.md#gone)"}), "no heading"),
    ("wrong-link", append("runtime.md", "[RT-RTE-evict — Eviction](#rt-obj-entry)"), "leads to RT-OBJ-entry"),
    ("malformed-id", edit("epistemic.md", "| RT-RTE-evict |", "| RT-RTE-Evict |"), "write RT-RTE-evict"),
    ("malformed-id", edit("epistemic.md", LEDGER, COMPACT_LEDGER.replace("CLM", "CML")), "links nothing"),
    ("missing-path", edit("epistemic.md", LEDGER, COMPACT_LEDGER + "Source anchor: `src/gone.py`\n"), "gone.py"),
    ("missing-path", append("runtime.md", "| What | Evidence |\n|-|-|\n| `a || b` | `src/gone.py` |"), "gone.py"),
    ("missing-path", append("runtime.md", "<!-- Never closed.\n\nSRC-1 `src/gone.py`"), "gone.py"),
    ("missing-path", append("runtime.md", "<!-- Closed. --> SRC-1 `src/gone.py`"), "gone.py"),
    ("missing-path", append("runtime.md", "<?php\n\nSRC-1 `src/gone.py`"), "gone.py"),
    ("relation-cycle", note("superseded-by: RT-OBJ-note"), "superseded-by"),
    ("missing-path", cited("`src/evikt.py`"), "closest is src/evict.py"),
    ("missing-path", cited("`src`"), "folder"),
    ("missing-path", cited("`../site/mkdocs.yml`"), "no file"),
    ("missing-path", edit("runtime.md", "src/store.py:2-3", "lib/store.py"), "closest is src/store.py"),
    ("missing-path", edit("runtime.md", "src/store.py:2-3", "src\\store.py"), "backslash"),
    ("missing-path", note("anchors: [Makefile]"), "Makefile"),
    ("bad-range", edit("runtime.md", ":2-3", ":3-2"), "reversed"),
    ("bad-range", edit("runtime.md", ":2-3", ":2-4"), "it has 3 lines"),
    ("bad-range", cited("`src/evict.py:0-7`"), "outside"),
    ("bad-attribution", cited("somewhere in the code"), "cannot be read"),
    ("bad-attribution", cited("`src/evict.py` @ `fffffff`"), "not the pin"),
    ("source-unavailable", cited(f"`src/evict.py` @ `{'f' * 40}`"), "the commit of a stamp"),
    ("stale-evidence", stamp_and_move_the_pin, "epireport reread acme RT-OBJ-entry"),
    ("bad-attribution", cited(f"{IDENTITY}/blob/main/src/evict.py"), "not the pin"),
    ("bad-attribution", cited("https://github.com/other/cache/blob/main/a.py"), "not a file of"),
    ("bad-attribution", append("runtime.md", f"[code]({IDENTITY}/blob/main/src/evict.py)"), "not the pin"),
    ("bad-attribution", append("runtime.md", "> --- `src/evict.py`"), "no quoted text"),
    (
        "quote-not-found",
        edit("runtime.md", "expired(now)", "expired(then)"),
        "closest is line 6: if entry.expired(now):",
    ),
    ("quote-not-found", edit("runtime.md", "del self.items", "del self.things"), "closest is line 7"),
    ("quote-not-found", edit("runtime.md", "if entry", "If entry"), "closest is line 6"),
    ("quote-not-found", cited("`README.md`"), "it is in src/evict.py"),
    ("quote-not-found", cited("`src/evict.py:1-5`"), "`src/evict.py:6-7`"),
    ("quote-not-found", append("runtime.md", "> zzz\n> --- `README.md`"), "nothing there is like it"),
    (
        "quote-ambiguous",
        append("runtime.md", "> return None\n> --- `src/evict.py`"),
        "`src/evict.py:8` or --- `src/evict.py:13`",
    ),
    ("quote-ambiguous", append("runtime.md", "> items\n> --- `src/evict.py:5`"), "quote more"),
    ("bad-value", edit("runtime.md", "status: wired", "status: wierd"), "did you mean 'wired'"),
    ("bad-value", edit(CLAIM_FILE, "claimed", "no"), "write one of"),
    ("bad-value", edit("epistemic.md", "| retention |", "| keeping |"), "route function"),
    ("bad-value", edit("epistemic.md", LEDGER, COMPACT_LEDGER.replace("implemented", "done")), "architectural status"),
    ("bad-table", edit("epistemic.md", "Runs on a timer", "a | b"), "9 cells"),
    ("bad-table", edit("epistemic.md", " A value |", ""), "2 cells"),
    ("bad-table", edit("epistemic.md", "Gap |\n|---|", "Gap |\n|"), "row of dashes"),
    (
        "manifest-mismatch",
        manifest("members: {runtime.md: {sha256: '00'}}"),
        hashlib.sha256(RUNTIME.encode()).hexdigest(),
    ),
    ("unknown-mention", append("runtime.md", "See RT-RTE-evicts."), "did you mean RT-RTE-evict"),
    ("malformed-id", append("runtime.md", "#### RT-RTE-Evict_2"), "write RT-RTE-evict-2"),
    ("malformed-id", append("runtime.md", "#### RT-RTF-evict"), "[PREFIX-]KIND-name"),
    ("malformed-id", edit(CLAIM_FILE, "id: EPI-CLM-fresh", "id: epi-clm-fresh"), "write EPI-CLM-fresh"),
    ("missing-id", edit(CLAIM_FILE, "id: EPI-CLM-fresh\n", ""), "add 'id: EPI-CLM-fresh'"),
    ("missing-id", put({"fast.md": CLAIM.replace("id: EPI-CLM-fresh\n", "")}), "'label' and 'status'"),
    ("unmatched-axes", lambda acme: acme.configure({"axes": {"A": {"path": "typ", "values": "."}}}), "are 'type'"),
    ("unassessed-claim", edit("epistemic.md", "Old entries go in time", ""), "no supported conclusion"),
    ("misspelt-key", edit(CLAIM_FILE, "label:", "lable:"), "write 'label'"),
    ("misspelt-key", note("part_of: RT-OBJ-entry"), "write 'part-of'"),
    ("misspelt-key", edit("index.md", "source:", "sorce:"), "write 'source'"),
    ("missing-field", edit("runtime.md", "- Immediate return: nothing.\n", ""), "lacks the field"),
    ("missing-field", edit("runtime.md", " nothing.\n", "\n"), "is empty"),
    ("missing-field", edit("runtime.md", " — nothing is delegated", ""), "no reason"),
    ("missing-field", edit("runtime.md", "- implementation conclusion status: wired\n", ""), "no status"),
    ("missing-section", edit("epistemic.md", "## Shared records", ""), "Shared records"),
    ("missing-member", manifest("members: {gone.md: {sha256: '00'}}"), "gone.md"),
    ("missing-member", manifest("members: {../../mkdocs.yml: {sha256: '00'}}"), "absent"),
    ("uncheckable-evidence", lfs, "LFS pointer"),
    ("unpinned-link", listed(f"[code]({IDENTITY}/blob/main/src/evict.py)"), "is at 'main'"),
    ("excerpt-differs", with_a_changed_excerpt, "src/store.py"),
    ("unassessed-claim", put({"other.md": CLAIM.replace("fresh", "fast")}), "EPI-CLM-fast"),
    ("no-evidence", note("label: Note", "Words alone."), "RT-OBJ-note"),
    (
        "superseded-citation",
        steps(note(""), append("index.md", "Amendment: RT-OBJ-entry is superseded by RT-OBJ-note.")),
        "RT-OBJ-note",
    ),
    ("unclosed-fence", append("runtime.md", "```python\nsweep()"), "end the code"),
    ("unread-evidence", append("runtime.md", "> made_up()\n> - `src/evict.py`"), "---"),
    ("needs-rereading", put({"REREAD.yaml": f"RT-RTE-evict: {'a' * 40}\n"}), "RT-RTE-evict"),
    ("bad-front-matter", put({"REREAD.yaml": "RT-RTE-evict: main\n"}), "full commit"),
    ("bad-front-matter", put({"REREAD.yaml": "RT-RTE-evict: [\n"}), ""),
    ("status-conflict", edit("epistemic.md", "| implemented |", "| doctrine only |"), "ledger says 'doctrine only'"),
    (
        "status-conflict",
        append("runtime.md", "#### On RT-RTE-evict\n- implementation conclusion status: absent"),
        "both 'wired' and 'absent'",
    ),
    ("mismatch-conflict", edit("epistemic.md", "A read between sweeps", "none"), "EPI-CLM-fresh"),
    ("misspelt-layer", edit(CLAIM_FILE, "doctrine:", "implementaton:"), "write 'implementation'"),
    ("cut-value", edit(CLAIM_FILE, "Never stale", "Fixes #12"), "quotes"),
]


def test_the_sound_analysis_has_no_finding(acme):
    line = "1 analysis, 3 records, 2 of 2 quotations and 3 of 3 anchors verified: 0 errors, 0 warnings\n"
    assert acme.run("check", "--strict") == (0, line, "")


def test_every_code_has_a_planted_fault():
    assert {code for code, _, _ in FAULTS} == set(RULES)


@pytest.mark.parametrize(("code", "plant", "words"), FAULTS, ids=[f"{code}: {words[:30]}" for code, _, words in FAULTS])
def test_one_fault_gives_one_finding(acme, code, plant, words):
    plant(acme)
    level = RULES[code].level
    [finding] = acme.findings(notices=level == "notice")
    assert (finding["code"], finding["level"]) == (code, level)
    assert words in f"{finding['message']} {finding['hint']}"
    assert acme.run("check").status == (level == "error")
    assert acme.run("check", "--strict").status == (level != "notice")


def test_a_site_shows_every_kind_of_fault(acme):
    planted = {code: plant for code, plant, _ in reversed(FAULTS)}
    for number, (code, plant) in enumerate(planted.items()):
        if code not in ("url-conflict", "uncheckable-evidence", "unpinned-link", "unmatched-axes"):
            acme.add_analysis(f"a{number}")
            acme.folder = acme.root / f"records/a{number}"
            plant(acme)
    acme.build()
    for finding in acme.findings(notices=True):
        name = finding["file"].split("/")[1].removesuffix(".md")
        published = "could not be read" if finding["code"] == "source-unavailable" else finding["message"]
        assert published in acme.page(f"records/{name}").select_one(".epi").get_text()


def test_a_finding_has_its_position_and_record(acme):
    acme.edit("runtime.md", "expired(now)", "expired(then)")
    [finding] = acme.findings()
    assert [finding[key] for key in ("file", "line", "column", "record")] == [
        "records/acme/runtime.md",
        19,
        1,
        "RT-RTE-evict",
    ]
    assert acme.run("check").out.splitlines() == [
        f"records/acme/runtime.md:19:1: error[quote-not-found] not in src/evict.py at {acme.pin[:7]}",
        "  hint: closest is line 6: if entry.expired(now):",
        "  19 | > if entry.expired(then):",
        "     | ^^^^^^^^^^^^^^^^^^^^^^^^^",
        "  20 | >     del self.items[key]",
        "     | ^^^^^^^^^^^^^^^^^^^^^^^^^",
        "  21 | > --- `src/evict.py`",
        "     | ^^^^^^^^^^^^^^^^^^^^",
        "1 analysis, 3 records, 1 of 2 quotations and 3 of 3 anchors verified: 1 error, 0 warnings",
    ]


@pytest.mark.parametrize(("level", "status", "shown"), [("warning", 0, ["warning"]), ("ignore", 0, [])])
def test_a_level_changes_the_finding_but_not_the_evidence(acme, level, status, shown):
    acme.edit("runtime.md", "expired(now)", "expired(then)")
    acme.configure({"levels": {"quote-not-found": level}})
    assert [finding["level"] for finding in acme.findings()] == shown
    assert acme.run("check").status == status
    assert "1 of 2 quotations" in acme.run("check").out


def test_kinds_can_be_added_and_changed(acme):
    acme.configure({"kinds": {"RSK": {"name": "Risk", "required": ["Likely cost"]}, "RTE": {"required": []}}})
    acme.edit("runtime.md", "- Immediate return: nothing.\n", "")
    acme.append("runtime.md", "#### RSK-1\nLikely cost: high\n\n#### RSK-2\nText.")
    assert "RSK-2 lacks the field 'Likely cost'" in acme.only_finding()


def test_a_conflict_is_laid_on_the_odd_one_out(acme):
    acme.write({"a.md": INDEX.format(identity=IDENTITY, pin="f" * 40)})
    assert [(finding["code"], finding["file"]) for finding in acme.findings()] == [
        ("pin-conflict", "records/acme/a.md")
    ]
