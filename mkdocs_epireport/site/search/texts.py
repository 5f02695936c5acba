"""The text of each page and section. It comes from the model, so that each text is indexed once."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination
from mkdocs_epireport.model.documents import Passage, Record, Row
from mkdocs_epireport.model.results import Cited, QuotationResult
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import SEE_RECORD
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.site.analysis_index import AnalysisIndex, grouped
from mkdocs_epireport.site.capture_paths import CapturePaths
from mkdocs_epireport.site.contents import Contents, PageInfo

_SECTION = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>')
_TAG = re.compile(r"<[^<>]*>")


class Text(NamedTuple):
    """The searchable words of one page or section."""

    page: PageInfo
    fragment: str
    title: str
    prose: str = ""
    quoted: str = ""  # its quotations, each after its path and its definition
    files: str = ""  # the names of those that it cites


def texts_of(index: AnalysisIndex, contents: Contents) -> list[Text]:
    texts = _Texts(index)
    return [text for page in contents.plans.values() if page.kind != "former" for text in texts.of(page)]


def texts_in(page: PageInfo, title: str, html: str) -> list[Text]:
    """Take the texts out of the HTML of a page that has no model, such as the legend."""
    opening, *rest = _SECTION.split(html.partition("</h1>")[2])
    sections = [("", title, opening), *zip(rest[::3], rest[1::3], rest[2::3], strict=True)]
    return [Text(page, slug, _words(heading), _words(body)) for slug, heading, body in sections]


def _words(html: str) -> str:
    return squeeze(unescape(_TAG.sub("", html.replace("</dt>", ": ").replace("</dd>", " "))))


class _Texts:
    def __init__(self, index: AnalysisIndex) -> None:
        self._index = index
        self._analysis = analysis = index.analysis
        self._hide_paths = CapturePaths(analysis).hide
        self._sections = {(part.at.file, part.slug) for doc in analysis.documents.values() for part in doc.sections}
        rows = [
            *((entry.routes, entry.row) for entry in analysis.ledger),
            *((each.subjects, each.row) for each in (*analysis.comparison, *analysis.inventory)),
        ]
        self._rows = grouped((self._owner(subjects, row.at), _row_text(row)) for subjects, row in rows)
        self._quoted = grouped(
            (self._owner_of(quotation), f"{_place_of(result)}: {quotation.content}")
            for quotation, result in index.evidence.quotations.items()
        )
        self._files = grouped(
            (self._owner_of(anchor), paths.file_name(result.citation.path))
            for anchor, result in index.evidence.anchors.items()
            if result.citation
        )

    def _owner_of(self, item: Cited) -> Destination:
        return self._owner((item.record or "", *item.records), item.at)

    def _owner(self, names: tuple[str, ...], at: Span) -> Destination:
        """Return where a piece of text is found: at the first declared record of `names`, or else at its section."""
        if name := next(filter(self._analysis.declares, names), None):
            return Destination(paths.record_page(self._analysis.name, name))
        heading = self._index.heading_above(at)
        slug = heading.slug if heading and (at.file, heading.slug) in self._sections else ""
        return Destination(self._analysis.pages[at.file], slug)

    def of(self, page: PageInfo) -> Iterator[Text]:
        if page.kind == "record":
            record = self._analysis.records[page.subject]
            yield self._text(page, f"{record.id} {record.title}" if record.label else record.id, self._of(record))
        elif page.kind == "source":
            source = self._analysis.sources[page.subject]
            yield self._text(page, source.id, [without_credentials(source.identity), source.revision])
        elif document := self._analysis.documents.get(page.subject):
            opening = [section for section in document.sections if section.owner in ("", page.title)]
            words = [document.front_text("description"), *(section.plain for section in opening)]
            yield self._text(page, page.title, words, opening=opening)
            for part in document.sections:
                if part not in opening:
                    yield self._text(page, part.owner, [part.plain], part.slug)
        else:
            yield self._text(page, page.title, [self._analysis.description])

    def _of(self, record: Record) -> list[str]:
        notes = [passage.plain for passage in self._analysis.annotations.get(record.id, ())]
        return [record.text.plain, *(field.value.plain for field in record.fields.values()), *notes]

    def _text(
        self, page: PageInfo, title: str, words: list[str], slug: str = "", opening: list[Passage] | None = None
    ) -> Text:
        places = [Destination(page.path, each) for each in dict.fromkeys([slug, *(s.slug for s in opening or ())])]
        rows, quoted, files = ([t for at in places for t in of[at]] for of in (self._rows, self._quoted, self._files))
        parts = [title], [*words, *rows], quoted, dict.fromkeys(files)
        return Text(page, slug, *(squeeze(self._hide_paths(" ".join(part))) for part in parts))


def _place_of(result: QuotationResult) -> str:
    path = result.citation.path if result.citation else ""
    return f"{path} in {result.definition}" if result.definition else path


def _row_text(row: Row) -> str:
    cells = dict.fromkeys(cell.plain for cell in list(row.cells.values())[1:])
    return " ".join(text for text in cells if not SEE_RECORD.fullmatch(text))
