"""The pages while they are served. An analysis has its model in memory only once one of its pages is asked for."""

from dataclasses import replace
from typing import Any

from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.paths import ROOT
from mkdocs_epireport.model.results import AnalysisSummary
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.project.results import Product
from mkdocs_epireport.publishing.pages import Renderer, key_of, listed_pages
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages
from mkdocs_epireport.site.pages.rendered_analysis import RenderedAnalysis
from mkdocs_epireport.site.pages.site_pages import SitePages

_ABOVE_THE_LIST = (None, ROOT)


def update(site_pages: SitePages, project: Project, *also_open: AnalysisName) -> None:
    """Bring the pages up to date with the project. Those of an unchanged analysis stay the same object."""
    units, context = project.layout.units, site_pages.tools
    opened = {*project.results, *_ABOVE_THE_LIST, *also_open}
    value_type: Any = RenderedAnalysis | None
    product = Product("outline", key_of(context), value_type, Renderer(context, _outline), stays_in_memory=True)
    made = project.make(product, (name for name in units if name not in opened))
    outlines = {name: outline for name, outline in made.items() if outline}
    models = project.models(name for name in units if name not in outlines)
    own: dict[AnalysisName, AnalysisSummary] = {
        name: models[name] if name in models else outlines[name].contents.summary for name in units
    }
    whole = with_conflicts(own, project.layout.docs, project.settings)
    # A conflict that only the whole reveals changes the pages, so it needs the model.
    models = project.models(name for name in units if name in models or whole[name] is not own[name])
    pages: dict[AnalysisName, AnalysisPages | RenderedAnalysis] = {}
    for name, summary in whole.items():
        if (checked := models.get(name)) is None:
            pages[name] = outlines[name]
            continue
        if summary is not own[name]:
            checked = replace(checked, findings=summary.findings, displaced=summary.displaced)
        pages[name] = site_pages.renewed(name, checked)
    site_pages.show(pages)
    site_pages.show_listed(listed_pages(project, context, is_served=True))


def open_analysis(site_pages: SitePages, project: Project, name: AnalysisName) -> None:
    """Make its pages ready to be rendered."""
    if isinstance(site_pages.analysis_pages.get(name), RenderedAnalysis):
        update(site_pages, project, name)


def _outline(pages: AnalysisPages) -> RenderedAnalysis | None:
    """All but the pages themselves. None while a source is lacking: the server asks for it again, with the model."""
    return None if pages.checked.evidence.lacks_a_commit else RenderedAnalysis.of(pages, with_pages=False)
