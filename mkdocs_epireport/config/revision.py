"""The configuration as a commit, or git's index, has it."""

import contextlib
from pathlib import Path

from mkdocs_epireport.config.file import FILE_NAMES, find_file
from mkdocs_epireport.config.options import load_settings
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.trees.tree import Tree


def settings_in(given: Path | None, tree: Tree) -> Settings | None:
    """None if the tree has no configuration file. Raises CannotRun."""
    today = find_file(given) or Path(FILE_NAMES[0])
    for name in [given.name] if given else FILE_NAMES:
        with contextlib.suppress(FileNotFoundError):
            tree.read(name)
            return load_settings(today.with_name(name), tree)
    return None
