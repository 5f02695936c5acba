"""What `diff` counts as a new error."""

from dataclasses import replace

import pytest

from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.review.configuration import confined
from tests.support import CLAIM, CLAIM_FILE, IDENTITY, append, commit, edit, git, put, steps, write

INVENTED = append("runtime.md", "> return cached\n> --- `src/evict.py`")


def verdict(repo, *revisions):
    run = repo.run("diff", *(revisions or ["HEAD"]), "--format", "json")
    return run.status, [finding["code"] for finding in run.json["new_findings"]]


def configure(**options):
    return lambda acme: acme.configure(options)


@pytest.mark.parametrize(
    "cause",
    [configure(mirrors={}), configure(mirrors={IDENTITY: "../nowhere"}), edit("index.md", "revision: ", "revision: x")],
    ids=["private", "no mirror", "bad pin"],
)
@pytest.mark.parametrize(
    ("change", "is_new"),
    [
        (INVENTED, True),
        (edit("runtime.md", "(now)", "(then)"), True),
        (edit("runtime.md", ":2-3", ":2-30"), True),
        (edit("runtime.md", "its age", "its birthday"), False),
        (put({CLAIM_FILE: None, "moved.md": CLAIM}), False),
        (edit("runtime.md", "> if entry.expired(now):\n>     del", "> if entry.expired(now): del"), False),
    ],
    ids=["added", "edited", "range", "prose", "moved", "rewrapped"],
)
def test_evidence_that_cannot_be_verified(acme, cause, change, is_new):
    cause(acme)
    commit(acme.root)
    change(acme)
    assert verdict(acme) == ((1, ["source-unavailable"]) if is_new else (0, []))


def test_the_finding_stands_at_the_new_evidence_with_the_remedy(acme):
    acme.configure({"mirrors": {}})
    commit(acme.root)
    acme.write({"new.md": "# New\n\n> return cached\n> --- `src/evict.py`\n\nSRC-1 `src/other.py`\n"})
    [finding] = acme.run("diff", "HEAD", "--format", "json").json["new_findings"]
    assert (finding["file"], finding["line"], finding["hint"]) == ("records/acme/new.md", 3, acme.findings()[0]["hint"])
    assert finding["message"].startswith("1 new or edited quotation and 1 new or edited anchor cannot be verified")
    acme.configure({"levels": {"source-unavailable": "warning"}})
    assert verdict(acme) == (0, ["source-unavailable"])


def test_new_evidence_that_cannot_be_checked(acme):
    acme.repin({"big.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"})
    commit(acme.root)
    acme.append("runtime.md", "> the first\n> --- `big.bin`\n")
    assert (verdict(acme), acme.run("check").status) == ((1, ["uncheckable-evidence"]), 0)
    commit(acme.root)
    acme.repin({"other": ""})
    assert verdict(acme) == (0, [])
    acme.append("runtime.md", "> the second\n> --- `big.bin`\n")
    assert verdict(acme) == (1, ["uncheckable-evidence"])
    commit(acme.root)
    acme.edit("runtime.md", "the second", "the third")
    assert verdict(acme) == (1, ["uncheckable-evidence"])
    acme.configure({"levels": {"uncheckable-evidence": "warning"}})
    assert verdict(acme) == (0, ["uncheckable-evidence"])


def test_a_source_that_the_change_loses_is_one_fault(repo):
    steps(INVENTED, edit("index.md", repo.pin, "f" * 40))(repo)
    assert verdict(repo) == (1, ["source-unavailable"])


@pytest.mark.parametrize(
    ("old", "fault", "new", "codes"),
    [
        ({}, append("runtime.md", "See OBJ-none."), {"levels": {"unknown-mention": "error"}}, ["unknown-mention"]),
        ({"levels": {"broken-link": "ignore"}}, append("runtime.md", "[a](gone.md)"), {"levels": {}}, ["broken-link"]),
        ({}, append("runtime.md", "Part of: RSK-none"), {"kinds": {"RSK": {}}}, ["unknown-id"]),
        ({}, steps(), {"mirrors": {}}, ["source-unavailable"]),
        ({}, steps(), {"mirrors": {IDENTITY: "../nowhere"}}, ["source-unavailable"]),
        ({"mirrors": {}, "fetch": True}, steps(), {"fetch": False}, ["source-unavailable"]),
        ({}, put({"../../docs/x/acme/runtime.md": "# Mine"}), {"site_path": "x"}, ["url-conflict"]),
        ({}, append("runtime.md", "[a](gone.md)"), {"levels": {"broken-link": "warning"}}, []),
        ({}, append("runtime.md", "[a](gone.md)"), {"allow_html": True}, []),
        ({"levels": {"no-such-code": "error"}}, append("runtime.md", "[a](gone.md)"), {"levels": {}}, []),
    ],
)
def test_an_error_that_the_configuration_brings(acme, old, fault, new, codes):
    acme.configure(old)
    fault(acme)
    base = commit(acme.root)
    acme.configure(new)
    assert verdict(acme, base, "--offline") == (int(bool(codes)), codes)
    head = commit(acme.root)
    if "no-such-code" not in str(old):
        git(acme.root, "switch", "-q", "--detach", base)
    assert verdict(acme, base, head, "--offline") == (int(bool(codes)), codes)


