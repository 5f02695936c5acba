"""The links from pages of `docs_dir` into the records that lead nowhere."""

from collections.abc import Collection, Iterator
from urllib.parse import unquote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.vocabulary import Vocabulary
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.targets import Resolver, is_relative
from mkdocs_epireport.trees.tree import read_bytes


def linked_path(origin: str, href: str) -> str | None:
    """Where a relative link in the file `origin` leads on disk, unless it stays in that file."""
    written = unquote(href.partition("#")[0].partition("?")[0])
    return paths.join(paths.parent(origin), written) if written and is_relative(href) else None


def broken_doc_links(
    layout: Layout, pages: Collection[str], only: Collection[AnalysisName] | None
) -> Iterator[Finding]:
    """Into the analyses that `only` names, or into any. A link may also aim at one of `pages`, under `site_path`."""
    settings, vocabulary = layout.settings, Vocabulary(layout.settings.kinds)
    resolver = Resolver(layout, vocabulary, None, {}, ())
    for origin in filter(paths.is_markdown, layout.docs):
        try:
            data = read_bytes(layout.tree, origin, layout.docs[origin])
        except Unreadable:  # for MkDocs to judge
            continue
        for reference in read_document(origin, data, vocabulary).references:
            path = linked_path(origin, reference.href or "")
            if path is None or layout.relative(path) is None or not (only is None or layout.owner(path) in only):
                continue
            target, _ = resolver.follow(origin, reference.href or "")
            is_page = paths.under(paths.join(settings.docs_dir, settings.site_path), path) in pages
            if target.broken and (path in layout.files or not is_page):
                yield Finding("broken-link", reference.at, target.broken, target.remedy)
