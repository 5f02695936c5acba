"""Code actions and renaming: the edits of `check --fix`, `new`, `quote`, `reread --accept` and `rename`."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CodeActionKind

from mkdocs_epireport.editing.accepting import plan_acceptance
from mkdocs_epireport.editing.appending import append_to_block
from mkdocs_epireport.editing.digests import with_digests
from mkdocs_epireport.editing.fixing import compatible
from mkdocs_epireport.editing.new_evidence import quote, quote_at_url
from mkdocs_epireport.editing.new_record import record_to_create
from mkdocs_epireport.editing.plan import Plan
from mkdocs_epireport.editing.renaming import plan_rename
from mkdocs_epireport.lsp.capabilities import Capabilities
from mkdocs_epireport.lsp.diagnostics import diagnostic
from mkdocs_epireport.lsp.navigation import Named, subject_at
from mkdocs_epireport.lsp.open_site import OpenSite, uri_of
from mkdocs_epireport.lsp.pinned_files import cited_text, source_of
from mkdocs_epireport.lsp.positions import touches
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import UrlCitation
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.model.wording import count, shorten, squeeze
from mkdocs_epireport.review.rereading import listed, to_reread

KINDS = [CodeActionKind.QuickFix, CodeActionKind.Refactor, CodeActionKind.SourceFixAll]
_OF_REREADING = ("stale-evidence", "search-mismatch")
_MAX_QUOTATIONS = 5  # for a selection with many anchors
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


class _Action(NamedTuple):
    """A code action before its plan is turned into an edit, with the findings that it mends."""

    title: str
    kind: CodeActionKind
    plan: Plan
    mends: Sequence[Finding] = ()


def code_actions(page: Page, at: Span, only: Sequence[str], editor: Capabilities) -> list[types.CodeAction]:
    """List the actions for a selection. If the editor names some kinds in `only`, list just those."""
    positions, found = page.site.positions(page.path), []
    actions = [*_fixes(page, at), *_new_records(page, at), *_quotations(page, at), *_acceptances(page, at)]
    for title, kind, plan, mends in actions:
        if _is_wanted(kind, only):
            with contextlib.suppress(CannotRun):
                edit = workspace_edit(page.site, plan, editor)
                mended = [diagnostic(finding, positions) for finding in mends]
                found.append(types.CodeAction(title, kind, mended or None, edit=edit))
    return found


def _is_wanted(kind: CodeActionKind, only: Sequence[str]) -> bool:
    """Tell whether to offer a kind of action. Fixing the whole file is offered only when the editor asks for it."""
    if not only:
        return kind != CodeActionKind.SourceFixAll
    names = (each.value if isinstance(each, CodeActionKind) else each for each in only)
    return any(f"{kind.value}.".startswith(f"{name}.") for name in names)


def _fixes(page: Page, at: Span) -> Iterator[_Action]:
    """Offer the fix of each finding at the selection, and all the fixes of the file together."""
    fixable = [finding for finding in page.checked.findings if finding.edits and finding.at.file == page.path]
    for finding in fixable:
        if touches(finding.at, at):
            written = ", ".join(dict.fromkeys(squeeze(edit.text) for edit in finding.edits if edit.text))
            title = f"Fix {finding.code}: write {shorten(written, 60)}" if written else f"Fix {finding.code}"
            yield _Action(title, CodeActionKind.QuickFix, Plan(finding.edits), [finding])
    if together := compatible(fixable):
        edits = tuple(edit for finding in together for edit in finding.edits)
        title = f"Fix {count(len(together), 'finding')} in this file"
        yield _Action(title, CodeActionKind.SourceFixAll, Plan(edits), together)


def _new_records(page: Page, at: Span) -> Iterator[_Action]:
    """Offer to create the record for each undeclared ID at the selection."""
    site, unit = page.site, page.checked.unit
    unknown = {
        each.at: each
        for each in page.checked.findings
        if each.code in ("unknown-id", "unknown-mention") and touches(each.at, at)
    }
    if not isinstance(unit, Analysis):
        return
    wanted = {target.record: unknown[each.at] for each, target in unit.targets.items() if each.at in unknown}
    for record_id, finding in wanted.items():
        with contextlib.suppress(CannotRun):
            path, text = record_to_create(site.project.settings, unit, record_id or "", "", {})
            if path not in site.project.layout.files and not os.path.lexists(site.root / path):
                title = f"Create this record: {record_id}"
                yield _Action(title, CodeActionKind.QuickFix, Plan(new_files={path: text}), [finding])


def _quotations(page: Page, at: Span) -> Iterator[_Action]:
    """Offer to quote the lines of each verified anchor at the selection."""
    project, checked = page.site.project, page.checked
    anchors = [
        (each, result)
        for each, result in checked.evidence.anchors.items()
        if result.status == "verified" and result.lines and touches(each.at, at)
    ]
    for anchor, result in anchors[:_MAX_QUOTATIONS]:
        if (cited := result.citation) and (source := source_of(page, cited.source)) and cited_text(page, cited):
            with contextlib.suppress(CannotRun):
                if checked.unit.kind == "page" and isinstance(anchor.citation, UrlCitation):
                    block = quote_at_url(source, project.pins, cited, anchor.citation.url)
                else:
                    block = quote(source, project.pins, str(cited)).markdown
                edit = append_to_block(project.layout, checked.unit, anchor.at, block)
                yield _Action(f"Quote these lines: {shorten(str(cited), 60)}", CodeActionKind.Refactor, Plan((edit,)))


def _acceptances(page: Page, at: Span) -> Iterator[_Action]:
    """Offer to accept a record on its ID, and on its evidence that is stale or has another count."""
    project, checked, unit = page.site.project, page.checked, page.checked.unit
    here = [each for each in checked.findings if each.code in _OF_REREADING and touches(each.at, at)]
    reported = {finding.at for finding in here}
    names = {record.id for record in unit.records.values() if touches(record.id_at, at)}
    if not (here or names):
        return
    for item, _ in checked.evidence.results():
        if item.at in reported:
            names.update(unit.to_reread_for(item.records, item.at))
    for name in sorted(names & listed(checked).keys()):
        with contextlib.suppress(CannotRun):
            acceptance = plan_acceptance(project.layout, unit, to_reread(checked, project.pins, [name]))
            if acceptance.plan != Plan():
                title = f"Accept as reread: {name}" + (", except what has no proposal" if acceptance.left else "")
                yield _Action(title, CodeActionKind.QuickFix, acceptance.plan, here)


def prepare_rename(page: Page, cursor: Span) -> types.PrepareRenamePlaceholder | None:
    """Return the ID at the cursor with its range. In the other words of a link, the range is the cursor."""
    named = subject_at(page, cursor)
    if not isinstance(named, Named) or named.id not in named.unit.records:
        return None
    positions = page.site.positions(page.path)
    here, _ = positions.offsets(cursor)
    written = re.compile(named.id, re.IGNORECASE).finditer(positions.text, *positions.offsets(named.at))
    start, end = next((found.span() for found in written if found.start() <= here <= found.end()), (here, here))
    return types.PrepareRenamePlaceholder(positions.range(positions.span(start, end)), named.id)


def rename_at(page: Page, cursor: Span, new: str) -> Plan | None:
    """Plan the renaming of the record at the cursor, if there is one. Raises CannotRun."""
    named = subject_at(page, cursor)
    if not isinstance(named, Named) or named.unit.kind != "analysis":
        return None
    return plan_rename(page.site.project, named.unit.name, named.id, new.strip())


def workspace_edit(site: OpenSite, plan: Plan, editor: Capabilities) -> types.WorkspaceEdit:
    """Turn a plan into an edit for the editor to apply. Raises CannotRun.

    Where the editor takes versions, it refuses the edit if a text has changed since.
    """
    for operation, files in {"create": plan.new_files, "rename": plan.moves, "delete": plan.deleted}.items():
        if files and operation not in editor.file_operations:
            raise CannotRun(f"this editor cannot {operation} a file for the server: use the `epireport` command")
    by_file: dict[str, list[Edit]] = defaultdict(list)
    for edit in sorted(dict.fromkeys(with_digests(site.project.layout, plan).edits), key=lambda edit: edit.at):
        by_file[edit.at.file].append(edit)
    changes = {path: _text_edits(site, path, edits) for path, edits in by_file.items()}
    if not (editor.edit_versions or plan.moves or plan.new_files or plan.deleted):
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
