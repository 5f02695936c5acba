"""`epireport pin`, against a mirror and against a server."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from mkdocs_epireport.editing.pinning import has_url
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.project.options import load_settings
from tests.git_server import GitServer
from tests.recipes import manual
from tests.support import EVICT, IDENTITY, SOURCE, Acme, Site, commit, contents, git, write

LINES = f"{IDENTITY}/blob/main/src/evict.py#L4-L8"
PAGE = "docs/note.md"


def date(month):
    return f"2024-{month:02}-01T12:00:00Z"


def commit_in(month, folder, files=None, *, committed=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_AUTHOR_DATE", date(month))
        patch.setenv("GIT_COMMITTER_DATE", date(committed or month))
        return commit(folder, files)


def merge_in(month, folder, branch, files=None):
    git(folder, "merge", "-q", "--no-ff", "--no-commit", branch)
    return commit_in(month, folder, files)


class Cache:
    """A source whose `main` moved in February, April, July and September. July merged a commit of May."""

    def __init__(self, folder):
        self.folder = folder
        self.february = commit_in(2, folder, SOURCE)
        git(folder, "tag", "-a", "-m", "First", "v1.0")
        self.april = commit_in(4, folder, {"src/evict.py": "# April\n" + EVICT})
        git(folder, "checkout", "-q", "-b", "fix/old_keys")
        self.may = commit_in(5, folder, {"src/keys.py": "KEYS = []\n"})
        git(folder, "checkout", "-q", "main")
        self.july = merge_in(7, folder, "fix/old_keys")
        self.tip = commit_in(9, folder, {"src/evict.py": "# September\n" + EVICT, "src/late.py": "LATE = 1\n"})
        for name, branch, tag in (("both", self.tip, self.february), ("same", self.april, self.april)):
            git(folder, "branch", name, branch)
            git(folder, "tag", name, tag)
        git(folder, "tag", "fix", self.february)
        git(folder, "config", "uploadpack.allowFilter", "true")

    def fill(self, text):
        names = {name: getattr(self, name) for name in ("february", "april", "may", "july", "tip")}
        return text.format(home=IDENTITY, blob=f"{IDENTITY}/blob", short=self.april[:8], **names)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return Cache(tmp_path_factory.mktemp("pin") / "cache")


def site_at(root, mirror):
    site = Site(root)
    site.configure({"check_pages": ["docs"], "mirrors": {IDENTITY: str(mirror)}})
    return site


@pytest.fixture
def site(tmp_path, cache):
    return site_at(tmp_path / "site", cache.folder)


def pin(site, *arguments):
    return site.run("pin", "--format", "json", *arguments).json


def commits(site):
    found = pin(site, "--dry-run")
    assert found["left"] == []
    return [each["commit"] for each in found["pinned"]]


def only_reason(site):
    before, run = contents(site.root / "docs"), site.run("pin", "--format", "json")
    assert (run.status, contents(site.root / "docs")) == (1, before)
    [left] = run.json["left"]
    return "{message}; {hint}".format(**left)


QUOTED = "> if entry.expired(now):\n> --- "
# Each is a page that is not committed. `⟨old→new⟩` is what changes in it.
REWRITTEN = [
    "[a]({blob}/⟨main→{tip}⟩/src/evict.py#L4-L8)",
    "{blob}/⟨HEAD→{tip}⟩/src/evict.py#L4.",
    "<{blob}/⟨v1.0→{february}⟩/src/evict.py>",
    "`{blob}/⟨{short}→{april}⟩/src/evict.py`",
    "{home}/tree/⟨v1.0→{february}⟩/src and {home}/tree/⟨v1.0→{february}⟩",
    "{blob}/⟨main→{tip}⟩/README.md#cache",
    "{blob}/⟨fix/old_keys→{may}⟩/src/keys.py#L1",
    "[a]({blob}/⟨fix%2Fold_keys→{may}⟩/src/keys.py#L1)",
    "[a]({blob}/⟨fix/old\\_keys→{may}⟩/src/keys.py#L1)",
    "{blob}/⟨fix→{february}⟩/src/evict.py#L1",
    "{blob}/⟨refs/heads/both→{tip}⟩/src/evict.py#L1 {blob}/⟨refs/tags/both→{february}⟩/src/evict.py#L1",
    "{blob}/⟨both→{tip}⟩/src/late.py#L1",
    "{blob}/⟨same→{april}⟩/src/evict.py#L1",
    "https://raw.githubusercontent.com/acme/cache/⟨refs/tags/v1.0→{february}⟩/src/evict.py",
    "http://www.github.com/Acme/Cache/blame/⟨main→{tip}⟩/src/evict.py?plain=1#L1",
    "[{blob}/⟨main→{tip}⟩/src/evict.py#L4]({blob}/⟨main→{tip}⟩/src/evict.py#L4)",
    "[github.com/acme/cache/blob/⟨main→{tip}⟩/src/evict.py#L4]({blob}/⟨main→{tip}⟩/src/evict.py#L4 'On main')",
    "[{blob}/main/src/evict.py#L40]({blob}/⟨main→{tip}⟩/src/evict.py#L4)",
    "[One][a], [two][a] and [a].\n\n[a]: <{blob}/⟨main→{tip}⟩/src/evict.py#L4> 'Title'",
    "[a]\n\n```\n[a]: {blob}/main/a.py\n```\n\n<!--\n[a]: b.md\n-->\n\n[A]:\n  {blob}/⟨main→{tip}⟩/README.md#L1",
    '<a href="{blob}/⟨main→{tip}⟩/src/evict.py?a=1&amp;b=2#L4">it</a>',
    "| A |\n|---|\n| é [a]({blob}/⟨main→{tip}⟩/src/evict.py#L4) |",
    QUOTED + "{blob}/⟨main→{tip}⟩/src/evict.py",
    QUOTED + "[the sweep]({blob}/⟨v1.0→{february}⟩/src/evict.py)",
    "\ufeff{blob}/⟨main→{tip}⟩/src/evict.py#L4\r\n\r\n- [b][]\r\n\r\n[b]: {blob}/⟨v1.0→{february}⟩/README.md\r\n",
    "```\nSee {blob}/main/src/evict.py#L4\n```\n\n<!-- {blob}/main/src/evict.py#L4 -->\n\n    {blob}/v1.0/README.md",
    "```python\n# {blob}/main/src/evict.py#L2\nimport time\n```",
    "{blob}/⟨main→{tip}⟩/src/evict.py#L2\n\n```python\nimport time\n```",
    "{blob}/{february}/src/gone.py https://example.org/main/a.py#L1",
]


def test_only_the_revision_of_each_link_changes_and_all_then_verify(site, cache):
    def pages(side):
        texts = [cache.fill(re.sub("⟨(.*?)→(.*?)⟩", side, text)) for text in REWRITTEN]
        return {f"{number:02}.md": text.encode() for number, text in enumerate(texts)} | {"index.md": b"# Home\n"}

    write(site.root / "docs", pages(r"\1"))
    run = site.run("pin")
    assert contents(site.root / "docs") == pages(r"\2") and run.status == 0, run.out
    hints = {finding["code"]: finding["hint"] for finding in site.findings(notices=True)}
    assert sorted(site.codes(notices=True)) == ["missing-path", "unpinned-link"]  # at a full commit, and in a block
    assert "edits no code block" in hints["unpinned-link"]
    assert site.run("pin") == (0, "Pinned 0 links in 0 files\n", "")


LEFT = {
    "{blob}/main/src/gone.py#L1": "would not verify at .*: no file src/gone.py",
    "{blob}/v1.0/src/evict.py#L90": "are outside the file",
    "{blob}/main/README.md#nothing": "would not verify",
    "> Never said.\n> --- {blob}/main/README.md": "would not verify",
    "{blob}/both/src/evict.py#L1": "a branch and a tag both fit",
    "{blob}/deleted/src/evict.py#L1": "no branch, tag or single commit 'deleted'",
    "{blob}/0123abc/src/evict.py": "no branch, tag or single commit '0123abc'",
    "{blob}/main~1/src/evict.py#L1": "no branch, tag or single commit",
    "{blob}/refs/tags/main/src/evict.py#L1": "no branch, tag or single commit",
    "[a]\n\n- [a]: {blob}/v1.0/README.md": "the definition of this link cannot be found",
    "---\nsource: {{identity: '{home}', revision: '{april}'}}\n---\n" + QUOTED + "SRC-1 {blob}/main/src/evict.py": (
        "also said to be at"
    ),
    "https://github.com/acme/other/blob/main/a.py#L1": "history of https://github.com/acme/other .* fetch is false",
    "https://forge.example/a/b,c/blob/main/a.py#L1": "which a record may not name",
}


def test_a_link_that_cannot_be_pinned_is_listed_and_left(site, cache):
    pages = {f"docs/{number:02}.md": cache.fill(text) for number, text in enumerate(LEFT)}
    write(site.root, pages | {"docs/sound.md": LINES})
    run = site.run("pin", "--format", "json")
    assert run.status == 1 and [each["file"] for each in run.json["pinned"]] == ["docs/sound.md"]
    assert site.run("pin").out.count("\n    docs/") == len(LEFT)
    for (file, text), reason in zip(pages.items(), LEFT.values(), strict=True):
        first = next(each for each in run.json["left"] if each["file"] == file)
        assert re.search(reason, first["message"]) and (site.root / file).read_text(encoding="utf-8") == text


def test_a_whole_file_or_folder_on_a_branch_needs_all(site, cache):
    write(site.root, {PAGE: cache.fill("{blob}/main/README.md {home}/tree/fix/old_keys/src {blob}/both/README.md")})
    run = site.run("pin")
    assert run.status == 0 and "Pinned 0 links" in run.out and "without --all: 3 links" in run.out
    assert "epireport pin" in site.findings(notices=True)[0]["hint"]
    assert [each["commit"] for each in pin(site, "--all")["pinned"]] == [cache.tip, cache.may]


def test_a_dry_run_prints_a_patch_and_paths_choose_the_pages(site, cache):
    write(site.root, {PAGE: f"{LINES}\n", "docs/more/a.md": f"{LINES}\n"})
    before, run = contents(site.root / "docs"), site.run("pin", "--dry-run", "docs/more")
    assert contents(site.root / "docs") == before and "Would pin 1 link in 1 file" in run.err
    git(site.root, "apply", stdin=run.out)
    permalink = LINES.replace("main", cache.tip)
    assert contents(site.root / "docs") == before | {"more/a.md": f"{permalink}\n".encode()}
    pinned = {"file": PAGE, "line": 1, "url": LINES, "revision": "main", "commit": cache.tip, "permalink": permalink}
    assert pin(site, PAGE)["pinned"] == [pinned]


def test_nothing_to_pin_is_never_a_pass(site):
    assert "holds no page of check_pages" in site.run("pin", "docs/typo.md").err
    run = Acme(site.root).run("pin")
    assert run.status == 2 and "list your pages in check_pages" in run.err


def test_a_page_that_cannot_be_read_in_full_is_named_and_stops_no_other(site):
    write(site.root, {PAGE: f"{LINES}\n\n```\n{LINES}\n", "docs/wide.md": LINES.encode("utf-16")})
    found, run = pin(site), site.run("pin")
    assert (len(found["pinned"]), found["unread_files"]) == (1, [PAGE, "docs/wide.md"])
    assert run.status == 1 and "not UTF-8" in run.out


def test_a_branch_gives_the_first_parent_that_it_had_when_the_url_first_appeared(site, cache):
    def link(name):
        return LINES.replace("L4-L8", name)

    prose = "".join(f"Paragraph {number} of the note.\n\n" for number in range(30))
    commit_in(3, site.root, {PAGE: f"{prose}See {link('L10')} and [this]({link('L2')}), or {link('L3')}\n"})
    # A rebase has changed the time of the commit. May's commit is not on main yet.
    commit_in(6, site.root, {PAGE: f"{prose}See\n{link('L10')}\n{link('L1')}, [this]({link('L2')})\n"}, committed=10)
    rewrapped = f"{prose}{link('L10')} {link('L1')}\n[that][a] {link('L3')} {link('L5')}\n\n[a]: {link('L2')}\n"
    commit_in(7, site.root, {PAGE: None, "docs/é b.md": rewrapped}, committed=10)
    commit_in(10, site.root, {PAGE: f"Another page of that name: {link('L2')}\n"})
    git(site.root, "mv", "docs/é b.md", "docs/staged.md")
    write(site.root, {"docs/staged.md": f"{rewrapped}\n{link('L6')}\n"})
    february, april, july, tip = cache.february, cache.april, cache.july, cache.tip
    assert commits(site) == [tip, february, april, february, february, july, tip]


def test_the_date_is_found_on_either_side_of_a_merge_and_in_the_merge_itself(tmp_path, cache):
    site, top = site_at(tmp_path / "manual", cache.folder), tmp_path
    text = "".join(f"Paragraph {number}.\n\n" for number in range(30))
    commit_in(1, top, {"manual/docs/old.md": text})
    git(top, "checkout", "-q", "-b", "draft")
    commit_in(3, top, {"manual/docs/old.md": f"{text}{LINES}\n"})
    git(top, "checkout", "-q", "main")
    commit_in(5, top, {"manual/docs/old.md": None, f"manual/{PAGE}": f"{LINES}0\n\n{text}".replace("L80", "L9")})
    merged = f"{LINES[:-1]}9\n\n{text}{LINES}\n\n{LINES[:-1]}7\n"
    merge_in(8, top, "draft", {f"manual/{PAGE}": merged})
    git(top, "config", "log.showRoot", "false")
    git(top, "config", "diff.renames", "false")
    assert commits(site) == [cache.april, cache.february, cache.july]


def test_a_repository_with_no_commit_gives_the_tip(site, cache):
    write(site.root, {PAGE: LINES})
    git(site.root, "init", "-q")
    assert commits(site) == [cache.tip]


def test_a_link_that_is_older_than_its_branch_or_its_file_is_left(site):
    commit_in(1, site.root, {PAGE: LINES})
    assert "had no commit by 2024-01-01 12:00 UTC" in only_reason(site)
    commit_in(3, site.root, {PAGE: LINES.replace("evict.py#L4-L8", "late.py#L1")})
    assert "no file src/late.py" in only_reason(site)


def clone(source, folder, *options):
    git(folder.parent, "clone", "-q", *options, source.as_uri(), folder)
    return folder


def test_a_shallow_clone_of_the_pages_hides_only_the_older_dates(site, cache, tmp_path):
    commit_in(3, site.root, {PAGE: f"{LINES}\n\n{LINES.replace('main', 'v1.0')}\n"})
    commit_in(5, site.root)
    commit_in(8, site.root, {"docs/new.md": LINES})
    commit_in(4, site.root, {PAGE: f"Rebased: {LINES}\n\n{LINES.replace('main', 'v1.0')}\n"}, committed=9)
    shallow = site_at(clone(site.root, tmp_path / "shallow", "--depth=3"), cache.folder)
    assert [each["commit"] for each in pin(shallow)["pinned"]] == [cache.july, cache.february]
    assert re.search("shallow clone.*--unshallow", only_reason(shallow))


def test_a_clone_that_lacks_the_old_pages_leaves_the_link(site, cache, tmp_path):
    commit_in(3, site.root, {PAGE: LINES})
    commit_in(8, site.root, {PAGE: f"See {LINES}"})
    git(site.root, "config", "uploadpack.allowFilter", "true")
    partial = site_at(clone(site.root, tmp_path / "partial", "--filter=blob:none"), cache.folder)
    assert "the page's repository" in only_reason(partial)


def test_a_shallow_mirror_serves_as_far_as_it_goes(site, cache, tmp_path):
    site.configure({"mirrors": {IDENTITY: str(clone(cache.folder, tmp_path / "shallow", "--depth=2"))}})
    commit_in(6, site.root, {PAGE: LINES})
    commit_in(8, site.root, {"docs/new.md": LINES})
    assert [each["commit"] for each in pin(site)["pinned"]] == [cache.july]
    assert re.search("shallow clone that does not go back to 2024-06-01.*--unshallow", only_reason(site))


def test_a_mirror_gives_the_branches_of_its_origin_unless_its_own_are_ahead(site, cache, tmp_path):
    mirror = clone(cache.folder, tmp_path / "mirror")
    site.configure({"mirrors": {IDENTITY: str(mirror)}})
    write(site.root, {PAGE: f"{LINES} {LINES.replace('main', 'fix/old_keys')}"})
    ahead = commit(mirror)
    assert commits(site) == [ahead, cache.may]
    git(mirror, "reset", "-q", "--hard", cache.april)
    assert commits(site) == [cache.tip, cache.may]


def test_a_mirror_that_is_no_clone_is_named(site, tmp_path):
    write(tmp_path, {"download/a.py": "", f"site/{PAGE}": LINES})
    site.configure({"mirrors": {IDENTITY: str(tmp_path / "download")}})
    assert "is not a clone" in only_reason(site)


def test_more_pages_and_links_start_no_more_processes(site, monkeypatch):
    started, start = [], subprocess.Popen.__init__

    def counted(process, *arguments, **options):
        started.append(process)
        start(process, *arguments, **options)

    def processes_for(pages):
        commit_in(5, site.root, {f"docs/{number}.md": f"{number} {LINES}\n\n{LINES[:-1]}9" for number in range(pages)})
        started.clear()
        assert len(commits(site)) == 2 * pages
        return len(started)

    monkeypatch.setattr(subprocess.Popen, "__init__", counted)
    assert processes_for(1) >= processes_for(20) > 0


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = GitServer(tmp_path)
    monkeypatch.setenv("GIT_SSL_CAINFO", str(server.certificate))
    yield server
    server.stop()


@pytest.fixture
def home(site, server):
    site.configure({"mirrors": {}, "fetch": [server.host], "permalinks": {server.host: "github"}})
    return f"https://{server.host}/cache"


def test_a_server_sends_its_history_once(site, cache, server, home, monkeypatch, tmp_path):
    git(clone(cache.folder, server.root / "cache", "--bare"), "config", "uploadpack.allowFilter", "true")
    monkeypatch.setenv("GIT_TRACE", str(trace := tmp_path / "trace"))
    write(site.root, {"docs/tag.md": f"{home}/blob/v1.0/README.md"})
    assert commits(site) == [cache.february] and "tree:0" not in trace.read_text()
    revisions = ["main", "HEAD", "fix/old_keys", cache.february[:7]]
    commit_in(6, site.root, {PAGE: " ".join(f"{home}/blob/{each}/src/evict.py#L4" for each in revisions)})
    found = pin(site)
    assert [each["commit"] for each in found["pinned"]] == [cache.april, cache.april, cache.may, *[cache.february] * 2]
    assert len(re.findall("built-in: git fetch .*--filter=tree:0", trace.read_text())) == 1
    assert site.run("check", "--offline", "--strict").status == 0


def test_a_server_that_is_shallow_or_fails_leaves_the_link(site, cache, server, home):
    commit_in(3, site.root, {PAGE: LINES.replace(IDENTITY, home)})
    assert "no such repository" in only_reason(site)
    clone(cache.folder, server.root / "cache", "--bare", "--depth=1")
    assert "the server is a shallow clone" in only_reason(site)
    server.requests.clear()
    assert "--offline is set" in site.run("pin", "--offline").out and server.requests == []


@pytest.mark.parametrize(
    ("home", "rest", "ref", "pinned"),
    [
        ("gitlab.com/a/b", "-/blob/v1/a.py?ref_type=heads#L1", "refs/heads/v1", "-/blob/C/a.py#L1"),
        ("gitlab.com/a/b", "-/blob/v1/a.md?ref_type=tags&plain=1#L1", "refs/tags/v1", "-/blob/C/a.md?plain=1#L1"),
        ("gitlab.com/a/b", "-/blob/v1/a.md?plain=1&ref_type=tags", "refs/tags/v1", "-/blob/C/a.md?plain=1"),
        ("codeberg.org/a/b", "src/branch/x/y/a.py#L1", "refs/heads/x/y", "src/commit/C/a.py#L1"),
        ("codeberg.org/a/b", "raw/tag/v1/a.py", "refs/tags/v1", "raw/commit/C/a.py"),
        ("bitbucket.org/a/b", "src/refs/a.py#lines-1:2", None, "src/C/a.py#lines-1:2"),
        ("github.com/main/main", "blob/refs/heads/main/main/a.py", "refs/heads/main", "blob/C/main/a.py"),
        ("github.com/a/b", "blob/refs/heads/caf%C3%A9/a.py", "refs/heads/café", "blob/C/a.py"),
    ],
)
def test_the_urls_of_each_forge(home, rest, ref, pinned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home, full = f"https://{home}", "c" * 40
    links = Permalinks(Source("it", "git", home, "HEAD", Span("")), load_settings(None), reads_folders=True)
    refs = links.possible_refs(f"{home}/{rest}")
    assert {Path(each).parts[1] for each in refs} == ({ref.split("/")[1]} if ref else {"heads", "tags"})
    ref = ref or "refs/heads/refs"
    assert ref in refs
    assert links.at_commit(f"{home}/{rest}", ref.split("/", 2)[2], full) == f"{home}/{pinned.replace('C', full)}"


@pytest.mark.parametrize("after", ["", ".", ", and", ")", "](", ">", '"', "`", "**.", "|", "\r\n", "。", "<br>"])
def test_a_url_ends_at(after):
    assert has_url(f"{LINES}0 {LINES}{after}", LINES)


@pytest.mark.parametrize("after", ["0", "-L9", "i", ".bak", "_test.py", "/a", "#L1", "?plain=1", "%20b", "é"])
def test_a_url_goes_on_with(after):
    assert not has_url(f"{LINES}{after}", LINES)


def test_the_example_of_the_manual(site, cache):
    section = manual("pages.md").partition("## Pinning links")[2]
    page, session = re.findall(r"(?s)```(?:markdown|console)\n(.*?)```", section)[:2]
    commit_in(3, site.root, {"docs/design.md": page})
    command, shown = session.removeprefix("$ epireport ").split("\n", 1)
    assert site.run(*shlex.split(command)).out == shown.replace("9f2c1ab", cache.february[:7])
