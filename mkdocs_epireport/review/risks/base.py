"""What a risk is."""

from typing import Literal, NamedTuple, TypeAlias

from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.review.matching import Matches

# In the order in which they are shown.
RiskKind: TypeAlias = Literal[
    "checks-relaxed",
    "status-raised",
    "mismatch-cleared",
    "evidence-removed",
    "conclusion-changed",
    "record-removed",
    "pin-moved",
    "reread-cleared",
]


class Risk(NamedTuple):
    kind: RiskKind
    analysis: str | None
    record: str | None
    message: str
    at: Span
    is_in_base: bool = False  # whether `at` is a place in the base, since the change has removed it
    words: tuple[str, str] | None = None  # the old and the new text


def risk_of(
    matches: Matches, kind: RiskKind, owner: str | None, message: str, at: Span | None = None, was: Span | None = None
) -> Risk:
    """It stands at `at`, or else at its record if that stays, or else at `was` in the base."""
    before, after = matches.before, matches.after
    record = owner if owner in before.records or owner in after.records else None
    now = at or (after.records[owner].at if owner in after.records else None)
    place = now or was
    assert place
    return Risk(kind, after.analysis.name, record, message, place, is_in_base=now is None)
