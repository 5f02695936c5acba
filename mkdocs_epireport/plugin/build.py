"""What the plugin adds to one MkDocs build: pages, other files, search entries and messages."""

import json
import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import get_plugin_logger
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.utils import write_file

from mkdocs_epireport import publishing
from mkdocs_epireport.checks import with_levels
from mkdocs_epireport.checks.urls import place, taken_by_docs
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES
from mkdocs_epireport.model.findings import Finding, LeftOut, grouped
from mkdocs_epireport.model.results import AnalysisSummary
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.plugin import other_plugins
from mkdocs_epireport.plugin.docs_pages import DocLinksExtension, DocsUrls, ListedPagesExtension
from mkdocs_epireport.plugin.nav import named_pages, outline, with_our_pages
from mkdocs_epireport.plugin.record_pages import RecordPage, RecordPages, as_plugin_error, generated_file, page_file
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.site.assets import SCRIPT, STYLESHEET, asset
from mkdocs_epireport.site.collection import objects_inv
from mkdocs_epireport.site.collection.backlinks import Backlink
from mkdocs_epireport.site.contents import PageInfo, Rendered, Section
from mkdocs_epireport.site.pages.site_pages import LOOKUP_SCRIPT, SitePages
from mkdocs_epireport.site.render_options import RenderOptions
from mkdocs_epireport.site.search import full_text

SEARCH_INDEX = "search/search_index.json"
LARGE_INDEX_BYTES = 10_000_000
log = get_plugin_logger("epireport")