def test_a_source_that_is_still_unavailable_at_another_pin_is_not_fixed(acme):
    acme.configure({"mirrors": {}})
    commit(acme.root)
    acme.repin()
    assert (verdict(acme), "Fixed" in acme.run("diff", "HEAD").out) == ((1, ["source-unavailable"]), False)


def test_an_ignored_fault_is_not_fixed(repo):
    repo.append("runtime.md", "[a](gone.md)")
    commit(repo.root)
    repo.configure({"levels": {"broken-link": "ignore"}})
    assert repo.run("diff", "HEAD", "--format", "json").json["fixed_findings"] == []


def test_a_moved_records_tree_and_mirror_bring_nothing(repo):
    repo.edit("runtime.md", "(now)", "(then)")
    commit(repo.root)
    (repo.root / "records").rename(repo.root / "reports")
    repo.configure({"records_dir": "reports", "mirrors": {IDENTITY: str(repo.source.rename(f"{repo.source}2"))}})
    found = repo.run("diff", "HEAD", "--format", "json").json
    assert (found["analyses"], found["new_findings"], found["fixed_findings"]) == ([], [], [])


def test_the_configuration_of_the_base_runs_no_code(acme):
    text = (acme.root / "mkdocs.yml").read_text()
    code = "hooks: [hook.py]\nextra: !!python/object/apply:os.mkdir [ran]\n"
    commit(acme.root, {"mkdocs.yml": "INHERIT: a/base.yml\n" + code, "a/base.yml": text, "hook.py": "open('ran', 'w')"})
    write(acme.root, {"mkdocs.yml": text, "a/base.yml": None})
    assert (verdict(acme), (acme.root / "ran").exists()) == ((0, []), False)


def test_a_configuration_that_the_base_lacks_holds_for_both_sides(acme):
    acme.edit("runtime.md", "(now)", "(then)")
    text = (acme.root / "mkdocs.yml").read_text()
    commit(acme.root, {"mkdocs.yml": None})
    write(acme.root, {"mkdocs.yml": text})
    assert verdict(acme) == (0, [])


@pytest.mark.parametrize(
    ("written", "today", "allowed"),
    [
        (True, False, False),
        (False, True, False),
        (True, ("a.example",), ("a.example",)),
        (("a.example", "b.example/x"), ("a.example/y", "c.example"), ("a.example/y",)),
    ],
)
def test_a_revision_reaches_no_further_than_today(tmp_path, written, today, allowed):
    now = Settings(tmp_path, tmp_path / "cache", fetch=today, mirrors={"a": "https://a.example/a"}, offline=True)
    mirrors = {"a": "https://x.example/a", "b": "https://x.example/b", "c": "../c"}
    found = confined(Settings(tmp_path, tmp_path / "elsewhere", fetch=written, mirrors=mirrors), now)
    assert found == replace(now, fetch=allowed, mirrors={"a": "https://a.example/a", "c": "../c"})


@pytest.mark.parametrize("head", [[], ["work"]], ids=["working tree", "commit"])
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("docs", "manual"),
        ("docs", "{root}/manual"),
        ("docs/guide", "../manual/guide"),
        ("docs/guide/a.md", "../../manual/guide/a.md"),
    ],
)
def test_docs_behind_a_symlink(acme, head, link, target):
    (acme.root / "docs").rename(acme.root / "manual")
    write(acme.root, {"manual/guide/a.md": "# A\n\n## Use\n\n[it](../../records/acme/runtime.md#records)\n"})
    (acme.root / link).parent.mkdir(parents=True, exist_ok=True)
    (acme.root / link).symlink_to(target.format(root=acme.root))
    acme.append("runtime.md", "[a](../../docs/guide/a.md#use) [b](../../docs/guide/a.md#gone)")
    commit(acme.root)
    git(acme.root, "switch", "-qc", "work")
    acme.edit("runtime.md", "## Records", "## Routes")
    acme.edit("../../manual/guide/a.md", "## Use", "## Usage")
    commit(acme.root)
    found = acme.run("diff", "main", *head, "--format", "json").json
    assert ([f["message"].split()[-1] for f in found["new_findings"]], found["fixed_findings"]) == (
        ["'#records'", "'#use'"],
        [],
    )


def test_symlinks_that_loop_or_leave_the_repository(repo, tmp_path):
    write(tmp_path, {"outside.md": "# Outside"})
    for name, target in {"self": ".", "dangling.md": "gone.md", "out.md": "../../outside.md"}.items():
        (repo.root / "docs" / name).symlink_to(target)
    repo.append("runtime.md", "[a](../../docs/out.md#outside)")
    commit(repo.root)
    assert verdict(repo, "main", "HEAD") == (0, [])
