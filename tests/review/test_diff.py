"""Before, after, and what a reviewer should be told."""

import re
import shutil

import pytest
from markdown_it import MarkdownIt

from mkdocs_epireport.git.trees import GitTree
from mkdocs_epireport.reading import loader
from tests.review.support import C, O, R, diff, gist
from tests.support import (
    CLAIM,
    CLAIM_FILE,
    COMPACT_LEDGER,
    FIELDS,
    IDENTITY,
    LEDGER,
    OBJECT,
    QUOTATION,
    ROUTE,
    append,
    commit,
    contents,
    edit,
    epireport,
    git,
    put,
    steps,
)

ROUTE_FILE = f"---\nid: {R}\nlabel: Eviction by age\n---\n# Eviction by age\n\nIt sweeps the store on a timer. SRC-1 `src/evict.py`.\n\n{FIELDS}\n{QUOTATION}"
STATUS = edit("runtime.md", "status: wired", "status: observed")
MISQUOTE = edit("runtime.md", "(now)", "(then)")


def changed(name, *kinds):
    return {"changed": {name: list(kinds)}, "affected_claims": [C]}


CHANGES = {
    "status": (STATUS, changed(R, "status")),
    "remark on a status": (edit("runtime.md", "wired", "wired. It never runs."), changed(R, "text")),
    "second status": (
        edit("runtime.md", "- Imm", "- implementation conclusion status: absent\n- Imm"),
        changed(R, "text"),
    ),
    "status in an annotation": (
        append("index.md", f"#### On {R}\nimplementation conclusion status: absent"),
        changed(R, "annotation"),
    ),
    "remark on a whole": (append("runtime.md", f"Part of: {R} (partly)"), changed(O, "link", "text")),
    "field": (edit("runtime.md", "nothing.", "the key."), changed(R, "field")),
    "label": (edit(CLAIM_FILE, "Never", "Seldom"), changed(C, "label")),
    "text of an object": (edit("runtime.md", "its age", "its birthday"), changed(O, "text")),
    "annotation": (append("epistemic.md", f"#### On {R}\nMore."), changed(R, "annotation")),
    "ledger cell": (edit("epistemic.md", "Runs on a timer", "none"), changed(R, "ledger")),
    "ledger entry": (edit("epistemic.md", LEDGER, LEDGER + LEDGER.splitlines(True)[2]), changed(R, "ledger")),
    "comparison": (edit("epistemic.md", "in time", "at once"), changed(C, "comparison")),
    "inventory": (edit("epistemic.md", "unread", "read"), changed(O, "inventory")),
    "anchor": (edit(CLAIM_FILE, "label", "anchors: README.md\nlabel"), changed(C, "anchor")),
    "anchor's lines": (edit("runtime.md", ":2-3", ":1-3"), changed(O, "anchor", "text")),
    "quotation": (edit("runtime.md", ">     del self.items[key]\n", ""), changed(R, "quotation")),
    "link": (append("runtime.md", f"Part of: {R}"), changed(O, "link")),
    "url": (edit("runtime.md", "its age", "[its age](https://example.org)"), changed(O, "url")),
    "mention": (edit("runtime.md", "its age", "[its age](#rt-rte-evict)"), changed(O, "link")),
    "added": (append("runtime.md", "#### OBJ-new"), {"added": ["OBJ-new"]}),
    "added route": (
        put({"new.md": f"---\nid: RTE-new\nclaims: {C}\n---\n"}),
        {"added": ["RTE-new"], "affected_claims": [C]},
    ),
    "removed": (edit("runtime.md", ROUTE, ""), {"removed": [R], "affected_claims": [C]}),
    "moved to another file": (put({CLAIM_FILE: None, "claim.md": CLAIM}), {"moved": [C]}),
    "moved to a record file": (steps(edit("runtime.md", ROUTE, ""), put({"evict.md": ROUTE_FILE})), {"moved": [R]}),
    "report's prose": (edit("epistemic.md", "is bounded", "is not bounded"), {}),
}
NO_CHANGES = {
    "nothing": lambda acme: None,
    "rewrapped": steps(
        edit("runtime.md", "the store on", "the store\non"), edit("runtime.md", "entry has", "entry\n  has")
    ),
    "reordered records": edit("runtime.md", f"{ROUTE}\n{OBJECT}", f"{OBJECT}\n{ROUTE}"),
    "reordered keys": edit(CLAIM_FILE, f"id: {C}\nlabel: Never stale", f"label: Never stale\nid: {C}"),
    "compact ledger": edit("epistemic.md", LEDGER, COMPACT_LEDGER),
    "a link said twice": edit(CLAIM_FILE, "label", f"routes: {R}\nlabel"),
    "an ID made a link": edit("epistemic.md", f"| {R} |", f"| [{R}](runtime.md#rt-rte-evict) |"),
    "CRLF": put({CLAIM_FILE: CLAIM.replace("\n", "\r\n")}),
}


