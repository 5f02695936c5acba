"""What the first release made public still works. Its code is run beside today's, on the same records."""

import json
import os
import re
import subprocess
import sys
from importlib.metadata import entry_points

import pytest
import yaml
from bs4 import BeautifulSoup

from mkdocs_epireport.cli import main
from mkdocs_epireport.model.rules import RULES
from mkdocs_epireport.plugin import EpireportPlugin
from tests.cli.test_shell import commands
from tests.conftest import MENTISDB, PHANTOM, corpus_site
from tests.crawling import broken_links
from tests.support import CLAIM_FILE, PROJECT, SOURCE, Run, commit, contents, epireport, git, run_module, write

pytestmark = pytest.mark.xdist_group("released")

RELEASE = "1c515159563a86beb14f822f3c3c7ad0f06ec152"
# The wording of messages is private, and the rule of evidence counts more anchors.
FREE_VALUES = {"message", "hint", "description", "note", "reasons", "summary"}
FLAGS = """
import json, click
from mkdocs_epireport.cli import main
def flags(command, *words):
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from flags(command.get_command(None, name), *words, name)
    yield " ".join(words), [each.to_info_dict() for each in command.params]
print(json.dumps(dict(flags(main)), default=str))
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A checkout of the release."""
    folder = tmp_path_factory.mktemp("release")
    git(folder, "clone", "-q", "--shared", "--no-checkout", PROJECT, ".")
    git(folder, "checkout", "-q", RELEASE)
    return folder


def run_old(release, folder, *arguments):
    env = {name: value for name, value in os.environ.items() if not name.startswith("COV")}  # it has today's name
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=env | {"PYTHONPATH": str(release)}, capture_output=True, encoding="utf-8"
    )
    return Run(done.returncode, done.stdout, done.stderr)


