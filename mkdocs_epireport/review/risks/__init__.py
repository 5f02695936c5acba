"""The facts about a change that a reviewer should see first. None of them is a verdict."""

from collections.abc import Container, Iterator, Sequence

from mkdocs_epireport.review.matching import Matches
from mkdocs_epireport.review.pins import MovedPin
from mkdocs_epireport.review.risks.base import Risk
from mkdocs_epireport.review.risks.conclusions import changed_conclusions, cleared_mismatches
from mkdocs_epireport.review.risks.removals import removed_evidence, removed_records
from mkdocs_epireport.review.risks.rereading import cleared_rereading, unread_records
from mkdocs_epireport.review.risks.statuses import raised_statuses


def risks_of(matches: Matches, pins: Sequence[MovedPin], edited: Container[str]) -> Iterator[Risk]:
    """`edited` has the records that have changed."""
    removed = list(removed_records(matches.before, matches.after))
    yield from raised_statuses(matches)
    yield from cleared_mismatches(matches, but_of={risk.record for risk in removed})
    yield from removed_evidence(matches)
    yield from changed_conclusions(matches)
    yield from removed
    for pin in pins:
        yield from unread_records(matches, pin, edited)
    yield from cleared_rereading(matches)
