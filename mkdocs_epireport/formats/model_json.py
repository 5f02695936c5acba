"""The whole model as JSON: `export json`, and `index.json` in the site."""

import json
from collections.abc import Iterable
from typing import Any

from mkdocs_epireport.model.analysis import Analysis, Assessment
from mkdocs_epireport.model.documents import Row
from mkdocs_epireport.model.results import Checked, Cited, Result, SearchResult
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.model.wording import squeeze, without_credentials
from mkdocs_epireport.review.finding_formats import skipped_as_data

_OF_A_PAGE = ("title", "sources", "anchors", "quotations", "searches", "skipped")


def document(analyses: Iterable[str], pages: Iterable[str] = ()) -> str:
    """From the results of `of_analysis`, one on each line."""
    analysis_lines, page_lines = (",\n".join(filter(None, texts)) for texts in (analyses, pages))
    return f'{{"version": 1, "analyses": [\n{analysis_lines}\n], "pages": [\n{page_lines}\n]}}\n'


def of_analysis(checked: Checked) -> str:
    analysis = checked.analysis
    if analysis.name is None:
        return ""
    model = as_data(checked)
    if analysis.is_page:
        model = {"name": analysis.name, "file": analysis.name} | {key: model[key] for key in _OF_A_PAGE}
    return json.dumps(model, separators=(",", ":"))


def as_data(checked: Checked) -> dict[str, Any]:
    analysis, evidence = checked.analysis, checked.evidence
    return {
        "name": analysis.name,
        "title": analysis.title,
        "description": analysis.description,
        "sources": [
            {
                "id": source.id,
                "kind": source.kind,
                "identity": without_credentials(source.identity),
                "revision": source.revision,
                "available": evidence.sources[source.id].available,
            }
            for source in analysis.sources.values()
        ],
        "records": [
            {"id": record.id, "kind": record.kind, "label": record.label}
            | _at(record.at)
            | {
                "text": record.text.plain,
                "status": record.status,
                "remarks": record.remarks,
                "formerly": record.formerly,
                "fields": {key: f.data for key, f in record.fields.items() if key != "anchors"},
            }
            for record in analysis.records.values()
        ],
        "links": [
            {"from": str(link.origin), "to": link.to, "relation": link.relation, **_at(link.at)}
            for link in _distinct(checked)
        ],
        "ledger": [
            {
                "routes": entry.routes,
                "function": entry.function,
                "status": entry.status,
                "objects": entry.objects,
                "claims": entry.claims,
                "mismatch": entry.mismatch,
                **_row(entry.row),
            }
            for entry in analysis.ledger
        ],
        "comparison": [_assessment("claims", row) for row in analysis.comparison],
        "inventory": [_assessment("objects", row) for row in analysis.inventory],
        "anchors": [
            _cited(outcome, analysis) | {"lines": outcome.lines, "url": outcome.url} | _holders(anchor)
            for anchor, outcome in evidence.anchors.items()
        ],
        "quotations": [
            _cited(outcome, analysis)
            | {
                "text": "\n".join(line.rstrip() for line in outcome.text.split("\n")),
                "source_text": outcome.passage.text if outcome.passage else None,
                "definition": outcome.definition,
                "gaps": [{"lines": gap.lines, "words": gap.words} for gap in outcome.gaps],
                "lines": outcome.lines,
                "url": outcome.url,
                **_holders(quotation),
            }
            for quotation, outcome in evidence.quotations.items()
        ],
        "searches": [_search(search, result) for search, result in evidence.searches.items()],
        "skipped": skipped_as_data(evidence.skipped),
    }


def _cited(result: Result, analysis: Analysis) -> dict[str, Any]:
    source, path = result.citation[:2] if result.citation else (MAIN_SOURCE, "")
    symbol = result.citation and (result.citation.symbol or result.citation.fragment)
    stamp = analysis.stamp_of(result.citation)
    return {"source": source, "path": path, "symbol": symbol, "stamp": stamp, "status": result.status}


def _search(search: Search, result: SearchResult) -> dict[str, Any]:
    query, matches = search.query, result.matches
    return {
        "source": search.source,
        "text": query.text,
        "regex": query.is_regex,
        "ignore_case": query.ignores_case,
        "in": query.roots,
        "except": query.excluded,
        "expected": search.expected,
        "status": result.status,
        "found": matches.total if matches else None,
        "files_searched": matches.files_searched if matches else None,
        "files_skipped": matches.files_skipped if matches else None,
        "hits": [{"path": hit.path, "line": hit.line} for hit in matches.hits] if matches else [],
        **_holders(search),
    }


def _holders(item: Cited) -> dict[str, Any]:
    return {"record": item.record, "records": item.records, **_at(item.at)}


def _distinct(checked: Checked) -> Iterable[Any]:
    """A link that is repeated on one line is one link."""
    return {(*link[:3], *link.at[:2]): link for link in checked.analysis.declared_links()}.values()


def _at(at: Span) -> dict[str, Any]:
    return {"file": at.file, "line": at.line}


def _row(row: Row) -> dict[str, Any]:
    # A compact entry ends its values with a full stop, and a table does not.
    return {"fields": {key: squeeze(cell.plain).removesuffix(".") for key, cell in row.cells.items()}, **_at(row.at)}


def _assessment(subjects: str, assessment: Assessment) -> dict[str, Any]:
    return {subjects: assessment.subjects, **_row(assessment.row)}
