"""The list and the pages across analyses, as a reader without JavaScript gets them."""

import csv
import io

import pytest

from tests.crawling import broken_links, nav
from tests.support import CLAIM, CLAIM_FILE, LEDGER, append, edit, put


def texts(page, selector):
    return [" ".join(tag.get_text(" ").split()) for tag in page.select(selector)]


def spreadsheet(acme, name):
    text = (acme.root / f"site/records/epireport-assets/{name}.csv").read_bytes().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_the_list_counts_evidence_and_mismatches(acme):
    acme.append("runtime.md", "Searched: `sleep` in `src/`: 0 hits\n")
    acme.build(strict=True)
    page = acme.page("records")
    row = dict(zip(texts(page, ".epi-analyses th"), texts(page, ".epi-analyses td"), strict=True))
    assert row == row | {
        "Analysis": "Acme cache",
        "Mismatches": "1 entry 1 claim",
        "Quotations verified": "2 of 2",
        "Anchors verified": "3 of 3",
        "Searches verified": "1 of 1",
    }


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        (edit("runtime.md", "(now)", "(then)"), "1 quotation failed: the text is not in the cited file."),
        (append("runtime.md", "SRC-1 `src/gone.py`"), "1 anchor failed: the pinned commit has no such file."),
        (
            append("runtime.md", "> text\n> --- `README.md:40`"),
            "1 quotation unverified: the lines of README.md:40 are outside the file.",
        ),
        (
            lambda acme: acme.configure({"mirrors": {}}),
            "The source could not be read when this site was built, so its 2 quotations and 3 anchors were not checked.",
        ),
    ],
)
def test_unverified_evidence_is_flagged_with_its_cause(acme, change, flag):
    change(acme)
    acme.build()
    for url in ("", "acme", "epireport-claims", "epireport-ledger", "epireport-compare"):
        [note] = texts(acme.page(f"records/{url}"), "p.epi-note")
        assert note.startswith(flag)


def test_all_claims_and_entries_are_there_without_a_script(acme):
    acme.add_analysis("an other")
    acme.write({"../an other/claims/CLM-fast.md": CLAIM.replace("EPI-CLM-fresh", "CLM-fast")})
    assert broken_links(acme.build(strict=True)) == []
    claims = texts(acme.page("records/epireport-claims"), "tbody tr")
    assert claims[0] == (
        "Never stale EPI-CLM-fresh Reads are fresh Old entries go in time Assessed against RT-RTE-evict "
        "retention · implemented A read between sweeps Runs on a timer"
    )
    assert [("No route or comparison row names" in claim, "None is recorded" in claim) for claim in claims[1:]] == [
        (1, 0),
        (0, 0),
    ]
    entry = "RT-RTE-evict Eviction by age retention implemented RT-OBJ-entry EPI-CLM-fresh Runs on a timer"
    assert texts(acme.page("records/epireport-ledger"), "tbody tr") == [entry, entry]
    sides = acme.page("records/epireport-compare")
    assert texts(sides, ".epi h2, .epi h3") == ["Retention", "Acme cache (acme)", "Acme cache (an other)"]
    assert nav(acme)[1:5] == ["All analyses", "All claims", "All ledger entries", "Side by side"]
    assert [(row["Analysis"], row["Has a route or a comparison row"]) for row in spreadsheet(acme, "claims")] == [
        ("acme", "yes"),
        ("an other", "no"),
        ("an other", "yes"),
    ]


def test_an_entry_with_a_fault_is_not_left_out(acme):
    acme.edit("epistemic.md", LEDGER, LEDGER + "| RTE-gone | | guessed | none | a | b | CLM-gone | none |\n")
    assert broken_links(acme.build()) == []
    assert texts(acme.page("records/epireport-compare"), ".epi h2") == ["Retention", "No function is stated"]
    assert [row["Status"] for row in spreadsheet(acme, "ledger")] == ["implemented", "guessed"]
    assert spreadsheet(acme, "ledger")[0]["URL"].startswith("/records/acme/epistemic/#epi-entry-")


@pytest.mark.parametrize(
    "change",
    [put({"epistemic.md": None, CLAIM_FILE: None}), lambda acme: acme.configure({"records_dir": "records/acme"})],
)
def test_the_pages_hold_for_an_analysis_with_no_claim_or_at_the_root(acme, change):
    change(acme)
    assert broken_links(acme.build(strict=True)) == []


def test_a_spreadsheet_runs_no_cell(acme):
    saved = {
        '=HYPERLINK("x", "é")': '\'=HYPERLINK("x", "é")',
        "+1": "'+1",
        "-2+3": "'-2+3",
        "@SUM(A1)": "'@SUM(A1)",
        "late;=1+1": "late;'=1+1",
        "a = b; c": "a = b; c",
    }
    entry = LEDGER.splitlines(keepends=True)[-1]
    acme.edit("epistemic.md", entry, "".join(entry.replace("Runs on a timer", written) for written in saved))
    acme.build()
    assert [row["Mismatch"] for row in spreadsheet(acme, "ledger")] == list(saved.values())


def test_the_manual_links_to_them(acme):
    acme.write({"../../docs/index.md": "[a](records/epireport-claims.md) [b](records/epireport-compare.md)"})
    assert (acme.codes(), broken_links(acme.build(strict=True))) == ([], [])
