"""The printed pages of each analysis, used again only if nothing that went into them has changed."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from mkdocs_epireport.evidence.sources.snapshot import Unavailable
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.runtime import cache
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages, RenderContext
from mkdocs_epireport.site.pages.rendered_analysis import Parts, RenderedAnalysis, render_analysis
from mkdocs_epireport.site.text.render_cache import RenderCache
from mkdocs_epireport.trees.tree import read_bytes

MAX_BYTES = 512 * 1024**2

_PART = "pages"
_PACKAGE = Path(__file__).parents[2]


class PageCache:
    """A file for each analysis: a line of JSON that says what the pages rest on, and then their parts."""

    def __init__(self, project: Project, tools: RenderContext) -> None:
        self.project = project
        self.tools = tools
        self._folder = project.settings.cache_dir / _PART
        render_options, layout = tools.render_options, project.layout
        # The code itself rather than its version, which an install from git does not change.
        own_files = (file for suffix in ("py", "html") for file in _PACKAGE.rglob(f"*.{suffix}"))
        self._common = cache.digest(
            _digest_of_files(
                [*own_files, *(render_options.template_dir.rglob("*") if render_options.template_dir else ())]
            ),
            repr(replace(project.settings, root=Path(), cache_dir=Path(), offline=False)),
            tools.converter.fingerprint,
            repr(
                [
                    render_options.heading_permalink,
                    render_options.edit_url("a b/c.md"),
                    render_options.search_takes_html,
                    render_options.navigates_instantly,
                ]
            ),
        )
        self._arrangement = cache.digest(repr([layout.units, list(layout.docs)]))

    def parts(self, name: AnalysisName) -> Parts:
        file = self._folder / cache.digest(repr(name))
        if parts := self._load(file, name):
            return parts
        own_files = self._state_of(self.project.layout.files_of(name))  # before they are read, should one be saved now
        checked = self.project.check_one(name)
        parts = render_analysis(AnalysisPages(checked, self.tools, RenderCache()))
        sources = checked.evidence.sources
        if self.tools.converter.is_pure and all(state.available for state in sources.values()):
            read = {source: state.files_read for source, state in sources.items()}
            self._save(file, own_files, sorted(checked.analysis.consulted), read, parts)
        return parts

    def prune(self) -> None:
        cache.prune(self._folder, MAX_BYTES)

    def _seal(self, own_files: str, consulted: list[str], read: object, parts: Parts) -> str:
        """Covers the stored bytes too, so that a damaged file is a miss like any other."""
        elsewhere = [self._arrangement, self._state_of(consulted)] if consulted else []
        stored = [hashlib.sha256(part).hexdigest() for part in parts]
        return cache.digest(self._common, own_files, *elsewhere, json.dumps(read), *stored)

    def _state_of(self, files: Iterable[str]) -> str:
        layout, states = self.project.layout, []
        for path in files:
            try:
                entry = layout.files.get(path) or layout.docs.get(path)
                state = hashlib.sha256(read_bytes(layout.tree, path, entry)).hexdigest() if entry else ""
            except Unreadable as error:
                state = error.finding.message
            states += [path, state]
        return cache.digest(*states)

    def _load(self, file: Path, name: AnalysisName) -> Parts | None:
        try:
            with file.open("rb") as stream:
                seal, consulted, read, sizes = json.loads(stream.readline())
                parts = Parts(*(stream.read(min(size, MAX_BYTES)) for size in sizes))
            if seal != self._seal(self._state_of(self.project.layout.files_of(name)), consulted, read, parts):
                return None
            # A pin is never taken on trust: it must be there now, with every file that was read.
            for source in RenderedAnalysis(parts).contents.sources:
                if source.kind == "capture":
                    self.project.pins.capture(source)
                elif self.project.pins.snapshot(source.identity, source.revision, read[source.id]).absent:
                    return None
        except (OSError, ValueError, TypeError, Unavailable):
            return None
        cache.mark_used(file)
        return parts

    def _save(self, file: Path, own_files: str, consulted: list[str], read: object, parts: Parts) -> None:
        if cache.prepare(self.project.settings.cache_dir, _PART) is None:
            return
        header = json.dumps([self._seal(own_files, consulted, read, parts), consulted, read, list(map(len, parts))])
        unfinished = file.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError):
            if file.is_dir():
                cache.remove(file)
            unfinished.write_bytes(b"".join([header.encode(), b"\n", *parts]))
            unfinished.replace(file)


def _digest_of_files(files: list[Path]) -> str:
    present = sorted(file for file in files if file.is_file())
    return cache.digest(*(f"{file.name} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in present))
