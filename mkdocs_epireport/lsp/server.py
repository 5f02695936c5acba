"""The server on standard input and output: its start, the methods that it offers, and its end."""

import asyncio
import inspect
import logging
import os
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from mkdocs_epireport import __version__
from mkdocs_epireport.lsp import actions, completion, navigation, symbols
from mkdocs_epireport.lsp.capabilities import Capabilities
from mkdocs_epireport.lsp.checker import Checker, overviews
from mkdocs_epireport.lsp.hover import hover
from mkdocs_epireport.lsp.navigation import Named, subject_at
from mkdocs_epireport.lsp.open_site import Buffer
from mkdocs_epireport.lsp.pinned_files import FileBeingFetched
from mkdocs_epireport.lsp.workspace import Page, Workspace
from mkdocs_epireport.model.errors import CannotRun

T = TypeVar("T")

_FOR_A_FILE = 2  # seconds that an answer waits for a fetch
_APPLY_EDIT = "epireport.applyEdit"  # the command that stands for a code action


class Session:
    """The handlers of an initialised server. Each is named for the request or notification that it answers."""

    def __init__(self, server: LanguageServer, workspace: Workspace, editor: Capabilities) -> None:
        self.workspace = workspace
        self.checker = Checker(workspace, self._publish)
        self._server = server
        self._editor = editor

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
        all_kinds = self._editor.all_completion_kinds
        return await self._with_files(
            page, lambda: completion.complete(page, params.position, is_asked_for=is_asked_for, all_kinds=all_kinds)
        )

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        page = self.workspace.page(params.text_document.uri)
        return page and await self._with_files(
            page, lambda: hover(page, page.cursor(params.position), as_markdown=self._editor.markdown_hover)
        )

    async def definition(self, params: types.DefinitionParams) -> list[types.Location] | None:
        page, copies = self.workspace.page(params.text_document.uri), self.workspace.copies
        if page is None:
            return None
        found = await self._with_files(page, lambda: navigation.definition(page, page.cursor(params.position), copies))
        return found or None

    async def references(self, params: types.ReferenceParams) -> list[types.Location] | None:
        page = self.workspace.page(params.text_document.uri)
        if page is None or not isinstance(named := subject_at(page, page.cursor(params.position)), Named):
            return None
        uses = navigation.uses(page.site, named, await overviews(page.site))
        return page.site.locations([named.declared_at, *uses] if params.context.include_declaration else uses)

    def document_symbols(
        self, params: types.DocumentSymbolParams
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        page = self.workspace.page(params.text_document.uri)
        if page is None or not page.is_in_records:
            return None
        tree = symbols.document_symbols(page)
        return tree if self._editor.symbol_trees else list(symbols.flattened(tree, params.text_document.uri))

    async def workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        found = []
        for site in list(self.workspace.sites.values()):
            found += symbols.workspace_symbols(site, await overviews(site), params.query)
        return found

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction] | list[types.Command] | None:
        page = self.workspace.page(params.text_document.uri)
        if page is None or not page.is_checked:
            return None
        at, only = page.cursor(params.range.start, params.range.end), params.context.only or ()
        found = await self._with_files(page, lambda: actions.code_actions(page, at, only, self._editor))
        if found is None or self._editor.action_literals:
            return found
        return [types.Command(action.title, _APPLY_EDIT, arguments=[action.edit]) for action in found]

    def prepare_rename(self, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
        page = self.workspace.page(params.text_document.uri)
        return page and actions.prepare_rename(page, page.cursor(params.position))

    def rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        page = self.workspace.page(params.text_document.uri)
        if page is None:
            return None
        try:
            plan = actions.rename_at(page, page.cursor(params.position), params.new_name)
            return actions.workspace_edit(page.site, plan, self._editor) if plan else None
        except CannotRun as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from error

    def _publish(self, params: types.PublishDiagnosticsParams) -> None:
        if not self._editor.diagnostic_versions:
            params.version = None
        self._server.text_document_publish_diagnostics(params)

    async def _with_files(self, page: Page, answer: Callable[[], T]) -> T | None:
        """Call `answer`, and again after a fetch if it needs one. Return None if that takes too long."""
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


_METHODS: dict[str, tuple[Callable[[Session, Any], Any], Any]] = {
    types.TEXT_DOCUMENT_DID_OPEN: (Session.did_open, None),
    types.TEXT_DOCUMENT_DID_CHANGE: (Session.did_change, None),
    types.TEXT_DOCUMENT_DID_CLOSE: (Session.did_close, None),
    types.TEXT_DOCUMENT_DID_SAVE: (Session.did_change_on_disk, None),
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: (Session.did_change_on_disk, None),
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: (Session.did_change_folders, None),
    types.TEXT_DOCUMENT_COMPLETION: (Session.completion, types.CompletionOptions(completion.TRIGGERS)),
    types.TEXT_DOCUMENT_HOVER: (Session.hover, None),
    types.TEXT_DOCUMENT_DEFINITION: (Session.definition, None),
    types.TEXT_DOCUMENT_REFERENCES: (Session.references, None),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (Session.document_symbols, None),
    types.WORKSPACE_SYMBOL: (Session.workspace_symbols, None),
    types.TEXT_DOCUMENT_PREPARE_RENAME: (Session.prepare_rename, None),
    types.TEXT_DOCUMENT_RENAME: (Session.rename, None),
}


def serve(config_file: Path | None, offline: bool) -> int:
    """Run the server, and return its exit status: 0 if the editor asked it to shut down, and otherwise 1."""
    logging.basicConfig(level=logging.ERROR)
    server = _Server(config_file, offline)

    def end_by_signal(number: int, _frame: object) -> None:
        # An exception would not end the server, which waits for the thread that reads its input.
        server.remove_copies()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for each in signal.Signals:
        if each.name in ("SIGTERM", "SIGINT", "SIGHUP"):  # Windows lacks the last
            signal.signal(each, end_by_signal)
    try:
        server.start_io(*_take_standard_streams())
    finally:
        server.remove_copies()
    return 0 if server.is_shut_down else 1


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """Pass on a change as it came. pygls also ends a line at a form feed or U+2028, and alters ranges."""
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)


