"""What one side of a change says, in a form in which layout, order and notation count for nothing."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mkdocs_epireport.evidence.kinds.base import Described
from mkdocs_epireport.evidence.kinds.registry import describe
from mkdocs_epireport.model.citations import Anchor, Excerpt, place_of
from mkdocs_epireport.model.documents import Field, Prose, Record, Reference, Row
from mkdocs_epireport.model.results import Checked, Cited
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import FORMERLY
from mkdocs_epireport.reading.targets import is_relative, linked_path
from mkdocs_epireport.review.rewording import Wording
from mkdocs_epireport.review.sections import Section, Sections

_EMPTY = "(empty)"  # its page still shows the name of such a field
_BETWEEN_IDS = re.compile(r"[,;]? and |[,;] ?")


class RowContent(NamedTuple):
    """A row of the ledger, the comparison or the inventory, for one of the records that it is about."""

    cells: Mapping[str, str]
    at: Span
    section: Section | None  # None: it is in front matter


class Citing(NamedTuple):
    """A piece of evidence or a link, as one side of a change has it."""

    what: Described
    at: Span
    backs: str | None = None  # of a quotation: the words before it


class Backing(NamedTuple):
    """A piece of evidence for a record."""

    what: Described
    is_in_row: bool


class Content:
    """The records, sections, rows, evidence and links of one side of an analysis, ready to be compared.

    Most are kept by their owner: a record's ID or, for what no record holds, the path of a file within the analysis.
    """

    def __init__(self, checked: Checked, wording: Wording, moved: Mapping[Cited, Described] | None = None) -> None:
        """Collect the content. `moved` has the evidence that was only corrected to follow a pin, as it is now."""
        self.checked = checked
        self.unit = unit = checked.unit
        self.wording = wording
        self.records = {wording.id(name): record for name, record in unit.records.items()}
        self.sections = Sections(wording)
        self.values = {name: self._values(record) for name, record in self.records.items()} | self._front_matter()
        self.rows: dict[tuple[str, str], list[RowContent]] = defaultdict(list)  # by owner and kind
        self.citing: dict[tuple[str, str], list[Citing]] = defaultdict(list)  # by owner and kind
        self.excerpts: dict[str, list[Excerpt]] = defaultdict(list)  # by owner
        self.backing: dict[str, list[Backing]] = defaultdict(list)  # by record
        self.links = {
            (wording.id(link.origin), link.relation, wording.id(link.to)): wording.id(str(link.written_in))
            for link in unit.links
            if isinstance(link.origin, str)
        }
        self.to_reread = {wording.report(wording.id(line.name)): line for line in unit.reread}
        self.described = {
            item: (moved or {}).get(item) or describe(item, result) for item, result in checked.evidence.results()
        }
        self._add_rows()
        self._add_evidence()
        self._add_urls()

    def evidence_of(self, record: str) -> list[Described]:
        return list(dict.fromkeys(each.what for each in self.backing[record]))

    def owners_of(self, item: Cited) -> tuple[str, ...]:
        """Return the records that a piece of evidence backs, or else its report."""
        names = self.unit.to_reread_for(item.records, item.at)
        return tuple(self.wording.report(self.wording.id(name)) for name in names)

    def _owner(self, record: str | None, at: Span) -> str:
        return self.wording.id(record) if record and record in self.unit.records else self.wording.file(at.file)

    def _values(self, record: Record) -> dict[tuple[str, str], str]:
        """Return a record's statuses, label and fields. In a report, a status's remark is a part of the text."""
        remarks = record.remarks if self.unit.documents[record.at.file].record_id == record.id else {}
        formerly = {name for name in record.formerly if self.wording.id(name) != self.wording.id(record.id)}
        return {
            **{("status", layer): value for layer, value in record.status.items()},
            **{("remark", layer): self.wording.text(remark) for layer, remark in remarks.items()},
            ("field", FORMERLY): ", ".join(sorted(formerly)),
            ("label", ""): self.wording.text(record.title) if record.label else "",
            **{("field", key): self._field_text(field) or _EMPTY for key, field in record.fields.items()},
        }

    def _front_matter(self) -> dict[str, dict[tuple[str, str], str]]:
        """Return the front matter of each report, without the pin, which is compared apart."""
        return {
            self.wording.file(document.path): {
                ("text", key): self._field_text(field)
                for key, field in document.front.items()
                if key != "reviewed-boundary"
            }
            for document in self.unit.documents.values()
            if document.record_id is None
        }

    def _field_text(self, field: Field) -> str:
        """Return the text of a field, with the keys of a mapping sorted."""
        has_keys = not isinstance(field.data, str) and ": " in field.value.plain
        text = json.dumps(field.data, ensure_ascii=False, sort_keys=True) if has_keys else field.value.plain
        return self.wording.text(text)

    def _add_rows(self) -> None:
        for entry in self.unit.ledger:
            nothing = {key: "" for key in ("claims", "mismatch") if entry.row.plain(key).lower().strip(".") == "none"}
            self._add_row("ledger", entry.routes, entry.row, function=entry.function, status=entry.status, **nothing)
        for kind, assessments in (("comparison", self.unit.comparison), ("inventory", self.unit.inventory)):
            for assessment in assessments:
                self._add_row(kind, assessment.subjects, assessment.row)

    def _add_row(self, kind: str, subjects: tuple[str, ...], row: Row, **settled: str) -> None:
        cells = {key: self._cell_text(cell) for key, cell in row.cells.items()} | settled
        for owner in dict.fromkeys(self._owner(subject, row.at) for subject in subjects or [None]):
            own = {key: text for key, text in sorted(cells.items()) if text and text != owner}
            self.rows[owner, kind].append(RowContent(own, row.at, self.sections.of_row.get(row.at)))

    def _cell_text(self, cell: Prose) -> str:
        """Return the text of a cell, sorted if it is a list of IDs."""
        text = self.wording.text(cell.plain.removesuffix("."))
        names = sorted(self.wording.id(reference.id or "") for reference in cell.references)
        return ", ".join(names) if sorted(_BETWEEN_IDS.split(text)) == names else text

    def _add_evidence(self) -> None:
        in_rows = set(self._lines_of_rows())
        for item, what in self.described.items():
            is_in_row = (item.at.file, item.at.line) in in_rows
            for record in item.records:
                self.backing[self.wording.id(record)].append(Backing(what, is_in_row))
            if isinstance(item, Excerpt):
                self.excerpts[self._owner(item.record, item.at)].append(item)
            # An anchor in a row changes with its cell.
            if item.record or not (isinstance(item, Anchor) and is_in_row):
                backs = self.sections.before_quotation.get(item.at) if what.is_quoted else None
                self.citing[self._owner(item.record, item.at), what.kind].append(Citing(what, item.at, backs))

    def _lines_of_rows(self) -> Iterator[tuple[str, int]]:
        assessments = *self.unit.comparison, *self.unit.inventory
        for row in [entry.row for entry in self.unit.ledger] + [each.row for each in assessments]:
            for cell in row.cells.values():
                yield from ((cell.at.file, line) for line in range(cell.at.line, cell.at.end_line + 1))

    def _add_urls(self) -> None:
        """Collect the links that are neither evidence nor a mention of a record."""
        of_anchors = {anchor.at for anchor in self.checked.evidence.anchors}
        for reference, target in self.unit.targets.items():
            is_mention = target.record and (reference.id or reference.record)
            if reference.href and not is_mention and reference.at not in of_anchors:
                place = self.wording.address(target.record or address(self.unit.folder, reference))
                url = Citing(Described("url", place, reference.title or None, place.partition(":")[0]), reference.at)
                self.citing[self._owner(reference.record, reference.at), "url"].append(url)

    def written_paths(self) -> set[tuple[str, str]]:
        """Return the owner and the path of each anchor, and of each code span that the pin showed to be none."""
        documents = self.unit.documents.values()
        anchors = (anchor for document in documents for anchor in (*document.anchors, *document.possible_anchors))
        return {(self._owner(anchor.record, anchor.at), place_of(anchor.citation)) for anchor in anchors}


def address(folder: str, reference: Reference) -> str:
    """Return the address of a link, with a relative one counted from the folder of the analysis."""
    href = reference.href or ""
    if not is_relative(href):
        return href
    path, sign, fragment = linked_path(reference.at.file, href) or reference.at.file, *href.partition("#")[1:]
    return posixpath.relpath(f"/{path}", f"/{folder}") + sign + fragment
