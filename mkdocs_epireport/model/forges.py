"""The forges that are known by their hosts, or by a name in `permalinks`. A new forge is one entry of `FORGES`."""

from typing import NamedTuple


class Forge(NamedTuple):
    """The URLs of one kind of forge. A user's own template in `permalinks` is a forge with nothing else."""

    template: str  # of a permalink to a range of lines
    one_line: str | None = None  # the fragment for a single line, if that has a form of its own
    has_several_ranges: bool = False  # more ranges may follow the first, after commas
    plain_view: str = ""  # the query that shows a file's lines, where the forge would render it
    compare: str | None = None  # the template of its diff between two commits
    compare_back: str | None = None  # the same where the new one is the earlier, for which `compare` shows nothing
    inner_page: str = "-|tree|blob"  # a pattern for the segment that follows the repository in the URL of a folder
    # Its file, blame and raw URLs have the forms of the large forges. Otherwise only those of `template` are read.
    has_common_urls: bool = False
    host: str | None = None  # of its public instance, which may be fetched from by default
    ssh_alias: str | None = None  # another host of that instance, for SSH
    ignores_case: bool = False  # in the names of that instance's owners and repositories


_GITEA = Forge(
    "{repo}/src/commit/{revision}/{path}#L{first}-L{last}",
    one_line="L{first}",
    plain_view="?display=source",
    compare="{repo}/compare/{old}...{new}",
    compare_back="{repo}/compare/{old}..{new}",
    inner_page="src",
    has_common_urls=True,
    host="gitea.com",
)
FORGES = {
    "github": Forge(
        "{repo}/blob/{revision}/{path}#L{first}-L{last}",
        one_line="L{first}",
        plain_view="?plain=1",
        compare="{repo}/compare/{old}...{new}",
        compare_back="{repo}/compare/{old}..{new}",
        inner_page="tree|blob",
        has_common_urls=True,
        host="github.com",
        ssh_alias="ssh.github.com",
        ignores_case=True,
    ),
    "gitlab": Forge(
        "{repo}/-/blob/{revision}/{path}#L{first}-{last}",
        one_line="L{first}",
        plain_view="?plain=1",
        compare="{repo}/-/compare/{old}...{new}",
        compare_back="{repo}/-/compare/{old}...{new}?straight=true",
        has_common_urls=True,
        host="gitlab.com",
        ssh_alias="altssh.gitlab.com",
        ignores_case=True,
    ),
    "forgejo": _GITEA._replace(host="codeberg.org", ignores_case=True),
    "gitea": _GITEA,
    "bitbucket": Forge(
        "{repo}/src/{revision}/{path}#lines-{first}:{last}",
        one_line="lines-{first}",
        has_several_ranges=True,
        compare="{repo}/branches/compare/{new}%0D{old}",
        inner_page="src",
        has_common_urls=True,
        host="bitbucket.org",
        ssh_alias="altssh.bitbucket.org",
        ignores_case=True,
    ),
}
HOSTS = {forge.host: name for name, forge in FORGES.items() if forge.host}  # host → the name of its forge
