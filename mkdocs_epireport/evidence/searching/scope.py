"""The files that a search covers."""

import posixpath
import re
from collections.abc import Collection, Sequence

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.searching.errors import SearchFailed, past_limit
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.git.objects import SUBMODULE, object_id
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository
from mkdocs_epireport.model.searches import Query
from mkdocs_epireport.model.wording import code_span, shorten

MAX_FILES = 100_000

_NAMED_PATHS = 5


class Scopes:
    def __init__(self, snapshot: Snapshot, repository: Repository) -> None:
        self._snapshot = snapshot
        self._repository = repository
        self._kept: dict[tuple[str, ...], list[str]] = {}  # by the globs that left the others out
        self._files: dict[tuple[tuple[str, ...], tuple[str, ...]], tuple[str, ...]] = {}  # by roots and globs

    def files(self, query: Query, seconds: float) -> tuple[str, ...]:
        """Without symlinks, which git does not search. Raises SearchFailed."""
        if (scope := (query.roots, query.excluded)) not in self._files:
            self._files[scope] = self._list(query, seconds)
        return self._files[scope]

    def _list(self, query: Query, seconds: float) -> tuple[str, ...]:
        entries = self._snapshot.entries
        prefixes = tuple(map(self._prefix, query.roots)) or ("",)
        if query.excluded not in self._kept:
            self._kept[query.excluded] = self._without(query.excluded, seconds)
        paths = [path for path in self._kept[query.excluded] if f"{path}/".startswith(prefixes)]
        if submodules := [path for path in paths if entries[path].mode == SUBMODULE]:
            raise unsearchable("a submodule", submodules)
        if len(paths) > MAX_FILES:
            raise past_limit(f"the search covers more than the limit of {MAX_FILES:,} files")
        return tuple(path for path in paths if entries[path].is_file)

    def _prefix(self, root: str) -> str:
        path = root.removeprefix("./") or "."
        if self._snapshot.find(path):
            return "" if path == "." else path.removesuffix("/") + "/"
        if obstacle := self._snapshot.obstacle(path):
            hint = "search what the commit itself holds, or declare this as a source of its own"
            raise SearchFailed("uncheckable-evidence", f"{obstacle}, so the search stays unverified", hint)
        is_glob = re.search(r"[*?]", path)
        hint = "'in' takes paths, and only 'except' globs" if is_glob else hints.closest_path(path, self._snapshot)
        raise SearchFailed("missing-path", f"no {shorten(root)} to search at {self._snapshot.commit[:7]}", hint)

    def _without(self, globs: Sequence[str], seconds: float) -> list[str]:
        entries, commit = self._snapshot.entries, self._snapshot.commit
        if not globs:
            return [path for path, entry in entries.items() if not entry.is_folder]
        command = ("diff-tree", "-r", "-z", "--name-only", object_id("tree", b"", len(commit)), commit, "--")
        try:
            pathspecs = (f":(exclude,glob){glob}" for glob in globs)
            listed = self._repository.run(*command, *pathspecs, env={"GIT_LITERAL_PATHSPECS": None}, timeout=seconds)
        except GitFailed as error:
            reason = "is outside the tree" if "outside repo" in error.stderr else f"fails: {shorten(error.reason)}"
            hint = "write globs from the root of the source, such as `**/tests/**`"
            raise SearchFailed("bad-search", f"a glob after 'except' {reason}", hint) from error
        return sorted(entries.keys() & listed.decode(errors="replace").split("\0"))


def unsearchable(what: str, paths: Collection[str]) -> SearchFailed:
    message = f"{shorten(min(paths))} is {what}, so the search stays unverified"
    return SearchFailed("uncheckable-evidence", message, leave_out(paths))


def leave_out(paths: Collection[str]) -> str:
    """The hint that gives the `except` for some files: by their extensions, where they are many."""

    def glob(path: str) -> str:
        extension = posixpath.splitext(path)[1] if len(paths) > _NAMED_PATHS else ""
        return "**/*" * bool(extension) + re.sub(r"[][*?\\]", r"\\\g<0>", extension or path)

    return f"add: except {', '.join(map(code_span, sorted(set(map(glob, paths)))[:50]))}"
