"""The one rule that spans analyses: no two pages share a URL."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport import paths
from mkdocs_epireport.findings import Finding, Position
from mkdocs_epireport.model import LOOSE, Analysis
from mkdocs_epireport.settings import Settings


class Tenant(NamedTuple):
    """Something that wants a place under `site_path`."""

    place: str
    name: str
    at: Position


def place(path: str, settings: Settings) -> str:
    """Equal for two paths that would overwrite each other on some file system."""
    url = unquote(paths.page_url(path, settings.use_directory_urls))
    return url.casefold().removesuffix("index.html").removesuffix("/")


def tenants(analysis: Analysis, settings: Settings) -> Iterator[Tenant]:
    """In the order in which they get their way."""
    has_index = paths.analysis_page(analysis.name) in analysis.pages.values()
    if analysis.name != LOOSE and not has_index:
        at = Position(next(iter(analysis.documents)))
        yield Tenant(place(paths.analysis_page(analysis.name), settings), f"the analysis {analysis.name}", at)
    for record_id, declared in (*analysis.sources.items(), *analysis.records.items()):
        yield Tenant(place(paths.record_page(analysis.name, record_id), settings), record_id, declared.at)
    for file, page in analysis.pages.items():
        if analysis.name == LOOSE or analysis.documents[file].record_id is None:
            yield Tenant(place(page, settings), file, Position(file))
    for path, file in analysis.attachments.items():
        yield Tenant(place(path, settings), file, Position(file))


def url_conflicts(
    wanted: Iterable[tuple[str, Iterable[Tenant]]], docs: Iterable[str], settings: Settings
) -> Iterator[tuple[str, Finding]]:
    """A finding for each tenant that must give way, with its analysis. A page of `docs_dir` never does."""
    own = (paths.LEGEND_PAGE, paths.MODEL_FILE, paths.ASSETS)
    taken = {place(path, settings): f"the plugin's own {path}" for path in own}
    folder = paths.join(settings.docs_dir, settings.site_path)
    taken |= {place(inside, settings): file for file in docs if (inside := paths.under(folder, file))}
    reported: set[tuple[str, str]] = set()
    owners: dict[str, str] = {}
    for name, listed in wanted:
        for tenant in listed:
            key = tenant.place
            if key not in taken:
                taken[key], owners[key] = tenant.name, name
            elif taken[key] != tenant.at.file:  # else one file, to which two analyses link
                # Two analyses whose folders differ by case alone are one fault, not one for each page.
                other = owners.get(key, "")
                if name != other and name.casefold() == other.casefold() and (name, other) in reported:
                    continue
                reported.add((name, other))
                message = f"{tenant.name} has the same URL as {taken[key]}, letter case aside"
                hint = "rename one of them" if key else "rename one of them, or choose another site_path"
                yield name, Finding("url-conflict", tenant.at, message, hint)
