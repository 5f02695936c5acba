"""An editor, as a server sees one. In a text, `‸` is the cursor."""

import asyncio
import contextlib
import os
import re
import sys
from bisect import bisect_left
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities

CURSOR = "‸"
WIDE = "Größe 日本 😀𝒳"  # each encoding gives it another length
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
PATIENCE = 60


@contextlib.asynccontextmanager
async def started(folder, *arguments, base=None, capabilities=None, cwd=None):
    """With `folder` open. Names of files start at `base`."""
    command = [sys.executable, "-m", "mkdocs_epireport", "lsp", *arguments]
    with contextlib.chdir(cwd or Path.cwd()):
        client = await ClientServerConfig(server_command=command, server_env=dict(os.environ)).start()
    try:
        capabilities = capabilities or client_capabilities("visual-studio-code")
        result = await client.initialize_session(
            types.InitializeParams(capabilities, root_uri=folder and folder.as_uri())
        )
        yield Editor(client, base or folder, result.capabilities)
    finally:
        if not client.stopped:
            await asyncio.wait_for(client.shutdown_session(), PATIENCE)
        await client.stop()


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.005)


class Editor:
    def __init__(self, client, base, offered):
        self.client, self.base, self.texts, self.versions = client, base, {}, {}
        self.offered = offered
        self.codec, self.unit = CODECS[offered.position_encoding]

    def uri(self, name):
        return Path(os.path.normpath(self.base / name)).as_uri()

    def name(self, uri):
        return Path(os.path.relpath(to_fs_path(uri), self.base)).as_posix()

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.base / name).read_bytes().decode("utf-8-sig")

    def position(self, before):
        lines = re.split(r"\r\n?|\n", before)
        return types.Position(len(lines) - 1, len(lines[-1].encode(self.codec)) // self.unit)

    def offset(self, text, position):
        lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)
        before = lines[position.line].encode(self.codec)[: position.character * self.unit].decode(self.codec)
        return len("".join(lines[: position.line]) + before)

    def within(self, name, at):
        text = self.text(name)
        return text[self.offset(text, at.start) : self.offset(text, at.end)]

    def put(self, name, marked=None):
        """Opens the file, or sends what differs. Returns the document and the position of the cursor."""
        marked = self.text(name) if marked is None else marked
        text, old = marked.replace(CURSOR, ""), self.texts.get(name)
        if text != old:
            self.texts[name], self.versions[name] = text, self.versions.get(name, 0) + 1
        if old is None:
            item = types.TextDocumentItem(self.uri(name), "markdown", self.versions[name], text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        elif text != old:
            length = bisect_left(range(len(old)), True, key=lambda index: not text.startswith(old[: index + 1]))
            same = old[:length].removesuffix("\r")
            at = types.Range(self.position(same), self.position(old))
            document = types.VersionedTextDocumentIdentifier(uri=self.uri(name), version=self.versions[name])
            change = types.TextDocumentContentChangePartial(range=at, text=text[len(same) :])
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        document = types.TextDocumentIdentifier(self.uri(name))
        return {"text_document": document, "position": self.position(marked.partition(CURSOR)[0])}

    def edit(self, name, old, new):
        assert old in self.text(name)
        return self.put(name, self.text(name).replace(old, new, 1))

    def at(self, name, marked):
        return self.edit(name, marked.replace(CURSOR, ""), marked)

    def append(self, name, text):
        return self.put(name, f"{self.text(name)}\n{text}")

    def save(self, name):
        (self.base / name).parent.mkdir(parents=True, exist_ok=True)
        (self.base / name).write_bytes(self.texts[name].encode())
        self.client.text_document_did_save(
            types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(self.uri(name)))
        )

    def close(self, name):
        del self.texts[name]
        document = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    async def shows(self, name, *codes):
        """Waits for just these findings, and returns them."""

        def shown():
            found = self.client.diagnostics.get(self.uri(name))
            return None if found is None else sorted(each.code or "" for each in found)

        with contextlib.suppress(TimeoutError):
            await until(lambda: shown() == sorted(codes))
        assert shown() == sorted(codes), self.client.diagnostics
        return self.client.diagnostics[self.uri(name)]

    async def choices(self, cursor, trigger=None):
        context = trigger and types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, trigger)
        found = await self.client.text_document_completion_async(types.CompletionParams(**cursor, context=context))
        return {item.label: item for item in found.items} if found else {}

    async def hover(self, cursor):
        found = await self.client.text_document_hover_async(types.HoverParams(**cursor))
        return found and found.contents.value

    async def definition(self, cursor):
        return self.places(await self.client.text_document_definition_async(types.DefinitionParams(**cursor)))

    async def references(self, cursor, declaration=False):
        params = types.ReferenceParams(types.ReferenceContext(declaration), **cursor)
        return self.places(await self.client.text_document_references_async(params))

    async def symbols(self, query):
        found = await self.client.workspace_symbol_async(types.WorkspaceSymbolParams(query))
        return [(symbol.container_name, symbol.name) for symbol in found]

    async def actions(self, cursor, only=None):
        at, context = types.Range(cursor["position"], cursor["position"]), types.CodeActionContext([], only)
        found = await self.client.text_document_code_action_async(
            types.CodeActionParams(cursor["text_document"], at, context)
        )
        return {action.title: action for action in found or ()}

    async def rename(self, cursor, new):
        return await self.client.text_document_rename_async(types.RenameParams(**cursor, new_name=new))

    def places(self, locations):
        return [(name := self.name(each.uri), self.within(name, each.range)) for each in locations or ()]

    def edited(self, name, edits):
        text = old = self.text(name)
        for edit in sorted(edits, key=lambda edit: edit.range.start)[::-1]:
            text = text[: self.offset(old, edit.range.start)] + edit.new_text + text[self.offset(old, edit.range.end) :]
        return text

    def apply(self, edit):
        """And saves."""
        for uri, edits in (edit.changes or {}).items():
            self._apply(self.name(uri), edits)
        for change in edit.document_changes or ():
            if isinstance(change, types.CreateFile):
                self.put(self.name(change.uri), "")
            elif isinstance(change, types.DeleteFile):
                Path(to_fs_path(change.uri)).unlink()
            elif isinstance(change, types.RenameFile):
                self.close(self.name(change.old_uri))
                Path(to_fs_path(change.old_uri)).rename(to_fs_path(change.new_uri))
            else:
                name = self.name(change.text_document.uri)
                assert change.text_document.version in (None, self.versions.get(name))
                self._apply(name, change.edits)

    def _apply(self, name, edits):
        self.put(name, self.edited(name, edits))
        self.save(name)
