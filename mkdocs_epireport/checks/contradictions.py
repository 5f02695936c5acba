"""Rules on records that contradict themselves, or each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from mkdocs_epireport.model.analysis import Analysis, LedgerEntry
from mkdocs_epireport.model.documents import Status
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.vocabulary import LAYERS, STATUSES
from mkdocs_epireport.model.wording import is_near_miss, shorten

_CONNECTED = ("wired", "observed", "causally supported")
_NOT_IN_CODE = ("doctrine only", "no route found within boundary")
_MAX_LAYERS = 50


def _statuses(analysis: Analysis) -> list[Status]:
    return [status for doc in analysis.documents.values() for status in doc.statuses if status.value in STATUSES]


def status_conflicts(analysis: Analysis) -> Iterator[Finding]:
    entries: dict[str | None, list[LedgerEntry]] = defaultdict(list)
    for entry in analysis.ledger:
        for route in entry.routes:
            entries[route].append(entry)
    first: dict[tuple[str | None, str], Status] = {}
    for status in _statuses(analysis):
        layer, value, at, record, _ = status
        earlier = first.setdefault((record, layer), status)
        if earlier.value != value:
            message = f"the {shorten(layer)} status of {record} is both '{earlier.value}' and '{value}'"
            yield Finding("status-conflict", at, message, f"keep one; the other is at {earlier.at}", record)
        elif value in _CONNECTED and (own := entries.pop(record, None)) and all(e.status in _NOT_IN_CODE for e in own):
            message = f"{record} is '{value}', but its ledger says '{own[0].status}'"
            yield Finding("status-conflict", at, message, f"make it agree with the entry at {own[0].row.at}", record)


def mismatch_conflicts(analysis: Analysis) -> Iterator[Finding]:
    with_mismatch = {claim: entry for entry in reversed(analysis.ledger) if entry.mismatch for claim in entry.claims}
    for assessment in analysis.comparison:
        for claim in () if assessment.mismatch else with_mismatch.keys() & assessment.subjects:
            at = cell.at if (cell := assessment.row.cells.get("mismatch")) else assessment.row.at
            message = f"the comparison of {claim} has no mismatch, but a ledger entry for it has one"
            hint = f"carry over the one at {with_mismatch[claim].row.at}, or clear it there"
            yield Finding("mismatch-conflict", at, message, hint, claim)


def misspelt_layers(analysis: Analysis) -> Iterator[Finding]:
    """Of two layers that are nearly the same word, the usual one is right, or else the more frequent."""
    statuses = _statuses(analysis)
    uses = Counter(status.layer for status in statuses)
    layers = sorted(uses, key=lambda layer: (layer not in LAYERS, -uses[layer]))[:_MAX_LAYERS]
    meant = {
        layer: other
        for index, layer in enumerate(layers)
        for other in reversed(layers[:index])
        if layer.isalpha() and len(layer) > 3 and is_near_miss(layer, other)
    }
    for layer, _, at, record, _ in statuses:
        if layer in meant:
            message = f"the layer '{shorten(layer)}' is nearly one that other statuses have"
            yield Finding("misspelt-layer", at, message, f"write '{shorten(meant[layer])}'", record)
