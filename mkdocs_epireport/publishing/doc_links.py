"""The links from pages of `docs_dir`, as the pages of the records show them."""

from collections.abc import Iterator

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Destination
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.doc_links import DocLinks
from mkdocs_epireport.site.collection.backlinks import Backlink
from mkdocs_epireport.site.pages.site_pages import SitePages


def doc_links_of(site_pages: SitePages, project: Project) -> DocLinks:
    pages = {owner.path for summary in site_pages.summaries for owner in summary.url_owners}
    read = {path: doc for each in project.results.values() for path, doc in each.analysis.documents.items()}
    return DocLinks(project.layout, {*pages, *project.settings.own_paths}, read)


def backlinks_in(doc_links: DocLinks, docs_dir: str) -> Iterator[Backlink]:
    for link, target in doc_links.links():
        if target.record and (name := doc_links.analysis_of(target)) is not None:
            origin = Destination(paths.under(docs_dir, link.at.file) or link.at.file, in_docs=True)
            yield Backlink(paths.record_page(name, target.record), origin, doc_links.title_of(link.at.file))
