"""The edits that only follow from a moved pin, or from a record that was renamed in another analysis."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Anchor
from mkdocs_epireport.model.results import Checked, Cited
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.review.cited import Described, describe, place_of
from mkdocs_epireport.review.content import address
from mkdocs_epireport.review.moved_pins import MovedPin


class FollowedEvidence(NamedTuple):
    moved: dict[Cited, Described]  # evidence of the base, as the change has corrected it
    phrases: dict[str, str]  # how its anchors were written, and how they are now


def followed_evidence(
    before: Checked, after: Checked, pins: Sequence[MovedPin], ids: Mapping[str, str]
) -> FollowedEvidence:
    """A citation counts as corrected where its record now cites it just where `drift` finds it."""
    found = FollowedEvidence({}, {})
    now = {piece.item: piece.result.now for pin in pins if pin.drift for piece in pin.drift.pieces}
    queries = {piece.item: piece.result.query for pin in pins if pin.drift for piece in pin.drift.pieces}
    written: dict[tuple[str | None, Described], list[Cited]] = defaultdict(list)
    for item, result in after.evidence.results() if pins else ():
        written[item.record, describe(item, result)].append(item)
    for item, result in before.evidence.results() if pins else ():
        described, record = describe(item, result), item.record and ids.get(item.record, item.record)
        places = [described.place]
        if (citation := now.get(item)) and result.citation:
            unranged = [] if result.citation.ranges else [citation._replace(ranges=())]
            places = [*map(place_of, [*unranged, citation]), *places]
        if isinstance(item, Search) and (query := queries.get(item)):
            places.insert(0, describe(item._replace(query=query), result).place)
        for corrected in (described._replace(place=place) for place in places):
            if successors := written.get((record, corrected)):
                successor = successors.pop(0) if len(successors) > 1 else successors[0]
                found.moved[item] = corrected
                if isinstance(item, Anchor) and isinstance(successor, Anchor):
                    for old, new in zip(_phrases(item, described), _phrases(successor, corrected), strict=True):
                        found.phrases.update({old: new} if old != new and old not in found.phrases else {})
                elif isinstance(item, Search) and isinstance(successor, Search) and item.query != successor.query:
                    found.phrases[_plain(item)] = _plain(successor)
                break
    return found


def _plain(search: Search) -> str:
    return squeeze(str(search.query).replace("`", ""))


def _phrases(anchor: Anchor, described: Described) -> tuple[str, str, str]:
    """The ways in which it may stand in a text: as written, by its address, or in the words of a link."""
    return squeeze(anchor.text.replace("`", "")), str(anchor.citation), described.place


def followed_links(before: Analysis, after: Analysis, pages: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The old and the new address and text of each link to another analysis's renamed record.

    `pages` gives the new page of each such record by its old one.
    """
    links = {target.destination.path: link for link, target in after.targets.items() if target.destination}
    for link, target in before.targets.items():
        page = pages.get(target.destination.path) if target.destination and not target.record else None
        if page and (successor := links.get(page)):
            yield address(before.folder, link), address(after.folder, successor)
            if link.id and successor.id:
                yield link.id, successor.id
