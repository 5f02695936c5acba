"""A search line is run at the pin, and followed through every output."""

import re

import pytest

from mkdocs_epireport.evidence.searching import runner, scope
from tests.conftest import PHANTOM, PHANTOM_CLONE, corpus_site
from tests.serving import served
from tests.support import EVICT, IDENTITY, PROJECT, Acme, commit, contents, git, write

FILES = {
    "src/a.py": "retry()\nretry(); retry()\nRETRY = 1\n\nlast",
    "src/tests/test_a.py": "retry()\r\n",
    "src-old/a.py": "retry()\n",
    "scripts/run.sh": "-e --help\nÉTÉ\na  `b` |c|\n",
    "logo.bin": b"retry(\0",
    "empty": "",
    ".gitattributes": "*.py binary\n*.bin diff\n",
}
LFS = "version https://git-lfs.github.com/spec/v1\n"


@pytest.fixture
def acme(acme):
    (acme.source / "link").symlink_to("retry(")
    acme.repin(FILES)
    return acme


def absence(acme, *lines):
    acme.write({"absent.md": "## ABS-none\nLabel: None\n\n" + "".join(f"- Searched: {line}\n" for line in lines)})


def test_the_counts_hold_whatever_gits_attributes_say(acme):
    lines = [
        "`retry(`: 4 hits",
        "`retry(` in `src`: 3 hits",
        "`retry(` in `./src/`, `src/a.py` and `src-old/` except `**/tests/**`: 3 hits.",
        "`retry(` except `src/tests`, `*.py`: 3 hits (none at the top)",
        "`retry` in `src/a.py`, ignoring case: 3 hits",
        "`été`, ignoring case: 1 hit",
        "regex `^(retry|RETRY)[ (]` in `src/`: 4 hits",
        "regex `^$` in `src/a.py`, `empty`, `src-old/`: 1 hit",
        "regex `^last$`: 1 hit",
        "regex `[\\d]X` in `.`: no hits",
        "`r.try`: 0 hits",
        "`--help`: 1 hit",
        "`-e`: 1 hit",
        "``a  `b` |c|``: 1 hit",
        "SRC-1 `:(exclude)src`: no hits",
    ]
    absence(acme, *lines)
    write(acme.source, {".git/info/attributes": "* binary\n"})
    run = acme.run("check", "--format", "json").json
    assert run["findings"] == []
    assert [run["summary"][key] for key in ("searches", "searches_verified", "anchors")] == [len(lines), len(lines), 3]


@pytest.mark.parametrize(
    "text",
    [
        "## ABS-none\nSearched: LINE\n",
        "## ABS-none\nLabel: None\n**Searched:** LINE\n- implementation conclusion status: absent\n",
        "## ABS-none\nLabel: None\n\n1. **searched**: LINE. That is the definition, see RT-RTE-evict.\n",
        "## ABS-none\nLabel: None Searched: LINE\n",
        "## ABS-none\r\n\r\n- Searched: `SRC-1`\r\n  `retry(` in\r\n  `src/a.py`: 2\r\n  hits\r\n",
        "## ABS-none\n\n## On ABS-none\n\n- Searched: LINE\n",
        "---\nid: ABS-none\n---\n- Searched: LINE\n",
        "---\nid: ABS-none\nsearched: ['LINE']\n---\n",
        "# Notes\n\nSearched: LINE\n",
    ],
)
def test_it_stands_wherever_a_field_line_may(acme, text):
    acme.write({"absent.md": text.replace("LINE", "`retry(` in `src/a.py`: 2 hits")})
    [search] = acme.model()["searches"]
    assert (search["status"], search["record"]) == ("verified", "ABS-none" if "ABS" in text else None)
    assert (search["hits"], acme.codes(notices=True)) == ([{"path": "src/a.py", "line": n} for n in (1, 2)], [])


