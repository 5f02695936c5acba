"""Writes the text of records as the HTML of one page, by replacing each token that `document_html.py` left in it."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from html import escape as escape_text

from markupsafe import Markup, escape

from mkdocs_epireport.model.citations import Excerpt, Quotation
from mkdocs_epireport.model.documents import (
    Caption,
    CodeSpan,
    Document,
    Field,
    FieldLines,
    Heading,
    Mark,
    Passage,
    Prose,
    Record,
    Reference,
    Row,
    Table,
)
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Displayed
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import LEDGER, SEE_RECORD, field_key
from mkdocs_epireport.site import element_ids
from mkdocs_epireport.site.contents import Section
from mkdocs_epireport.site.element_ids import field_id
from mkdocs_epireport.site.text import highlight
from mkdocs_epireport.site.text.analysis_texts import AnalysisTexts
from mkdocs_epireport.site.text.document_html import Conversion
from mkdocs_epireport.site.text.fragments import has_own_ids, with_own_ids
from mkdocs_epireport.site.text.headings import Headings
from mkdocs_epireport.site.text.page_links import ON_REFERENCES, Links

_TOKEN = re.compile(r"(0q[0-9a-f]{16})(\d+)([xb])")
_LITERAL = ("a", "code", "pre", "script", "style", "textarea")  # in these, a word is only text
# Any other tag matters only if it has attributes, which may hold a token.
_PIECE = re.compile(
    rf"""<(/?)((?:{"|".join(_LITERAL)})(?=>)|[a-zA-Z][\w-]*+(?!>))(?:"[^"]*"|[^>"])*+>|{_TOKEN.pattern}"""
)
_OWN_TARGET = re.compile(r' (?:href|src)="(0q[0-9a-f]{16})(\d+)x"')
_UNCONVERTED_LINK = re.compile(r"\]\((0q[0-9a-f]{16}\d+x)\)")
_ALT = re.compile(r' alt="([^"]*)"')

_OWN_SLUG = re.compile(r"\s*\{:?\s*#[\w.:-]+[^{}]*\}$")
_DECLARED_ID = re.compile(r"^.*?</a>(?:</\w+>)*\s*(?:[—–]|-+)\s*")
_MARKED_ON_THE_WORD = (
    *ON_REFERENCES,
    "bad-attribution",
    "bad-range",
    "missing-path",
    "missing-symbol",
    "search-mismatch",
    "stale-evidence",
    "bad-search",
)


class Writer:
    """Writes the text, headings and quotations of one page. Templates know it as `write`."""

    def __init__(self, links: Links, texts: AnalysisTexts, render: Callable[..., str], headings: Headings) -> None:
        self.links = links
        self.analysis_index = links.analysis_index
        self.noted: list[Finding] = []  # those that are shown in their places
        self._texts = texts
        self._pieces = links.pieces
        self._render = render
        self._headings = headings
        self._title: Heading | None = None
        self._lift: int | None = None  # while a passage is shown away from its report: how far its headings rise
        self._copies = 0  # of text from other pages
        self._ids: set[str] = set()

    def section(self, slug: str, title: str) -> Markup:
        """Write a heading that the template adds to the page."""
        return self._headings.tag(Section(2, f"epi-{slug}", title), escape(title))

    def title(self, document: Document | None, title: str, shown: str = "", *others: str) -> Markup:
        """Write the page's first heading. It stands in for the document's own, if that says the same."""
        first = document.headings[0] if document and document.headings else None
        names = [name.casefold() for name in (title, *others)]
        if first is None or first.level != 1 or first.text.plain.casefold() not in names:
            return Markup("<h1>{}</h1>").format(shown or title)
        self._title = first
        html = self._other_anchors(first) + (shown or self.prose(first.text))
        return Markup('<h1 id="{}">{}</h1>').format(first.slug, html)

    def label_with_links(self, record: Record) -> Markup | None:
        """Write a record's label with its links, or return None if it has none."""
        heading = self.analysis_index.heading_above(record.at)
        text = record.label_text or (heading.text if heading and heading.declares == record.id else None)
        if not (record.label and text and any(each.form == "link" for each in text.references)):
            return None
        html = self.prose(text)
        return html if record.label_text else Markup(_OWN_SLUG.sub("", _DECLARED_ID.sub("", html)))

    def body(self, document: Document, without: Iterable[Passage] = ()) -> Markup:
        """Write the text of a document, except for the sections that `moved` writes elsewhere on the page."""
        conversion = self._texts.conversion(document.path)
        first = len(self._headings.sections)
        html = self._expand(conversion.body(without), conversion)
        if marker := self._texts.toc_paragraph(document.path):
            return Markup(str(html).replace(marker, self._headings.table_of_contents(first)))
        return html

    def moved(self, passage: Passage) -> Markup:
        """Write the text below one heading of this page's own document, with the anchor of that heading."""
        conversion = self._texts.conversion(passage.at.file)
        html = conversion.below_heading(passage).replace(self._texts.toc_paragraph(passage.at.file) or "", "")
        return Markup("<span{}></span>").format(self.once(passage.slug)) + self._expand(html, conversion)

    def passage(self, passage: Passage) -> Markup:
        """Write the text below one heading, for a page other than its report's."""
        document = self.analysis_index.analysis.documents[passage.at.file]
        if not passage.slug:
            return self.body(document)
        conversion = self._texts.conversion(document.path)
        self._lift = next(heading.level for heading in document.headings if heading.slug == passage.slug) - 2
        html = conversion.passage(passage).replace(self._texts.toc_paragraph(document.path) or "", "")
        try:
            return self._expand(self._copied(html, document.path), conversion)
        finally:
            self._lift = None

    def prose(self, prose: Prose) -> Markup:
        """Write a heading's text, a field's value or a cell."""
        key = prose.at, prose.text
        if (known := self._pieces.get(key)) is not None:
            return known
        conversion = self._texts.conversion(prose.at.file)
        html = conversion.inline(prose)
        if not has_own_ids(html) and not any(isinstance(mark.item, Displayed) for mark in prose.marks):
            return self._pieces.setdefault(key, self._expand(html, conversion))
        is_home = self.analysis_index.analysis.pages[prose.at.file] == self.links.urls.path
        return self._expand(html if is_home else self._copied(html, prose.at.file), conversion)

    def nested_text(self, prose: Prose) -> Markup:
        """Write a text of a nested value. The path of a file of the same analysis links to its page."""
        analysis = self.analysis_index.analysis
        if document := analysis.document_named(prose):
            url = self.links.urls.to(analysis.pages[document.path])
            return Markup('<a href="{}"><code>{}</code></a>').format(url, prose.text)
        return self.prose(prose)

    def cell(self, prose: Prose, subjects: Iterable[str], column: str = "", title: str = "") -> Markup:
        """Write a cell of a row about the records `subjects`. A "see record" in it leads to them."""
        return _with_record_links(self.prose(prose), self.links, subjects, column, title)

    def once(self, element_id: str) -> Markup:
        """Write an `id` attribute, unless the page has that ID already."""
        is_new = element_id not in self._ids
        self._ids.add(element_id)
        return Markup(f' id="{escape(element_id)}"' if is_new else "")

    def field_id(self, field: Field) -> Markup | str:
        """Write the `id` attribute of a field, if this is the page of its record."""
        own = self._record.fields.get(field.key) if self._record else None
        return self.once(element_ids.field_id(field.key)) if own and own.value.at == field.value.at else ""

    @cached_property
    def _record(self) -> Record | None:
        return self.analysis_index.record_of_page.get(self.links.urls.path)

    @cached_property
    def _excerpts(self) -> dict[Span, Excerpt]:
        return {excerpt.at: excerpt for excerpt in self.analysis_index.evidence.excerpts}

    def evidence(self, item: Displayed) -> Markup:
        """Write a piece of evidence with the template of its kind, which gets it under the name of that kind."""
        if isinstance(item, Quotation):
            return self.quotation(item)
        index = self.analysis_index
        values = {item.kind: item, "result": index.evidence.by_kind[item.kind][item]}
        return Markup(self._render(f"{item.kind}.html", element_id=index.evidence_ids[item.at], **values))

    def quotation(self, quotation: Quotation, *, brief: bool = False) -> Markup:
        """Write a quotation with its caption. A `brief` one lacks its surrounding lines."""
        element_id = self.analysis_index.evidence_ids[quotation.at]
        if (key := ("quotation", quotation.at, brief)) not in self._pieces:
            outcome = self.analysis_index.evidence.quotations[quotation]
            values = {"quotation": quotation, "outcome": outcome, "element_id": element_id, "brief": brief}
            self._pieces[key] = Markup(self._render("quotation.html", **values))
        html = self._pieces[key]
        return html if self.once(element_id) else Markup(str(html).replace(f' id="{element_id}"', "", 1))

    def lines(self, quotation: Quotation) -> list[tuple[int | None, Markup]]:
        """Return the number and the HTML of each quoted line."""
        return [(number, Markup(line)) for number, line in self._lines(quotation)]

    def code(self, quotation: Quotation) -> Markup:
        """Write the quoted lines, with their numbers."""
        if (key := ("code", quotation.at)) not in self._pieces:
            self._pieces[key] = highlight.numbered(self._lines(quotation))
        return self._pieces[key]

    def _lines(self, quotation: Quotation) -> Iterable[tuple[int | None, str]]:
        return highlight.quoted(self.analysis_index.evidence.quotations[quotation], self._texts.highlighted)

    def notes(self, *parts: Prose | Row) -> list[Finding]:
        """Return the findings on the lines of a block, except those that are marked on a word of it."""
        if not self.analysis_index.findings_on_line:
            return []
        cells = [cell for part in parts if isinstance(part, Row) for cell in part.cells.values()]
        lines = dict.fromkeys(part.at[:2] for part in (*parts, *cells))
        found = (finding for line in lines for finding in self.analysis_index.findings_on_line.get(line, ()))
        notes = [finding for finding in found if finding.level != "notice" and finding.code not in _MARKED_ON_THE_WORD]
        self.noted += notes
        return notes

    def _copied(self, html: str, file: str) -> str:
        if not has_own_ids(html):
            return html
        self._copies += 1
        return with_own_ids(html, f"epi{self._copies}-", self.links.urls.to(self.analysis_index.analysis.pages[file]))

    def _expand(self, html: str, conversion: Conversion) -> Markup:
        return Markup(Expansion(conversion, self.links, self._mark).of(html) if conversion.prefix in html else html)

    def _mark(self, mark: Mark, written: str) -> str:
        item = mark.item
        if isinstance(item, (CodeSpan, Reference)):
            return self._pieces.get(item) or self._pieces.setdefault(item, Markup(self._word(item, written)))
        if isinstance(item, Displayed):
            return self.evidence(item)
        if isinstance(item, Caption):
            excerpt = self._excerpts.get(item.block)
            return self.evidence(excerpt) if excerpt else ""
        if isinstance(item, FieldLines):
            fields = [field for field in item.fields if not self._is_page_title(field)]
            return self._render("fields.html", fields=fields) if fields else ""
        if isinstance(item, Table):
            return self._table(item)
        return self._heading(item) if isinstance(item, Heading) and item is not self._title else ""

    def _word(self, item: CodeSpan | Reference, written: str) -> str:
        if isinstance(item, CodeSpan):
            return self.links.code(item)
        return escape(written) if item.form in ("link", "image") else self.links.word(item, written)

    def _is_page_title(self, field: Field) -> bool:
        return field.key == "label" and self._lift is not None

    def _table(self, table: Table) -> str:
        if table.kind == "ledger":
            return self._render("ledger.html", rows=table.rows, headers=table.headers)
        return self._render("table.html" if table.kind == "plain" else "rows.html", table=table)

    def _heading(self, heading: Heading) -> str:
        declared = heading.declares if self.analysis_index.analysis.declares(heading.declares) else None
        html = self.links.id(declared) if declared and declared == heading.text.plain else self.prose(heading.text)
        html = Markup(_OWN_SLUG.sub("", html))
        if self._lift is None:
            title = _OWN_SLUG.sub("", heading.text.plain)
            section = Section(max(heading.level, 2), heading.slug, title)
            tag = self._headings.tag(section, self._other_anchors(heading) + html)
        else:
            tag = Markup(f"<h{heading.level - self._lift}>{html}</h{heading.level - self._lift}>")
        notes = self.notes(heading.text)
        return str(tag) + (
            self._render("declaration.html", record_id=declared, notes=notes) if declared or notes else ""
        )

    def _other_anchors(self, heading: Heading) -> Markup:
        """Write anchors for links that were made under a record's former IDs, or without the site's `toc` options."""
        analysis = self.analysis_index.analysis
        slugs = [former.lower() for former, now in analysis.former_ids.items() if now == heading.declares]
        slugs += self._texts.usual_slugs(heading)
        taken = {each.slug for each in analysis.documents[heading.text.at.file].headings} if slugs else set()
        return Markup().join(Markup("<span{}></span>").format(self.once(slug)) for slug in slugs if slug not in taken)


