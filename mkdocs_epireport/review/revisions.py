"""The two states of the records that a change lies between, and the analyses that it touches."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport import paths
from mkdocs_epireport.errors import CannotRun
from mkdocs_epireport.evidence.pins import Pins, unreadable_clone
from mkdocs_epireport.git.process import GitFailed
from mkdocs_epireport.git.repository import Repository, blob_id
from mkdocs_epireport.project import Project
from mkdocs_epireport.reading.git_tree import GitTree
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.text import Unreadable, read_bytes
from mkdocs_epireport.reading.tree import Entry
from mkdocs_epireport.settings import Settings

_DEEPEN = "run 'git fetch --unshallow'; in GitHub Actions set 'fetch-depth: 0', in GitLab 'GIT_DEPTH: 0'"
_LINK_TARGET = re.compile(rb"\](?:\(|: )<?([^()<>#?\"\r\n]+)")


class Revisions(NamedTuple):
    """Both projects hold the results of the touched analyses alone."""

    before: Project
    after: Project
    base: str
    head: str | None  # None: the working tree


def check_both(settings: Settings, base: str, head: str | None) -> Revisions:
    repository = Repository.around(settings.root / settings.records_dir)
    try:
        head_commit = _commit(repository, head or "HEAD")
        fork = _merge_base(repository, base, head_commit)
        prefix = Path(os.path.relpath(settings.root.resolve(), repository.top())).as_posix()
        pins = Pins(settings)
        before = Project(settings, GitTree(repository, fork, prefix), pins)
        after = Project(settings, GitTree(repository, head_commit, prefix) if head else None, pins)
        if not any(map(paths.is_markdown, [*before.layout.files, *after.layout.files])):
            raise CannotRun(f"neither revision has records in {settings.records_dir}/: correct records_dir")
        touched = sorted(_touched(before.layout, after.layout))
        for project in (before, after):
            project.check([name for name in touched if project.layout.files_of(name)])
    except GitFailed as error:
        raise CannotRun(str(unreadable_clone(error, "this repository"))) from error
    return Revisions(before, after, fork, head_commit if head else None)


def _commit(repository: Repository, revision: str) -> str:
    if commit := repository.commit_of(revision):
        return commit
    if repository.is_shallow():
        raise CannotRun(f"this shallow clone has no revision '{revision}': check the name, or {_DEEPEN}")
    remedy = (
        f"write 'origin/{revision}'"
        if repository.commit_of(f"origin/{revision}")
        else "check the name, or run 'git fetch'"
    )
    raise CannotRun(f"unknown revision '{revision}': {remedy}")


def _merge_base(repository: Repository, base: str, head: str) -> str:
    if fork := repository.ask("merge-base", _commit(repository, base), head):
        return fork
    if repository.is_shallow():
        raise CannotRun(f"this shallow clone lacks the merge base with '{base}': {_DEEPEN}")
    raise CannotRun(f"there is no merge base with '{base}': name a branch that shares history with this one")


def _touched(before: Layout, after: Layout) -> set[str]:
    records = set(_differing(before.files, after.files, after))
    names = {layout.owner(paths.parent(path)) for layout in (before, after) for path in records}
    if changed := records | set(_differing(before.docs, after.docs, after)):
        names.update(_linking_to(changed, after))
    return names


def _differing(old: dict[str, Entry], new: dict[str, Entry], after: Layout) -> Iterator[str]:
    yield from old.keys() ^ new.keys()
    for path in old.keys() & new.keys():
        oid = old[path].stamp
        if isinstance(after.tree, GitTree):
            is_same = old[path] == new[path]
        elif (data := _content(after, path, new[path])) is None:
            is_same = (old[path].size, old[path].symlink) == (new[path].size, new[path].symlink)
        else:  # a checkout may have converted its line endings
            is_same = oid == blob_id(data, len(oid)) or oid == blob_id(data.replace(b"\r\n", b"\n"), len(oid))
        if not is_same:
            yield path


def _linking_to(changed: set[str], layout: Layout) -> Iterator[str]:
    """A change can break the links of another analysis. Searching its bytes tells, without parsing it."""
    pages = [path for path in layout.files if paths.is_markdown(path)]
    if isinstance(layout.tree, GitTree):
        layout.tree.load(pages)
    for path in pages:
        targets = set(_LINK_TARGET.findall(_content(layout, path, layout.files[path]) or b""))
        linked = {paths.join(paths.parent(path), unquote(target.strip())) for target in targets}
        if not changed.isdisjoint(linked | {f"{folder}/index.md" for folder in linked}):
            yield layout.owner(paths.parent(path))


def _content(layout: Layout, path: str, entry: Entry) -> bytes | None:
    try:
        return read_bytes(layout.tree, path, entry)
    except Unreadable:
        return None
