"""What a site's search knows of the records. It comes from the model, so each text is indexed once."""

import json
from collections.abc import Iterable, Iterator
from html import escape

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.documents import Record, Row
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.vocabulary import SEE_RECORD
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.site.contents import Contents, PageInfo
from mkdocs_epireport.site.grouping import grouped

_RECORD_BOOST = 2


def entries(checked: Checked, contents: Contents, settings: Settings, *, as_html: bool) -> str:
    """The items of a JSON list. Material's search takes titles and texts as HTML, that of MkDocs as text."""
    texts = _Texts(checked)
    found = []
    for plan in (each for each in contents.plans.values() if each.kind != "former"):
        url = paths.site_url(settings.site_path, plan.path, settings.use_directory_urls)
        for slug, title, words in texts.of(plan):
            text = squeeze(" ".join(words))
            shown = [escape(part, quote=False) if as_html else part for part in (title, text)]
            entry: dict[str, object] = {
                "location": f"{url}#{slug}" if slug else url,
                "title": shown[0],
                "text": shown[1],
            }
            found.append(entry | {"boost": _RECORD_BOOST} if plan.kind == "record" and as_html else entry)
    return json.dumps(found, separators=(",", ":"))[1:-1]


def lookup_script(analyses: Iterable[Contents], settings: Settings) -> str:
    """Search splits an ID at its hyphens, so the page's script finds whole IDs and labels in this list."""
    known = [
        [plan.subject, plan.title, paths.page_url(plan.path, settings.use_directory_urls), contents.title]
        for contents in analyses
        for plan in contents.plans.values()
        if plan.kind in ("record", "source")
    ]
    return f"window.epireportLookup = {json.dumps(known, separators=(',', ':'))};\n"


class _Texts:
    def __init__(self, checked: Checked) -> None:
        self.analysis = analysis = checked.analysis
        quotations = checked.evidence.quotations
        rows = [
            *((entry.routes, entry.row) for entry in analysis.ledger),
            *((each.subjects, each.row) for each in (*analysis.comparison, *analysis.inventory)),
        ]
        owned = [
            *((quotation.record, quotation.at.file, quotation.text) for quotation in quotations),
            *((next(iter(subjects), None), row.at.file, _row_text(row)) for subjects, row in rows),
        ]
        self._besides = grouped((owner if owner in analysis.records else file, text) for owner, file, text in owned)

    def of(self, plan: PageInfo) -> Iterator[tuple[str, str, list[str]]]:
        if plan.kind == "record":
            record = self.analysis.records[plan.subject]
            yield "", f"{record.id} {record.title}" if record.label else record.id, self._of_record(record)
        elif plan.kind == "source":
            source = self.analysis.sources[plan.subject]
            yield "", source.id, [without_credentials(source.identity), source.revision]
        elif document := self.analysis.documents.get(plan.subject):
            opening = [section for section in document.sections if section.owner in ("", plan.title)]
            words = [document.front_text("description"), *(section.plain for section in opening)]
            yield "", plan.title, [*words, *self._besides[document.path]]
            yield from ((part.slug, part.owner, [part.plain]) for part in document.sections if part not in opening)
        else:
            yield "", plan.title, [self.analysis.description]

    def _of_record(self, record: Record) -> list[str]:
        notes = [passage.plain for passage in self.analysis.annotations.get(record.id, ())]
        fields = [field.value.plain for field in record.fields.values()]
        return [record.text.plain, *fields, *notes, *self._besides[record.id]]


def _row_text(row: Row) -> str:
    cells = dict.fromkeys(cell.plain for cell in list(row.cells.values())[1:])
    return " ".join(text for text in cells if not SEE_RECORD.fullmatch(text))
