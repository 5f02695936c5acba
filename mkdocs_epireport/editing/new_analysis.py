"""The work of `init`: the `index.md` of a new analysis, and the option that its source needs in `mkdocs.yml`."""

import contextlib
import re
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mkdocs_epireport.checks.urls import place, url_conflicts
from mkdocs_epireport.editing.yaml_files import with_front_matter
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.sources.clone import as_mirror, is_remote, local_path
from mkdocs_epireport.evidence.sources.fetcher import fetch_list_with
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import LOOSE_PAGES, UnitKey
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.forges import FORGES, HOSTS
from mkdocs_epireport.model.identities import OWN_REPOSITORY, is_plain_https, is_under, web_address
from mkdocs_epireport.model.results import UrlOwner
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.wording import without_credentials
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.loader import read_analysis

_SSH = re.compile(r"ssh://(?:[^@/]+@)?([\w.-]+)(?::\d+)?/(.+)|(?:[^@/:]+@)?([\w.-]+):(?!//)/?(.+)")
_SSH_HOSTS = {forge.ssh_alias: forge.host for forge in FORGES.values() if forge.ssh_alias}
_AZURE_HOSTS = ("ssh.dev.azure.com", "vs-ssh.visualstudio.com")
_AZURE_PATH = re.compile(r"v3/([^/]+/[^/]+)/([^/]+)/?")
# Windows can have no such folder, so the records could not be checked out there.
_DEVICE = re.compile(r"(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:$|[./])", re.IGNORECASE)


class NewAnalysis(NamedTuple):
    """The `index.md` of an analysis that is yet to be written, and what else it needs."""

    path: str
    text: str
    commit: str
    lacking: dict[str, Any]  # the option that the configuration needs to reach the source, and lacks
    advice: str | None  # what the user should still write


class _Origin(NamedTuple):
    """The identity that a record gives a repository, and where its commits are read from."""

    identity: str
    mirror: str | None = None  # what `mirrors` must give for it
    unclear_address: str | None = None  # a remote from which no https address follows


def plan_analysis(layout: Layout, name: str, repo: str, revision: str | None) -> NewAnalysis:
    """Plan an analysis of `repo`, pinned to the full commit of `revision`. Nothing is written."""
    settings, name = layout.settings, _as_name(name)
    _require_free(layout, name)
    origin = _find_origin(repo, name, settings)
    lacking = _lacking_option(origin, settings)
    mirrors = {origin.identity: origin.mirror} if origin.mirror else settings.mirrors
    fetch = tuple(lacking["fetch"]) if "fetch" in lacking else settings.fetch
    configured = replace(settings, mirrors=mirrors, fetch=fetch)
    try:
        commit = Pins(configured).commit_of(origin.identity, revision or "HEAD")
    except Unavailable as error:
        raise CannotRun(f"{without_credentials(repo)} cannot be read: {error}") from error
    if commit is None:
        raise CannotRun(f"{repo} has no revision '{revision or 'HEAD'}': give --rev a branch, a tag or a commit")
    title = name if name != paths.ROOT else settings.root.name
    text = with_front_matter({"system": title, "source": {"identity": origin.identity, "revision": commit}})
    path = paths.join(layout.folder(name), "index.md")
    return NewAnalysis(path, text, commit, lacking, _advice(origin, settings))


def lacking_for_existing(layout: Layout, name: str, repo: str) -> dict[str, Any] | None:
    """Return the option that the configuration lacks, or None unless `init` has made this analysis from `repo`."""
    name = _as_name(name)
    if UnitKey.of_analysis(name) not in layout.analyses:
        return None
    origin = _find_origin(repo, name, layout.settings)
    identities = {source.identity for source in read_analysis(layout, name).sources.values()}
    return _lacking_option(origin, layout.settings) if origin.identity in identities else None


def _as_name(written: str) -> str:
    """Normalise the name of an analysis, and refuse one that is hidden or lies outside the records."""
    name = paths.join(written.replace("\\", "/"))
    if paths.under(paths.ROOT, name) is None or (name != paths.ROOT and "/." in f"/{name}"):
        raise CannotRun(f"'{name}' cannot name an analysis: give a folder name such as acme-cache")
    return name


def _require_free(layout: Layout, name: str) -> None:
    """Refuse a name whose folder or URL is taken or reserved."""
    settings, folder = layout.settings, layout.folder(name)
    held = {
        layout.owner(path) for path in layout.files if paths.under(folder.casefold(), paths.parent(path).casefold())
    }
    # It would take files from an analysis above it, or the URLs of one in another letter case.
    is_taken = any(paths.under(other.name.casefold(), name.casefold()) for other in held - {LOOSE_PAGES})
    if is_taken or (settings.root / folder / "index.md").exists():
        raise CannotRun(f"{folder} is there already: choose another name")
    page = paths.analysis_page(name)
    owner = UrlOwner(place(page, settings), page, f"the analysis {name}", Span(page))
    for conflict in url_conflicts({UnitKey.of_analysis(name): [owner]}, layout.docs, settings):
        if conflict.displaced and conflict.finding:
            raise CannotRun(f"the name is reserved: {conflict.finding.message}: choose another name")
    if _DEVICE.search(name) or name.casefold().partition("/")[0] in (paths.ASSETS, paths.MODEL_FILE, paths.LIST_PAGE):
        raise CannotRun(f"the name '{name}' is reserved, by the plugin or by Windows: choose another name")


