"""What a program with only a shell uses: `source`, the JSON of the commands that write, and the loop of the manual."""

import hashlib
import re
import shlex

import pytest

from tests.recipes import manual, shell
from tests.support import EVICT, Acme, commit, contents, git, write

ODD_FILES = {
    "odd/crlf.txt": "\ufeffone\r\n\ttwo\x1b[2J\r\n",
    "odd/a:1": "named with a colon\n",
    "odd/empty.py": "",
    "odd/broken.py": "def sound():\n    pass\n\n\ndef (\n",
    "odd/logo.png": b"\x89PNG\0\0",
    "odd/guide.md": "# Guide\n\n## Read & write\n\nText.\n",
    "odd/sub/x.txt": "x\n",
}


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    """An analysis that the tests only read. Its source has moved on since the pin."""
    acme = Acme(tmp_path_factory.mktemp("pinned"))
    write(acme.source, ODD_FILES)
    (acme.source / "odd/link").symlink_to("crlf.txt")
    acme.repin()
    commit(acme.source, {"README.md": "Later\n"})
    return acme


def test_the_loop_of_the_manual(acme):
    blocks = re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", manual("scripts.md"))
    statuses = []
    for language, text in blocks:
        if language == "sh":
            assert shell(text, acme.root).returncode == 0
        for command, shown in re.findall(r"(?m)^\$ epireport (.*)\n((?:(?!\$ ).*\n)*)", text):
            run = acme.run(*shlex.split(command))
            assert re.fullmatch("(?s:.*)".join(map(re.escape, shown.split("…\n"))), run.out), run
            statuses.append(run.status)
    assert statuses == [0, 0, 0, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("", "README.md\nodd/\nsrc/\n"),
        ("/", "README.md\nodd/\nsrc/\n"),
        ("./odd/sub/", "odd/sub/x.txt\n"),
        ("README.md", "1  # Cache\n2\n3  A read never returns a stale entry.\n"),
        ("README.md --rev main", "1  Later\n"),
        ("src/evict.py:1,11", " 1  import time\n11  def clear(self):\n"),
        ("odd/guide.md#read--write", "3  ## Read & write\n4\n5  Text.\n"),
        ("odd/crlf.txt", "1  one\n2  \ttwo\\x1b[2J\n"),
        ("odd/a:1", "1  named with a colon\n"),
        ("odd/empty.py", ""),
        ("src/store.py --outline", "1-3  src/store.py::Store\n2-3  src/store.py::Store.put\n"),
        ("src/evict.py:9-13 --outline", "11-13  src/evict.py::clear\n"),
        ("odd/guide.md --outline", "1-5  odd/guide.md#guide\n3-5  odd/guide.md#read-write\n"),
    ],
)
def test_source_reads_the_pin(pinned, arguments, printed):
    assert pinned.run("source", "acme", *arguments.split()) == (0, printed, "")


def test_source_says_where_an_outline_may_be_short(pinned):
    assert "stops at line 5" in pinned.run("source", "acme", "odd/broken.py", "--outline").err
    assert "no definitions" in pinned.run("source", "acme", "odd/empty.py", "--outline").err


def test_source_as_json(pinned):
    def read(*arguments):
        return pinned.run("source", "acme", *arguments, "--format", "json").json

    lines = [{"line": 2, "text": "\ttwo\x1b[2J"}]
    head = {"version": 1, "source": "SRC-1", "commit": pinned.pin}
    assert read("odd/crlf.txt:2") == head | {"kind": "file", "path": "odd/crlf.txt", "lines": lines}
    kinds = {entry["path"]: entry["kind"] for entry in read("odd")["entries"]}
    assert [kinds[f"odd/{name}"] for name in ("link", "sub", "logo.png")] == ["symlink", "folder", "file"]
    assert read("src/evict.py", "--outline")["definitions"][1] == (
        {"name": "clear", "place": "src/evict.py::clear", "lines": [11, 13]}
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("src/evikt.py", "closest is src/evict.py"),
        ("../site/mkdocs.yml", "no file"),
        ("src/evict.py:12-99", "13 lines"),
        ("src/evict.py:5-4 --outline", "reversed"),
        ("src/evict.py:five", "PATH:10-14"),
        ("src/evict.py::clean", "closest: clear"),
        ("src/evict.py@abcdef0", "--rev"),
        ("src --outline", "is a folder"),
        ("odd/crlf.txt --outline", "no outline"),
        ("odd/logo.png", "binary"),
        ("odd/link", "symlink"),
        ("--rev nope", "no revision 'nope'"),
        ("--source SRC-2", "one of SRC-1"),
        ("https://github.com/acme/cache/blob/main/README.md", "at a pin of acme"),
    ],
)
def test_a_refusal_names_its_cause(pinned, arguments, words):
    run = pinned.run("source", "acme", *arguments.split(), "--format", "json")
    assert (run.status, run.out, words in run.err) == (2, "", True), run.err