class Expansion:
    """Replaces the tokens in one piece of HTML. `show` gives the HTML of a mark, from it and its text as written."""

    def __init__(self, conversion: Conversion, links: Links, show: Callable[[Mark, str], str]) -> None:
        self._prefix = conversion.prefix
        self._marks = conversion.marks
        self._links = links
        self._show = show
        self._literal: list[str] = []  # the open elements of `_LITERAL`
        self._closers: list[str] = []  # of the open links

    def of(self, html: str) -> str:
        # A link that the converter did not take for one shows as it was written.
        return _PIECE.sub(self._replace, _UNCONVERTED_LINK.sub(r"\1", html) if "](" in html else html)

    def _replace(self, piece: re.Match[str]) -> str:
        is_closing, name, prefix, index, kind = piece.groups()
        if name:
            return self._closing(name, piece[0]) if is_closing else self._opening(name, piece[0])
        if prefix != self._prefix:
            return piece[0]
        mark, written = self._marks[int(index)]
        if kind == "x" and self._literal:
            return written if self._literal[-1] in ("script", "style") else escape_text(written)
        return self._show(mark, written)

    def _closing(self, name: str, tag: str) -> str:
        if self._literal[-1:] == [name]:
            self._literal.pop()
        return self._closers.pop() if name == "a" and self._closers else tag

    def _opening(self, name: str, tag: str) -> str:
        if name in _LITERAL:
            self._literal.append(name)
        target = _OWN_TARGET.search(tag)
        item = self._marks[int(target[2])][0].item if target and target[1] == self._prefix else None
        if isinstance(item, Reference) and name == "a":
            attributes = self._as_written(_OWN_TARGET.sub("", tag)[2:-1]) if self._links.allows_html else ""
            opening, closing = self._links.around(item, attributes)
            self._closers.append(closing)
            return opening
        tag = self._as_written(tag)
        if isinstance(item, Reference) and name == "img":
            alt = _ALT.search(tag)
            return self._links.image(item, alt[1].replace("<", "&lt;") if alt else "", tag)
        if name == "a":
            self._closers.append("</a>")
        return tag

    def _as_written(self, html: str) -> str:
        return _TOKEN.sub(
            lambda token: escape_text(self._marks[int(token[2])][1]) if token[1] == self._prefix else token[0], html
        )


