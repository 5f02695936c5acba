"""The text of records as the HTML of one page: each token gives way to what its mark means here."""

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Protocol

from markupsafe import Markup

from mkdocs_epireport.model.citations import Quotation
from mkdocs_epireport.model.documents import (
    CodeSpan,
    Document,
    Field,
    FieldLines,
    Heading,
    Mark,
    Passage,
    Prose,
    Reference,
    Row,
    Table,
)
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.vocabulary import SEE_RECORD
from mkdocs_epireport.site.contents import Section
from mkdocs_epireport.site.text.conversion import Conversion
from mkdocs_epireport.site.text.fragments import TAG, borrowed
from mkdocs_epireport.site.text.links import ON_REFERENCES, Links
from mkdocs_epireport.site.text.quoted_lines import quoted_lines

_PIECE = re.compile(rf"{TAG}|(0q[0-9a-f]{{16}})(\d+)([xb])")
_TOKEN = re.compile(r"(0q[0-9a-f]{16})(\d+)[xb]")
_OWN_TARGET = re.compile(r' (?:href|src)="0q[0-9a-f]{16}(\d+)x"')
_ALT = re.compile(r' alt="([^"]*)"')
_OWN_SLUG = re.compile(r"\s*\{:?\s*#[\w.:-]+[^{}]*\}$")
_MARKED_ON_THE_WORD = (
    *ON_REFERENCES,
    "bad-attribution",
    "bad-range",
    "missing-path",
    "missing-symbol",
    "search-mismatch",
    "bad-search",
)


class Material(Protocol):
    """What the pages of one analysis share."""

    def conversion(self, file: str) -> Conversion: ...

    def highlighted(self, text: str, path: str) -> str: ...