def test_source_reads_a_capture(acme):
    saved, url = b"First\nSecond\n", "https://example.org/post"
    write(acme.root, {"post.txt": saved})
    acme.configure({"mirrors": {url: "post.txt"}})
    digest = hashlib.sha256(saved).hexdigest()
    acme.write({"post.md": f"---\nid: SRC-2\nkind: capture\nidentity: {url}\nrevision: today\nsha256: {digest}\n---\n"})
    assert acme.run("source", "acme", "--source", "SRC-2").out == "1  First\n2  Second\n"
    assert "no outline" in acme.run("source", "acme", "--source", "SRC-2", "--outline").err


def test_quote_as_json(pinned):
    arguments = "quote", "acme", "src/evict.py", "--match", "expired"
    assert pinned.run(*arguments, "--format", "json").json == {
        "version": 1,
        "source": "SRC-1",
        "text": "        if entry.expired(now):",
        "path": "src/evict.py",
        "lines": [6, 6],
        "markdown": pinned.run(*arguments).out,
    }


@pytest.mark.parametrize(
    ("command", "expected", "files"),
    [
        ("quote acme README.md:1 --append-to RT-OBJ-entry", {"lines": [1, 1]}, ["runtime.md"]),
        ("search acme retry --append-to RT-OBJ-entry", {"hits": [], "found": 0}, ["runtime.md"]),
        ("rename acme RT-OBJ-entry RT-OBJ-item", {"new": "RT-OBJ-item"}, ["epistemic.md", "runtime.md"]),
        ("repin acme", {"to_reread": ["EPI-CLM-fresh", "RT-RTE-evict", "epistemic.md"]}, None),
    ],
)
def test_an_edit_as_json_and_the_diff_of_its_dry_run(acme, command, expected, files):
    commit(acme.source, {"src/evict.py": EVICT.replace("expired", "is_old")})
    commit(acme.root, {".gitignore": ".cache\n"})
    planned = acme.run(*command.split(), "--format", "json", "--dry-run").json
    assert git(acme.root, "status", "--porcelain") == ""
    done = acme.run(*command.split(), "--format", "json").json
    assert done == planned | {"dry_run": False, "diff": None} and done | expected == done
    changed = sorted(line.split()[1] for line in git(acme.root, "status", "--porcelain").split("\n"))
    assert sorted(each["file"] for each in done["files"]) == changed
    assert files is None or changed == [f"records/acme/{name}" for name in files]
    git(acme.root, "apply", "--reverse", stdin=planned["diff"])
    assert git(acme.root, "status", "--porcelain") == ""


def test_repin_as_json_lists_what_is_left(acme):
    new = commit(acme.source, {"src/evict.py": EVICT.replace("expired", "is_old")})
    acme.write({"z.md": f"Read at {acme.pin}. SRC-1 `src/gone.py`.\n"})
    run = acme.run("repin", "acme", "--format", "json")
    assert (run.status, run.json["sources"]) == (1, [{"id": "SRC-1", "from": acme.pin, "to": new}])
    kept = [(each["record"], each["state"]) for each in run.json["kept"]]
    assert kept == [("RT-RTE-evict", "changed"), (None, "unverified")]
    assert [each["code"] for each in run.json["findings"]] == ["missing-path"]
    assert run.json["in_prose"] == [{"file": "records/acme/z.md", "line": 1, "text": acme.pin}]


def test_new_fills_the_ledger_entry_with_its_claims_and_objects(acme):
    before = contents(acme.folder)
    file = acme.run("new", "acme", "RTE-2", "--claim", "EPI-CLM-fresh", "--object", "RT-OBJ-entry").out.strip()
    text = (acme.root / file).read_text()
    assert "    objects: [RT-OBJ-entry]\n" in text and "    claims: [EPI-CLM-fresh]\n" in text
    write(acme.root, {file: text.replace("function: ''", "function: retention")})
    [entry] = acme.run("show", "acme", "RTE-2", "--format", "json").json["ledger"]
    assert (entry["claims"], entry["objects"]) == (["EPI-CLM-fresh"], ["RT-OBJ-entry"])
    assert before.items() < contents(acme.folder).items()
