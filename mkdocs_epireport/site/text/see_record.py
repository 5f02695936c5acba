"""A table cell that says "see record", led to the field that has its answer."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from mkdocs_epireport.model.documents import Field, Record
from mkdocs_epireport.model.vocabulary import SEE_RECORD, field_key
from mkdocs_epireport.site.element_ids import field_id
from mkdocs_epireport.site.text.links import Links

# The field of a route that answers a column of the ledger, unless the route has one of the column's own name.
_ANSWERS = {
    "evaluator": "selection-predicate",
    "timing": "activation-or-effect",
    "result": "immediate-return",
    "force": "activation-or-effect",
    "epistemic-authority": "evidence-limits",
    "operational-authority": "activation-or-effect",
    "behavioral-authority-path": "later-read-back",
    "gap": "evidence-limits",
}


def with_links(html: Markup, links: Links, subjects: Iterable[str], column: str, title: str) -> Markup:
    """`subjects` are the records that the row is about. The one whose page this is gets no link."""
    found = SEE_RECORD.match(html)
    if not found or (rest := str(html)[found.end() :])[:1].isalnum():
        return html
    records = [links.analysis.records[name] for name in subjects if name in links.analysis.records]
    if not records:
        return html
    words = found[0] if len(records) == 1 else ""
    pointers = ", ".join(_pointer(record, links, column, title, words) for record in records)
    return Markup(pointers + rest if words else f"{found[0].rstrip('.')}: {pointers}{rest}")


def _pointer(record: Record, links: Links, column: str, title: str, words: str) -> str:
    field = _field_meant(record, column, title)
    if links.is_page_of(record.id):
        place = f"“{escape(field.label)}” above" if field else "this page"
        return f'{words.rstrip(".") or record.id} <span class="epi-quiet">({place})</span>'
    fragment = field_id(field.key) if field else ""
    if not field and column == "evidence" and links.analysis_index.cited_by(record.id):
        fragment = "epi-files"
    return f'<a href="{links.record_url(record.id, fragment)}">{words or record.id}</a>'


def _field_meant(record: Record, column: str, title: str) -> Field | None:
    keys = field_key(title), column, _ANSWERS.get(column, column)
    return next((record.fields[key] for key in keys if key in record.fields), None)
