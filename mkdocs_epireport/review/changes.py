"""How two states of one analysis differ in meaning. Layout, order and written form count for nothing."""

import json
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias, TypeVar

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Anchor
from mkdocs_epireport.model.documents import CodeSpan, Field, Prose, Record, Reference, Row
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE, MENTIONS, SOURCE
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.doc_links import linked_path
from mkdocs_epireport.reading.targets import is_relative

T = TypeVar("T", bound=Hashable)
Cells: TypeAlias = tuple[tuple[str, str], ...]

_BETWEEN_IDS = re.compile(r"[,;]? and |[,;] ?")


class Change(NamedTuple):
    # label, status, field, text, heading, annotation, link, url, ledger, comparison, inventory, anchor, quotation, file
    kind: str
    name: str  # which layer, field, relation, cell or file
    old: str | None
    new: str | None


def changes_by_owner(before: Checked, after: Checked) -> dict[str, list[Change]]:
    """An owner is a record's ID or, for what no record holds, the path of a report within the analysis."""
    old, new = before.analysis, after.analysis
    found: dict[str, list[Change]] = defaultdict(list)
    for record_id in old.records.keys() & new.records.keys():
        found[record_id] += _of_values(_values(old, old.records[record_id]), _values(new, new.records[record_id]))
    for compare in (_of_rows, _of_sections, _of_citations, _of_links):
        for owner, change in compare(before, after):
            # A mention changes with its text, so it is news only where the words are the same.
            if change.name != MENTIONS or all(other.name == MENTIONS for other in found[owner]):
                found[owner].append(change)
    return {owner: changes for owner, changes in sorted(found.items()) if changes}


def file_name(analysis: Analysis, file: str) -> str:
    return paths.under(analysis.folder, file) or file


def _values(analysis: Analysis, record: Record) -> dict[tuple[str, str], str]:
    first, _, rest = record.text.plain.partition("\n")
    notes = sorted(squeeze(passage.plain) for passage in analysis.annotations.get(record.id, ()))
    return {
        **{("status", layer): value for layer, value in record.status.items()},
        ("label", ""): record.title if record.label else "",
        **{("field", key): _said(field) for key, field in record.fields.items()},
        # A record file may open with its label as a heading.
        ("text", ""): squeeze(rest if first == record.title else record.text.plain),
        ("annotation", ""): " ".join(notes),
    }


def _said(field: Field) -> str:
    """The keys of a mapping have no order."""
    has_keys = not isinstance(field.data, str) and ": " in field.value.plain
    return json.dumps(field.data, ensure_ascii=False, sort_keys=True) if has_keys else field.value.plain


def _of_values(old: Mapping[tuple[str, str], str], new: Mapping[tuple[str, str], str]) -> Iterator[Change]:
    for key in {**old, **new}:
        if old.get(key, "") != new.get(key, ""):
            yield Change(*key, old.get(key) or None, new.get(key) or None)


def _paired(
    old: Iterable[T], new: Iterable[T], likeness: Callable[[T, T], float]
) -> Iterator[tuple[T | None, T | None]]:
    """What is on one side alone, each beside the most alike of the other side, if any is alike at all."""
    before, after = Counter(old), Counter(new)
    added = list((after - before).elements())
    for item in (before - after).elements():
        best = max(added[:200], key=lambda other: likeness(item, other), default=None)
        if best is not None and likeness(item, best) > 0:
            added.remove(best)
            yield item, best
        else:
            yield item, None
    yield from ((None, item) for item in added)


def _rows(analysis: Analysis) -> dict[tuple[str, str], list[Cells]]:
    rows = defaultdict(list)

    def add(kind: str, owners: tuple[str, ...], row: Row, **settled: str) -> None:
        cells = {key: _cell_text(cell) for key, cell in row.cells.items()} | settled
        for owner in [name for name in owners if name in analysis.records] or [file_name(analysis, row.at.file)]:
            rows[owner, kind].append(
                tuple(sorted((key, text) for key, text in cells.items() if text and text != owner))
            )

    for entry in analysis.ledger:
        nothing = {key: "" for key in ("claims", "mismatch") if entry.row.plain(key).lower().strip(".") == "none"}
        add("ledger", entry.routes, entry.row, function=entry.function, status=entry.status, **nothing)
    for kind, assessments in (("comparison", analysis.comparison), ("inventory", analysis.inventory)):
        for assessment in assessments:
            add(kind, assessment.subjects, assessment.row)
    return rows


def _cell_text(cell: Prose) -> str:
    """A list of IDs has no order."""
    text, names = cell.plain.removesuffix("."), sorted(reference.id or "" for reference in cell.references)
    return ", ".join(names) if sorted(_BETWEEN_IDS.split(text)) == names else text


def _of_rows(before: Checked, after: Checked) -> Iterator[tuple[str, Change]]:
    old, new = _rows(before.analysis), _rows(after.analysis)
    for owner, kind in {**old, **new}:
        for was, now in _paired(old[owner, kind], new[owner, kind], lambda a, b: 1 + len({*a} & {*b})):
            if was is None or now is None:
                whole = [cells and "; ".join(f"{key}: {text}" for key, text in cells) for cells in (was, now)]
                yield (
                    owner,
                    Change(kind, dict(was or now or ()).get("function", ""), whole[0] or None, whole[1] or None),
                )
                continue
            entry = f"{function}: " if (function := dict(was).get("function")) else ""
            sides = ({(kind, entry + key): text for key, text in cells} for cells in (was, now))
            yield from ((owner, change) for change in _of_values(*sides))


