"""Evidence of every kind in the one form in which a review compares it."""

import re
from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation, Quotation, UrlCitation
from mkdocs_epireport.model.results import Cited, Result
from mkdocs_epireport.model.searches import Search, count_hits
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import squeeze


class Described(NamedTuple):
    kind: str  # anchor, quotation or search; also url, for a link
    place: str  # with its source, unless that is the main one
    text: str | None  # what it says is there

    def __str__(self) -> str:
        return " ".join(filter(None, (self.place, self.text)))

    @property
    def file(self) -> str:
        """Its place, without lines, a symbol or a section. For a search: what it looks for."""
        ends = {"search": r"(?<=')(?: in | except |, )", "url": ":"}
        return re.split(ends.get(self.kind, "[:#]"), self.place)[0]

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text or ""))

    def is_part_of(self, other: "Described") -> bool:
        if self.kind == other.kind == "quotation":
            return self.file == other.file and (self.text or "") in (other.text or "")
        return self == other or (self.kind == "anchor" and self.place == other.file)


def describe(item: Cited, result: Result) -> Described:
    if isinstance(item, Search):
        source = "" if item.source == MAIN_SOURCE else f"{item.source} "
        return Described("search", f"{source}{item.query}".replace("`", "'"), count_hits(item.expected))
    if isinstance(item, Quotation):
        place = place_of(result.citation) if item.citation and result.citation else squeeze(item.written.text)
        return Described("quotation", place, squeeze(item.content))
    return Described("anchor", place_of(result.citation or item.citation), None)


def place_of(citation: Citation | UrlCitation) -> str:
    return str(citation) if citation.source in (None, MAIN_SOURCE) else f"{citation.source} {citation}"