@pytest.mark.parametrize(("change", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_change(repo, change, expected):
    change(repo)
    [uncommitted] = diff(repo)["analyses"]
    assert gist(uncommitted) == expected
    commit(repo.root)
    git(repo.root, "switch", "-q", "main")
    assert diff(repo, "main", "work")["analyses"] == [uncommitted]
    for form in ("text", "markdown"):
        shown = repo.run("diff", "main", "work", "--format", form).out
        assert all(name in shown for names in expected.values() for name in names)


@pytest.mark.parametrize("change", NO_CHANGES.values(), ids=NO_CHANGES)
def test_no_change(repo, change):
    change(repo)
    found = diff(repo)
    assert (found["analyses"], found["new_findings"], found["fixed_findings"]) == ([], [], [])
    assert repo.run("diff", "main").out.startswith("No change")


def test_old_stands_beside_new(repo):
    steps(STATUS, edit("runtime.md", "its age", "its birthday"), edit("epistemic.md", "is bounded", "is not bounded"))(
        repo
    )
    assert repo.run("diff", "main").out.splitlines()[:-1] == [
        "Risks (2)",
        f"  status-raised {R}: its implementation status went from wired to observed, with no new evidence (records/acme/runtime.md:10)",
        "  conclusion-changed the Bounded conclusion changed (records/acme/epistemic.md:28)",
        "    Staleness is {+not+} bounded by the sweep.",
        "",
        "Affected claims in acme",
        f"  {C} Never stale",
        f"    its route {R} changed",
        f"    its route {R} acts on {O}, which changed",
        "",
        "Changed records in acme (2)",
        f"  {O} Cache entry",
        "    text: A value with its [-age.-] {+birthday.+} SRC-1 src/store.py:2-3.",
        f"  {R} Eviction by age",
        "    status (implementation): wired → observed",
        "",
        "Other text in acme (1)",
        "  epistemic.md",
        "    text (Bounded conclusion): Staleness is {+not+} bounded by the sweep.",
        "",
    ]


def test_a_new_pin(repo):
    old = repo.pin
    repo.repin({"README.md": "Rewritten.\n"})
    found = diff(repo)
    assert (found["analyses"][0]["pins"], gist(found["analyses"][0])) == (
        [{"source": "SRC-1", "from": old, "to": repo.pin}],
        {"affected_claims": [C]},
    )
    assert [finding["code"] for finding in found["new_findings"]] == ["quote-not-found"]
    assert f"moved from {old} to {repo.pin}" in repo.run("diff", "main").out


@pytest.mark.parametrize(
    ("change", "name", "state", "expected"),
    [
        (lambda repo: repo.add_analysis("new"), "new", "added", {"added": [C, O, R], "affected_claims": [C]}),
        (
            lambda repo: shutil.rmtree(repo.root / "records"),
            "acme",
            "removed",
            {"removed": [C, O, R], "affected_claims": [C]},
        ),
        (lambda repo: repo.folder.rename(repo.root / "records/new"), "new", "renamed", {}),
    ],
)
def test_whole_analyses(repo, change, name, state, expected):
    change(repo)
    [found] = diff(repo)["analyses"]
    assert (found["name"], found["state"], gist(found)) == (name, state, expected)
    assert f"{name} was {state}" in repo.run("diff", "main").out


def test_work_on_the_base_after_the_fork_is_not_this_change(repo):
    git(repo.root, "switch", "-q", "main")
    commit(repo.root, {f"records/acme/{CLAIM_FILE}": CLAIM.replace("Never", "Seldom")})
    git(repo.root, "switch", "-q", "work")
    STATUS(repo)
    before = contents(repo.root)
    assert gist(diff(repo)["analyses"][0]) == changed(R, "status")
    assert contents(repo.root) == before


def test_only_new_errors_fail(repo):
    MISQUOTE(repo)
    repo.append("runtime.md", "See OBJ-nothing.")
    assert repo.run("diff", "main").status == 1
    commit(repo.root)
    repo.edit("runtime.md", "# Runtime\n", "# Runtime\n\nFirst OBJ-nothing.\n")
    repo.folder = repo.folder.rename(repo.root / "records/renamed")
    repo.repin()
    found = diff(repo, "HEAD")
    assert ([(f["code"], f["line"]) for f in found["new_findings"]], found["fixed_findings"]) == (
        [("unknown-mention", 3)],
        [],
    )
    assert repo.run("diff", "HEAD").status == 0
    repo.edit("runtime.md", "(then)", "(now)")
    assert [finding["code"] for finding in diff(repo, "HEAD")["fixed_findings"]] == ["quote-not-found"]


def test_a_fault_that_can_no_longer_be_seen_is_not_fixed(repo):
    MISQUOTE(repo)
    commit(repo.root)
    repo.edit("index.md", repo.pin, "f" * 40)
    assert diff(repo, "HEAD")["fixed_findings"] == []
    assert "5 of its anchors and quotations could not be checked" in repo.run("diff", "HEAD").out


def test_an_untouched_analysis_is_read_again_only_if_it_links_to_the_change(repo, monkeypatch):
    for name in ("apart", "linked"):
        repo.add_analysis(name)
    repo.append("../linked/runtime.md", "[it](../acme/runtime.md#records)")
    commit(repo.root)
    repo.run("check")
    parsed, load = set(), loader.load_document
    monkeypatch.setattr(
        loader, "load_document", lambda tree, path, *rest: parsed.add(path.split("/")[1]) or load(tree, path, *rest)
    )
    repo.edit("runtime.md", "## Records", "## Others")
    assert [finding["file"] for finding in diff(repo, "HEAD")["new_findings"]] == ["records/linked/runtime.md"]
    assert parsed == {"acme", "linked"}


def test_one_edit_costs_one_more_parse_and_no_reading_of_the_other_analyses_in_the_base(repo, monkeypatch):
    repo.add_analysis("apart")
    commit(repo.root)
    repo.run("check")
    parsed, load = [], loader.load_document
    monkeypatch.setattr(
        loader, "load_document", lambda tree, path, *rest: parsed.append(path) or load(tree, path, *rest)
    )
    from_base, read = [], GitTree.read
    monkeypatch.setattr(GitTree, "read", lambda tree, path: from_base.append(path) or read(tree, path))
    STATUS(repo)
    assert gist(diff(repo, "HEAD")["analyses"][0]) == changed(R, "status")
    assert [path for path in set(parsed) if parsed.count(path) > 1] == ["records/acme/runtime.md"]
    assert "records/acme/runtime.md" in from_base
    assert not any(path.startswith("records/apart/") for path in from_base)


def test_a_site_below_the_root_of_a_sha256_repository(acme):
    acme.root = acme.root.rename(acme.root.parent / "manual")
    (top := acme.root.parent / "top").mkdir()
    acme.root = acme.root.rename(top / "my manual")
    acme.folder = acme.root / "records/acme"
    commit(top, {}, "--object-format=sha256")
    STATUS(acme)
    assert gist(
        epireport(top, "diff", "HEAD", "-f", "my manual/mkdocs.yml", "--format", "json").json["analyses"][0]
    ) == changed(R, "status")


def test_what_stops_a_diff_has_a_remedy(repo, tmp_path):
    commit(repo.root, {"a": "a"})
    git(repo.root, "config", "uploadpack.allowFilter", "true")
    git(repo.root, "branch", "alone", git(repo.root, "commit-tree", "-m", "Alone", "HEAD^{tree}"))
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", repo.root.as_uri(), "shallow")
    STATUS(repo)
    commit(repo.root)
    git(tmp_path, "clone", "-q", "--filter=blob:none", repo.root.as_uri(), "partial")
    (tmp_path / "download").mkdir()
    for folder, base, words in (
        (repo.root, "mian", "unknown revision 'mian'"),
        (repo.root, "main...HEAD", "two arguments"),
        (repo.root, "alone", "no merge base"),
        (tmp_path / "shallow", "origin/main", "fetch-depth: 0"),
        (tmp_path / "shallow", "HEAD~1", "fetch-depth: 0"),
        (tmp_path / "partial", "main", "write 'origin/main'"),
        (tmp_path / "partial", "origin/main", "partial clone"),
        (tmp_path / "download", "main", "no .git"),
        (repo.source, "main", "neither revision has records"),
    ):
        run = epireport(folder, "diff", base)
        assert (run.status, run.out, words in run.err) == (2, "", True), run.err


def test_markdown_has_no_mention_and_no_markup_of_a_record(repo):
    trap = "@someone #12 [a](https://example.org) <img src=x> </details> **b** `c` ~~d~~ www.example.org"
    repo.edit(CLAIM_FILE, "Never stale", f"'{trap}'")
    repo.append("runtime.md", f"```\n{trap}\n```\n\n> {trap}\n> --- `README.md`")
    repo.write({"@someone `<b>`.md": "# 1. x\n\n[a](gone.md)"})
    html = MarkdownIt("commonmark").enable("strikethrough").render(repo.run("diff", "main", "--format", "markdown").out)
    assert set(re.findall(r"<(\w+)", html)) <= {
        "a",
        "h2",
        "h3",
        "p",
        "ul",
        "li",
        "code",
        "b",
        "ins",
        "del",
        "details",
        "summary",
    }
    assert html.count("<details>") == html.count("</details>")
    assert not re.search(r"@\w|#12|://|www\.", html.replace(f'href="{IDENTITY}/blob/', ""))
    assert "someone" in html


def test_markdown_fits_a_comment_and_counts_the_rest(repo):
    repo.append("runtime.md", "".join(f"#### OBJ-{n}\nLabel: {'é' * 200}\n\n[a](gone{n}.md)\n\n" for n in range(600)))
    STATUS(repo)
    shown = repo.run("diff", "main", "--format", "markdown").out
    everything = len(re.findall(r"(?m)^  \S", repo.run("diff", "main", "--all").out))
    assert len(shown.encode()) < 60_000
    assert len(re.findall("(?m)^- ", shown)) + int(re.search(r"(\d+) more items left out", shown)[1]) == everything
    order = [shown.index(words) for words in ("Risks", "Affected claims", "New errors", "<b>observed", "<details>")]
    assert order == sorted(order)


@pytest.mark.parametrize("head", [[], ["HEAD"]])
@pytest.mark.parametrize(
    ("change", "new", "fixed"),
    [
        (edit("runtime.md", "## Records", "## Routes"), ["#records"], []),
        (append("runtime.md", "## Later"), [], ["#later"]),
        (append("../../docs/guide.md", "[c](../records/acme/runtime.md#never)"), ["#never"], []),
        (append("../../docs/guide.md", "[c](../records/other/runtime.md)"), ["no file"], []),
        (put({"../../docs/guide.md": None}), [], ["#later"]),
        (edit("../../docs/guide.md", "[a]", "A line above.\n\n[a]"), [], []),
    ],
)
def test_links_from_the_docs_break_and_mend(repo, head, change, new, fixed):
    links = "[a](../records/acme/runtime.md#records)\n[b](../records/acme/runtime.md#later)\n"
    base = commit(repo.root, {"docs/guide.md": links})
    change(repo)
    commit(repo.root)
    found = diff(repo, base, *head)
    for findings, words in ((found["new_findings"], new), (found["fixed_findings"], fixed)):
        assert [(each["code"], each["file"]) for each in findings] == [("broken-link", "docs/guide.md")] * len(words)
        assert all(word in each["message"] for word, each in zip(words, findings, strict=True))


TABLE = "| Call | Safe | Unsafe |\n|---|---|---|\n| put | x | |\n"
SOURCE_FILE = "---\nid: SRC-2\nkind: capture\nidentity: https://example.org\nrevision: a\n---\nIt is trusted.\n"


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "kinds"),
    [
        ("SRC-2.md", SOURCE_FILE, "trusted", "untrusted", ["text"]),
        ("note.md", f"## OBJ-a\n\n{TABLE}", "| x | |", "| | x |", ["text"]),
        ("note.md", f"## OBJ-a\n\n{TABLE}", "Unsafe", "Slow", ["text"]),
        ("note.md", "## OBJ-a\n\n[it](runtime.md#records)", "#records", "#runtime", ["url", "url"]),
        ("note.md", "[it](runtime.md#rt-rte-evict)", "rte-evict", "obj-entry", ["url", "url"]),
        ("note.md", "![it](a.svg)", "a.svg", "b.svg", ["url", "url"]),
        ("a.svg", "<svg>a</svg>", ">a", ">b", ["file"]),
        ("note.md", "# Accepted\n\n## OBJ-a", "Accepted", "Rejected", ["heading"]),
        ("note.md", LEDGER, "evict.py", "store.py", ["ledger"]),
        ("note.md", "## OBJ-a\n\n[it](runtime.md#records)", "(runtime", "(./runtime", []),
        ("note.md", "---\nid: OBJ-a\nextra: {x: 1, y: 2}\n---\n", "x: 1, y: 2", "y: 2, x: 1", []),
        ("note.md", LEDGER.replace(O, f"{O}, OBJ-a") + "\n## OBJ-a", f"{O}, OBJ-a", f"OBJ-a and {O}", []),
    ],
)
def test_what_the_words_alone_do_not_show(repo, name, text, old, new, kinds):
    repo.write({name: text})
    commit(repo.root)
    repo.edit(name, old, new)
    owners = [owner for each in diff(repo, "HEAD")["analyses"] for owner in each["changed"] + each["reports"]]
    assert [change["kind"] for owner in owners for change in owner["changes"]] == kinds


