"""`repin`: what it edits, what it leaves, and what it lists."""

import pytest
import yaml

from tests.support import CLAIM_FILE, EVICT, IDENTITY, QUOTATION, SOURCE, commit, contents, git, write

SHIFTED = "# A\n# B\n" + EVICT
MOVED = {"src/evict.py": None, "lib/sweep.py": SHIFTED}
REWRITTEN = {"src/evict.py": EVICT.replace("expired(now)", "is_old()")}
STORE = {"src/store.py": SOURCE["src/store.py"].replace("= value", "= (value, 0)")}
LEDGER = "---\nid: RT-RTE-a\nledger:\n  - function: retention\n    status: implemented\n"
BLOB = f"{IDENTITY}/blob/PIN/src/evict.py"
SWEEP = f"{IDENTITY}/blob/PIN/lib/sweep.py"


def reread(acme):
    """The lines of REREAD.yaml, without those of the claim and the report that rest on every record."""
    file = acme.folder / "REREAD.yaml"
    lines = yaml.safe_load(file.read_bytes()) if file.exists() else None
    return lines and {name: value for name, value in lines.items() if name not in ("EPI-CLM-fresh", "epistemic.md")}


def text(acme, name):
    return (acme.folder / name).read_bytes().decode()


def with_pin(written, pin):
    return written.replace("PIN", pin).replace("SHORT", pin[:10])


def test_the_same_commit_changes_no_byte(acme):
    before = contents(acme.folder)
    assert acme.run("repin", "acme") == (0, f"SRC-1 stays at {acme.pin}\n", "")
    assert contents(acme.folder) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SRC-1 `src/evict.py:4-8`.", "SRC-1 `lib/sweep.py:6-10`."),
        ("SRC-1 `./src/evict.py:4, 11–12`.", "SRC-1 `./lib/sweep.py:6, 13–14`."),
        ("SRC-1 `src/evict.py#L4-L8`.", "SRC-1 `lib/sweep.py#L6-L10`."),
        ("SRC-1 `src/evict.py:5:9`.", "SRC-1 `lib/sweep.py:7:9`."),
        ("SRC-1 `src/evict.py`:4-8.", "SRC-1 `lib/sweep.py`:6-10."),
        ("SRC-1 `src/evict.py` (lines 4 to\n8).", "SRC-1 `lib/sweep.py` (lines 6 to\n10)."),
        ("SRC-1 `src/evict.py::evict`.", "SRC-1 `lib/sweep.py::evict`."),
        ("SRC-1 `src/evict.py:4@SHORT`.", "SRC-1 `lib/sweep.py:6@SHORT`."),
        ("SRC-1 `src/evict.py` @ `PIN`.", "SRC-1 `lib/sweep.py` @ `PIN`."),
        (f"[{BLOB}#L4]({BLOB}#L4)", f"[{SWEEP}#L6]({SWEEP}#L6)"),
        (f"[{BLOB[8:]}#L4][a]\n\n[a]: {BLOB}#L4", f"[{SWEEP[8:]}#L6][a]\n\n[a]: {SWEEP}#L6"),
        (f"> return None\n> --- [{BLOB}#L13]({BLOB}#L13)", f"> return None\n> --- [{SWEEP}#L15]({SWEEP}#L15)"),
        (f"<{BLOB}#L4-L4>", f"<{SWEEP}#L6-L6>"),
        ("> return None\n> --- `src/evict.py:4-9`", "> return None\n> --- `lib/sweep.py:6-11`"),
        (f"<{BLOB}#L4-L8>", f"<{IDENTITY}/blob/PIN/lib/sweep.py#L6-L10>"),
        (f"See {BLOB}?plain=1#L4.", f"See {IDENTITY}/blob/PIN/lib/sweep.py?plain=1#L6."),
        (f'[`src/evict.py:4`]({BLOB}#L4 "t")', f'[`lib/sweep.py:6`]({IDENTITY}/blob/PIN/lib/sweep.py#L6 "t")'),
        (f"[evict.py#L4 of 4]({BLOB}#L4)", f"[sweep.py#L6 of 4]({IDENTITY}/blob/PIN/lib/sweep.py#L6)"),
        (f"[lines 4-8, line 5]({BLOB}#L4-L8)", f"[lines 6-10, line 5]({IDENTITY}/blob/PIN/lib/sweep.py#L6-L10)"),
        (f"<{IDENTITY}/src/SHORT/src/evict.py#lines-4:8>", f"<{IDENTITY}/src/SHORT/lib/sweep.py#lines-6:10>"),
        (f"[a][b] [c][b]\n\n[b]: {BLOB}#L4", f"[a][b] [c][b]\n\n[b]: {IDENTITY}/blob/PIN/lib/sweep.py#L6"),
        ("| A |\n|---|\n| x \\| SRC-1 `src/evict.py:4` |", "| A |\n|---|\n| x \\| SRC-1 `lib/sweep.py:6` |"),
        ("> return None\n> --- `src/evict.py:13` @ `PIN`", "> return None\n> --- `lib/sweep.py:15` @ `PIN`"),
        ("> return None\n> --- `src/evict.py::clear`", "> return None\n> --- `lib/sweep.py::clear`"),
        (f"> return None\n> --- {BLOB}#L13", f"> return None\n> --- {IDENTITY}/blob/PIN/lib/sweep.py#L15"),
        (
            "- > return None\n  > --- SRC-1\n  > `src/evict.py:8`",
            "- > return None\n  > --- SRC-1\n  > `lib/sweep.py:10`",
        ),
        ("```\nSRC-1 `src/evict.py:4`\n```", "```\nSRC-1 `src/evict.py:4`\n```"),
        (
            "---\nid: RT-OBJ-a\nlabel: A\nanchors: ['src/evict.py:4', \"src/evict.py:11\"] # two\n---",
            "---\nid: RT-OBJ-a\nlabel: A\nanchors: ['lib/sweep.py:6', \"lib/sweep.py:13\"] # two\n---",
        ),
        (
            LEDGER + "    evidence: >\n      See\n      SRC-1 `src/evict.py:4`\n---",
            LEDGER + "    evidence: >\n      See\n      SRC-1 `lib/sweep.py:6`\n---",
        ),
    ],
)
def test_a_citation_that_moved_is_corrected_in_its_own_style(acme, old, new):
    def saved(written, pin):
        return "\ufeff" + with_pin(written + "\n", pin).replace("\n", "\r\n")

    acme.configure({"levels": {"missing-field": "ignore"}})
    acme.write({"notes.md": saved(old, acme.pin)})
    assert acme.findings() == []
    pin = commit(acme.source, MOVED)
    acme.run("repin", "acme")
    assert text(acme, "notes.md") == saved(new, pin)
    assert set(acme.codes()) == {"needs-rereading"}


