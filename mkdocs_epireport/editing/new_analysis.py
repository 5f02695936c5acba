"""Starting an analysis: its source as a record may name it, and the full commit."""

import contextlib
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mkdocs_epireport.editing.files import create, with_front_matter
from mkdocs_epireport.evidence.sources.pins import Pins, is_remote
from mkdocs_epireport.evidence.sources.snapshot import Unavailable
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import OWN_REPOSITORY, is_plain_https, web_address
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import without_credentials
from mkdocs_epireport.project.project import Project

_SSH = re.compile(r"(?:ssh://)?[\w.-]+@([\w.-]+)(?::\d+/|[:/])(.+)")


class Started(NamedTuple):
    file: Path
    commit: str
    mirrors: dict[str, str]  # the entries that the configuration needs and lacks


def start_analysis(settings: Settings, name: str, repo: str, revision: str | None) -> Started:
    name = paths.join(name.replace("\\", "/"))
    if paths.under(".", name) is None or (name != "." and "/." in f"/{name}"):
        raise CannotRun(f"'{name}' cannot name an analysis: give a folder name such as acme-cache")
    layout = Project(settings).layout
    file = settings.root / layout.folder(name) / "index.md"
    folder = layout.folder(name).casefold()
    held = {layout.owner(path) for path in layout.files if paths.under(folder, paths.parent(path).casefold())}
    # It would take files from an analysis above it, or the URLs of one in another letter case.
    if file.exists() or any(paths.under(other.casefold(), name.casefold()) for other in held if other):
        raise CannotRun(f"{layout.folder(name)} is there already: choose another name")
    identity, mirror = _locate(repo, name, settings)
    mirrors = {identity: mirror} if mirror and not Pins(settings).mirror(identity) else {}
    asked = replace(settings, mirrors={identity: mirror} if mirror else settings.mirrors)
    try:
        commit = Pins(asked).commit_of(identity, revision or "HEAD")
    except Unavailable as error:
        raise CannotRun(f"{repo} cannot be read: {error}") from error
    if commit is None:
        raise CannotRun(f"{repo} has no revision '{revision or 'HEAD'}': give --rev a branch, a tag or a commit")
    title = name if name != "." else settings.root.name
    create(file, with_front_matter({"system": title, "source": {"identity": identity, "revision": commit}}))
    return Started(file, commit, mirrors)


def _locate(repo: str, name: str, settings: Settings) -> tuple[str, str | None]:
    """The identity, and the mirror that it needs if it needs one."""
    if is_remote(repo):
        if repo.lower().startswith("http") and repo != without_credentials(repo):
            raise CannotRun("the URL holds credentials: leave them out, and let a git credential helper supply them")
        return (web_address(repo), None) if is_plain_https(repo) else (_as_https(repo) or web_address(repo), repo)
    folder = Path(repo.removeprefix("file://")).expanduser().resolve()
    if not folder.is_dir():
        raise CannotRun(f"{repo} is neither a folder nor a URL: give --repo a clone, or its https address")
    if folder == Repository.around(settings.root / settings.records_dir).top():
        return OWN_REPOSITORY, None
    if (top := Repository.around(folder).top()) and top != folder:
        raise CannotRun(f"{repo} is a folder within a repository: give --repo the root of a clone, such as {top}")
    origin = None
    with contextlib.suppress(GitFailed):  # said when the commit is asked for
        origin = Repository.at(folder).ask("config", "--local", "remote.origin.url")
    return _as_https(origin or "") or f"local:{name}", Path(os.path.relpath(folder, settings.root.resolve())).as_posix()


def _as_https(url: str) -> str | None:
    ssh = _SSH.fullmatch(url)
    address = web_address(f"https://{ssh[1]}/{ssh[2]}" if ssh else without_credentials(url))
    return address if is_plain_https(address) else None
