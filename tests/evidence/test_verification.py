"""Evidence is judged at the pin, in whatever repository holds it."""

import hashlib
import shutil

import pytest

from tests.support import EVICT, IDENTITY, SOURCE, Acme, commit, epireport, git, run_mkdocs, run_module, write

SOUND = "1 analysis, 3 records, 2 of 2 quotations and 3 of 3 anchors verified: 0 errors, 0 warnings\n"


def statuses(acme):
    model = acme.model()
    return {each["status"] for each in (*model["quotations"], *model["anchors"])}


@pytest.fixture
def own(acme):
    """The records in a folder of the repository that they analyse."""
    acme.edit("index.md", IDENTITY, ".")
    acme.root = acme.root.rename(acme.source / "manual")
    acme.folder = acme.root / "records/acme"
    commit(acme.source)
    return acme


def test_what_came_after_the_pin_is_not_evidence(acme):
    commit(acme.source, {"src/new.py": "new\n", "src/evict.py": EVICT + "later = 1\n"})
    write(acme.source, {"README.md": "uncommitted\n"})
    acme.append(
        "runtime.md", "> later = 1\n> --- `src/evict.py`\n\n> uncommitted\n> --- `README.md`\n\nSRC-1 `src/new.py`"
    )
    assert acme.codes() == ["quote-not-found", "quote-not-found", "missing-path"]


def test_a_replacement_object_does_not_stand_in_for_the_pin(acme):
    later = commit(acme.source, {"src/evict.py": "forged\n"})
    git(acme.source, "replace", acme.pin, later)
    assert acme.run("check").out == SOUND


def test_only_a_commit_is_a_pin(acme):
    acme.edit("index.md", acme.pin, git(acme.source, "rev-parse", "HEAD^{tree}"))
    assert (acme.codes(), statuses(acme)) == (["source-unavailable"], {"unverified"})


def test_a_damaged_object_verifies_nothing(acme):
    files = [
        acme.source / ".git/objects" / oid[:2] / oid[2:]
        for oid in git(acme.source, "rev-parse", "HEAD:README.md", "HEAD:src/evict.py").split()
    ]
    files[0].unlink()
    shutil.copy(files[1], files[0])
    assert "damaged" in acme.only_finding()
    assert statuses(acme) == {"unverified"}


@pytest.mark.parametrize(
    "data",
    [
        EVICT.replace("\n", "\r\n").encode(),
        b"\xef\xbb\xbf" + EVICT.encode(),
        EVICT.replace("    ", "\t").encode(),
        b"\xff\x0c" + EVICT.encode(),
    ],
)
def test_ordinary_source_files(acme, data):
    acme.repin({"src/évict it.py": data})
    acme.edit("runtime.md", "--- `src/evict.py`", "--- `src/évict it.py`")
    quotation = acme.model()["quotations"][1]
    assert (quotation["status"], quotation["lines"]) == ("verified", [6, 7])
    assert quotation["url"].endswith("/src/%C3%A9vict%20it.py#L6-L7")


def test_a_sha256_repository(tmp_path):
    acme = Acme(tmp_path, "--object-format=sha256")
    assert (len(acme.pin), acme.run("check").out) == (64, SOUND)


def test_a_bare_mirror_by_a_relative_path(acme):
    git(acme.root, "clone", "-q", "--bare", acme.source, "../bare.git")
    acme.configure({"mirrors": {IDENTITY: "../bare.git"}})
    assert epireport(acme.root.parent, "check", "-f", "site/mkdocs.yml").out == SOUND


def test_the_own_repository_and_a_worktree_of_it(own, tmp_path):
    git(own.source, "worktree", "add", "-q", tmp_path / "tree")
    assert own.run("check").out == epireport(tmp_path / "tree/manual", "check").out == SOUND


def test_a_git_hook_does_not_turn_git_on_the_wrong_repository(acme):
    commit(acme.root)
    env = {"GIT_DIR": str(acme.root / ".git"), "GIT_INDEX_FILE": ".git/index", "GIT_WORK_TREE": "."}
    assert run_module(acme.root, "mkdocs_epireport", "check", env=env).out == SOUND


