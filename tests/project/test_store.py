"""`check` does again only what an edit concerns, and says what it would say with no store."""

import hashlib
import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_epireport import publishing
from mkdocs_epireport.git.trees import DiskTree, Overlay, UnsavedTree
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.project.products import MODEL
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.site.pages.site_pages import SitePages
from mkdocs_epireport.site.render_options import RenderOptions
from tests.support import CLAIM, IDENTITY, INDEX, PROJECT, Acme, commit, git, run_module, write

LINKS = "[a](../b/notes.md#part) [b](../b/sub/) [c](../../docs/guide.md#use) [d](../b/README.md) [e](../b/plot.png)"
MANIFEST = f"members: {{../b/notes.md: {{sha256: {hashlib.sha256(b'# Part').hexdigest()}}}}}"
PIN = object()  # the front matter of an analysis
# What each file may hold. None: it is absent.
VERSIONS = {
    "records/acme/links.md": [LINKS, "[a](../b/notes.md#epi-clm-fresh) [b](sub/x.md)", None],
    "records/acme/ARTIFACT.yaml": [MANIFEST, None],
    "records/acme/sub/x.md": [None, "# X", PIN],
    "records/b/index.md": [PIN, "# No pin", None],
    "records/b/notes.md": ["# Part", "# Trap", CLAIM, b"\xff", None],
    "records/b/README.md": ["# Read me", None],
    "records/b/plot.png": [b"png", None],
    "records/b/sub/index.md": [PIN, "# Plain", None],
    "records/B/index.md": [None, PIN],
    "docs/guide.md": ["# Use\n\n[a](../records/b/notes.md#part)", "# Other\n\n[a](../records/acme/sub/x.md)", None],
    "docs/records/acme/runtime.md": [None, "Mine."],
}
EDITS = [(path, content) for path, contents in VERSIONS.items() for content in contents]


def put(acme, path, content):
    if content is not None or (acme.root / path).exists():
        write(acme.root, {path: INDEX.format(identity=IDENTITY, pin=acme.pin) if content is PIN else content})


@settings(max_examples=8)
@given(st.lists(st.sampled_from([*EDITS, *[("source", None)] * 3]), min_size=4, max_size=10))
def test_after_any_edits_warm_equals_cold(tmp_path_factory, edits):
    acme = Acme(tmp_path_factory.mktemp("edits"))
    for path, contents in VERSIONS.items():
        put(acme, path, contents[0])
    options, away = load_settings(acme.root / "mkdocs.yml"), acme.source.with_name("away")
    live = Project(options)
    live.check(), live.get(MODEL)
    for path, content in edits:
        if path == "source":
            (away.rename(acme.source) if away.exists() else acme.source.rename(away))
            live = Project(options)
        else:
            put(acme, path, content)
        cold = Project(replace(options, use_store=False))
        assert Project(options).check() == cold.check()
        live.refresh()
        assert live.get(MODEL) == cold.get(MODEL)


def test_only_what_an_edit_concerns_is_checked_again(acme, checked):
    acme.add_analysis("linked")
    acme.add_analysis("apart")
    acme.append("runtime.md", "[a](../linked/runtime.md#records)")
    first = acme.run("check")
    checked.clear()
    assert (acme.run("check"), checked) == (first, [])
    acme.edit("../linked/epistemic.md", "alone", "only")
    assert (acme.run("check"), checked) == (first, ["linked"])
    acme.edit("../linked/runtime.md", "## Records", "## Others")
    assert (acme.codes(), checked) == (["broken-link"], ["linked", "acme", "linked"])


def test_an_unavailable_source_is_asked_for_but_its_analysis_is_not_read_again(acme, checked):
    away = acme.source.rename(acme.source.with_name("away"))
    assert (acme.codes(), acme.codes(), checked) == (["source-unavailable"], ["source-unavailable"], ["acme"])
    away.rename(acme.source)
    assert acme.codes() == []


def test_a_repacked_source_costs_no_new_check(acme, checked):
    acme.run("check")
    git(acme.source, "gc", "-q")
    assert (acme.codes(), checked) == ([], ["acme"])


def test_a_committed_store_is_not_trusted(acme, checked):
    acme.run("check")
    commit(acme.root)
    assert (acme.codes(), checked) == ([], ["acme"])
    git(acme.root, "add", "--force", ".cache")
    assert (acme.codes(), checked) == ([], ["acme", "acme"])


def test_a_store_that_cannot_be_written_is_no_fault(acme):
    write(acme.root, {".cache": "A file."})
    assert acme.run("check").status == 0


