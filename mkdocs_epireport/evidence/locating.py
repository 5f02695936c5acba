"""Where a quotation stands: as written, as the content of its fence, or with gaps."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mkdocs_epireport.evidence.gaps import find_with_gaps
from mkdocs_epireport.evidence.matching import Place, SourceText
from mkdocs_epireport.model.citations import Lines


class Located(NamedTuple):
    quoted: str
    text: SourceText
    places: list[Place]


def locate(
    forms: Sequence[str], readings: Callable[[], Iterable[SourceText]], ranges: Sequence[Lines]
) -> Located | None:
    """`forms` are the ways to read the quotation, and `readings` those to read the file, the likeliest first."""
    for find in (SourceText.find, find_with_gaps):
        ambiguous = None
        for text in readings():
            found = next((Located(form, text, places) for form in forms if (places := find(text, form, ranges))), None)
            if found and len(found.places) == 1:
                return found
            ambiguous = ambiguous or found
        if ambiguous:
            return ambiguous
    return None
