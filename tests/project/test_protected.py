"""No layout lets a build, an export or the cache destroy records, a mirror or a capture."""

import json
import shutil

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from tests.support import IDENTITY, commit, contents, git, run_mkdocs, write

PAPER = "https://example.org/paper"


def move(acme, old, new):
    (acme.root / new).parent.mkdir(parents=True, exist_ok=True)
    shutil.move(acme.root / old, acme.root / new)


def records_at(folder):
    return lambda acme: (move(acme, "records", folder), acme.configure({"records_dir": folder}))


def mirror_at(folder):
    return lambda acme: (move(acme, "../source", folder), acme.configure({"mirrors": {IDENTITY: folder}}))


def capture_at(file):
    return lambda acme: (write(acme.root, {file: "Saved."}), acme.configure({"mirrors": {PAPER: file}}))


def linked(link, target, *, moved=False):
    def arrange(acme):
        if moved:
            move(acme, link, target)
        (acme.root / link).parent.mkdir(parents=True, exist_ok=True)
        (acme.root / link).symlink_to(acme.root / target)

    return arrange


def site_at(folder):
    return lambda acme: acme.configure(site_dir=folder)


def mirror_made_from(folder, *command):
    return lambda acme: (move(acme, "../source", folder), git(acme.root / folder, *command, acme.source))


def own_clone(acme):
    commit(acme.root)
    acme.configure({"mirrors": {IDENTITY: str(acme.source), PAPER: "."}})


def cache_at(folder, arrange):
    return lambda acme: (arrange(acme), acme.configure({"cache_dir": folder}))


@pytest.mark.parametrize(
    ("arrange", "words"),
    [
        (records_at("site/records"), "the records tree site/records/"),
        (records_at("site"), "the records tree"),
        (site_at("records/acme/claims"), "the records tree"),
        (linked("records", "site/kept", moved=True), "the records tree"),
        (linked("records/acme", "site/kept", moved=True), "the records tree"),
        (linked("site", "records"), "the records tree"),
        (linked("site/records", "records"), "remove the symlink"),
        (linked("site/records/acme/index.html", "records/acme/runtime.md"), "remove the symlink"),
        (mirror_at("site/clone"), "the mirror site/clone"),
        (site_at("../source/src"), "the mirror"),
        (mirror_made_from("site/clone", "worktree", "add"), "the mirror"),
        (mirror_made_from("site/clone", "clone", "--shared", "."), "the mirror"),
        (lambda acme: (commit(acme.root), site_at(".git")(acme)), "the site's own repository"),
        (lambda acme: (own_clone(acme), site_at(".git/objects")(acme)), "the mirror ."),
        (capture_at("site/paper.html"), "the capture site/paper.html"),
        (cache_at(".", records_at("pins")), "move cache_dir"),
        (cache_at("saved", mirror_at("saved/pins/cache")), "move cache_dir"),
        (cache_at("saved", capture_at("saved/pins")), "move cache_dir"),
    ],
)
@pytest.mark.parametrize("dirty", [False, True])
def test_a_build_is_refused_before_anything_is_touched(acme, caplog, arrange, words, dirty):
    arrange(acme)
    before = contents(acme.root.parent)
    with pytest.raises(Abort):
        build(load_config(str(acme.root / "mkdocs.yml")), dirty=dirty)
    assert words in caplog.text
    assert contents(acme.root.parent) == before


def test_the_folder_may_come_from_the_command_line(acme):
    before = contents(acme.root)
    run = run_mkdocs(acme.root, "build", "-q", "-d", "records")
    assert (run.status, "choose another site_dir" in run.err, "Traceback" in run.err) == (1, True, False)
    assert contents(acme.root) == before


@pytest.mark.parametrize("arrange", [own_clone, site_at("../source/public"), site_at("records/.site")])
def test_a_folder_of_its_own_may_lie_in_a_mirror_or_the_records(acme, arrange):
    arrange(acme)
    acme.build(strict=True)
    acme.build(strict=True)
    assert git(acme.source, "status", "--porcelain", "--untracked-files=no") == ""


@pytest.mark.parametrize(
    ("arrange", "folder", "listed", "words"),
    [
        (lambda acme: None, ".", "records/acme/runtime.md", "the records tree"),
        (linked("out", "records"), "out", None, "the records tree"),
        (records_at("out/acme"), "out", None, "the records tree"),
        (capture_at("out/index.json"), "out", "index.json", "the capture"),
        (mirror_at("out/clone"), "out", "clone/README.md", "the mirror"),
    ],
)
def test_an_export_is_refused_whatever_its_list_says(acme, arrange, folder, listed, words):
    arrange(acme)
    acme.configure({"cache_dir": str(acme.root.parent / "cache")})
    write(acme.root, {f"{folder}/.epireport-export.json": json.dumps({"files": [listed]})} if listed else {})
    before = contents(acme.root)
    run = acme.run("export", "markdown", folder)
    assert (run.status, words in run.err) == (2, True)
    assert contents(acme.root) == before
