"""Reads a page that `check_pages` lists: its sources and its evidence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Page
from mkdocs_epireport.model.citations import Anchor, CitationParts, UrlCitation
from mkdocs_epireport.model.documents import Document
from mkdocs_epireport.model.spans import Written
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE
from mkdocs_epireport.reading.declared_sources import merge_sources
from mkdocs_epireport.reading.document.body import ParsedBody
from mkdocs_epireport.reading.document.fenced_blocks import find_excerpts
from mkdocs_epireport.reading.document.reader import load_document
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.markdown import Block

# The faults that can hide evidence. The rest of a page is not ours to judge.
_OF_ANY_PAGE = ("unreadable-file", "unclosed-fence", "bad-attribution", "unread-evidence")
_HTML_LINK = re.compile(r"""<a\s[^<>]*?\bhref=(["'])(https?://[^<>\s]+?)\1""")


def read_page(layout: Layout, file: str) -> Page:
    document = load_document(layout.tree, file, layout.pages[file], layout.settings.vocabulary)
    # Many sites have a `source` key of their own, such as the name of a newspaper.
    declared = tuple(source for source in document.sources if source.identity or source.revision)
    if _HTML_LINK.search(document.body.text):
        document = _with_html_links(document)
    sources, conflicts = merge_sources([replace(document, sources=declared)])
    has_source = bool(sources) or MAIN_SOURCE in (document.unread_ids or ())
    codes = (*_OF_ANY_PAGE, "bad-front-matter") if has_source else _OF_ANY_PAGE
    # In the records tree, these are reported with the loose pages.
    findings = [] if file in layout.files else [finding for finding in document.findings if finding.code in codes]
    return Page(
        name=file,
        folder=paths.parent(file),
        title=document.title,
        description=document.front_text("description"),
        documents={file: document},
        findings=(*findings, *conflicts),
        sources=sources,
    )


def _with_html_links(document: Document) -> Document:
    """Add an anchor for each `<a href>`, and its excerpts. Raw HTML is text in a report, but on a page it is a link."""
    body = Written(document.body.text, document.body.at)
    blocks = ParsedBody(body.text).blocks
    anchors = (*document.anchors, *_html_links(body, blocks))
    excerpts = tuple(excerpt for _, excerpt in find_excerpts(body.text, blocks, anchors, body.locator(), {}))
    return replace(document, anchors=anchors, excerpts=excerpts)


def _html_links(body: Written, blocks: list[Block]) -> Iterator[Anchor]:
    cells = (cell for block in blocks for row in block.children for cell in row.children)
    for inline in (inline for block in (*blocks, *cells) for inline in block.inlines):
        if inline.kind == "html" and (link := _HTML_LINK.match(inline.value)):
            at = body.span(inline.start + link.start(2), inline.start + link.end(2))
            parts = CitationParts((0, len(link[2])))
            yield Anchor(UrlCitation(None, unescape(link[2])), at, link[2], "url", None, (), parts=parts)