@pytest.mark.parametrize(
    ("link", "change", "code"),
    [
        ("", put({"../../docs/records/acme/runtime.md": "# Mine"}), "url-conflict"),
        ("", lambda repo: repo.add_analysis("ACME"), "url-conflict"),
        ("[it](../other/n(1).md)", put({"../other/n(1).md": None}), "broken-link"),
        ("[it]\n\n[it]:\n  ../other/n.md", put({"../other/n.md": None}), "broken-link"),
        ("---\nsee: ../other/n.md#note\n---\n", put({"../other/n.md": None}), "broken-link"),
    ],
)
def test_an_error_that_a_change_causes_elsewhere(repo, link, change, code):
    repo.add_analysis("other")
    repo.write({"link.md": link, "../other/n.md": "# Note", "../other/n(1).md": "# Note"})
    commit(repo.root)
    change(repo)
    assert [finding["code"] for finding in diff(repo, "HEAD")["new_findings"]] == repo.codes() == [code]


def test_a_file_that_can_no_longer_be_read_removes_nothing(repo):
    repo.write({"runtime.md": (repo.folder / "runtime.md").read_bytes() + b"\xff"})
    repo.edit(CLAIM_FILE, "Never", "Seldom")
    found = diff(repo)
    assert (gist(found["analyses"][0]), found["analyses"][0]["reports"]) == (changed(C, "label"), [])
    assert [finding["code"] for finding in found["new_findings"]] == ["unreadable-file"]


