"""The cards that IDs show on hover. One script holds them for all the pages of an analysis."""

import json
from collections.abc import Callable

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.documents import Record, Source
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import shorten, squeeze, without_credentials
from mkdocs_epireport.site.analysis_index import AnalysisIndex


def cards_path(name: str) -> str:
    """Return the path of an analysis's cards under `site_path`. A link finds it in the nearest `data-epi-cards`."""
    return paths.join(paths.ASSETS, "cards", name, "cards.js")


def cards_script(index: AnalysisIndex, settings: Settings, hide_paths: Callable[[str], str]) -> str:
    """Write the cards of an analysis as a script, since a page on `file://` cannot fetch JSON."""
    cards = {source.id: _of_source(source, index) for source in index.analysis.sources.values()}
    cards |= {record.id: _of_record(record, index, settings, hide_paths) for record in index.analysis.records.values()}
    return f"document.currentScript.data = {json.dumps(cards, separators=(',', ':'))};\n"


def _of_source(source: Source, index: AnalysisIndex) -> list[str]:
    state = "" if index.evidence.sources[source.id].available else "unavailable"
    return ["Source", without_credentials(source.identity), state, source.revision]


def _of_record(record: Record, index: AnalysisIndex, settings: Settings, hide_paths: Callable[[str], str]) -> list[str]:
    """Return the lines of a record's card: its kind, label, statuses and opening words."""
    statuses = [
        shorten(f"{layer}: {value} {record.remarks.get(layer, '')}".strip(), 100)
        for layer, value in record.status.items()
    ]
    if index.is_superseded(record.id):
        statuses.append("superseded")
    opening = record.text.plain or " ".join(field.value.plain for field in record.fields.values())
    kind = settings.kinds[record.kind].name
    return [
        kind,
        shorten(hide_paths(record.title), 200),
        " · ".join(statuses),
        shorten(squeeze(hide_paths(opening)[:400]), 160),
    ]
