"""The files of `docs_dir` that MkDocs leaves out of the site."""

import functools
import posixpath
from collections.abc import Callable

from mkdocs_epireport.model import paths
from mkdocs_epireport.reading.layout import Layout

_ALWAYS_EXCLUDED = (".*", "/templates/")


def why_unpublished(layout: Layout, path: str) -> str | None:
    """What MkDocs does not publish, if `path` is such a file, whether or not it is there."""
    settings = layout.settings
    if (name := paths.under(settings.docs_dir, path)) is None or name == paths.ROOT:
        return None
    folder, stem = posixpath.split(posixpath.splitext(path)[0])
    if stem == "README" and paths.is_markdown(path) and paths.join(folder, "index.md") in layout.docs:
        return "a README beside an index.md"
    is_hidden, is_template = "/." in f"/{name}", name.startswith("templates/")
    if not (is_hidden or is_template or settings.excluded):
        return None
    if not _matcher(settings.excluded)(name):
        return None
    if is_hidden or is_template:
        return "hidden files" if is_hidden else f"{settings.docs_dir}/templates/"
    return "what exclude_docs or draft_docs names"


@functools.cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # slow to load

    return GitIgnoreSpec.from_lines([*_ALWAYS_EXCLUDED, *patterns]).match_file