@pytest.mark.parametrize(
    "text",
    [
        "- Searched: `retry(` in the sources, with no hits",
        "- Searched: for `retry(`: no hits",
        "- Searched: `retry(`: 1 hit or more",
        "- Searched for `retry(` in `src/`: 9 hits",
        "**Search:** `retry(` in\n`src/`: no hits",
        '- Searched: "retry(" in src/: 9 hits',
        "- Searched:\n  - `retry(` in `src/`: 9 hits",
        "Searched:\n\n1. regex `retry`: no hits",
        "Some prose. Searched: `retry(`: no hits",
        "> Searched: `retry(`: no hits",
        "| A |\n|---|\n| Searched: `retry(`: no hits |",
        "---\nsearched: 'all of `src/`'\n---\n",
    ],
)
def test_another_form_or_place_is_reported(acme, text):
    acme.write({"absent.md": f"{text}\n\nSearched: the whole tree.\n\n```\n- Searched: `a`: 1 hit\n```\n"})
    assert (acme.codes(notices=True), acme.model()["searches"]) == (["unread-evidence"], [])


def test_an_absence_with_no_search_is_a_notice(acme):
    acme.write({"absent.md": "## ABS-none\n\nSRC-1 `src/a.py`\n"})
    assert (acme.codes(notices=True), acme.run("check", "--strict").status) == (["unchecked-absence"], 0)


def test_each_fault_has_its_finding_and_spares_the_other_searches(acme, monkeypatch):
    git(acme.source, "clone", "-q", ".", "vendor")
    encoded = {"legacy/de.txt": "Grüße\n".encode("cp1252"), "job.ps1": "#\r\nSend-Report\r\n".encode("utf-16")}
    acme.repin({"assets/a[1].psd": LFS, "slow.txt": "a" * 5000 + "\n"} | encoded)
    monkeypatch.setattr(runner, "MAX_SECONDS", 0.5)
    cases = {
        "regex `^(a*)*(a*)*(a*)*\\1\\2\\3[^a]` in `slow.txt`: no hits": ("bad-search", "limit of time"),
        "`retry(` in `src/`: no hits": ("search-mismatch", "src/a.py:2: retry(); retry()"),
        "`nothing` in `src/`: 1 hit": ("search-mismatch", "has no hits"),
        "`x` in `srcs/`: no hits": ("missing-path", "closest is src"),
        "`x` in `src/*.py`: no hits": ("missing-path", "only 'except'"),
        "`x` in `:(top)src`: no hits": ("missing-path", "to search"),
        "`x` in `src/` except `**/*.py`: no hits": ("missing-path", "no text file"),
        "`x` in `src`, `./logo.bin`: no hits": ("uncheckable-evidence", "logo.bin is a binary file"),
        "`x` in `src`, `link`: no hits": ("uncheckable-evidence", "link is a symlink"),
        "`Grüße` in `legacy`: no hits": ("uncheckable-evidence", "except `legacy/de.txt`"),
        "`Gr` in `legacy`: no hits": ("search-mismatch", "legacy/de.txt:1"),
        "`Send-Report` in `job.ps1`: no hits": ("search-mismatch", "job.ps1:2: Send-Report"),
        f"`{'x' * 5000}` in `src`: no hits": ("bad-search", "1,000"),
        f"`x` in {', '.join(['`src`'] * 1000)}: no hits": ("bad-search", "4,096"),
        "`x`: no hits": ("uncheckable-evidence", "except `vendor`"),
        "`x` in `vendor/src`: no hits": ("uncheckable-evidence", "submodule"),
        "`x` in `assets`: no hits": ("uncheckable-evidence", r"except `assets/a\[1\].psd`"),
        "`x` in `src` except `../x`: no hits": ("bad-search", "outside"),
        "regex `retry(` in `src`: no hits": ("bad-search", "POSIX"),
        "regex `\\Qretry` in `src`: no hits": ("bad-search", "no meaning"),
        "regex `((a{9999}){9999}){9999}` in `src`: no hits": ("bad-search", "100,000"),
        f"`{'x' * 1001}`: no hits": ("bad-search", "1,000"),
        "SRC-2 `x`: no hits": ("unknown-id", "SRC-2"),
    }
    absence(acme, *cases, r"`nothing` except `vendor`, `assets/a\[1\].psd`: no hits")
    run = acme.run("check", "--format", "json").json
    assert [(each["line"] - 4, each["code"]) for each in run["findings"]] == list(
        enumerate(code for code, _ in cases.values())
    )
    for finding, (_, words) in zip(run["findings"], cases.values(), strict=True):
        assert words in finding["message"] + finding["hint"]
    assert run["summary"]["searches_verified"] == 1


