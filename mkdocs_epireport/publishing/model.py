"""The model of each analysis and page as JSON, through the store."""

from collections.abc import Iterable
from typing import NamedTuple

from mkdocs_epireport.formats import model_json
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.results import AnalysisSummary, Checked
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.project.results import Product


class Exported(NamedTuple):
    summary: AnalysisSummary
    json: str


def exported(project: Project, names: Iterable[AnalysisName] | None = None) -> dict[AnalysisName, Exported]:
    return project.make(Product("model", "model", Exported, _export), names)


def page_models(project: Project) -> list[str]:
    return [each.json for each in exported(project, project.pages).values()]


def _export(checked: Checked) -> Exported:
    return Exported(checked.summary, model_json.of_analysis(checked))
