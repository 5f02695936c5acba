"""A forge's URLs for lines at a commit: writing them, and reading them back."""

import functools
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from mkdocs_epireport.model.citations import Citation, Lines
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.identities import OWN_REPOSITORY, identity_key, is_under, web_address
from mkdocs_epireport.model.paths import ROOT, has_headings
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import without_credentials


class Forge(NamedTuple):
    template: str
    plain_view: str = ""  # the query that shows a file's lines, where the forge would render it
    inner_page: str = "-|tree|blob"  # a pattern for the segment that follows the repository in the URL of a folder
    has_several_ranges: bool = False
    compare: str | None = None  # the template of its diff between two commits


_COMPARE = "{repo}/compare/{old}...{new}"
_GITEA = Forge("{repo}/src/commit/{revision}/{path}#L{first}-L{last}", "?display=source", "src", compare=_COMPARE)
FORGES = {
    "github": Forge("{repo}/blob/{revision}/{path}#L{first}-L{last}", "?plain=1", "tree|blob", compare=_COMPARE),
    "gitlab": Forge(
        "{repo}/-/blob/{revision}/{path}#L{first}-{last}", "?plain=1", compare="{repo}/-/compare/{old}...{new}"
    ),
    "gitea": _GITEA,
    "forgejo": _GITEA,
    "bitbucket": Forge(
        "{repo}/src/{revision}/{path}#lines-{first}:{last}",
        "",
        "src",
        has_several_ranges=True,
        compare="{repo}/branches/compare/{new}%0D{old}",
    ),
}
HOSTS = {
    "github.com": "github",
    "gitlab.com": "gitlab",
    "codeberg.org": "forgejo",
    "gitea.com": "gitea",
    "bitbucket.org": "bitbucket",
}
_MARKUP = ".md .markdown .mdown .mdwn .mkd .mkdn .mkdown .mdx .rmd .qmd .livemd .rst .rest .adoc .asciidoc .asc .org"
_MORE_MARKUP = ".textile .rdoc .creole .mediawiki .wiki .pod .pod6 .litcoffee .rst.txt"
_DATA = ".ipynb .csv .tsv .svg .geojson .topojson .stl .mmd .mermaid"
RENDERED_EXTENSIONS = tuple(f"{_MARKUP} {_MORE_MARKUP} {_DATA}".split())


_RAW_HOST = re.compile(r"https?://raw\.githubusercontent\.com/([^/?#]+/[^/?#]+)/", re.IGNORECASE)


def under_repository(url: str) -> str:
    """Rewrite the URL of a raw file on GitHub's other host as the same file's URL under its repository."""
    found = _RAW_HOST.match(url)
    return f"https://github.com/{found[1]}/raw/{url[found.end() :]}" if found else url


def forge_of(address: str, permalinks: Mapping[str, str]) -> Forge | None:
    """Find a repository's forge, by the longest prefix of its address among the known hosts and `permalinks`."""
    named = HOSTS | dict(permalinks)
    prefix = max((prefix for prefix in named if is_under(address, [prefix])), key=len, default=None)
    return None if prefix is None else FORGES.get(named[prefix], Forge(named[prefix]))


__all__ = ["FORGES", "Permalinks", "highlighted_texts"]

# What follows the repository in the URL of a file or a folder, on any of the known forges.
_PLACE = re.compile(
    r"""/(?: (?:src|blame|raw|media)/(?:commit|branch|tag) | (?:-/)?(?P<view>blob|blame|raw|tree) | src | annotate )
    /(?:refs/(?:heads|tags)/)?(?P<revision>[^/?\#]+) (?:/(?P<path>[^?\#]*))? (?:\?[^\#]*)? (?:\#(?P<fragment>.*))?""",
    re.VERBOSE,
)
_RANGE = r"L{0,2}(\d{1,9})(?:C\d+)?(?:[-:]\#?L{0,2}(\d{1,9})(?:C\d+)?)?"
_RANGES = re.compile(rf"{_RANGE}(?:,{_RANGE})*")
_WHOLE_FILE = ("", "readme", "top")  # the fragments that name no part of a file
_DIRECTIVE = ":~:"  # what follows it in a fragment is for the browser
_COMMIT = re.compile(r"(?<![0-9a-f])(?:[0-9a-f]{40}|[0-9a-f]{64})(?![0-9a-f])")
_COMMIT_OR_ARCHIVE = re.compile(
    r"/(?:-/)?(?:commit|compare|diff|patch|\+?archive|snapshot|get|zipball|tarball)(?![^/?])"
)
_PATH_IN_QUERY = re.compile(r"[?&;](?:path|f|file)=/?([^&;]+)")
_PLACEHOLDERS = {"revision": r"[^/?#&;]{1,255}", "path": r"[^?#]+", "first": r"\d{1,9}", "last": r"\d{1,9}"}
_MAX_URL = 4096


