"""The model by record, with the keys of `export json`: for `show`, `list` and the Python API."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from mkdocs_epireport.formats import model_json
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.vocabulary import MENTIONS
from mkdocs_epireport.reading.inbound import OuterLink

Json: TypeAlias = dict[str, Any]

# Each list of a record: the list of its analysis that it is taken from, and the keys there that can name the record.
_PARTS = {
    "ledger": ("ledger", ("routes", "objects", "claims")),
    "comparison": ("comparison", ("claims",)),
    "inventory": ("inventory", ("objects",)),
    "quotations": ("quotations", ("record", "records")),
    "anchors": ("anchors", ("record", "records")),
    "searches": ("searches", ("record", "records")),
    "links": ("links", ("from",)),
    "backlinks": ("links", ("to",)),
}


def of_analysis(checked: Checked) -> Json:
    """As in `export json`. A record also has its analysis and its mismatches, and a link its analysis."""
    analysis, model = checked.analysis, model_json.as_data(checked)
    stated = [
        *((row.subjects, row.mismatch) for row in analysis.comparison),
        *(((*entry.routes, *entry.claims), entry.mismatch) for entry in analysis.ledger),
    ]
    mismatches = defaultdict(list)
    for record_id, words in dict.fromkeys((name, words) for names, words in stated for name in names if words):
        mismatches[record_id].append(words)
    here = {"analysis": analysis.name}
    return model | {
        "records": [here | record | {"mismatches": mismatches[record["id"]]} for record in model["records"]],
        "links": [here | link for link in model["links"]],
    }


def whole_records(model: Json, inbound: Mapping[str, Iterable[OuterLink]]) -> dict[str, Json]:
    """By ID, each with all that concerns it. `model` is from `of_analysis`, and `inbound` is by page."""
    records = {record["id"]: record | {part: [] for part in _PARTS} for record in model["records"]}
    for part, (taken_from, keys) in _PARTS.items():
        for item in model[taken_from]:
            for record_id in _named(item, keys) & records.keys():
                records[record_id][part].append(item)
    for record_id, record in records.items():
        on_a_line = {link.at[:2]: link for link in inbound.get(paths.record_page(model["name"], record_id), ())}
        record["backlinks"] += [_mention(link, record_id) for link in on_a_line.values()]
    return records


def _named(item: Json, keys: Iterable[str]) -> set[str]:
    return {name for key in keys for name in ([item[key]] if isinstance(item[key], str) else item[key] or ())}


def _mention(link: OuterLink, record_id: str) -> Json:
    ends = {"analysis": link.analysis, "from": link.origin, "to": record_id}
    return ends | {"relation": MENTIONS, "file": link.at.file, "line": link.at.line}
