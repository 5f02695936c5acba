"""Reading commits, trees and blobs with one git process.

Each object is checked against its ID. So a commit's ID vouches for every path and every byte that is read
under it, however the repository was damaged or forged.
"""

import contextlib
import hashlib
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from typing import IO, NamedTuple

from mkdocs_epireport.git.process import GitFailed, require_recent_git

DIRECTORY, SYMLINK, SUBMODULE = "040000", "120000", "160000"
MAX_TREE_ENTRIES = 2_000_000

# As many IDs as fit into the smallest pipe, so that asking never waits for git while git waits for us.
_IDS_AT_ONCE = 60
_HEADER = re.compile(rb"[0-9a-f]{40,64} \w+(?: \d+)?\n")


class TreeEntry(NamedTuple):
    """The mode and the object ID of a path in a commit."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_folder(self) -> bool:
        return self.mode == DIRECTORY


class GitObject(NamedTuple):
    kind: str
    data: bytes | None  # None: it is larger than the reader's limit


class TreeMissing(GitFailed):
    """The repository has a commit without all of its trees, as a treeless clone does."""


def object_id(kind: str, data: bytes, digits: int) -> str:
    """Compute git's ID of an object: by SHA-256 for IDs of 64 digits, and otherwise by SHA-1."""
    digest = hashlib.sha256() if digits == 64 else hashlib.sha1(usedforsecurity=False)
    digest.update(b"%s %d\0" % (kind.encode(), len(data)))
    digest.update(data)
    return digest.hexdigest()


class ObjectReader(contextlib.AbstractContextManager["ObjectReader"]):
    """Reads objects from the `git cat-file --batch` that `start` starts, with git's messages in its output."""

    def __init__(self, start: Callable[[], subprocess.Popen[bytes]], max_bytes: float) -> None:
        self._start = start
        self._max_bytes = max_bytes
        self._git = start()

    def __exit__(self, *_: object) -> None:
        self._stop()

    def read(self, oids: Sequence[str]) -> dict[str, GitObject]:
        """Read objects by their IDs, leaving out those that the repository lacks."""
        found: dict[str, GitObject] = {}
        done = 0
        while done < len(oids):
            for oid, answer in self._ask(oids[done : done + _IDS_AT_ONCE]):
                done += 1
                if answer:
                    found[oid] = answer
        return found

    def tree(self, commit: str) -> dict[str, TreeEntry] | None:
        """List every path of a commit, folders too. Return None if the repository has no such commit."""
        found = self.read([commit]).get(commit)
        if found is None or found.kind != "commit" or found.data is None:
            return None
        entry_form = re.compile(rb"(\d{1,7}) ([^\0]+)\0(.{%d})" % (len(commit) // 2), re.DOTALL)
        entries: dict[str, TreeEntry] = {}
        level = [("", found.data.removeprefix(b"tree ")[: len(commit)].decode(errors="replace"))]
        while level:
            trees = self.read(list({oid for _, oid in level}))
            below = []
            for folder, oid in level:
                if oid not in trees:
                    raise TreeMissing(f"fatal: the tree {oid} is missing")
                for mode, name, raw_id in entry_form.findall(trees[oid].data or b""):
                    path = folder + name.decode(errors="replace")
                    entries[path] = entry = TreeEntry(mode.decode().zfill(6), raw_id.hex())
                    if entry.mode == DIRECTORY:
                        below.append((f"{path}/", entry.oid))
                if len(entries) > MAX_TREE_ENTRIES:
                    raise GitFailed(f"fatal: the commit has more than {MAX_TREE_ENTRIES:,} paths")
            level = below
        return dict(sorted(entries.items()))

    def _ask(self, oids: Sequence[str]) -> Iterator[tuple[str, GitObject | None]]:
        """Ask git for objects and yield its answers in order, up to the first object that is too large."""
        stdin, stdout = self._git.stdin, self._git.stdout
        assert stdin and stdout
        with contextlib.suppress(OSError):  # git has failed, and says why below
            stdin.write("".join(f"{oid}\n" for oid in oids).encode())
            stdin.flush()
        for oid in oids:
            header = _next_header(stdout)
            if len(header) != 3:
                yield oid, None
                continue
            answered, kind, size = header
            if int(size) > self._max_bytes:
                self._stop()
                self._git = self._start()
                yield oid, GitObject(kind, None)
                return
            data = stdout.read(int(size))
            if stdout.read(1) != b"\n" or object_id(kind, data, len(answered)) != answered:
                raise GitFailed(f"fatal: the object {oid} is damaged")
            # By the whole ID: git would also take the name of a ref, or the start of a longer ID.
            yield oid, GitObject(kind, data) if answered == oid else None

    def _stop(self) -> None:
        with contextlib.suppress(OSError), self._git:
            self._git.kill()


def _next_header(output: IO[bytes]) -> list[str]:
    """Read the words of git's next answer line. Raises GitFailed, with git's messages, if none comes."""
    messages = b""
    for line in output:
        if _HEADER.fullmatch(line):
            return line.decode().split()
        messages += line
    require_recent_git()
    raise GitFailed(messages.decode(errors="replace"))
