"""A warm build equals a cold one, byte for byte."""

import copy
import hashlib
import shutil

import pytest

from tests.support import CLAIM, CLAIM_FILE, IDENTITY, Acme, append, commit, contents, edit, git, put, write


def configured(options=None, **config):
    return lambda acme: acme.configure(options, **config)


def overwritten(data):
    def damage(acme):
        for file in (acme.root / ".cache").rglob("*.msgpack"):
            file.write_bytes(data(file.read_bytes()))

    return damage


EDITS = {
    "nothing": lambda acme: None,
    "text": edit("runtime.md", "timer", "clock"),
    "label": edit(CLAIM_FILE, "Never stale", "Never older"),
    "quotation": edit("runtime.md", "(now)", "(won)"),
    "new file": put({"more.md": CLAIM.replace("fresh", "fast")}),
    "deleted file": put({CLAIM_FILE: None}),
    "renamed file": put({CLAIM_FILE: None, "claim.md": CLAIM}),
    "new analysis": lambda acme: acme.add_analysis("acme/claims"),
    "pin": lambda acme: acme.repin({"README.md": "Rewritten.\n"}),
    "source gone": lambda acme: shutil.rmtree(acme.source),
    "capture": put({"../../paper.txt": "Other words."}),
    "linked analysis": edit("../other/runtime.md", "## Records", "## Others"),
    "linked doc": put({"../../docs/index.md": "# Away\n"}),
    "url conflict": put({"../../docs/records/acme/runtime.md": "Mine."}),
    "image": put({"plot.png": b"other"}),
    "manifest": put({"ARTIFACT.yaml": "members: {gone.md: {sha256: '0'}}"}),
    "unreadable": put({"big.md": b"x" * 9_000_000}),
    "levels": configured({"levels": {"no-evidence": "ignore"}}),
    "allow_html": configured({"allow_html": True}),
    "kinds": configured({"kinds": {"RTE": {"name": "Path"}}}),
    "urls": configured(use_directory_urls=False),
    "extensions": configured(markdown_extensions=["admonition", {"toc": {"permalink": True}}]),
    "edit links": configured(repo_url="https://github.com/a/b"),
    "theme": configured(theme={"name": "mkdocs", "custom_dir": "theme"}),
    "template": put({"../../theme/epireport/source.html": "Second."}),
    "moved template": put(
        {"../../theme/epireport/source.html": None, "../../theme/epireport/old/source.html": "First."}
    ),
    "member elsewhere": put({"../other/notes.txt": "Other notes."}),
    "cut cache": overwritten(lambda data: data[:-50]),
    "flipped cache": overwritten(lambda data: data[:-50] + b"x" * 50),
    "foreign cache": overwritten(lambda data: b"[1, 2, 3, [4]]\n"),
    "end": append("runtime.md", "The end."),
}


@pytest.fixture(scope="module")
def built_once(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("warm"))
    acme.add_analysis("other")
    acme.append(
        "runtime.md",
        "[a](../other/runtime.md#records) [b](../../docs/index.md#home) <b>c</b>\n\n!!! note\n    d\n\n#### OBJ-bare",
    )
    capture = f"---\nid: SRC-2\nkind: capture\nidentity: https://example.org/p\nsha256: {hashlib.sha256(b'Words.').hexdigest()}\n---\n"
    acme.write({"plot.png": b"png", "paper.md": capture + "> Words\n> --- SRC-2 `p`\n"})
    manifest = f"members: {{../other/notes.txt: {{sha256: {hashlib.sha256(b'Notes.').hexdigest()}}}}}"
    acme.write({"../other/notes.txt": "Notes.", "ARTIFACT.yaml": manifest})
    write(acme.root, {"theme/epireport/source.html": "First.", "paper.txt": "Words."})
    acme.configure(
        {"mirrors": {IDENTITY: str(acme.source), "https://example.org/p": "paper.txt"}},
        theme={"name": "material", "custom_dir": "theme", "static_templates": []},
    )
    shutil.rmtree(acme.build(strict=True))
    return acme, shutil.copytree(acme.root.parent, tmp_path_factory.mktemp("saved") / "warm")


@pytest.fixture
def warm(built_once):
    """A site with a full cache. It is put back in the same folder for each test, since a cache may know its folder."""
    acme, saved = built_once
    shutil.rmtree(acme.root.parent)
    shutil.copytree(saved, acme.root.parent)
    return copy.deepcopy(acme)


@pytest.mark.parametrize("change", EDITS.values(), ids=EDITS)
def test_warm_equals_cold(warm, change, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    change(warm)
    site = contents(warm.build())
    shutil.rmtree(warm.root / ".cache")
    assert site == contents(warm.build())


def test_only_a_changed_analysis_is_rendered_again(warm, checked):
    warm.append("runtime.md", "More.")
    checked.clear()
    warm.build()
    assert checked == ["acme"]
    assert (warm.run("check", "--format", "github").status, checked) == (0, ["acme"])


def test_committed_pages_are_not_used(warm, checked):
    commit(warm.root)
    git(warm.root, "add", "--force", ".cache")
    before = contents(warm.root / ".cache")
    checked.clear()
    warm.build()
    assert (checked, contents(warm.root / ".cache")) == (["acme", "other"], before)


def test_an_included_file_is_never_stale(acme):
    acme.configure({"allow_html": True}, markdown_extensions=[{"pymdownx.snippets": {"base_path": [str(acme.root)]}}])
    acme.append("runtime.md", '--8<-- "part.txt"')
    for words in ("First words", "Second words"):
        write(acme.root, {"part.txt": words})
        acme.build()
        assert words in acme.page("records/acme/runtime").get_text()
