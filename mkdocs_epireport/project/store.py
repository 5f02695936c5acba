"""Results on disk, a file for each. One that is damaged, or from other code or options, is a miss."""

import contextlib
import functools
import hashlib
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from mkdocs_epireport.git.repository import is_committed
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.project.inputs import Inputs
from mkdocs_epireport.project.pin_states import PinState
from mkdocs_epireport.runtime import cache

T = TypeVar("T")

MAX_BYTES = 512 * 1024**2

_FOLDER = "results"
_SUFFIX = ".msgpack"
_SEAL_BYTES = hashlib.sha256().digest_size
# As their `.dist-info` folders begin.
_LIBRARIES = (
    *("ast_grep_py-", "markdown-", "pathspec-", "pymdown_extensions-", "pyromark-", "pyyaml-"),
    *("regex-", "webencodings-"),
    *("jinja2-", "mkdocs", "properdocs"),  # with themes and plugins
)


@dataclass(frozen=True)
class Stored(Generic[T]):
    """A result, and all that it rests on besides the code and the options."""

    inputs: Inputs
    pins: list[PinState]
    value: T


class Store:
    """A `slot` names a result, and a `key` covers whatever else went into it. A slot holds the last result alone."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.cache_dir / _FOLDER

    @functools.cached_property
    def is_in_use(self) -> bool:
        """Whoever can commit to the repository could forge a result."""
        return self._settings.use_store and not is_committed(self._folder)

    def load(self, slot: str, key: str, value_type: type[T]) -> Stored[T] | None:
        if not self.is_in_use:
            return None
        file = self._file(slot)
        with contextlib.suppress(OSError, msgspec.DecodeError):
            content = memoryview(file.read_bytes())
            if content[:_SEAL_BYTES] == self._seal(slot, key, content[_SEAL_BYTES:]):
                cache.mark_used(file)
                stored: Stored[T] = _decoder(value_type).decode(content[_SEAL_BYTES:])  # type: ignore[arg-type]
                return stored
        return None

    def save(self, slot: str, key: str, stored: Stored[Any]) -> None:
        if not self.is_in_use or cache.prepare(self._settings.cache_dir, _FOLDER) is None:
            return
        file, unfinished = self._file(slot), self._file(f"{slot} {os.getpid()}")
        # The second: a file's name that is not UTF-8.
        with contextlib.suppress(OSError, UnicodeEncodeError):
            content = msgspec.msgpack.encode(stored, enc_hook=_as_text)
            if file.is_dir():
                cache.remove(file)
            unfinished.write_bytes(self._seal(slot, key, content) + content)
            unfinished.replace(file)

    def prune(self) -> None:
        if self.is_in_use:
            cache.prune(self._folder, MAX_BYTES, suffix=_SUFFIX)

    def _file(self, slot: str) -> Path:
        # A build and a check make different results of one analysis, and neither should evict the other's.
        return self._folder / f"{cache.digest(slot, str(self._settings.is_publishing))}{_SUFFIX}"

    def _seal(self, slot: str, key: str, content: bytes | memoryview) -> bytes:
        seal = hashlib.sha256(cache.digest(self._code_and_options, slot, key).encode())
        seal.update(content)
        return seal.digest()

    @functools.cached_property
    def _code_and_options(self) -> str:
        return cache.digest(_code_digest(), options_key(self._settings))


def options_key(settings: Settings) -> str:
    """Leaves out where the site lies, and what bears only on whether a pin can be had."""
    return repr(replace(settings, root=Path(), cache_dir=Path(), offline=False, use_store=True))


@functools.cache
def _code_digest() -> str:
    """Of the code itself rather than its version, which an install from git does not change."""
    installed = []
    for folder in sys.path:
        with contextlib.suppress(OSError):
            names = map(str.lower, os.listdir(folder))  # noqa: PTH208
            installed += [name for name in names if name.startswith(_LIBRARIES) and name.endswith(".dist-info")]
    return cache.digest(sys.version, *sorted(set(installed)), cache.digest_of_folder(Path(__file__).parents[1]))


@functools.cache
def _decoder(value_type: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(Stored[value_type])


def _as_text(value: object) -> str:
    if isinstance(value, str):  # of a subclass, such as Markup
        return str.__str__(value)[:]
    raise NotImplementedError(f"{type(value).__name__} cannot be stored")