class Build:
    """The pages and files of the records in one build of the site.

    With `on_request`, MkDocs writes none of them: the server makes each when it is asked for.
    """

    def __init__(self, project: Project, options: RenderOptions, config: MkDocsConfig, *, on_request: bool) -> None:
        self.project = project
        self.settings = project.settings
        self.config = config
        self.on_request = on_request
        self.languages = other_plugins.Languages(config)
        self.site_pages = SitePages(self.settings, options, self._links_from_docs)
        self.pages = RecordPages(self._make_page)
        self.doc_links_extension = DocLinksExtension(lambda: self.doc_links, self.settings, self.languages.folder)
        self.listed_pages = ListedPagesExtension(
            lambda: self.site_pages.listed, self.settings, config, self.languages.folder
        )
        self._edit_url = options.edit_url
        self._added: list[RecordPage] = []
        self._withdrawn: list[RecordPage] = []
        self._written_nav: Any = None
        self._files = Files([])
        self._last_rendered: tuple[RecordPage, Rendered] | None = None

    def in_site(self, path: str) -> str:
        return paths.join(self.settings.site_path, path)

    def check(self) -> None:
        """Bring the pages up to date with the project."""
        if self.on_request:
            publishing.update(self.site_pages, self.project)
        else:
            publishing.render_all(self.site_pages, self.project)
        self._last_rendered = None
        vars(self).pop("doc_links", None)

    def add_files(self, files: Files) -> None:
        self.project.refresh()
        self.check()
        for file in list(files):
            is_doc = file.src_dir == self.config.docs_dir
            if is_doc and self.project.layout.is_ours(paths.join(self.settings.docs_dir, file.src_uri)):
                files.remove(file)
        self._added = [self.pages.of(info) for info in self._page_infos()]
        for page in self._added:
            files.append(page.file)
        for path in (STYLESHEET, SCRIPT):
            if self.in_site(path) not in files.src_uris:
                files.append(generated_file(self.config, self.in_site(path), asset(path), InclusionLevel.INCLUDED))

    def withdraw_files(self, files: Files) -> None:
        """Hide our pages from static-i18n, which would drop them, and from literate-nav, which would list them all."""
        if self.languages.are_used or other_plugins.find(self.config, other_plugins.LITERATE_NAV):
            ours = (page for page in self._added if files.src_uris.get(page.file.src_uri) is page.file)
            self._withdrawn = [page for page in ours if self.languages.are_used or page.info.kind != "list"]
            for page in self._withdrawn:
                files.remove(page.file)
        if self.languages.are_used:
            for file in files:
                if file.generated_by == "epireport":  # it needs a path for each file, to see that it is no doc
                    file.abs_src_path = __file__

    def restore_files(self, files: Files) -> None:
        for page in self._withdrawn:
            files.append(page.file)
        self.languages.register([page.file for page in self._withdrawn])

    def place_in_nav(self) -> None:
        """Put our pages into an explicit `nav`. Call it after literate-nav, which writes `nav`."""
        self._written_nav = self.config.nav
        if self.config.nav:
            self.config.nav = with_our_pages(self.config.nav, self.site_pages)
        titles = named_pages(self.config.nav)
        for page in self._added:
            if title := titles.get(page.file.src_uri):
                page.title = title

    def finish_files(self, files: Files) -> None:
        """Take the final list of files, register cross-references, and remove the pages that are made on request."""
        self._files = files
        ours = [page for page in self._added if files.src_uris.get(page.file.src_uri) is page.file]
        records = [(page.info.subject, page) for page in ours if page.info.kind == "record"]
        ids = {record_id for record_id, _ in records}
        records += [(p.info.subject, p) for p in ours if p.info.kind == "former" and p.info.subject not in ids]
        other_plugins.register_cross_references(self.config, records)
        if self.on_request:
            for page in ours:
                files.remove(page.file)

    def _page_infos(self) -> Iterable[PageInfo]:
        taken = taken_by_docs(self.project.layout.docs, self.settings)
        return (info for info in self.site_pages.plans() if not taken or place(info.path, self.settings) not in taken)

    def _make_page(self, info: PageInfo) -> RecordPage:
        file = page_file(info, self.config, self.settings, self.languages.folder)
        edit_url = self._edit_url(info.file) if info.file else None
        return RecordPage(info, file, self.config, edit_url, self._render, self._sections)

    def _sections(self, page: RecordPage) -> list[Section]:
        known = self.site_pages.known_sections(page.info)
        return self._render(page).sections if known is None else known

    def _render(self, page: RecordPage) -> Rendered:
        """Render a page. The last one is kept, since MkDocs, the theme and each plugin read it in turn."""
        if self._last_rendered is None or self._last_rendered[0] is not page:
            with as_plugin_error():
                if self.on_request:
                    publishing.open_analysis(self.site_pages, self.project, page.info.unit or LOOSE_PAGES)
                rendered = self.site_pages.render(page.info)
            # Under `strict` a warning would end the server, which must outlive any record.
            level = logging.INFO if self.config.strict and not self.settings.is_publishing else logging.WARNING
            for warning in self.site_pages.new_warnings(page.info.unit or LOOSE_PAGES):
                log.log(level, "%s", warning)
            origin = page.info.file or self.settings.records_dir
            html = self._docs_urls.with_real_urls(rendered.html, page.file.url, origin)
            self._last_rendered = page, rendered._replace(html=html)
        return self._last_rendered[1]

    @cached_property
    def _docs_urls(self) -> DocsUrls:
        return DocsUrls(self.project.layout.docs, self._files, self.settings, self.languages.folder)

    @cached_property
    def doc_links(self) -> DocLinks:
        return publishing.doc_links_of(self.site_pages, self.project)

    def _links_from_docs(self) -> Iterable[Backlink]:
        links = publishing.backlinks_in(self.doc_links, self.settings.docs_dir)
        return (link for link in links if self._docs_urls.is_published(link.origin.path))

    def doc_findings(self) -> tuple[Finding, ...]:
        """Check the links between `docs_dir` and the records, including those to files that a plugin leaves out."""
        unpublished = (
            Finding("broken-link", Span(origin), f"a link leads to {file}, which is not published", "remove the link")
            for origin, file in self._docs_urls.dead
        )
        return with_levels([*self.doc_links.findings(with_fixes=False), *unpublished], self.settings.levels)

    def summaries(self) -> list[AnalysisSummary]:
        """Return the summaries of the analyses and listed pages, and one for `docs_dir` and the configuration."""
        summaries = self.site_pages.summaries
        others = (*self.doc_findings(), *self.project.axes_findings(summaries))
        return [*summaries, AnalysisSummary.of_findings(others)]

    def shown_in_docs(self) -> object:
        """Describe what the pages of `docs_dir` show of the records in their navigation, to tell when that changes."""
        nav = with_our_pages(self._written_nav, self.site_pages) if self._written_nav else None
        named = filter(None, (paths.under(self.settings.site_path, path) for path in named_pages(nav)))
        return outline(self.site_pages), nav, list(map(self.site_pages.find, named))

    def other_files(self) -> dict[str, Callable[[], bytes]]:
        """Map the path under `site_path` of each file that is no page to its maker, which may raise OSError."""
        site_pages, read = self.site_pages, self.project.layout.tree.read

        def attachment(path: str, file: str) -> bytes:
            return site_pages.attachment(path, read(file))

        def encoded(script: Callable[[], str]) -> bytes:
            return script().encode(errors="replace")

        attached = self.doc_links.attachments | site_pages.attachments()
        return {
            **({paths.INVENTORY: self._inventory} if site_pages.has_pages else {}),
            **{path: partial(attachment, path, file) for path, file in attached.items()},
            **{path: partial(encoded, script) for path, script in site_pages.data_files().items()},
            paths.MODEL_FILE: lambda: site_pages.model().encode(),
            LOOKUP_SCRIPT: lambda: site_pages.lookup_script().encode(),
        }

    def other_file(self, path: str) -> bytes | None:
        """Make one of `other_files`, or a file of the full-text index. Return None for any other path."""
        if paths.under(full_text.FOLDER, path):
            return self.site_pages.full_text_index().get(path)
        make = self.other_files().get(path)
        return make() if make else None

    def _inventory(self) -> bytes:
        ours, there = self.site_pages.inventory(), self._output_path(paths.INVENTORY)
        return objects_inv.joined(there.read_bytes(), ours) if there.is_file() else ours

    def _output_path(self, path: str) -> Path:
        return Path(self.config.site_dir, self.languages.folder, self.in_site(path))

    def search_index(self) -> bytes | None:
        return _merged_search_index(self.config, self._added, self.site_pages.search_entries())

    def write_other_files(self) -> None:
        for path, make in self.other_files().items():
            write_file(make(), str(self._output_path(path)))
        for path, content in self.site_pages.full_text_index().items():
            write_file(content, str(self._output_path(path)))

    def write_search_index(self) -> None:
        if index := self.search_index():
            write_file(index, str(Path(self.config.site_dir, SEARCH_INDEX)))
            if self.settings.full_text is None:
                _advise_on_index_size(len(index))


