"""The server on standard input and output: its start, the methods that it offers, and its end."""

import inspect
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from mkdocs_epireport import __version__
from mkdocs_epireport.lsp import actions, completion
from mkdocs_epireport.lsp.session import Session
from mkdocs_epireport.lsp.workspace import Workspace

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
    types.TEXT_DOCUMENT_CODE_ACTION: (Session.code_actions, types.CodeActionOptions(actions.KINDS)),
}


def serve(config_file: Path | None, offline: bool) -> int:
    """The exit status: as the protocol has it, 1 unless the editor has asked for the end."""
    logging.basicConfig(level=logging.ERROR)
    server = _Server(config_file, offline)
    try:
        server.start_io(*_take_standard_streams())
    finally:
        if server.session:
            server.session.workspace.copies.remove()
    return 0 if server.is_shut_down else 1


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """In place of pygls' own, which also ends a line at a form feed or U+2028, and then alters the ranges."""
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
            self.session = Session(self, workspace)

        @self.feature(types.SHUTDOWN)
        def shut_down(_params: None) -> None:
            self.is_shut_down = True
            if self.session:
                self.session.checker.stop()

        for name, (method, options) in _METHODS.items():
            self.feature(name, options)(self._handler(method))

    def _handler(self, method: Callable[[Session, Any], Any]) -> Callable[[Any], Any]:
        def handle(params: Any) -> Any:
            return self.session and method(self.session, params)

        async def handle_later(params: Any) -> Any:
            return self.session and await method(self.session, params)

        return handle_later if inspect.iscoroutinefunction(method) else handle


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """For the protocol alone: no child process reads from the editor, and no stray output reaches it."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams
