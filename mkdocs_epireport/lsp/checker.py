"""Checking in the pauses of typing.

It runs in the event loop, an analysis at a time, so no state is shared with a thread. Only fetches have threads.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

from lsprotocol import types

from mkdocs_epireport.lsp.diagnostics import Diagnostics
from mkdocs_epireport.lsp.open_site import OpenSite, Overview
from mkdocs_epireport.lsp.pinned_files import Fetches
from mkdocs_epireport.lsp.workspace import Workspace
from mkdocs_epireport.model.analysis import UnitKey

# In seconds.
_AFTER_KEYSTROKE = 0.015  # in which a request for completion gets ahead of the check
_BEFORE_OTHER_ANALYSES = 0.2
_BETWEEN_LOOKS = 2  # at the disk: many editors do not report a change there
_WITHOUT_ANSWERING = 0.02  # of checking, after which the editor's requests get a turn
_FOR_ANSWERING = 0.003  # the length of that turn

log = logging.getLogger(__name__)


class Checker:
    """The task that checks each changed site: first the open analyses, then the others while nobody types."""

    def __init__(self, workspace: Workspace, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self.fetches = Fetches(self.wake)
        self._workspace = workspace
        self._send = send
        self._woken = asyncio.Event()
        self._diagnostics: dict[OpenSite, Diagnostics] = {}
        self._sent_in_full: dict[OpenSite, int] = {}  # at which count of changes
        self._task = asyncio.create_task(self._run())

    def wake(self) -> None:
        """Have the sites checked again soon."""
        self._woken.set()

    def stop(self) -> None:
        self._task.cancel()

    async def _run(self) -> None:
        while True:
            await asyncio.sleep(_AFTER_KEYSTROKE)
            self._woken.clear()
            try:
                await self._check()
            except Exception:
                log.exception("the records could not be checked")
            await self._is_woken_within(_BETWEEN_LOOKS)

    async def _check(self) -> None:
        for site in self._workspace.sites.values():
            site.refresh()
        due = [site for site in self._workspace.sites.values() if site.changes != self._sent_in_full.get(site)]
        for site in due:
            self._diagnostics.setdefault(site, Diagnostics(site, self._send)).send_opened()
            self.fetches.start(site)
        if await self._is_woken_within(_BEFORE_OTHER_ANALYSES):
            return
        for site in due:
            found = await _overviews_unless(site, self._woken.is_set)
            if found is None:
                self.wake()
                return
            self._diagnostics[site].send_all({name: overview.summary for name, overview in found.items()})
            self._sent_in_full[site] = site.changes

    async def _is_woken_within(self, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), seconds)
        return self._woken.is_set()


async def overviews(site: OpenSite) -> dict[UnitKey, Overview]:
    """Check every analysis of a site, starting again if it changes. Other requests are answered meanwhile."""
    while True:
        site.refresh()
        if (found := await _overviews_unless(site, lambda: site.has_new_text)) is not None:
            return found


async def _overviews_unless(site: OpenSite, is_outdated: Callable[[], bool]) -> dict[UnitKey, Overview] | None:
    """Check every analysis of a site, or return None if it changes meanwhile.

    What was checked until then is kept for the next attempt.
    """
    if not site.uses_plugin:
        return {}
    changes, found, since = site.changes, {}, time.monotonic()
    for name, overview in site.overviews():
        found[name] = overview
        if time.monotonic() - since > _WITHOUT_ANSWERING:
            await asyncio.sleep(_FOR_ANSWERING)
            if is_outdated() or site.changes != changes:
                return None
            since = time.monotonic()
    return found
