"""The links between records, made from relation fields, amendments, table rows and mentions."""

import re
from collections.abc import Iterable, Mapping

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Assessment, LedgerEntry, Link, ReportSection, Target
from mkdocs_epireport.model.documents import Document, Reference, Row, Table
from mkdocs_epireport.model.vocabulary import (
    ABSENCE,
    ACTS_ON,
    ASSESSED_AGAINST,
    CLAIM,
    MENTIONS,
    OBJECT,
    ROUTE,
    SOURCE,
    denies_mismatch,
    kind_of,
)
from mkdocs_epireport.reading.document.fields import bare_value

# The kinds of record that a relation can join. Any other use of its key is a mention.
_KINDS = {ASSESSED_AGAINST: {(CLAIM, ROUTE), (CLAIM, ABSENCE)}, ACTS_ON: {(ROUTE, OBJECT)}}


class Relations:
    """Gathers the links, the ledger, the comparison and the inventory of an analysis from its documents."""

    def __init__(self, folder: str, documents: Iterable[Document], targets: Mapping[Reference, Target]) -> None:
        self.targets = targets
        self.links: list[Link] = []
        self.ledger: list[LedgerEntry] = []
        self.comparison: list[Assessment] = []
        self.inventory: list[Assessment] = []
        self._related: set[Reference] = set()
        for document in documents:
            for relation, subject, other in document.statements:
                holder = next((end for end in (subject, other) if isinstance(end, str)), None)
                self._relate(relation, subject, other, holder)
            for table in document.tables:
                self._read_table(table)
            self._add_mentions(document, paths.under(folder, document.path) or document.path)

    def _id(self, end: Reference | str) -> str | None:
        return end if isinstance(end, str) else self.targets[end].record

    def _relate(self, relation: str, subject: Reference | str, other: Reference | str, holder: str | None) -> None:
        origin, to = self._id(subject), self._id(other)
        if origin is None or to is None or SOURCE in (kind_of(origin), kind_of(to)):
            return
        if relation in _KINDS and (kind_of(origin), kind_of(to)) not in _KINDS[relation]:
            return
        references = [end for end in (subject, other) if isinstance(end, Reference)]
        self._related.update(references)
        self.links.append(Link(origin, to, relation, min(end.at for end in references), holder or origin))

    def _of_kind(self, row: Row, key: str, kind: str | None) -> dict[str, Reference]:
        """Map each record of a kind that a cell names to its reference. None stands for any kind."""
        named = ((self.targets[reference].record, reference) for reference in row.references(key))
        return {name: reference for name, reference in named if name and kind in (None, kind_of(name))}

    def _read_table(self, table: Table) -> None:
        for row in table.rows:
            if row.broken:
                continue
            if table.kind == "ledger":
                self._read_entry(row)
            elif table.kind == "comparison":
                self._read_comparison(row, table)
            elif table.kind == "inventory":
                self.inventory.append(Assessment(tuple(self._of_kind(row, "object", None)), row, table.headers))

    def _read_comparison(self, row: Row, table: Table) -> None:
        """Read a claim's row. A route counts in its own column, and an absence in any."""
        claims = self._of_kind(row, "claim", CLAIM)
        self.comparison.append(Assessment(tuple(claims), row, table.headers))
        behind = list(self._of_kind(row, "routes", ROUTE).values())
        behind += [absence for key in row.cells for absence in self._of_kind(row, key, ABSENCE).values()]
        for claim in claims.values():
            for other in behind:
                self._relate(ASSESSED_AGAINST, claim, other, None)

    def _read_entry(self, row: Row) -> None:
        routes = self._of_kind(row, "route", ROUTE)
        objects = self._of_kind(row, "object", OBJECT)
        claims = self._of_kind(row, "claims", CLAIM)
        for name, route in routes.items():
            for claim in claims.values():
                self._relate(ASSESSED_AGAINST, claim, route, name)
            for acted_on in objects.values():
                self._relate(ACTS_ON, route, acted_on, name)
        function, status, mismatch = (bare_value(row.plain(key)) for key in ("function", "status", "mismatch"))
        is_other = function.lower().startswith("other")
        self.ledger.append(
            LedgerEntry(
                routes=tuple(routes),
                function=re.sub(r"(?i)^other\s*(?:[—–:]|-+)\s*", "other — ", function)
                if is_other
                else function.lower(),
                status=status.lower(),
                objects=tuple(objects),
                claims=tuple(claims),
                mismatch=None if denies_mismatch(mismatch) else mismatch,
                row=row,
            )
        )

    def _add_mentions(self, document: Document, name: str) -> None:
        for reference in document.references:
            to = self.targets[reference].record
            if to and to != reference.record and reference not in self._related and kind_of(to) != SOURCE:
                origin = reference.record or ReportSection(name, reference.section)
                self.links.append(Link(origin, to, MENTIONS, reference.at, origin))
