"""The files that a search covers."""

import posixpath
from collections.abc import Collection, Sequence

import regex

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.searching.limits import SearchFailed, past_limit, seconds_until
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.git.objects import SUBMODULE, SYMLINK
from mkdocs_epireport.model.searches import Query
from mkdocs_epireport.model.wording import code_span, shorten

MAX_FILES = 100_000

_NAMED_PATHS = 5
# As in git, `**` spans folders after a slash, or where it is the first wildcard.
_GLOB_TOKEN = regex.compile(
    r"""(?<= / | ^[^*?[\\]* ) (?: (?P<folders> \*{2,} / ) | (?P<rest> \*{2,} $ ) )
    | (?P<name> \*+ ) | (?P<character> \? )
    | \[ (?P<negated> [!^] )?+ (?P<members> \]?+ (?: \[:\w+:\] | \\. | [^]] )*+ ) \] | \\? (?P<literal> . )""",
    regex.VERBOSE,
)
_WILDCARDS = {"folders": "(?:.*/)?", "rest": ".*", "name": "[^/]*", "character": "[^/]"}
_GLOB_HINT = "write globs from the root of the source, such as `**/tests/**`"


class Scopes:
    """Lists the files of searches at one commit, once for each choice of `in` and `except`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._files: dict[tuple[tuple[str, ...], tuple[str, ...]], tuple[str, ...]] = {}

    def files(self, query: Query, deadline: float) -> tuple[str, ...]:
        """List the files that a search covers, which no symlink is. Raises SearchFailed or TimeoutError."""
        if (scope := (query.roots, query.excluded)) not in self._files:
            self._files[scope] = self._list(query, deadline)
        return self._files[scope]

    def _list(self, query: Query, deadline: float) -> tuple[str, ...]:
        entries = self._snapshot.entries
        prefixes = tuple(map(self._prefix, query.roots)) or ("",)
        paths = [path for path, entry in entries.items() if not entry.is_folder and f"{path}/".startswith(prefixes)]
        if query.excluded:
            excluded = compile_globs(query.excluded)
            paths = [path for path in paths if not excluded.fullmatch(path, timeout=seconds_until(deadline))]
        if submodules := [path for path in paths if entries[path].mode == SUBMODULE]:
            raise unsearchable("is a submodule", submodules)
        if len(paths) > MAX_FILES:
            raise past_limit(f"the search covers more than the limit of {MAX_FILES:,} files")
        return tuple(path for path in paths if entries[path].is_file)

    def _prefix(self, root: str) -> str:
        """Return what the paths under a root of `in` start with. Raises SearchFailed if it cannot be searched."""
        path = root.removeprefix("./") or "."
        if (entry := self._snapshot.find(path)) and entry.mode != SYMLINK:
            return "" if path == "." else path.removesuffix("/") + "/"
        if obstacle := self._snapshot.obstacle(path):
            hint = "search what the commit itself holds, or declare this as a source of its own"
            raise SearchFailed("uncheckable-evidence", f"{obstacle}, so the search stays unverified", hint)
        is_glob = "*" in path or "?" in path
        hint = "'in' takes paths, and only 'except' globs" if is_glob else hints.closest_path(path, self._snapshot)
        raise SearchFailed("missing-path", f"no {shorten(root)} to search at {self._snapshot.commit[:7]}", hint)


def compile_globs(globs: Sequence[str]) -> regex.Pattern[str]:
    """Compile the globs after `except` into a pattern for the paths that they leave out. Raises SearchFailed.

    As in git, a glob is also taken as the plain name of a file or a folder.
    """
    patterns = []
    for written in globs:
        glob = posixpath.normpath(written)
        if f"{glob}/".startswith(("/", "../")):
            raise SearchFailed("bad-search", "a glob after 'except' is outside the tree", _GLOB_HINT)
        patterns.append(".*" if glob == "." else f"{regex.escape(glob)}(?:/.*)?")
        if not written.endswith("/"):
            patterns.append("".join(map(_glob_piece, _GLOB_TOKEN.finditer(glob))))
    try:
        return regex.compile("|".join(patterns), regex.DOTALL)
    except regex.error as error:
        raise SearchFailed("bad-search", "a glob after 'except' has a bad […]", _GLOB_HINT) from error


def _glob_piece(token: regex.Match[str]) -> str:
    if token["literal"]:
        return regex.escape(token["literal"])
    if token["members"]:
        members = regex.sub(r"\\(.)", lambda escaped: regex.escape(escaped[1]), token["members"])
        return f"(?!/)[{'^' if token['negated'] else ''}{members}]"
    return _WILDCARDS[token.lastgroup or ""]


def unsearchable(why: str, paths: Collection[str]) -> SearchFailed:
    """Make the failure for files that a search cannot read. `why` follows the name of the first."""
    message = f"{shorten(min(paths))} {why}, so the search stays unverified"
    return SearchFailed("uncheckable-evidence", message, leave_out(paths))


def leave_out(paths: Collection[str]) -> str:
    """Make the hint that gives the `except` for some files: by their extensions, where they are many."""

    def glob(path: str) -> str:
        extension = posixpath.splitext(path)[1] if len(paths) > _NAMED_PATHS else ""
        escaped = regex.sub(r"[][*?\\]", r"\\\g<0>", extension or path)
        return f"**/*{escaped}" if extension else escaped

    return f"add: except {', '.join(map(code_span, sorted(set(map(glob, paths)))[:50]))}"
