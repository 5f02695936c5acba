"""The lines of a quotation as HTML, with their numbers, their colours and their gaps."""

from collections.abc import Callable
from html import escape

from markupsafe import Markup

from mkdocs_epireport.model.results import QuotationResult


def quoted_lines(result: QuotationResult, highlight: Callable[[str, str], str]) -> list[tuple[int | None, Markup]]:
    """A gap keeps its mark as text, so that copying gives the quotation. The stylesheet adds its size."""
    path, html, offset = result.citation.path if result.citation else "", "", 0
    for gap in result.gaps:
        title = f' title="{gap.size} left out"' if gap.size else ""
        marks = result.text[gap.start : gap.end].split("\n")
        html += highlight(result.text[offset : gap.start], path)
        html += f'<span class="epi-gap"{title}>{escape(marks[0])}</span>' + escape("".join(f"\n{m}" for m in marks[1:]))
        offset = gap.end
    lines = (html + highlight(result.text[offset:], path)).split("\n")
    return list(zip(result.line_numbers or [None] * len(lines), map(Markup, lines), strict=True))
