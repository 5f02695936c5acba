"""The forms that forges give to the URL of some lines at a commit."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mkdocs_epireport.model.identities import is_under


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
