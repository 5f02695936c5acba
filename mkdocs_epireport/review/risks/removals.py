"""Evidence and records that went."""

from collections import Counter
from collections.abc import Iterator

from mkdocs_epireport.model.vocabulary import ABSENCE, CLAIM, ROUTE, SUPERSEDED_BY
from mkdocs_epireport.model.wording import count, shorten
from mkdocs_epireport.review.cited import Described
from mkdocs_epireport.review.content import Backing, Content
from mkdocs_epireport.review.matching import Matches, evidence_likeness, matched
from mkdocs_epireport.review.risks.base import Risk, risk_of


def removed_evidence(matches: Matches) -> Iterator[Risk]:
    """A record's text can lose a piece that its rows have too. A row loses none that the text still has."""
    for name in matches.staying:
        old, new = (list(dict.fromkeys(side.backing[name])) for side in (matches.before, matches.after))
        pairs = matched(old, new, [lambda each: each, lambda each: each.what], _as_edited)
        gone = (was for was, now in pairs if was and not now)
        if lost := list(dict.fromkeys(what for what, in_row in gone if not (in_row and Backing(what, False) in new))):
            kinds = Counter(each.kind for each in lost).items()
            what = " and ".join(count(number, kind, "searches" if kind == "search" else "") for kind, number in kinds)
            places = shorten(", ".join(dict.fromkeys(each.place for each in lost)), 200)
            yield risk_of(matches, "evidence-removed", name, f"it lost {what}: {places}")


def _as_edited(old: Backing, new: Backing) -> float:
    """A quotation of other words is another quotation, even from the same file."""
    is_other = old.what.kind == "quotation" and not _keeps_words(old.what, new.what)
    return 0 if is_other else evidence_likeness(old.what, new.what)


def _keeps_words(old: Described, new: Described) -> bool:
    return 2 * len(old.words & new.words) >= min(len(old.words), len(new.words))


def removed_records(before: Content, after: Content | None) -> Iterator[Risk]:
    """A successor is a record that supersedes it, or that names it in `formerly`."""
    staying = after.records if after else {}
    links = [*before.links, *(after.links if after else ())]
    succeeded = {old for old, relation, new in links if relation == SUPERSEDED_BY and new in staying}
    succeeded.update(name for record in staying.values() for name in record.formerly)
    for name, record in before.records.items():
        if record.kind in (CLAIM, ROUTE, ABSENCE) and name not in staying and name not in succeeded:
            label = f" ({record.title})" if record.label else ""
            message = f"it was removed{label}, and has no successor"
            yield Risk("record-removed", (after or before).analysis.name, name, message, record.at, is_in_base=True)
