"""The fragments that lead to single pieces of evidence, ledger entries, comparison rows, fields and files.

Each is made of the thing's own content, so that an edit elsewhere leaves it as it is.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from mkdocs_epireport.model.analysis import Assessment, LedgerEntry
from mkdocs_epireport.model.citations import EVIDENCE_KINDS
from mkdocs_epireport.model.documents import Row
from mkdocs_epireport.model.results import Displayed
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.runtime.cache import digest


def evidence_ids(evidence: Sequence[Displayed]) -> dict[Span, str]:
    """Make the ID of each piece of evidence that is shown with a template of its own."""
    ids: dict[Span, str] = {}
    for kind in EVIDENCE_KINDS:
        contents = ((item.at, [item.record or "", *item.identity]) for item in evidence if item.kind == kind)
        ids |= _ids("quote" if kind == "quotation" else kind, contents)
    return ids


def entry_ids(entries: Iterable[LedgerEntry]) -> dict[Span, str]:
    return _row_ids("entry", (each.row for each in entries))


def comparison_ids(comparison: Iterable[Assessment]) -> dict[Span, str]:
    return _row_ids("comparison", (each.row for each in comparison))


def _row_ids(kind: str, rows: Iterable[Row]) -> dict[Span, str]:
    return _ids(kind, ((row.at, [cell.plain for cell in row.cells.values()]) for row in rows))


def field_id(key: str) -> str:
    return f"epi-field-{key}"


@lru_cache(maxsize=1024)
def file_id(path: str) -> str:
    return _id("file", [path])


def _id(kind: str, content: list[str]) -> str:
    return f"epi-{kind}-{digest(' '.join(content))[:8]}"


def _ids(kind: str, contents: Iterable[tuple[Span, list[str]]]) -> dict[Span, str]:
    """Make an ID from each content. Equal ones in one file are numbered from the second on."""
    ids, uses = {}, Counter[tuple[str, str]]()
    for at, content in contents:
        name = _id(kind, content)
        uses[at.file, name] += 1
        ids[at] = name if uses[at.file, name] == 1 else f"{name}-{uses[at.file, name]}"
    return ids