def test_every_declaration_moves_and_prose_is_listed(acme):
    index = f"---\nsource: {{identity: '{IDENTITY}', revision: \"PIN\"}} # a\nreviewed-boundary: 'PIN'\n---\n"
    register = (
        "## Source register\n\n| Source ID | Kind | Identity | Revision |\n|---|---|---|---|\n"
        f"| SRC-1 | git | {IDENTITY} | [`PIN`]({IDENTITY}/commit/PIN) |\n\n"
    )
    prose = f"Read at {acme.pin[:7]}.\n"
    acme.write({"index.md": with_pin(index + register, acme.pin) + prose})
    pin = commit(acme.source)
    status, out, _ = acme.run("repin", "acme")
    assert text(acme, "index.md") == with_pin(index + register, pin) + prose
    assert status == 1 and f"records/acme/index.md:11: {acme.pin[:7]}" in out
    assert acme.findings() == []


def test_nothing_is_left_when_no_evidence_changed(acme):
    commit(acme.source, {"src/store.py": "\n" + SOURCE["src/store.py"]})
    status, out, _ = acme.run("repin", "records/acme/")
    assert (status, reread(acme), acme.findings()) == (0, None, [])
    assert "Changed 2 files: 1 citation corrected, 0 failing, 0 to reread" in out


def test_a_changed_quotation_is_stamped_and_what_rests_on_it_is_listed(acme):
    commit(acme.source, REWRITTEN)
    status, out, _ = acme.run("repin", "acme")
    assert status == 1 and f"records/acme/runtime.md:19: src/evict.py at {acme.pin[:7]} (changed)" in out
    assert "records/acme/REREAD.yaml:\n  EPI-CLM-fresh\n  RT-RTE-evict\n  epistemic.md\n" in out
    assert f"{QUOTATION.rstrip()} @ `{acme.pin}`\n" in text(acme, "runtime.md")
    assert acme.codes() == [*["needs-rereading"] * 3, "stale-evidence"]


