"""The project as it would be after some changes, in memory."""

from collections.abc import Iterable
from dataclasses import replace

from mkdocs_epireport.editing.plan import FileChange
from mkdocs_epireport.project.project import Project
from mkdocs_epireport.trees.tree import UnsavedTree


def preview(project: Project, changes: Iterable[FileChange]) -> Project:
    """Apply changes that move no file. A file that is deleted is left empty."""
    tree = UnsavedTree(project.layout.tree)
    for change in changes:
        tree.put(change.path, change.after or b"")
    return Project(replace(project.settings, use_store=False), tree, project.pins)