def _merged_search_index(config: MkDocsConfig, own_pages: Iterable[Page], entries: Iterable[str]) -> bytes | None:
    """Add our entries to the index that the site's search plugin has written. Return None if it has written none."""
    file = Path(config.site_dir, SEARCH_INDEX)
    if not file.is_file():
        return None
    index = json.loads(file.read_bytes())
    index.pop("index", None)  # a prebuilt one lacks our entries
    # Another search plugin than the usual ones has indexed our pages from their HTML.
    own_urls = {page.url for page in own_pages}
    kept = [entry for entry in index.pop("docs") if entry["location"].partition("#")[0] not in own_urls]
    items = ",".join(filter(None, [json.dumps(kept, separators=(",", ":"))[1:-1], *entries]))
    return f"{json.dumps(index | {'docs': []}).removesuffix(']}')}{items}]}}".encode()


def _advise_on_index_size(size: int) -> None:
    """Suggest Pagefind for a large index. This is no warning, which would fail a strict build of sound records."""
    if size > LARGE_INDEX_BYTES:
        log.info(
            f"the search index has {size / 1e6:.0f} MB, which every reader's browser downloads: "
            f"set 'full_text: pagefind' under epireport, and run {full_text.INSTALL_COMMAND}"
        )


def log_findings(findings: Sequence[Finding], level: int = logging.WARNING) -> None:
    """Log the findings. Only `--verbose` shows the notices, and more than the first few of one cause."""
    for each in findings if log.isEnabledFor(logging.DEBUG) else grouped(findings):
        text = each.describe("--verbose") if isinstance(each, LeftOut) else "\n".join(each.lines())
        log.log(logging.DEBUG if each.level == "notice" else level, "%s", text)
