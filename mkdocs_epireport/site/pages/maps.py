"""The maps of claims, routes and objects: which records each shows, how it is laid out, and its SVG."""

import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from statistics import fmean
from typing import NamedTuple

from markupsafe import Markup

from mkdocs_epireport.model.documents import Record
from mkdocs_epireport.model.vocabulary import ACTS_ON, ASSESSED_AGAINST, CLAIM, MENTIONS, PART_OF, SUPERSEDED_BY
from mkdocs_epireport.site.analysis_index import AnalysisIndex, grouped
from mkdocs_epireport.site.text.page_links import Links

NODE_WIDTH, LINE_HEIGHT = 190, 13

_GUTTER, _GAP, _TOP, _PADDING = 58, 8, 22, 9
_LABEL_WIDTH, _ID_WIDTH = 30, 33  # in letters of a usual width
_SWEEPS = 3

# What stands to the left of a record, and to its right.
_SIDES = {
    ASSESSED_AGAINST: ("Claims", "Routes"),
    ACTS_ON: ("Acted on by", "Acts on"),
    PART_OF: ("Parts", "Part of"),
    SUPERSEDED_BY: ("Supersedes", "Superseded by"),
}


class Graph(NamedTuple):
    columns: Mapping[str, Sequence[str]]  # IDs by title
    pairs: Mapping[tuple[str, str], bool]  # from one column to the next: whether the pair has a mismatch


class Node(NamedTuple):
    record: Record
    x: int
    y: int
    height: int
    label_lines: Sequence[str]
    small_lines: Sequence[str]


class Edge(NamedTuple):
    origin: str
    to: str
    curve: str
    has_mismatch: bool


class Diagram(NamedTuple):
    """A map that is laid out, with its sizes in pixels."""

    titles: dict[str, int]  # of the columns, each with its x
    nodes: list[Node]
    edges: list[Edge]
    width: int
    height: int


class Maps:
    """Chooses and lays out the maps of one analysis. A map with no link to show is None."""

    def __init__(self, index: AnalysisIndex) -> None:
        self._index = index
        self._records = index.analysis.records
        self._superseded = dict(index.analysis.pairs(SUPERSEDED_BY))

    def whole(self) -> Diagram | None:
        """Map every claim, and every route and object that has a link."""
        acting = [name for name in self._records if self._index.outgoing(name, ACTS_ON)]
        return self._behind([claim.id for claim in self._index.claims], acting)

    def of(self, record_id: str) -> Diagram | None:
        """Map what stands behind a claim, or the neighbours of any other record. Mentions count if it has no others."""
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


def draw(graph: Graph, records: Mapping[str, Record], superseded: Mapping[str, object]) -> Diagram:
    """Lay out the columns of a graph, and the curves between them."""
    titles = [title for title, column in graph.columns.items() if column]
    columns = [list(graph.columns[title]) for title in titles]
    texts = {name: _texts(name, records[name].title, name in superseded) for column in columns for name in column}
    heights = {name: (len(label) + len(small)) * LINE_HEIGHT + _PADDING for name, (label, small) in texts.items()}
    height = max(sum(heights[name] + _GAP for name in column) for column in columns)
    tops = _tops(columns, heights, height, list(graph.pairs))
    lefts = [1 + index * (NODE_WIDTH + _GUTTER) for index in range(len(columns))]
    nodes = {
        name: Node(records[name], left, _TOP + round(tops[name]), heights[name], *texts[name])
        for left, column in zip(lefts, columns, strict=True)
        for name in column
    }
    edges = _edges(graph.pairs, nodes)
    width = lefts[-1] + NODE_WIDTH + 1
    return Diagram(dict(zip(titles, lefts, strict=True)), list(nodes.values()), edges, width, _TOP + height)


@lru_cache(maxsize=256)
def _texts(record_id: str, title: str, is_superseded: bool) -> tuple[list[str], list[str]]:
    """Wrap the text of a node. Return the lines of its label, and those in small type."""
    label = [] if title == record_id else textwrap.wrap(title, int(_LABEL_WIDTH / _letter_width(title)))
    small = textwrap.wrap(record_id, _ID_WIDTH)
    return label, [*small, "superseded"] if is_superseded else small