class _Server(LanguageServer):
    def __init__(self, config_file: Path | None, offline: bool) -> None:
        super().__init__("epireport", __version__, protocol_cls=_Protocol)
        self.session: Session | None = None
        self.is_shut_down = False

        @self.feature(types.INITIALIZE)
        def initialize(params: types.InitializeParams) -> None:
            encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
            workspace = Workspace(config_file, offline=offline, encoding=encoding)
            for uri in filter(None, [*self.workspace.folders, self.workspace.root_uri]):
                workspace.add_folder(uri)
            editor = Capabilities.of(params.capabilities)
            self.session = Session(self, workspace, editor)
            self._offer_code_actions(editor)

        @self.feature(types.SHUTDOWN)
        def shut_down(_params: None) -> None:
            self.is_shut_down = True
            if self.session:
                self.session.checker.stop()

        for name, (method, options) in _METHODS.items():
            self.feature(name, options)(self._handler(method))

    def remove_copies(self) -> None:
        if self.session:
            self.session.workspace.copies.remove()

    def _offer_code_actions(self, editor: Capabilities) -> None:
        """Offer code actions with their edits, or else as commands if the editor applies an edit when asked to."""
        if not (editor.action_literals or editor.applies_edits):
            return
        options = types.CodeActionOptions(actions.KINDS) if editor.action_literals else None
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(self._handler(Session.code_actions))
        if not editor.action_literals:

            @self.command(_APPLY_EDIT)
            async def apply_edit(edit: types.WorkspaceEdit) -> None:
                await self.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))

    def _handler(self, method: Callable[[Session, Any], Any]) -> Callable[[Any], Any]:
        def handle(params: Any) -> Any:
            return self.session and method(self.session, params)

        async def handle_later(params: Any) -> Any:
            return self.session and await method(self.session, params)

        return handle_later if inspect.iscoroutinefunction(method) else handle


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Reserve standard input and output for the protocol, so that no child process or print disturbs it."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams
