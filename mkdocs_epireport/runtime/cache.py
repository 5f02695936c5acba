"""The cache folder: it ignores itself in git, may be read-only, and stays within a size."""

import contextlib
import hashlib
import os
import stat
import time
from pathlib import Path

_RECENT_SECONDS = 3600


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def digest_of_folder(folder: Path) -> str:
    """Hash the path and the content of each file in a folder, except Python's compiled files."""
    parts = []
    for above, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(names):
            with contextlib.suppress(OSError), open(f"{above}/{name}", "rb") as file:  # noqa: PTH123
                parts += [f"{above.removeprefix(str(folder))}/{name}", hashlib.sha256(file.read()).hexdigest()]
    return digest(*parts)


def prepare(cache_dir: Path, part: str) -> Path | None:
    """Create the folder for one part of the cache and return it, or None if it cannot be written."""
    folder = cache_dir / part
    try:
        if folder.is_file():
            folder.unlink()
        folder.mkdir(parents=True, exist_ok=True)
        # In each part, so that a cache_dir shared with other files does not hide them.
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def mark_used(path: Path) -> None:
    """Renew the time of an entry, so that `prune` removes it last."""
    with contextlib.suppress(OSError):
        os.utime(path)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        import shutil  # slow to load

        shutil.rmtree(path, ignore_errors=True)
        if path.exists():
            _make_writable(path)  # git's packs are read-only, and Windows removes no such file
            shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _make_writable(folder: Path) -> None:
    for path in (folder, *folder.rglob("*")):
        with contextlib.suppress(OSError):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)


def prune(folder: Path, limit: int, suffix: str = "") -> None:
    """Remove the least recently used entries until `limit` bytes are left. Those of the last hour always stay."""
    # Another run may be pruning too; what is left over goes next time.
    with contextlib.suppress(OSError):
        entries = [(path.stat().st_mtime, _size(path), path) for path in folder.glob(f"[!.]*{suffix}")]
        total = sum(size for _, size, _ in entries)
        for used, size, path in sorted(entries):
            if total <= limit or used > time.time() - _RECENT_SECONDS:
                break
            remove(path)
            total -= size


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path]))
