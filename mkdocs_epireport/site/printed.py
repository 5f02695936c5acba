"""An analysis with all of its pages made, as compressed JSON: for the cache, and to leave a worker."""

import gzip
import json
from dataclasses import astuple
from functools import lru_cache
from typing import Any, NamedTuple

from mkdocs_epireport.findings import Finding, Position
from mkdocs_epireport.model import Source
from mkdocs_epireport.results import Brief, Summary, Tenant
from mkdocs_epireport.site.chapter import Chapter
from mkdocs_epireport.site.contents import Contents, Plan, Rendered, Section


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


def print_chapter(chapter: Chapter) -> Parts:
    contents, brief = chapter.contents, chapter.contents.brief
    sources, findings = [astuple(each) for each in contents.sources], [astuple(each) for each in brief.findings]
    about = contents.name, contents.title, contents.description
    return Parts(
        pack(
            [
                about,
                sources,
                list(contents.plans.values()),
                contents.attachments,
                findings,
                brief.summary,
                brief.tenants,
            ]
        ),
        pack({path: chapter.render(plan) for path, plan in contents.plans.items()}),
        pack(chapter.model()),
        pack(chapter.search_entries()),
    )


class Printed:
    """Stands in for a chapter."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        (name, title, description), sources, plans, attachments, findings, summary, tenants = unpack(parts.contents)
        brief = Brief(
            tuple(Finding(code, Position(*at), *rest) for code, at, *rest in findings),
            Summary(*summary),
            tuple(Tenant(place, path, holder, Position(*at)) for place, path, holder, at in tenants),
            frozenset(),
        )
        declared = [
            Source(key, kind, identity, pin, Position(*at), *rest) for key, kind, identity, pin, at, *rest in sources
        ]
        self.contents = Contents(
            name, title, description, declared, {row[0]: Plan(*row) for row in plans}, attachments, brief
        )

    def render(self, plan: Plan) -> Rendered:
        html, sections = _unpack_pages(self._parts.pages)[plan.path]
        return Rendered(html, [Section(*section) for section in sections])

    def model(self) -> str:
        return str(unpack(self._parts.model))

    def search_entries(self) -> str:
        return str(unpack(self._parts.search_entries))
