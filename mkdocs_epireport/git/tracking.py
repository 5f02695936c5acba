"""Telling files that a commit brought from files that were made on this machine."""

import os
from pathlib import Path

from mkdocs_epireport.git.process import GitFailed, GitUnusable
from mkdocs_epireport.git.repository import Repository


def is_committed(folder: Path) -> bool:
    """Whether git tracks anything in `folder`, or a symlink on the way to it. True also where git cannot tell."""
    symlinks = [path for path in (folder, *folder.parents) if path.is_symlink()]
    places = [*(_real(link.parent) / link.name for link in symlinks), _real(folder)]
    return any(_is_tracked(place) for place in places if os.path.lexists(place))


def work_tree_of(path: Path) -> Path | None:
    """The nearest folder with a `.git`, which no commit can hold. Found without running git."""
    return next((above for above in (path, *path.parents) if os.path.lexists(above / ".git")), None)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, this takes a loop of symlinks


def _is_tracked(path: Path) -> bool:
    top = work_tree_of(path.parent if path.is_symlink() else path)
    if top is None:
        return False
    # Some file systems give one file for names that differ in letter case.
    pathspec = f":(icase,literal){path.relative_to(top).as_posix()}"
    try:
        return bool(Repository.at(top).run("ls-files", "--", pathspec, env={"GIT_LITERAL_PATHSPECS": None}))
    except (GitFailed, GitUnusable):
        return True
