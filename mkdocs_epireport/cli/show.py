"""`epireport show`: one record, for a terminal or as JSON."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.api import whole_records
from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.flags import config_option, format_option, offline_option, settings_from
from mkdocs_epireport.model import paths, public
from mkdocs_epireport.model.analysis import Unit, UnitKey
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.searches import count_hits
from mkdocs_epireport.model.vocabulary import MENTIONS, field_label
from mkdocs_epireport.model.wording import inert, squeeze
from mkdocs_epireport.project.products import MODEL
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.inbound import links_to
from mkdocs_epireport.review import finding_formats


@click.command()
@click.argument("analysis", shell_complete=completion.analyses)
@click.argument("record_id", metavar="ID", shell_complete=completion.ids)
@config_option
@offline_option
@format_option("text", "json")
def show(analysis: str, record_id: str, config_file: Path | None, offline: bool, form: str) -> None:
    """Print one record: its fields, ledger entries and evidence, and what links to it.

    \b
    Example: epireport show acme RT-RTE-evict
    """
    project = Project(settings_from(config_file, offline))
    project.require_records()
    name = project.require_analysis(analysis)
    key = UnitKey.of_analysis(name)
    checked = with_conflicts(project.get(MODEL, [key]), project.layout.docs, project.settings)[key]
    record_id, model = _declared(checked.unit, record_id), public.Analysis.of(checked)
    if source := model.sources.get(record_id):
        data, lines = {"analysis": name} | public.as_data(source), _source_lines(source, name)
    else:
        page = paths.record_page(name, record_id)
        record = whole_records(model, checked.findings, {page: links_to(project.layout, name, page)})[record_id]
        data, lines = public.as_data(record), _record_lines(record, project.settings.kinds[record.kind].name, model)
    click.echo("\n".join(map(inert, lines)) if form == "text" else finding_formats.dump({"version": 1} | data))


def _declared(analysis: Unit, written: str) -> str:
    """Find the ID that is meant. It may be written in lower case, as in a URL, or be a former one."""
    declared = [*analysis.sources, *analysis.records]
    meant = [name for name in declared if name.lower() == written.lower()]
    meant = meant or [record.id for record in analysis.formerly_named(written)]
    if len(meant) > 1:
        raise CannotRun(f"'{written}' is a former ID of {' and '.join(meant)}: name one of them")
    if meant:
        return meant[0]
    if analysis.may_declare_unread(written):
        remedy = "a file that may declare it cannot be read, and 'epireport check' says why"
    else:
        remedy = IdSuggestions(declared).hint(written, otherwise=f"'epireport list {analysis.name}' prints its IDs")
    raise CannotRun(f"{analysis.name} has no record '{written}': {remedy}")


def _source_lines(source: public.Source, analysis: str) -> Iterator[str]:
    yield f"{source.id}  {source.identity}"
    yield f"Source of {analysis}: {source.kind}, {'available' if source.available else 'not available'}"
    if source.revision:
        yield f"Revision: {source.revision}"


def _record_lines(record: public.Record, kind_name: str, analysis: public.Analysis) -> Iterator[str]:
    yield f"{record.id}  {record.label}".rstrip()
    yield f"{kind_name} of {record.analysis} ({_place(record)})"
    for layer, status in record.status.items():
        yield f"Status, {layer}: {status}"
    if record.formerly:
        yield f"Formerly: {', '.join(record.formerly)}"
    sections = {
        "Text": record.text.strip().splitlines(),
        "Fields": [f"{field_label(key)}: {_value(value)}" for key, value in record.fields.items()],
        "Ledger": [line for entry in record.ledger for line in _ledger_lines(entry)],
        "Comparison": [line for row in record.comparison for line in (_place(row), *_cells(row.fields, "claim"))],
        "Inventory": [line for row in record.inventory for line in (_place(row), *_cells(row.fields, "object"))],
        "Quotations": [line for quotation in record.quotations for line in _quotation_lines(quotation)],
        "Excerpts": [line for excerpt in record.excerpts for line in _quotation_lines(excerpt)],
        "Anchors": [_citation_line(anchor) for anchor in record.anchors],
        "Searches": [_search_line(search) for search in record.searches],
        "Links": _link_lines([(link, link.to) for link in record.links], analysis),
        "Linked from": _link_lines([(link, link.from_) for link in record.backlinks], analysis),
        "Findings": [f"{each.level}[{each.code}] {each.message} ({_place(each)})" for each in record.findings],
    }
    for title, lines in sections.items():
        if lines:
            yield from ("", title)
            yield from (f"  {line}".rstrip() for line in lines)


def _value(value: Any) -> str:
    """Write a field's value, which may be a list or a mapping, on one line."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_value(each)}" for key, each in value.items())
    return squeeze(value) if isinstance(value, str) else ", ".join(map(_value, value))


def _place(item: Any) -> str:
    return f"{item.file}:{item.line}"


def _ledger_lines(entry: public.LedgerEntry) -> Iterator[str]:
    yield f"{', '.join(entry.routes)}: {entry.function}, {entry.status} ({_place(entry)})"
    yield from _cells(entry.fields, "route", "function", "status")


def _cells(cells: Mapping[str, str], *left_out: str) -> list[str]:
    return [f"  {field_label(key)}: {text}" for key, text in cells.items() if text and key not in left_out]


def _citation_line(item: public.Anchor | public.Quotation) -> str:
    place = item.path
    if item.lines:
        first, last = item.lines
        place += f":{first}" if first == last else f":{first}-{last}"
    stamp = f"@ {item.stamp[:7]}" if item.stamp else None
    cited = " ".join(filter(None, (item.source, place, item.symbol, stamp)))
    return f"{item.status}: {cited} ({_place(item)})"


def _quotation_lines(quotation: public.Quotation) -> Iterator[str]:
    yield _citation_line(quotation)
    yield from (f"  > {line}" for line in (quotation.source_text or quotation.text).split("\n"))


def _search_line(search: public.Search) -> str:
    scope = ""
    if search.in_:
        scope += f" in {', '.join(search.in_)}"
    if search.except_:
        scope += f" except {', '.join(search.except_)}"
    result = count_hits(search.expected)
    if search.found not in (None, search.expected):
        result = f"{result} stated, {search.found} found"
    return f"{search.status}: {search.source} '{search.text}'{scope}: {result} ({_place(search)})"


def _link_lines(links: list[tuple[public.Link, str]], analysis: public.Analysis) -> list[str]:
    """Describe links, each given with its other end. An end is listed once for a relation, and mentions come last."""
    places: dict[str, str] = {}
    for link, end in sorted(links, key=lambda pair: pair[0].relation == MENTIONS):
        if link.analysis == analysis.name and end in analysis.records:
            name = f"{end}  {analysis.records[end].label}".rstrip()
        elif link.analysis and link.analysis != analysis.name:
            name = f"{end} of {link.analysis}"
        else:
            name = end
        places.setdefault(f"{link.relation}: {name}", _place(link))
    return [f"{words} ({place})" for words, place in places.items()]
