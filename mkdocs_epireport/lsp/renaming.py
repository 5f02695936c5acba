"""`rename`, for the record at the cursor."""

import re

from lsprotocol import types

from mkdocs_epireport.editing.plan import Plan
from mkdocs_epireport.editing.rename import plan_rename
from mkdocs_epireport.lsp.subjects import Named, subject_at
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model.spans import Span


def prepare(page: Page, cursor: Span) -> types.PrepareRenamePlaceholder | None:
    """The range is that of the ID, or the cursor alone in the other words of a link."""
    named = subject_at(page, cursor)
    if not isinstance(named, Named) or named.id not in named.analysis.records:
        return None
    positions = page.site.positions(page.path)
    here, _ = positions.offsets(cursor)
    written = re.compile(named.id, re.IGNORECASE).finditer(positions.text, *positions.offsets(named.at))
    start, end = next((found.span() for found in written if found.start() <= here <= found.end()), (here, here))
    return types.PrepareRenamePlaceholder(positions.range(positions.span(start, end)), named.id)


def plan(page: Page, cursor: Span, new: str) -> Plan | None:
    """Raises CannotRun."""
    named = subject_at(page, cursor)
    if not isinstance(named, Named) or named.analysis.name is None:
        return None
    return plan_rename(page.site.project, named.analysis.name, named.id, new.strip())
