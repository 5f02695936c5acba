"""The record format, and the ways in which people really save it."""

import hashlib
import re

import pytest

from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, Vocabulary
from mkdocs_epireport.reading.document.reader import read_document
from tests.support import CLAIM_FILE, COMPACT_LEDGER, IDENTITY, LEDGER, QUOTATION, RUNTIME, edit


def without_lines(value):
    if isinstance(value, dict):
        return {key: without_lines(item) for key, item in value.items() if key != "line"}
    return [without_lines(item) for item in value] if isinstance(value, list) else value


def links(acme, relation):
    return sorted({(link["from"], link["to"]) for link in acme.model()["links"] if link["relation"] == relation})


def record(acme, name):
    return next(each for each in acme.model()["records"] if each["id"] == name)


def test_the_model(acme):
    model = acme.model()
    assert (model["name"], model["title"]) == ("acme", "Acme cache")
    assert model["sources"] == [
        {"id": "SRC-1", "kind": "git", "identity": IDENTITY, "revision": acme.pin, "available": True}
    ]
    route = record(acme, "RT-RTE-evict")
    assert (route["kind"], route["label"], route["file"], route["line"]) == (
        "RTE",
        "Eviction by age",
        "records/acme/runtime.md",
        5,
    )
    assert (route["status"], route["fields"]["later-read-back"]) == (
        {"implementation": "wired"},
        "the entry is absent.",
    )
    assert links(acme, "assessed-against") == [("EPI-CLM-fresh", "RT-RTE-evict")]
    assert links(acme, "acts-on") == [("RT-RTE-evict", "RT-OBJ-entry")]
    [entry] = model["ledger"]
    assert (entry["function"], entry["status"], entry["mismatch"]) == ("retention", "implemented", "Runs on a timer")
    assert model["quotations"][1] == {
        "source_text": "        if entry.expired(now):\n            del self.items[key]",
        "stamp": None,
        "source": "SRC-1",
        "path": "src/evict.py",
        "status": "verified",
        "symbol": None,
        "text": "if entry.expired(now):\n    del self.items[key]",
        "gaps": [],
        "definition": "evict",
        "lines": [6, 7],
        "url": f"{IDENTITY}/blob/{acme.pin}/src/evict.py#L6-L7",
        "record": "RT-RTE-evict",
        "records": ["RT-RTE-evict"],
        "file": "records/acme/runtime.md",
        "line": 19,
    }


