"""All the pages under `site_path`: those of each analysis, those about all of them, and the legend."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from mkdocs_epireport.model import paths, public
from mkdocs_epireport.model.analysis import LOOSE_PAGES, UnitKey
from mkdocs_epireport.model.paths import ROOT
from mkdocs_epireport.model.results import AnalysisSummary, Checked
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.site.collection import backlinks, objects_inv, spreadsheets
from mkdocs_epireport.site.collection.backlinks import Backlink
from mkdocs_epireport.site.collection.collection import ACROSS, Collection
from mkdocs_epireport.site.collection.facts import Member
from mkdocs_epireport.site.contents import Contents, PageInfo, Rendered, Section
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages, RenderContext, RenderedAnalysis
from mkdocs_epireport.site.pages.cards import cards_path
from mkdocs_epireport.site.pages.listed_page import ListedPage
from mkdocs_epireport.site.pages.templating import fill, make_environment
from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.search import full_text, theme_index
from mkdocs_epireport.site.search.texts import Text, texts_in
from mkdocs_epireport.site.text.analysis_texts import RenderCache
from mkdocs_epireport.site.text.converter import Converter
from mkdocs_epireport.site.text.page_links import Urls

_ROOT_TAG = re.compile(rb"<svg\b[^>]{0,4000}>")
_SIZE = re.compile(rb"""\s(width|height|viewBox)\s*=\s*["']([\w\s.,%+-]{1,100})["']""")

# What the list page shows above the list: an analysis at the top of the records tree, or else the loose pages.
TOP_UNITS = (UnitKey.of_analysis(ROOT), LOOSE_PAGES)
LOOKUP_SCRIPT = f"{paths.ASSETS}/lookup.js"

_LEGEND = PageInfo(paths.LEGEND_PAGE, "legend", "How to read these pages")
_SEARCH = PageInfo(paths.SEARCH_PAGE, "full-text", "Search all text")


class SitePages:
    """All the pages and data files of the site. `show` gives it those of the analyses."""

    def __init__(
        self,
        settings: Settings,
        render_options: RenderOptions,
        links_from_docs: Callable[[], Iterable[Backlink]] = tuple,
    ) -> None:
        self.settings = settings
        if settings.full_text:
            full_text.program()  # if it is missing, say so at once, and not at the end of the build
        self._views = [view for view in (*ACROSS, _SEARCH) if view.path in settings.own_paths]
        self.tools = render_context(settings, render_options)
        self.analysis_pages: dict[UnitKey, AnalysisPages | RenderedAnalysis] = {}
        self.analyses: list[Contents] = []  # those that are listed
        self.listed: dict[str, ListedPage] = {}  # those of `check_pages`, by their files
        self.top: Contents | None = None  # the records tree's own, which stands above the list
        self._warned: set[str] = set()
        self._links_from_docs = links_from_docs
        self._collection = Collection([], links_from_docs, settings.axes)

    def renewed(self, key: UnitKey, checked: Checked) -> AnalysisPages:
        """Return the pages of an analysis that was just checked. If it has not changed, they are the earlier ones."""
        old = self.analysis_pages.get(key)
        if not isinstance(old, AnalysisPages):
            return AnalysisPages(checked, self.tools, RenderCache())
        if old.checked is checked:
            return old
        old.render_cache.start_version()
        return AnalysisPages(checked, self.tools, old.render_cache)

    def show(self, analysis_pages: dict[UnitKey, AnalysisPages | RenderedAnalysis]) -> None:
        self.analysis_pages = analysis_pages
        self.analyses = [pages.contents for key, pages in analysis_pages.items() if key not in TOP_UNITS]
        self.top = next((analysis_pages[key].contents for key in TOP_UNITS if key in analysis_pages), None)
        members = [Member(each.contents, each.facts) for each in analysis_pages.values()]
        self._collection = Collection(members, self._links_from_docs, self.settings.axes)

    def show_listed(self, listed: dict[str, ListedPage]) -> None:
        """Take the pages of `check_pages`. Call it after `show`, which settles whether there is a legend."""
        self.listed = listed if self.has_pages else {file: page.without_legend() for file, page in listed.items()}

    @property
    def has_pages(self) -> bool:
        """Whether there is any page under `site_path`. A site that has only `check_pages` gets none."""
        return bool(self.analysis_pages) or not self.settings.check_pages

    @property
    def summaries(self) -> list[AnalysisSummary]:
        analyses = (pages.contents.summary for pages in self.analysis_pages.values())
        return [*analyses, *(page.summary for page in self.listed.values())]

    def new_warnings(self, *keys: UnitKey) -> list[str]:
        """Return what went wrong in converting the pages of some analyses, less what an earlier call returned."""
        known = (self.analysis_pages[key] for key in keys if key in self.analysis_pages)
        warnings = [text for pages in known for text in pages.warnings if text not in self._warned]
        self._warned.update(warnings)
        return warnings

    def _heading_of_list(self) -> PageInfo | None:
        return self.top.plans.get(paths.LIST_PAGE) if self.top else None

    def own_plans(self) -> list[PageInfo]:
        if not self.has_pages:
            return []
        heading = self._heading_of_list()
        title, file = (heading.title, heading.file) if heading else ("Analyses", None)
        return [PageInfo(paths.LIST_PAGE, "list", title, file=file), *self._views, _LEGEND]

    def plans(self) -> Iterator[PageInfo]:
        yield from self.own_plans()
        for pages in self.analysis_pages.values():
            yield from (plan for plan in pages.contents.plans.values() if plan.path != paths.LIST_PAGE)

    def find(self, path: str) -> PageInfo | None:
        own = (plan for plan in self.own_plans() if plan.path == path)
        others = (pages.contents.plans.get(path) for pages in self.analysis_pages.values())
        return next(own, None) or next(filter(None, others), None)

    def render(self, plan: PageInfo) -> Rendered:
        if plan.unit is not None:
            return self._with_backlinks(plan, self.analysis_pages[plan.unit].render(plan))
        heading = self._heading_of_list() if plan.kind == "list" else None
        above = self.render(heading) if heading else Rendered("", [])
        context = {"page": plan, "urls": Urls(self.settings, plan.path), "analyses": self.analyses, "heading": heading}
        views = [PageInfo(paths.LIST_PAGE, "list", "All analyses" if self.analyses else "Summary"), *self._views]
        context |= self._collection.context | {"kind_names": full_text.kind_names(self.settings), "views": views}
        html = fill(self.tools.templates, f"{plan.kind}.html", context)
        opening = '<div class="epi">' if heading else '<div class="epi" id="epi-page">'
        return Rendered(f"{above.html}{opening}{html}</div>", above.sections)

    def known_sections(self, plan: PageInfo) -> list[Section] | None:
        """Return the headings of a page, or None if the page would have to be rendered to tell them."""
        if plan in ACROSS:
            return []
        stored = self.analysis_pages.get(plan.unit) if plan.unit else None
        if not isinstance(stored, RenderedAnalysis) or plan.path not in stored.sections:
            return None
        sections = stored.sections[plan.path]
        return [*sections, backlinks.SECTION] if plan.path in self._collection.backlinks else sections

    def _with_backlinks(self, plan: PageInfo, page: Rendered) -> Rendered:
        if not (links := self._collection.backlinks.get(plan.path)):
            return page
        context = {"backlinks": links, "section": backlinks.SECTION, "urls": Urls(self.settings, plan.path)}
        html = fill(self.tools.templates, "linked-from.html", context | self._collection.context)
        return backlinks.with_section(page, html)

    def attachments(self) -> dict[str, str]:
        return {path: file for each in self.analysis_pages.values() for path, file in each.contents.attachments.items()}

    def attachment(self, path: str, data: bytes) -> bytes:
        return published(path, data, allow_html=self.settings.allow_html)

    def model(self) -> str:
        analyses = (pages.model() for pages in self.analysis_pages.values())
        return public.export_document(analyses, (page.model for page in self.listed.values()))

    def search_entries(self) -> Iterator[str]:
        if not self.has_pages:
            return
        yield from (pages.search_entries() for pages in self.analysis_pages.values())
        texts = [*(Text(plan, "", plan.title) for plan in self._views), *self._legend_texts()]
        yield theme_index.entries(texts, None, self.settings, as_html=self.tools.render_options.search_takes_html)

    def _legend_texts(self) -> list[Text]:
        return texts_in(_LEGEND, f"Legend: {_LEGEND.title}", self.render(_LEGEND).html)

    def full_text_index(self) -> dict[str, bytes]:
        """Run Pagefind, if the site uses it, and return its files by their paths under `site_path`."""
        if not (self.settings.full_text and self.has_pages):
            return {}
        documents = (pages.full_text() for pages in self.analysis_pages.values())
        files = full_text.index(
            self.tools.render_options.language, *documents, full_text.documents(self._legend_texts(), self.settings)
        )
        return {f"{full_text.FOLDER}/{path}": content for path, content in files.items()}

    def data_files(self) -> dict[str, Callable[[], str]]:
        """Map each file that the pages load or offer for download, by its path under `site_path`, to its maker."""
        cards = {cards_path(key.name): each.cards for key, each in self.analysis_pages.items() if key != LOOSE_PAGES}
        return (
            cards | spreadsheets.files(self._collection.members, self._collection.axes_tables, self._full_url)
            if self.has_pages
            else {}
        )

    def _full_url(self, page: str, fragment: str) -> str:
        """Return the URL of a page for use outside the site. Without `site_url`, it starts at the site's root."""
        path = paths.site_url(self.settings.site_path, page, self.settings.use_directory_urls)
        return f"{self.tools.render_options.site_url.rstrip('/')}/{path}{paths.url_fragment(fragment)}"

    def inventory(self) -> bytes:
        return objects_inv.inventory((member.contents for member in self._collection.members), self.settings)

    def lookup_script(self) -> str:
        settings = self.settings if self.has_pages else replace(self.settings, full_text=None)  # no page to offer
        return theme_index.lookup_script((pages.contents for pages in self.analysis_pages.values()), settings)


def render_context(settings: Settings, render_options: RenderOptions) -> RenderContext:
    converter = Converter(render_options, allow_html=settings.allow_html)
    return RenderContext(settings, render_options, converter, make_environment(settings, render_options))


def published(path: str, data: bytes, *, allow_html: bool) -> bytes:
    """Return an attachment as it is published.

    An SVG is wrapped in another that shows it as an image, where no browser runs its scripts.
    """
    if allow_html or not path.lower().endswith(".svg"):
        return data
    root = _ROOT_TAG.search(data)
    size = dict(_SIZE.findall(root[0])) if root else {}
    if box := size.get(b"viewBox", b"").replace(b",", b" ").split()[2:]:
        size[b"viewBox"] = b" ".join([b"0", b"0", *box])
    attributes = b"".join(b' %s="%s"' % pair for pair in size.items())
    image = b'<image width="100%%" height="100%%" href="data:image/svg+xml;base64,%s"/>' % base64.b64encode(data)
    return b'<svg xmlns="http://www.w3.org/2000/svg"%s>%s</svg>\n' % (attributes, image)
