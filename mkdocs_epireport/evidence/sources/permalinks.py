"""A forge's URLs for lines at a commit: writing them, and reading them back."""

import functools
import re
from urllib.parse import quote, unquote

from mkdocs_epireport.evidence.sources.forges import FORGES, RENDERED_EXTENSIONS, forge_of
from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY, identity_key, web_address
from mkdocs_epireport.model.paths import ROOT
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import without_credentials

__all__ = ["FORGES", "Permalinks"]

_BLOB = re.compile(r"/(?:(?:-/)?blob|src(?:/commit|/branch|/tag)?)/([^/?#]+)/([^?#]+)(?:\?[^#]*)?(?:#(.*))?")
_BLOB_OR_TREE = re.compile(
    r"/(?:(?:-/)?(?:blob|tree)|src(?:/commit|/branch|/tag)?)/([^/?#]+)(?:/([^?#]*))?(?:\?[^#]*)?(?:#(.*))?"
)
_RANGE = r"L?(\d{1,9})(?:C\d+)?(?:[-:]L?(\d{1,9})(?:C\d+)?)?"
_LINES = re.compile(rf"(?:(?=L)|lines-){_RANGE}(?:,{_RANGE})*")
_PLACEHOLDERS = {"revision": r"[^/?#&;]{1,255}", "path": r"[^?#]+", "first": r"\d{1,9}", "last": r"\d{1,9}"}
_MAX_URL = 4096


class Permalinks:
    """The web pages of one source."""

    def __init__(self, source: Source, settings: Settings, *, reads_folders: bool = False) -> None:
        self.source = source
        self._place_pattern = _BLOB_OR_TREE if reads_folders else _BLOB
        self.home = _home(source, settings)
        self._forge = forge_of(self.home, settings.permalinks) if self.home else None
        self.url = functools.cache(self._url)  # one file is cited many times

    def _url(self, path: str, *ranges: Lines | None) -> str | None:
        """Where a forge marks only one range, that is the one that spans them all."""
        forge, lines = self._forge, [each for each in ranges if each]
        if self.source.kind == "capture":
            return self.home
        if forge is None or {".", ".."} & set(path.split("/")):
            return None
        page, _, fragment = forge.template.partition("#")
        first, last = (min(each[0] for each in lines), max(each[1] for each in lines)) if lines else (1, 1)
        if lines and fragment:
            if forge.has_several_ranges:
                fragment = "lines-" + ",".join(str(a) if a == b else f"{a}:{b}" for a, b in lines)
            elif first == last and forge in FORGES.values():
                fragment = fragment.partition("-")[0]
            page += f"{forge.plain_view if path.lower().endswith(RENDERED_EXTENSIONS) else ''}#{fragment}"
        return page.format(
            repo=self.home, revision=self.source.revision, path=quote(path.removesuffix("/")), first=first, last=last
        )

    def compare_url(self, commit: str) -> str | None:
        """Return the forge's page of the changes from a commit to the pin, if it has one."""
        template = self._forge.compare if self._forge else None
        return template and template.format(repo=self.home, old=commit, new=self.source.revision)

    def in_capture(self, fragment: str | None) -> str | None:
        if self.home is None or fragment is None:
            return self.home
        return f"{self.home.partition('#')[0]}#{quote(unquote(fragment), safe=':/@!$&+,;=')}"

    def read(self, url: str, length: int = 1) -> Citation | None:
        """The place that a URL of this source names. A template that gives only the first line names `length` lines."""
        if self.home is None:
            return None
        if self.source.kind == "capture":
            page, _, fragment = url.partition("#")
            is_same = identity_key(page) == identity_key(self.home.partition("#")[0])
            # A browser's link to some text names no element.
            return Citation(self.source.id, page, fragment=fragment.partition(":~:")[0] or None) if is_same else None
        return self._read_template(url, length) or self._read_blob_url(url, self.home)

    def _read_blob_url(self, url: str, home: str) -> Citation | None:
        repository = "/".join(url.split("/")[: home.count("/") + 1])
        found = self._place_pattern.fullmatch(url, len(repository))
        if found is None or _https_key(repository) != _https_key(home):
            return None
        fragment = unquote(found[3] or "")
        lines = re.findall(_RANGE, fragment) if _LINES.fullmatch(fragment) else []
        return Citation(
            self.source.id, unquote(found[2] or ROOT), tuple((int(a), int(b or a)) for a, b in lines), found[1]
        )

    def _read_template(self, url: str, length: int) -> Citation | None:
        found = self._template_pattern and len(url) <= _MAX_URL and self._template_pattern.fullmatch(url)
        if not found:
            return None
        first, last, revision = map(found.groupdict().get, ("first", "last", "revision"))
        ranges = ((int(first), int(last or int(first) + length - 1)),) if first else ()
        return Citation(self.source.id, unquote(found["path"]), ranges, revision)

    @functools.cached_property
    def _template_pattern(self) -> re.Pattern[str] | None:
        """What the user's own template makes, with or without lines."""
        if self._forge is None or self._forge in FORGES.values():
            return None
        seen = set()

        def pattern(piece: re.Match[str]) -> str:
            name = piece[1]
            if name in (None, "repo"):
                return re.escape(piece[0].format(repo=self.home))
            is_repeated = name in seen
            seen.add(name)
            return f"(?P={name})" if is_repeated else f"(?P<{name}>{_PLACEHOLDERS[name]})"

        page, _, fragment = self._forge.template.partition("#")
        page, fragment = (re.sub(r"\{(\w+)\}|[^{]+", pattern, part) for part in (page, fragment))
        return re.compile(f"{page}(?:#{fragment})?" if "<path>" in page else f"{page}#{fragment}")


def _home(source: Source, settings: Settings) -> str | None:
    address = (settings.repo_url or "") if source.identity == OWN_REPOSITORY else source.identity
    if not address.lower().startswith(("https://", "http://")):
        return None
    address = without_credentials(address)
    if source.kind == "capture":
        return address
    forge = forge_of(address, settings.permalinks)
    if source.identity == OWN_REPOSITORY and forge:
        # A site's repo_url may name the folder of the site: https://github.com/acme/cache/tree/main/docs.
        inner = re.match(rf"(\w+://[^/]+/[^/]+/.+?)/(?:{forge.inner_page})(?:/|$)", address)
        address = inner[1] if inner else re.split("[?#]", address)[0]
    return web_address(address)


def _https_key(address: str) -> str:
    return identity_key(re.sub("^http:", "https:", address))
