"""A forge's URLs for lines at a commit: writing them, and reading them back."""

import functools
import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from urllib.parse import quote, unquote

from mkdocs_epireport.model.citations import Citation, Lines, extent
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.forges import FORGES, HOSTS, Forge
from mkdocs_epireport.model.identities import OWN_REPOSITORY, identity_key, is_under, web_address
from mkdocs_epireport.model.paths import ROOT, has_headings
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import without_credentials

# The files that a forge renders, and so shows without their lines unless it is asked for the plain view.
_MARKUP = ".md .markdown .mdown .mdwn .mkd .mkdn .mkdown .mdx .rmd .qmd .livemd .rst .rest .adoc .asciidoc .asc .org"
_MORE_MARKUP = ".textile .rdoc .creole .mediawiki .wiki .pod .pod6 .litcoffee .rst.txt"
_DATA = ".ipynb .csv .tsv .svg .geojson .topojson .stl .mmd .mermaid"
RENDERED_EXTENSIONS = tuple(f"{_MARKUP} {_MORE_MARKUP} {_DATA}".split())
_RAW_HOST = re.compile(r"https?://raw\.githubusercontent\.com/([^/?#]+/[^/?#]+)/", re.IGNORECASE)


# What follows the repository in the URL of a file or a folder, on each forge that `has_common_urls`.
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
_REF_KINDS = ("heads", "tags")
# How a URL says that its revision is a branch or a tag: before the name, or in GitLab's query.
_KIND_OF_REF = re.compile(
    r"/(?:(?:-/)?(?:blob|blame|raw|tree)/refs/(heads|tags)|(?:src|blame|raw|media)/(branch|tag))/"
    r"|[^#]*?[?&]ref_type=(heads|tags)"
)
_REF_TYPE = re.compile(r"\?ref_type=\w+(?![\w&])|(?<=\?)ref_type=\w+&(?:amp;)?|&(?:amp;)?ref_type=\w+")