def test_a_tree_of_ten_gigabytes_is_refused_unread(acme):
    blob = git(acme.source, "hash-object", "-w", "--stdin", stdin="x" * 10**7)
    big = git(acme.source, "mktree", stdin="".join(f"100644 blob {blob}\t{n}\n" for n in range(1000)))
    top = git(acme.source, "mktree", stdin=git(acme.source, "ls-tree", "HEAD") + f"\n040000 tree {big}\tbig\n")
    acme.edit("index.md", acme.pin, git(acme.source, "commit-tree", "-m", "Big", top))
    absence(acme, "`retry(`: 4 hits", "`retry(` except `big`: 4 hits")
    assert acme.only_finding().startswith("bad-search: the search covers more than the limit of 256 MB")


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [
        (scope, "MAX_FILES", "files"),
        (runner, "MAX_SOURCE_BYTES", "except `**/*.py`"),
        (runner, "MAX_SECONDS_FOR_ALL", "in all"),
    ],
)
def test_the_other_limits(acme, monkeypatch, module, limit, words):
    monkeypatch.setattr(module, limit, 0)
    acme.repin({f"src/{name}.py": name for name in "bcdef"})
    absence(acme, "`x` in `src`: no hits")
    assert words in acme.only_finding()


def test_the_blobs_of_all_searches_are_fetched_in_one_batch(acme, remote, server):
    remote.run("check")
    absence(remote, "`retry(` in `src`: 3 hits", "`ÉTÉ` in `scripts`: 1 hit")
    assert (remote.codes(), sum("info/refs" in request for request in server.requests)) == ([], 3)
    absence(remote, "`retry(` in `src`: 3 hits", "`retry(`: 4 hits")
    run = remote.run("check", "--offline")
    assert ("source-unavailable" in run.out, "1 of 2 searches verified: 1 error" in run.out) == (True, True)


