"""Hints that offer the word or the ID that an author probably meant."""

from collections.abc import Collection

from mkdocs_epireport.model.wording import shorten

_DECLARE = "correct the ID, or declare it under a heading or in a record file"


def one_of(value: str, allowed: Collection[str]) -> str:
    """Write a hint that offers the allowed value closest to `value`, or lists them all."""
    closest = _closest(shorten(value).lower(), allowed, 0.7)
    return f"did you mean '{closest[0]}'?" if closest else f"write one of: {'; '.join(allowed)}"


def nearest(word: str, others: Collection[str]) -> list[str]:
    """List the five words that are most like `word`, however little that is."""
    return _closest(shorten(word), others, 0, 5)


class IdSuggestions:
    """Offers the declared ID closest to an unknown one. Each search is slow, so their number is limited."""

    _MAX_SEARCHES = 200
    _MAX_COMPARED = 2000

    def __init__(self, declared: Collection[str]) -> None:
        self._declared = list(declared)[: self._MAX_COMPARED]
        self._known: dict[str, list[str]] = {}

    def hint(self, unknown: str, otherwise: str = _DECLARE) -> str:
        if unknown not in self._known and len(self._known) < self._MAX_SEARCHES:
            self._known[unknown] = _closest(shorten(unknown), self._declared, 0.8)
        if closest := self._known.get(unknown):
            return f"did you mean {closest[0]}?"
        return otherwise


def _closest(word: str, others: Collection[str], cutoff: float, most: int = 1) -> list[str]:
    import difflib  # slow to load

    return difflib.get_close_matches(word, others, most, cutoff)