def test_a_search_keeps_its_count(acme):
    acme.append("runtime.md", line := "- Searched: `retry` in `src/`: no hits\n")
    commit(acme.source, {"src/retry.py": "retry()\n"})
    assert acme.run("repin", "acme").status == 1
    assert line in text(acme, "runtime.md") and reread(acme) == {"RT-OBJ-entry": acme.pin}
    assert acme.codes() == [*["needs-rereading"] * 3, "search-mismatch"]


@pytest.mark.parametrize("way_back", [(0,), (1, 0)])
def test_a_searched_folder_that_is_renamed_and_then_deleted_comes_back(acme, way_back):
    job = "def run():\n    retry()\n"
    acme.repin({"jobs/run.py": job})
    acme.append("runtime.md", "- Searched: `retry` in `jobs/`: 1 hit\n")
    before = contents(acme.folder)
    renamed = commit(acme.source, {"jobs/run.py": None, "tasks/run.py": job})
    acme.run("repin", "acme")
    assert "`retry` in `tasks/`" in text(acme, "runtime.md")
    commit(acme.source, {"tasks/run.py": None})
    acme.run("repin", "acme")
    assert "missing-path" in acme.codes()
    for step in way_back:
        acme.run("repin", "acme", "--to", (acme.pin, renamed)[step])
    assert contents(acme.folder) == before


def test_a_whole_file_that_was_edited_is_to_be_reread_but_not_a_quotation_that_stands(acme):
    acme.write({"more/notes.md": "SRC-1 `README.md`.\n"})
    commit(acme.source, {"README.md": SOURCE["README.md"] + "\nMore.\n"})
    assert acme.run("repin", "acme").status == 1
    assert reread(acme) == {"more/notes.md": acme.pin}


@pytest.mark.parametrize(
    "written",
    ["# Mine\r\nRT-OBJ-entry: 'PIN'  # soon\r\n", "  RT-OBJ-entry: PIN", "# Done\n", "", "{}\n", "null\n...\n"],
)
def test_a_later_repin_keeps_the_oldest_commit_and_the_comments(acme, written):
    first = acme.pin
    acme.repin()
    acme.write({"REREAD.yaml": with_pin(written, first)})
    commit(acme.source, REWRITTEN | STORE)
    acme.run("repin", "acme")
    assert reread(acme) == {"RT-OBJ-entry": first if "PIN" in written else acme.pin, "RT-RTE-evict": acme.pin}
    assert text(acme, "REREAD.yaml").startswith(with_pin(written, first).replace("{}\n", "").replace("null\n...\n", ""))


@pytest.fixture
def second(acme, tmp_path):
    pin = commit(tmp_path / "other", {"a.py": "one\n"})
    acme.configure({"mirrors": acme.options["mirrors"] | {"https://example.invalid/b": str(tmp_path / "other")}})
    acme.write({"SRC-2.md": f"---\nid: SRC-2\nidentity: https://example.invalid/b\nrevision: {pin}\n---\n"})
    acme.append("runtime.md", "SRC-2 `a.py`.\n")
    return pin, commit(tmp_path / "other", {"a.py": "two\n"})


def test_each_source_has_its_own_commit(acme, second):
    pin = commit(acme.source, STORE)
    acme.run("repin", "acme", "--source", "SRC-2")
    assert reread(acme) == {"RT-OBJ-entry": {"SRC-2": second[0]}} and acme.pin in text(acme, "index.md")
    acme.run("repin", "acme", "--to", "main")
    assert reread(acme) == {"RT-OBJ-entry": {"SRC-1": acme.pin, "SRC-2": second[0]}}
    assert [source["revision"] for source in acme.model()["sources"]] == [pin, second[1]]


@pytest.mark.parametrize("written", ["RT-OBJ-entry: PIN\n", "RT-OBJ-entry:\n  SRC-1: PIN # a\n"])
def test_a_second_source_joins_a_line_that_is_there(acme, second, written):
    acme.write({"REREAD.yaml": with_pin(written, acme.pin)})
    acme.run("repin", "acme")
    assert reread(acme) == {"RT-OBJ-entry": {"SRC-1": acme.pin, "SRC-2": second[0]}}


def test_a_dry_run_prints_the_patch(acme):
    commit(acme.root)
    commit(acme.source, MOVED)
    before, (status, patch, err) = contents(acme.folder), acme.run("repin", "acme", "--dry-run")
    assert contents(acme.folder) == before and "Would change 4 files" in err
    assert acme.run("repin", "acme").status == status == 1
    git(acme.root, "apply", "--reverse", stdin=patch)
    assert contents(acme.folder) == before


