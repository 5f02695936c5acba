"""The action, the GitLab job and the hook, run as their hosts run them."""

import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from tests.recipes import BIN, recipe, shell
from tests.support import CLAIM_FILE, PROJECT, commit, git, write

ACTION = yaml.safe_load((PROJECT / "action.yml").read_bytes())
[HOOK] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())


class Job(NamedTuple):
    status: int
    annotations: list[str]
    summary: str


def run_step(name, folder, temp, context, **env):
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("name") == name]
    values = {key: context.get(value.strip("${} "), "") for key, value in step["env"].items()}
    return shell(step["run"], folder, RUNNER_TEMP=str(temp), **values, **env)


def run_action(folder, temp, *, pull=("", ""), group_base="", scripts="bin", inputs=None, **env):
    """`pull` has the base.sha and the head.sha of the pull request."""
    if not (temp / "epireport").exists():
        (temp / "epireport").mkdir()
        (temp / "epireport" / scripts).symlink_to(BIN)
    context = dict(zip((f"github.event.pull_request.{side}.sha" for side in ("base", "head")), pull, strict=True))
    context["github.event.merge_group.base_sha"] = group_base
    for name, declared in ACTION["inputs"].items():
        default = context.get(declared["default"].strip("${} "), declared["default"])
        context[f"inputs.{name}"] = (inputs or {}).get(name, default)
    (summary := temp / "summary").write_text("")
    run = run_step("Check", folder, temp, context, GITHUB_STEP_SUMMARY=str(summary), **env)
    return Job(run.returncode, re.findall("(?m)^::.*", run.stdout), summary.read_text(encoding="utf-8"))


@pytest.fixture
def with_an_old_error(acme):
    acme.edit("runtime.md", "(now)", "(then)")
    acme.base = commit(acme.root)
    acme.edit("runtime.md", "status: wired", "status: observed")
    return acme


@pytest.mark.parametrize(
    ("fail_on", "base", "planted", "status"),
    [
        ("new-errors", "main", "", 0),
        ("new-errors", "main", "[a](gone.md)", 1),
        ("new-errors", "", "", 1),
        ("errors", "main", "", 1),
        ("new-errors", "mian", "", 2),
        ("new-warnings", "main", "", 0),
        ("new-warnings", "main", "See OBJ-none.", 1),
        ("risks", "main", "", 1),
    ],
)
def test_what_fails_the_action(with_an_old_error, tmp_path, fail_on, base, planted, status):
    with_an_old_error.append("runtime.md", planted)
    inputs = {"config-file": "site/mkdocs.yml", "base": base, "fail-on": fail_on}
    job = run_action(tmp_path, tmp_path, inputs=inputs)
    assert job.status == status
    assert any(line.startswith("::error file=records/acme/runtime.md") for line in job.annotations)
    assert ("EPI-CLM-fresh" in job.summary) == (base == "main")


def test_a_merge_group_is_compared_with_its_base(with_an_old_error, tmp_path):
    job = run_action(with_an_old_error.root, tmp_path, group_base=with_an_old_error.base)
    assert (job.status, "status-raised" in job.summary) == (0, True)


def test_a_failing_action_still_offers_the_review_page(with_an_old_error, tmp_path):
    output, summary = tmp_path / "output", tmp_path / "summary"
    inputs = {"base": "main", "fail-on": "risks"}
    assert run_action(with_an_old_error.root, tmp_path, inputs=inputs, GITHUB_OUTPUT=str(output)).status == 1
    page = Path(output.read_text().strip().removeprefix("page="))
    assert "<ins>observed</ins>" in page.read_text(encoding="utf-8")
    context = {"steps.upload.outputs.artifact-url": "https://hub.example/artifacts/1"}
    run_step("Link the review page", tmp_path, tmp_path, context, GITHUB_STEP_SUMMARY=str(summary))
    assert summary.read_text(encoding="utf-8").endswith("[Open the review page](https://hub.example/artifacts/1)\n")
    assert all("!cancelled()" in step["if"] for step in ACTION["runs"]["steps"][-2:])


def test_the_action_refuses_an_unknown_level(acme, tmp_path):
    job = run_action(acme.root, tmp_path, inputs={"fail-on": "all"})
    assert (job.status, "fail-on must be" in job.annotations[0]) == (2, True)


def merge(repo, change):
    """As GitHub does for a pull request, after main has gained errors of its own."""
    base = git(repo.root, "rev-parse", "main")
    change()
    head = commit(repo.root)
    git(repo.root, "switch", "-q", "main")
    repo.append(CLAIM_FILE, "".join(f"[old](old{number}.md)\n" for number in range(12)))
    commit(repo.root)
    git(repo.root, "switch", "-q", "--detach")
    git(repo.root, "merge", "-q", "--no-ff", "-m", "Merge", "work")
    return base, head


def test_a_pull_request_is_not_blamed_for_what_main_gained(repo, tmp_path):
    pull = merge(repo, lambda: repo.edit("runtime.md", "its age", "its birthday"))
    git(tmp_path, "clone", "-q", "--depth=2", repo.root.as_uri(), "checkout")
    job = run_action(tmp_path / "checkout", tmp_path, pull=pull, scripts="Scripts")
    assert (job.status, len(job.annotations), "birthday" in job.summary, "old0" in job.summary) == (0, 12, True, False)
    assert run_action(repo.root, tmp_path, pull=pull, inputs={"base": f"{pull[0]}~0"}).status == 1