SAVED = {
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no final newline": str.rstrip,
    "blank first line": lambda text: "\n" + text,
    "spare blank lines": lambda text: text.replace("\n\n", "\n\n\n\n").replace("\n- ", "\n\n- "),
    "* bullets": lambda text: text.replace("\n- ", "\n* "),
    "+ bullets": lambda text: text.replace("\n- ", "\n+ "),
    "no-break spaces": lambda text: text.replace("# ", "#\xa0").replace("\n- ", "\n-\xa0"),
    "hard breaks": lambda text: re.sub(r"\n- (?!impl)", r"\\\n", text).replace("\n- ", "\n"),
    "plural labels": lambda text: text.replace(LEDGER, re.sub("IDs?:", "ID(s):", COMPACT_LEDGER)),
    "a title on a ledger entry": lambda text: text.replace(LEDGER, "**Sweep**\n" + COMPACT_LEDGER),
    "no bullets": lambda text: text.replace("\n- ", "\n"),
    "bold labels": lambda text: re.sub(r"\n- ([^:]+):", r"\n- **\1:**", text),
    "labels in capitals": lambda text: re.sub(r"\n- [^:]+:", lambda label: label[0].upper(), text),
    "wrapped field": lambda text: text.replace("entry is absent", "entry\n  is absent"),
    "em dash": lambda text: text.replace("> --- ", "> — "),
    "two hyphens": lambda text: text.replace("> --- ", "> -- "),
    "padded tables": lambda text: text.replace(" | ", "     |  ").replace("|---", "| :------ "),
    "pin in capitals": lambda text: re.sub("[0-9a-f]{40}", lambda pin: pin[0].upper(), text),
    "label in the heading": lambda text: text.replace("\nLabel: ", " — "),
    "compact ledger": lambda text: text.replace(LEDGER, COMPACT_LEDGER),
    "no space after a label": lambda text: text.replace(LEDGER, COMPACT_LEDGER.replace(": ", ":")),
    "compact ledger as a list": lambda text: text.replace(LEDGER, re.sub("(?m)^(?=.)", "- ", COMPACT_LEDGER)),
    "quotation in a list": lambda text: text.replace(
        QUOTATION, "1. <!-- So: -->\n\n" + re.sub("(?m)^>", "   >", QUOTATION)
    ),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_ordinary_files_give_the_same_model(acme, save):
    clean = without_lines(acme.model())
    for file in acme.folder.rglob("*.md"):
        file.write_bytes(save(file.read_text(encoding="utf-8")).encode())
    assert acme.findings(notices=True) == []
    saved = without_lines(acme.model())
    for report in saved["reports"]:  # which gives its front matter as it is written
        if source := report["front_matter"].get("source"):
            source["revision"] = source["revision"].lower()
    assert saved == clean


def test_lines_are_counted_as_git_counts_them(acme):
    acme.write({"runtime.md": RUNTIME.replace("\n", "\r")})
    assert (acme.codes(), record(acme, "RT-OBJ-entry")["line"]) == ([], 1)


@pytest.mark.parametrize("identity", [f"{IDENTITY}.git", f"{IDENTITY}/", "https://GitHub.com/Acme/Cache"])
def test_an_identity_in_another_spelling_finds_its_mirror(acme, identity):
    acme.edit("index.md", IDENTITY, identity)
    assert acme.run("check", "--strict").status == 0


@pytest.mark.parametrize("pin", ["0123456701" * 4, "1" * 20 + "e" + "1" * 19])
def test_a_pin_that_looks_like_a_number_is_kept_as_written(acme, pin):
    acme.edit("index.md", acme.pin, pin)
    assert acme.model()["sources"][0]["revision"] == pin
    assert acme.codes() == ["source-unavailable"]


def test_a_manifest_forgives_only_line_endings(acme):
    acme.write(
        {"ARTIFACT.yaml": f"members:\n  runtime.md: {{sha256: {hashlib.sha256(RUNTIME.encode()).hexdigest()}}}\n"}
    )
    for text, codes in ((RUNTIME, []), (SAVED["CRLF"](RUNTIME), []), (SAVED["BOM"](RUNTIME), ["manifest-mismatch"])):
        acme.write({"runtime.md": text})
        assert acme.codes() == codes


def test_front_matter_keeps_scalars_as_text_and_unknown_keys_as_fields(acme):
    acme.edit(
        CLAIM_FILE,
        "label: Never stale",
        "label: no\nversion: 1.10\nSeen on: 2026-02-30\nby: &x {a: [RT-OBJ-entry]}\nto: *x",
    )
    claim = record(acme, "EPI-CLM-fresh")
    nested = {"a": ["RT-OBJ-entry"]}
    assert (claim["label"], claim["fields"]) == (
        "no",
        {"version": "1.10", "seen-on": "2026-02-30", "by": nested, "to": nested},
    )
    assert ("EPI-CLM-fresh", "RT-OBJ-entry") in links(acme, "mentions")


@pytest.mark.parametrize("value", ["RT-RTE-evict", "[RT-RTE-evict]", "../runtime.md#rt-rte-evict"])
def test_a_relation_in_front_matter(acme, value):
    acme.write(
        {
            "claims/other.md": f"---\nid: CLM-2\nroutes: {value}\nsuperseded-by: []\npart-of: claims/../EPI-CLM-fresh.md\n---\n"
        }
    )
    assert ("CLM-2", "RT-RTE-evict") in links(acme, "assessed-against")
    assert links(acme, "part-of") == [("CLM-2", "EPI-CLM-fresh")]


def test_an_amendment_relates_only_its_opening_ids(acme):
    acme.append(
        "runtime.md",
        "#### OBJ-1\n\n#### OBJ-2\n\n#### OBJ-3\n\n## Notes\n\nAmendment: OBJ-1 is superseded by OBJ-2 and OBJ-3. See RT-OBJ-entry.",
    )
    assert links(acme, "superseded-by") == [("OBJ-1", "OBJ-2"), ("OBJ-1", "OBJ-3")]


def test_another_kind_in_a_cell_is_a_mention(acme):
    acme.edit("epistemic.md", "#rt-rte-evict) |", "#rt-rte-evict), RT-OBJ-entry |")
    assert links(acme, "assessed-against") == [("EPI-CLM-fresh", "RT-RTE-evict")]
    assert acme.codes() == []


def test_compact_entries_may_lack_the_blank_line_and_have_labels_of_their_own(acme):
    acme.edit(
        "epistemic.md",
        LEDGER,
        COMPACT_LEDGER + COMPACT_LEDGER.replace("retention", "other - sweeping") + "Reviewer note: none.\n",
    )
    first, second = acme.model()["ledger"]
    assert (first["function"], second["function"], second["fields"]["reviewer-note"]) == (
        "retention",
        "other — sweeping",
        "none",
    )


PROSE = [
    "`RT-RTE-evict` and CLM-* and RT-RTE-* are fine.",
    "```\n#### RT-RTE-example\nRT-RTE-nowhere\n<<<<<<< HEAD\n```",
    "> Ordinary prose.\n> — A speaker",
    "SRC-1 `Store.put`, `read/write`, `src/*.py`, `/etc/app.py`, `src/<name>.py`",
    "Made at run time: `meta/`, `out/cache.py`.",
    "The phrase implementation conclusion status: whatever is prose here.",
    "Some words and\nImmediate return: a wrapped line.",
    "| Path | Note |\n|---|---|\n| `gone.py` | a \\| b |",
    "[elsewhere](https://example.org/blob/main/a.py), <https://example.org/a>, <a@example.org>, [top](#runtime)",
    "[home](../../docs/index.md#home), [all](../), [own](./), [ref][], [SRC-1](index.md#src-1)\n\n[ref]: epistemic.md",
    '<a id="spot"></a> and [there](#spot)\n\nA title\n-------\n\n[it](#a-title)\n\n## Twice\n\n## Twice\n\n[it](#twice-1)',
    "<!-- A draft.\n\n#### RT-RTE-evict\n\nSRC-1 `src/gone.py`\n-->\n\nText <!-- OBJ-none --> on.",
    "SRC-1 `src/[name].py`, `$HOME/a.py`, `src/(group)/a.py`",
    "## Well-known\n\n## RTE\n\n## How-to-guide",
]


@pytest.mark.parametrize("text", PROSE)
def test_ordinary_prose_raises_no_alarm(acme, text):
    acme.append("runtime.md", text)
    assert acme.run("check", "--strict").out.startswith("1 analysis, 3 records, 2 of 2 quotations and 3 of 3 anchors")
    assert acme.codes() == []


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("SRC-1: `README.md`; `src/` and `src/evict.py:7`.", 3),
        ("| What | Source path |\n|---|---|\n| a | `README.md`, `README.md` |", 2),
        ("IDENTITY/blob/PIN/src/evict.py#L4-L8 and `IDENTITY/blob/PIN/README.md`", 2),
        ("IDENTITY/blob/PIN/src/evict.py—it sweeps", 1),
        ("Only a permalink: `README.md`.", 0),
    ],
)
def test_evidence_positions(acme, text, added):
    acme.append("runtime.md", text.replace("IDENTITY", IDENTITY).replace("PIN", acme.pin))
    assert [anchor["status"] for anchor in acme.model()["anchors"]] == ["verified"] * (3 + added)


