"""`epireport list`: records, and the pages that cite a path, one on a line, as text, JSON or CSV."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import click

from mkdocs_epireport.api import whole_records
from mkdocs_epireport.checks.suggestions import one_of
from mkdocs_epireport.cli import completion
from mkdocs_epireport.cli.flags import config_option, format_option, no_cache_option, offline_option, settings_from
from mkdocs_epireport.model import paths, public
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.vocabulary import ARCHITECTURAL_STATUSES, STATUSES, Kind
from mkdocs_epireport.model.wording import inert
from mkdocs_epireport.project.products import Product
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.review.finding_formats import dump

# What a spreadsheet takes for the start of a formula, also in its full-width form.
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]")


# The keys of a record's JSON that are printed.
_COLUMNS = ("analysis", "id", "kind", "label", "status", "mismatches", "file", "line")
_PAGE = "page"  # in the place of a record's kind
_Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class _Listed:
    """One record as `list` prints it, with the facts by which it can be filtered."""

    row: _Row
    statuses: frozenset[str]  # those of every layer, and a route's architectural ones
    cited_paths: frozenset[str]

    def cites(self, path: str) -> bool:
        """Tell whether the record cites this file, or anything in this folder."""
        return any(paths.under(path, each) for each in self.cited_paths)


@dataclass(frozen=True)
class _Listing:
    """What is stored of an analysis for this command."""

    records: list[_Listed]
    unread_files: list[str]  # they cannot be read in full, and may declare more records


@dataclass(frozen=True)
class _PageListing:
    """What is stored of a page of `check_pages` for this command."""

    title: str
    cited: list[tuple[int, str]]  # each cited path, after the line that cites it
    unread_files: list[str]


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

    With --cites alone, the pages of check_pages are listed too, and may be named.

    \b
    Example: epireport list --kind RTE --cites src/evict.py
    """
    # Only the pin can tell which code spans are paths. Nothing else here is worth a fetch.
    project = Project(settings_from(config_file, offline or not cited, no_cache))
    project.require_records()
    wanted_kinds = {_kind(written, project.settings.kinds) for written in kinds}
    layout = project.layout
    named = dict.fromkeys(map(project.require_analysis_or_page, analyses))
    keys = list(named) or [
        *layout.analyses,
        *layout.page_units,
    ]
    lists_pages = bool(cited) and not (kinds or statuses or mismatch)
    analysis_keys = [key for key in keys if key.kind == "analysis"]
    page_keys = [key for key in keys if key.kind == "page" and lists_pages]
    if keys and not (analysis_keys or page_keys):
        raise CannotRun("a page has no records: give --cites PATH, and no other filter, to list the pages that cite it")
    if not keys:
        raise CannotRun("there is no analysis: start one with 'epireport init'")
    listings = project.get(Product("listing", "listing", _Listing, _listing), analysis_keys).values()
    pages = project.get(Product("page listing", "page listing", _PageListing, _page_listing), page_keys)
    records = [record for listing in listings for record in listing.records]
    in_use = sorted({status for record in records for status in record.statuses})
    wanted_statuses = {_status(written, in_use) for written in statuses}
    wanted_paths = [paths.join(path.replace("\\", "/").lstrip("/")) for path in cited]
    chosen = [
        record.row
        for record in records
        if (not kinds or record.row["kind"] in wanted_kinds)
        and (not statuses or record.statuses & wanted_statuses)
        and (not mismatch or record.row["mismatches"])
        and (not cited or any(map(record.cites, wanted_paths)))
    ]
    for key, page in pages.items():
        if lines := [line for line, path in page.cited if any(paths.under(each, path) for each in wanted_paths)]:
            chosen.append(_page_row(key.name, page.title, min(lines)))
    printers: dict[str, Callable[[Sequence[_Row]], str]] = {
        "text": _as_text,
        "json": partial(_as_json, with_pages=bool(page_keys)),
        "csv": _as_csv,
    }
    click.echo(printers[form](chosen), nl=False)
    unread_files = [each.unread_files for each in listings] + [each.unread_files for each in pages.values()]
    for file in (file for unread in unread_files for file in unread):
        click.echo(inert(f"{file} cannot be read in full, so records may be missing: run 'epireport check'"), err=True)
    if not chosen:
        click.echo("No record or page matches." if page_keys else "No record matches.", err=True)


def _listing(checked: Checked) -> _Listing:
    records = whole_records(public.Analysis.of(checked), (), {})
    unread = [path for path, document in checked.unit.documents.items() if document.unread_ids != frozenset()]
    return _Listing([_listed(record) for record in records.values()], unread)


def _page_listing(checked: Checked) -> _PageListing:
    page = public.Page.of(checked)
    listed = (value for field in fields(page) if isinstance(value := getattr(page, field.name), tuple))
    evidence: list[Any] = [item for items in listed for item in items if isinstance(item, public.Evidence)]
    cited = [(item.line, paths.join(path)) for item in evidence for path in item.cited_paths() if path]
    is_unread = any(finding.code in ("unreadable-file", "unclosed-fence") for finding in checked.unit.findings)
    return _PageListing(page.title, cited, [page.file] if is_unread else [])


def _page_row(file: str, title: str, line: int) -> _Row:
    """Make the row of a page, which is named by its path and has no ID or status."""
    blank = {"id": "", "status": {}, "mismatches": ()}
    return {"analysis": file, "kind": _PAGE, "label": title, "file": file, "line": line} | blank


def _listed(record: public.Record) -> _Listed:
    architectural = (entry.status for entry in record.ledger if record.id in entry.routes)
    return _Listed(
        {column: getattr(record, column) for column in _COLUMNS},
        frozenset((*record.status.values(), *architectural)),
        frozenset(paths.join(path) for item in record.evidence() for path in item.cited_paths() if path),
    )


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


def _as_text(rows: Sequence[_Row]) -> str:
    table = []
    for row in rows:
        statuses = ", ".join(dict.fromkeys(row["status"].values()))
        table.append([inert(cell) for cell in (row["analysis"], row["id"], statuses, row["label"])])
    columns = [column for column in zip(*table, strict=True) if any(column)]
    widths = [max(map(len, column)) for column in columns]
    return "".join("  ".join(map(str.ljust, cells, widths)).rstrip() + "\n" for cells in zip(*columns, strict=True))


def _as_json(rows: Sequence[_Row], *, with_pages: bool) -> str:
    records = [row for row in rows if row["kind"] != _PAGE]
    pages = [{"file": row["file"], "title": row["label"], "line": row["line"]} for row in rows if row["kind"] == _PAGE]
    return dump({"version": 1, "records": records} | ({"pages": pages} if with_pages else {})) + "\n"


def _as_csv(rows: Sequence[_Row]) -> str:
    table = io.StringIO()
    writer = csv.DictWriter(table, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        status = "; ".join(f"{layer}: {value}" for layer, value in row["status"].items())
        cells = row | {"status": status, "mismatches": "; ".join(row["mismatches"])}
        writer.writerow({column: _csv_cell(str(value)) for column, value in cells.items()})
    return table.getvalue()


def _csv_cell(text: str) -> str:
    """Escape a cell so that a spreadsheet takes it for text, and never for a formula."""
    return f"'{inert(text)}" if _FORMULA.match(text) else inert(text)
