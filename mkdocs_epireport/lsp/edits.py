"""The plan of an editing command, as an edit that the editor makes."""

from collections import defaultdict

from lsprotocol import types

from mkdocs_epireport.editing.digests import with_digests
from mkdocs_epireport.editing.plan import Plan
from mkdocs_epireport.lsp.open_site import OpenSite, uri_of
from mkdocs_epireport.model.spans import Edit

_START = types.Range(types.Position(0, 0), types.Position(0, 0))


def workspace_edit(site: OpenSite, plan: Plan, *, has_versions: bool) -> types.WorkspaceEdit:
    """If it `has_versions`, the editor refuses it for a text that has changed since. Raises CannotRun."""
    by_file: dict[str, list[Edit]] = defaultdict(list)
    for edit in sorted(dict.fromkeys(with_digests(site.project.layout, plan).edits), key=lambda edit: edit.at):
        by_file[edit.at.file].append(edit)
    changes = {path: _text_edits(site, path, edits) for path, edits in by_file.items()}
    if not (has_versions or plan.moves or plan.new_files or plan.deleted):
        return types.WorkspaceEdit(changes={site.uri(path): edits for path, edits in changes.items()})
    changes |= {path: [types.TextEdit(_START, text)] for path, text in plan.new_files.items()}
    return types.WorkspaceEdit(
        document_changes=[
            *(types.CreateFile(site.uri(path)) for path in plan.new_files),
            *(types.TextDocumentEdit(_identifier(site, path), edits) for path, edits in changes.items()),
            *(types.RenameFile(site.uri(old), uri_of(site.root / new)) for old, new in plan.moves.items()),
            *(types.DeleteFile(site.uri(path)) for path in plan.deleted),
        ]
    )


def _text_edits(site: OpenSite, path: str, edits: list[Edit]) -> list[types.TextEdit]:
    positions = site.positions(path)
    return [types.TextEdit(positions.range(at), text.replace("\n", positions.newline)) for at, text in edits]


def _identifier(site: OpenSite, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
    buffer = site.buffers.get(path)
    return types.OptionalVersionedTextDocumentIdentifier(uri=site.uri(path), version=buffer.version if buffer else None)