@pytest.mark.parametrize(
    "attribution",
    [
        "`src/evict.py:6-7`",
        "`src/evict.py:1,6-7` @ `PIN`",
        "SRC-1 `./src/evict.py`.",
        "IDENTITY/blob/PIN/src/evict.py",
        "[the sweep](IDENTITY/blob/PIN/src/evict.py#L6-L7)",
        "`src/evict.py`\nProse right below.",
    ],
)
def test_forms_of_attribution(acme, attribution):
    acme.edit(
        "runtime.md", "--- `src/evict.py`", "--- " + attribution.replace("IDENTITY", IDENTITY).replace("PIN", acme.pin)
    )
    assert (acme.model()["quotations"][1]["lines"], acme.codes()) == ([6, 7], [])


def test_an_older_analysis_declares_its_source_in_the_register(acme):
    register = f"| Source ID | Kind | Identity | Revision |\n|---|---|---|---|\n| `SRC-1` | Git | `{IDENTITY}` on GitHub | `{acme.pin}` (main) |\n"
    acme.write({"index.md": f"---\nreviewed-boundary: {acme.pin}\n---\n# Old cache\n\n{register}"})
    assert (acme.model()["title"], acme.run("check", "--strict").status) == ("Old cache", 0)


def test_analyses_nest_and_keep_their_ids_apart(acme):
    acme.add_analysis("acme/v2")
    acme.add_analysis("zoë's cache")
    acme.append(
        "runtime.md", "[RT-RTE-evict](v2/runtime.md#rt-rte-evict), [it](<../zoë's cache/claims/EPI-CLM-fresh.md>)"
    )
    assert [each["name"] for each in acme.run("export", "json").json["analyses"]] == ["acme", "acme/v2", "zoë's cache"]
    assert acme.codes() == []


