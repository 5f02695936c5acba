"""Converted text, kept by its content: one JSON file for each analysis."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from mkdocs_epireport import __version__, cache

MAX_BYTES = 512 * 1024**2

_PART = "pages"


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


class Memo:
    """Only what the latest run used is kept, so a file is no larger than its analysis."""

    def __init__(self, cache_dir: Path, name: str, fingerprint: str) -> None:
        self._cache_dir = cache_dir
        self._file = cache_dir / _PART / f"{digest(name)}.json"
        self._salt = digest(__version__, fingerprint)
        self._known: dict[str, str] | None = None
        self._used: dict[str, str] = {}

    def recall(self, compute: Callable[..., str], *arguments: str) -> str:
        if self._known is None:
            self._known = self._load()
        key = digest(compute.__name__, *arguments)
        if key not in self._used:
            self._used[key] = self._known[key] if key in self._known else compute(*arguments)
        return self._used[key]

    def turn_over(self) -> None:
        """Start on a new state of the analysis."""
        if self._used:
            self._known, self._used = self._used, {}

    def _load(self) -> dict[str, str]:
        try:
            seal, _, text = self._file.read_text(encoding="ascii").partition("\n")
        except (OSError, ValueError):
            return {}
        cache.mark_used(self._file)
        known: dict[str, str] = json.loads(text) if seal == digest(self._salt, text) else {}
        return known

    def save(self) -> None:
        if not self._used or self._used == self._known or cache.prepare(self._cache_dir, _PART) is None:
            return
        text = json.dumps(self._used)
        unfinished = self._file.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError):
            if self._file.is_dir():
                cache.remove(self._file)
            unfinished.write_text(f"{digest(self._salt, text)}\n{text}", encoding="ascii")
            unfinished.replace(self._file)


def prune_memos(cache_dir: Path) -> None:
    cache.prune(cache_dir / _PART, MAX_BYTES)
