"""Reading commits, trees and blobs. Nothing here changes a repository or touches the network."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from mkdocs_epireport.git.process import GitFailed, run_git

DIRECTORY, SYMLINK, SUBMODULE = "040000", "120000", "160000"

_TREE_LINE = re.compile(r"(\d+) \w+ (\w+)\t([^\0]+)\0")


class TreeEntry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_folder(self) -> bool:
        return self.mode == DIRECTORY


def blob_id(data: bytes, digits: int) -> str:
    digest = hashlib.sha256() if digits == 64 else hashlib.sha1(usedforsecurity=False)
    digest.update(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


class Repository:
    def __init__(self, location: list[str], env: Mapping[str, str] | None = None) -> None:
        self._location = location
        self._env = env or {}

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        """The repository that holds `folder`, or would hold it."""
        return cls(["-C", str(next(above for above in (folder, *folder.parents) if above.is_dir()))])

    @classmethod
    def at(cls, folder: Path) -> "Repository":
        """The clone at `folder`, bare or not, and never one that merely holds that folder."""
        return cls(["-C", str(folder)], {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)})

    @classmethod
    def bare(cls, folder: Path) -> "Repository":
        return cls(["--git-dir", str(folder)])

    def run(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float | None = None
    ) -> bytes:
        return run_git([*self._location, *arguments], stdin=stdin, env={**self._env, **(env or {})}, timeout=timeout)

    def ask(self, *arguments: str) -> str | None:
        """What git prints, or None where it says no by failing without a word."""
        try:
            return os.fsdecode(self.run(*arguments)).removesuffix("\n")
        except GitFailed as error:
            if "fatal:" in error.said:
                raise
            return None

    def commit_of(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def top(self) -> Path | None:
        """The root of the work tree, if there is one."""
        try:
            return Path(self.ask("rev-parse", "--show-toplevel") or "")
        except GitFailed:
            return None

    def prefix(self) -> str:
        """The way from the root of the work tree to the folder; empty outside any repository."""
        try:
            return self.ask("rev-parse", "--show-prefix") or ""
        except GitFailed:
            return ""

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def default_branch(self) -> str:
        """The remote's default branch, or its local namesake where that is ahead."""
        remote = self.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        if remote and self.commit_of(remote):
            local = remote.replace("refs/remotes/origin/", "refs/heads/")
            is_ahead = self.commit_of(local) and self.ask("merge-base", "--is-ancestor", remote, local) is not None
            return local if is_ahead else remote
        is_bare = self.ask("rev-parse", "--is-bare-repository") == "true"
        usual = () if is_bare else ("refs/heads/main", "refs/heads/master")
        return next((branch for branch in usual if self.commit_of(branch)), "HEAD")

    def tree(self, commit: str, *only: str) -> dict[str, TreeEntry]:
        listing = self.run("ls-tree", "-r", "-t", "-z", "--full-tree", commit, "--", *only)
        return {path: TreeEntry(mode, oid) for mode, oid, path in _TREE_LINE.findall(listing.decode(errors="replace"))}

    def describe(self, oids: Collection[str]) -> dict[str, tuple[str, int]]:
        """The type and the size of each object that is here."""
        try:
            answer = self.run("cat-file", "--batch-check", "--buffer", stdin=_lines(oids))
        except GitFailed as error:
            # In a partial clone, git stops at the first object that it may not fetch.
            if "promisor" not in error.said:
                raise
            answer = self.run("cat-file", "--batch-check", "--batch-all-objects", "--unordered")
        rows = (line.split() for line in answer.decode().splitlines())
        return {row[0]: (row[1], int(row[2])) for row in rows if len(row) == 3 and row[0] in oids}

    def blobs(self, oids: Collection[str]) -> dict[str, bytes]:
        """Each blob is checked against its ID, so that a damaged repository cannot vouch for text."""
        output = self.run("cat-file", "--batch", "--buffer", stdin=_lines(oids)) if oids else b""
        blobs, offset = {}, 0
        for oid in oids:
            start = output.find(b"\n", offset) + 1
            size = output[offset:start].rpartition(b" ")[2].strip()
            offset = start + (int(size) if size.isdigit() else 0) + 1
            blobs[oid] = output[start : offset - 1]
            if not size.isdigit() or blob_id(blobs[oid], len(oid)) != oid:
                raise GitFailed(f"fatal: the object {oid} is damaged or missing")
        return blobs


def _lines(oids: Iterable[str]) -> bytes:
    return "".join(f"{oid}\n" for oid in oids).encode()
