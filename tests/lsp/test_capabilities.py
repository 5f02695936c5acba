"""Replies to an editor that supports little or nothing, and the end of the server by a signal."""

import signal
from pathlib import Path

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.lsp.editor import started, until


@pytest.mark.asyncio
async def test_an_editor_that_declares_nothing_gets_the_plainest_replies(acme):
    async with started(acme.root, base=acme.folder, capabilities=types.ClientCapabilities()) as editor:
        client, offered = editor.client, editor.offered
        assert (offered.position_encoding, offered.rename_provider) == ("utf-16", True)
        assert not offered.code_action_provider

        for marked, words in {"RT-OBJ-en‸try": "Cache entry", "src/sto‸re.py": "def put"}.items():
            found = await client.text_document_hover_async(types.HoverParams(**editor.at("runtime.md", marked)))
            assert (found.contents.kind, words in found.contents.value) == ("plaintext", True)
            assert not set("*`\\") & set(found.contents.value)

        document = editor.put("runtime.md")["text_document"]
        symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
        assert {type(each) for each in symbols} == {types.SymbolInformation}
        assert max(each.kind for each in symbols) <= types.SymbolKind.Array

        choices = await editor.choices(editor.append("runtime.md", "SRC-1 `sr‸"))
        assert choices["src/"].kind == types.CompletionItemKind.File

        edit = await editor.rename(editor.at("runtime.md", "RT-OBJ-en‸try"), "RT-OBJ-item")
        assert (bool(edit.changes), edit.document_changes) == (True, None)

        editor.put("RT-OBJ-own.md", "---\nid: RT-OBJ-own\nlabel: Own\n---\n")
        with pytest.raises(JsonRpcException, match="cannot rename a file"):
            await editor.rename(editor.at("RT-OBJ-own.md", "RT-OBJ-o‸wn"), "RT-OBJ-other")


@pytest.mark.asyncio
async def test_code_actions_are_commands_for_an_editor_that_only_applies_edits(acme):
    capabilities = types.ClientCapabilities(workspace=types.WorkspaceClientCapabilities(apply_edit=True))
    async with started(acme.root, base=acme.folder, capabilities=capabilities) as editor:

        @editor.client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply(params):
            editor.apply(params.edit)
            return types.ApplyWorkspaceEditResult(applied=True)

        assert editor.offered.code_action_provider is True
        assert await editor.actions(editor.append("runtime.md", "RT-RTE-lo‸st")) == {}  # it would create a file
        [command] = (await editor.actions(editor.at("runtime.md", "src/sto‸re.py"))).values()
        assert command.command in editor.offered.execute_command_provider.commands
        before = editor.text("runtime.md").count("def put")
        await editor.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )
        assert editor.text("runtime.md").count("def put") == before + 1


@pytest.mark.asyncio
async def test_a_terminated_server_removes_its_copies(acme):
    others = set(psutil.Process().children())
    async with started(acme.root, base=acme.folder) as editor:
        [server] = set(psutil.Process().children()) - others
        cursor = editor.at("runtime.md", "src/sto‸re.py")
        [location] = await editor.client.text_document_definition_async(types.DefinitionParams(**cursor))
        copy = Path(to_fs_path(location.uri))
        assert copy.exists()
        server.send_signal(signal.SIGTERM)
        await until(lambda: editor.client.stopped)
    assert not copy.parents[2].exists()
