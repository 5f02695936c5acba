"""A rule that spans analyses: no two pages share a URL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LoosePages, Page, Unit, UnitKey
from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.results import UrlOwner
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span


class Conflict(NamedTuple):
    """A URL that a unit cannot have. `displaced` is the path that is left unpublished, if any."""

    unit: UnitKey
    displaced: str | None
    finding: Finding | None


def place(path: str, settings: Settings) -> str:
    """Return a key for a page's URL. Two pages that would overwrite each other on some file system have the same."""
    url = unquote(paths.page_url(path, settings.use_directory_urls))
    return url.casefold().removesuffix("index.html").removesuffix("/")


def url_owners(unit: Unit, settings: Settings) -> tuple[UrlOwner, ...]:
    """List the pages and files that a unit publishes. Of two with the same URL, the earlier is published."""
    if isinstance(unit, Page):
        return ()
    wanted = []
    front_page = paths.analysis_page(unit.name)
    if unit.kind == "analysis" and front_page not in unit.pages.values():
        wanted.append((front_page, f"the analysis {unit.name}", Span(next(iter(unit.documents)))))
    for declared in (unit.sources, unit.records):
        wanted += [(paths.record_page(unit.name, name), name, each.at) for name, each in declared.items()]
    for file, page in unit.pages.items():
        if isinstance(unit, LoosePages) or unit.documents[file].record_id is None:
            wanted.append((page, file, Span(file)))
    wanted += [(path, file, Span(file)) for path, file in unit.attachments.items()]
    owners = [UrlOwner(place(path, settings), path, name, at) for path, name, at in wanted]
    taken = {owner.place for owner in owners} if unit.former_ids else set()
    for former, now in unit.former_ids.items():
        if (where := place(path := paths.record_page(unit.name, former), settings)) not in taken:
            owners.append(UrlOwner(where, path, former, unit.records[now].at, is_former=True))
    return tuple(owners)


def taken_by_docs(docs: Iterable[str], settings: Settings) -> dict[str, str]:
    """Map each URL under `site_path` that a file of `docs_dir` has to that file."""
    folder = paths.join(settings.docs_dir, settings.site_path)
    return {place(inside, settings): file for file in docs if (inside := paths.under(folder, file))}


def url_conflicts(
    wanted: Mapping[UnitKey, Sequence[UrlOwner]], docs: Iterable[str], settings: Settings
) -> Iterator[Conflict]:
    """Yield a conflict for each page or file whose URL is taken. A page of `docs_dir` always keeps its URL."""
    own = {*settings.own_paths, paths.ASSETS} - {paths.LIST_PAGE}
    taken = {place(path, settings): UrlOwner("", "", f"the plugin's own {path}", Span("")) for path in own}
    taken |= {key: UrlOwner(key, "", file, Span(file)) for key, file in taken_by_docs(docs, settings).items()}
    if wanted and "" in taken and not any(url_owner.place == "" for listed in wanted.values() for url_owner in listed):
        message = f"{taken[''].name} has the same URL as the list of analyses"
        hint = f"move it to {settings.records_dir}/index.md, where it heads the list, or choose another site_path"
        yield Conflict(next(iter(wanted)), None, Finding("url-conflict", taken[""].at, message, hint))
    folders: dict[str, str] = {}
    current = {owner.place for listed in wanted.values() for owner in listed if not owner.is_former}
    for key, listed in wanted.items():
        # Two analyses whose folders differ by case alone are one fault, not one for each page.
        twin = folders.setdefault(key.name.casefold(), key.name)
        is_twin, is_reported = twin != key.name, False
        for url_owner in listed:
            if url_owner.is_former:
                if url_owner.place in current or taken.setdefault(url_owner.place, url_owner) is not url_owner:
                    yield Conflict(key, url_owner.path, None)
                continue
            holder = taken.setdefault(url_owner.place, url_owner)
            if holder is url_owner or (holder.path, holder.name) == (url_owner.path, url_owner.name):
                continue  # or one file, to which two analyses link
            ours, theirs = (f"the analysis {key.name}", twin) if is_twin else (url_owner.name, holder.name)
            message = f"{ours} has the same URL as {theirs}, letter case aside"
            hint = "rename one of them" if url_owner.place else "rename one of them, or choose another site_path"
            finding = None if is_twin and is_reported else Finding("url-conflict", url_owner.at, message, hint)
            is_reported = True
            is_own = holder.path == url_owner.path and holder in listed
            yield Conflict(key, None if is_own else url_owner.path, finding)
