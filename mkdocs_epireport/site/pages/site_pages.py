"""All the pages under `site_path`: a chapter for each analysis, their list, and the legend."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.formats import model_json
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.paths import ROOT
from mkdocs_epireport.model.results import AnalysisSummary, Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.site import search
from mkdocs_epireport.site.attachments import published
from mkdocs_epireport.site.contents import Contents, PageInfo, Rendered
from mkdocs_epireport.site.options import RenderOptions
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages, RenderContext
from mkdocs_epireport.site.pages.page_cache import PageCache
from mkdocs_epireport.site.pages.rendered_analysis import RenderedAnalysis
from mkdocs_epireport.site.pages.templating import fill, make_environment
from mkdocs_epireport.site.text.converter import Converter
from mkdocs_epireport.site.text.links import Urls
from mkdocs_epireport.site.text.render_cache import RenderCache

LOOKUP_SCRIPT = f"{paths.ASSETS}/lookup.js"

_LEGEND = PageInfo(paths.LEGEND_PAGE, "legend", "How to read these pages")


class SitePages:
    """Filled by `print_all` for a build, or by `update` for a server, which makes a page when it is wanted."""

    def __init__(self, settings: Settings, render_options: RenderOptions) -> None:
        self.settings = settings
        converter = Converter(render_options, allow_html=settings.allow_html)
        self.tools = RenderContext(settings, render_options, converter, make_environment(settings, render_options))
        self.analysis_pages: dict[AnalysisName, AnalysisPages | RenderedAnalysis] = {}
        self.analyses: list[Contents] = []  # those that are listed
        self.top: Contents | None = None  # the records tree's own, which stands above the list

    def render_all(self, project: Project) -> None:
        pages = PageCache(project, self.tools)
        printed = project.for_each(list(project.layout.units), pages.parts, "Checking and writing analyses")
        pages.prune()
        analysis_pages: dict[AnalysisName, AnalysisPages | RenderedAnalysis] = {
            name: RenderedAnalysis(parts) for name, parts in printed.items()
        }
        summaries = {name: pages_of_analysis.contents.summary for name, pages_of_analysis in analysis_pages.items()}
        for name, summary in with_conflicts(summaries, project.layout.docs, self.settings).items():
            if summary is not summaries[name]:  # its pages must show a conflict that only the whole could reveal
                checked = replace(project.check_one(name), findings=summary.findings, displaced=summary.displaced)
                analysis_pages[name] = AnalysisPages(checked, self.tools, RenderCache())
        self._bind(analysis_pages)

    def update(self, results: Mapping[AnalysisName, Checked]) -> None:
        """The chapter of an analysis that has not changed is kept, with all that it has worked out."""
        self._bind({name: self._renewed(self.analysis_pages.get(name), checked) for name, checked in results.items()})

    def _renewed(self, old: AnalysisPages | RenderedAnalysis | None, checked: Checked) -> AnalysisPages:
        if not isinstance(old, AnalysisPages):
            return AnalysisPages(checked, self.tools, RenderCache())
        if old.checked is checked:
            return old
        old.render_cache.turn_over()
        return AnalysisPages(checked, self.tools, old.render_cache)

    def _bind(self, analysis_pages: dict[AnalysisName, AnalysisPages | RenderedAnalysis]) -> None:
        self.analysis_pages = analysis_pages
        self.analyses = [
            pages_of_analysis.contents for name, pages_of_analysis in analysis_pages.items() if name not in (None, ROOT)
        ]
        self.top = next((analysis_pages[name].contents for name in (ROOT, None) if name in analysis_pages), None)

    @property
    def summaries(self) -> list[AnalysisSummary]:
        return [pages_of_analysis.contents.summary for pages_of_analysis in self.analysis_pages.values()]

    def _heading_of_list(self) -> PageInfo | None:
        return self.top.plans.get(paths.LIST_PAGE) if self.top else None

    def own_plans(self) -> list[PageInfo]:
        heading = self._heading_of_list()
        title, file = (heading.title, heading.file) if heading else ("Analyses", None)
        return [PageInfo(paths.LIST_PAGE, "list", title, file=file), _LEGEND]

    def plans(self) -> Iterator[PageInfo]:
        yield from self.own_plans()
        for pages_of_analysis in self.analysis_pages.values():
            yield from (plan for plan in pages_of_analysis.contents.plans.values() if plan.path != paths.LIST_PAGE)

    def find(self, path: str) -> PageInfo | None:
        own = (plan for plan in self.own_plans() if plan.path == path)
        others = (pages_of_analysis.contents.plans.get(path) for pages_of_analysis in self.analysis_pages.values())
        return next(own, None) or next(filter(None, others), None)

    def render(self, plan: PageInfo) -> Rendered:
        if plan.kind not in ("list", "legend"):
            return self.analysis_pages[plan.analysis].render(plan)
        heading = self._heading_of_list() if plan.kind == "list" else None
        above = self.render(heading) if heading else Rendered("", [])
        context = {"page": plan, "urls": Urls(self.settings, plan.path), "analyses": self.analyses, "heading": heading}
        html = fill(self.tools.templates, f"{plan.kind}.html", context)
        opening = '<div class="epi">' if heading else '<div class="epi" id="epi-page">'
        return Rendered(f"{above.html}{opening}{html}</div>", above.sections)

    def attachments(self) -> dict[str, str]:
        return {path: file for each in self.analysis_pages.values() for path, file in each.contents.attachments.items()}

    def attachment(self, path: str, data: bytes) -> bytes:
        return published(path, data, allow_html=self.settings.allow_html)

    def model(self) -> str:
        return model_json.document(pages_of_analysis.model() for pages_of_analysis in self.analysis_pages.values())

    def search_entries(self) -> Iterator[str]:
        return (pages_of_analysis.search_entries() for pages_of_analysis in self.analysis_pages.values())

    def lookup_script(self) -> str:
        return search.lookup_script(
            (pages_of_analysis.contents for pages_of_analysis in self.analysis_pages.values()), self.settings
        )