def test_new_findings_are_annotated_first_and_once(repo, tmp_path):
    job = run_action(repo.root, tmp_path, pull=merge(repo, lambda: repo.append("runtime.md", "[new](new.md)")))
    assert (job.status, ["new.md" in line for line in job.annotations]) == (1, [True] + [False] * 12)


def test_a_finding_that_is_an_error_only_when_new_is_annotated_once(acme, tmp_path):
    acme.repin({"big.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"})
    commit(acme.root)
    acme.append("runtime.md", "> weights\n> --- `big.bin`\n")
    [annotation] = run_action(acme.root, tmp_path, inputs={"base": "main"}).annotations
    assert annotation.startswith("::error ") and "uncheckable-evidence" in annotation


def test_a_head_that_is_itself_a_merge_is_compared_whole(repo, tmp_path):
    repo.append("runtime.md", "[new](new.md)")
    commit(repo.root)
    git(repo.root, "switch", "-q", "main")
    base = commit(repo.root, {"other": ""})
    git(repo.root, "switch", "-q", "work")
    git(repo.root, "merge", "-q", "-m", "Merge", "main")
    assert run_action(repo.root, tmp_path, pull=(base, git(repo.root, "rev-parse", "HEAD"))).status == 1


@pytest.mark.parametrize("scripts", ["bin", "Scripts"])
def test_the_action_installs_itself_where_the_system_keeps_scripts(tmp_path, scripts):
    """A script stands in for Python, since a real installation needs a package index."""
    python = f'#!/bin/sh\nmkdir -p "$3/{scripts}" && printf \'#!/bin/sh\\necho pip "$@"\' >"$3/{scripts}/pip"\n'
    write(tmp_path, {"python": python + f'chmod +x "$3/{scripts}/pip"\n'})
    (tmp_path / "python").chmod(0o755)
    context = {"steps.python.outputs.python-path": str(tmp_path / "python")}
    run = run_step("Install", tmp_path, tmp_path / "a b", context, GITHUB_ACTION_PATH="/action")
    assert (run.returncode, run.stdout) == (0, "pip install -q /action\n")


def test_no_action_runs_on_node_20():
    first_on_node_24 = {
        "checkout": 5,
        "setup-python": 6,
        "upload-artifact": 6,
        "upload-pages-artifact": 5,
        "deploy-pages": 5,
    }
    files = [PROJECT / "action.yml", *PROJECT.glob(".github/workflows/*"), *PROJECT.glob("docs/*.md")]
    used = {found for file in files for found in re.findall(r"actions/([\w-]+)@v(\d+)", file.read_text("utf-8"))}
    assert {name for name, version in used if int(version) >= first_on_node_24[name]} == set(first_on_node_24)
    assert [(name, version) for name, version in used if int(version) < first_on_node_24[name]] == []


@pytest.mark.parametrize("is_merge_request", [True, False])
def test_the_gitlab_job_reports_on_the_target_branch_too(with_an_old_error, is_merge_request):
    job = recipe("reviewing.md", "records:")["records"]
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": with_an_old_error.base} if is_merge_request else {}
    run = shell("\n".join(job["script"][1:]), with_an_old_error.root, **variables)
    [issue] = json.loads((with_an_old_error.root / job["artifacts"]["reports"]["codequality"]).read_bytes())
    assert (run.returncode, issue["check_name"]) == (0, "quote-not-found")
    assert ("wired → observed" in run.stdout) == is_merge_request
    [page] = job["artifacts"]["paths"]
    assert (with_an_old_error.root / page).exists() == is_merge_request
    assert not is_merge_request or "<ins>observed</ins>" in (with_an_old_error.root / page).read_text("utf-8")
    assert {"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"} in job["rules"]


def try_to_commit(repo, *arguments):
    hook = Path(repo.root, ".git/hooks/pre-commit")
    write(hook.parent, {hook.name: f"#!/bin/sh\nexec {HOOK['entry']}\n"})
    hook.chmod(0o755)
    return shell(shlex.join(["git", "commit", "-qm", "Change", *arguments]), repo.root)


@pytest.mark.parametrize("arguments", [[], ["-a"], ["records/acme/runtime.md"]])
def test_the_hook_checks_what_is_being_committed(repo, arguments):
    repo.append("runtime.md", "Part of: OBJ-whole")
    repo.write({"whole.md": "---\nid: OBJ-whole\n---\n"})
    if not arguments:
        git(repo.root, "add", "-u")
    refused = try_to_commit(repo, *arguments)
    assert (refused.returncode, "unknown-id" in refused.stderr, repo.run("check").status) == (1, True, 0)
    git(repo.root, "add", "-A")
    repo.write({"draft.md": "[a](gone.md)"})
    assert try_to_commit(repo).returncode == 0


def test_the_staged_configuration_holds(repo):
    repo.append("runtime.md", "[a](gone.md)")
    git(repo.root, "add", "-u")
    repo.configure({"levels": {"broken-link": "ignore"}})
    assert (repo.run("check").status, repo.run("check", "--staged").status) == (0, 1)


def test_staged_files_need_a_repository(acme):
    run = acme.run("check", "--staged")
    assert (run.status, "leave out --staged" in run.err) == (2, True)
