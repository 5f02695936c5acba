"""Evidence of every kind in the one form in which a review compares it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Citation, Quotation, UrlCitation
from mkdocs_epireport.model.results import Cited, Result
from mkdocs_epireport.model.searches import Search, count_hits
from mkdocs_epireport.model.vocabulary import ABSENCE, ACTS_ON, ASSESSED_AGAINST, CLAIM, MAIN_SOURCE, kind_of
from mkdocs_epireport.model.wording import squeeze


def affected_claims(analyses: Iterable[Analysis], events: Mapping[str, str]) -> dict[str, list[str]]:
    """Each claim with its reasons. `events` says what became of a record, as in "changed"."""
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for analysis in analyses:
        for record in analysis.records.values():
            if record.kind == CLAIM and record.id in events:
                reasons[record.id][f"it {events[record.id]}"] = None
        objects: dict[str, list[str]] = defaultdict(list)
        for route, acted_on in analysis.pairs(ACTS_ON):
            objects[route] += [acted_on] if acted_on in events else []
        for claim, behind in analysis.pairs(ASSESSED_AGAINST):
            if behind in events:
                noun = "absence" if kind_of(behind) == ABSENCE else "route"
                reasons[claim][f"its {noun} {behind} {events[behind]}"] = None
            for name in objects[behind]:
                reasons[claim][f"its route {behind} acts on {name}, which {events[name]}"] = None
    return {claim: list(reasons[claim]) for claim in sorted(reasons)}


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
