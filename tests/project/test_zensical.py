"""A site whose configuration is `zensical.toml`."""

import json
import re
import tomllib

import pytest

from mkdocs_epireport.editing.zensical_toml import configured
from mkdocs_epireport.lsp.open_site import OpenSite
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.project.config_file import read_file
from mkdocs_epireport.project.options import load_settings
from tests.recipes import manual
from tests.support import IDENTITY, commit, epireport, make_source, write

TABLE = "[project.plugins.epireport]\n"
EXTENSIONS = """
[project.markdown_extensions]
admonition = {}
toc.slugify = { kwds = { case = "lower" } }
pymdownx.blocks.details = {}
pymdownx.emoji.emoji_generator = "zensical.extensions.emoji.to_svg"
pymdownx.emoji.emoji_index = "zensical.extensions.emoji.twemoji"
pymdownx.superfences.custom_fences = [{ name = "mermaid", class = "mermaid", format = "pymdownx.superfences.fence_code_format" }]
zensical.extensions.preview = {}
"""


def settings_of(folder, text):
    write(folder, {"zensical.toml": text})
    return load_settings(folder / "zensical.toml")


@pytest.fixture
def zensical(acme):
    text = f'[project]\nsite_name = "Test"\n\n{TABLE}fetch = false\nmirrors."{IDENTITY}" = "../source"\n'
    write(acme.root, {"mkdocs.yml": None, "zensical.toml": text})
    acme.add = lambda more: write(acme.root, {"zensical.toml": text + more})
    return acme


@pytest.mark.parametrize(("opening", "table"), [("[project]\n", TABLE), ("\ufeff", "[plugins.epireport]\n")])
def test_the_settings_of_the_site_are_read(tmp_path, opening, table):
    site = 'docs_dir = "manual"\nrepo_url = "https://example.org/r"\nuse_directory_urls = false\n'
    found = settings_of(tmp_path, f'{opening}{site}{table}records_dir = "notes"\n'.replace("\n", "\r\n"))
    assert (found.docs_dir, found.repo_url, found.use_directory_urls, found.records_dir) == (
        ("manual", "https://example.org/r", False, "notes")
    )


def test_the_example_of_the_manual(tmp_path):
    found = settings_of(tmp_path, re.search(r"(?s)```toml\n(.*?)```", manual("publishing.md"))[1])
    assert (found.check_pages, found.mirrors) == (("docs/**/*.md",), {IDENTITY: "../cache"})


