"""The geometry of the claims → routes → objects map."""

from statistics import fmean
from typing import NamedTuple

from mkdocs_epireport.model.vocabulary import ACTS_ON, ASSESSED_AGAINST
from mkdocs_epireport.site.analysis_index import AnalysisIndex, grouped

WIDTH, NODE_WIDTH, NODE_HEIGHT = 690, 186, 34

_PITCH = NODE_HEIGHT + 8
_TOP = 24
_COLUMN_STEP = (WIDTH - NODE_WIDTH - 2) // 2
_SWEEPS = 4


class Node(NamedTuple):
    id: str
    column: int
    x: int
    y: int


class Edge(NamedTuple):
    origin: str
    to: str
    curve: str
    has_mismatch: bool


class Diagram(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    height: int
    width: int = WIDTH
    node_width: int = NODE_WIDTH
    node_height: int = NODE_HEIGHT
    columns: tuple[int, ...] = (1, 1 + _COLUMN_STEP, 1 + 2 * _COLUMN_STEP)


def draw(analysis_index: AnalysisIndex) -> Diagram | None:
    """Every claim, and every route and object with a link. None where there is no link at all."""
    assessed, acting = analysis_index.analysis.pairs(ASSESSED_AGAINST), analysis_index.analysis.pairs(ACTS_ON)
    if not assessed and not acting:
        return None
    columns = [
        [claim.id for claim in analysis_index.claims],
        list(dict.fromkeys([*analysis_index.assessed_routes, *(route for route, _ in acting)])),
        list(dict.fromkeys(acted_on for _, acted_on in acting)),
    ]
    pairs = [*assessed, *acting]
    rows = _rows(columns, grouped([*pairs, *((to, origin) for origin, to in pairs)]))
    nodes = {
        name: Node(name, index, 1 + index * _COLUMN_STEP, _TOP + round(rows[name] * _PITCH))
        for index, column in enumerate(columns)
        for name in column
    }
    edges = [
        Edge(
            origin,
            to,
            _curve(nodes[origin], nodes[to]),
            any(e.mismatch for e in analysis_index.entries_between(origin, to)),
        )
        for origin, to in pairs
    ]
    return Diagram(list(nodes.values()), edges, _TOP + max(map(len, columns)) * _PITCH)


def _rows(columns: list[list[str]], neighbours: dict[str, list[str]]) -> dict[str, float]:
    """Each node moves toward the middle of its neighbours, which untangles the edges. Sorts the columns."""
    height = max(map(len, columns))
    rows = {name: float(row) for column in columns for row, name in enumerate(column)}
    for column in [columns[2], columns[1], columns[0]] * _SWEEPS + [columns[2]]:
        wanted = {name: fmean([rows[other] for other in neighbours[name]] or [height]) for name in column}
        column.sort(key=wanted.__getitem__)
        free = 0.0
        for index, name in enumerate(column):
            rows[name] = min(max(wanted[name], free), height - len(column) + index)
            free = rows[name] + 1
    return rows


def _curve(origin: Node, to: Node) -> str:
    left, middle = origin.x + NODE_WIDTH, (origin.x + NODE_WIDTH + to.x) // 2
    start, end = origin.y + NODE_HEIGHT // 2, to.y + NODE_HEIGHT // 2
    return f"M{left} {start}C{middle} {start} {middle} {end} {to.x} {end}"
