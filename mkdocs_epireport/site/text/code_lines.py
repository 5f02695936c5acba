"""Lines of a source file as HTML. Their numbers are attributes, so that copying them gives only their text."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeAlias

from markupsafe import Markup

from mkdocs_epireport.model.citations import Lines
from mkdocs_epireport.model.results import Excerpt, Part, QuotationResult

Highlighter: TypeAlias = Callable[[str, str, str, str], str]  # of a text, its path, and the text before and after it


def quoted(result: QuotationResult, highlight: Highlighter) -> Iterable[tuple[int | None, str]]:
    """Return the number and the HTML of each line of a quotation: the source's if it is verified, else the author's."""
    path = result.citation.path if result.citation else ""
    if result.passage is None:
        return [(None, line) for line in highlight(result.text, path, "", "").split("\n")]
    html = "".join(_part(part, path, highlight) for part in result.passage.parts)
    return zip(result.passage.line_numbers, html.split("\n"), strict=True)


def _part(part: Part, path: str, highlight: Highlighter) -> str:
    match part.role:
        case "quoted":
            return highlight(part.text, path, *part.lead_in)
        case "unquoted":
            return f'<span class="epi-unquoted" title="Not quoted">{escape(part.text, quote=False)}</span>'
        case "gap":  # the stylesheet shows the title, so that copying leaves it out
            return f'<span class="epi-gap" title="{part.gap.size} left out">{part.text}</span>'
        case "space":
            return part.text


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
