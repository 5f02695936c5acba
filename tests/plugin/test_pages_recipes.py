"""The two jobs of the manual's page on publishing, as far as they run without a forge."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.crawling import broken_links
from tests.support import IDENTITY, PROJECT, SOURCE, commit, git

MANUAL = (PROJECT / "docs/publishing.md").read_text(encoding="utf-8")
FIRST_ON_NODE_24 = {"checkout": 5, "setup-python": 6, "upload-pages-artifact": 5, "deploy-pages": 5}


def recipe(heading):
    return yaml.safe_load(re.search(rf"(?s)## {heading}\n.*?```yaml\n(.*?)```", MANUAL)[1])


def github_job():
    """The depth of its clone, its commands, and the folder that it publishes."""
    steps = recipe("GitHub Pages")["jobs"]["publish"]["steps"]
    inputs = {key: value for step in steps for key, value in step.get("with", {}).items()}
    return inputs.get("fetch-depth", 1), [step["run"] for step in steps if "run" in step], inputs["path"]


def gitlab_job():
    job = recipe("GitLab Pages")["pages"]
    return job.get("variables", {}).get("GIT_DEPTH", 20), job["script"], job["artifacts"]["paths"][0]


@pytest.mark.parametrize("job", [github_job, gitlab_job])
def test_a_job_publishes_a_sound_site_and_stops_at_a_false_quotation(acme, tmp_path, job):
    depth, commands, published = job()
    acme.edit("index.md", acme.pin, commit(acme.root, SOURCE | {"requirements.txt": "mkdocs-epireport\n"}))
    acme.edit("index.md", IDENTITY, ".")
    for _ in range(21):
        git(acme.root, "commit", "-qam", "Later", "--allow-empty")
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", *([f"--depth={depth}"] if depth else []), acme.root.as_uri(), clone)
    # The plugin is installed already, so pip needs no index.
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PIP_NO_INDEX": "1",
    }

    def run(lines):
        return subprocess.run(
            ["bash", "-ec", "\n".join(lines)], cwd=clone, env=environment, capture_output=True, text=True
        )

    done = run(commands)
    assert (done.returncode, "2 of 2 quotations" in done.stderr) == (0, True), done.stderr
    assert broken_links(clone / published) == []
    report = clone / "records/acme/runtime.md"
    report.write_text(report.read_text(encoding="utf-8").replace("(now)", "(then)"), encoding="utf-8")
    done = run(commands[-1:])
    assert (done.returncode, "quote-not-found" in done.stderr) == (1, True)


def test_no_action_runs_on_node_20():
    used = dict(re.findall(r"uses: actions/([\w-]+)@v(\d+)", MANUAL))
    assert used.keys() == FIRST_ON_NODE_24.keys()
    assert [name for name, version in used.items() if int(version) < FIRST_ON_NODE_24[name]] == []