class Permalinks:
    """The web pages of one source."""

    def __init__(self, source: Source, settings: Settings, *, reads_folders: bool = False) -> None:
        self.source = source
        self._reads_folders = reads_folders
        self.home = _home(source, settings)
        self._forge = forge_of(self.home, settings.permalinks) if self.home else None
        self.url = functools.cache(self._url)  # one file is cited many times

    def _url(self, path: str, *ranges: Lines | None) -> str | None:
        """Make the permalink of a path. Where a forge marks only one range, that is the one that spans them all."""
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
        """Read the place that a URL of this source names. A template with only a first line names `length` lines."""
        if self.home is None:
            return None
        if self.source.kind == "capture":
            page, _, fragment = url.partition("#")
            is_same = identity_key(page) == identity_key(self.home.partition("#")[0])
            # A browser's link to some text names no element.
            return Citation(self.source.id, page, fragment=fragment.partition(":~:")[0] or None) if is_same else None
        return self._read_template(url, length) or self._read_forge_url(url)

    def path_in_other_form(self, url: str) -> str | None:
        """Find the path in a URL that has this source's address and a full commit, but that `read` does not know."""
        rest = self._after_repository(url.partition("#")[0]) if self.source.kind == "git" else None
        rest = unquote(rest or "")
        commit = _COMMIT.search(rest)
        if commit is None or _COMMIT_OR_ARCHIVE.match(rest):
            return None
        if in_query := _PATH_IN_QUERY.search(rest):
            return in_query[1]
        page = rest.partition("?")[0]
        if commit.start() > len(page):  # as in /browse/PATH?at=COMMIT
            return page[1:].partition("/")[2] or None
        return page[commit.end() :].partition("/")[2] or None

    def _after_repository(self, url: str) -> str | None:
        """Return the rest of a URL that starts with this source's address."""
        if self.home is None:
            return None
        url = under_repository(url)
        repository = "/".join(re.split("[?#]", url)[0].split("/")[: self.home.count("/") + 1])
        return url[len(repository) :] if _https_key(repository) == _https_key(self.home) else None

    def _read_forge_url(self, url: str) -> Citation | None:
        found = _PLACE.fullmatch(self._after_repository(url) or "")
        if found is None:
            return None
        path, is_folder = unquote(found["path"] or ""), found["view"] == "tree"
        # SourceHut, where an owner's name starts with ~, shows files too as /tree/COMMIT/item/PATH.
        if is_folder and "/~" in (self.home or "") and path.partition("/")[0] == "item":
            path, is_folder = path.partition("/")[2], False
        if (is_folder or not path) and not self._reads_folders:
            return None
        return _with_fragment(Citation(self.source.id, path or ROOT, revision=found["revision"]), found["fragment"])

    def _read_template(self, url: str, length: int) -> Citation | None:
        found = self._template_pattern and len(url) <= _MAX_URL and self._template_pattern.fullmatch(url)
        if not found:
            return None
        first, last, revision, other = map(found.groupdict().get, ("first", "last", "revision", "other"))
        ranges = ((int(first), int(last or int(first) + length - 1)),) if first else ()
        return _with_fragment(Citation(self.source.id, unquote(found["path"]), ranges, revision), other)

    @functools.cached_property
    def _template_pattern(self) -> re.Pattern[str] | None:
        """Match the URLs that the user's own template makes, with its lines, another fragment or none."""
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
        return re.compile(f"{page}(?:#{fragment}|#(?P<other>.*))?" if "<path>" in page else f"{page}#{fragment}")


def _with_fragment(cited: Citation, written: str | None) -> Citation:
    """Add what a URL's fragment names: lines, or a heading. The rest of it is kept as `unchecked`."""
    fragment, sign, directive = (written or "").partition(_DIRECTIVE)
    fragment = unquote(fragment)
    rest = sign + directive or None
    # Bitbucket puts "lines-", "cl-" or the file's name before the numbers.
    prefix = re.match(rf"(?=L+\d)|(?:lines|cl|{re.escape(posixpath.basename(cited.path))})-(?=\d)", fragment)
    if prefix and not cited.ranges and _RANGES.fullmatch(fragment, prefix.end()):
        lines = re.findall(_RANGE, fragment[prefix.end() :])
        return cited._replace(ranges=tuple((int(a), int(b or a)) for a, b in lines), unchecked=rest)
    if fragment in _WHOLE_FILE and not rest:
        return cited
    if has_headings(cited.path) and not (prefix or cited.ranges or fragment in _WHOLE_FILE):
        return cited._replace(fragment=fragment, unchecked=rest)
    return cited._replace(unchecked=f"#{written}")


def highlighted_texts(unchecked: str) -> list[str]:
    """List the pieces of text that `:~:text=…` tells a browser to find. None are listed for anything else."""
    directives = unchecked.removeprefix(_DIRECTIVE).split("&")
    if not unchecked.startswith(_DIRECTIVE) or not all(each.startswith("text=") for each in directives):
        return []
    return [unquote(piece.strip("-")) for each in directives for piece in each.removeprefix("text=").split(",")]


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
