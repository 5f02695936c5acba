"""Replacing several files as one step.

A journal names the files, and each gets a hidden copy of its old and its new content beside it. Only then are they
replaced. Until the journal is marked as done, `recover` puts every old file back, which needs no room on the disk.

Run as a script, this waits for the process that started it to end, and then undoes what that left. So it
imports nothing of the package.
"""

import contextlib
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

_OPEN, _DONE = ".epireport-edit.json", ".epireport-edit-done.json"


def replace_all(
    root: Path, contents: Mapping[Path, bytes | None], moved_from: Mapping[Path, Path], last_check: Callable[[], None]
) -> None:
    """Give each file its content, or remove it where that is None. The caller holds the lock.

    A file keeps its mode and its owner. One in `moved_from` gets those of the file that it was.
    """
    entries = {_name(file, root): [_digest(read(file)), _digest(new)] for file, new in contents.items()}
    try:
        _write(root / _OPEN, json.dumps(entries).encode())
        for file, new in contents.items():
            _prepare(file, new, moved_from.get(file, file))
        last_check()
        for file, new in contents.items():
            if new is None:
                file.unlink()
            else:
                _beside(file, "new").replace(file)
        (root / _OPEN).replace(root / _DONE)
    finally:
        recover(root)


def needs_recovery(root: Path) -> bool:
    """Tell whether an edit has left its journal behind."""
    return (root / _OPEN).exists() or (root / _DONE).exists()


def recover(root: Path) -> None:
    """Undo an edit that did not finish, and remove the copies. The caller holds the lock."""
    for journal in (root / _OPEN, root / _DONE):
        if not journal.exists():
            continue
        with contextlib.suppress(ValueError):  # cut short, so no file was touched yet
            for name, (before, after) in json.loads(journal.read_bytes()).items():
                file = root / name
                if journal.name == _OPEN and before != after:
                    _restore(file, before, after)
                for copy in (_beside(file, "old"), _beside(file, "new")):
                    if copy.exists():
                        copy.unlink()
        journal.unlink()


def _restore(file: Path, before: str | None, after: str | None) -> None:
    """Put back a file that the edit has replaced, given its two digests. One that was edited since is left alone."""
    old = _beside(file, "old")
    if not old.exists() or _digest(read(file)) != after:
        return
    if before:
        old.replace(file)
    else:
        file.unlink()


def locked(lock_file: str) -> contextlib.AbstractContextManager[object]:
    from filelock import FileLock  # slow to load

    return FileLock(lock_file)


def read(file: Path) -> bytes | None:
    """Return a file's bytes, or None if there is no such file."""
    return file.read_bytes() if file.exists() else None


def _name(file: Path, root: Path) -> str:
    """Name a file for the journal: by its relative path, which holds in a copy of the site, or else in full."""
    return os.path.relpath(file, root) if file.drive == root.drive else str(file)


def _prepare(file: Path, new: bytes | None, original: Path) -> None:
    """Write the hidden copies of a file's old and new content, with the permissions of `original`."""
    try:
        for ending, content in ("old", read(file) or b""), ("new", new or b""):
            _write(_beside(file, ending), content, original if original.exists() else None)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from error


def _copy_permissions(file: Path, copy: Path) -> None:
    shutil.copymode(file, copy)
    if sys.platform != "win32":
        with contextlib.suppress(PermissionError):  # only root can give a file away
            os.chown(copy, file.stat().st_uid, file.stat().st_gid)


def _write(file: Path, content: bytes, original: Path | None = None) -> None:
    """Create a file with the permissions of `original`, and wait until its content is on the disk."""
    with file.open("xb") as stream:
        if original:  # first, so that private text is never in a file that others can open
            _copy_permissions(original, file)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _beside(file: Path, ending: str) -> Path:
    """Return the path of a file's hidden copy. It is named by a digest, since a name's length is limited."""
    return file.with_name(f".epireport-{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:16]}.{ending}")


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


if __name__ == "__main__":
    sys.stdin.read()
    with locked(sys.argv[2]):
        recover(Path(sys.argv[1]))
