"""The rendered pages of an analysis as a product of the project."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, Generic, TypeVar

from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.project.results import Product
from mkdocs_epireport.runtime import cache
from mkdocs_epireport.site.options import RenderOptions
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages, RenderContext
from mkdocs_epireport.site.pages.listed_page import ListedPage
from mkdocs_epireport.site.pages.rendered_analysis import RenderedAnalysis
from mkdocs_epireport.site.pages.site_pages import SitePages, render_context
from mkdocs_epireport.site.text.render_cache import RenderCache

T = TypeVar("T")

# The options whose `repr` does not say what they do to a page.
_OPAQUE = ("extensions", "extension_options", "template_dir", "edit_url")


def render_all(site_pages: SitePages, project: Project) -> None:
    context = site_pages.tools
    product = Product("pages", key_of(context), RenderedAnalysis, Renderer(context, RenderedAnalysis.of))
    rendered = project.make(product, activity="Checking and rendering analyses")
    summaries = {name: each.contents.summary for name, each in rendered.items()}
    pages: dict[AnalysisName, AnalysisPages | RenderedAnalysis] = dict(rendered)
    for name, summary in with_conflicts(summaries, project.layout.docs, project.settings).items():
        if summary is not summaries[name]:  # its pages must show a conflict that only the whole could reveal
            checked = replace(project.check_one(name), findings=summary.findings, displaced=summary.displaced)
            pages[name] = AnalysisPages(checked, context, RenderCache())
    site_pages.show(pages)
    site_pages.show_listed(listed_pages(project, context, is_served=False))


def listed_pages(project: Project, context: RenderContext, *, is_served: bool) -> dict[str, ListedPage]:
    """Those of `check_pages`. A server keeps the model of one that lacks a source, to ask for that source again."""
    render = Renderer(context, ListedPage.of)
    product = Product("listed page", _key_of_templates(context), ListedPage, render, stays_in_memory=is_served)
    made = project.make(product, project.pages, "Checking pages")
    lacking = [file for file in project.pages if is_served and not made[file].has_every_source]
    made |= {file: render(checked) for file, checked in project.check_pages(lacking).items()}
    return {file: made[file] for file in project.pages}


def key_of(context: RenderContext) -> str | None:
    """None with a Markdown extension that may read other files."""
    return (
        cache.digest(context.converter.fingerprint, _key_of_templates(context)) if context.converter.is_pure else None
    )


def _key_of_templates(context: RenderContext) -> str:
    """For what is made without converting any Markdown."""
    options, records = context.render_options, context.settings.records_dir
    return cache.digest(
        context.converter.libraries,
        cache.digest_of_folder(options.template_dir) if options.template_dir else repr(None),
        repr([getattr(options, field.name) for field in fields(options) if field.name not in _OPAQUE]),
        repr([options.toc, options.edit_url(f"{records}/a b/c.md")]),
    )


class Renderer(Generic[T]):
    """Makes something of each analysis's pages. A spawned worker gets the options, and makes a context of its own."""

    def __init__(self, context: RenderContext, make: Callable[[AnalysisPages], T]) -> None:
        self._context = context
        self._make = make

    def __call__(self, checked: Checked) -> T:
        return self._make(AnalysisPages(checked, self._context, RenderCache()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _new_renderer, (self._context.settings, self._context.render_options, self._make)


def _new_renderer(settings: Settings, options: RenderOptions, make: Callable[[AnalysisPages], T]) -> Renderer[T]:
    return Renderer(render_context(settings, options), make)
