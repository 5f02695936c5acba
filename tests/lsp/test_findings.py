import pytest
from lsprotocol import types

from tests.lsp.editor import CODECS, WIDE, started, until
from tests.support import CLAIM, CLAIM_FILE, IDENTITY, RUNTIME, write

pytestmark = pytest.mark.asyncio(loop_scope="module")

HOME = "../../docs/index.md"


@pytest.mark.parametrize("encoding", CODECS)
async def test_a_finding_has_its_exact_range_in_unsaved_text(acme, encoding):
    capabilities = types.ClientCapabilities(general=types.GeneralClientCapabilities(position_encodings=[encoding]))
    async with started(acme.root, base=acme.folder, capabilities=capabilities) as editor:
        assert (editor.codec, editor.unit) == CODECS[encoding]
        editor.put(
            "runtime.md", f"{RUNTIME}\nNo line ends\u2028here\x0c.\n\n{WIDE} RT-RTE-evict.\n".replace("\n", "\r\n")
        )
        await editor.shows("runtime.md")
        editor.edit("runtime.md", "evict.\r", "evcit.\r")
        [found] = await editor.shows("runtime.md", "unknown-mention")
        assert editor.within("runtime.md", found.range) == "RT-RTE-evcit"
        assert "RT-RTE-evict" in found.message
        assert (found.severity, found.source) == (types.DiagnosticSeverity.Warning, "epireport")


async def test_an_edit_breaks_and_mends_other_files(acme, editor):
    acme.add_analysis("other")
    write(acme.root, {"records/other/links.md": f"\ufeff{WIDE} [it](../acme/runtime.md#records)\n"})
    write(acme.root, {"docs/index.md": "[it](../records/acme/runtime.md#records)\n"})
    editor.edit("runtime.md", "## Records\n\n#### RT-RTE-evict", "## Else\n\n#### RT-RTE-sweep")
    await editor.shows("epistemic.md", "unknown-id", "unknown-id")
    [found] = await editor.shows("../other/links.md", "broken-link")
    assert editor.within("../other/links.md", found.range) == "[it](../acme/runtime.md#records)"
    await editor.shows(HOME, "broken-link")
    editor.close("runtime.md")
    for name in ("epistemic.md", "../other/links.md", HOME):
        await editor.shows(name)


async def test_a_file_that_was_never_saved_counts(editor):
    editor.append("runtime.md", "CLM-new")
    await editor.shows("runtime.md", "unknown-mention")
    editor.put("more/CLM-new.md", CLAIM.replace("EPI-CLM-fresh", "CLM-new").replace("stale entry", "old entry"))
    await editor.shows("runtime.md")
    await until(lambda: editor.uri("more/CLM-new.md") in editor.client.diagnostics)
    assert "quote-not-found" in [each.code for each in editor.client.diagnostics[editor.uri("more/CLM-new.md")]]
    editor.close("more/CLM-new.md")
    await editor.shows("more/CLM-new.md")
    await editor.shows("runtime.md", "unknown-mention")


async def test_a_change_on_disk_is_seen_without_a_word_from_the_editor(acme, editor):
    editor.put("epistemic.md")
    await editor.shows("epistemic.md")
    acme.write({CLAIM_FILE: None})
    await editor.shows("epistemic.md", "unknown-id", "unknown-id")


async def test_it_answers_through_broken_yaml_and_a_half_typed_table(editor):
    editor.edit(CLAIM_FILE, "label: Never stale", "label: Returns: nothing")
    [found] = await editor.shows(CLAIM_FILE, "bad-front-matter")
    assert found.range.start.line == 2
    cursor = editor.edit("epistemic.md", "a timer |\n", "a timer |\n| RT-RTE-evict | retention | implemented | RT‸\n")
    await editor.shows("epistemic.md", "bad-table")
    assert list(await editor.choices(cursor)) == ["RT-OBJ-entry"]
    assert "Cache entry" in await editor.hover(editor.at("epistemic.md", "RT-OBJ-en‸try"))


async def test_a_changed_configuration_takes_effect_and_a_broken_one_is_reported(acme, editor):
    cursor = editor.append("runtime.md", "RT-RTE-lost and RT-RTE-ev‸ict")
    await editor.shows("runtime.md", "unknown-mention")
    acme.configure({"levels": {"unknown-mention": "ignore"}})
    await editor.shows("runtime.md")
    write(acme.root, {"mkdocs.yml": "site_name: A\nplugins: epireport: [\n"})
    [found] = await editor.shows("../../mkdocs.yml", "")
    assert found.range.start.line == 1
    assert "Eviction by age" in await editor.hover(cursor)
    acme.configure({"levels": {}})
    await editor.shows("../../mkdocs.yml")
    await editor.shows("runtime.md", "unknown-mention")


@pytest.mark.parametrize("page", ["docs/design.md", "NOTES.md"])
async def test_a_page_of_check_pages_is_ours(acme, page):
    link = f"[it]({IDENTITY}/blob/{acme.pin}/src/store.py#L2-L3)"
    write(acme.root, {page: f"{WIDE} {link}\n"})
    acme.configure({"check_pages": [page]})
    async with started(acme.root) as editor:
        cursor = editor.at(page, "src/sto‸re.py")
        await editor.shows(page)
        assert "def put" in await editor.hover(cursor)
        [action] = (await editor.actions(cursor)).values()
        editor.apply(action.edit)
        assert acme.run("check", "--format", "json").json["summary"]["quotations_verified"] == 3
        editor.edit(page, "def put", "def get")
        await editor.shows(page, "quote-not-found")


async def test_it_says_nothing_about_markdown_that_is_not_ours(acme, tmp_path):
    faulty = "---\nid: RT-RTE-x\na: [\n---\n[a](lost.md) RT-RTE-ev‸ict"
    write(tmp_path, {"blog/mkdocs.yml": "plugins: [", "music/records/list.md": "", "blog/docs/a.md": ""})
    async with started(tmp_path) as editor:
        for name in ("site/README.md", "site/docs/index.md", "blog/docs/a.md", "music/records/list.md", "a.md"):
            cursor = editor.put(name, faulty)
            answers = editor.choices(cursor), editor.hover(cursor), editor.definition(cursor), editor.actions(cursor)
            assert not any([await answer for answer in answers])
        old_side = types.TextDocumentItem(f"git:{acme.folder}/runtime.md", "markdown", 1, faulty)
        editor.client.text_document_did_open(types.DidOpenTextDocumentParams(old_side))
        editor.append("site/docs/index.md", "\n[a](../records/acme/lost.md)")
        await editor.shows("site/docs/index.md", "broken-link")
        assert list(editor.client.diagnostics) == [editor.uri("site/docs/index.md")]
    assert not list(tmp_path.glob("[bm]*/.cache"))
