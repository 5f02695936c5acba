"""`--append-to`."""

import hashlib

import pytest

from tests.support import CLAIM_FILE, RUNTIME, contents

SEARCH = "- Searched: `nothing`: no hits"
BLOCK = "> import time\n> --- `src/evict.py`"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\nid: ABS-x\n---\n", "---\nid: ABS-x\n---\n\nNEW\n"),
        ("---\nid: ABS-x\n---\n# Title\nText.", "---\nid: ABS-x\n---\n# Title\nText.\n\nNEW\n"),
        ("## ABS-x\n\nText.\n\n\n## Next\n", "## ABS-x\n\nText.\n\nNEW\n\n\n## Next\n"),
        ("## ABS-x\n### Why\nText.\n### OBJ-part\n", "## ABS-x\n### Why\nText.\n\nNEW\n\n### OBJ-part\n"),
        ("## ABS-x\n\n### On RT-OBJ-entry\n", "## ABS-x\n\nNEW\n\n### On RT-OBJ-entry\n"),
        ("\ufeff## ABS-x\r\né😀\r\n", "\ufeff## ABS-x\r\né😀\r\n\r\nNEW\r\n"),
    ],
)
def test_it_goes_to_the_end_of_the_records_own_text(acme, before, after):
    for arguments, new in ((["quote", "acme", "src/evict.py:1"], BLOCK), (["search", "acme", "nothing"], SEARCH)):
        acme.write({"z.md": before})
        assert acme.run(*arguments, "--append-to", "ABS-x").out == "Added to ABS-x in records/acme/z.md\n"
        new = new.replace("\n", "\r\n") if "\r" in before else new
        assert (acme.folder / "z.md").read_bytes().decode() == after.replace("NEW", new)


def test_two_stay_two_and_a_right_digest_stays_right(acme):
    acme.write(
        {"ARTIFACT.yaml": f"members: {{runtime.md: {{sha256: {hashlib.sha256(RUNTIME.encode()).hexdigest()}}}}}\n"}
    )
    for arguments in (["quote", "acme", "src/evict.py:1"], ["search", "acme", "nothing"]):
        for _ in range(2):
            acme.run(*arguments, "--append-to", "RT-RTE-evict")
    assert "4 of 4 quotations, 3 of 3 anchors and 2 of 2 searches verified: 0 errors" in acme.run("check").out
    assert f"{SEARCH}\n{SEARCH}\n\n#### RT-OBJ-entry" in (acme.folder / "runtime.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["RT-RTE-evikt"], 2, "did you mean RT-RTE-evict"),
        (["EPI-CLM-fresh"], 2, "would not be read"),
        (["RT-RTE-evict", "--dry-run"], 0, "+> import time"),
    ],
)
def test_a_refusal_or_a_dry_run_changes_nothing(acme, arguments, status, words):
    acme.append(CLAIM_FILE, "~~~\nnever closed\n")
    before = contents(acme.folder)
    run = acme.run("quote", "acme", "src/evict.py:1", "--append-to", *arguments)
    assert (run.status, words in run.out + run.err, contents(acme.folder)) == (status, True, before)
