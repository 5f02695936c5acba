"""An absence behind a claim: how it is written, and what it reaches."""

import pytest

from tests.support import CLAIM_FILE, commit, edit, put

ABSENCE = "---\nid: ABS-retry\nlabel: No retry\nsearched: '`retry` in `src/`: no hits'\n---\n"
ON_THE_CLAIM = edit(CLAIM_FILE, "label:", "absences: [ABS-retry]\nlabel:")


@pytest.fixture
def acme(acme):
    acme.write({"absence.md": ABSENCE})
    return acme


def relations(acme):
    return [link["relation"] for link in acme.model()["links"] if "ABS-retry" in (link["from"], link["to"])]


@pytest.mark.parametrize(
    "change",
    [
        ON_THE_CLAIM,
        edit(CLAIM_FILE, "label:", "Absences: ../absence.md\nlabel:"),
        edit(CLAIM_FILE, "label:", "comparison: {conclusion: See ABS-retry.}\nlabel:"),
        put({"absence.md": ABSENCE.replace("label:", "claims: EPI-CLM-fresh\nlabel:")}),
        edit("epistemic.md", "A read between sweeps", "A read between sweeps; see ABS-retry"),
        edit("epistemic.md", "#rt-rte-evict)", "#rt-rte-evict), ABS-retry"),
    ],
)
def test_each_way_to_write_it_gives_one_link(acme, change):
    change(acme)
    assert (relations(acme), acme.codes()) == (["assessed-against"], [])


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("absences: none that are long-lived", []),
        ("absence: of a timer", []),
        ("absences: {timer: none}", []),
        ("absences: [ABS-rety]", ["unknown-id"]),
        ("absence: [ABS-retry]", ["misspelt-key"]),
    ],
)
def test_prose_under_the_key_is_the_authors_own_and_a_slip_is_reported(acme, line, codes):
    acme.edit(CLAIM_FILE, "label:", f"{line}\nlabel:")
    assert acme.codes() == codes


def test_new_links_an_absence_to_its_claim(acme):
    assert acme.run("new", "acme", "CLM-2", "--absence", "ABS-retry").status == 0
    assert acme.run("new", "acme", "ABS-2", "--claim", "CLM-2").status == 0
    assert {link["to"] for link in acme.model()["links"] if link["from"] == "CLM-2"} == {"ABS-retry", "ABS-2"}


def test_it_reaches_the_claim_in_diff_and_drift(acme):
    ON_THE_CLAIM(acme)
    commit(acme.root, {".gitignore": ".cache\n"})
    acme.edit("absence.md", "No retry", "No second try")
    [changed] = acme.run("diff", "HEAD", "--format", "json").json["analyses"]
    assert changed["reasons"] == {"EPI-CLM-fresh": ["its absence ABS-retry changed"]}
    commit(acme.source, {"src/again.py": "retry()\n"})
    [drifted] = acme.run("drift", "--format", "json").json["analyses"]
    assert drifted["affected_claims"] == ["EPI-CLM-fresh"]


def test_it_is_shown_with_the_claim(acme):
    ON_THE_CLAIM(acme)
    acme.build()
    for page in acme.page("records/acme").select_one(".epi-claim"), acme.page("records/acme/epi-clm-fresh"):
        assert "ABS-retry No retry absence Searched retry in src/: no hits verified" in " ".join(page.text.split())
    assert acme.page("records/acme/abs-retry").select_one("#epi-claims + ul a").text == "EPI-CLM-fresh"
