"""`epireport list`: the records of many analyses, one on a line, as text, JSON or CSV."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from mkdocs_epireport.checks.suggestions import one_of
from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.options import config_option, format_option, no_cache_option, offline_option, settings_from
from mkdocs_epireport.formats import record_json
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.vocabulary import ARCHITECTURAL_STATUSES, STATUSES, Kind
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.project.results import Product
from mkdocs_epireport.review.finding_formats import dump

# What a spreadsheet takes for the start of a formula, also in its full-width form.
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]")


@dataclass(frozen=True)
class Summary:
    """What is printed of a record."""

    analysis: str
    id: str
    kind: str
    label: str
    status: dict[str, str]
    mismatches: list[str]
    file: str
    line: int


@dataclass(frozen=True)
class Listed:
    summary: Summary
    statuses: frozenset[str]  # of every layer, and a route's architectural ones
    cited: frozenset[str]

    def cites(self, path: str) -> bool:
        """The file, or anything in the folder."""
        return any(paths.under(path, each) for each in self.cited)


@dataclass(frozen=True)
class Listing:
    records: list[Listed]
    unread: list[str]  # the files that may declare more


def listing(checked: Checked) -> Listing:
    records = record_json.whole_records(record_json.of_analysis(checked), {})
    unread = [path for path, document in checked.analysis.documents.items() if document.unread_ids != frozenset()]
    return Listing(list(map(_listed, records.values())), unread)


def _listed(record: record_json.Json) -> Listed:
    architectural = (entry["status"] for entry in record["ledger"] if record["id"] in entry["routes"])
    cited = [each["path"] for each in (*record["quotations"], *record["anchors"])]
    cited += [root for search in record["searches"] for root in search["in"]]
    return Listed(
        Summary(**{key: record[key] for key in Summary.__annotations__}),
        frozenset((*record["status"].values(), *architectural)),
        frozenset(paths.join(path) for path in cited if path),
    )


_LISTING = Product("listing", "listing", Listing, listing)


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
    printers = {"text": as_text, "json": as_json, "csv": as_csv}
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


def as_text(records: Sequence[Summary]) -> str:
    rows = [
        [inert(cell) for cell in (each.analysis, each.id, ", ".join(dict.fromkeys(each.status.values())), each.label)]
        for each in records
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def as_json(records: Sequence[Summary]) -> str:
    return dump({"version": 1, "records": list(map(asdict, records))}) + "\n"


def as_csv(records: Sequence[Summary]) -> str:
    table = io.StringIO()
    writer = csv.DictWriter(table, list(Summary.__annotations__), lineterminator="\n")
    writer.writeheader()
    for record in records:
        status = "; ".join(f"{layer}: {value}" for layer, value in record.status.items())
        cells = asdict(record) | {"status": status, "mismatches": "; ".join(record.mismatches)}
        writer.writerow({key: _cell(str(value)) for key, value in cells.items()})
    return table.getvalue()


def _cell(text: str) -> str:
    return "'" * bool(_FORMULA.match(text)) + inert(text)
