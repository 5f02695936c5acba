"""The shapes of a map as SVG."""

from html import escape

from markupsafe import Markup

from mkdocs_epireport.site.pages.diagram import LINE_HEIGHT, NODE_WIDTH, Diagram, Edge, Node
from mkdocs_epireport.site.text.links import Links


def svg_shapes(diagram: Diagram, links: Links, href: str) -> Markup:
    """`href` is the name of the attribute that makes a link."""
    titles = (f'<text class="epi-column" x="{x}" y="13">{escape(title)}</text>' for title, x in diagram.titles.items())
    nodes = (_node(node, links, href) for node in diagram.nodes)
    return Markup("".join([*titles, *map(_edge, diagram.edges), *nodes]))


def _edge(edge: Edge) -> str:
    style = ' class="epi-differs"' * edge.has_mismatch
    return f'<path d="{edge.curve}" data-ends="{edge.origin} {edge.to}"{style}/>'


def _node(node: Node, links: Links, href: str) -> str:
    name = node.record.id
    lines = [*(("", line) for line in node.label_lines), *((' class="epi-sub"', line) for line in node.small_lines)]
    shapes = f'<rect x="{node.x}" y="{node.y}" width="{NODE_WIDTH}" height="{node.height}"/>' + " ".join(
        f'<text x="{node.x + 7}" y="{node.y + 1 + row * LINE_HEIGHT}"{style}>{escape(line, quote=False)}</text>'
        for row, (style, line) in enumerate(lines, 1)
    )
    style = f"epi-kind-{node.record.kind}" + " epi-old" * links.analysis_index.is_superseded(name)
    if links.is_page_of(name):
        return f'<g class="{style} epi-here">{shapes}</g>'
    return f'<a class="{style}" {href}="{links.record_url(name)}" data-epi-id="{name}">{shapes}</a>'