def test_extensions_are_named_as_for_mkdocs_and_nothing_is_imported(tmp_path):
    assert dict(settings_of(tmp_path, EXTENSIONS).slug_style[2])["case"] == "lower"
    assert list(read_file(tmp_path / "zensical.toml")["markdown_extensions"]) == (
        ["admonition", "toc", "pymdownx.blocks.details", "pymdownx.emoji", "pymdownx.superfences"]
    )
    unknown = '[project]\nmarkdown_extensions = ["abbr", { toc = { slugify = { object = "nowhere.slug" } } }]\n'
    assert settings_of(tmp_path, unknown).slug_style[1] == "unknown"
    with pytest.raises(CannotRun, match="nowhere"):
        read_file(tmp_path / "zensical.toml", import_tags=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[project]\nsite_name = Test\n", "line 2"),
        (b"\xff\xfe[\0", "utf-8"),
        ("project = 3\n", r"under \[project\]"),
        ("[project]\nmarkdown_extensions = 3\n", "as a table"),
        (f"{TABLE}check_page = []\n", "check_pages"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, text, words):
    with pytest.raises(CannotRun, match=f"zensical.toml.*{words}"):
        settings_of(tmp_path, text)


def test_mkdocs_yml_comes_first(acme):
    write(acme.root, {"zensical.toml": "not TOML"})
    assert acme.codes() == []


@pytest.mark.parametrize("extensions", ["", EXTENSIONS])
def test_an_export_converts_with_its_extensions(zensical, extensions):
    zensical.add(extensions)
    zensical.write({"z.md": "# Z\n\n!!! note\n\n    Fine :smile:\n"})
    run = zensical.run("export", "markdown", "docs/records")
    page = (zensical.root / "docs/records/acme/z/index.md").read_text()
    assert (run.status, run.err, "admonition note" in page, "😄" in page) == (0, "", True, True)
    assert "2 of 2 quotations" in epireport(zensical.folder, "check").out


def test_each_revision_has_its_own(zensical):
    commit(zensical.root)
    zensical.add('levels.quote-not-found = "ignore"\n')
    commit(zensical.root)
    [risk] = zensical.run("diff", "HEAD~", "HEAD", "--format", "json").json["risks"]
    assert (risk["kind"], risk["file"], risk["line"]) == ("checks-relaxed", "zensical.toml", 7)


def test_the_language_server_reads_it(zensical):
    def opened():
        return OpenSite(zensical.root, None, offline=True, encoding="utf-16")

    assert opened().project.settings.mirrors == {IDENTITY: "../source"}
    zensical.add("oops\n")
    assert re.match(r"zensical.toml .*line 7, column", opened().config_fault)


def test_init_adds_to_it_and_makes_no_mkdocs_yml(tmp_path):
    make_source(tmp_path / "source")
    site, text = tmp_path / "site", '[project]\nsite_name = "Mine" # kept\n'
    write(site, {"zensical.toml": text})
    init = "init", "cache", "--repo", "../source"
    assert "in place of zensical.toml" in epireport(site, *init, "-f", "mkdocs.yml").err
    printed = epireport(site, *init).out.partition("add these lines:\n")[2]
    assert epireport(site, *init, "--configure").status == 0
    assert (site / "zensical.toml").read_text().strip() == (text + printed).strip()
    assert ((site / "mkdocs.yml").exists(), epireport(site, "check").status) == (False, 0)
    assert "lacks nothing" in epireport(site, *init, "--configure").out
    make_source(tmp_path / "other")
    assert '\n"local:more" = "../other"\n' in epireport(site, "init", "more", "--repo", "../other").out


def test_init_writes_a_new_one_as_toml(tmp_path):
    make_source(tmp_path / "source")
    (site := tmp_path / "site").mkdir()
    assert epireport(site, "init", "cache", "--repo", "../source", "-f", "zensical.toml").status == 0
    assert load_settings(site / "zensical.toml").mirrors == {"local:cache": "../source"}


MIRROR, HOST = {"mirrors": {"local:b": "..\\b"}}, {"fetch": ["b.example", "a.example"]}


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        ('[project]\nsite_name = "No line break"', MIRROR),
        ('\ufeffsite_name = "No project"\r\n', HOST),
        (f"{TABLE}# mirrors = {{\n[project.theme]\n", MIRROR),
        (f'{TABLE}mirrors = {{ "local:a" = "a" }}\n', MIRROR),
        (f"{TABLE}mirrors = {{}}\n", MIRROR),
        (f'{TABLE}mirrors."local:a" = "a"\n', MIRROR),
        ('[project.plugins.epireport.mirrors] # own\r\n"local:a" = "a"\r\n', MIRROR),
        (f'{TABLE}fetch = [\n  "a.example",\n]\n', HOST),
        (TABLE, HOST),
    ],
)
def test_configuring_inserts_the_option_and_keeps_the_rest(text, lacking):
    after = configured(text.encode(), lacking).decode()
    whole = tomllib.loads(after.removeprefix("\ufeff"))
    [(name, value)] = lacking.items()
    assert json.dumps(value)[1:-1] in json.dumps(whole.get("project", whole)["plugins"]["epireport"][name])
    assert any(after.startswith(text[:at]) and after.endswith(text[at:]) for at in range(len(text) + 1))
    assert "\r" not in text or "\n" not in after.replace("\r\n", "")


@pytest.mark.parametrize("text", ['[project]\nplugins = ["search"]\n', "[project]\nplugins = { search = {} }\n"])
def test_plugins_that_cannot_be_added_to_are_refused(text):
    assert configured(text.encode(), MIRROR) is None