def _sections(analysis: Analysis) -> dict[tuple[str, str], list[str]]:
    """For each title and text, the reports that have it: a section may move to another."""
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for document in analysis.documents.values():
        if document.record_id not in analysis.records:
            texts = [(section.owner, squeeze(section.plain)) for section in document.sections]
            texts += [(key, _said(field)) for key, field in document.front.items() if key != "reviewed-boundary"]
            texts += [(record.id, squeeze(record.text.plain)) for record in document.records if record.kind == SOURCE]
            for title, text in texts:
                found[title, text].append(file_name(analysis, document.path))
    return found


def _of_sections(before: Checked, after: Checked) -> Iterator[tuple[str, Change]]:
    old, new = _sections(before.analysis), _sections(after.analysis)
    by_file: dict[str, tuple[dict[tuple[str, str], str], ...]] = defaultdict(lambda: ({}, {}))
    for side, (here, there) in enumerate(((old, new), (new, old))):
        titles = {title for title, _ in there}
        for (title, text), files in here.items():
            # A heading with no text of its own still says what stands below it.
            key, words = (("text", title), text) if text else (("heading", ""), "" if title in titles else title)
            for file in () if (title, text) in there else files:
                texts = by_file[file][side]
                texts[key] = f"{texts.get(key, '')} {words}".strip()
    yield from ((file, change) for file, sides in by_file.items() for change in _of_values(*sides))


def _citations(checked: Checked) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """For each owner and kind, where it points and what it quotes."""
    analysis, evidence = checked.analysis, checked.evidence
    found = defaultdict(list)
    in_rows = _anchors_in_rows(analysis)
    anchors = [
        (anchor, outcome) for anchor, outcome in evidence.anchors.items() if anchor.record or anchor not in in_rows
    ]
    for kind, outcomes in (("quotation", evidence.quotations.items()), ("anchor", anchors)):
        for item, outcome in outcomes:
            named = outcome.citation.source if outcome.citation else None
            source = "" if named in (None, MAIN_SOURCE) else f"{named} "
            cited = f"{source}{outcome.citation or ''}", squeeze(getattr(item, "text", ""))
            found[item.record or "", kind].append(cited)
    at_anchors = {anchor.at for anchor in evidence.anchors}
    for reference, target in analysis.targets.items():
        is_mention = target.record and (reference.id or reference.record)
        if reference.href and not is_mention and reference.at not in at_anchors:
            found[reference.record or "", "url"].append((target.record or _address(analysis, reference), ""))
    return found


def _anchors_in_rows(analysis: Analysis) -> set[Anchor | None]:
    """These change with their cells."""
    rows = [each.row for each in analysis.ledger] + [each.row for each in (*analysis.comparison, *analysis.inventory)]
    items = (mark.item for row in rows for cell in row.cells.values() for mark in cell.marks)
    return {item.anchor for item in items if isinstance(item, CodeSpan)}


def _address(analysis: Analysis, reference: Reference) -> str:
    """The same for a relative link from whichever file of the analysis it is written in."""
    href = reference.href or ""
    if not is_relative(href):
        return href
    path, sign, fragment = linked_path(reference.at.file, href) or reference.at.file, *href.partition("#")[1:]
    return posixpath.relpath(f"/{path}", f"/{analysis.folder}") + sign + fragment


def _of_citations(before: Checked, after: Checked) -> Iterator[tuple[str, Change]]:
    old, new = _citations(before), _citations(after)
    written = [_written_paths(checked.analysis) for checked in (before, after)]
    for owner, kind in {**old, **new}:
        was, now = (list(dict.fromkeys(side[owner, kind])) for side in (old, new))
        for a, b in _paired(was, now, _likeness):
            place = (b or a or ("", ""))[0]
            if kind == "anchor" and not (a and b) and all((owner, place) in side for side in written):
                continue  # only the pin has changed its mind on whether this is a path
            if a and b and a[0] == b[0]:
                yield owner, Change(kind, place, a[1], b[1])
            else:
                yield owner, Change(kind, "", a and " ".join(a).strip(), b and " ".join(b).strip())


def _written_paths(analysis: Analysis) -> set[tuple[str, str]]:
    anchors = (anchor for document in analysis.documents.values() for anchor in document.anchors)
    return {
        (anchor.record or "", str(anchor.citation))
        for anchor in anchors
        if anchor.citation.source in (None, MAIN_SOURCE)
    }


def _likeness(a: tuple[str, str], b: tuple[str, str]) -> float:
    words = [set(text.split()) for _, text in (a, b)]
    shared = len(words[0] & words[1]) / max(len(words[0] | words[1]), 1)
    return shared + 1 if a[0].partition(":")[0] == b[0].partition(":")[0] else shared * (shared > 0.5)


def _of_links(before: Checked, after: Checked) -> Iterator[tuple[str, Change]]:
    """A link is the same wherever it is written. One that comes or goes is a change of the record that holds it."""
    sides = [
        {
            (link.origin, link.relation, link.to): str(link.written_in)
            for link in checked.analysis.links
            if isinstance(link.origin, str)
        }
        for checked in (before, after)
    ]
    for origin, relation, to in sorted(sides[0].keys() ^ sides[1].keys(), key=lambda link: (link[1] == MENTIONS, link)):
        link = origin, relation, to
        old, new = (f"{origin} → {to}" if link in side else None for side in sides)
        yield sides[0].get(link) or sides[1][link], Change("link", relation, old, new)
