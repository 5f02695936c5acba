"""Lines of a source file as HTML. Their numbers are attributes, so that copying them gives only their text."""

from collections.abc import Callable, Iterable
from html import escape

from markupsafe import Markup

from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.results import Excerpt, Gap, LeadIn, QuotationResult, between_gaps


def quoted(result: QuotationResult, highlight: Callable[[str, str, str, str], str]) -> Iterable[tuple[int | None, str]]:
    """A gap keeps its mark as text, so that copying gives the quotation. The stylesheet adds its size."""
    path, lead_ins = result.citation.path if result.citation else "", iter(result.lead_ins)
    first, *others = (
        highlight(piece, path, *next(lead_ins, LeadIn())) if piece.strip() else piece
        for piece in between_gaps(result.text, result.gaps)
    )
    rest = (_gap(gap, result.text) + piece for gap, piece in zip(result.gaps, others, strict=True))
    lines = "".join([first, *rest]).split("\n")
    return zip(result.line_numbers or [None] * len(lines), lines, strict=True)


def _gap(gap: Gap, quoted: str) -> str:
    title = f' title="{gap.size} left out"' if gap.size else ""
    mark, line_break, more = escape(quoted[gap.start : gap.end]).partition("\n")
    return f'<span class="epi-gap"{title}>{mark}</span>{line_break}{more}'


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