def test_a_partial_mirror_never_gives_a_low_count(acme, tmp_path):
    git(acme.source, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", "--filter=blob:none", acme.source.as_uri(), "partial")
    git(tmp_path / "partial", "show", "HEAD:README.md", "HEAD:src/evict.py", "HEAD:src/store.py")
    acme.configure({"mirrors": {IDENTITY: "../partial"}})
    absence(acme, "`retry(` in `scripts`: no hits")
    assert "except `scripts/run.sh`" in acme.only_finding()
    assert ("partial clone" in acme.only_finding(), acme.model()["searches"][0]["status"]) == (True, "unverified")


def test_a_search_that_is_saved_while_serving_is_fetched_and_shown(acme, remote, server):
    with served(remote.root) as site:
        site.wait_for("records/acme/", "2 of 2 quotations")
        absence(remote, "`retry(` in `src`: 3 hits")
        site.wait_for("records/acme/abs-none/", "src/a.py:2")


def test_diff_shows_a_search_that_is_edited_and_fails_on_a_wrong_one(acme):
    absence(acme, "`retry(` in `src/a.py`: 2 hits")
    commit(acme.root)
    absence(acme, "`retry(` in `src/evict.py`: no hits")
    run = acme.run("diff", "HEAD")
    assert (run.status, "ABS-none" in run.out, "src/evict.py" in run.out) == (0, True, True)
    absence(acme, "`retry(` in `src/a.py`: no hits")
    assert [each["code"] for each in acme.run("diff", "HEAD", "--format", "json").json["new_findings"]] == [
        "search-mismatch"
    ]
    acme.configure({"mirrors": {}})
    commit(acme.root)
    absence(acme, "`invented` in `src/a.py`: no hits")
    assert [each["code"] for each in acme.run("diff", "HEAD", "--format", "json").json["new_findings"]] == [
        "source-unavailable"
    ]


def test_a_sha256_repository(tmp_path):
    acme = Acme(tmp_path, "--object-format=sha256")
    absence(acme, "`self` except `**/evict.py`: 2 hits")
    assert "1 of 1 search verified" in acme.run("check").out


def test_the_page_shows_the_query_the_files_and_the_first_hits(acme):
    acme.repin({"many.html": "<b>hit</b>\n" * 60})
    absence(acme, "`<b>` except `src`, ignoring case: 60 hits, see RT-RTE-evict.", "`retry(` in `src/a.py`: no hits")
    acme.configure({"show_source": True})
    acme.build()
    many, wrong = acme.page("records/acme/abs-none").select(".epi-search")
    shown = " ".join(many.p.get_text().split())
    assert shown.startswith(
        "<b> except src, ignoring case: 60 hits verified 6 files searched, 1 binary file not searched"
    )
    assert [link["href"] for link in many.select("li a")] == [
        f"{IDENTITY}/blob/{acme.pin}/many.html#L{n}" for n in range(1, 51)
    ]
    assert (many.select_one("li code").get_text(), many.parent.select("a")[-1].get_text()) == (
        "<b>hit</b>",
        "RT-RTE-evict",
    )
    assert ("mismatch" in wrong.get_text(), len(wrong.select("details[open] li"))) == (True, 2)
    assert "1 of 2 searches" in acme.page("records/acme").get_text()
    assert [each["files_skipped"] for each in acme.model()["searches"]] == [1, 0]


def test_by_default_no_hit_and_no_changed_passage_is_published(acme):
    acme.repin({"src/b.py": "retry(hunter2)\n"})
    absence(acme, "`retry(` in `src/b.py`: 1 hit", "`retry(` in `src/`: no hits")
    commit(acme.source, {"src/b.py": "retry(hunter2)\n" * 2, "src/evict.py": EVICT.replace("(now)", "(hunter2)")})
    commands = [["check", "--format", form] for form in ("github", "sarif")] + [["drift", "--format", "markdown"]]
    outputs = [acme.run(*command).out for command in commands]
    assert [("src/b.py:1" in each, "hunter2" in each) for each in outputs] == [(True, False)] * 3
    assert [name for name, data in contents(acme.build()).items() if b"hunter2" in data] == []
    assert acme.page("records/acme/abs-none").select_one(".epi-hits a")["href"].endswith("/src/b.py#L1")
    assert ("hunter2" in acme.run("check").out, acme.run("drift").out.count("hunter2")) == (True, 3)


def test_a_search_that_timed_out_is_run_again(acme, monkeypatch):
    absence(acme, "`retry(`: 4 hits")
    with monkeypatch.context() as slow:
        slow.setattr(runner, "MAX_SECONDS", 0)
        assert acme.codes() == ["bad-search"]
    assert acme.codes() == []


def test_drift(acme):
    states = {
        "`retry(` in `src/a.py`: 2 hits": "unchanged",
        "`redact` in `src/`: no hits": "changed",
        "`retry(` in `src/tests/`: 1 hit": "changed",
        "`retry(` in `src-old/`: 1 hit": "gone",
        "`x` in `scripts/`: no hits": "unverified",
        "`retry(`: no hits": "unverified",
    }
    absence(acme, *states)
    files = {"src/a.py": "redact()\n" + FILES["src/a.py"], "src/tests/test_a.py": "", "src/tests/b.py": "retry()"}
    commit(acme.source, files | {"src-old/a.py": None, "scripts/big": LFS})
    run = acme.run("drift", "--format", "json")
    [found] = run.json["analyses"]
    assert ([each["state"] for each in found["searches"]], found["affected_records"]) == (
        [*states.values()],
        ["ABS-none"],
    )
    assert (run.status, "src/a.py:1 | redact()" in acme.run("drift").out) == (1, True)


def test_the_paths_of_a_search_follow_renames_there_and_back(acme):
    acme.repin({"pkg/a.py": "retry()\n" + "one = 1\n" * 9, "pkg/t/b.py": "retry()\n" + "two = 2\n" * 9})
    lines = ["`retry(` in `./pkg/` except `pkg/t/**`: 1 hit", "`src-old` in `src-old`, `scripts/run.sh`: no hits"]
    absence(acme, *lines, "`one`: 11 hits")
    acme.write({"front.md": "---\nid: ABS-front\nsearched: '`pkg` in `pkg`: no hits'\n---\n"})
    records = contents(acme.folder)
    for old, new in (("pkg", "lib"), ("src-old", "attic"), ("scripts/run.sh", "go.sh")):
        git(acme.source, "mv", old, new)
    commit(
        acme.source, {f"lib/{name}": (acme.source / "lib" / name).read_text() + "end\n" for name in ("a.py", "t/b.py")}
    )
    [found] = acme.run("drift", "--format", "json").json["analyses"]
    assert [each["state"] for each in found["searches"]] == ["moved", "moved", "unchanged", "moved"]
    commit(acme.root)
    assert (acme.run("repin", "acme").status, acme.findings()) == (0, [])
    text = (acme.folder / "absent.md").read_text()
    assert "`retry(` in `./lib/` except `lib/t/**`" in text and "`src-old` in `attic`, `go.sh`" in text
    assert acme.run("diff", "HEAD", "--format", "json").json["analyses"][0]["changed"] == []
    assert (acme.run("repin", "acme", "--to", acme.pin).status, contents(acme.folder)) == (0, records)


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["retry(", "--in", "src/", "--except", "**/tests/**"], "`retry(` in `src/` except `**/tests/**`: 2 hits"),
        (["--regex", "-i", "^retry ="], "regex `^retry =`, ignoring case: 1 hit"),
        (["--", "--help"], "`--help`: 1 hit"),
        ([" `b`"], "``  `b` ``: 1 hit"),
        (["SRC-1"], "`SRC-1`: no hits"),
    ],
)
def test_the_command_prints_a_line_that_verifies(acme, arguments, line):
    run = acme.run("search", "acme", *arguments)
    assert (run.status, run.out, "searched: " in run.err) == (0, f"- Searched: {line}\n", True)
    acme.append("runtime.md", run.out)
    assert "1 of 1 search verified: 0 errors" in acme.run("check").out


