"""Each request and notification of an editor, handed to the module that answers it."""

import asyncio
import contextlib
from collections.abc import Callable
from operator import attrgetter
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from mkdocs_epireport.lsp import actions, completion, navigation, renaming, symbols
from mkdocs_epireport.lsp.checker import Checker, overviews
from mkdocs_epireport.lsp.edits import workspace_edit
from mkdocs_epireport.lsp.hover import hover
from mkdocs_epireport.lsp.open_site import Buffer
from mkdocs_epireport.lsp.pinned_files import FileBeingFetched
from mkdocs_epireport.lsp.subjects import Named, subject_at
from mkdocs_epireport.lsp.workspace import Page, Workspace
from mkdocs_epireport.model.errors import CannotRun

T = TypeVar("T")

_FOR_A_FILE = 2  # seconds that an answer waits for a fetch


class Session:
    """From `initialize` on. Each method is named for what the editor sends."""

    def __init__(self, server: LanguageServer, workspace: Workspace) -> None:
        self.workspace = workspace
        self.checker = Checker(workspace, server.text_document_publish_diagnostics)
        self._capabilities = server.client_capabilities

    def did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self.workspace.open(Buffer(document.uri, document.text, document.version))
        self.checker.wake()

    def did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self.workspace.change(params.text_document.uri, params.text_document.version, params.content_changes)
        self.checker.wake()

    def did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.workspace.close(params.text_document.uri)
        self.checker.wake()

    def did_change_on_disk(self, _params: object) -> None:
        self.workspace.look_at_disk_again()
        self.checker.wake()

    def did_change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.added:
            self.workspace.add_folder(folder.uri)
        self.checker.wake()

    async def completion(self, params: types.CompletionParams) -> types.CompletionList | None:
        page = self.workspace.page(params.text_document.uri, refresh=False)
        if page is None or not page.is_checked:
            return None
        trigger = params.context and params.context.trigger_kind
        is_asked_for = trigger != types.CompletionTriggerKind.TriggerCharacter
        return await self._with_files(
            page, lambda: completion.complete(page, params.position, is_asked_for=is_asked_for)
        )

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        page = self.workspace.page(params.text_document.uri)
        return page and await self._with_files(page, lambda: hover(page, page.cursor(params.position)))

    async def definition(self, params: types.DefinitionParams) -> list[types.Location] | None:
        page, copies = self.workspace.page(params.text_document.uri), self.workspace.copies
        if page is None:
            return None
        return (
            await self._with_files(page, lambda: navigation.definition(page, page.cursor(params.position), copies))
            or None
        )

    async def references(self, params: types.ReferenceParams) -> list[types.Location] | None:
        page = self.workspace.page(params.text_document.uri)
        if page is None or not isinstance(named := subject_at(page, page.cursor(params.position)), Named):
            return None
        uses = navigation.uses(page.site, named, await overviews(page.site))
        return page.site.locations([*[named.declared_at] * params.context.include_declaration, *uses])

    def document_symbols(
        self, params: types.DocumentSymbolParams
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        page = self.workspace.page(params.text_document.uri)
        if page is None or not page.is_in_records:
            return None
        tree = symbols.document_symbols(page)
        takes_tree = self._can("text_document.document_symbol.hierarchical_document_symbol_support")
        return tree if takes_tree else list(symbols.flattened(tree, params.text_document.uri))

    async def workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        found = []
        for site in list(self.workspace.sites.values()):
            found += symbols.workspace_symbols(site, await overviews(site), params.query)
        return found

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction] | None:
        page = self.workspace.page(params.text_document.uri)
        if page is None or not page.is_checked:
            return None
        at, only = page.cursor(params.range.start, params.range.end), params.context.only or ()
        return await self._with_files(
            page, lambda: actions.code_actions(page, at, only, has_versions=self._has_versions)
        )

    def prepare_rename(self, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
        page = self.workspace.page(params.text_document.uri)
        return page and renaming.prepare(page, page.cursor(params.position))

    def rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        page = self.workspace.page(params.text_document.uri)
        try:
            plan = page and renaming.plan(page, page.cursor(params.position), params.new_name)
            return workspace_edit(page.site, plan, has_versions=self._has_versions) if page and plan else None
        except CannotRun as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from error

    @property
    def _has_versions(self) -> bool:
        return self._can("workspace.workspace_edit.document_changes")

    def _can(self, capability: str) -> bool:
        with contextlib.suppress(AttributeError):
            return bool(attrgetter(capability)(self._capabilities))
        return False

    async def _with_files(self, page: Page, answer: Callable[[], T]) -> T | None:
        """None if a file of a source is not fetched in time."""
        try:
            return answer()
        except FileBeingFetched:
            changes, fetches = page.site.texts_put, self.checker.fetches.start(page.site)
        if fetches:
            await asyncio.wait(fetches, timeout=_FOR_A_FILE)
        try:
            return answer() if changes == page.site.texts_put else None
        except FileBeingFetched:
            return None
