"""Starting an analysis: its source as a record may name it, and the full commit."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from mkdocs_epireport.checks.urls import place, url_conflicts
from mkdocs_epireport.editing.files import with_front_matter
from mkdocs_epireport.editing.source_identity import Located, is_same_mirror, locate
from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.fetcher import fetch_list_with
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import OWN_REPOSITORY, is_under
from mkdocs_epireport.model.results import UrlOwner
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import without_credentials
from mkdocs_epireport.reading.analysis import read_analysis
from mkdocs_epireport.reading.layout import Layout

# Windows can have no such folder, so the records could not be checked out there.
_DEVICE = re.compile(r"(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:$|[./])", re.IGNORECASE)


class NewAnalysis(NamedTuple):
    path: str
    text: str
    commit: str
    lacking: dict[str, Any]  # the option that the configuration needs to reach the source, and lacks
    advice: str | None  # what the user should still write


def plan_analysis(layout: Layout, name: str, repo: str, revision: str | None) -> NewAnalysis:
    settings, name = layout.settings, _as_name(name)
    _require_free(layout, name)
    located = locate(repo, name, settings)
    lacking = _lacking_option(located, settings)
    mirrors = {located.identity: located.mirror} if located.mirror else settings.mirrors
    asked = replace(settings, mirrors=mirrors, fetch=tuple(lacking["fetch"]) if "fetch" in lacking else settings.fetch)
    try:
        commit = Pins(asked).commit_of(located.identity, revision or "HEAD")
    except Unavailable as error:
        raise CannotRun(f"{without_credentials(repo)} cannot be read: {error}") from error
    if commit is None:
        raise CannotRun(f"{repo} has no revision '{revision or 'HEAD'}': give --rev a branch, a tag or a commit")
    title = name if name != paths.ROOT else settings.root.name
    text = with_front_matter({"system": title, "source": {"identity": located.identity, "revision": commit}})
    path = paths.join(layout.folder(name), "index.md")
    return NewAnalysis(path, text, commit, lacking, _advice(located, settings))


def lacking_for_existing(layout: Layout, name: str, repo: str) -> dict[str, Any] | None:
    """Return the option that the configuration lacks, or None unless `init` has made this analysis from `repo`."""
    name = _as_name(name)
    if name not in layout.units:
        return None
    located = locate(repo, name, layout.settings)
    identities = {source.identity for source in read_analysis(layout, name).sources.values()}
    return _lacking_option(located, layout.settings) if located.identity in identities else None


def _as_name(written: str) -> str:
    name = paths.join(written.replace("\\", "/"))
    if paths.under(paths.ROOT, name) is None or (name != paths.ROOT and "/." in f"/{name}"):
        raise CannotRun(f"'{name}' cannot name an analysis: give a folder name such as acme-cache")
    return name


def _require_free(layout: Layout, name: str) -> None:
    settings, folder = layout.settings, layout.folder(name)
    held = {
        layout.owner(path) for path in layout.files if paths.under(folder.casefold(), paths.parent(path).casefold())
    }
    # It would take files from an analysis above it, or the URLs of one in another letter case.
    is_taken = any(paths.under(other.casefold(), name.casefold()) for other in held if other)
    if is_taken or (settings.root / folder / "index.md").exists():
        raise CannotRun(f"{folder} is there already: choose another name")
    page = paths.analysis_page(name)
    owner = UrlOwner(place(page, settings), page, f"the analysis {name}", Span(page))
    for conflict in url_conflicts({name: [owner]}, layout.docs, settings):
        if conflict.displaced and conflict.finding:
            raise CannotRun(f"the name is reserved: {conflict.finding.message}: choose another name")
    if _DEVICE.search(name) or name.casefold().partition("/")[0] in (paths.ASSETS, paths.MODEL_FILE, paths.LIST_PAGE):
        raise CannotRun(f"the name '{name}' is reserved, by the plugin or by Windows: choose another name")


def _lacking_option(located: Located, settings: Settings) -> dict[str, Any]:
    identity = located.identity
    if identity == OWN_REPOSITORY or Pins(settings).mirror(identity):
        return {}
    if located.mirror:
        return {"mirrors": {identity: located.mirror}}
    is_refused = isinstance(settings.fetch, tuple) and not is_under(identity, settings.fetch)
    return {"fetch": fetch_list_with(identity, settings)} if is_refused else {}


def _advice(located: Located, settings: Settings) -> str | None:
    if located.unclear_address:
        return (
            f"No https address follows from {located.unclear_address}, so the identity is {located.identity}. For "
            "permalinks, and for others to fetch it, write 'identity: https://HOST/OWNER/NAME' in index.md, and the "
            "same key in mirrors."
        )
    present = Pins(settings).mirror(located.identity)
    if present and located.mirror and not is_same_mirror(present, located.mirror, settings.root):
        return f"mirrors has {without_credentials(present)} for this identity already, so the commit must be there too."
    return None
