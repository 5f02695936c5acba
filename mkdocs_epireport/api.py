"""The Python API: `load`, which gives a site's records as the classes of the public model."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mkdocs_epireport.git.process import require_git
from mkdocs_epireport.model import paths, public
from mkdocs_epireport.model.analysis import LoosePages, UnitKey
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import Checked, findings_of
from mkdocs_epireport.model.vocabulary import MENTIONS
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.project.products import Product
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.inbound import OuterLink, links_from_docs, links_out


def load(config_file: str | os.PathLike[str] | None = None, *, offline: bool = False) -> public.Project:
    """Read and check a site's records, as `epireport check` does. Nothing is written but the cache.

    `config_file` is the site's `mkdocs.yml`, by default the nearest one. With `offline`, only the cache and local
    mirrors are used. A fault in the records is a finding; where the command would exit with 2, this raises `CannotRun`.
    """
    settings = replace(load_settings(None if config_file is None else Path(config_file)), offline=offline)
    require_git()
    project = Project(settings)
    project.require_records()
    loaded = project.get(Product("api", "api", _Loaded, _Loaded.of)).values()
    pages = project.get(
        Product("api page", "api page", public.Page, public.Page.of), project.layout.page_units
    ).values()
    site = project.check()
    project.require_analyses(site.parts)

    site_pages = {owner.path for summary in site.parts for owner in summary.url_owners}
    outer_links = [link for each in loaded for link in each.links_out] + links_from_docs(project.layout, site_pages)
    links_into = defaultdict(list)
    for link in outer_links:
        links_into[link.page].append(link)

    analyses = {}
    for analysis in filter(None, (each.analysis for each in loaded)):
        records = whole_records(analysis, site.summaries[UnitKey.of_analysis(analysis.name)].findings, links_into)
        analyses[analysis.name] = replace(analysis, records=records)
    return public.Project(
        analyses=analyses,
        pages={page.file: page for page in pages},
        findings=tuple(map(public.Finding.of, findings_of(site.parts))),
    )


@dataclass(frozen=True)
class _Loaded:
    """What is stored of an analysis for `load`. The files outside every analysis have only their links."""

    analysis: public.Analysis | None
    links_out: list[OuterLink]

    @staticmethod
    def of(checked: Checked) -> "_Loaded":
        analysis = None if isinstance(checked.unit, LoosePages) else public.Analysis.of(checked)
        return _Loaded(analysis, links_out(checked.unit))


def whole_records(
    analysis: public.Analysis, findings: Iterable[Finding], links_into: Mapping[str, Iterable[OuterLink]]
) -> dict[str, public.Record]:
    """Give each record its share of its analysis, its findings and its backlinks, and return them by ID.

    `links_into` holds the links that are written outside the analysis, by the page to which they lead.
    """
    parts: dict[str | None, defaultdict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for name in public.RECORD_SHARES:
        for item in getattr(analysis, name):
            for record_id in set(item.concerns()):
                parts[record_id][name].append(item)
    for link in analysis.links:
        parts[link.to]["backlinks"].append(link)
    for finding in findings:
        parts[finding.record]["findings"].append(public.Finding.of(finding))

    records = {}
    for record_id, record in analysis.records.items():
        outer_links = links_into.get(paths.record_page(analysis.name, record_id), ())
        # A link that is repeated on one line counts once.
        parts[record_id]["backlinks"] += dict.fromkeys(_mention(link, record_id) for link in outer_links)
        added: dict[str, Any] = {name: tuple(items) for name, items in parts[record_id].items()}
        records[record_id] = replace(record, **added)
    return records


def _mention(link: OuterLink, record_id: str) -> public.Link:
    return public.Link(
        analysis=link.analysis, from_=link.origin, to=record_id, relation=MENTIONS, file=link.at.file, line=link.at.line
    )
