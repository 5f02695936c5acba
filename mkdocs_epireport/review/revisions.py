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
from mkdocs_epireport.findings import Finding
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
    broken_doc_links: list[tuple[Finding, ...]]  # into those analyses, before and after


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
        broken = []
        for project in (before, after):
            results = project.check([name for name in touched if project.layout.files_of(name)])
            broken.append(project.check_doc_links(results.values(), touched) if touched else ())
    except GitFailed as error:
        raise CannotRun(str(unreadable_clone(error, "this repository"))) from error
    return Revisions(before, after, fork, head_commit if head else None, broken)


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
    docs = set(_differing(before.docs, after.docs, after))
    if changed := records | docs:
        linking = (page for page, linked in _links(after, after.files) if not changed.isdisjoint(linked))
        names.update(map(after.owner, linking))
        for layout in (before, after):
            linked = (path for page, linked in _links(layout, layout.docs) if page in docs for path in linked)
            names.update(layout.owner(path) for path in linked if layout.relative(path))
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


def _links(layout: Layout, files: dict[str, Entry]) -> Iterator[tuple[str, set[str]]]:
    """A change can break a link elsewhere. A search of each page's bytes tells where it links, without parsing it."""
    pages = list(filter(paths.is_markdown, files))
    if isinstance(layout.tree, GitTree):
        layout.tree.load(pages)
    for page in pages:
        targets = set(_LINK_TARGET.findall(_content(layout, page, files[page]) or b""))
        linked = {paths.join(paths.parent(page), unquote(target.strip())) for target in targets}
        yield page, linked | {f"{folder}/index.md" for folder in linked}


def _content(layout: Layout, path: str, entry: Entry) -> bytes | None:
    try:
        return read_bytes(layout.tree, path, entry)
    except Unreadable:
        return None