def lost(old, new, place=""):
    """What the old JSON has and the new lacks. An object may gain keys, and a list items."""
    if isinstance(old, dict) and isinstance(new, dict):
        kept = (key for key in old if key in new and key not in FREE_VALUES)
        missing = [f"{place}.{key}" for key in old.keys() - new.keys()]
        return missing + [each for key in kept for each in lost(old[key], new[key], f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and new:
        unmatched = (item for item in old if item not in new and all(lost(item, other) for other in new))
        return [each for item in unmatched for each in min((lost(item, other, place) for other in new), key=len)]
    return [] if old == new else [f"{place}: {old!r} became {new!r}"]


def lost_in_command(release, folder, *arguments):
    old, new = (
        run_old(release, folder, "-m", "mkdocs_epireport", *arguments, "--offline"),
        epireport(folder, *arguments, "--offline"),
    )
    assert old.status == new.status, (old, new)
    return lost(old.json, new.json)


def addresses(site):
    """Each page under `records/`, and each of its headings and rows."""
    found = {"records/index.json"} if (site / "records/index.json").exists() else set()
    for file in (site / "records").rglob("*.html"):
        page, article = (
            file.relative_to(site).as_posix(),
            re.search(r"(?s)<article.*</article>", file.read_text("utf-8")),
        )
        found |= {page, *(f"{page}#{each['id']}" for each in BeautifulSoup(article[0], "html.parser").select("[id]"))}
    return found


def lost_addresses(release, folder, out):
    assert run_old(release, folder, "-m", "mkdocs", "build", "-d", out / "old").status == 0
    run = run_module(PROJECT, "mkdocs", "build", "-f", str(folder / "mkdocs.yml"), "-d", str(out / "new"))
    assert (run.status, broken_links(out / "new")) == (0, []), run.err
    return sorted(addresses(out / "old") - addresses(out / "new")), run.err


def test_its_records_and_configuration_open_whole(release):
    run = epireport(release, "check", "--offline", "--strict", "--format", "json")
    old = run_old(release, release, "-m", "mkdocs_epireport", "check", "--offline", "--format", "json").json["summary"]
    summary = run.json["summary"]
    assert (run.status, [each for each in run.json["findings"] if each["level"] != "notice"]) == (0, [])
    assert summary["records"] == old["records"] > 15
    assert summary["quotations_verified"] == summary["quotations"] == old["quotations"]
    assert summary["anchors_verified"] == summary["anchors"] >= old["anchors"]
    assert lost_in_command(release, release, "export", "json") == []
    assert lost_in_command(release, release, "drift", "--to", RELEASE, "--format", "json") == []


def test_its_site_keeps_every_address(release, tmp_path):
    missing, log = lost_addresses(release, release, tmp_path)
    assert (missing, "WARNING" in log) == ([], False)
    assert git(release, "status", "--porcelain") == ""


def test_the_corpus_keeps_its_model_and_its_addresses(release, tmp_path):
    site = corpus_site(tmp_path / "corpus", PHANTOM, MENTISDB)
    assert lost_in_command(release, site.root, "check", "--format", "json") == []
    retitled = f".analyses.title: '{MENTISDB}' became 'MentisDB'"  # its reports name it, and the release missed that
    assert lost_in_command(release, site.root, "export", "json") == [retitled]
    assert lost_addresses(release, site.root, tmp_path)[0] == []


def test_a_change_is_told_as_it_was(release, acme):
    commit(acme.root)
    acme.edit("runtime.md", "status: wired", "status: observed")
    acme.edit("runtime.md", "(now)", "(then)")
    acme.edit("epistemic.md", "Old entries go in time", "Nothing")
    acme.append("runtime.md", "#### OBJ-clock\nLabel: Clock\n\nSRC-1 `src/gone.py`.")
    (acme.folder / CLAIM_FILE).rename(acme.folder / "fresh.md")
    commit(acme.source, {"README.md": f"Intro\n\n{SOURCE['README.md']}", "src/store.py": None})
    for arguments in (["check"], ["diff", "HEAD"], ["drift"]):
        assert lost_in_command(release, acme.root, *arguments, "--format", "json") == []
    assert lost_in_command(release, acme.root, "check", "--format", "gitlab") == []


def test_an_export_of_the_release_is_renewed(release, acme):
    assert run_old(release, acme.root, "-m", "mkdocs_epireport", "export", "markdown", "docs/records").status == 0
    old = set(contents(acme.root / "docs/records"))
    assert acme.run("check", "--strict").status == acme.run("export", "markdown", "docs/records").status == 0
    assert {name for name in old if name.endswith((".md", ".css", "epireport.js"))} <= set(
        contents(acme.root / "docs/records")
    )


def test_every_command_keeps_its_flags(release):
    today = {" ".join(words): [each.to_info_dict() for each in command.params] for words, command in commands(main)}
    for name, parameters in run_old(release, release, "-c", FLAGS).json.items():
        old_arguments, new_arguments = (
            [each["required"] for each in listed if each["param_type_name"] == "argument"]
            for listed in (parameters, today[name])
        )
        assert new_arguments == old_arguments, name
        options = {flag: each for each in json.loads(json.dumps(today[name], default=str)) for flag in each["opts"]}
        for old in (each for each in parameters if each["param_type_name"] == "option"):
            kept = {key: old[key] for key in ("opts", "is_flag", "multiple", "default", "required")}
            assert (
                lost(
                    kept | {"type": {"choices": old["type"]["choices"]} if "choices" in old["type"] else {}},
                    options[old["opts"][0]],
                )
                == []
            ), name


def test_the_names_in_its_manual_are_kept(release, acme):
    manual = (release / "docs/options.md").read_text(encoding="utf-8")
    options = re.findall(r"(?m)^\| `(\w+)` \|", manual.partition("## Permalinks")[0])
    assert set(options) <= set(EpireportPlugin.config_class())
    codes = re.findall(r"(?m)^\| `([a-z-]+)` \|", (release / "docs/findings.md").read_text(encoding="utf-8"))
    assert len(codes) > 25 and set(codes) <= RULES.keys()
    old_inputs, new_inputs = (
        yaml.safe_load((root / "action.yml").read_bytes())["inputs"] for root in (release, PROJECT)
    )
    assert all(new_inputs[name]["default"] == old["default"] for name, old in old_inputs.items())
    assert entry_points(group="mkdocs.plugins")["epireport"].load() is EpireportPlugin

    styles = (acme.build() / "records/epireport-assets/epireport.css").read_text(encoding="utf-8")
    assert [name for name in re.findall(r"--epi-[a-z-]+", manual) if f"var({name}" not in styles] == []


def test_each_of_its_templates_can_still_be_replaced(release, acme):
    """As the manual does it: with words of one's own, and the built-in template."""
    names = [file.name for file in (release / "mkdocs_epireport/site/templates").iterdir() if file.stem != "parts"]
    write(
        acme.root / "theme/epireport", {name: f'<i>mine:{name}</i>{{% include "epireport/{name}" %}}' for name in names}
    )
    write(acme.root / "theme/epireport", {"parts.html": '{% extends "epireport/parts.html" %}'})
    acme.append("runtime.md", "| A | B |\n|---|---|\n| a | [gone](gone.md) |")
    acme.configure(theme={"name": "material", "font": False, "custom_dir": "theme"})
    pages = "".join(file.read_text(encoding="utf-8") for file in acme.build().rglob("*.html"))
    assert [name for name in names if f"mine:{name}" not in pages] == []
