"""Listing analyses and their reports in the navigation, at the place of the list of analyses."""

from itertools import pairwise
from typing import Any

from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Link, Navigation, Section

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.plugin.record_pages import RecordPage, RecordPages
from mkdocs_epireport.site.collection.collection import ACROSS
from mkdocs_epireport.site.contents import Contents, PageInfo
from mkdocs_epireport.site.pages.site_pages import SitePages
from mkdocs_epireport.site.text.fragments import as_title

# Past this, a page shows only its own analysis, so that its size does not grow with the collection.
MAX_LISTED = 20


def with_our_pages(entry: Any, site_pages: SitePages) -> Any:
    """Return an explicit `nav` with each folder and file of the records replaced by the path of its page."""
    if isinstance(entry, list):
        return [with_our_pages(item, site_pages) for item in entry]
    if isinstance(entry, dict):
        return {title: with_our_pages(item, site_pages) for title, item in entry.items()}
    inside = paths.under(site_pages.settings.site_path, paths.join(entry))
    info = _info_for(inside, site_pages) if inside else None
    return paths.join(site_pages.settings.site_path, info.path) if info else entry


def _info_for(path: str, site_pages: SitePages) -> PageInfo | None:
    """Find the page of a folder or a file of the records. Return None if there is none, or if `path` is a page."""
    if of_folder := site_pages.find(paths.join(path, "index.md")):
        return of_folder
    file = paths.join(site_pages.settings.records_dir, path)
    return None if site_pages.find(path) else next((info for info in site_pages.plans() if info.file == file), None)


def named_pages(entry: Any) -> dict[str, str | None]:
    """Return the paths in an explicit `nav`, with their titles."""
    if isinstance(entry, str):
        return {entry: None}
    if isinstance(entry, dict):
        titled = {item: title for title, item in entry.items() if isinstance(item, str)}
        return named_pages(list(entry.values())) | titled
    return {path: title for item in entry or () for path, title in named_pages(item).items()}


def outline(site_pages: SitePages) -> list[object]:
    """Describe what the navigation of a page of `docs_dir` shows of the records, to tell when that changes."""
    listed = site_pages.analyses if len(site_pages.analyses) <= MAX_LISTED else []
    return [
        site_pages.own_plans(),
        len(site_pages.analyses) > 1,
        *([each.title, *each.reports] for each in (site_pages.top, *listed) if each),
    ]


class NavSection:
    """The records' section of the navigation. It is laid out again for each page, since what it lists varies."""

    def __init__(self, nav: Navigation, pages: RecordPages, site_pages: SitePages) -> None:
        self.pages = pages
        self.site_pages = site_pages
        self._placed = {page.info.path: page for page in nav.pages if isinstance(page, RecordPage)}
        self._items: dict[UnitKey, tuple[Contents, Section, list[StructureItem]]] = {}
        self._list_page = self._placed.get(paths.LIST_PAGE)
        self._section = _section_around(self._list_page, nav) if self._list_page else None
        if self._list_page:
            self._list_page.title = "Summary" if self.site_pages.top else "All analyses"
        # static-i18n keeps only the sections of its languages' folders.
        if self._section and (top := [self._section, *self._section.ancestors][-1]) not in nav.items:
            nav.items.append(top)
        # Our other pages that belong to no analysis, unless the user's own nav has placed them.
        self._own = [pages.of(info) for info in site_pages.own_plans()[1:] if info.path not in self._placed]
        for page in self._own:
            page.parent = self._section
        self.show(None)

    def show(self, page: RecordPage | None) -> None:
        """Lay the section out for one of our pages or, given None, for a page of `docs_dir`."""
        if self._section:
            self._lay_out(page, self._section)
        if page:
            page.active = True  # again, now that it has its parents

    def _lay_out(self, page: RecordPage | None, section: Section) -> None:
        key = page.info.unit if page else None
        own = self.site_pages.analysis_pages[key].contents if key and key.kind == "analysis" else None
        if len(self.site_pages.analyses) <= MAX_LISTED:
            self.show_all()
        else:
            self._list([own] if own and own is not self.site_pages.top else [], is_short=own is not None)
        if page and page.info.path not in self._placed:
            page.parent = self._section_of(own, section)[0] if own else section

    def show_all(self) -> None:
        self._list(self.site_pages.analyses)

    def _list(self, analyses: list[Contents], *, is_short: bool = False) -> None:
        """Fill the section. A short list leaves out the pages across analyses, to which the list page links."""
        if self._section and self._list_page:
            shown = filter(None, [self.site_pages.top, *analyses])
            items = (item for analysis in shown for item in self._section_of(analysis, self._section)[1])
            has_across = len(self.site_pages.analyses) > 1 and not is_short
            across = (page for page in self._own if has_across and page.info in ACROSS)
            others = (page for page in self._own if page.info not in ACROSS)
            self._section.children = [self._list_page, *across, *items, *others]

    def _section_of(self, analysis: Contents, records_section: Section) -> tuple[Section, list[StructureItem]]:
        """Return the section that holds the pages of an analysis, and the items that it adds to `records_section`."""
        key = analysis.key
        if key not in self._items or self._items[key][0] is not analysis:
            section = records_section if analysis is self.site_pages.top else Section(as_title(analysis.title), [])
            items = self._pages_of(analysis, section)
            if section is not records_section:
                section.children, section.parent, items = items, records_section, [section]
            self._items[key] = analysis, section, items
        return self._items[key][1:]

    def _pages_of(self, analysis: Contents, section: Section) -> list[StructureItem]:
        front = [info for info in analysis.plans.values() if info.kind == "analysis" and info.path != paths.LIST_PAGE]
        items: list[StructureItem] = []
        for info in (*front, *analysis.reports):
            title = "Summary" if info.kind == "analysis" else as_title(analysis.short_title(info))
            if info.path in self._placed:  # a page has one parent, and the user's own nav is that
                items.append(Link(title, self._placed[info.path].url))
            else:
                page = self.pages.of(info)
                page.title, page.parent, page.previous_page, page.next_page = title, section, None, None
                items.append(page)
        for before, after in pairwise(item for item in items if isinstance(item, RecordPage)):
            before.next_page, after.previous_page = after, before
        return items


def _section_around(page: RecordPage, nav: Navigation) -> Section:
    """Return a section that holds only this page, and put one into the navigation if there is none."""
    if page.parent is not None and len(page.parent.children) == 1:
        return page.parent
    section = Section(page.title or "", [page])
    siblings = page.parent.children if page.parent else nav.items
    siblings[:] = [section if item is page else item for item in siblings]
    section.parent, page.parent = page.parent, section
    return section
