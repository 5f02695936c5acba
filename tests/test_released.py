"""The records and the configuration of each released version still open, and the names in its manual are kept."""

import re

import pytest
import yaml

from mkdocs_epireport.model.rules import RULES
from mkdocs_epireport.plugin import EpireportPlugin
from mkdocs_epireport.site.assets import STYLESHEET, asset
from tests.support import PROJECT, epireport, git, write

FIRST = "1c515159563a86beb14f822f3c3c7ad0f06ec152"
# For each commit, what its own `check` counted in the project's records.
RELEASES = {
    FIRST: {"records": 23, "quotations": 27, "anchors": 26, "searches": 0},
    "15cd3aff1e120990382af558bbba15fbbcf02976": {"records": 27, "quotations": 31, "anchors": 38, "searches": 6},
}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda commit: commit[:7])


@each_release
def test_its_records_and_configuration_open_whole(release, tmp_path):
    git(tmp_path, "clone", "-q", "--shared", "--no-checkout", PROJECT, ".")
    git(tmp_path, "checkout", "-q", release)
    run = epireport(tmp_path, "check", "--offline", "--strict", "--format", "json")
    assert (run.status, [each for each in run.json["findings"] if each["level"] != "notice"]) == (0, [])
    summary, counted = run.json["summary"], RELEASES[release]
    assert summary["records"] == counted["records"]
    for kind in ("quotations", "searches"):
        assert summary[f"{kind}_verified"] == summary[kind] == counted[kind]
    # A later version may take more code spans for anchors.
    assert summary["anchors_verified"] == summary["anchors"] >= counted["anchors"]


@each_release
def test_the_names_in_its_manual_are_kept(release):
    manual, findings, action = (
        git(PROJECT, "show", f"{release}:{file}") for file in ("docs/options.md", "docs/findings.md", "action.yml")
    )
    options = re.findall(r"(?m)^\| `(\w+)` \|", manual.partition("## Permalinks")[0])
    assert "mirrors" in options and set(options) <= set(EpireportPlugin.config_class())

    codes = re.findall(r"(?m)^\| `([a-z-]+)` \|", findings)
    assert "quote-not-found" in codes and set(codes) <= RULES.keys()

    inputs = yaml.safe_load((PROJECT / "action.yml").read_bytes())["inputs"]
    for name, released in yaml.safe_load(action)["inputs"].items():
        assert inputs[name]["default"] == released["default"]

    variables, styles = re.findall(r"--epi-[a-z-]+", manual), asset(STYLESHEET).decode()
    assert variables and [name for name in variables if f"var({name}" not in styles] == []


def test_each_template_of_the_first_release_can_still_be_replaced(acme):
    """As the manual does it: with words of one's own, and the built-in template."""
    released = git(PROJECT, "ls-tree", "--name-only", f"{FIRST}:mkdocs_epireport/site/templates").split()
    names = [name for name in released if name != "parts.html"]
    own = {name: f'<i>mine:{name}</i>{{% include "epireport/{name}" %}}' for name in names}
    write(acme.root / "theme/epireport", own | {"parts.html": '{% extends "epireport/parts.html" %}'})
    acme.append("runtime.md", "| A | B |\n|---|---|\n| a | [gone](gone.md) |")
    acme.configure(theme={"name": "material", "font": False, "custom_dir": "theme"})
    pages = "".join(file.read_text(encoding="utf-8") for file in acme.build().rglob("*.html"))
    assert names and [name for name in names if f"mine:{name}" not in pages] == []
