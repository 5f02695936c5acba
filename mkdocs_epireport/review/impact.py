"""Which claims rest on which records."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.vocabulary import ABSENCE, ACTS_ON, ASSESSED_AGAINST, CLAIM, kind_of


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
