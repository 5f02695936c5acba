"""Analyses and reports in the navigation, wherever the list page was put."""

from itertools import pairwise
from typing import Any

from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Link, Navigation, Section

from mkdocs_epireport import paths
from mkdocs_epireport.plugin.pages import Pages, RecordPage
from mkdocs_epireport.site.book import Book
from mkdocs_epireport.site.contents import Contents, Plan
from mkdocs_epireport.site.fragments import as_title

# Past this, a page shows only its own analysis, so that its size does not grow with the collection.
MAX_LISTED = 20


def with_our_pages(entry: Any, book: Book) -> Any:
    """An explicit `nav` in which each of our folders and record files has become its page."""
    if isinstance(entry, list):
        return [with_our_pages(item, book) for item in entry]
    if isinstance(entry, dict):
        return {title: with_our_pages(item, book) for title, item in entry.items()}
    inside = paths.under(book.settings.site_path, paths.join(entry))
    plan = _plan_for(inside, book) if inside else None
    return paths.join(book.settings.site_path, plan.path) if plan else entry


def _plan_for(path: str, book: Book) -> Plan | None:
    """None also where the path is a page's own."""
    if of_folder := book.find(paths.join(path, "index.md")):
        return of_folder
    file = paths.join(book.settings.records_dir, path)
    return None if book.find(path) else next((plan for plan in book.plans() if plan.file == file), None)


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
    return [book.own_plans(), *([c.title, *c.reports] for c in (book.top, *listed) if c)]


class Branch:
    """Our part of the navigation. It is laid out again for each page, since that decides what it shows."""

    def __init__(self, nav: Navigation, pages: Pages) -> None:
        self.pages = pages
        self.book = pages.book
        self._placed = {page.plan.path: page for page in nav.pages if isinstance(page, RecordPage)}
        self._items: dict[str, tuple[Contents, Section, list[StructureItem]]] = {}
        self._list_page = self._placed.get(paths.LIST_PAGE)
        self._section = _section_around(self._list_page, nav) if self._list_page else None
        if self._list_page:
            self._list_page.title = "Summary" if self.book.top else "All analyses"
        self.show(None)

    def show(self, page: RecordPage | None) -> None:
        if self._section is None or self._list_page is None:
            return
        name = page.plan.analysis if page else None
        listed = self.book.analyses
        if len(listed) > MAX_LISTED:
            listed = [analysis for analysis in listed if analysis.name == name]
        shown = filter(None, [self.book.top, *listed])
        self._section.children = [self._list_page, *(i for c in shown for i in self._of(c, self._section)[1])]
        if page and page.plan.path not in self._placed:
            page.parent = (
                self._section if name is None else self._of(self.book.chapters[name].contents, self._section)[0]
            )
        if page:
            page.active = True  # again, now that it has its parents

    def _of(self, analysis: Contents, branch: Section) -> tuple[Section, list[StructureItem]]:
        """The section that holds the pages of an analysis, and what that adds to the branch."""
        name = analysis.name
        if name not in self._items or self._items[name][0] is not analysis:
            section = branch if analysis is self.book.top else Section(as_title(analysis.title), [])
            items = self._pages_of(analysis, section)
            if section is not branch:
                section.children, section.parent, items = items, branch, [section]
            self._items[name] = analysis, section, items
        return self._items[name][1:]

    def _pages_of(self, analysis: Contents, section: Section) -> list[StructureItem]:
        front = [plan for plan in analysis.plans.values() if plan.kind == "analysis" and plan.path != paths.LIST_PAGE]
        items: list[StructureItem] = []
        for plan in (*front, *analysis.reports):
            title = "Summary" if plan.kind == "analysis" else as_title(analysis.short_title(plan))
            if plan.path in self._placed:  # a page has one parent, and the user's own nav is that
                items.append(Link(title, self._placed[plan.path].url))
            else:
                page = self.pages.of(plan)
                page.title, page.parent, page.previous_page, page.next_page = title, section, None, None
                items.append(page)
        for before, after in pairwise(item for item in items if isinstance(item, RecordPage)):
            before.next_page, after.previous_page = after, before
        return items


def _section_around(page: RecordPage, nav: Navigation) -> Section:
    if page.parent is not None and len(page.parent.children) == 1:
        return page.parent
    section = Section(page.title or "", [page])
    siblings = page.parent.children if page.parent else nav.items
    siblings[:] = [section if item is page else item for item in siblings]
    section.parent, page.parent = page.parent, section
    return section