@pytest.fixture
def _unmeasured(monkeypatch):
    """Coverage would load modules of its own, and count a copy of the package as ours."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


def modules_of_a_check(site):
    done = run_module(site.root, "mkdocs_epireport", "check", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.status == 0, done.err
    return {line.rpartition("|")[2].strip() for line in done.err.splitlines()}


@pytest.mark.usefixtures("_unmeasured")
def test_a_check_with_nothing_to_do_loads_nothing_heavy(acme):
    heavy = {"mkdocs", "jinja2", "markdown", "pathspec", "pyromark", "multiprocessing", "rich", "mkdocs_epireport.site"}
    heavy |= {"difflib", "html", "tempfile"}
    cold = modules_of_a_check(acme)
    assert "pyromark" in cold and "git" not in cold
    assert modules_of_a_check(acme) & heavy == set()


@pytest.mark.usefixtures("_unmeasured")
def test_results_of_other_code_are_not_used(acme, tmp_path):
    package = shutil.copytree(PROJECT / "mkdocs_epireport", tmp_path / "code/mkdocs_epireport")
    acme.edit("runtime.md", "(now)", "(then)")

    def message():
        done = run_module(
            acme.root, "mkdocs_epireport", "check", "--format", "json", env={"PYTHONPATH": str(package.parent)}
        )
        return [finding["message"] for finding in json.loads(done.out)["findings"] if finding["level"] == "error"]

    assert message()
    with (package / "checks/__init__.py").open("a") as file:
        file.write("\nwith_levels = lambda findings, levels: ()\n")
    assert message() == []


@pytest.mark.parametrize("path", ["records/acme/new.md", "records/acme/runtime.md"])
def test_unsaved_text_is_checked_whether_or_not_its_file_exists(acme, checked, path):
    acme.add_analysis("other")
    tree = UnsavedTree(DiskTree(acme.root))
    project = Project(load_settings(acme.root / "mkdocs.yml"), tree)
    saved = project.get(MODEL)
    tree.put(path, b"See OBJ-none.")
    tree.put("records/.hidden/a.md", b"See OBJ-none.")
    assert project.refresh()
    assert [f.at.file for f in project.get(MODEL)[UnitKey.of_analysis("acme")].findings if "OBJ-none" in f.message] == [
        path
    ]
    tree.drop(path)
    assert (project.refresh(), project.get(MODEL), project.refresh()) == (True, saved, False)
    assert checked == ["acme", "other", "acme", "acme"]


def test_an_overlay_lists_files_that_only_the_upper_tree_has(tmp_path):
    write(tmp_path, {"a/r/old.md": "", "b/r/new.md": "New.", "b/s/other.md": ""})
    below, above = DiskTree(tmp_path / "a"), DiskTree(tmp_path / "b")
    overlay = Overlay(below, above, above.listing("."))
    assert (list(overlay.listing("r")), overlay.read("r/new.md")) == (["r/new.md", "r/old.md"], b"New.")


def test_no_cache_neither_reads_nor_writes_the_store(acme, checked):
    commit(acme.root)
    acme.append("runtime.md", "More.")
    for command in (["check"], ["diff", "HEAD"], ["export", "markdown", "out"]):
        assert acme.run(*command, "--no-cache").status == 0
    assert not (acme.root / ".cache").exists()
    acme.run("check")
    checked.clear()
    assert (acme.run("check", "--no-cache").status, checked) == (0, ["acme"])


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"records/acme/ARTIFACT.yaml": MANIFEST}, "manifest-mismatch"),
        ({"records/acme/links.md": "[a](../b/notes.md#part)"}, "broken-link"),
        ({"records/acme/links.md": "[a](../gone/)"}, "broken-link"),
        ({"docs/links.md": "[a](../records/gone/)"}, "broken-link"),
    ],
)
def test_diff_checks_what_rests_on_a_change_and_nothing_else(acme, checked, files, code, is_warm):
    acme.add_analysis("apart")
    for name in ("b", "gone"):
        put(acme, f"records/{name}/boundary.md", PIN)
    commit(acme.root, {"records/b/notes.md": "# Part", **files})
    if is_warm:
        assert acme.codes() == []
    write(acme.root, {"records/b/notes.md": "# Trap", "records/gone/boundary.md": None})
    checked.clear()
    found = acme.run("diff", "HEAD", "--format", "json").json["new_findings"]
    assert ([finding["code"] for finding in found], "apart" in checked) == ([code], False)


def test_a_server_takes_from_the_store_all_but_what_is_opened(acme, checked):
    acme.add_analysis("other")

    def start():
        project = Project(load_settings(acme.root / "mkdocs.yml"))
        pages = SitePages(project.settings, RenderOptions())
        publishing.update(pages, project)
        return pages, project

    cold, _ = start()
    checked.clear()
    pages, project = start()
    assert (pages.summaries, pages.model(), checked) == (cold.summaries, cold.model(), [])
    publishing.open_analysis(pages, project, UnitKey.of_analysis("other"))
    assert "sweeps" in pages.render(pages.find("other/runtime.md")).html
    acme.append("../other/runtime.md", "See OBJ-none.")
    project.refresh()
    publishing.update(pages, project)
    assert (checked, "OBJ-none" in pages.render(pages.find("other/runtime.md")).html) == (["other", "other"], True)
