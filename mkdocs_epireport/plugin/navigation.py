"""Analyses and reports in the navigation, wherever the list page was put."""

from itertools import pairwise
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Navigation, Section

from mkdocs_epireport import paths
from mkdocs_epireport.plugin.pages import RecordPage
from mkdocs_epireport.site.book import Book
from mkdocs_epireport.site.chapter import Chapter, Plan
from mkdocs_epireport.site.fragments import as_title

# Past this, a page shows only its own analysis, so that its size does not grow with the collection.
MAX_LISTED = 20


def with_list_page(entry: Any, site_path: str) -> Any:
    """An explicit `nav` in which our folder, which MkDocs would not expand, has become its list page."""
    if isinstance(entry, list):
        return [with_list_page(item, site_path) for item in entry]
    if isinstance(entry, dict):
        return {title: with_list_page(item, site_path) for title, item in entry.items()}
    is_folder = isinstance(entry, str) and paths.join(entry) == site_path
    return paths.join(site_path, paths.LIST_PAGE) if is_folder else entry


def named_pages(entry: Any) -> dict[str, str | None]:
    """The paths in an explicit `nav`, with their titles."""
    if isinstance(entry, str):
        return {entry: None}
    if isinstance(entry, dict):
        titled = {item: title for title, item in entry.items() if isinstance(item, str)}
        return named_pages(list(entry.values())) | titled
    return {path: title for item in entry or () for path, title in named_pages(item).items()}


def outline(book: Book) -> list[object]:
    """All that the navigation of a page outside the records shows of them."""
    listed = book.analyses if len(book.analyses) <= MAX_LISTED else []
    return [book.own_plans(), *([c.analysis.title, *c.reports] for c in (book.top, *listed) if c)]


class Branch:
    """Our part of the navigation. It is laid out again for each page, since that decides what it shows."""

    def __init__(self, nav: Navigation, list_page: RecordPage, book: Book, config: MkDocsConfig) -> None:
        self.book = book
        self.config = config
        self.list_page = list_page
        self.section = _section_around(list_page, nav) if any(page is list_page for page in nav.pages) else None
        self._items: dict[str, tuple[Chapter, list[StructureItem], dict[str, RecordPage]]] = {}
        self._active: RecordPage | None = None
        if len(book.analyses) and not book.top and self.section and list_page.title == self.section.title:
            list_page.title = "All analyses"
        self.show(None)

    def show(self, page: RecordPage | None) -> None:
        if self._active:
            self._active.active = False
        self._active = None
        if self.section is None:
            return
        name = page.plan.analysis if page else None
        analyses = self.book.analyses
        listed = analyses if len(analyses) <= MAX_LISTED else [c for c in analyses if c.analysis.name == name]
        chapters = [*filter(None, [self.book.top]), *listed]
        self.section.children = [self.list_page, *(item for chapter in chapters for item in self._of(chapter)[0])]
        if page is None or (page.parent is not None and page is not self.list_page):
            return  # the user's own nav has placed it
        stand_in = self.list_page if page.plan.kind == "list" else None
        if name is not None and name in self.book.chapters:
            items, pages = self._of(self.book.chapters[name])
            stand_in = pages.get(page.plan.path)
            is_own_section = len(items) == 1 and isinstance(items[0], Section)
            page.parent = items[0] if is_own_section and isinstance(items[0], Section) else self.section
        elif stand_in is None:
            page.parent = self.section
        if stand_in and stand_in is not page:
            page.parent, page.previous_page, page.next_page = stand_in.parent, stand_in.previous_page, stand_in.next_page
            stand_in.toc = page.toc
            siblings = stand_in.parent.children if stand_in.parent else []
            siblings[:] = [page if item is stand_in else item for item in siblings]
        self._active = page
        page.active = True

    def _of(self, chapter: Chapter) -> tuple[list[StructureItem], dict[str, RecordPage]]:
        name = chapter.analysis.name
        if name not in self._items or self._items[name][0] is not chapter:
            is_top = chapter is self.book.top
            front = [] if is_top else [plan for plan in chapter.plans.values() if plan.kind == "analysis"]
            pages = {plan.path: self._page(plan, chapter) for plan in (*front, *chapter.reports)}
            for before, after in pairwise(pages.values()):
                before.next_page, after.previous_page = after, before
            items: list[StructureItem] = list(pages.values())
            parent = self.section
            if not is_top:
                parent = Section(as_title(chapter.analysis.title), items)
                parent.parent, items = self.section, [parent]
            for page in pages.values():
                page.parent = parent
            self._items[name] = chapter, items, pages
        return self._items[name][1:]

    def _page(self, plan: Plan, chapter: Chapter) -> RecordPage:
        page = RecordPage(plan, self.book, self.config)
        page.title = "Summary" if plan.kind == "analysis" else as_title(chapter.short_title(plan))
        return page


def _section_around(page: RecordPage, nav: Navigation) -> Section:
    if page.parent is not None and len(page.parent.children) == 1:
        return page.parent
    section = Section(page.title or "", [page])
    siblings = page.parent.children if page.parent else nav.items
    siblings[:] = [section if item is page else item for item in siblings]
    section.parent, page.parent = page.parent, section
    return section