def test_the_command_at_another_revision_and_its_refusals(acme):
    assert acme.run("search", "acme", "RETRY", "--rev", "HEAD~1").out == "- Searched: `RETRY`: no hits\n"
    assert acme.run("search", "acme", "RETRY").err.startswith("src/a.py:3: RETRY = 1\n")
    for *arguments, words in (
        ["", "empty"],
        ["a\nb", "line break"],
        ["a", "--in", "no", "no no"],
        ["a", "--rev", "no", "no revision"],
        ["\udcff", "UTF-8"],
    ):
        run = acme.run("search", "acme", *arguments)
        assert (run.status, run.out, words in run.err) == (2, "", True), run.err


def test_the_examples_of_the_manual_verify(acme):
    examples = re.findall(
        r"```markdown\n(.*?)```", (PROJECT / "docs/evidence.md").read_text(encoding="utf-8"), re.DOTALL
    )
    acme.write({"z.md": re.sub("[0-9a-f]{40}", acme.pin, "\n".join(examples))})
    assert "4 of 4 quotations, 6 of 6 anchors and 3 of 3 searches verified: 0 errors" in acme.run("check").out


@pytest.mark.skipif(not PHANTOM_CLONE, reason="needs the Phantom clone")
def test_phantom(tmp_path):
    site = corpus_site(tmp_path, PHANTOM)
    lines = [
        "`storeProcedure(` in `src/` except `**/__tests__/**`: 1 hit",
        "`redactSensitiveText` in `src/chat/` except `**/__tests__/**`: 7 hits",
    ]
    text = (
        "".join(f"- Searched: {line}\n" for line in lines)
        + "\nSRC-1 `src/memory/system.ts::MemorySystem.storeProcedure`\n"
    )
    write(tmp_path, {f"records/{PHANTOM}/z.md": text})
    model = site.model()
    assert ([each["status"] for each in model["searches"]], model["anchors"][-1]["lines"]) == (
        ["verified"] * 2,
        [96, 99],
    )
    [found] = site.run("drift", "--to", model["sources"][0]["revision"] + "~60", "--format", "json").json["analyses"]
    assert found["searches"][1]["state"] in ("changed", "gone")
