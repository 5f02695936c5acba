"""What the server keeps of every analysis. It keeps whole models only of those that were opened."""

from dataclasses import dataclass
from typing import NamedTuple

from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.results import AnalysisSummary, Checked
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.project.results import Product


class Declaration(NamedTuple):
    id: str
    label: str
    at: Span


@dataclass(frozen=True)
class Overview:
    summary: AnalysisSummary
    declarations: tuple[Declaration, ...]
    links_out: tuple[tuple[str, Span], ...]  # each link to a page that is no record of this analysis, with that page


def declarations(analysis: Analysis) -> dict[str, Declaration]:
    sources = {name: Declaration(name, source.identity, source.at) for name, source in analysis.sources.items()}
    return sources | {name: Declaration(name, record.label, record.id_at) for name, record in analysis.records.items()}


def overview_of(checked: Checked) -> Overview:
    links_out = tuple(
        (target.destination.path, reference.at)
        for reference, target in checked.analysis.targets.items()
        if target.record is None and target.destination and not target.destination.in_docs
    )
    return Overview(checked.summary, tuple(declarations(checked.analysis).values()), links_out)


OVERVIEW: Product[Overview] = Product("overview", "overview", Overview, overview_of, stays_in_memory=True)
