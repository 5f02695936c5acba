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
    """Write the changes to disk. If one cannot be written, or its file has changed meanwhile, none is."""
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
        with journal.locked(lock_file), _recovering_if_killed(root, lock_file):
            journal.recover(root)
            _require_as_read(root, changes)
            journal.replace_all(root, contents, moved_from, partial(_require_as_read, root, changes))
    except OSError as error:
        name = relative_path(error.filename2 or error.filename or root, root)
        raise CannotRun(f"{name} cannot be written ({error.strerror}), so no file was changed") from error


def undo_interrupted_edit(settings: Settings) -> bool:
    """Undo an edit that was cut short, as by a power cut, and tell whether there was one.

    An editing command calls this before it reads anything.
    """
    if not journal.needs_recovery(settings.root):
        return False
    with journal.locked(_lock_file(settings)):
        journal.recover(settings.root.resolve())
    return True


def _require_as_read(root: Path, changes: Sequence[FileChange]) -> None:
    """Refuse changes to files that are not as they were read, or that cannot be written."""
    for path, before, _, moved_to in changes:
        new = path if before is None else moved_to
        if new and os.path.lexists(root / new):
            raise CannotRun(f"{new} is there already, so no file was changed: move it away")
        if journal.read(root / path) != before:
            raise changed_meanwhile(path)
        if before is not None and not os.access(root / path, os.W_OK):
            raise CannotRun(f"{path} is read-only, so no file was changed: make it writable")


def _lock_file(settings: Settings) -> str:
    folder = prepare(settings.cache_dir, "locks") or Path(tempfile.gettempdir())
    return str(folder / f"epireport-edit-{digest(str(settings.root.resolve()))}.lock")


@contextlib.contextmanager
def _recovering_if_killed(root: Path, lock_file: str) -> Iterator[None]:
    """Run a second process that undoes a half-made edit if this one is killed.

    It has a session of its own, so it outlives a signal to the command's whole group.
    """
    command = [sys.executable, "-P", journal.__file__, str(root), lock_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()
