"""`epireport show`: one record, for a terminal or as JSON."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.options import config_option, format_option, offline_option, settings_from
from mkdocs_epireport.formats import record_json
from mkdocs_epireport.formats.record_json import Json
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.searches import count_hits
from mkdocs_epireport.model.vocabulary import MENTIONS, field_label
from mkdocs_epireport.model.wording import inert, squeeze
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
    checked = project.check([name])[name]
    record_id, model = _declared(checked.analysis, record_id), record_json.of_analysis(checked)
    if record_id in checked.analysis.sources:
        shown = {"analysis": name} | next(source for source in model["sources"] if source["id"] == record_id)
        text = source_as_text(shown)
    else:
        page = paths.record_page(name, record_id)
        shown = record_json.whole_records(model, {page: links_to(project.layout, name, page)})[record_id]
        shown["findings"] = [finding_formats.as_data(each) for each in checked.findings if each.record == record_id]
        labels = {record.id: record.label for record in checked.analysis.records.values()}
        text = as_text(shown, project.settings.kinds[shown["kind"]].name, labels)
    click.echo(text if form == "text" else finding_formats.dump({"version": 1} | shown))


def _declared(analysis: Analysis, written: str) -> str:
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


# The cells of a ledger entry that its first line has, or that are the record itself.
_IN_HEADLINE = ("route", "function", "status")


def as_text(record: Json, kind_name: str, labels: Mapping[str, str]) -> str:
    """`labels` are those of the records of its analysis."""
    parts = {
        "Text": record["text"].strip().splitlines(),
        "Fields": [f"{field_label(key)}: {_value(value)}" for key, value in record["fields"].items()],
        "Ledger": [line for entry in record["ledger"] for line in _entry(entry)],
        "Comparison": [line for row in record["comparison"] for line in (_place(row), *_cells(row, "claim"))],
        "Inventory": [line for row in record["inventory"] for line in (_place(row), *_cells(row, "object"))],
        "Quotations": [line for quotation in record["quotations"] for line in _quotation(quotation)],
        "Anchors": [f"{anchor['status']}: {_cited(anchor)} ({_place(anchor)})" for anchor in record["anchors"]],
        "Searches": list(map(_search, record["searches"])),
        "Links": _links(record, "links", labels),
        "Linked from": _links(record, "backlinks", labels),
        "Findings": [
            f"{each['level']}[{each['code']}] {each['message']} ({_place(each)})" for each in record["findings"]
        ],
    }
    lines = [f"{record['id']}  {record['label']}".rstrip(), f"{kind_name} of {record['analysis']} ({_place(record)})"]
    lines += [f"Status, {layer}: {status}" for layer, status in record["status"].items()]
    lines += [f"Formerly: {', '.join(record['formerly'])}"] * bool(record["formerly"])
    for title, rows in parts.items():
        lines += ["", title, *(f"  {row}".rstrip() for row in rows)] if rows else []
    return "\n".join(map(inert, lines))


def source_as_text(source: Json) -> str:
    state = "available" if source["available"] else "not available"
    lines = f"{source['id']}  {source['identity']}", f"Source of {source['analysis']}: {source['kind']}, {state}"
    return "\n".join(map(inert, [*lines, *[f"Revision: {source['revision']}"] * bool(source["revision"])]))


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_value(each)}" for key, each in value.items())
    return squeeze(value) if isinstance(value, str) else ", ".join(map(_value, value))


def _place(item: Json) -> str:
    return f"{item['file']}:{item['line']}"


def _entry(entry: Json) -> list[str]:
    headline = f"{', '.join(entry['routes'])}: {entry['function']}, {entry['status']} ({_place(entry)})"
    return [headline, *_cells(entry, *_IN_HEADLINE)]


def _cells(row: Json, *left_out: str) -> list[str]:
    return [f"  {field_label(key)}: {text}" for key, text in row["fields"].items() if text and key not in left_out]


def _cited(item: Json) -> str:
    lines = "-".join(map(str, dict.fromkeys(item["lines"] or ())))
    place = item["path"] + (f":{lines}" if lines else "")
    stamp = item["stamp"] and f"@ {item['stamp'][:7]}"
    return " ".join(filter(None, (item["source"], place, item["symbol"], stamp)))


def _quotation(quotation: Json) -> Iterator[str]:
    yield f"{quotation['status']}: {_cited(quotation)} ({_place(quotation)})"
    yield from (f"  > {line}" for line in (quotation["source_text"] or quotation["text"]).split("\n"))


def _search(search: Json) -> str:
    scope = "".join(f" {key} {', '.join(search[key])}" for key in ("in", "except") if search[key])
    result = count_hits(search["expected"])
    if search["found"] not in (None, search["expected"]):
        result = f"{result} stated, {search['found']} found"
    return f"{search['status']}: {search['source']} '{search['text']}'{scope}: {result} ({_place(search)})"


def _links(record: Json, part: str, labels: Mapping[str, str]) -> list[str]:
    """Each other end once for each relation, with the place where that is first written."""
    places: dict[str, str] = {}
    for link in sorted(record[part], key=lambda link: link["relation"] == MENTIONS):
        end = link["to" if part == "links" else "from"]
        if link["analysis"] == record["analysis"]:
            name = f"{end}  {labels.get(end, '')}".rstrip()
        else:
            name = f"{end} of {link['analysis']}" if link["analysis"] else end
        places.setdefault(f"{link['relation']}: {name}", _place(link))
    return [f"{words} ({place})" for words, place in places.items()]
