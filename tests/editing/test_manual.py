"""What docs/upkeep.md tells a shell to run."""

import re
import shlex

import pytest

from tests.recipes import manual, recipe, shell
from tests.support import EVICT, SOURCE, commit, git


def test_the_examples_run(acme):
    commit(acme.source)
    commands = re.findall(r"```sh\nepireport (.*)\n", manual("upkeep.md"))
    assert [acme.run(*shlex.split(command)).status for command in commands] == [0, 0]


def test_the_story_prints_what_the_manual_shows(acme):
    def without_commits(text):
        return re.sub(r"\b(?:[0-9a-f]{40}|[0-9a-f]{7})\b", "COMMIT", text)

    changed = {"src/evict.py": EVICT.replace("expired(now)", "is_old()"), "src/store.py": "\n" + SOURCE["src/store.py"]}
    commit(acme.source, changed)
    sessions = "".join(re.findall(r"(?s)```console\n(.*?)```", manual("upkeep.md")))
    steps = re.findall(r"(?m)^\$ epireport (.*)\n((?:(?!\$ ).*\n)*)", sessions)
    assert len(steps) == 5
    for command, shown in steps:
        printed = without_commits(acme.run(*shlex.split(command)).out)
        assert all(part in printed for part in without_commits(shown).split("…\n")), printed


@pytest.fixture
def job(acme, tmp_path):
    """Runs in a shallow clone of its own each time."""
    step, runs = recipe("upkeep.md", "on:")["jobs"]["repin"]["steps"][-1], iter(range(9))
    commit(acme.root)

    def run():
        git(tmp_path, "clone", "-q", "--depth=1", acme.root.as_uri(), clone := tmp_path / f"run-{next(runs)}")
        return shell(step["run"], clone, GITHUB_STEP_SUMMARY=str(tmp_path / "summary.md"), **step["env"])

    return run


def test_the_scheduled_job_leaves_a_branch_and_never_overwrites_it(acme, job, tmp_path):
    assert job().returncode == 0 and git(acme.root, "branch", "--list", "repin/*") == ""
    commit(acme.source, {"src/evict.py": EVICT.replace("expired", "is_old")})
    assert job().returncode == 0
    assert f"RT-RTE-evict: {acme.pin}" in git(acme.root, "show", "repin/acme:records/acme/REREAD.yaml")
    assert "stale-evidence" in (tmp_path / "summary.md").read_text()
    tip = git(acme.root, "rev-parse", "repin/acme")
    commit(acme.source)
    assert job().returncode == 0 and git(acme.root, "rev-parse", "repin/acme") == tip


def test_the_scheduled_job_fails_if_repin_cannot_run(acme, job):
    commit(acme.root, {"records/acme/a.md": b"\xff"})
    done = job()
    assert done.returncode and "not UTF-8" in done.stderr and git(acme.root, "branch", "--list", "repin/*") == ""
