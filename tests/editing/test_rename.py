"""`rename`: every use of an ID, and nothing else."""

import sys

import pytest

from tests.support import CLAIM_FILE, commit, contents, git, write

ROUTE, CLAIM = ("RT-RTE-evict", "RT-RTE-sweep"), ("EPI-CLM-fresh", "EPI-CLM-new")


def rename(acme, old, new, *options):
    run = acme.run("rename", "acme", old, new, *options)
    assert run.status == 0, run.err
    return run


def filled(template, route, claim):
    """`<R>` and `<C>` stand for the IDs, and `<r>` and `<c>` for those in lower case."""
    for sign, name in {"<R>": route, "<r>": route.lower(), "<C>": claim, "<c>": claim.lower()}.items():
        template = template.replace(sign, name)
    return ("\ufeff" + template.replace("\n", "\r\n")).encode()


USES = {
    "records/acme/notes.md": """\
---
description: "About <R>"  # not RT-RTE-evict
---
<R>, `<R>`, **<C>**'s, (<R>) and <R>/<C>; not RT-RTE-evict-all or `call(RT-RTE-evict)`.
[<R>](runtime.md#<r>), [the route](runtime.md#<r> "title"), [`<C>`](claims/<C>.md), [it](<./claims/<C>.md>).
[<R> — Eviction](runtime.md#<r>), [by label][route], [<C>], [the note](#on-<r>), [why <R> runs](runtime.md).
[a longer one](#rt-rte-evict-all), <https://example.invalid/RT-RTE-evict>.

[route]: runtime.md#<r>
[<C>]: claims/<C>.md

```
RT-RTE-evict
```

> RT-RTE-evict is quoted.
> --- `ids.txt`

> A remark on <R>.

## On <R>

| A |
|---|
| <R> \\| <C> |

## RT-RTE-evict-all — More
- Part of: <R>
- Searched: `RT-RTE-evict` in `ids.txt`: 1 hit
""",
    "records/acme/b.md": """\
---
id: RT-RTE-b
label: B
part-of: '<R>'
claims: [<C>, claims/<C>.md]
ledger:
  - {function: retention, status: implemented, claims: ["<C>"], mismatch: Unlike <R>.}
---
""",
    "records/other/notes.md": "Our RT-RTE-evict, [<R>](../acme/runtime.md#<r>), [it](../acme/claims/<C>.md).\n",
    "docs/guide.md": (
        "RT-RTE-evict: [<R>](../records/acme/runtime.md#<r>), [a](records/acme/<r>.md), [b](records/acme/<c>.md),\n"
        "[c](records/acme/runtime.md#<r>), [d](../records/other/runtime.md#rt-rte-evict).\n"
    ),
}


def test_every_use_follows_and_every_other_byte_stays(acme):
    acme.repin({"ids.txt": "RT-RTE-evict is quoted.\n"})
    acme.add_analysis("other")
    write(acme.root, {name: filled(text, ROUTE[0], CLAIM[0]) for name, text in USES.items()})
    codes = acme.codes()
    assert set(codes) == {"missing-field"}
    rename(acme, *ROUTE)
    rename(acme, *CLAIM)
    for name, text in USES.items():
        assert (acme.root / name).read_bytes().decode() == filled(text, ROUTE[1], CLAIM[1]).decode()
    assert acme.codes() == codes
    assert sorted(contents(acme.folder / "claims")) == ["EPI-CLM-new.md"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\nid: 'OBJ-1' # a\nlabel: A\n---\n", "---\nid: 'OBJ-2' # a\nformerly: [OBJ-1]\nlabel: A\n---\n"),
        ("---\n{id: OBJ-1, label: A}\n---\n", "---\n{id: OBJ-2, formerly: [OBJ-1], label: A}\n---\n"),
        ("---\nid: OBJ-1\nformerly: [OBJ-9]\n---\n", "---\nid: OBJ-2\nformerly: [OBJ-9, OBJ-1]\n---\n"),
        ("---\nid: OBJ-1\nformerly:\n  - OBJ-9\n---\n", "---\nid: OBJ-2\nformerly:\n  - OBJ-9\n  - OBJ-1\n---\n"),
        ("---\nid: OBJ-1\nformerly: 'OBJ-9'\n---\n", "---\nid: OBJ-2\nformerly: [OBJ-9, OBJ-1]\n---\n"),
        ("---\nid: OBJ-1\nformerly: []\n---\n", "---\nid: OBJ-2\nformerly: [OBJ-1]\n---\n"),
        ("---\nid: OBJ-1\nformerly:\n---\n", "---\nid: OBJ-2\nformerly: [OBJ-1]\n---\n"),
        ("---\nid: OBJ-1\nformerly: [OBJ-2]\n---\n", "---\nid: OBJ-2\nformerly: [OBJ-1]\n---\n"),
        ("## OBJ-1\nLabel: A\n", "## OBJ-2\nFormerly: OBJ-1\nLabel: A\n"),
        ("## `OBJ-1` — A\n\nText.\n", "## `OBJ-2` — A\nFormerly: OBJ-1\n\nText.\n"),
        ("## OBJ-1 — A\nText.\n", "## OBJ-2 — A\nFormerly: OBJ-1\nText.\n"),
        ("## OBJ-1 — A\n| a |\n|---|\n| b |\n", "## OBJ-2 — A\nFormerly: OBJ-1\n\n| a |\n|---|\n| b |\n"),
        ("## OBJ-1 — A", "## OBJ-2 — A\nFormerly: OBJ-1"),
        ("OBJ-1 — A\n---\n\nText.\n", "OBJ-2 — A\n---\nFormerly: OBJ-1\n\nText.\n"),
        ("## OBJ-1 — A\n\n- Formerly: `OBJ-9`.\n", "## OBJ-2 — A\n\n- Formerly: `OBJ-9`, OBJ-1.\n"),
        ("## OBJ-1 — A\nFormerly: OBJ-2\n", "## OBJ-2 — A\nFormerly: OBJ-1\n"),
    ],
)
def test_the_old_id_is_noted(acme, before, after):
    acme.write({"a.md": before})
    rename(acme, "OBJ-1", "OBJ-2")
    assert (acme.folder / "a.md").read_text() == after
    assert next(each for each in acme.model()["records"] if each["id"] == "OBJ-2")["formerly"][-1] == "OBJ-1"


