"""The project's own site, manual and integrations are true."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from mkdocs_epireport.cli import main
from mkdocs_epireport.config.site import Options
from tests.crawling import broken_links
from tests.generated_docs import generated
from tests.serving import served
from tests.support import PROJECT, commit, epireport, git, run_module

BIN = Path(sys.executable).parent


def manual(name):
    return (PROJECT / "docs" / name).read_text(encoding="utf-8")


def shell(script, folder, **env):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | env
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )


def test_the_own_analysis_verifies_offline():
    run = epireport(PROJECT, "check", "--offline", "--strict", "--format", "json")
    summary = run.json["summary"]
    assert (run.status, run.json["findings"]) == (0, [])
    assert summary["records"] >= 15
    assert summary["quotations_verified"] == summary["quotations"] >= 15


def test_the_own_site_builds_strictly_and_leaves_no_trace(tmp_path):
    before = git(PROJECT, "status", "--porcelain")
    run = run_module(PROJECT, "mkdocs", "build", "--strict", "-d", str(tmp_path))
    assert run.status == 0, run.err
    assert (broken_links(tmp_path), git(PROJECT, "status", "--porcelain")) == ([], before)


def test_the_generated_docs_are_current():
    assert {name: (PROJECT / name).read_text(encoding="utf-8") for name in generated()} == generated(), (
        "run 'make docs'"
    )


def test_the_manual_names_every_option_command_and_template():
    templates = [file.stem for file in (PROJECT / "mkdocs_epireport/site/templates").iterdir()]
    assert [name for name in (*Options(), *templates) if f"`{name}`" not in manual("options.md")] == []
    assert [name for name in main.commands if f"| `{name}" not in manual("commands.md")] == []


def test_getting_started(acme, tmp_path):
    *commands, last = re.search(r"(?s)```sh\n(.*?)\n```", manual("index.md"))[1].split("\n")
    acme.source.rename(tmp_path / "cache")
    (folder := tmp_path / "new").mkdir()
    assert (len(commands), last, shell("\n".join(commands), folder).returncode) == (4, "mkdocs serve", 0)
    with served(folder) as site:
        assert "1 of 1 quotation" in site.get("records/cache/")
        assert "../rte-evict/" in site.get("records/cache/clm-fresh/")
        assert "docs/index.md" not in site.log
    assert shell(f"{commands[-1]} && epireport check", folder).stdout.endswith(
        "2 of 2 quotations and 0 of 0 anchors verified: 0 errors, 7 warnings\n"
    )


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
    ],
)
def test_the_actions_checking_step(with_an_old_error, tmp_path, fail_on, base, planted, status):
    with_an_old_error.append("runtime.md", planted)
    (tmp_path / "epireport").symlink_to(BIN.parent)
    script, summary = (
        yaml.safe_load((PROJECT / "action.yml").read_bytes())["runs"]["steps"][-1]["run"],
        tmp_path / "summary",
    )
    summary.touch()
    run = shell(
        script,
        tmp_path / "site",
        RUNNER_TEMP=str(tmp_path),
        GITHUB_STEP_SUMMARY=str(summary),
        CONFIG="mkdocs.yml",
        BASE=base,
        FAIL_ON=fail_on,
    )
    assert (run.returncode, run.stdout.startswith("::error file=records/acme/runtime.md")) == (status, True)
    assert ("EPI-CLM-fresh" in summary.read_text(encoding="utf-8")) == (base == "main")


def test_the_gitlab_job(with_an_old_error):
    job = yaml.safe_load(re.search(r"(?s)```yaml\n(records:.*?)```", manual("reviewing.md"))[1])["records"]
    run = shell(
        "\n".join(job["script"][1:]), with_an_old_error.root, CI_MERGE_REQUEST_DIFF_BASE_SHA=with_an_old_error.base
    )
    [issue] = json.loads((with_an_old_error.root / job["artifacts"]["reports"]["codequality"]).read_bytes())
    assert (run.returncode, issue["check_name"], "wired → observed" in run.stdout) == (0, "quote-not-found", True)


@pytest.mark.skipif("EPIREPORT_SARIF_SCHEMA" not in os.environ, reason="name the schema in EPIREPORT_SARIF_SCHEMA")
def test_sarif_validates(with_an_old_error):
    with_an_old_error.append("runtime.md", "#### OBJ-bare\nSee OBJ-none.")
    sarif = with_an_old_error.run("check", "--format", "sarif").json
    jsonschema.validate(sarif, json.loads(Path(os.environ["EPIREPORT_SARIF_SCHEMA"]).read_bytes()))
    assert [result["level"] for result in sarif["runs"][0]["results"]] == ["error", "warning", "note"]
