"""The claims, the ledger entries and the axes of all analyses as CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TypeAlias

from mkdocs_epireport.model import paths
from mkdocs_epireport.site.collection.axes_tables import NO_VALUE, NOT_GIVEN, Cell, Table
from mkdocs_epireport.site.collection.facts import Member, Named

_HEADER = "header"
# What makes a spreadsheet run a cell. Where a list is separated by semicolons, a cell also starts after one.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")

Rows: TypeAlias = Iterator[tuple[str, Sequence[str]]]  # each with its key
UrlOf: TypeAlias = Callable[[str, str], str]  # of a page and a fragment


def files(members: Sequence[Member], axes: Iterable[Table], url_of: UrlOf) -> dict[str, Callable[[], str]]:
    """Map the path of each file to a function that makes it.

    Each table is published as CSV, and as a script of its lines, from which a filtered page saves those that it shows.
    """
    forms = {"csv": _whole, "js": _script}
    tables = {
        "claims": cache(lambda: _lines(_claims(members, url_of))),
        "ledger": cache(lambda: _lines(_entries(members, url_of))),
    }
    tables |= {table.file_name: cache(partial(_axes_lines, members, table)) for table in axes}
    return {
        f"{paths.ASSETS}/{name}.{suffix}": partial(form, lines)
        for name, lines in tables.items()
        for suffix, form in forms.items()
    }


def _whole(lines: Callable[[], dict[str, str]]) -> str:
    return "".join(lines().values())


def _script(lines: Callable[[], dict[str, str]]) -> str:
    return f"document.currentScript.data = {json.dumps(lines(), separators=(',', ':'))};\n"


def _lines(rows: Rows) -> dict[str, str]:
    lines = {key: _line(cells) for key, cells in rows}
    return lines | {_HEADER: "\ufeff" + lines[_HEADER]}  # by which Excel knows UTF-8


def _line(cells: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(_FORMULA.sub(r"\1'", cell) for cell in cells)
    return line.getvalue()


def _claims(members: Sequence[Member], url_of: UrlOf) -> Rows:
    titles = (
        "Claim",
        "Label",
        "Claimed",
        "Has a route or a comparison row",
        "Conclusion",
        "Mismatch",
        "Routes",
        "Functions",
        "Statuses",
    )
    yield _HEADER, ("Analysis", "System", *titles, "URL")
    for contents, facts in members:
        for claim in facts.claims:
            what = claim.name.id, claim.name.label, claim.claimed, "yes" if claim.is_named else "no"
            found = claim.conclusions, claim.mismatches, _ids(claim.routes), claim.functions, claim.statuses
            yield (
                claim.key,
                (contents.name, contents.title, *what, *map(" | ".join, found), url_of(claim.name.page or "", "")),
            )


def _entries(members: Sequence[Member], url_of: UrlOf) -> Rows:
    titles = "Route", "Label", "Function", "Status", "Claims", "Mismatch", "Target", "Objects", "URL"
    yield _HEADER, ("Analysis", "System", *titles)
    for contents, facts in members:
        for entry in facts.entries:
            routes = " | ".join(_ids(entry.routes)), " | ".join(route.label for route in entry.routes if route.label)
            found = entry.function, entry.status, " | ".join(_ids(entry.claims)), entry.mismatch
            place = entry.target, " | ".join(_ids(entry.objects)), url_of(entry.page, entry.fragment)
            yield entry.key, (contents.name, contents.title, *routes, *found, *place)


def _axes_lines(members: Sequence[Member], table: Table) -> dict[str, str]:
    """Write a table of axes. If it has notes, they follow in a column for each axis, so that values stand alone."""
    titles, note = [column.title for column in table.columns], table.options.note
    of_notes = [f"{title} ({note[-1]})" for title in titles] if note else []
    rows = [(_HEADER, ("Analysis", "System", *titles, *of_notes))]
    for contents, _ in members:
        cells = table.rows[contents.name]
        notes = map(_notes, cells) if note else ()
        rows.append((f"{contents.name}/", (contents.name, contents.title, *map(_values, cells), *notes)))
    return _lines(iter(rows))


def _values(cell: Cell | None) -> str:
    return (" | ".join(value.text for value in cell.values) or NO_VALUE) if cell else NOT_GIVEN


def _notes(cell: Cell | None) -> str:
    if cell is None:
        return ""
    return " | ".join([*cell.notes, *(f"{each.text}: {', '.join(each.notes)}" for each in cell.values if each.notes)])


def _ids(records: Iterable[Named]) -> list[str]:
    return [record.id for record in records]
