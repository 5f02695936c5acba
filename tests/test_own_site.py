"""The project's own site, manual and integrations are true."""

import re

from mkdocs_epireport.cli import main
from mkdocs_epireport.plugin.config import Options
from tests.crawling import broken_links
from tests.generated_docs import generated
from tests.recipes import manual, shell
from tests.serving import served
from tests.support import PROJECT, commit, epireport, git, run_module, write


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


def test_the_record_of_the_readme_gets_the_finding_shown(tmp_path):
    readme = (PROJECT / "README.md").read_text(encoding="utf-8")
    file, line, name = re.search(r"`(.*?)` has the line `(.*?)`, and the record `(.*?)`", readme).groups()
    record, shown = re.search(r"(?s)```markdown\n(.*?)```\s+```console\n\$ epireport check\n(.*?)```", readme).groups()
    pin = commit(tmp_path / "cache", {file: f"{line}\n"})
    (site := tmp_path / "site").mkdir()
    assert epireport(site, "init", "cache", "--repo", "../cache").status == 0
    write(site, {name: record})
    run = epireport(site, "check")
    assert (run.status, run.out) == (1, re.sub(r"\b[0-9a-f]{7}\b", pin[:7], shown))


def test_the_example_of_anchors_verifies(acme):
    before = acme.run("check", "--format", "json").json["summary"]["anchors"]
    acme.write({"z.md": re.search(r"(?s)## Anchors\n.*?```markdown\n(.*?)```", manual("format.md"))[1]})
    summary = acme.run("check", "--format", "json").json["summary"]
    assert summary["anchors_verified"] == summary["anchors"] == before + 2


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
