"""The files that differ between two states of a site, and the analyses whose findings that can change."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from mkdocs_epireport.checks.urls import place
from mkdocs_epireport.git.repository import blob_id
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.reading.layout import Layout, printable
from mkdocs_epireport.trees.git_tree import GitTree
from mkdocs_epireport.trees.tree import Entry, read_bytes

_LINK_TARGETS = (
    re.compile(rb"\][(:]\s*<?((?:[^()<>#?\"\r\n]|\([^()\s]*\))+)"),
    re.compile(rb"(\.\./[^#:\"'\[\](),\r\n]{1,400})#"),  # as a value in front matter
)


def changed_files(before: Layout, after: Layout) -> set[str]:
    return {*_differing(before.files, after.files, after), *_differing(before.docs, after.docs, after)}


def affected_analyses(before: Layout, after: Layout, changed: set[str]) -> set[AnalysisName]:
    if not changed:
        return set()
    names = {after.owner(page) for page, linked in _links(after, after.files) if not changed.isdisjoint(linked)}
    come_or_gone = {*before.files, *before.docs} ^ {*after.files, *after.docs}
    for layout in (before, after):
        docs = {page: entry for page, entry in layout.docs.items() if page in changed}
        linked = [path for _, linked in _links(layout, docs) for path in linked]
        concerned = [*changed, *linked, *_rival_folders(layout, come_or_gone)]
        names.update(layout.owner(path) for path in concerned if layout.relative(path))
    return names


def _rival_folders(layout: Layout, files: set[str]) -> Iterator[str]:
    """The folders of records whose pages may have the URL of one of these files."""
    settings = layout.settings
    in_docs = paths.join(settings.docs_dir, settings.site_path)
    pages = filter(None, (layout.relative(file) or paths.under(in_docs, file) for file in files))
    urls = {place(printable(page), settings) or "." for page in pages}
    urls.update([paths.parent(url) for url in urls])
    folders = {paths.parent(path) for path in layout.files}
    return (folder for folder in folders if (layout.relative(folder) or "").casefold() in urls)


def _differing(old: Mapping[str, Entry], new: Mapping[str, Entry], after: Layout) -> Iterator[str]:
    yield from old.keys() ^ new.keys()
    for path in old.keys() & new.keys():
        oid = old[path].stamp
        if old[path] == new[path]:
            continue
        if isinstance(after.tree, GitTree):
            is_same = False
        elif (data := _content(after, path, new[path])) is None:
            is_same = (old[path].size, old[path].symlink) == (new[path].size, new[path].symlink)
        else:  # a checkout may have converted its line endings
            is_same = oid == blob_id(data, len(oid)) or oid == blob_id(data.replace(b"\r\n", b"\n"), len(oid))
        if not is_same:
            yield path


def _links(layout: Layout, files: Mapping[str, Entry]) -> Iterator[tuple[str, set[str]]]:
    """A change can break a link elsewhere. A search of each page's bytes tells where it links, without parsing it."""
    pages = list(filter(paths.is_markdown, files))
    if isinstance(layout.tree, GitTree):
        layout.tree.load(pages)
    for page in pages:
        content = _content(layout, page, files[page]) or b""
        targets = {target for pattern in _LINK_TARGETS for target in pattern.findall(content)}
        linked = {paths.join(paths.parent(page), unquote(target.strip())) for target in targets}
        yield page, linked | {f"{folder}/index.md" for folder in linked}


def _content(layout: Layout, path: str, entry: Entry) -> bytes | None:
    try:
        return read_bytes(layout.tree, path, entry)
    except Unreadable:
        return None
