"""What `diff --format html` shows, and where its links lead."""

import hashlib

import pytest

from tests.review.reviewed_changes import HOME, TRAP, change_everything, page_of, write_hostile_text
from tests.support import CLAIM_FILE, IDENTITY, OBJECT, Acme, commit, git, write

RUNTIME = b"records/acme/runtime.md"


@pytest.fixture
def repo(acme):
    commit(acme.root)
    git(acme.root, "switch", "-qc", "work")
    return acme


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("changed"))
    acme.configure({"show_source": True}, repo_url=HOME)
    acme.old_pin = acme.pin
    commit(acme.root)
    git(acme.root, "switch", "-qc", "work")
    change_everything(acme)
    acme.head = commit(acme.root)
    acme.review = page_of(acme)
    return acme


def texts(element, selector):
    return [" ".join(each.text.split()) for each in element.select(selector)]


def addresses(element):
    return [each["href"] for each in element.select("a[href]")]


def assert_no_dead_link(page):
    ids = [f"#{each['id']}" for each in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert [url for url in addresses(page) if url not in ids and not url.startswith("https://")] == []


def test_the_parts_come_in_the_order_of_a_review(changed):
    parts = ["Risks", "Affected claims", "New findings", "Edited records", "Text outside records", "Pins"]
    assert texts(changed.review, "h2") == parts
    assert_no_dead_link(changed.review)


def test_a_claim_has_its_conclusion_and_mismatch(changed):
    claim = changed.review.find(id="acme/EPI-CLM-fresh/claim")
    assert (texts(claim, "del"), texts(claim, "ins")) == (["in time"], ["at once"])
    assert texts(claim, ".epi-mismatch") == ["Mismatch A read between sweeps"]
    assert "#acme/RT-RTE-evict" in addresses(claim)


def test_a_record_is_whole_with_its_changes_marked(changed):
    route = changed.review.find(id="acme/RT-RTE-evict")
    assert texts(route, "ins") == ["observed", "every write", "observed"]
    assert texts(route, ".epi-unchanged > summary")[0] == "Unchanged: 7 fields"
    assert "read, not run" in route.text
    assert "Runs on a timer" in route.text


def test_a_false_quotation_has_its_verdict(changed):
    route = changed.review.find(id="acme/RT-RTE-clear")
    assert texts(route, ".epi-quote .epi-verdict") == ["not found"]
    assert f"{IDENTITY}/blob/{changed.pin}/src/evict.py" in addresses(route)


def test_a_record_that_is_not_on_the_page_links_to_its_line(changed):
    link = changed.review.find(id="acme/RT-RTE-clear").find("a", string="RT-OBJ-entry")
    line = (changed.folder / "runtime.md").read_text().split("\n").index("#### RT-OBJ-entry") + 1
    assert link["href"] == f"{HOME}/blob/{changed.head}/records/acme/runtime.md?plain=1#L{line}"


def test_a_moved_pin_shows_its_passages_before_and_after(changed):
    assert f"{IDENTITY}/compare/{changed.old_pin}...{changed.pin}" in addresses(changed.review)
    passages = changed.review.select(".epi-passages")
    assert sorted(texts(each, ".epi-caption") for each in passages) == [
        ["Before line 3"],
        ["Before lines 6-7", "After lines 6-7"],
    ]
    assert texts(changed.review, ".epi-passages del") == ["now"]
    assert "show_source" not in changed.review.main.text


def test_without_show_source_the_page_names_that_option(repo):
    change_everything(repo)
    page = page_of(repo)
    assert ("show_source" in page.main.text, "clock()" in page.main.text) == (True, False)
    assert f"{IDENTITY}/blob/{repo.pin}/src/evict.py#L6-L7" in addresses(page)
    assert_no_dead_link(page)


def test_markdown_links_the_evidence_and_lists_only_what_changed(changed):
    markdown = changed.run("diff", "main", "--format", "markdown").out
    old, new = (f"{IDENTITY}/blob/{pin}/src/evict.py" for pin in (changed.old_pin, changed.pin))
    assert f"([before]({old}#L6-L7), [after]({new}#L6-L7))" in markdown
    assert f"[compare]({IDENTITY}/compare/{changed.old_pin}...{changed.pin})" in markdown
    assert f"quotation ([`src/evict.py`]({new}))" in markdown
    assert ("Edited files" in markdown, "Edited files" in changed.run("diff", "main").out) == (False, True)


def test_an_edited_excerpt_is_shown_twice_with_each_verdict(acme):
    link = f"[evict.py]({IDENTITY}/blob/{acme.pin}/src/evict.py#L12)"
    acme.append("runtime.md", f"{link}\n\n```python\nself.items.clear()\n```\n")
    commit(acme.root)
    acme.edit("runtime.md", "items.clear()", "items.clear()\nreturn None")
    record = page_of(acme).find(id="acme/RT-OBJ-entry")
    assert [texts(record, f".epi-{side} .epi-verdict") for side in ("removed", "added")] == [
        ["verified"],
        ["verified"],
    ]


def test_no_change_says_so(repo):
    assert "No change to the records." in page_of(repo).text


def test_renamed_and_moved_records(repo):
    assert repo.run("rename", "acme", "RT-RTE-evict", "RT-RTE-sweep").status == 0
    repo.edit("runtime.md", "src/evict.py`\n", "src/evict.py:6-7`\n")
    repo.edit("runtime.md", OBJECT, "")
    repo.write({"objects.md": f"# Objects\n\n{OBJECT}"})
    repo.folder.rename(repo.folder.with_name("cache"))
    page = page_of(repo)
    route = page.find(id="cache/RT-RTE-sweep")
    assert texts(route, "header del") == ["RT-RTE-evict"]
    assert any("src/evict.py:6-7" in change for change in texts(route, ".epi-changes li"))
    assert "1 record moved to another file in cache" in texts(page, "summary")
    assert "cache was renamed from acme." in texts(page, ".epi-banner")
    assert_no_dead_link(page)


def test_whole_analyses_come_and_go(repo):
    repo.add_analysis("other")
    write(repo.root, {"records/about.md": "# About\n"})
    repo.edit("../other/index.md", IDENTITY, "https://example.invalid/other")
    git(repo.root, "rm", "-rq", "records/acme")
    page = page_of(repo)
    assert [len(page.select(f".epi-state-{state}")) for state in ("added", "removed")] == [3, 3]
    assert "The README promises it." in page.find(id="acme/EPI-CLM-fresh").text
    assert "about.md" in texts(page, "h3")
    assert_no_dead_link(page)


def test_the_reviewed_revision_cannot_shape_the_page(repo):
    ran = repo.root / "ran"
    write(repo.root, {"planted.py": f"open({str(ran)!r}, 'w')", "own/epireport/quotation.html": "PLANTED"})
    theme = {"name": "material", "custom_dir": "own"}
    repo.configure({"allow_html": True}, theme=theme, markdown_extensions=["planted", "pymdownx.snippets"])
    with (repo.root / "mkdocs.yml").open("a") as file:
        file.write(f"extra: !!python/object/apply:os.mkdir [{ran}]\n")
    write_hostile_text(repo)
    repo.append("runtime.md", '--8<-- "own/epireport/quotation.html"')
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(repo.root)
        page = page_of(repo)
    assert (ran.exists(), "PLANTED" in page.text, page.select("script, img")) == (False, False, [])
    assert TRAP in page.find(id="acme/RT-OBJ-entry").text
    assert_no_dead_link(page)


def in_a_github_job(monkeypatch, commit):
    job = {"SERVER_URL": "https://hub.example", "REPOSITORY": "a/b", "REF": "refs/pull/7/merge", "SHA": commit}
    for name, value in job.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)


