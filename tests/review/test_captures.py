"""Each side of a change has its own capture, where that is committed."""

import hashlib

import pytest

from tests.review.support import changes, diff, risks
from tests.support import IDENTITY, commit, git, write

URL = "https://paper.example/a"
PAGE = '<h2 id="S3">Safety</h2><p>It is <em>very</em> safe.</p>'
CITING = "SRC-2 `paper.html#S3`\n\n> It is very safe.\n> --- SRC-2 `paper.html`\n"


def capture(acme, page, label="May"):
    digest = hashlib.sha256(page.encode()).hexdigest()
    write(acme.root, {"saved/paper.html": page})
    acme.write(
        {"paper.md": f"---\nid: SRC-2\nkind: capture\nidentity: {URL}\nrevision: {label}\nsha256: {digest}\n---\n"}
    )


def codes(found):
    return [[finding["code"] for finding in found[key]] for key in ("new_findings", "fixed_findings")]


@pytest.fixture
def paper(acme):
    acme.configure({"mirrors": {IDENTITY: str(acme.source), URL: "saved/paper.html"}})
    capture(acme, PAGE)
    acme.append("runtime.md", CITING)
    acme.base = commit(acme.root)
    assert acme.codes() == []
    return acme


@pytest.mark.parametrize(
    ("page", "code"), [(PAGE.replace("very", "less"), "source-unavailable"), (None, "uncheckable-evidence")]
)
def test_a_capture_that_is_edited_or_deleted_is_a_new_fault(paper, page, code):
    write(paper.root, {"saved/paper.html": page})
    assert codes(diff(paper, "HEAD")) == [[code], []]
    assert paper.codes() == [code]


def test_it_is_one_whatever_is_checked_out(paper):
    head = commit(paper.root, {"saved/paper.html": PAGE.replace("very", "less")})
    git(paper.root, "switch", "-q", "--detach", paper.base)
    assert codes(diff(paper, paper.base, head)) == [["source-unavailable"], []]
    assert paper.codes() == []


def test_a_new_capture_is_a_moved_pin(paper):
    capture(paper, PAGE.replace("very", "less"))
    found = diff(paper, "HEAD")
    assert (codes(found), risks(found), changes(found)) == ([["quote-not-found"], []], [("pin-moved", None)], [])


def test_a_new_label_is_no_risk(paper):
    capture(paper, PAGE, "June")
    found = diff(paper, "HEAD")
    assert (codes(found), risks(found), len(found["analyses"][0]["pins"])) == ([[], []], [], 1)


def test_the_hook_checks_the_staged_capture(paper):
    write(paper.root, {"saved/paper.html": PAGE.replace("very", "less")})
    assert paper.run("check", "--staged").status == 0
    git(paper.root, "add", "-A")
    write(paper.root, {"saved/paper.html": PAGE})
    assert (paper.run("check", "--staged").status, paper.run("check").status) == (1, 0)


def test_its_evidence_does_not_drift(paper):
    commit(paper.source, {"src/later.py": "later\n"})
    run = paper.run("drift", "--format", "json")
    [found] = run.json["analyses"]
    states = [each["state"] for each in found["quotations"] + found["anchors"] if each["source"] == "SRC-2"]
    assert (run.status, states) == (0, ["unchanged"] * 2)
