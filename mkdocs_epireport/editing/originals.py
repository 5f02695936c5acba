"""The files as they are before an edit. One that cannot be read in full stops the command."""

from collections.abc import Iterable
from dataclasses import replace

from mkdocs_epireport.editing.plan import FileChange, as_listed, unreadable
from mkdocs_epireport.git.trees import UnsavedTree
from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.errors import Unreadable
from mkdocs_epireport.model.rewriting import whole_file, within
from mkdocs_epireport.model.spans import Span, Written
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.reading.reread_list import only_entries
from mkdocs_epireport.reading.text import Text
from mkdocs_epireport.reading.yaml_tree import Node, find_front_matter, parse_mapping


def preview(project: Project, changes: Iterable[FileChange]) -> Project:
    """Return the project as it would be after changes that move no file. A deleted file is left empty."""
    tree = UnsavedTree(project.layout.tree)
    for change in changes:
        tree.put(change.path, change.after or b"")
    return Project(replace(project.settings, use_store=False), tree, project.pins)


# The findings that mean that a part of a file was not read.
_HIDING_CODES = ("unreadable-file", "bad-front-matter", "unclosed-fence")


def require_readable(analysis: Analysis) -> None:
    """Refuse an analysis with text that could not be read, since an edit would pass over that text."""
    for finding in analysis.findings:
        if finding.code in _HIDING_CODES:
            raise unreadable(finding)


def original(layout: Layout, path: str) -> Written:
    """Return the whole text of a file as it is before any edit."""
    return whole_file(path, as_listed(layout, path).decode(errors="surrogateescape"))


def with_quotes(file: Written, at: Span) -> Span:
    """Widen the span of a YAML value to take in any quotes around it."""
    wider = at._replace(column=max(at.column - 1, 1), end_column=at.end_column + 1)
    text = within(file, wider).text
    return wider if text[:1] == text[-1:] and text[:1] in ("'", '"') else at


def yaml_keys(layout: Layout, path: str) -> dict[str, Node]:
    """Read the keys of a YAML file, or of a Markdown file's front matter."""
    try:
        text = Text(path, as_listed(layout, path))
        if paths.is_markdown(path):
            header = find_front_matter(text.content)
            return parse_mapping(header.yaml, text.locator(header.start), []) if header else {}
        content = only_entries(text.content) if paths.file_name(path) == paths.REREAD else text.content
        return parse_mapping(content, text.locator(), [])
    except Unreadable as error:
        raise unreadable(error.finding) from error