def _letter_width(text: str) -> float:
    if any(unicodedata.east_asian_width(letter) in "WF" for letter in text):
        return 2
    return 1 + 0.8 * sum(letter.isupper() or letter in "mw" for letter in text) / max(len(text), 1)


def _tops(
    columns: list[list[str]], heights: dict[str, int], height: int, pairs: list[tuple[str, str]]
) -> dict[str, float]:
    """Place each node near the middle of its neighbours, which untangles the curves. This sorts `columns` in place."""
    neighbours = grouped([*pairs, *((to, origin) for origin, to in pairs)])
    middles = {name: height * (row + 0.5) / len(column) for column in columns for row, name in enumerate(column)}
    is_tangled = sum(len(column) > 1 for column in columns) > 1
    for column in columns[::-1] * (_SWEEPS if is_tangled else 1) + columns[-1:]:
        wanted = {name: fmean([middles[other] for other in neighbours[name]] or [height]) for name in column}
        column.sort(key=wanted.__getitem__)
        middles |= _spread(wanted, column, heights, height)
    return {name: middle - heights[name] / 2 for name, middle in middles.items()}


def _spread(wanted: dict[str, float], column: list[str], heights: dict[str, int], height: int) -> dict[str, float]:
    """Find the vertical middles that are nearest to the wanted ones, with no two nodes overlapping."""
    packed, top = {}, 0  # each middle, were the nodes stacked from the top
    runs: list[list[float]] = []  # of nodes that touch: how far down each wants to move from there
    for name in column:
        packed[name] = top + heights[name] / 2
        top += heights[name] + _GAP
        runs.append([wanted[name] - packed[name]])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    shifts = [shift for run in runs for shift in [min(max(fmean(run), 0), height - top)] * len(run)]
    return {name: packed[name] + shift for name, shift in zip(column, shifts, strict=True)}


def _edges(pairs: Mapping[tuple[str, str], bool], nodes: dict[str, Node]) -> list[Edge]:
    """Draw a curve for each pair. The curves of one node meet its side one below another."""
    in_order = sorted(pairs, key=lambda pair: (nodes[pair[0]].y, nodes[pair[1]].y))
    leaving, arriving = grouped(in_order), grouped((to, origin) for origin, to in in_order)

    def port(name: str, others: list[str], other: str) -> int:
        return nodes[name].y + nodes[name].height * (others.index(other) + 1) // (len(others) + 1)

    edges = []
    for origin, to in in_order:
        left, right = nodes[origin].x + NODE_WIDTH, nodes[to].x
        start, end, middle = port(origin, leaving[origin], to), port(to, arriving[to], origin), (left + right) // 2
        curve = f"M{left} {start}C{middle} {start} {middle} {end} {right} {end}"
        edges.append(Edge(origin, to, curve, pairs[origin, to]))
    return edges


def svg_shapes(diagram: Diagram, links: Links, href: str) -> Markup:
    """Write the content of a map's `svg` element. `href` is the name of the attribute that makes a link."""
    titles = (f'<text class="epi-column" x="{x}" y="13">{escape(title)}</text>' for title, x in diagram.titles.items())
    nodes = (_node(node, links, href) for node in diagram.nodes)
    return Markup("".join([*titles, *map(_edge, diagram.edges), *nodes]))


def _edge(edge: Edge) -> str:
    style = ' class="epi-differs"' if edge.has_mismatch else ""
    return f'<path d="{edge.curve}" data-ends="{edge.origin} {edge.to}"{style}/>'


def _node(node: Node, links: Links, href: str) -> str:
    name = node.record.id
    lines = [*(("", line) for line in node.label_lines), *((' class="epi-sub"', line) for line in node.small_lines)]
    shapes = f'<rect x="{node.x}" y="{node.y}" width="{NODE_WIDTH}" height="{node.height}"/>' + " ".join(
        f'<text x="{node.x + 7}" y="{node.y + 1 + row * LINE_HEIGHT}"{style}>{escape(line, quote=False)}</text>'
        for row, (style, line) in enumerate(lines, 1)
    )
    style = f"epi-kind-{node.record.kind}"
    if links.analysis_index.is_superseded(name):
        style += " epi-old"
    if links.is_page_of(name):
        return f'<g class="{style} epi-here">{shapes}</g>'
    return f'<a class="{style}" {href}="{links.record_url(name)}" data-epi-id="{name}">{shapes}</a>'
