"""`check`, `export` and the configuration that they read."""

import json
import shutil

import click
import pytest
from mkdocs.exceptions import Abort

from mkdocs_epireport.cli import main
from tests.crawling import broken_links, linked_from, pages_of, quoted
from tests.evidence.test_verification import SOUND
from tests.support import CLAIM_FILE, IDENTITY, contents, write


def test_the_summary_in_json(acme):
    summary = {
        "analyses": 1,
        "records": 3,
        "quotations": 2,
        "quotations_verified": 2,
        "anchors": 3,
        "anchors_verified": 3,
        "searches": 0,
        "searches_verified": 0,
        "excerpts": 0,
        "excerpts_verified": 0,
        "pages": 0,
    }
    assert acme.run("check", "--format", "json").json == {"version": 1, "summary": summary, "findings": []}


@pytest.mark.parametrize(
    ("path", "analyses"),
    [("records/acme", 1), (f"./records/acme/{CLAIM_FILE}", 1), ("acme", 1), ("records", 2), (".", 2)],
)
def test_paths_limit_the_check(acme, path, analyses):
    acme.add_analysis("acme-2")
    assert acme.run("check", path, "--format", "json").json["summary"]["analyses"] == analyses


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({}, ["records/acne"], "check the path"),
        ({"records/notes.md": "Notes."}, ["records/notes.md"], "no analysis to check in records/notes.md"),
        ({}, ["docs"], "holds no records"),
        ({}, ["-f", "nowhere.yml"], "cannot be read"),
        ({"mkdocs.yml": "plugins: [{epireport: {records_dir: gone}}]"}, [], "no records tree"),
        ({"mkdocs.yml": "plugins: [{epireport: {records_dir: empty}}]", "empty/a.txt": ""}, [], "nothing to check"),
        ({"mkdocs.yml": "plugins: [{epireport: {records_dir: docs}}]"}, [], "no analysis to check"),
        ({"mkdocs.yml": "plugins: ["}, [], "not a valid configuration"),
        ({"mkdocs.yml": "- a"}, [], "not a valid configuration"),
        ({"mkdocs.yml": "plugins: [{epireport: yes}]"}, [], "key: value"),
        ({"mkdocs.yml": "plugins: {epireport: {mirror: {}}}"}, [], "did you mean 'mirrors'"),
    ],
)
def test_checking_nothing_is_never_a_pass(acme, files, arguments, words):
    write(acme.root, files)
    run = acme.run("check", *arguments)
    assert (run.status, run.out, words in run.err) == (2, "", True), run.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"levels": {"quote-notfound": "ignore"}}, "did you mean 'quote-not-found'"),
        ({"levels": {"bad-pin": "fatal"}}, "fatal"),
        ({"site_path": "../out"}, "site_path"),
        ({"fetch": [1]}, "fetch must be"),
        ({"fetch_timeout": 0}, "fetch_timeout"),
        ({"kinds": {"risk": {}}}, "capitals"),
        ({"kinds": {"RSK": {"title": "Risk"}}}, "required"),
        ({"permalinks": {"git.example": "{repo.x}/{path}"}}, "permalinks"),
    ],
)
def test_a_bad_option_stops_the_command_and_the_build(acme, options, words, caplog):
    acme.configure(options)
    run = acme.run("check")
    assert (run.status, words in run.err) == (2, True)
    with pytest.raises(Abort):
        acme.build()
    assert words in caplog.text


def test_a_configuration_as_people_write_it(acme, monkeypatch):
    monkeypatch.setenv("CLONE", str(acme.source))
    base = f"plugins:\n  epireport:\n    enabled: true\n    fetch: false\n    mirrors:\n      {IDENTITY}: !ENV CLONE\n"
    own = (
        "INHERIT: base.yml\nsite_name: Café\nmarkdown_extensions:\n  - pymdownx.emoji:\n"
        "      emoji_index: !!python/name:material.extensions.emoji.twemoji\n"
        "  - toc:\n      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}\n"
    )
    write(acme.root, {"mkdocs.yml": None, "base.yml": base, "properdocs.yml": "\ufeff" + own.replace("\n", "\r\n")})
    assert acme.run("check").out == SOUND
    assert acme.run("export", "markdown", "out").status == 0