def _lacking_option(origin: _Origin, settings: Settings) -> dict[str, Any]:
    """Return the `mirrors` or `fetch` option without which the source cannot be read, or nothing."""
    identity = origin.identity
    if identity == OWN_REPOSITORY or Pins(settings).mirror(identity):
        return {}
    if origin.mirror:
        return {"mirrors": {identity: origin.mirror}}
    is_refused = isinstance(settings.fetch, tuple) and not is_under(identity, settings.fetch)
    return {"fetch": fetch_list_with(identity, settings)} if is_refused else {}


def _advice(origin: _Origin, settings: Settings) -> str | None:
    """Say what the user should still know or write about the source, if anything."""
    if origin.unclear_address:
        return (
            f"No https address follows from {origin.unclear_address}, so the identity is {origin.identity}. For "
            "permalinks, and for others to fetch it, write 'identity: https://HOST/OWNER/NAME' in index.md, and the "
            "same key in mirrors."
        )
    present = Pins(settings).mirror(origin.identity)
    if present and origin.mirror and not _is_same_mirror(present, origin.mirror, settings.root):
        return f"mirrors has {without_credentials(present)} for this identity already, so the commit must be there too."
    return None


def _find_origin(repo: str, name: str, settings: Settings) -> _Origin:
    """Work out the identity of `--repo`, a URL or a folder. With no known https address, it is `local:NAME`."""
    if is_remote(repo) and not Path(repo).is_dir():
        return _origin_of_url(repo, name, settings)
    folder = local_path(repo, Path.cwd())
    if not folder.is_dir():
        raise CannotRun(f"{repo} is neither a folder nor a URL: give --repo a clone, or its https address")
    if folder == Repository.around(settings.root / settings.records_dir).top():
        return _Origin(OWN_REPOSITORY)
    if (top := Repository.around(folder).top()) and top != folder:
        raise CannotRun(f"{repo} is a folder within a repository: give --repo the root of a clone, such as {top}")
    mirror, addresses = as_mirror(folder, settings.root), _remote_addresses(folder)
    for address in addresses:
        if identity := _https_address(address, settings):
            return _Origin(identity, mirror)
    unclear = next((without_credentials(address) for address in addresses if is_remote(address)), None)
    return _Origin(_local_name(name, mirror, settings), mirror, unclear)


def _origin_of_url(url: str, name: str, settings: Settings) -> _Origin:
    if url.lower().startswith("http") and url != without_credentials(url):
        raise CannotRun(
            f"the URL holds credentials: write {without_credentials(url)}, and let a git credential helper supply them"
        )
    if identity := _https_address(url, settings):
        return _Origin(identity, None if is_plain_https(url) else url)
    return _Origin(_local_name(name, url, settings), url, without_credentials(url))


def _remote_addresses(clone: Path) -> list[str]:
    """Return the address of a clone's `origin`, as it is written and as `insteadOf` rewrites it."""
    with contextlib.suppress(GitFailed):  # reported when the commit is asked for
        repository = Repository.at(clone)
        if written := repository.ask("config", "--local", "remote.origin.url"):
            return [written, repository.ask("ls-remote", "--get-url", "origin") or written]
    return []


def _https_address(url: str, settings: Settings) -> str | None:
    """Turn the address of a remote into an https identity, if one follows from it.

    An SSH address gives one only for a known forge: elsewhere its host may be an alias, and its path another one.
    """
    if ssh := _SSH.fullmatch(url):
        host, path = (ssh[1] or ssh[3]).lower(), ssh[2] or ssh[4]
        if host in _AZURE_HOSTS and (azure := _AZURE_PATH.fullmatch(path)):
            url = f"https://dev.azure.com/{azure[1]}/_git/{azure[2]}"
        else:
            url = f"https://{_SSH_HOSTS.get(host, host)}/{path}"
            if not is_under(url, [*HOSTS, *settings.permalinks]):
                return None
    url = without_credentials(url).rstrip("/")
    if not is_plain_https(url):
        return None
    # Another server may know the repository only with its ".git".
    return web_address(url) if urlsplit(url).hostname in HOSTS else url


def _local_name(name: str, mirror: str, settings: Settings) -> str:
    """Return the first of `local:NAME`, `local:NAME-2` and so on that is free, or already means this mirror."""
    pins = Pins(settings)
    names = (f"local:{name}" if number == 1 else f"local:{name}-{number}" for number in count(1))
    return next(each for each in names if _is_same_mirror(pins.mirror(each) or mirror, mirror, settings.root))


def _is_same_mirror(one: str, other: str, root: Path) -> bool:
    return one == other if is_remote(one) or is_remote(other) else local_path(one, root) == local_path(other, root)