class Permalinks:
    """Writes and reads the URLs of one source's files, on its forge or by the user's template."""

    def __init__(self, source: Source, settings: Settings, *, reads_folders: bool = False) -> None:
        self.source = source
        self._reads_folders = reads_folders
        self.home = _home(source, settings)
        self._forge = forge_of(self.home, settings.permalinks) if self.home else None
        self.url = functools.cache(self._url)  # one file is cited many times

    def _url(self, path: str, *ranges: Lines | None) -> str | None:
        """Make the permalink of a path, with any lines. Return None if the source has no known forge."""
        forge, lines = self._forge, [each for each in ranges if each]
        if self.source.kind == "capture":
            return self.home
        if forge is None or {".", ".."} & set(path.split("/")):
            return None
        page, _, fragment = forge.template.partition("#")
        first, last = extent(lines) if lines else (1, 1)
        if lines and fragment:
            if path.lower().endswith(RENDERED_EXTENSIONS):
                page += forge.plain_view
            page += f"#{_lines_fragment(forge, lines)}"
        return page.format(
            repo=self.home, revision=self.source.revision, path=quote(path.removesuffix("/")), first=first, last=last
        )

    def compare_url(self, commit: str, *, is_backward: bool = False) -> str | None:
        """Return the forge's page of the changes from a commit to the pin, if it has one."""
        if self._forge is None:
            return None
        template = self._forge.compare_back if is_backward else self._forge.compare
        return template and template.format(repo=self.home, old=commit, new=self.source.revision)

    def in_capture(self, fragment: str | None) -> str | None:
        """Return the URL of a capture's page, with a fragment."""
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

    def possible_refs(self, url: str) -> list[str]:
        """List the full names of the branches and tags that a URL may be at, since such a name may have slashes."""
        place = self.read(url)
        if place is None or place.revision is None:
            return []
        names = list(accumulate([unquote(place.revision), *place.path.split("/")], "{}/{}".format))
        stated = _KIND_OF_REF.match(self._after_repository(url) or "")
        if stated is None:
            return ["HEAD"] if names[0] == "HEAD" else [f"refs/{kind}/{name}" for name in names for kind in _REF_KINDS]
        kind = "tags" if stated[stated.lastindex or 0].startswith("tag") else "heads"
        return [f"refs/{kind}/{name}" for name in names]

    def at_commit(self, url: str, name: str, commit: str) -> str | None:
        """Put a commit in the place of the branch, tag or short commit `name`. None if the URL is not at that name."""
        written = "".join(f"(?:{re.escape(sign)}|(?i:{_percent_encoded(sign)}))" for sign in name)
        # An owner or a folder may have the same name, so each place is tried.
        for found in re.finditer(
            rf"(?<=[/=])(?=((?:(branch/|tag/)|refs/heads/|refs/tags/)?{written})(?![^/?#&;]))", url
        ):
            start, end = found.span(1)
            changed = url[:start] + ("commit/" if found[2] else "") + commit + _REF_TYPE.sub("", url[end:], count=1)
            if (place := self.read(changed)) and place.revision == commit:
                return changed
        return None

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
        if path and found["view"] in ("blob", "blame"):
            path = posixpath.normpath(path)  # a browser resolves the dots, and a forge ignores a spare slash
        return _with_fragment(Citation(self.source.id, path or ROOT, revision=found["revision"]), found["fragment"])

    def _read_template(self, url: str, length: int) -> Citation | None:
        if len(url) > _MAX_URL:
            return None
        for pattern in self._template_patterns:
            if found := pattern.fullmatch(url):
                first, last, revision, other = map(found.groupdict().get, ("first", "last", "revision", "other"))
                ranges = ((int(first), int(last or int(first) + length - 1)),) if first else ()
                return _with_fragment(Citation(self.source.id, unquote(found["path"]), ranges, revision), other)
        return None

    @functools.cached_property
    def _template_patterns(self) -> list[re.Pattern[str]]:
        """The patterns for the URLs that the template makes. There are none for a forge that `_PLACE` knows."""
        forge = self._forge
        if forge is None or forge.has_common_urls:
            return []
        page, _, fragment = forge.template.partition("#")
        patterns = [self._template_pattern(page, fragment, forge.plain_view, any_fragment="{path}" in page)]
        if forge.one_line:
            patterns.insert(0, self._template_pattern(page, forge.one_line, forge.plain_view, any_fragment=False))
        return patterns

    def _template_pattern(self, page: str, fragment: str, query: str, *, any_fragment: bool) -> re.Pattern[str]:
        """Turn a template into a pattern. With `any_fragment`, it also matches with another fragment or none."""
        seen = set()

        def pattern(piece: re.Match[str]) -> str:
            name = piece[1]
            if name in (None, "repo"):
                return re.escape(piece[0].format(repo=self.home))
            is_repeated = name in seen
            seen.add(name)
            return f"(?P={name})" if is_repeated else f"(?P<{name}>{_PLACEHOLDERS[name]})"

        page, fragment = (re.sub(r"\{(\w+)\}|[^{]+", pattern, part) for part in (page, fragment))
        ending = f"(?:#{fragment}|#(?P<other>.*))?" if any_fragment else f"#{fragment}"
        return re.compile(f"{page}(?:{re.escape(query)})?{ending}")


def _lines_fragment(forge: Forge, ranges: Sequence[Lines]) -> str:
    """Write the fragment that marks lines. A forge that marks only one range gets the one that spans them all."""
    several = forge.template.partition("#")[2]

    def mark(lines: Lines) -> str:
        first, last = lines
        template = forge.one_line if forge.one_line and first == last else several
        return template.replace("{first}", str(first)).replace("{last}", str(last))

    if not forge.has_several_ranges:
        return mark(extent(ranges))
    prefix = several.partition("{")[0]
    return prefix + ",".join(mark(lines).removeprefix(prefix) for lines in ranges)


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
    """Return the web address of a source's repository or of its capture, if it has one."""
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


def forge_of(address: str, permalinks: Mapping[str, str]) -> Forge | None:
    """Find a repository's forge, by the longest prefix of its address among the known hosts and `permalinks`."""
    named = HOSTS | dict(permalinks)
    prefix = max((prefix for prefix in named if is_under(address, [prefix])), key=len, default=None)
    return None if prefix is None else FORGES.get(named[prefix], Forge(named[prefix]))


def under_repository(url: str) -> str:
    """Rewrite the URL of a raw file on GitHub's other host as the same file's URL under its repository."""
    found = _RAW_HOST.match(url)
    return f"https://github.com/{found[1]}/raw/{url[found.end() :]}" if found else url


def _percent_encoded(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode(errors="surrogateescape"))


def _https_key(address: str) -> str:
    return identity_key(re.sub("^http:", "https:", address))
