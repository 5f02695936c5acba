"""`show` and `list`."""

from collections.abc import Collection, Mapping
from pathlib import Path

import click

from mkdocs_epireport.checks.suggestions import IdSuggestions, one_of
from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.options import config_option, format_option, no_cache_option, offline_option, settings_from
from mkdocs_epireport.formats import record_json, record_list, record_text
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.vocabulary import ARCHITECTURAL_STATUSES, STATUSES, Kind
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.project.results import Product
from mkdocs_epireport.reading.inbound import links_to
from mkdocs_epireport.review import finding_formats

_LISTING = Product("listing", "listing", record_list.Listing, record_list.listing)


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
        text = record_text.source_as_text(shown)
    else:
        page = paths.record_page(name, record_id)
        shown = record_json.whole_records(model, {page: links_to(project.layout, name, page)})[record_id]
        shown["findings"] = [finding_formats.as_data(each) for each in checked.findings if each.record == record_id]
        labels = {record.id: record.label for record in checked.analysis.records.values()}
        text = record_text.as_text(shown, project.settings.kinds[shown["kind"]].name, labels)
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


@click.command("list")
@click.argument("analyses", metavar="[ANALYSIS]...", nargs=-1, shell_complete=completion.analyses)
@click.option("--kind", "kinds", metavar="K", multiple=True, shell_complete=completion.kinds, help="As RTE, or route.")
@click.option(
    "--status",
    "statuses",
    metavar="S",
    multiple=True,
    shell_complete=completion.statuses,
    help="The status of any layer, or a route's architectural status.",
)
@click.option("--mismatch", is_flag=True, help="Claims and routes for which a mismatch is stated.")
@click.option("--cites", "cited", metavar="PATH", multiple=True, help="A file or a folder of a source.")
@config_option
@offline_option
@no_cache_option
@format_option("text", "json", "csv")
def list_records(
    analyses: tuple[str, ...],
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    mismatch: bool,
    cited: tuple[str, ...],
    config_file: Path | None,
    offline: bool,
    no_cache: bool,
    form: str,
) -> None:
    """List the records of all analyses, or of those named, that pass every filter.

    \b
    Example: epireport list --kind RTE --cites src/evict.py
    """
    # Only the pin can tell which code spans are paths. Nothing else here is worth a fetch.
    project = Project(settings_from(config_file, offline or not cited, no_cache))
    project.require_records()
    wanted_kinds = {_kind(written, project.settings.kinds) for written in kinds}
    names = [*dict.fromkeys(map(project.require_analysis, analyses))] or [*filter(None, project.layout.units)]
    if not names:
        raise CannotRun("there is no analysis: start one with 'epireport init'")
    listings = project.make(_LISTING, names).values()
    records = [record for listing in listings for record in listing.records]
    in_use = sorted({status for record in records for status in record.statuses})
    wanted_statuses = {_status(written, in_use) for written in statuses}
    wanted_paths = [paths.join(path.replace("\\", "/").lstrip("/")) for path in cited]
    chosen = [
        record.summary
        for record in records
        if (not kinds or record.summary.kind in wanted_kinds)
        and (not statuses or record.statuses & wanted_statuses)
        and (not mismatch or record.summary.mismatches)
        and (not cited or any(map(record.cites, wanted_paths)))
    ]
    printers = {"text": record_list.as_text, "json": record_list.as_json, "csv": record_list.as_csv}
    click.echo(printers[form](chosen), nl=False)
    for file in (file for listing in listings for file in listing.unread):
        click.echo(inert(f"{file} cannot be read in full, so records may be missing: run 'epireport check'"), err=True)
    if not chosen:
        click.echo("No record matches.", err=True)


def _kind(written: str, kinds: Mapping[str, Kind]) -> str:
    known = {kind.name.lower(): key for key, kind in kinds.items()} | {key.lower(): key for key in kinds}
    if written.lower() not in known:
        raise CannotRun(f"'{written}' is not a kind of record: write one of: {', '.join(kinds)}")
    return known[written.lower()]


def _status(written: str, in_use: Collection[str]) -> str:
    known = {status.lower(): status for status in (*STATUSES, *ARCHITECTURAL_STATUSES, *in_use) if status}
    if written.lower() not in known:
        raise CannotRun(f"'{written}' is not a status: {one_of(written, known)}")
    return known[written.lower()]