class Writer:
    """Templates know it as `write`."""

    def __init__(self, links: Links, material: Material, render: Callable[..., str], permalink: str) -> None:
        self.links = links
        self.analysis_index = links.analysis_index
        self.material = material
        self.render = render
        self.permalink = permalink
        self.sections: list[Section] = []
        self._title: Heading | None = None
        self._lift: int | None = None  # while a passage is shown away from its report: how far its headings rise
        self._loans = 0

    def section(self, slug: str, title: str) -> Markup:
        """One of the page's own headings."""
        return self._heading_tag(Section(2, f"epi-{slug}", title), escape(title))

    def title(self, document: Document | None, title: str, shown: str = "", *others: str) -> Markup:
        """The page's first heading. It stands in for the document's own, if that says the same."""
        first = document.headings[0] if document and document.headings else None
        names = [name.casefold() for name in (title, *others)]
        if first is None or first.level != 1 or first.text.plain.casefold() not in names:
            return Markup("<h1>{}</h1>").format(shown or title)
        self._title = first
        return Markup('<h1 id="{}">{}</h1>').format(first.slug, shown or self.prose(first.text))

    def body(self, document: Document) -> Markup:
        conversion = self.material.conversion(document.path)
        return self._expand(conversion.body, conversion)

    def passage(self, passage: Passage) -> Markup:
        document = self.analysis_index.analysis.documents[passage.at.file]
        if not passage.slug:
            return self.body(document)
        conversion = self.material.conversion(document.path)
        self._lift = next(heading.level for heading in document.headings if heading.slug == passage.slug) - 2
        try:
            return self._expand(self._on_loan(conversion.passage(passage), document.path), conversion)
        finally:
            self._lift = None

    def prose(self, prose: Prose) -> Markup:
        conversion = self.material.conversion(prose.at.file)
        html = conversion.inline(prose)
        is_home = self.analysis_index.analysis.pages[prose.at.file] == self.links.urls.path
        return self._expand(html if is_home else self._on_loan(html, prose.at.file), conversion)

    def cell(self, prose: Prose, routes: Iterable[str]) -> Markup:
        """A ledger cell, whose "see record" leads to the record."""
        html = self.prose(prose)
        route = next(filter(self.analysis_index.analysis.declares, routes), None)
        if route is None or not (found := SEE_RECORD.match(html)) or html[found.end() : found.end() + 1].isalnum():
            return html
        return Markup('<a href="{}">{}</a>').format(self.links.record_url(route), found[0]) + html[found.end() :]

    def lines(self, quotation: Quotation) -> list[tuple[int | None, Markup]]:
        return quoted_lines(self.analysis_index.evidence.quotations[quotation], self.material.highlighted)

    def notes(self, *parts: Prose | Row) -> list[Finding]:
        """The findings on the lines of a block that no word of it is marked for."""
        cells = [cell for part in parts if isinstance(part, Row) for cell in part.cells.values()]
        lines = dict.fromkeys(part.at[:2] for part in (*parts, *cells))
        found = (finding for line in lines for finding in self.analysis_index.findings_on_line.get(line, ()))
        return [finding for finding in found if finding.level != "notice" and finding.code not in _MARKED_ON_THE_WORD]

    def _on_loan(self, html: str, file: str) -> str:
        if "<" not in html:
            return html
        self._loans += 1
        return borrowed(html, f"epi{self._loans}-", self.links.urls.to(self.analysis_index.analysis.pages[file]))

    def _expand(self, html: str, conversion: Conversion) -> Markup:
        if conversion.prefix not in html:
            return Markup(html)
        literal: list[str] = []  # the open elements in which a word is only text
        closers: list[str] = []

        def as_written(token: re.Match[str]) -> str:
            return escape(conversion.marks[int(token[2])][1]) if token[1] == conversion.prefix else token[0]

        def replace(piece: re.Match[str]) -> str:
            is_closing, name, prefix, index, kind = piece.groups()
            if name is None:
                if prefix != conversion.prefix:
                    return piece[0]
                mark, written = conversion.marks[int(index)]
                if kind == "x" and literal:
                    return written if literal[-1] in ("script", "style") else escape(written)
                return self._mark(mark, written)
            if is_closing:
                if literal[-1:] == [name]:
                    literal.pop()
                return closers.pop() if name == "a" and closers else piece[0]
            if name in ("a", "code", "pre", "script", "style", "textarea"):
                literal.append(name)
            target = _OWN_TARGET.search(piece[0]) if f'="{conversion.prefix}' in piece[0] else None
            item = conversion.marks[int(target[1])][0].item if target and conversion.prefix in target[0] else None
            opening, closing = _TOKEN.sub(as_written, piece[0]), "</a>"
            if isinstance(item, Reference) and name == "img":
                alt = _ALT.search(opening)
                opening = self.links.image(item, alt[1].replace("<", "&lt;") if alt else "", opening)
            elif isinstance(item, Reference) and name == "a":
                attributes = _OWN_TARGET.sub("", piece[0])[2:-1] if self.links.urls.settings.allow_html else ""
                opening, closing = self.links.around(item, _TOKEN.sub(as_written, attributes))
            if name == "a":
                closers.append(closing)
            return opening

        # A link that the converter did not take for one shows as it was written.
        html = re.sub(r"\]\((0q[0-9a-f]{16}\d+x)\)", r"\1", html)
        return Markup(_PIECE.sub(replace, html))

    def _mark(self, mark: Mark, written: str) -> str:
        item = mark.item
        if isinstance(item, CodeSpan):
            return self.links.code(item)
        if isinstance(item, Reference):
            return escape(written) if item.form in ("link", "image") else self.links.word(item, written)
        if isinstance(item, Quotation):
            return self.render("quotation.html", quotation=item, outcome=self.analysis_index.evidence.quotations[item])
        if isinstance(item, Search):
            result, slug = self.analysis_index.evidence.searches[item], self.analysis_index.search_slugs[item]
            return self.render("search.html", search=item, result=result, slug=slug)
        if isinstance(item, FieldLines):
            return self.render("fields.html", fields=[field for field in item.fields if not self._heads_page(field)])
        if isinstance(item, Table):
            return self._table(item)
        return self._heading(item) if isinstance(item, Heading) and item is not self._title else ""

    def _heads_page(self, field: Field) -> bool:
        return field.key == "label" and self._lift is not None

    def _table(self, table: Table) -> str:
        if table.kind == "ledger":
            return self.render("ledger.html", rows=table.rows, headers=table.headers)
        return self.render("table.html" if table.kind == "plain" else "rows.html", table=table)

    def _heading(self, heading: Heading) -> str:
        declared = heading.declares if self.analysis_index.analysis.declares(heading.declares) else None
        if declared:
            html = self.links.id(declared) + heading.text.plain.removeprefix(declared)
        else:
            html = self.prose(heading.text)
        html = Markup(_OWN_SLUG.sub("", html))
        if self._lift is None:
            title = _OWN_SLUG.sub("", heading.text.plain)
            tag = self._heading_tag(Section(max(heading.level, 2), heading.slug, title), html)
        else:
            tag = Markup(f"<h{heading.level - self._lift}>{html}</h{heading.level - self._lift}>")
        notes = self.notes(heading.text)
        return str(tag) + (
            self.render("declaration.html", record_id=declared, notes=notes) if declared or notes else ""
        )

    def _heading_tag(self, section: Section, html: str) -> Markup:
        self.sections.append(section)
        slug = escape(section.slug)
        sign = (
            f'<a class="headerlink" href="#{slug}" title="Permanent link">{self.permalink}</a>'
            if self.permalink
            else ""
        )
        return Markup(f'<h{section.level} id="{slug}">{html}{sign}</h{section.level}>')
