"""The links that lead to a record from outside its analysis.

The stored pages of an analysis do not depend on any other, so these are added each time that a page is published.
"""

from typing import NamedTuple

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination
from mkdocs_epireport.site.analysis_index import AnalysisIndex
from mkdocs_epireport.site.contents import Rendered, Section

SECTION = Section(2, "epi-linked-from", "Linked from elsewhere")

_FOOT = '<p class="epi-foot"'


class Backlink(NamedTuple):
    """A link to a record from another analysis or from a page of the docs."""

    to: str  # the page of a record or a source
    origin: Destination
    title: str
    analysis: str | None = None  # None: it starts on a loose page, or on one of `docs_dir`
    record: str | None = None


def links_out_of(index: AnalysisIndex) -> list[Backlink]:
    """List the links to other analyses' records. Each starts at the record that holds it, or else at its section."""
    analysis, links = index.analysis, []
    name = analysis.name if analysis.kind == "analysis" else None
    for reference, target in analysis.targets.items():
        if not (target.foreign_record and target.destination):
            continue
        if record := analysis.records.get(reference.record or ""):
            origin, title = Destination(paths.record_page(analysis.name, record.id)), record.title
        else:
            heading, document = index.heading_above(reference.at), analysis.documents[reference.at.file]
            origin = Destination(analysis.pages[document.path], heading.slug if heading else "")
            title = " › ".join(dict.fromkeys([document.title, index.section_title(reference.at)]))
        links.append(Backlink(target.destination.path, origin, title, name, record.id if record else None))
    return list(dict.fromkeys(links))


def with_section(page: Rendered, html: str) -> Rendered:
    """Put the section of backlinks above a page's footer, or at its end if a user's template has no footer."""
    place = page.html.rfind(_FOOT if _FOOT in page.html else "</div>")
    return Rendered(page.html[:place] + html + page.html[place:], [*page.sections, SECTION])
