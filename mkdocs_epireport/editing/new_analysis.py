"""Starting an analysis: its source as a record may name it, and the full commit."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mkdocs_epireport.editing.files import create, with_front_matter
from mkdocs_epireport.editing.source_identity import locate
from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import without_credentials
from mkdocs_epireport.project.project import Project


class Started(NamedTuple):
    file: Path
    commit: str
    mirrors: dict[str, str]  # the entries that the configuration needs and lacks
    advice: str | None  # what the user should still write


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
    identity, mirror, unclear_address = locate(repo, name, settings)
    mirrors = {identity: mirror} if mirror and not Pins(settings).mirror(identity) else {}
    asked = replace(settings, mirrors={identity: mirror} if mirror else settings.mirrors)
    try:
        commit = Pins(asked).commit_of(identity, revision or "HEAD")
    except Unavailable as error:
        raise CannotRun(f"{without_credentials(repo)} cannot be read: {error}") from error
    if commit is None:
        raise CannotRun(f"{repo} has no revision '{revision or 'HEAD'}': give --rev a branch, a tag or a commit")
    title = name if name != "." else settings.root.name
    create(file, with_front_matter({"system": title, "source": {"identity": identity, "revision": commit}}))
    advice = unclear_address and (
        f"No https address follows from {unclear_address}, so the identity is {identity}. For permalinks, and for "
        "others to fetch it, write 'identity: https://HOST/OWNER/NAME' in index.md, and the same key in mirrors."
    )
    return Started(file, commit, mirrors, advice)
