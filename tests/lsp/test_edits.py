"""Rename and code actions give the files that the commands give."""

import hashlib

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import WIDE, started
from tests.support import CLAIM_FILE, EVICT, Acme, commit, contents, write

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("edits")]


def as_users_save(acme):
    """With links from elsewhere, CRLF, wide characters and a manifest."""
    acme.append("epistemic.md", f"{WIDE} RT-RTE-evict, {WIDE} [EPI-CLM-fresh](claims/EPI-CLM-fresh.md)\n")
    text = (acme.folder / "epistemic.md").read_bytes().replace(b"\n", b"\r\n")
    manifest = f"members:\n  epistemic.md:\n    sha256: {hashlib.sha256(text).hexdigest()}\n"
    acme.write({"epistemic.md": text, "ARTIFACT.yaml": manifest})
    links = "[a](../records/acme/runtime.md#rt-rte-evict) [b](../records/acme/claims/EPI-CLM-fresh.md)\n"
    write(acme.root, {"docs/index.md": links})


def pages(acme):
    return contents(acme.folder) | contents(acme.root / "docs")


@pytest.fixture
def twin(acme, tmp_path):
    """A second site with the same records, for a command to work on."""
    other = Acme(tmp_path / "twin")
    other.write({"index.md": (acme.folder / "index.md").read_text()})
    other.configure(acme.options)
    return other


@pytest.mark.parametrize(
    ("name", "marked", "old", "new"),
    [
        ("epistemic.md", f"{WIDE} RT-RTE-e‸vict", "RT-RTE-evict", "RT-RTE-sweep"),
        (CLAIM_FILE, "id: EPI‸-CLM-fresh", "EPI-CLM-fresh", "CLM-new"),
    ],
)
async def test_rename_is_that_of_the_command(acme, twin, editor, name, marked, old, new):
    as_users_save(acme), as_users_save(twin)
    cursor = editor.at(name, marked)
    prepared = await editor.client.text_document_prepare_rename_async(types.PrepareRenameParams(**cursor))
    assert editor.within(name, prepared.range) == prepared.placeholder == old
    editor.apply(await editor.rename(cursor, new))
    assert twin.run("rename", "acme", old, new).status == 0
    assert pages(acme) == pages(twin)
    assert acme.codes() == []


async def test_rename_covers_unsaved_text_and_writes_nothing(acme, editor):
    before = pages(acme)
    editor.put("new.md", "# New\n\nSee RT-OBJ-entry.\n")
    edit = await editor.rename(editor.at("runtime.md", "RT-OBJ-en‸try"), "OBJ-item")
    assert pages(acme) == before
    editor.apply(edit)
    assert "See OBJ-item." in editor.text("new.md")


async def test_rename_refuses_with_the_reason(reader):
    with pytest.raises(JsonRpcException, match="RT-RTE-evict is taken"):
        await reader.rename(reader.at("runtime.md", "RT-OBJ-en‸try"), "RT-RTE-evict")
    assert await reader.rename(reader.at("runtime.md", "A val‸ue"), "OBJ-x") is None
    source = types.PrepareRenameParams(**reader.at("runtime.md", "SRC‸-1"))
    assert await reader.client.text_document_prepare_rename_async(source) is None


async def test_fixes_are_those_of_check(acme, twin, editor):
    for site in (acme, twin):
        site.edit("epistemic.md", "The cache alone.", f"{WIDE} SRC-1 `src/Store.py`, `src\\evict.py`.")
        as_users_save(site)
    cursor = editor.at("epistemic.md", "src/St‸ore.py")
    [fix] = (await editor.actions(cursor)).values()
    assert (fix.kind, fix.diagnostics[0].code) == ("quickfix", "missing-path")
    editor.apply(fix.edit)
    await editor.shows("epistemic.md", "missing-path")
    [rest] = (await editor.actions(cursor, only=["source"])).values()
    editor.apply(rest.edit)
    assert twin.run("check", "--fix").status == 0
    assert pages(acme) == pages(twin)


