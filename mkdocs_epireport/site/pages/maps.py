"""Which records a map shows: all that stand behind the claims, or those around one record."""

from collections.abc import Iterable

from mkdocs_epireport.model.vocabulary import ACTS_ON, ASSESSED_AGAINST, CLAIM, MENTIONS, PART_OF, SUPERSEDED_BY
from mkdocs_epireport.site.analysis_index import AnalysisIndex
from mkdocs_epireport.site.pages.diagram import Diagram, Graph, draw

# What stands to the left of a record, and to its right.
_SIDES = {
    ASSESSED_AGAINST: ("Claims", "Routes"),
    ACTS_ON: ("Acted on by", "Acts on"),
    PART_OF: ("Parts", "Part of"),
    SUPERSEDED_BY: ("Supersedes", "Superseded by"),
}


class Maps:
    """Each is None where it would have no curve."""

    def __init__(self, index: AnalysisIndex) -> None:
        self._index = index
        self._records = index.analysis.records
        self._superseded = dict(index.analysis.pairs(SUPERSEDED_BY))

    def whole(self) -> Diagram | None:
        """Every claim, and every route and object with a link."""
        acting = [name for name in self._records if self._index.outgoing(name, ACTS_ON)]
        return self._behind([claim.id for claim in self._index.claims], acting)

    def of(self, record_id: str) -> Diagram | None:
        """What stands behind a claim, or the neighbours of any other record. Mentions count where nothing else does."""
        behind = self._behind([record_id]) if self._records[record_id].kind == CLAIM else None
        return (
            behind
            or self._around(record_id, _SIDES)
            or self._around(record_id, {MENTIONS: ("Mentioned in", "Mentions")})
        )

    def _behind(self, claims: list[str], more_routes: Iterable[str] = ()) -> Diagram | None:
        assessed = [(claim, route) for claim in claims for route in self._index.outgoing(claim, ASSESSED_AGAINST)]
        routes = list(dict.fromkeys([*(route for _, route in assessed), *more_routes]))
        acting = [(route, acted_on) for route in routes for acted_on in self._index.outgoing(route, ACTS_ON)]
        objects = list(dict.fromkeys(acted_on for _, acted_on in acting))
        title = "Routes and absences" if any(map(self._index.absences_of, claims)) else "Routes"
        return self._draw({"Claims": claims, title: routes, "Objects": objects}, [*assessed, *acting])

    def _around(self, record_id: str, sides: dict[str, tuple[str, str]]) -> Diagram | None:
        placed, columns = {record_id}, []
        for side, ends in enumerate((self._index.incoming, self._index.outgoing)):
            titles, column = [], []
            for relation, names in sides.items():
                if found := [
                    name for name in ends(record_id, relation) if name in self._records and name not in placed
                ]:
                    titles.append(names[side])
                    column += found
                    placed.update(found)
            columns.append((" · ".join(titles), column))
        left, right = columns
        pairs = [*((name, record_id) for name in left[1]), *((record_id, name) for name in right[1])]
        return self._draw(dict([left, ("This record", [record_id]), right]), pairs)

    def _draw(self, columns: dict[str, list[str]], pairs: list[tuple[str, str]]) -> Diagram | None:
        mismatches = {pair: self._has_mismatch(*pair) for pair in pairs}
        return draw(Graph(columns, mismatches), self._records, self._superseded) if pairs else None

    def _has_mismatch(self, origin: str, to: str) -> bool:
        is_claim = self._records[origin].kind == CLAIM
        return is_claim and any(entry.mismatch for entry in self._index.entries_between(origin, to))