@pytest.mark.parametrize(
    ("arguments", "files", "message"),
    [
        (["acme", "--to", "nope"], {}, "has no revision 'nope'"),
        (["acme", "--source", "SRC-7"], {}, "has no source SRC-7"),
        (["acne"], {}, "no analysis is named 'acne'"),
        (["acme"], {CLAIM_FILE: b"\xff"}, "EPI-CLM-fresh.md:1"),
        (["acme"], {"a.md": "```\n\n## Lost\n"}, "a.md:1"),
        (["acme"], {"REREAD.yaml": "a: [\n"}, "REREAD.yaml:"),
        (["acme"], {"REREAD.yaml": f"{{a.md: {'a' * 40}}}\n"}, "REREAD.yaml is in braces"),
        (["acme"], {"ARTIFACT.yaml": "members: [\n"}, "ARTIFACT.yaml:"),
        (["acme"], {"a.md": f"---\nreviewed-boundary: {'a' * 40}\n---\n"}, "cannot be moved"),
    ],
)
def test_an_error_changes_no_file(acme, arguments, files, message):
    commit(acme.source, MOVED)
    acme.write(files)
    before, (status, _, err) = contents(acme.folder), acme.run("repin", *arguments)
    assert status == 2 and message in err
    assert contents(acme.folder) == before


@pytest.mark.parametrize("page", ["docs/note.md", "NOTES.md", "records/note.md"])
def test_a_page_moves_with_all_its_commits_of_one_repository(acme, page):
    def links(one, two, path, line):
        return (
            f"[a]({IDENTITY}/blob/{one}/{path}#L{line}), [at {acme.pin[:7]}]({IDENTITY}/tree/{two})\n\n"
            f"> def evict(self, now):\n> --- <{IDENTITY}/blob/{two}/{path}#L{line}>\n"
        )

    acme.configure({"check_pages": [page]})
    write(acme.root, {page: links(commit(acme.source), acme.pin, "src/evict.py", 4)})
    before, pin = contents(acme.folder), commit(acme.source, MOVED)
    status, out, _ = acme.run("repin", page, "--to", "main")
    assert (acme.root / page).read_text() == links(pin, pin, "lib/sweep.py", 6)
    assert status == 1 and f"{page}:1: {acme.pin[:7]}" in out
    assert acme.findings() == [] and contents(acme.folder) == before


def test_a_page_is_named_for_rereading_and_gets_no_list(acme):
    acme.configure({"check_pages": ["docs/*.md"]})
    write(acme.root, {"docs/a.md": with_pin(f"[a]({BLOB})\n", acme.pin)})
    commit(acme.source, REWRITTEN)
    assert "To reread:\n  docs/a.md\n" in acme.run("repin", "docs/a.md").out
    assert not list(acme.root.rglob("REREAD.yaml"))
    assert "names no commit" in acme.run("repin", "docs/index.md").err


def test_a_path_that_would_break_its_code_span_is_left(acme):
    commit(acme.source, {"src/store.py": None, "src/st`ore.py": SOURCE["src/store.py"]})
    status, out, _ = acme.run("repin", "acme")
    assert status == 1 and "its new path cannot be written there" in out
    assert f"`src/store.py:2-3` @ `{acme.pin}`" in text(acme, "runtime.md")


def test_a_template_of_the_sites_own_is_kept(acme):
    acme.configure({"permalinks": {"github.com": "{repo}/view?at={revision}&file={path}&from={first}&to={last}"}})
    acme.write({"a.md": f"<{IDENTITY}/view?at={acme.pin}&file=src/evict.py&from=4&to=8>\n"})
    pin = commit(acme.source, MOVED)
    acme.run("repin", "acme")
    assert text(acme, "a.md") == f"<{IDENTITY}/view?at={pin}&file=lib/sweep.py&from=6&to=10>\n"


def test_a_capture_has_no_pin_to_move(acme):
    acme.write({"SRC-2.md": "---\nid: SRC-2\nkind: capture\nidentity: https://example.invalid/a\n---\n"})
    assert "only a source in git" in acme.run("repin", "acme", "--source", "SRC-2").err
    commit(acme.source)
    assert acme.run("repin", "acme").status == 0