def test_the_defaults_need_no_file(acme):
    write(acme.root, {"mkdocs.yml": None})
    acme.edit("index.md", IDENTITY, ".")
    shutil.copytree(acme.source / ".git", acme.root / ".git")
    assert acme.run("check").out == SOUND


@pytest.mark.parametrize("directory_urls", [True, False])
def test_exported_pages_build_without_the_plugin(acme, directory_urls):
    acme.configure(use_directory_urls=directory_urls)
    acme.write({"plot.png": b"png"})
    acme.append("runtime.md", "![a](plot.png)")
    with_plugin = {name: quoted(page) for name, page in pages_of(acme.build()).items()}
    assert acme.run("export", "markdown", "docs/records").status == 0
    assert acme.run("check", "--strict").status == 0
    assert set(pages_of(acme.build(strict=True))) == set(with_plugin)
    pages = pages_of(site := acme.build(plugins=["search"], strict=True))
    assert ({name: quoted(page) for name, page in pages.items()}, broken_links(site)) == (with_plugin, [])
    claim, route = (
        f"records/acme/{name}{'/index' * directory_urls}.html" for name in ("epi-clm-fresh", "rt-rte-evict")
    )
    assert claim in linked_from(pages, route)


def test_a_second_export_removes_its_own_stale_pages_alone(acme):
    out = acme.root / "docs/records"
    acme.run("export", "markdown", out)
    write(out, {"acme/mine.md": "Mine."})
    before = set(contents(out))
    acme.write({CLAIM_FILE: None})
    acme.run("export", "markdown", out)
    assert before ^ set(contents(out)) == {"acme/epi-clm-fresh/index.md"}
    assert not (out / "acme/epi-clm-fresh").exists()


@pytest.mark.parametrize(
    ("files", "folder", "words"),
    [
        ({"out/index.md": "Mine."}, "out", "not from an earlier export"),
        ({"out/.epireport-export.json": "["}, "out", "damaged"),
        ({}, "records/out", "in the records tree"),
        ({}, "mkdocs.yml/out", "Not a directory"),
    ],
)
def test_an_export_overwrites_nothing_of_the_users(acme, files, folder, words):
    write(acme.root, files)
    run = acme.run("export", "markdown", folder)
    assert (run.status, words in run.err) == (2, True)
    assert all((acme.root / name).read_text() == text for name, text in files.items())


def test_a_forged_list_removes_nothing_outside_the_export(acme):
    mine = {"a.txt": b"a", "b.txt": b"b", "c.txt": b"c"}
    write(acme.root / "mine", mine)
    forged = ["../mine/a.txt", str(acme.root / "mine/b.txt"), "link/c.txt", "stale.md"]
    write(acme.root, {"out/.epireport-export.json": json.dumps({"files": forged}), "out/stale.md": ""})
    (acme.root / "out/link").symlink_to(acme.root / "mine")
    assert acme.run("export", "markdown", "out").status == 0
    assert (contents(acme.root / "mine"), (acme.root / "out/stale.md").exists()) == (mine, False)


def test_an_export_after_a_rename_of_letter_case_alone(acme):
    out = acme.root / "out"
    acme.run("export", "markdown", out)
    write(out, {"acme/mine.md": "Mine."})
    acme.folder.rename(acme.root / "records/Acme")
    if not (out / "Acme").exists():  # one folder under both names, as on Windows and macOS
        (out / "Acme").symlink_to("acme")
    assert acme.run("export", "markdown", out).status == 0
    assert "Eviction by age" in (out / "Acme/rt-rte-evict/index.md").read_text(encoding="utf-8")
    assert (out / "Acme/mine.md").exists()


def test_every_command_takes_offline():
    context = click.Context(main)
    commands = [main.get_command(context, name) for name in main.list_commands(context)]
    leaves = [leaf for each in commands for leaf in getattr(each, "commands", {"": each}).values()]
    assert [each.name for each in leaves if not any("--offline" in option.opts for option in each.params)] == []
