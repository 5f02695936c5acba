"""Records that pass as read at a pin at which they may not have been."""

from collections.abc import Container, Iterator

from mkdocs_epireport.model.analysis import Reread
from mkdocs_epireport.model.paths import REREAD
from mkdocs_epireport.review.content import Content
from mkdocs_epireport.review.matching import Matches
from mkdocs_epireport.review.pins import MovedPin
from mkdocs_epireport.review.risks.base import Risk, risk_of


def unread_records(matches: Matches, pin: MovedPin, edited: Container[str]) -> Iterator[Risk]:
    if not (pin.old and pin.new) or (pin.old.kind == pin.new.kind == "capture" and pin.old.sha256 == pin.new.sha256):
        return
    if pin.drift is None:
        message = f"the pin of {pin.source} moved, and what that does to the evidence cannot be told"
        yield risk_of(matches, "pin-moved", None, message, pin.new.at)
        return
    listed = _listed(matches.after)
    for name in map(matches.before.wording.id, pin.drift.affected_records):
        if name in matches.after.records and name not in edited and name not in listed:
            message = f"its evidence in {pin.source} is changed or gone, and it is neither edited nor in {REREAD}"
            yield risk_of(matches, "pin-moved", name, message)


def cleared_rereading(matches: Matches) -> Iterator[Risk]:
    """A line that names another commit, or fewer sources, also says that more has been read."""
    listed = _listed(matches.after)
    for name, old in _listed(matches.before).items():
        subject = "it" if name in matches.after.records or name in matches.before.records else name
        if (new := listed.get(name)) is None:
            yield risk_of(matches, "reread-cleared", name, f"{subject} left {REREAD}", was=old.at)
        elif gone := [commit[:7] for source, commit in old.commits.items() if new.commits.get(source) != commit]:
            message = f"{subject} is no longer in {REREAD} as last read at {' and '.join(gone)}"
            yield risk_of(matches, "reread-cleared", name, message, new.at)


def _listed(content: Content) -> dict[str, Reread]:
    wording = content.wording
    return {wording.report(wording.id(each.name)): each for each in content.analysis.reread}