def test_a_shallow_clone_that_lacks_the_pin(own, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", own.source.as_uri(), "shallow")
    own.root = tmp_path / "shallow/manual"
    assert "fetch-depth: 0" in own.only_finding()


def test_a_partial_clone_is_not_filled_behind_the_users_back(acme, tmp_path):
    git(acme.source, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", "--filter=blob:none", acme.source.as_uri(), "partial")
    acme.configure({"mirrors": {IDENTITY: "../partial"}})
    assert "partial clone" in acme.only_finding()
    assert {quotation["status"] for quotation in acme.model()["quotations"]} == {"unverified"}


def test_dubious_ownership(own, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in own.only_finding()


def test_no_git(acme):
    check = run_module(acme.root, "mkdocs_epireport", "check", env={"PATH": ""})
    assert check == (2, "", "epireport: git is not installed: install it, and put it on PATH\n")
    build = run_mkdocs(acme.root, "build", env={"PATH": ""})
    assert (build.status, build.err.count("git is not installed")) == (0, 1)


def test_what_git_does_not_hold_stays_unverified(acme):
    (acme.source / "link.md").symlink_to("README.md")
    git(acme.source, "clone", "-q", ".", "vendor")
    acme.repin({"huge.txt": b"x" * (64 * 1024**2 + 1)})
    acme.append(
        "runtime.md",
        "".join(f"> README.md\n> --- `{path}`\n\n" for path in ("link.md", "vendor/a.py", "vendor/b.py", "huge.txt")),
    )
    causes = [finding["message"].partition(",")[0] for finding in acme.findings()]
    assert causes == ["link.md is a symlink", "vendor is a submodule", "huge.txt is larger than the limit of 64 MB"]
    assert [each["status"] for each in acme.model()["quotations"]] == ["verified"] * 2 + ["unverified"] * 4


def test_a_second_source(acme, tmp_path):
    pin, identity = commit(tmp_path / "other", {"lib.c": "int main;\n"}), "https://gitlab.com/acme/lib"
    acme.configure({"mirrors": {IDENTITY: str(acme.source), identity: "../other"}})
    acme.write(
        {"lib.md": f"---\nid: SRC-2\nidentity: {identity}\nrevision: {pin}\n---\n> int main;\n> --- SRC-2 `lib.c`\n"}
    )
    acme.append("runtime.md", "| Source | Source path |\n|-|-|\n| SRC-2 | `lib.c` |\n| a | `lib.c` (SRC-2) |")
    assert [each["source"] for each in acme.model()["anchors"] if each["path"] == "lib.c"] == ["SRC-2"] * 2
    assert acme.codes() == []
    assert f"{identity}/-/blob/{pin}/lib.c#L1" in [each["url"] for each in acme.model()["quotations"]]


@pytest.mark.parametrize(
    ("saved", "mirror", "codes", "status"),
    [
        ("The paper says so.", "paper.txt", [], "verified"),
        ("The paper says so. Edited.", "paper.txt", ["source-unavailable"], "unverified"),
        ("The paper says so.", "lost.txt", ["uncheckable-evidence"], "unverified"),
        ("The paper says so.", None, ["uncheckable-evidence"], "unverified"),
    ],
)
def test_a_capture_is_checked_by_its_digest(acme, saved, mirror, codes, status):
    url, digest = "https://example.org/paper", hashlib.sha256(b"The paper says so.").hexdigest()
    write(acme.root, {"paper.txt": saved})
    acme.configure({"mirrors": {IDENTITY: str(acme.source)} | ({url: mirror} if mirror else {})})
    front = f"id: SRC-2\nkind: capture\nidentity: {url}\nrevision: May\nsha256: {digest}\npath: {acme.root}/paper.txt"
    acme.write({"z.md": f"---\n{front}\n---\n> says so\n> --- SRC-2 `any.pdf`\n\n> paper\n> --- {url}\n"})
    assert (acme.codes(), [each["status"] for each in acme.model()["quotations"][2:]]) == (codes, [status] * 2)


@pytest.mark.parametrize(
    ("identity", "permalinks", "code", "markdown"),
    [
        (IDENTITY, {}, "/blob/PIN/src/evict.py#L6-L7", "/blob/PIN/README.md?plain=1#L3"),
        ("https://gitlab.com/a/b/c", {}, "/-/blob/PIN/src/evict.py#L6-7", "/-/blob/PIN/README.md?plain=1#L3"),
        (
            "https://codeberg.org/a/b",
            {},
            "/src/commit/PIN/src/evict.py#L6-L7",
            "/src/commit/PIN/README.md?display=source#L3",
        ),
        ("https://bitbucket.org/a/b", {}, "/src/PIN/src/evict.py#lines-6:7", "/src/PIN/README.md#lines-3"),
        (
            "https://git.example/a",
            {"git.example": "gitlab"},
            "/-/blob/PIN/src/evict.py#L6-7",
            "/-/blob/PIN/README.md?plain=1#L3",
        ),
        (
            "https://git.example/a",
            {"git.example": "{repo}/tree/{path}?id={revision}#n{first}"},
            "/tree/src/evict.py?id=PIN#n6",
            "/tree/README.md?id=PIN#n3",
        ),
        ("https://git.example/a", {}, None, None),
    ],
)
def test_permalinks(acme, identity, permalinks, code, markdown):
    acme.edit("index.md", IDENTITY, identity)
    acme.configure({"mirrors": {identity: str(acme.source)}, "permalinks": permalinks})
    expected = [url and identity + url.replace("PIN", acme.pin) for url in (markdown, code)]
    assert [each["url"] for each in acme.model()["quotations"]] == expected


def test_the_own_repository_links_to_the_sites_repo_url(own):
    own.configure(repo_url="https://github.com/acme/manual/")
    assert own.model()["quotations"][1]["url"] == f"https://github.com/acme/manual/blob/{own.pin}/src/evict.py#L6-L7"


def test_many_failed_quotations_in_a_large_file_each_get_their_hint(acme):
    acme.repin({"big.py": "".join(f"value_{n} = compute({n})\n" for n in range(50_000)), **SOURCE})
    acme.append("runtime.md", "".join(f"> value_{n} = kompute({n})\n> --- `big.py`\n\n" for n in range(40_000, 40_050)))
    assert [finding["hint"] for finding in acme.findings()] == [
        f"closest is line {n + 1}: value_{n} = compute({n})" for n in range(40_000, 40_050)
    ]


def test_the_closest_path_is_under_the_same_folders(acme):
    acme.repin({"src/evidence/sources/deep/pins.py": "", "src/review/pins.py": ""})
    acme.append("runtime.md", "SRC-1 `src/evidence/pins.py`")
    assert acme.only_finding().endswith("closest is src/evidence/sources/deep/pins.py")
