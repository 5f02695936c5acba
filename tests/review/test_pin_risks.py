"""The risks of moving a pin, and of dropping a stamp."""

import pytest

from tests.git_server import publish
from tests.review.support import C, O, R, diff, risks
from tests.support import EVICT, IDENTITY, SOURCE, commit, edit, git

STORE = SOURCE["src/store.py"]
CHANGED = {"src/store.py": STORE.replace("= value", "= None")}
SHIFTED = {"src/store.py": f"import os\n\n{STORE}"}
EVERYTHING = CHANGED | {"src/evict.py": EVICT.replace("del self.items[key]", "nightly()"), "README.md": None}


def of_pins(repo, base="HEAD"):
    return [(kind, record) for kind, record in risks(diff(repo, base)) if kind.startswith("pin-")]


@pytest.mark.parametrize(
    ("files", "cited", "words"),
    [
        (CHANGED, "2-3", "the anchor of src/store.py:2-3 is changed between"),
        (CHANGED, "3", "it is now src/store.py:3"),
        (SHIFTED, "2-3", "names lines that have moved"),
        (SHIFTED, "4-5", None),
    ],
)
def test_a_range_under_a_pin_that_is_moved_by_hand(repo, files, cited, words):
    repo.repin(files)
    repo.edit("runtime.md", "with its age. SRC-1 `src/store.py:2-3`", f"and its age. SRC-1 `src/store.py:{cited}`")
    found = [(each["record"], each["line"], words in each["message"]) for each in diff(repo)["risks"]]
    assert found == ([(O, 26, True)] if words else [])


def test_each_piece_is_a_risk_outside_records_too(acme):
    commit(
        acme.root, {"records/acme/note.md": "SRC-1 `src/store.py:3`.\n\nSearched: `None` in `src/store.py`: no hits\n"}
    )
    acme.repin(CHANGED)
    assert sorted(of_pins(acme), key=str) == [("pin-moved", O), ("pin-moved", None), ("pin-moved", None)]


@pytest.mark.parametrize("is_old_pin_lost", [False, True])
def test_what_repin_writes_is_no_risk(acme, is_old_pin_lost):
    acme.edit("runtime.md", "on a timer.", "on a timer.\n\n- Searched: `nightly`: no hits\n\n")
    acme.edit("epistemic.md", "by the sweep.", "by the sweep (SRC-1 `src/evict.py:4-7`).")
    acme.edit("epistemic.md", "Runs on a timer", f"Runs on a timer (SRC-1 `src/store.py:3` @ `{acme.pin[:7]}`)")
    if is_old_pin_lost:
        acme.edit("index.md", acme.pin, "f" * 40)
        acme.edit("epistemic.md", acme.pin[:7], "f" * 7)
    commit(acme.root)
    commit(acme.source, EVERYTHING)
    assert "left at an earlier commit" in acme.run("repin", "acme").out
    assert risks(diff(acme, "HEAD")) == []


@pytest.fixture
def stamped(repo):
    """The range of the object and the quotation of the route are stamped, on a branch."""
    commit(repo.source, CHANGED | {"src/evict.py": EVERYTHING["src/evict.py"]})
    repo.run("repin", "acme")
    commit(repo.root)
    return repo


def test_an_accepted_range_is_a_risk_and_an_accepted_quotation_is_not(stamped):
    assert stamped.run("reread", "acme", O, R, C, "epistemic.md", "--accept").status == 0
    assert of_pins(stamped, "main") == of_pins(stamped, "HEAD") == [("pin-moved", O)]


def test_a_stamp_that_is_deleted_is_a_risk_though_its_record_is_listed(stamped):
    stamped.edit("runtime.md", "its age", "its birthday")
    assert of_pins(stamped) == []
    stamped.edit("runtime.md", f"`src/store.py:2-3` @ `{stamped.pin}`", "`src/store.py:2-3`")
    [risk] = diff(stamped, "HEAD")["risks"]
    assert (risk["kind"], risk["record"], "its stamp is gone" in risk["message"]) == ("pin-moved", O, True)


def test_a_repin_back_is_no_risk_of_the_pin(acme):
    acme.append("runtime.md", "- Searched: `nightly`: no hits")
    commit(acme.source, EVERYTHING)
    acme.run("repin", "acme")
    commit(acme.root)
    acme.run("repin", "acme", "--to", acme.pin)
    assert of_pins(acme) == []


def pin_a_commit_on_no_branch(repo):
    git(repo.source, "switch", "-q", "--detach")
    repo.repin({"other": ""})


def test_a_pin_on_no_branch_or_tag(repo):
    pin_a_commit_on_no_branch(repo)
    repo.add_analysis("new")
    assert [(each["kind"], each["analysis"]) for each in diff(repo)["risks"]] == [
        ("pin-unmerged", "acme"),
        ("pin-unmerged", "new"),
    ]
    git(repo.source, "tag", "kept")
    assert of_pins(repo) == []


def test_an_old_pin_on_no_branch_is_no_risk(repo):
    pin_a_commit_on_no_branch(repo)
    commit(repo.root)
    repo.edit("runtime.md", "its age", "its birthday")
    assert of_pins(repo) == []


def test_a_shallow_mirror_cannot_tell(repo):
    pin_a_commit_on_no_branch(repo)
    (repo.source / ".git/shallow").write_text(git(repo.source, "rev-parse", "main") + "\n")
    assert of_pins(repo) == []


def test_a_server_is_asked_unless_offline(acme, server):
    publish(acme, server)
    commit(acme.root)
    pin_a_commit_on_no_branch(acme)
    git(acme.source, "push", "-q", acme.bare, "HEAD:refs/pull/1/head")
    assert risks(diff(acme, "HEAD")) == [("pin-unmerged", None)]
    assert risks(diff(acme, "HEAD", "--offline")) == []


def test_a_pin_of_this_repository_must_be_in_the_history_of_the_base(acme):
    first = commit(acme.root, SOURCE)
    edit("index.md", f"{IDENTITY}\n  revision: {acme.pin}", f".\n  revision: {first}")(acme)
    commit(acme.root)
    git(acme.root, "branch", "work")
    on_main = commit(acme.root, {"later": ""})
    git(acme.root, "switch", "-q", "work")
    on_branch = commit(acme.root, {"mine": ""})
    acme.edit("index.md", first, on_main)
    assert of_pins(acme, "main") == []
    acme.edit("index.md", on_main, on_branch)
    assert of_pins(acme, "main") == [("pin-unmerged", None)]
    (acme.root / ".git/shallow").write_text(f"{first}\n")
    assert (of_pins(acme, "main"), of_pins(acme, "main~")) == ([], [("pin-unmerged", None)])