def test_a_file_named_in_lower_case_stays_so_and_its_sections_keep_their_names(acme):
    links = "---\nid: OBJ-7\npart-of: obj-1.md\n---\n[a](obj-1.md#why), [OBJ-1](../other/gone.md)\n"
    acme.add_analysis("other")
    acme.write({"obj-1.md": "---\nid: OBJ-1\n---\n## Why {#why}\n", "a.md": links})
    rename(acme, "OBJ-1", "OBJ-2")
    assert (acme.folder / "a.md").read_text() == links.replace("obj-1", "obj-2")
    assert (acme.folder / "obj-2.md").exists()


def test_a_record_that_is_to_be_reread_stays_so(acme):
    acme.write({"REREAD.yaml": f"RT-RTE-evict: {acme.pin} # soon\n"})
    rename(acme, *ROUTE)
    assert (acme.folder / "REREAD.yaml").read_text() == f"RT-RTE-sweep: {acme.pin} # soon\n"


def test_a_dry_run_prints_the_patch(acme):
    commit(acme.root)
    before, patch = contents(acme.folder), rename(acme, *CLAIM, "--dry-run").out
    assert contents(acme.folder) == before
    assert f"{CLAIM_FILE} → records/acme/claims/EPI-CLM-new.md" in rename(acme, *CLAIM).out
    git(acme.root, "apply", "--reverse", stdin=patch)
    assert contents(acme.folder) == before


@pytest.mark.parametrize(
    ("old", "new", "files", "message"),
    [
        ("RT-RTE-evict", "RT-OBJ-entry", {}, "RT-OBJ-entry is taken, at records/acme/runtime.md:"),
        ("RT-RTE-evict", "RT-RTE-evict", {}, "is taken"),
        ("RT-RTE-evict", "RTE-1", {"a.md": "## RTE-2\nFormerly: RTE-1\n"}, "a former ID of RTE-2"),
        ("RTE-1", "RTE-3", {"a.md": "## RTE-2\nFormerly: RTE-1\n"}, "it is now RTE-2"),
        ("RT-RTE-evict", "RTE-1", {"rte-1.md": "# A report\n"}, "the same URL as"),
        ("RT-RTE-evict", "../x", {}, "is not an ID"),
        ("RT-RTE-evict", "SRC-2", {}, "the ID of a source"),
        ("SRC-1", "SRC-2", {}, "only a record"),
        ("RT-RTE-evcit", "RTE-1", {}, "did you mean RT-RTE-evict?"),
        (*ROUTE, {"a.md": "## RT-RTE-evict\n"}, "is declared at"),
        (*ROUTE, {"a.md": b"\xff"}, "a.md:1"),
        (*ROUTE, {"../../docs/a.md": b"\xff [a](records/acme/rt-rte-evict.md)"}, "docs/a.md:1"),
        (*CLAIM, {"claims/epi-clm-new.md": "# Notes\n"}, "is there already"),
        (*CLAIM, {CLAIM_FILE: "---\nid: EPI-CLM-fresh\nformerly: a poem\n---\n"}, "'formerly'"),
    ],
)
def test_an_error_changes_no_file(acme, old, new, files, message):
    acme.write(files)
    before, (status, _, err) = contents(acme.folder), acme.run("rename", "acme", old, new)
    assert status == 2 and message in err
    assert contents(acme.folder) == before


def test_the_navigation_follows(acme):
    nav = ["index.md", f"records/acme/{CLAIM_FILE}", {"Route": "records/acme/rt-rte-evict.md"}]
    acme.configure(nav=nav)
    before = (acme.root / "mkdocs.yml").read_text()
    rename(acme, *CLAIM)
    rename(acme, *ROUTE)
    assert (acme.root / "mkdocs.yml").read_text() == before.replace(*CLAIM).replace("rt-rte-evict", "rt-rte-sweep")
    acme.build(strict=True)


@pytest.mark.skipif(sys.platform == "win32", reason="a file has no such mode there")
def test_a_file_that_moves_keeps_its_mode(acme):
    (acme.folder / CLAIM_FILE).chmod(0o600)
    assert acme.run("rename", "acme", "EPI-CLM-fresh", "EPI-CLM-new", "--offline").status == 0
    assert (acme.folder / "claims/EPI-CLM-new.md").stat().st_mode & 0o777 == 0o600
