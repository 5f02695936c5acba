"""A forge's URLs for lines at a commit: writing them, and reading them back."""

import functools
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY, identity_key, is_under, web_address
from mkdocs_epireport.model.paths import is_markdown
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import without_credentials


class Forge(NamedTuple):
    template: str
    as_source: str = ""  # makes it show a Markdown file's lines rather than render it


_GITEA = Forge("{repo}/src/commit/{revision}/{path}#L{first}-L{last}", "?display=source")
FORGES = {
    "github": Forge("{repo}/blob/{revision}/{path}#L{first}-L{last}", "?plain=1"),
    "gitlab": Forge("{repo}/-/blob/{revision}/{path}#L{first}-{last}", "?plain=1"),
    "gitea": _GITEA,
    "forgejo": _GITEA,
    "bitbucket": Forge("{repo}/src/{revision}/{path}#lines-{first}:{last}"),
}
_HOSTS = {
    "github.com": "github",
    "gitlab.com": "gitlab",
    "codeberg.org": "forgejo",
    "gitea.com": "gitea",
    "bitbucket.org": "bitbucket",
}
_BLOB = re.compile(r"/(?:(?:-/)?blob|src(?:/commit|/branch|/tag)?)/([^/?#]+)/([^?#]+)(?:\?[^#]*)?(?:#(.*))?")
_LINES = re.compile(r"(?:L|lines-)(\d{1,9})(?:C\d+)?(?:[-:]L?(\d{1,9})(?:C\d+)?)?")


class Permalinks:
    """The web pages of one source."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source = source
        address = (settings.repo_url or "") if source.identity == OWN_REPOSITORY else source.identity
        is_web = address.lower().startswith(("https://", "http://"))
        self.home = (
            without_credentials(address if source.kind == "capture" else web_address(address)) if is_web else None
        )
        named = _HOSTS | dict(settings.permalinks)
        prefixes = [prefix for prefix in named if self.home and is_under(self.home, [prefix])]
        choice = named[max(prefixes, key=len)] if prefixes else None
        self._forge = FORGES.get(choice, Forge(choice)) if choice else None
        self.url = functools.cache(self._url)  # one file is cited many times

    def _url(self, path: str, lines: Lines | None = None) -> str | None:
        if self.source.kind == "capture":
            return self.home
        if self._forge is None or {".", ".."} & set(path.split("/")):
            return None
        page, _, fragment = self._forge.template.partition("#")
        first, last = lines or (1, 1)
        if lines and fragment:
            one_line = first == last and self._forge in FORGES.values()
            fragment = re.sub(r"(?<=\{first\}).*", "", fragment) if one_line else fragment
            page += f"{self._forge.as_source if is_markdown(path) else ''}#{fragment}"
        return page.format(
            repo=self.home, revision=self.source.revision, path=quote(path.removesuffix("/")), first=first, last=last
        )

    def read(self, url: str) -> Citation | None:
        """The place that a blob URL of this source names."""
        if self.home is None:
            return None
        if self.source.kind == "capture":
            is_same = identity_key(url.partition("#")[0]) == identity_key(self.home)
            return Citation(self.source.id, self.home) if is_same else None
        depth = self.home.count("/") + 1
        repository = "/".join(url.split("/")[:depth])
        found = _BLOB.fullmatch(url, len(repository))
        if found is None or identity_key(re.sub("^http:", "https:", repository)) != identity_key(
            re.sub("^http:", "https:", self.home)
        ):
            return None
        lines = _LINES.fullmatch(found[3] or "")
        ranges = ((int(lines[1]), int(lines[2] or lines[1])),) if lines else ()
        return Citation(self.source.id, unquote(found[2]), ranges, found[1])
