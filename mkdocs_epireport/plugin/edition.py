"""The records' share of one MkDocs build."""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import get_plugin_logger
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.utils import write_file

from mkdocs_epireport import paths
from mkdocs_epireport.checks.urls import place, taken_by_docs
from mkdocs_epireport.findings import Finding
from mkdocs_epireport.plugin import search_index
from mkdocs_epireport.plugin.doc_links import DocLinks
from mkdocs_epireport.plugin.navigation import named_pages, with_folder_pages
from mkdocs_epireport.plugin.pages import Pages, RecordPage, generated
from mkdocs_epireport.project import Project
from mkdocs_epireport.site import model_json
from mkdocs_epireport.site.book import LOOKUP_SCRIPT, SCRIPT, STYLESHEET, Book, Printed, asset
from mkdocs_epireport.site.chapter import Plan, Rendered
from mkdocs_epireport.site.look import Look

log = get_plugin_logger("epireport")


def log_findings(findings: Iterable[Finding], level: int = logging.WARNING) -> None:
    for finding in findings:
        log.log(logging.DEBUG if finding.level == "notice" else level, "%s", "\n".join(finding.lines()))


class Edition:
    """With `is_live`, only the pages that the navigation names are built: the server makes the others."""

    def __init__(self, project: Project, look: Look, config: MkDocsConfig, *, is_live: bool) -> None:
        self.project = project
        self.settings = project.settings
        self.config = config
        self.is_live = is_live
        self.book = Book(self.settings, look)
        self.pages = Pages(self.book, config)
        self.doc_links = DocLinks(project, self.book)
        self.built: list[RecordPage] = []
        self._printing: Iterator[tuple[str, Printed]] = iter(())
        self._printed: dict[str, Printed] = {}

    def in_site(self, path: str) -> str:
        return paths.join(self.settings.site_path, path)

    def add_to(self, files: Files) -> None:
        self.project.look_again()
        self.book.update(self.project.check())
        for file in list(files):
            is_doc = file.src_dir == self.config.docs_dir
            if is_doc and self.project.layout.is_ours(paths.join(self.settings.docs_dir, file.src_uri)):
                files.remove(file)
        if self.config.nav:
            self.config.nav = with_folder_pages(self.config.nav, self.book)
        titles = named_pages(self.config.nav)
        for plan in self._plans(titles):
            page = self.pages.of(plan)
            if title := titles.get(page.file.src_uri):
                page.title = title
            self.built.append(page)
            files.append(page.file)
        for path in (STYLESHEET, SCRIPT):
            if self.in_site(path) not in files.src_uris:
                files.append(generated(self.config, self.in_site(path), asset(path), InclusionLevel.INCLUDED))
        if not self.is_live:
            self._printing = self.book.print_all(search_is_html=search_index.takes_html(self.config))

    def _plans(self, named: Iterable[str]) -> Iterable[Plan]:
        if self.is_live:
            wanted = {paths.LIST_PAGE, *(paths.under(self.settings.site_path, path) or "" for path in named)}
            plans: Iterable[Plan] = filter(None, map(self.book.find, sorted(wanted)))
        else:
            plans = self.book.plans()
        taken = taken_by_docs(self.project.layout.docs, self.settings)
        return (plan for plan in plans if not taken or place(plan.path, self.settings) not in taken)

    def has_lost_pages(self) -> bool:
        """Whether a page that was written to disk is gone from the records, or has another title."""
        return any(self.book.find(page.plan.path) != page.plan for page in self.built)

    def rendered(self, plan: Plan) -> Rendered:
        if self.is_live or plan.analysis is None:
            return self.book.render(plan)
        while plan.analysis not in self._printed:
            self._printed.update([next(self._printing)])
        return self._printed[plan.analysis].pages.pop(plan.path, None) or self.book.render(plan)

    def attachments(self) -> dict[str, str]:
        return self.doc_links.attachments | self.book.attachments()

    def attachment(self, path: str, file: str) -> bytes:
        """Raises OSError."""
        return self.book.attachment(path, self.project.layout.tree.read(file))

    def search_index(self, entries: Iterable[str]) -> bytes | None:
        return search_index.merged(self.config, {page.url for page in self.built}, entries)

    def write_the_rest(self) -> None:
        """The files that are not pages."""
        self._printed.update(self._printing)
        chapters, self._printed = list(self._printed.values()), {}
        self._write(self.in_site(paths.MODEL_FILE), model_json.document(each.model for each in chapters).encode())
        self._write(self.in_site(LOOKUP_SCRIPT), self.book.lookup_script().encode())
        if index := self.search_index(each.search_entries for each in chapters):
            self._write(search_index.INDEX, index)
        for path, file in self.attachments().items():
            with contextlib.suppress(FileNotFoundError):
                self._write(self.in_site(path), self.attachment(path, file))

    def _write(self, path: str, content: bytes) -> None:
        write_file(content, str(Path(self.config.site_dir, path)))
