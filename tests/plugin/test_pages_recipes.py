"""The two jobs of the manual's page on publishing, as far as they run without a forge."""

import re

import pytest
import yaml

from tests.crawling import broken_links
from tests.recipes import shell
from tests.support import IDENTITY, PROJECT, SOURCE, commit, git

MANUAL = (PROJECT / "docs/publishing.md").read_text(encoding="utf-8")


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

    def run(lines):
        # The plugin is installed already, so pip needs no index.
        return shell("\n".join(lines), clone, PIP_NO_INDEX="1")

    done = run(commands)
    assert (done.returncode, "2 of 2 quotations" in done.stderr) == (0, True), done.stderr
    assert broken_links(clone / published) == []
    report = clone / "records/acme/runtime.md"
    report.write_text(report.read_text(encoding="utf-8").replace("(now)", "(then)"), encoding="utf-8")
    done = run(commands[-1:])
    assert (done.returncode, "quote-not-found" in done.stderr) == (1, True)
