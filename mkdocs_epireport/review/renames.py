"""Which records and reports are still there under a new name, and which links only follow such a name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mkdocs_epireport.evidence.kinds.registry import describe
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.documents import Document, Record
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.reading.document.ids import ID_WORD
from mkdocs_epireport.review.content import address
from mkdocs_epireport.review.pairing import matched, share_of
from mkdocs_epireport.review.rewording import file_name

_ALIKE = 0.5  # the least similarity, of 1, at which two are one
_CLEAR_LEAD = 0.1
_MAX_COMPARISONS = 250_000


class _Traits(NamedTuple):
    """The words and the evidence by which a renamed record is recognised."""

    label: frozenset[str]
    text: frozenset[str]
    evidence: frozenset[str]
    fields: frozenset[str]


# Fields count least: many routes give the same answers.
_WEIGHTS = (0.3, 0.35, 0.25, 0.1)


def renamed_records(before: Checked, after: Checked) -> dict[str, str]:
    """Map old IDs to new ones: by `formerly`, or else where two records of a kind are clearly the most similar."""
    gone = {name: record for name, record in before.unit.records.items() if name not in after.unit.records}
    come = {name: record for name, record in after.unit.records.items() if name not in before.unit.records}
    stated = {(old, name): 1.0 for name, record in come.items() for old in record.formerly if old in gone}
    renamed = _clear_pairs(stated)
    if not (gone and come):
        return renamed
    old, new = _traits(before, gone), _traits(after, come)

    def left() -> tuple[list[str], list[str]]:
        taken = set(renamed.values())
        return [name for name in gone if name not in renamed], [name for name in come if name not in taken]

    old_names, new_names = left()
    by_traits = defaultdict(list)
    for name in new_names:
        by_traits[come[name].kind, new[name]].append(name)
    twins = ((a, by_traits[gone[a].kind, old[a]]) for a in old_names if any(old[a]))
    renamed |= _clear_pairs({(a, b): 1.0 for a, names in twins for b in names[:2]})
    old_names, new_names = left()
    if len(old_names) * len(new_names) <= _MAX_COMPARISONS:
        pairs = ((a, b) for a in old_names for b in new_names if gone[a].kind == come[b].kind)
        renamed |= _clear_pairs({(a, b): _similarity(old[a], new[b]) for a, b in pairs})
    return dict(sorted(renamed.items()))


def _clear_pairs(similarity: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """Keep the pairs that are similar enough, and clearly lead every other pair that either record is in."""
    scores: dict[str, list[float]] = defaultdict(list)
    for pair, score in similarity.items():
        for name in pair:
            scores[name].append(score)
    second_best = {name: sorted([0, *each])[-2] for name, each in scores.items()}
    return {
        old: new
        for (old, new), score in similarity.items()
        if score >= max(_ALIKE, second_best[old] + _CLEAR_LEAD, second_best[new] + _CLEAR_LEAD)
    }


def _traits(checked: Checked, records: Mapping[str, Record]) -> dict[str, _Traits]:
    evidence = defaultdict(set)
    for item, result in checked.evidence.results():
        described = describe(item, result)
        evidence[item.record].add(described.text or described.target)
    return {
        name: _Traits(
            _words(record.label),
            _words(record.text.plain),
            frozenset(evidence[name]),
            _words(" ".join(field.value.plain for field in record.fields.values())),
        )
        for name, record in records.items()
    }


def _words(text: str) -> frozenset[str]:
    """Return the words of a text without IDs, which may have been renamed too, and paths, which count as evidence."""
    prose = (word for word in ID_WORD.sub(" ", text).lower().split() if "/" not in word)
    return frozenset(re.findall(r"\w+", " ".join(prose)))


def _similarity(a: _Traits, b: _Traits) -> float:
    present = [(weight, share_of(x, y)) for weight, x, y in zip(_WEIGHTS, a, b, strict=True) if x or y]
    return sum(weight * share for weight, share in present) / sum(weight for weight, _ in present) if present else 0


def renamed_reports(before: Unit, after: Unit) -> dict[str, str]:
    """Map the old path of each renamed report to its new one. A renamed report has kept half of its paragraphs."""
    old, new = (dict(_reports(unit)) for unit in (before, after))
    gone, come = [name for name in old if name not in new], [name for name in new if name not in old]

    def similarity(a: str, b: str) -> float:
        share = share_of(_paragraphs(old[a]), _paragraphs(new[b]))
        return share if share >= _ALIKE else 0

    return {a: b for a, b in matched(gone, come, [], similarity) if a and b}


def _reports(unit: Unit) -> Iterator[tuple[str, Document]]:
    return ((file_name(unit, path), each) for path, each in unit.documents.items() if each.record_id is None)


def _paragraphs(document: Document) -> set[str]:
    return set(document.body.text.split("\n\n")) - {""}


def followed_links(before: Unit, after: Unit, pages: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the old and the new address and text of each link to another analysis's renamed record.

    `pages` gives the new page of each such record by its old one.
    """
    links = {target.destination.path: link for link, target in after.targets.items() if target.destination}
    for link, target in before.targets.items():
        page = pages.get(target.destination.path) if target.destination and not target.record else None
        if page and (successor := links.get(page)):
            yield address(before.folder, link), address(after.folder, successor)
            if link.id and successor.id:
                yield link.id, successor.id