@pytest.mark.parametrize("main_edits", [CLAIM_FILE, "runtime.md"])
def test_lines_link_into_the_pull_request_unless_the_merge_has_moved_them(repo, monkeypatch, main_edits):
    repo.edit("runtime.md", "status: wired", "status: observed")
    commit(repo.root)
    git(repo.root, "switch", "-q", "main")
    repo.append(main_edits, "More words.")
    commit(repo.root)
    git(repo.root, "switch", "-q", "--detach")
    git(repo.root, "merge", "-q", "--no-ff", "-m", "Merge", "work")
    in_a_github_job(monkeypatch, merge := git(repo.root, "rev-parse", "HEAD"))
    in_diff = f"https://hub.example/a/b/pull/7/files#diff-{hashlib.sha256(RUNTIME).hexdigest()}R10"
    in_file = f"https://hub.example/a/b/blob/{merge}/records/acme/runtime.md?plain=1#L5"
    header = page_of(repo).find(id="acme/RT-RTE-evict").header
    assert addresses(header) == [in_diff if main_edits == CLAIM_FILE else in_file]


def test_lines_link_into_the_merge_request(repo, monkeypatch):
    repo.edit("runtime.md", "status: wired", "status: observed")
    repo.write({CLAIM_FILE: None})
    url = "https://lab.example/a/b"
    job = {"PROJECT_URL": url, "MERGE_REQUEST_PROJECT_URL": url, "MERGE_REQUEST_IID": "7"}
    for name, value in (job | {"COMMIT_SHA": commit(repo.root)}).items():
        monkeypatch.setenv(f"CI_{name}", value)
    page, diffs = page_of(repo), f"{url}/-/merge_requests/7/diffs"
    assert addresses(page.find(id="acme/RT-RTE-evict").header) == [f"{diffs}#{hashlib.sha1(RUNTIME).hexdigest()}_11_10"]
    claim = hashlib.sha1(f"records/acme/{CLAIM_FILE}".encode()).hexdigest()
    assert addresses(page.find(id="acme/EPI-CLM-fresh").header) == [f"{diffs}#{claim}_2_0"]
