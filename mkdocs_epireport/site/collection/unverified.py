"""How much of an analysis's evidence is not verified, and why, in words for a reader."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.citations import Anchor, Quotation
from mkdocs_epireport.model.results import Evidence, Result
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.wording import count, shorten

_Outcome: TypeAlias = Literal["failed", "stale", "unverified"]

_CAUSES = {
    "not-found": "the text is not in the cited file",
    "ambiguous": "the text is in the cited file more than once",
    "missing-path": "the pinned commit has no such file",
    "missing-symbol": "the file has no such definition or heading",
    "mismatch": "the source has another number of hits",
    "stale": "it holds at another commit, and has not been read at the pin",
}
_NOUNS = {Quotation: ("quotation", "quotations"), Anchor: ("anchor", "anchors"), Search: ("search", "searches")}


class Unverified(NamedTuple):
    amount: str  # "2 quotations and 1 anchor"
    cause: str
    outcome: _Outcome

    @property
    def has_failed(self) -> bool:
        return self.outcome == "failed"


def unverified_in(evidence: Evidence) -> list[Unverified]:
    """Count the evidence that is not verified, for each cause."""
    amounts: dict[tuple[str, _Outcome], Counter[tuple[str, str]]] = defaultdict(Counter)
    for item, result in evidence.results():
        if result.status != "verified":
            outcome: _Outcome = result.status if result.status in ("stale", "unverified") else "failed"
            amounts[_cause(result, evidence), outcome][_NOUNS[type(item)]] += 1
    return [Unverified(_amount(nouns), *cause) for cause, nouns in amounts.items()]


def _cause(result: Result, evidence: Evidence) -> str:
    if result.status in _CAUSES:
        return _CAUSES[result.status]
    states = [*evidence.sources.values(), *(state for _, state in evidence.stamps)]
    if any(result.reason == state.reason for state in states if not state.available):
        return "the source was not available when this site was built"
    return shorten((result.reason or "it could not be read").partition("; ")[0], 160)


def _amount(nouns: Counter[tuple[str, str]]) -> str:
    *first, last = (count(number, *noun) for noun, number in nouns.items())
    return f"{', '.join(first)} and {last}" if first else last
