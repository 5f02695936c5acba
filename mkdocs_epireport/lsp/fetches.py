"""Fetching what the opened analyses lack, while the server keeps answering."""

import asyncio
import contextlib
import re
import threading
from collections.abc import Callable

from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.lsp.open_site import OpenSite
from mkdocs_epireport.model.documents import Source


def awaited_sources(site: OpenSite) -> list[Source]:
    """The sources whose fetch was put off, at their pins and at the commits of stamps."""
    opened = site.opened().values()
    sources = [source for checked in opened for source in checked.analysis.sources.values()]
    sources += [source for checked in opened for source, _ in checked.evidence.stamps]
    return [source for source in sources if site.project.pins.is_deferred(source)]


def is_saved(site: OpenSite, source: Source) -> bool:
    """Whether the file on disk names its server and its commit too. A half-typed address is never asked."""
    if (buffer := site.buffers.get(source.at.file)) is None:
        return True
    with contextlib.suppress(OSError):
        saved = (site.root / source.at.file).read_text(encoding="utf-8-sig", errors="replace").lower()
        has_identity = re.search(rf"{re.escape(source.identity.lower())}(?:\.git)?(?![\w.:-])", saved)
        return bool(has_identity and source.revision in saved) or saved.split() == buffer.text.lower().split()
    return False


class Fetches:
    """Each pin has a thread of its own, so that a stalled server holds up no other."""

    def __init__(self, on_done: Callable[[], None]) -> None:
        self._on_done = on_done
        self._running: dict[tuple[Pins, str, str], asyncio.Future[None]] = {}

    def start(self, site: OpenSite) -> list[asyncio.Future[None]]:
        """All that the site waits for."""
        pins = site.project.pins
        due = {(pins, each.identity, each.revision): each for each in awaited_sources(site) if is_saved(site, each)}
        self._running = {key: fetch for key, fetch in self._running.items() if not fetch.done()}
        self._running |= {key: self._start(site, source) for key, source in due.items() if key not in self._running}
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
