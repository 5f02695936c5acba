"""Evidence of every kind in the one form in which a review compares it."""

from typing import NamedTuple

from mkdocs_epireport.model.citations import Quotation
from mkdocs_epireport.model.results import Cited, Result
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import squeeze


class Described(NamedTuple):
    kind: str  # anchor or quotation
    place: str  # with its source, unless that is the main one
    text: str | None  # what it says is there


def describe(item: Cited, result: Result) -> Described:
    citation = result.citation
    source = citation.source if citation and citation.source != MAIN_SOURCE else None
    place = " ".join(str(part) for part in (source, citation) if part)
    return Described(type(item).__name__.lower(), place, squeeze(item.text) if isinstance(item, Quotation) else None)