async def test_an_undeclared_record_is_created_as_new_does(acme, twin, editor):
    cursor = editor.append("runtime.md", f"{WIDE} RT-CMP-ti‸mer")
    await editor.shows("runtime.md", "unknown-mention")
    editor.apply((await editor.actions(cursor))["Create this record: RT-CMP-timer"].edit)
    await editor.shows("runtime.md")
    twin.run("new", "acme", "RT-CMP-timer")
    assert contents(acme.folder / "components") == contents(twin.folder / "components") != {}


async def test_creating_a_record_never_replaces_a_file(acme, editor):
    acme.write({"components/RT-CMP-timer.md": "My notes.\n"})
    assert await editor.actions(editor.append("runtime.md", "RT-CMP-ti‸mer")) == {}


@pytest.mark.parametrize(
    ("name", "old", "new", "following"),
    [
        ("runtime.md", "store.py:2-3`.\n", f"store.py:2‸-3` {WIDE}.", ""),
        (
            "runtime.md",
            "timer. SRC-1 `src/evict.py`.",
            "timer. SRC-1 `src/store.py::p‸ut`\nand so on.",
            "\n- implementation",
        ),
        ("runtime.md", "nothing.\n", "SRC-1 `src/store.py:2‸-3`\n\n  ```\n  a\n\n  b\n  ```\n", "\n> if entry"),
        ("runtime.md", "## Records\n", "SRC-1 `src/store.py:2‸-3`\n## Records\n", "\n## Records"),
        ("epistemic.md", "`src/evict.py`", "`src/store.py:2‸-3`", "\n## System-claim"),
        (CLAIM_FILE, "status:", "anchors: ['src/store.py:2‸-3']\nstatus:", ""),
    ],
)
async def test_cited_lines_are_quoted_below_their_block(acme, reader, name, old, new, following):
    [(title, action)] = (await reader.actions(reader.edit(name, old, new))).items()
    assert title.startswith("Quote these lines")
    [change] = action.edit.document_changes
    acme.write({name: (text := reader.edited(name, change.edits))})
    rest = text.partition("> --- `src/store.py")[2].partition("`\n")[2]
    assert rest.startswith(following) if following else rest == ""
    assert acme.codes() == []
    assert [quotation["status"] for quotation in acme.model()["quotations"]] == ["verified"] * 3


async def test_a_whole_file_and_blank_lines_are_not_quoted(reader):
    assert await reader.actions(reader.at("runtime.md", "`src/ev‸ict.py`")) == {}
    assert await reader.actions(reader.append("runtime.md", "SRC-1 `src/evict.py:2‸-3`")) == {}


async def test_an_editor_with_no_capabilities_gets_the_plain_forms(acme):
    async with started(acme.root, base=acme.folder, capabilities=types.ClientCapabilities()) as editor:
        cursor = editor.at("runtime.md", "RT-OBJ-en‸try")
        assert sorted(map(editor.name, (await editor.rename(cursor, "OBJ-item")).changes)) == [
            "epistemic.md",
            "runtime.md",
        ]
        outline = await editor.client.text_document_document_symbol_async(
            types.DocumentSymbolParams(cursor["text_document"])
        )
        assert (outline[-1].container_name, outline[-1].name) == ("Records", "RT-OBJ-entry")


async def test_accepting_a_record_is_that_of_the_command(acme, twin, editor):
    commit(acme.source, {"src/evict.py": EVICT.replace("expired(now)", "is_old()")})
    for site in (acme, twin):
        site.run("repin", "acme")
        site.run("reread", "acme", "EPI-CLM-fresh", "epistemic.md", "--accept")
    actions = await editor.actions(editor.at("runtime.md", "> if entry.exp‸ired"))
    editor.apply(actions["Accept as reread: RT-RTE-evict"].edit)
    assert twin.run("reread", "acme", "RT-RTE-evict", "--accept").status == 0
    assert pages(acme) == pages(twin) and acme.codes() == []
