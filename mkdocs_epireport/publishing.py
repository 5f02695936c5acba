"""Turning the results of `project` into the pages of `site` and into JSON, where the store does not have them yet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from typing import Any, Generic, NamedTuple, TypeVar

from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.model import paths, public
from mkdocs_epireport.model.analysis import Destination, UnitKey
from mkdocs_epireport.model.results import AnalysisSummary, Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.products import MODEL, Product
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.runtime import cache
from mkdocs_epireport.site.collection.backlinks import Backlink
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages, RenderContext, RenderedAnalysis
from mkdocs_epireport.site.pages.listed_page import ListedPage
from mkdocs_epireport.site.pages.site_pages import TOP_UNITS, SitePages, render_context
from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.text.analysis_texts import RenderCache

T = TypeVar("T")

# The options whose `repr` does not say what they do to a page.
_OPAQUE = ("extensions", "extension_options", "template_dir", "edit_url")


def render_all(site_pages: SitePages, project: Project) -> None:
    """Give `site_pages` the rendered pages of every analysis, for a build or an export."""
    context = site_pages.tools
    render, activity = _Renderer(context, RenderedAnalysis.of), "Checking and rendering analyses"
    rendered = project.get(Product("pages", _key_of_pages(context), RenderedAnalysis, render, activity=activity))
    summaries = {key: each.contents.summary for key, each in rendered.items()}
    pages: dict[UnitKey, AnalysisPages | RenderedAnalysis] = dict(rendered)
    for key, summary in with_conflicts(summaries, project.layout.docs, project.settings).items():
        if summary is not summaries[key]:  # its pages must show a conflict with another analysis
            checked = replace(project.get(MODEL, [key])[key], findings=summary.findings, displaced=summary.displaced)
            pages[key] = AnalysisPages(checked, context, RenderCache())
    site_pages.show(pages)
    site_pages.show_listed(_listed_pages(project, context, is_served=False))


def _listed_pages(project: Project, context: RenderContext, *, is_served: bool) -> dict[str, ListedPage]:
    """Render the evidence of the pages that `check_pages` lists.

    A server keeps the model of a page that lacks a source, to ask for that source again.
    """
    render = _Renderer(context, ListedPage.of)
    version = _key_of_templates(context)
    product = Product("listed page", version, ListedPage, render, stays_in_memory=is_served, activity="Checking pages")
    made = project.get(product, project.layout.page_units)
    if is_served:
        lacking = [key for key, page in made.items() if not page.has_every_source]
        made |= {key: render(checked) for key, checked in project.get(MODEL, lacking).items()}
    return {key.name: page for key, page in made.items()}


def _key_of_pages(context: RenderContext) -> str | None:
    """Hash the options that shape a page. Return None, to store nothing, if an extension may read other files."""
    return (
        cache.digest(context.converter.fingerprint, _key_of_templates(context)) if context.converter.is_pure else None
    )


def _key_of_templates(context: RenderContext) -> str:
    """Hash the templates and their options, which is enough for what converts no Markdown."""
    options, records = context.render_options, context.settings.records_dir
    return cache.digest(
        context.converter.libraries,
        cache.digest_of_folder(options.template_dir) if options.template_dir else repr(None),
        repr([getattr(options, field.name) for field in fields(options) if field.name not in _OPAQUE]),
        repr([options.toc, options.edit_url(f"{records}/a b/c.md")]),
    )


class _Renderer(Generic[T]):
    """Calls `make` with the pages of a checked analysis.

    It is pickled as its options, from which a spawned worker makes a context of its own.
    """

    def __init__(self, context: RenderContext, make: Callable[[AnalysisPages], T]) -> None:
        self._context = context
        self._make = make

    def __call__(self, checked: Checked) -> T:
        return self._make(AnalysisPages(checked, self._context, RenderCache()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _new_renderer, (self._context.settings, self._context.render_options, self._make)


def _new_renderer(settings: Settings, options: RenderOptions, make: Callable[[AnalysisPages], T]) -> _Renderer[T]:
    return _Renderer(render_context(settings, options), make)


def update(site_pages: SitePages, project: Project, *also_open: UnitKey) -> None:
    """Bring the served pages up to date with the project. Those of an unchanged analysis stay the same object.

    An analysis has its model in memory only once one of its pages is asked for. Until then it has only an outline.
    """
    units, context = project.layout.record_units, site_pages.tools
    opened = {*project.models_in_memory(), *TOP_UNITS, *also_open}
    value_type: Any = RenderedAnalysis | None
    product = Product("outline", _key_of_pages(context), value_type, _Renderer(context, _outline), stays_in_memory=True)
    made = project.get(product, (key for key in units if key not in opened))
    outlines = {key: outline for key, outline in made.items() if outline}
    models = project.get(MODEL, (key for key in units if key not in outlines))
    own: dict[UnitKey, AnalysisSummary] = {
        key: models[key] if key in models else outlines[key].contents.summary for key in units
    }
    whole = with_conflicts(own, project.layout.docs, project.settings)
    # A conflict with another analysis changes the pages, so it needs the model.
    models = project.get(MODEL, (key for key in units if key in models or whole[key] is not own[key]))
    pages: dict[UnitKey, AnalysisPages | RenderedAnalysis] = {}
    for key, summary in whole.items():
        if (checked := models.get(key)) is None:
            pages[key] = outlines[key]
            continue
        if summary is not own[key]:
            checked = replace(checked, findings=summary.findings, displaced=summary.displaced)
        pages[key] = site_pages.renewed(key, checked)
    site_pages.show(pages)
    site_pages.show_listed(_listed_pages(project, context, is_served=True))


def open_analysis(site_pages: SitePages, project: Project, key: UnitKey) -> None:
    """Load the model of a served analysis, so that its pages can be rendered."""
    if isinstance(site_pages.analysis_pages.get(key), RenderedAnalysis):
        update(site_pages, project, key)


def _outline(pages: AnalysisPages) -> RenderedAnalysis | None:
    """Render all of an analysis but its pages. Return None if it lacks a source: fetching that needs the model."""
    return None if pages.checked.evidence.lacks_a_commit else RenderedAnalysis.of(pages, with_pages=False)


def doc_links_of(site_pages: SitePages, project: Project) -> DocLinks:
    """Resolve the links from `docs_dir` against the pages that the site has."""
    pages = {owner.path for summary in site_pages.summaries for owner in summary.url_owners}
    opened = (each for each in site_pages.analysis_pages.values() if isinstance(each, AnalysisPages))
    read = {path: doc for each in opened for path, doc in each.checked.unit.documents.items()}
    return DocLinks(project.layout, project.settings.with_own_paths(pages), read)


def backlinks_in(doc_links: DocLinks, docs_dir: str) -> Iterator[Backlink]:
    """Yield the links from `docs_dir` to records, as the page of each record lists them."""
    for link, target in doc_links.links():
        if target.record and (name := doc_links.analysis_of(target)) is not None:
            origin = Destination(paths.under(docs_dir, link.at.file) or link.at.file, in_docs=True)
            yield Backlink(paths.record_page(name, target.record), origin, doc_links.title_of(link.at.file))


class Exported(NamedTuple):
    """The model of one analysis or listed page, as JSON."""

    summary: AnalysisSummary
    json: str


def exported(project: Project, keys: Iterable[UnitKey] | None = None) -> dict[UnitKey, Exported]:
    return project.get(Product("json", "json", Exported, _export), keys)


def page_models(project: Project) -> list[str]:
    """Return the JSON of each page that `check_pages` lists."""
    return [each.json for each in exported(project, project.layout.page_units).values()]


def _export(checked: Checked) -> Exported:
    return Exported(checked.summary, public.export_line(checked))
