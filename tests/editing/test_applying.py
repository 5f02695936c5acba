"""The one mechanism behind every command that edits."""

import hashlib
import os

import pytest

from mkdocs_epireport.cli.edits import changes_for, project_to_edit, write_or_show
from mkdocs_epireport.editing.applying import apply_changes
from mkdocs_epireport.editing.plan import Plan, edited, file_changes, unified_diff
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.spans import Edit, Span
from tests.support import CLAIM_FILE, commit, contents, git

RUNTIME, CLAIM = "records/acme/runtime.md", f"records/acme/{CLAIM_FILE}"
PLAN = Plan(
    (Edit(Span(RUNTIME, 1, 3, 1, 10), "Timing"), Edit(Span(CLAIM, 3, 8, 3, 13), "Not")),
    {CLAIM: "records/acme/claims/moved.md"},
    {"records/acme/notes.txt": "New"},
)


def carry_out(project, plan, dry_run):
    changes = changes_for(project, plan)
    write_or_show(project.settings, changes, dry_run)
    return changes


def project_of(acme):
    return project_to_edit(acme.root / "mkdocs.yml", offline=True)


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_other_byte_stays(bom, newline):
    edits = [Edit(Span("", 2, 3, 2, 6), "2\n3"), Edit(Span("", 1, 1, 1, 2), "e"), Edit(Span.point("", 3, 4), "!")]
    before, after = (bom + text.replace("\n", newline) for text in ("é \t\n😀 two\nend", "e \t\n😀 2\n3\nend!"))
    assert edited(before.encode(), edits * 2) == after.encode()


def test_overlapping_edits_are_refused():
    with pytest.raises(CannotRun, match="overlap"):
        edited(b"abcdef", [Edit(Span("", 1, 1, 1, 4), "x"), Edit(Span("", 1, 3, 1, 5), "y")])


def test_git_applies_the_diff_to_the_same_effect(acme):
    commit(acme.root)
    (acme.root / RUNTIME).chmod(0o640)
    project, before = project_of(acme), contents(acme.folder)
    patch = unified_diff(carry_out(project, PLAN, dry_run=False))
    assert sorted(contents(acme.folder)) == ["claims/moved.md", "epistemic.md", "index.md", "notes.txt", "runtime.md"]
    assert (acme.root / RUNTIME).stat().st_mode & 0o777 == 0o640
    git(acme.root, "apply", "--reverse", stdin=patch.decode())
    assert contents(acme.folder) == before
    assert git(acme.root, "status", "--porcelain") == ""


def test_only_a_digest_that_was_right_is_updated(acme):
    right = hashlib.sha256((acme.root / CLAIM).read_bytes()).hexdigest()
    manifest = f"members:\n  '{CLAIM_FILE}': {{sha256: '{right}'}} # kept\n  runtime.md: {{sha256: '{right}'}}\n"
    acme.write({"ARTIFACT.yaml": manifest, CLAIM_FILE: (acme.root / CLAIM).read_bytes().replace(b"\n", b"\r\n")})
    carry_out(project_of(acme), PLAN, dry_run=False)
    new = hashlib.sha256((acme.folder / "claims/moved.md").read_bytes().replace(b"\r", b"")).hexdigest()
    expected = manifest.replace(right, new, 1).replace(CLAIM_FILE, "claims/moved.md")
    assert (acme.folder / "ARTIFACT.yaml").read_text() == expected


@pytest.mark.parametrize("planned_first", [False, True])
def test_a_file_that_changed_since_it_was_read_stops_everything(acme, planned_first):
    project = project_of(acme)
    changes = planned_first and file_changes(project.layout, PLAN)
    acme.append("runtime.md", "Typed meanwhile.")
    before = contents(acme.folder)
    with pytest.raises(CannotRun, match=r"runtime\.md changed after it was read"):
        apply_changes(project.settings, changes or file_changes(project.layout, PLAN))
    assert contents(acme.folder) == before


def test_a_read_only_file_stops_everything(acme, monkeypatch):
    before = contents(acme.folder)
    monkeypatch.setattr(os, "access", lambda file, _: not str(file).endswith("runtime.md"))  # root may write any
    status, _, err = acme.run("rename", "acme", "RT-RTE-evict", "RTE-1")
    assert status == 2 and "runtime.md is read-only" in err and contents(acme.folder) == before


@pytest.mark.parametrize(("call", "times"), [("fsync", 9), ("replace", 4)])
def test_a_disk_that_fills_up_at_any_step_changes_nothing(acme, monkeypatch, call, times):
    before, real = contents(acme.folder), getattr(os, call)
    for failing in range(times):
        calls = iter(range(100))

        def fail(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(28, "No space left on device")
            return real(*arguments)

        monkeypatch.setattr(os, call, fail)
        with pytest.raises(CannotRun, match=r"No space left on device.*no file was changed"):
            carry_out(project_of(acme), PLAN, dry_run=False)
        assert contents(acme.folder) == before
        assert not list(acme.root.glob(".epireport*"))
