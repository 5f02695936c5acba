"""Lines of a source file as HTML. Their numbers are attributes, so that copying them gives only their text."""

from collections.abc import Callable, Iterable
from html import escape

from markupsafe import Markup

from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.results import Excerpt, QuotationResult


def quoted(result: QuotationResult, highlight: Callable[[str, str, str, str], str]) -> Iterable[tuple[int | None, str]]:
    """A gap keeps its mark as text, so that copying gives the quotation. The stylesheet adds its size."""
    path, html, offset = result.citation.path if result.citation else "", "", 0
    for gap in result.gaps:
        title = f' title="{gap.size} left out"' if gap.size else ""
        marks = result.text[gap.start : gap.end].split("\n")
        html += highlight(result.text[offset : gap.start], path, "", "")
        html += f'<span class="epi-gap"{title}>{escape(marks[0])}</span>' + escape("".join(f"\n{m}" for m in marks[1:]))
        offset = gap.end
    lines = (html + highlight(result.text[offset:], path, "", "")).split("\n")
    return zip(result.line_numbers or [None] * len(lines), lines, strict=True)


def numbered(lines: Iterable[tuple[int | None, str]]) -> Markup:
    """Each line is HTML."""
    tags = (f'<span data-line="{number}">{line}</span>' if number else f"<span>{line}</span>" for number, line in lines)
    return Markup("\n".join(tags))


def surrounding(excerpt: Excerpt, quoted: Lines) -> Markup:
    """With the quoted lines in bold."""
    tags = (
        f'<{tag} data-line="{number}">{escape(line, quote=False)}</{tag}>'
        for number, line in enumerate(excerpt.lines, excerpt.first)
        for tag in ["b" if quoted[0] <= number <= quoted[1] else "i"]
    )
    return Markup("\n".join(tags))
