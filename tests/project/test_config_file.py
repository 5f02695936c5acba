"""The commands read the configuration that a build reads."""

import pytest
from mkdocs.config import load_config

from mkdocs_epireport.git.trees import DiskTree
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.project.options import load_settings
from tests.support import epireport, write

OURS, OTHER = "{epireport: {fetch: false}}", "{epireport: {fetch: [a.example]}}"


def group(plugins, enabled="true", name="group"):
    return f"{{{name}: {{enabled: {enabled}, plugins: {plugins}}}}}"


@pytest.mark.parametrize(
    "text",
    [
        f"plugins: [{group(f'[search, {OURS}]')}]",
        f"plugins: {group(OURS, name='material/group')}",
        f"plugins: [{group(f'[{group(OURS)}]')}]",
        f"plugins: [{group(OURS, 'false')}]",
        f"plugins: [{group(OTHER, 'false')}, {group(OURS)}]",
        f"plugins: [{{group: {{plugins: {OTHER}}}}}, {OURS}]",
        f"plugins: [{group(f'[{group(OTHER)}]', 'false')}, {OURS}]",
        f"plugins: [{group(OTHER, '!ENV [EPI_UNSET, false]')}, {group(OURS, '!ENV EPI_SET')}]",
        f"plugins: [{{epireport: {{enabled: false}}}}, {group(OURS)}]",
        f"plugins: [{{group: &a {{plugins: [{{group: *a}}]}}}}, {OURS}]",
        "INHERIT: shared/first.yml",
        "INHERIT: shared/first.yml\nplugins: {group: {plugins: {epireport: {allow_html: true}}}}",
        f"\ufeffsite_name: A\r\nplugins:\r\n  - {OURS}\r\n",
    ],
)
def test_the_options_are_found(tmp_path, monkeypatch, text):
    monkeypatch.setenv("EPI_SET", "true")
    inherited = {"shared/first.yml": "INHERIT: second.yml", "shared/second.yml": f"plugins: {group(OURS)}"}
    write(tmp_path, {"mkdocs.yml": text, **inherited})
    assert load_settings(tmp_path / "mkdocs.yml").fetch is False


def test_a_group_gives_the_commands_what_it_gives_a_build(acme):
    options = "{epireport: {fetch: false, levels: {source-unavailable: notice}}}"
    write(acme.root, {"mkdocs.yml": f"site_name: A\ntheme: material\nplugins: [{group(options)}]"})
    [finding] = acme.findings("--offline", notices=True)
    assert (finding["code"], finding["level"]) == ("source-unavailable", "notice")
    assert (acme.build(strict=True) / "records/acme/index.html").is_file()


def test_inherited_options_merge_as_in_mkdocs(tmp_path):
    parent = "site_name: A\nplugins: {epireport: {fetch: [a.example], levels: {no-evidence: error}}}"
    child = "INHERIT: base.yml\nplugins: {epireport: {fetch: [b.example], levels: {bad-pin: notice}}}"
    write(tmp_path, {"base.yml": parent, "mkdocs.yml": child, "docs/index.md": ""})
    ours, theirs = load_settings(tmp_path / "mkdocs.yml"), load_config(str(tmp_path / "mkdocs.yml"))
    options = theirs.plugins["epireport"].config
    assert (list(ours.fetch), ours.levels) == (options["fetch"], options["levels"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("INHERIT: gone.yml", "inherits from gone.yml"),
        ("INHERIT: ./mkdocs.yml", "leads back"),
        ("INHERIT: broken.yml", "in broken.yml: .* at line 2"),
        ("plugins: [{epireport: {mirrors: {a: 1}}}]", "mirrors must be lines of"),
        ("plugins: [{epireport: {allow_html: 'no'}}]", "allow_html must be true or false"),
    ],
)
def test_a_fault_is_named(tmp_path, text, words):
    write(tmp_path, {"mkdocs.yml": text, "broken.yml": "a: b\nc: d: e"})
    with pytest.raises(CannotRun, match=words):
        load_settings(tmp_path / "mkdocs.yml")


def test_another_tree_gives_its_own_settings(tmp_path):
    write(tmp_path, {"old/mkdocs.yml": "INHERIT: base.yml", "old/base.yml": f"plugins: {OURS}"})
    file = tmp_path / "mkdocs.yml"
    settings = load_settings(file, DiskTree(tmp_path / "old"))
    assert (settings.fetch, settings.root) == (False, tmp_path)
    assert load_settings(file, DiskTree(tmp_path / "none")).fetch[0] == "github.com"


def test_a_command_in_a_subfolder_finds_the_site(acme):
    acme.edit("runtime.md", "(now)", "(then)")
    whole = acme.run("check")
    assert whole.status == 1
    assert epireport(acme.folder / "claims", "check") == whole
    assert epireport(acme.folder, "check", "runtime.md").status == 1


def test_a_folder_with_records_of_its_own_is_a_site(acme):
    write(acme.root, {"inner/records/page.md": "# Plain"})
    assert "no analysis to check" in epireport(acme.root / "inner", "check").err


def test_a_folder_named_records_within_the_site_is_no_site_of_its_own(acme):
    acme.write({"records/notes.md": "# Notes"})
    assert epireport(acme.folder, "check") == acme.run("check")
    (acme.root / "records").rename(acme.root / "docs/records")
    acme.configure({"records_dir": "docs/records"})
    assert (run := epireport(acme.root / "docs", "check")) == acme.run("check")
    assert run.status == 0


def test_init_in_a_subfolder_joins_only_a_site_that_lists_the_plugin(acme):
    assert epireport(acme.root / "docs", "init", "second", "--repo", acme.source).status == 0
    assert (acme.root / "records/second/index.md").exists()
    write(acme.root, {"mkdocs.yml": "site_name: Other\n", "study/notes.txt": ""})
    assert epireport(acme.root / "study", "init", "third", "--repo", acme.source).status == 0
    assert epireport(acme.root / "study", "check", "--offline").out.startswith("1 analysis, 0 records")
    assert not (acme.root / "records/third").exists()
