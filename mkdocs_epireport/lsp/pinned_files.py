"""The files of a source at its pin, as far as they are at hand."""

from collections.abc import Mapping
from dataclasses import replace

from mkdocs_epireport.editing.pinned_source import sound_source
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.git.objects import TreeEntry
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE


class FileBeingFetched(Exception):
    """The pin is at hand, and this file of it will be soon."""


def source_of(page: Page, source_id: str | None) -> Source | None:
    """While the file that declares it does not parse, as it last did."""
    site, name = page.site, source_id or MAIN_SOURCE
    analysis = page.checked.analysis
    if name not in analysis.sources and analysis.may_declare_unread(name):
        analysis = site.last_whole(page.owner)
    try:
        return sound_source(analysis, name, site.project.pins)
    except CannotRun:
        return None


def cited_source(page: Page, citation: Citation) -> Source | None:
    """The source of a citation, at the commit of its stamp if it has one."""
    source, stamp = source_of(page, citation.source), page.checked.analysis.stamp_of(citation)
    return replace(source, revision=stamp) if source and stamp else source


def tree_at_pin(page: Page, source_id: str) -> Mapping[str, TreeEntry]:
    source = source_of(page, source_id)
    snapshot = page.site.project.pins.at_hand(source, ()) if source and source.kind == "git" else None
    return snapshot.entries if snapshot else {}


def cited_text(page: Page, citation: Citation) -> SourceText | None:
    """None if it is no file of a source that can be had. Raises FileBeingFetched."""
    source, pins = cited_source(page, citation), page.site.project.pins
    if source is None:
        return None
    try:
        if source.kind == "capture":
            return SourceText(pins.capture(source))
        snapshot = pins.snapshot(source.identity, source.revision, [citation.path])
    except Unavailable:
        return None
    if snapshot.shortfall and pins.is_deferred(source):
        raise FileBeingFetched
    return snapshot.text(citation.path)
