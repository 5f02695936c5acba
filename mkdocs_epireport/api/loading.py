"""`load`."""

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mkdocs_epireport.api.conversion import convert
from mkdocs_epireport.api.values import Project
from mkdocs_epireport.formats import record_json
from mkdocs_epireport.git.process import require_git
from mkdocs_epireport.model.results import Checked, findings_of
from mkdocs_epireport.project import project
from mkdocs_epireport.project.options import load_settings
from mkdocs_epireport.project.results import Product
from mkdocs_epireport.reading.inbound import OuterLink, links_from_docs, links_out
from mkdocs_epireport.review import finding_formats


@dataclass(frozen=True)
class _Exported:
    model: dict[str, Any]
    links_out: list[OuterLink]


def _export(checked: Checked) -> _Exported:
    return _Exported(record_json.of_analysis(checked), links_out(checked.analysis))


_EXPORTED = Product("api", "api", _Exported, _export)


def load(config_file: str | os.PathLike[str] | None = None, *, offline: bool = False) -> Project:
    """Read and check a site's records, as `epireport check` does. Nothing is written but the cache.

    `config_file` is the site's `mkdocs.yml`, by default the nearest one. With `offline`, only the cache and local
    mirrors are used. A fault in the records is a finding; where the command would exit with 2, this raises `CannotRun`.
    """
    settings = replace(load_settings(None if config_file is None else Path(config_file)), offline=offline)
    require_git()
    site = project.Project(settings)
    site.require_records()
    exported, summaries = site.make(_EXPORTED), site.summaries().values()
    site.require_analyses(summaries)
    pages = {owner.path for summary in summaries for owner in summary.url_owners}
    inbound = defaultdict(list)
    for links in (*(each.links_out for each in exported.values()), links_from_docs(site.layout, pages)):
        for link in links:
            inbound[link.page].append(link)
    analyses = {
        name: each.model
        | {
            "sources": {source["id"]: source for source in each.model["sources"]},
            "records": record_json.whole_records(each.model, inbound),
        }
        for name, each in exported.items()
        if name is not None
    }
    return convert(
        {"analyses": analyses, "findings": list(map(finding_formats.as_data, findings_of(summaries)))}, Project
    )
