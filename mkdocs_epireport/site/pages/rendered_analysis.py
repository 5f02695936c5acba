"""An analysis with all of its pages made, as compressed JSON: for the cache, and to leave a worker."""

import gzip
import json
from dataclasses import astuple
from functools import lru_cache
from typing import Any, NamedTuple

from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import AnalysisSummary, Counts, UrlOwner
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.site.contents import Contents, PageInfo, Rendered, Section
from mkdocs_epireport.site.pages.analysis_pages import AnalysisPages


def pack(data: object) -> bytes:
    return gzip.compress(json.dumps(data).encode(), compresslevel=1, mtime=0)


def unpack(packed: bytes) -> Any:
    return json.loads(gzip.decompress(packed))


# Pages are asked for one analysis after another.
_unpack_pages = lru_cache(maxsize=1)(unpack)


class Parts(NamedTuple):
    contents: bytes
    pages: bytes
    model: bytes
    search_entries: bytes


def render_analysis(pages_of_analysis: AnalysisPages) -> Parts:
    contents, summary = pages_of_analysis.contents, pages_of_analysis.contents.summary
    sources, findings = [astuple(each) for each in contents.sources], [astuple(each) for each in summary.findings]
    about = contents.name, contents.title, contents.description
    return Parts(
        pack(
            [
                about,
                sources,
                list(contents.plans.values()),
                contents.attachments,
                findings,
                summary.counts,
                summary.url_owners,
            ]
        ),
        pack({path: pages_of_analysis.render(plan) for path, plan in contents.plans.items()}),
        pack(pages_of_analysis.model()),
        pack(pages_of_analysis.search_entries()),
    )


class RenderedAnalysis:
    """Stands in for a chapter."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        (name, title, description), sources, plans, attachments, findings, summary, url_owners = unpack(parts.contents)
        summary = AnalysisSummary(
            tuple(Finding(code, Span(*at), *rest) for code, at, *rest, _edits in findings),
            Counts(*summary),
            tuple(UrlOwner(place, path, holder, Span(*at)) for place, path, holder, at in url_owners),
            frozenset(),
        )
        declared = [
            Source(key, kind, identity, pin, Span(*at), *rest) for key, kind, identity, pin, at, *rest in sources
        ]
        self.contents = Contents(
            name, title, description, declared, {row[0]: PageInfo(*row) for row in plans}, attachments, summary
        )

    def render(self, plan: PageInfo) -> Rendered:
        html, sections = _unpack_pages(self._parts.pages)[plan.path]
        return Rendered(html, [Section(*section) for section in sections])

    def model(self) -> str:
        return str(unpack(self._parts.model))

    def search_entries(self) -> str:
        return str(unpack(self._parts.search_entries))
