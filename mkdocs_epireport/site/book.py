"""All the pages under `site_path`: a chapter for each analysis, their list, and the legend."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from mkdocs_epireport import paths
from mkdocs_epireport.model import LOOSE, ROOT
from mkdocs_epireport.progress import progress
from mkdocs_epireport.results import Checked
from mkdocs_epireport.settings import Settings
from mkdocs_epireport.site import model_json, search
from mkdocs_epireport.site.attachments import published
from mkdocs_epireport.site.chapter import Chapter, Plan, Rendered, Tools
from mkdocs_epireport.site.links import Urls
from mkdocs_epireport.site.look import Look
from mkdocs_epireport.site.markup import Converter
from mkdocs_epireport.site.memo import Memo, prune_memos
from mkdocs_epireport.site.templating import make_environment
from mkdocs_epireport.workers import in_order

LOOKUP_SCRIPT = f"{paths.ASSETS}/lookup.js"
STYLESHEET = f"{paths.ASSETS}/epireport.css"
SCRIPT = f"{paths.ASSETS}/epireport.js"

_LEGEND = Plan(paths.LEGEND_PAGE, "legend", "How to read these pages")


class Printed(NamedTuple):
    """All that one analysis adds to the site."""

    pages: dict[str, Rendered]
    model: str
    search_entries: str


def asset(path: str) -> bytes:
    return (Path(__file__).parent / "assets" / path.rpartition("/")[2]).read_bytes()


class Book:
    def __init__(self, settings: Settings, look: Look) -> None:
        self.settings = settings
        converter = Converter(look, allow_html=settings.allow_html)
        self.tools = Tools(settings, look, converter, make_environment(settings, look))
        self.chapters: dict[str, Chapter] = {}

    def update(self, results: Mapping[str, Checked]) -> None:
        """The chapter of an analysis that has not changed is kept, with all that it has worked out."""
        old, self.chapters = self.chapters, {}
        for name, checked in results.items():
            chapter = old.get(name)
            if chapter is None or chapter.checked is not checked:
                memo = chapter.memo if chapter else self._memo(name)
                memo.turn_over()
                chapter = Chapter(checked, self.tools, memo)
            self.chapters[name] = chapter

    def _memo(self, name: str) -> Memo:
        return Memo(self.settings.cache_dir, name, self.tools.converter.fingerprint)

    @property
    def analyses(self) -> list[Chapter]:
        """Those that are listed. The records tree's own stands above the list."""
        return [chapter for name, chapter in self.chapters.items() if name not in (LOOSE, ROOT)]

    @property
    def top(self) -> Chapter | None:
        return self.chapters.get(ROOT) or self.chapters.get(LOOSE)

    def _heading_of_list(self) -> Plan | None:
        return self.top.plans.get(paths.LIST_PAGE) if self.top else None

    def own_plans(self) -> list[Plan]:
        heading = self._heading_of_list()
        title, file = (heading.title, heading.file) if heading else ("Analyses", None)
        return [Plan(paths.LIST_PAGE, "list", title, file=file), _LEGEND]

    def plans(self) -> Iterator[Plan]:
        yield from self.own_plans()
        for chapter in self.chapters.values():
            yield from (plan for plan in chapter.plans.values() if plan.path != paths.LIST_PAGE)

    def _chapters_above(self, path: str) -> Iterator[Chapter]:
        return (chapter for name, chapter in self.chapters.items() if name == LOOSE or paths.under(name, path))

    def find(self, path: str) -> Plan | None:
        own = (plan for plan in self.own_plans() if plan.path == path)
        others = (chapter.plans[path] for chapter in self._chapters_above(path) if path in chapter.plans)
        return next(own, None) or next(others, None)

    def attachments(self) -> dict[str, str]:
        return {
            path: file
            for chapter in self.chapters.values()
            for path, file in chapter.analysis.attachments.items()
            if path not in chapter.checked.displaced
        }

    def render(self, plan: Plan) -> Rendered:
        if plan.analysis is not None:
            return self.chapters[plan.analysis].render(plan)
        heading = self._heading_of_list() if plan.kind == "list" else None
        above = self.render(heading) if heading else Rendered("", [])
        template = self.tools.templates.get_template(f"{plan.kind}.html")
        html = template.render(page=plan, urls=Urls(self.settings, plan.path), chapters=self.analyses, heading=heading)
        return Rendered(f'{above.html}<div class="epi">{html}</div>', above.sections)

    def print_all(self, *, search_is_html: bool) -> Iterator[tuple[str, Printed]]:
        """Every chapter in order. The work starts at once, in other processes where that is possible."""

        def print_one(name: str) -> Printed:
            # A chapter of its own, so that its converted text does not stay in memory.
            chapter = Chapter(self.chapters[name].checked, self.tools, self._memo(name))
            pages = {path: chapter.render(plan) for path, plan in chapter.plans.items()}
            chapter.memo.save()
            return Printed(
                pages, model_json.of_analysis(chapter.checked), search.entries(chapter, as_html=search_is_html)
            )

        names = list(self.chapters)
        return self._counted(names, in_order(print_one, names))

    def _counted(self, names: list[str], results: Iterator[Printed]) -> Iterator[tuple[str, Printed]]:
        prune_memos(self.settings.cache_dir)
        with progress("Writing pages", len(names)) as advance:
            for name, printed in zip(names, results, strict=True):
                yield name, printed
                advance()

    def attachment(self, path: str, data: bytes) -> bytes:
        return published(path, data, allow_html=self.settings.allow_html)

    def lookup_script(self) -> str:
        return search.lookup_script(self.chapters.values())
