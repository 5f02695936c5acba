"""Writing changes to disk: all of them, or none."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from mkdocs_epireport.editing import journal
from mkdocs_epireport.editing.plan import FileChange, changed_meanwhile
from mkdocs_epireport.git.trees import relative_path
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.runtime.cache import digest, prepare


def apply_changes(settings: Settings, changes: Sequence[FileChange]) -> None:
    if not changes:
        return
    root, lock_file = settings.root.resolve(), _lock_file(settings)
    contents: dict[Path, bytes | None] = {}
    moved_from = {}
    for change in changes:
        file = (root / (change.moved_to or change.path)).resolve()
        contents[file] = change.after
        if change.moved_to:
            moved_from[file] = root / change.path
            contents[root / change.path] = None
    try:
        with journal.locked(lock_file), _settled_if_killed(root, lock_file):
            journal.settle(root)
            _require_as_read(root, changes)
            journal.replace_all(root, contents, moved_from, partial(_require_as_read, root, changes))
    except OSError as error:
        name = relative_path(error.filename2 or error.filename or root, root)
        raise CannotRun(f"{name} cannot be written ({error.strerror}), so no file was changed") from error


def undo_interrupted_edit(settings: Settings) -> bool:
    """Before an editing command reads anything. Whether there was one, as after a power cut."""
    if not journal.is_unsettled(settings.root):
        return False
    with journal.locked(_lock_file(settings)):
        journal.settle(settings.root.resolve())
    return True


def _require_as_read(root: Path, changes: Sequence[FileChange]) -> None:
    for path, before, _, moved_to in changes:
        if (new := path if before is None else moved_to) and os.path.lexists(root / new):
            raise CannotRun(f"{new} is there already, so no file was changed: move it away")
        if journal.read(root / path) != before:
            raise changed_meanwhile(path)
        if before is not None and not os.access(root / path, os.W_OK):
            raise CannotRun(f"{path} is read-only, so no file was changed: make it writable")


def _lock_file(settings: Settings) -> str:
    folder = prepare(settings.cache_dir, "locks") or Path(tempfile.gettempdir())
    return str(folder / f"epireport-edit-{digest(str(settings.root.resolve()))}.lock")


@contextlib.contextmanager
def _settled_if_killed(root: Path, lock_file: str) -> Iterator[None]:
    """In a session of its own, the second process outlives a signal to the command's whole group."""
    command = [sys.executable, "-P", journal.__file__, str(root), lock_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()
