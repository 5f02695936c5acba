"""All kinds of evidence. Whatever treats evidence in general finds the kind of a piece here."""

from typing import Any

from mkdocs_epireport.evidence.kinds.anchors import Anchors
from mkdocs_epireport.evidence.kinds.base import Described, EvidenceKind
from mkdocs_epireport.evidence.kinds.excerpts import Excerpts
from mkdocs_epireport.evidence.kinds.quotations import Quotations
from mkdocs_epireport.evidence.kinds.searches import Searches
from mkdocs_epireport.model.results import Cited, Result

# By the `kind` of their items, in the order in which they are verified.
KINDS: dict[str, EvidenceKind[Any, Any]] = {
    "anchor": Anchors(),
    "quotation": Quotations(),
    "excerpt": Excerpts(),
    "search": Searches(),
}


def kind_of_evidence(item: Cited) -> EvidenceKind[Any, Any]:
    return KINDS[item.kind]


def describe(item: Cited, result: Result) -> Described:
    """Put a piece of evidence in the form in which `diff` compares it."""
    return kind_of_evidence(item).describe(item, result)
