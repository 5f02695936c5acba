"""The files of a source at its pin, for hover, completion and definition, and their fetching in the background."""

import asyncio
import contextlib
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace

from mkdocs_epireport.editing.new_evidence import sound_source
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.objects import TreeEntry
from mkdocs_epireport.lsp.open_site import OpenSite
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE


class FileBeingFetched(Exception):
    """A file of a source is needed, and is still being fetched."""


def source_of(page: Page, source_id: str | None) -> Source | None:
    """Return a source of the page's analysis. While its declaration does not parse, use the last that did."""
    site, name = page.site, source_id or MAIN_SOURCE
    unit = page.checked.unit
    if name not in unit.sources and unit.may_declare_unread(name):
        unit = site.last_parsed(page.owner)
    try:
        return sound_source(unit, name, site.project.pins)
    except CannotRun:
        return None


def cited_source(page: Page, citation: Citation) -> Source | None:
    """Return the source of a citation, at the commit of its stamp if it has one."""
    source, stamp = source_of(page, citation.source), page.checked.unit.stamp_of(citation)
    return replace(source, revision=stamp) if source and stamp else source


def tree_at_pin(page: Page, source_id: str) -> Mapping[str, TreeEntry]:
    """Return the files and folders of a source at its pin, or nothing if that has not been fetched."""
    source = source_of(page, source_id)
    snapshot = page.site.project.pins.snapshot_without_fetching(source, ()) if source and source.kind == "git" else None
    return snapshot.entries if snapshot else {}


def cited_text(page: Page, citation: Citation) -> SourceText | None:
    """Return the text of a cited file, or None if it is unavailable. Raises FileBeingFetched."""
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


def awaited_sources(site: OpenSite) -> list[Source]:
    """List the sources that are yet to be fetched, at their pins and at the commits of stamps."""
    opened = site.opened().values()
    sources = [source for checked in opened for source in checked.unit.sources.values()]
    sources += [source for checked in opened for source, _ in checked.evidence.stamps]
    return [source for source in sources if site.project.pins.is_deferred(source)]


def is_saved(site: OpenSite, source: Source) -> bool:
    """Tell whether a source's identity and commit are on disk too. A half-typed address is never fetched."""
    if (buffer := site.buffers.get(source.at.file)) is None:
        return True
    with contextlib.suppress(OSError):
        saved = (site.root / source.at.file).read_text(encoding="utf-8-sig", errors="replace").lower()
        has_identity = re.search(rf"{re.escape(source.identity.lower())}(?:\.git)?(?![\w.:-])", saved)
        return bool(has_identity and source.revision in saved) or saved.split() == buffer.text.lower().split()
    return False


class Fetches:
    """The fetches that are under way. Each pin has a thread, so that a stalled server holds up no other."""

    def __init__(self, on_done: Callable[[], None]) -> None:
        self._on_done = on_done
        self._running: dict[tuple[Pins, str, str], asyncio.Future[None]] = {}

    def start(self, site: OpenSite) -> list[asyncio.Future[None]]:
        """Start the fetches that a site needs, and return all those that it is waiting for."""
        pins = site.project.pins
        due = {(pins, each.identity, each.revision): each for each in awaited_sources(site) if is_saved(site, each)}
        self._running = {key: fetch for key, fetch in self._running.items() if not fetch.done()}
        for key, source in due.items():
            if key not in self._running:
                self._running[key] = self._start(site, source)
        return [self._running[key] for key in due]

    def _start(self, site: OpenSite, source: Source) -> asyncio.Future[None]:
        loop, pins = asyncio.get_running_loop(), site.project.pins
        done: asyncio.Future[None] = loop.create_future()

        def finish() -> None:
            done.set_result(None)
            site.look_at_sources_again()
            self._on_done()

        def fetch() -> None:
            pins.fetch_deferred_pin(source)
            with contextlib.suppress(RuntimeError):  # the server has ended
                loop.call_soon_threadsafe(finish)

        threading.Thread(target=fetch, daemon=True).start()  # unlike an executor's, it does not delay the exit
        return done
