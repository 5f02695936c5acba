"""The headings of one page, and its table of contents."""

from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from mkdocs_epireport.model.documents import Heading
from mkdocs_epireport.reading.slugs import Slugs
from mkdocs_epireport.site.contents import Section
from mkdocs_epireport.site.render_options import TocOptions


class Headings:
    """Writes the headings of one page, and collects them for its table of contents."""

    def __init__(self, options: TocOptions) -> None:
        self._options = options
        self.sections: list[Section] = []  # those that `toc_depth` lets into the table of contents

    def tag(self, section: Section, html: str) -> Markup:
        if section.level in self._options.levels:
            self.sections.append(section)
        slug, sign = escape(section.slug), self._options.permalink
        link = f'<a class="headerlink" href="#{slug}" title="Permanent link">{sign}</a>' if sign else ""
        return Markup(f'<h{section.level} id="{slug}">{html}{link}</h{section.level}>')

    def table_of_contents(self, first: int) -> str:
        """Write what `[TOC]` stands for: a list of the sections from the index `first` on."""
        title = f'<span class="toctitle">{escape(self._options.title)}</span>' if self._options.title else ""
        return f'<div class="toc" data-search-exclude>{title}{_as_list(self.sections[first:])}</div>'


def _as_list(sections: Sequence[Section]) -> str:
    branches: list[tuple[Section, list[Section]]] = []
    for section in sections:
        if branches and section.level > branches[-1][0].level:
            branches[-1][1].append(section)
        else:
            branches.append((section, []))
    items = (
        f'<li><a href="#{escape(top.slug)}">{escape(top.title)}</a>{_as_list(below)}</li>' for top, below in branches
    )
    return f"<ul>{''.join(items)}</ul>" if branches else ""


def usual_slugs(headings: Sequence[Heading]) -> dict[str, str]:
    """Map each heading's slug to the one that it would have without the site's `toc` options."""
    slugs = Slugs()
    return {heading.slug: slugs.add(heading.text.plain, heading.declares) for heading in headings}
