"""The one rule that spans analyses: no two pages share a URL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport import paths
from mkdocs_epireport.findings import Finding, Position
from mkdocs_epireport.model import LOOSE, Analysis
from mkdocs_epireport.results import Tenant
from mkdocs_epireport.settings import Settings


class Conflict(NamedTuple):
    analysis: str
    displaced: str
    finding: Finding | None


def place(path: str, settings: Settings) -> str:
    """Equal for two paths that would overwrite each other on some file system."""
    url = unquote(paths.page_url(path, settings.use_directory_urls))
    return url.casefold().removesuffix("index.html").removesuffix("/")


def tenants(analysis: Analysis, settings: Settings) -> tuple[Tenant, ...]:
    """In the order in which they get their way."""
    wanted = []
    front_page = paths.analysis_page(analysis.name)
    if analysis.name != LOOSE and front_page not in analysis.pages.values():
        wanted.append((front_page, f"the analysis {analysis.name}", Position(next(iter(analysis.documents)))))
    for declared in (analysis.sources, analysis.records):
        wanted += [(paths.record_page(analysis.name, name), name, each.at) for name, each in declared.items()]
    for file, page in analysis.pages.items():
        if analysis.name == LOOSE or analysis.documents[file].record_id is None:
            wanted.append((page, file, Position(file)))
    wanted += [(path, file, Position(file)) for path, file in analysis.attachments.items()]
    return tuple(Tenant(place(path, settings), path, name, at) for path, name, at in wanted)


def taken_by_docs(docs: Iterable[str], settings: Settings) -> dict[str, str]:
    folder = paths.join(settings.docs_dir, settings.site_path)
    return {place(inside, settings): file for file in docs if (inside := paths.under(folder, file))}


def url_conflicts(
    wanted: Mapping[str, Sequence[Tenant]], docs: Iterable[str], settings: Settings
) -> Iterator[Conflict]:
    """Each tenant that must give way. A page of `docs_dir` never does."""
    own = (paths.LEGEND_PAGE, paths.MODEL_FILE, paths.ASSETS)
    taken = {place(path, settings): Tenant("", "", f"the plugin's own {path}", Position("")) for path in own}
    taken |= {key: Tenant(key, "", file, Position(file)) for key, file in taken_by_docs(docs, settings).items()}
    if wanted and "" in taken and not any(tenant.place == "" for listed in wanted.values() for tenant in listed):
        message = f"{taken[''].name} has the same URL as the list of analyses"
        hint = f"move it to {settings.records_dir}/index.md, where it heads the list, or choose another site_path"
        yield Conflict(next(iter(wanted)), "", Finding("url-conflict", taken[""].at, message, hint))
    folders: dict[str, str] = {}
    for name, listed in wanted.items():
        # Two analyses whose folders differ by case alone are one fault, not one for each page.
        is_twin, is_reported = folders.setdefault(name.casefold(), name) != name, False
        for tenant in listed:
            holder = taken.setdefault(tenant.place, tenant)
            if holder is tenant or (holder.path, holder.name) == (tenant.path, tenant.name):
                continue  # or one file, to which two analyses link
            ours, theirs = (f"the analysis {name}", folders[name.casefold()]) if is_twin else (tenant.name, holder.name)
            message = f"{ours} has the same URL as {theirs}, letter case aside"
            hint = "rename one of them" if tenant.place else "rename one of them, or choose another site_path"
            finding = None if is_twin and is_reported else Finding("url-conflict", tenant.at, message, hint)
            is_reported = True
            is_own = holder.path == tenant.path and holder in listed
            yield Conflict(name, "" if is_own else tenant.path, finding)
