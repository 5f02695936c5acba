"""`init`, `new`, `quote` and `schema`."""

import jsonschema
import pytest
import yaml

from tests.support import CLAIM, IDENTITY, INDEX, commit, contents, epireport, git, write


@pytest.fixture
def empty(acme, tmp_path):
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


def front(file):
    return yaml.safe_load(file.read_text(encoding="utf-8").split("\n---\n")[0])


@pytest.mark.parametrize(
    ("origin", "identity"),
    [
        (None, "local:cache"),
        (f"{IDENTITY}.git", IDENTITY),
        ("git@github.com:acme/cache.git", IDENTITY),
        ("https://me:secret@github.com/acme/cache", IDENTITY),
    ],
)
def test_init_from_a_clone(acme, empty, origin, identity):
    git(acme.source, "tag", "-a", "-m", "One", "v1")
    commit(acme.source)
    if origin:
        git(acme.source, "remote", "add", "origin", origin)
    assert epireport(empty, "init", "cache", "--repo", acme.source, "--rev", "v1").status == 0
    assert front(empty / "records/cache/index.md")["source"] == {"identity": identity, "revision": acme.pin}
    assert epireport(empty, "check", "--strict", "--offline").status == 0


def test_init_in_the_repository_itself(acme):
    epireport(acme.source, "init", "self", "--repo", ".")
    assert front(acme.source / "records/self/index.md")["source"] == {"identity": ".", "revision": acme.pin}


def test_init_leaves_a_configuration_and_prints_the_lines_to_add(acme, empty):
    write(empty, {"mkdocs.yml": "site_name: Mine  # as I like it\n"})
    run = epireport(empty, "init", "cache", "--repo", "../source")
    assert (empty / "mkdocs.yml").read_text() == "site_name: Mine  # as I like it\n"
    assert yaml.safe_load(run.out.partition("\n\n")[2]) == {
        "plugins": ["search", {"epireport": {"show_source": False, "mirrors": {"local:cache": "../source"}}}]
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["init", "acme", "--repo", "../source"], "there already"),
        (["init", "ACME", "--repo", "../source"], "there already"),
        (["init", "acme/claims", "--repo", "../source"], "there already"),
        (["init", "b", "--repo", "../source/src"], "the root of a clone"),
        (["init", "../out", "--repo", "../source"], "cannot name an analysis"),
        (["init", "b", "--repo", "../source", "--rev", "nope"], "no revision 'nope'"),
        (["init", "b", "--repo", "nowhere"], "neither a folder nor a URL"),
        (["init", "b", "--repo", "docs"], "not a clone"),
        (["init", "b", "--repo", "https://me:secret@127.0.0.1/a"], "credentials"),
        (["new", "acme", "RT-RTE-evict"], "declared already, at records/acme/runtime.md:5"),
        (["new", "acme", "rt-rte-Sweep"], "write RT-RTE-sweep"),
        (["new", "acme", "OBJ-taken"], "there already"),
        (["new", "acne", "CLM-1"], "there is acme"),
        (["new", "acme", "RTE-1", "--claim", "EPI-CLM-frsh"], "did you mean EPI-CLM-fresh"),
        (["new", "acme", "RTE-1", "--claim", "RT-OBJ-entry"], "of kind CLM"),
        (["quote", "acme", "src/evict.py"], "PATH:LINES"),
        (["quote", "acme", "src/evikt.py:1"], "closest is src/evict.py"),
        (["quote", "acme", "src/evict.py:1-99"], "13 lines"),
        (["quote", "acme", "src/evict.py:2-3"], "blank"),
        (["quote", "acme", "src/evict.py:1", "--source", "SRC-2"], "SRC-2"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(acme, arguments, words):
    acme.write({"objects/OBJ-taken.md": "Notes."})
    before = contents(acme.root)
    run = acme.run(*arguments)
    assert (run.status, run.out, words in run.err, contents(acme.root)) == (2, "", True, before), run.err


@pytest.mark.parametrize(
    "label", ["no", "1.10", "a: b # c", "'\"", "---", "[x] {y} *z &w", "naïve — 日本", "2026-02-30", "- a\\b"]
)
def test_new_keeps_any_label(acme, label):
    file = acme.run("new", "acme", "CLM-new", "--label", label, "--route", "RT-RTE-evict").out.strip()
    [record] = [each for each in acme.model()["records"] if each["file"] == file]
    assert (record["label"], acme.codes()) == (label, [])


def test_a_label_with_bytes_that_are_not_text_gives_a_readable_record(acme):
    acme.run("new", "acme", "CLM-new", "--label", "a\x1b\udcff b", "--route", "RT-RTE-evict")
    assert (acme.codes(), "CLM-new" in [record["id"] for record in acme.model()["records"]]) == ([], True)


def test_init_makes_the_folder_of_the_configuration(acme, empty):
    assert epireport(empty, "init", "a", "--repo", "../source", "-f", "sub/mkdocs.yml").status == 0
    assert epireport(empty / "sub", "check", "--offline").status == 0


def test_a_new_route_says_which_fields_wait_for_an_answer(acme):
    acme.run("new", "acme", "RTE-new", "--object", "RT-OBJ-entry")
    assert [finding["message"].endswith("is empty") for finding in acme.findings()] == [True] * 7


@pytest.mark.parametrize(
    ("place", "block"),
    [
        (
            "src/evict.py:6-7",
            "> ```text\n>         if entry.expired(now):\n>             del self.items[key]\n> ```\n>\n> --- `src/evict.py`\n",
        ),
        ("src/evict.py:13", "> ```text\n>     return None\n> ```\n>\n> --- `src/evict.py:13`\n"),
        ("src/evict.py:1,4", "> import time\n> def evict(self, now):\n> --- `src/evict.py`\n"),
    ],
)
def test_quote_gives_a_range_only_where_it_is_needed(acme, place, block):
    assert acme.run("quote", "acme", place) == (0, block + "\n", "")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda acme: acme.configure({"mirrors": {}}), "cannot be had"),
        (lambda acme: acme.edit("index.md", acme.pin, "main"), "not a commit"),
    ],
)
def test_quote_needs_the_pin(acme, change, words):
    change(acme)
    assert words in acme.run("quote", "acme", "README.md:1").err


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        (CLAIM, True),
        (INDEX.format(identity=".", pin="a" * 40), True),
        (CLAIM.replace("label", "routes: [RT-RTE-evict, 'a.md#b']\nown: {a: 1}\nlabel"), True),
        (CLAIM.replace("claimed", "proved"), False),
        (CLAIM.replace("EPI-CLM-fresh", "EPI-CLM-Fresh"), False),
        ("---\nsource: {identity: .}\n---\n", False),
    ],
)
def test_the_schema(acme, text, is_valid):
    schema = acme.run("schema").json
    jsonschema.Draft7Validator.check_schema(schema)
    assert jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(text.split("\n---\n")[0])) == is_valid


def test_a_local_identity_with_no_mirror_is_told_its_entry(acme):
    acme.run("init", "second", "--repo", "../source")
    assert "add 'local:second: PATH_OF_THE_CLONE' to mirrors" in acme.only_finding()