def _with_record_links(html: Markup, links: Links, subjects: Iterable[str], column: str, title: str) -> Markup:
    """Link the "see record" at the start of a cell to the record's field of the column's name, or to the record.

    `subjects` are the records that the row is about. The one whose page this is gets no link.
    """
    found = SEE_RECORD.match(html)
    if not found or (rest := str(html)[found.end() :])[:1].isalnum():
        return html
    records = [links.analysis.records[name] for name in subjects if name in links.analysis.records]
    if not records:
        return html
    words = found[0] if len(records) == 1 else ""
    pointers = ", ".join(_link_to_field(record, links, column, title, words) for record in records)
    return Markup(pointers + rest if words else f"{found[0].rstrip('.')}: {pointers}{rest}")


def _link_to_field(record: Record, links: Links, column: str, title: str, words: str) -> str:
    field = _field_named(record, column, title)
    if links.is_page_of(record.id):
        place = f"“{escape_text(field.label)}” above" if field else "this page"
        return f'{words.rstrip(".") or record.id} <span class="epi-quiet">({place})</span>'
    fragment = field_id(field.key) if field else ""
    return f'<a href="{links.record_url(record.id, fragment)}">{words or record.id}</a>'


def _field_named(record: Record, column: str, title: str) -> Field | None:
    """Return the field that has a column's name, in any wording that a header of that column may have."""
    for field in record.fields.values():
        is_header = column in LEDGER and re.fullmatch(LEDGER[column].wording, field.label, re.IGNORECASE)
        if is_header or field.key in (field_key(title), column):
            return field
    return None