@pytest.mark.parametrize(
    "change",
    [
        edit("index.md", "system:", "Title: A\nsources: [a]\nsystem:"),
        lambda acme: acme.write({"../notes.md": "---\nsources: [a]\n---\nText.\n"}),
    ],
)
def test_an_authors_own_keys_raise_no_alarm(acme, change):
    change(acme)
    assert acme.run("check", "--strict").out.startswith("1 analysis,")


@pytest.mark.parametrize(
    ("line", "wholes"),
    [
        ("Part of: RT-RTE-evict (mostly) and EPI-CLM-fresh", ["EPI-CLM-fresh", "RT-RTE-evict"]),
        ("Part of: RT-RTE-evict (not EPI-CLM-fresh)", ["RT-RTE-evict"]),
        ("Part of: RT-RTE-evict\nIt bears on EPI-CLM-fresh.", ["RT-RTE-evict"]),
    ],
)
def test_only_the_first_ids_after_part_of_are_wholes(acme, line, wholes):
    acme.append("runtime.md", line)
    assert [whole for _, whole in links(acme, "part-of")] == wholes


def test_a_later_clause_of_an_amendment_names_no_successor(acme):
    acme.append("index.md", "Amendment: RT-OBJ-entry is superseded by RT-RTE-evict, and EPI-CLM-fresh is unaffected.")
    assert links(acme, "superseded-by") == [("RT-OBJ-entry", "RT-RTE-evict")]


def test_a_whole_header_wins_over_one_that_starts_like_it(acme):
    acme.edit("epistemic.md", "| Timing |", "| Claimed timing |")
    acme.edit("epistemic.md", "Claimed operation | Implemented route IDs", "Implemented behaviour | Route IDs")
    assert [link["relation"] for link in acme.model()["links"]].count("assessed-against") == 2


@pytest.mark.parametrize("words", ["none", "None found.", "No mismatch", "—"])
def test_ways_to_say_that_there_is_no_mismatch(acme, words):
    acme.edit("epistemic.md", "Runs on a timer", words)
    assert acme.model()["ledger"][0]["mismatch"] is None


def test_a_list_below_a_label_answers_it(acme):
    acme.edit("runtime.md", "- Evidence limits: read, not run.", "\n**Evidence limits:**\n\n- read\n- not run")
    assert (acme.codes(), record(acme, "RT-RTE-evict")["fields"]["evidence-limits"]) == ([], "- read - not run")


@pytest.mark.parametrize("cell", [f"**{IDENTITY}**", f"{IDENTITY}: the main one"])
def test_words_around_an_identity_in_the_register(acme, cell):
    acme.append(
        "index.md", f"| Source ID | Kind | Identity | Revision |\n|-|-|-|-|\n| SRC-1 | git | {cell} | {acme.pin} |"
    )
    assert acme.codes() == []


def test_the_paths_of_a_web_framework_are_checked(acme):
    acme.repin({"app/(shop)/[id]/page.py": "a\n", "routes/$id.py": "a\n"})
    acme.append("runtime.md", "SRC-1 `app/(shop)/[id]/page.py`, `routes/$id.py:2`, `app/(shop)/gone.py`")
    assert acme.codes() == ["bad-range", "missing-path"]


@pytest.mark.parametrize("run", [" ", "*", "- ", "`", "\n> ", "(", "SRC-1 ", "http://a\n\n"])
@pytest.mark.parametrize(
    "text",
    ["SRC-1 `src/evict.py`§`src/store.py`", "> a\n> --- `a.py`§x", "## RTE-a\nLabel: §x", "---\nnote: 'a§'\n---"],
)
def test_a_long_run_is_read_to_its_end(text, run):
    """A pattern that backtracks over it would not end."""
    written = text.replace("§", run * (100_000 // len(run))) + "\n\n## OBJ-last\n"
    document = read_document("a.md", written.encode(), Vocabulary(DEFAULT_KINDS))
    assert "OBJ-last" in [record.id for record in document.records] or "limit" in document.findings[0].message
