"""The identity that a record should give to the repository that `init` is pointed at."""

import contextlib
import re
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from mkdocs_epireport.evidence.sources.forges import HOSTS
from mkdocs_epireport.evidence.sources.locations import as_mirror, is_remote, local_path
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import OWN_REPOSITORY, is_plain_https, is_under, web_address
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import without_credentials

_SSH = re.compile(r"ssh://(?:[^@/]+@)?([\w.-]+)(?::\d+)?/(.+)|(?:[^@/:]+@)?([\w.-]+):(?!//)/?(.+)")
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE_HOSTS = ("ssh.dev.azure.com", "vs-ssh.visualstudio.com")
_AZURE_PATH = re.compile(r"v3/([^/]+/[^/]+)/([^/]+)/?")


class Located(NamedTuple):
    identity: str
    mirror: str | None = None  # what `mirrors` must give for it
    unclear_address: str | None = None  # a remote from which no https address follows


def locate(repo: str, name: str, settings: Settings) -> Located:
    """`repo` is a URL or a folder. One with no known https address is called `local:NAME`."""
    if is_remote(repo) and not Path(repo).is_dir():
        return _locate_url(repo, name, settings)
    folder = local_path(repo, Path.cwd())
    if not folder.is_dir():
        raise CannotRun(f"{repo} is neither a folder nor a URL: give --repo a clone, or its https address")
    if folder == Repository.around(settings.root / settings.records_dir).top():
        return Located(OWN_REPOSITORY)
    if (top := Repository.around(folder).top()) and top != folder:
        raise CannotRun(f"{repo} is a folder within a repository: give --repo the root of a clone, such as {top}")
    mirror, origins = as_mirror(folder, settings.root), _origins(folder)
    if identity := next(filter(None, (_https_address(origin, settings) for origin in origins)), None):
        return Located(identity, mirror)
    unclear = next((without_credentials(origin) for origin in origins if is_remote(origin)), None)
    return Located(_local_name(name, mirror, settings), mirror, unclear)


def _locate_url(url: str, name: str, settings: Settings) -> Located:
    if url.lower().startswith("http") and url != without_credentials(url):
        raise CannotRun(
            f"the URL holds credentials: write {without_credentials(url)}, and let a git credential helper supply them"
        )
    if identity := _https_address(url, settings):
        return Located(identity, None if is_plain_https(url) else url)
    return Located(_local_name(name, url, settings), url, without_credentials(url))


def _origins(clone: Path) -> list[str]:
    """The address of `origin` as it is written, and as the user's `insteadOf` rewrites it."""
    with contextlib.suppress(GitFailed):  # reported when the commit is asked for
        repository = Repository.at(clone)
        if written := repository.ask("config", "--local", "remote.origin.url"):
            return [written, repository.ask("ls-remote", "--get-url", "origin") or written]
    return []


def _https_address(url: str, settings: Settings) -> str | None:
    """An SSH address gives one only for a known forge: its host may be an alias, and its path another one."""
    if ssh := _SSH.fullmatch(url):
        host, path = (ssh[1] or ssh[3]).lower(), ssh[2] or ssh[4]
        if host in _AZURE_HOSTS and (azure := _AZURE_PATH.fullmatch(path)):
            url = f"https://dev.azure.com/{azure[1]}/_git/{azure[2]}"
        elif not is_under(url := f"https://{_SSH_HOSTS.get(host, host)}/{path}", [*HOSTS, *settings.permalinks]):
            return None
    url = without_credentials(url).rstrip("/")
    if not is_plain_https(url):
        return None
    # Another server may know the repository only with its ".git".
    return web_address(url) if urlsplit(url).hostname in HOSTS else url


def _local_name(name: str, mirror: str, settings: Settings) -> str:
    """The first that is free, or that means this mirror already."""
    pins = Pins(settings)
    names = (f"local:{name}" if number == 1 else f"local:{name}-{number}" for number in count(1))
    return next(each for each in names if is_same_mirror(pins.mirror(each) or mirror, mirror, settings.root))


def is_same_mirror(one: str, other: str, root: Path) -> bool:
    return one == other if is_remote(one) or is_remote(other) else local_path(one, root) == local_path(other, root)