@pytest.mark.parametrize("holder", ["its own repository", "a symlink"])
def test_records_that_are_kept_apart(acme, holder):
    MISQUOTE(acme)
    acme.append("runtime.md", "[Home](../../docs/index.md)")
    if holder == "a symlink":
        (acme.root / "records").rename(acme.root / "kept")
        (acme.root / "records").symlink_to("kept")
    commit(acme.root if holder == "a symlink" else acme.root / "records")
    STATUS(acme)
    found = diff(acme, "HEAD")
    assert (gist(found["analyses"][0]), found["new_findings"], found["fixed_findings"]) == (
        changed(R, "status"),
        [],
        [],
    )


@pytest.mark.parametrize(
    ("old", "new", "kinds"), [("class Store:\n", "", ["excerpt"]), ("```python", "So:\n```python", ["text"])]
)
def test_an_edited_excerpt_is_not_also_edited_text(acme, old, new, kinds):
    block = f"```python\n# {IDENTITY}/blob/{acme.pin}/src/store.py\nclass Store:\n    def put(self, key, value):\n```\n"
    acme.append("runtime.md", block)
    commit(acme.root)
    acme.edit("runtime.md", old, new)
    assert gist(diff(acme, "HEAD")["analyses"][0])["changed"] == {O: kinds}
