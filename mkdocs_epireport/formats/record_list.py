"""The records of many analyses, one on a line: as text, JSON and CSV."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from mkdocs_epireport.formats import record_json
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.wording import inert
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
