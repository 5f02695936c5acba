"""The features of the protocol that the editor has declared. A reply may use no others."""

import contextlib
from collections.abc import Collection
from operator import attrgetter
from typing import Any, NamedTuple, Self

from lsprotocol import types


class Capabilities(NamedTuple):
    """The capabilities of the editor that a reply depends on."""

    markdown_hover: bool
    diagnostic_versions: bool
    all_completion_kinds: bool  # an editor that lists its kinds also promises to cope with any other
    symbol_trees: bool
    action_literals: bool  # without them, a code action is a command
    applies_edits: bool  # when the server asks it to
    edit_versions: bool
    file_operations: Collection[str]  # of "create", "rename" and "delete"

    @classmethod
    def of(cls, client: types.ClientCapabilities) -> Self:
        def declared(path: str) -> Any:
            with contextlib.suppress(AttributeError):
                return attrgetter(path)(client)
            return None

        def has(path: str) -> bool:
            return bool(declared(path))

        formats = declared("text_document.hover.content_format") or [None]  # the preferred one first
        return cls(
            markdown_hover=formats[0] == types.MarkupKind.Markdown,
            diagnostic_versions=has("text_document.publish_diagnostics.version_support"),
            all_completion_kinds=has("text_document.completion.completion_item_kind.value_set"),
            symbol_trees=has("text_document.document_symbol.hierarchical_document_symbol_support"),
            action_literals=has("text_document.code_action.code_action_literal_support"),
            applies_edits=has("workspace.apply_edit"),
            edit_versions=has("workspace.workspace_edit.document_changes"),
            file_operations=declared("workspace.workspace_edit.resource_operations") or (),
        )
