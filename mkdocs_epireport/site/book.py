"""All the pages under `site_path`: a chapter for each analysis, their list, and the legend."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from mkdocs_epireport import paths
from mkdocs_epireport.checks import with_conflicts
from mkdocs_epireport.model import LOOSE, ROOT
from mkdocs_epireport.project import Project
from mkdocs_epireport.results import Brief, Checked
from mkdocs_epireport.settings import Settings
from mkdocs_epireport.site import model_json, search
from mkdocs_epireport.site.attachments import published
from mkdocs_epireport.site.chapter import Chapter, Tools
from mkdocs_epireport.site.contents import Contents, Plan, Rendered
from mkdocs_epireport.site.links import Urls
from mkdocs_epireport.site.look import Look
from mkdocs_epireport.site.markup import Converter
from mkdocs_epireport.site.memo import Memo
from mkdocs_epireport.site.page_cache import PageCache
from mkdocs_epireport.site.printed import Printed
from mkdocs_epireport.site.templating import fill, make_environment

LOOKUP_SCRIPT = f"{paths.ASSETS}/lookup.js"
STYLESHEET = f"{paths.ASSETS}/epireport.css"
SCRIPT = f"{paths.ASSETS}/epireport.js"

_LEGEND = Plan(paths.LEGEND_PAGE, "legend", "How to read these pages")


def asset(path: str) -> bytes:
    return (Path(__file__).parent / "assets" / path.rpartition("/")[2]).read_bytes()


class Book:
    """Filled by `print_all` for a build, or by `update` for a server, which makes a page when it is wanted."""

    def __init__(self, settings: Settings, look: Look) -> None:
        self.settings = settings
        converter = Converter(look, allow_html=settings.allow_html)
        self.tools = Tools(settings, look, converter, make_environment(settings, look))
        self.chapters: dict[str, Chapter | Printed] = {}
        self.analyses: list[Contents] = []  # those that are listed
        self.top: Contents | None = None  # the records tree's own, which stands above the list

    def print_all(self, project: Project) -> None:
        pages = PageCache(project, self.tools)
        printed = project.for_each(list(project.layout.units), pages.parts, "Checking and writing analyses")
        pages.prune()
        chapters: dict[str, Chapter | Printed] = {name: Printed(parts) for name, parts in printed.items()}
        briefs = {name: chapter.contents.brief for name, chapter in chapters.items()}
        for name, brief in with_conflicts(briefs, project.layout.docs, self.settings).items():
            if brief is not briefs[name]:  # its pages must show a conflict that only the whole could reveal
                checked = replace(project.check_one(name), findings=brief.findings, displaced=brief.displaced)
                chapters[name] = Chapter(checked, self.tools, Memo())
        self._bind(chapters)

    def update(self, results: Mapping[str, Checked]) -> None:
        """The chapter of an analysis that has not changed is kept, with all that it has worked out."""
        self._bind({name: self._renewed(self.chapters.get(name), checked) for name, checked in results.items()})

    def _renewed(self, old: Chapter | Printed | None, checked: Checked) -> Chapter:
        if not isinstance(old, Chapter):
            return Chapter(checked, self.tools, Memo())
        if old.checked is checked:
            return old
        old.memo.turn_over()
        return Chapter(checked, self.tools, old.memo)

    def _bind(self, chapters: dict[str, Chapter | Printed]) -> None:
        self.chapters = chapters
        self.analyses = [chapter.contents for name, chapter in chapters.items() if name not in (LOOSE, ROOT)]
        self.top = next((chapters[name].contents for name in (ROOT, LOOSE) if name in chapters), None)

    @property
    def briefs(self) -> list[Brief]:
        return [chapter.contents.brief for chapter in self.chapters.values()]

    def _heading_of_list(self) -> Plan | None:
        return self.top.plans.get(paths.LIST_PAGE) if self.top else None

    def own_plans(self) -> list[Plan]:
        heading = self._heading_of_list()
        title, file = (heading.title, heading.file) if heading else ("Analyses", None)
        return [Plan(paths.LIST_PAGE, "list", title, file=file), _LEGEND]

    def plans(self) -> Iterator[Plan]:
        yield from self.own_plans()
        for chapter in self.chapters.values():
            yield from (plan for plan in chapter.contents.plans.values() if plan.path != paths.LIST_PAGE)

    def find(self, path: str) -> Plan | None:
        own = (plan for plan in self.own_plans() if plan.path == path)
        others = (chapter.contents.plans.get(path) for chapter in self.chapters.values())
        return next(own, None) or next(filter(None, others), None)

    def render(self, plan: Plan) -> Rendered:
        if plan.analysis is not None:
            return self.chapters[plan.analysis].render(plan)
        heading = self._heading_of_list() if plan.kind == "list" else None
        above = self.render(heading) if heading else Rendered("", [])
        context = {"page": plan, "urls": Urls(self.settings, plan.path), "analyses": self.analyses, "heading": heading}
        html = fill(self.tools.templates, f"{plan.kind}.html", context)
        opening = '<div class="epi">' if heading else '<div class="epi" id="epi-page">'
        return Rendered(f"{above.html}{opening}{html}</div>", above.sections)

    def attachments(self) -> dict[str, str]:
        return {path: file for each in self.chapters.values() for path, file in each.contents.attachments.items()}

    def attachment(self, path: str, data: bytes) -> bytes:
        return published(path, data, allow_html=self.settings.allow_html)

    def model(self) -> str:
        return model_json.document(chapter.model() for chapter in self.chapters.values())

    def search_entries(self) -> Iterator[str]:
        return (chapter.search_entries() for chapter in self.chapters.values())

    def lookup_script(self) -> str:
        return search.lookup_script((chapter.contents for chapter in self.chapters.values()), self.settings)
