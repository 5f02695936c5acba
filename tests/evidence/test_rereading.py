import shutil

from tests.support import EVICT, commit, git


def test_the_commit_that_was_last_read_is_fetched_for_the_pages_alone(remote, server):
    commit(remote.source, {"src/evict.py": EVICT + "pass\n"})
    git(remote.source, "push", "-q", remote.bare, "main")
    assert remote.run("repin", "acme").status == 1
    shutil.rmtree(remote.root / ".cache")
    assert remote.codes() == ["needs-rereading"]
    remote.configure({"fetch": False})
    remote.build()
    assert "The changes cannot be shown" in remote.page("records/acme/rt-rte-evict").text
    remote.configure({"fetch": True})
    remote.build()
    assert remote.page("records/acme/rt-rte-evict").select_one(".epi-diff ins").text == "+pass"
