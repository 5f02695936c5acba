"""The store, which keeps results on disk, a file for each."""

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
# The libraries whose version may change a result, as the names of their `.dist-info` folders begin.
_LIBRARIES = (
    *("ast_grep_py-", "markdown-", "pathspec-", "pymdown_extensions-", "pyromark-", "pyyaml-"),
    *("regex-", "webencodings-"),
    *("jinja2-", "mkdocs", "properdocs"),  # with themes and plugins
)


@dataclass(frozen=True)
class Stored(Generic[T]):
    """A result, with all that it depends on besides the code and the options."""

    inputs: Inputs
    pins: list[PinState]
    value: T


class Store:
    """Saves results in the cache folder, and loads them.

    A `slot` names a result, and holds only the last one that was saved. A `key` covers whatever else went into it.
    A file that is damaged, or was saved with another key, other code or other options, counts as absent.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.cache_dir / _FOLDER

    @functools.cached_property
    def is_in_use(self) -> bool:
        """Whether results are loaded and saved. A store that git tracks is not used, since a commit could forge one."""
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
        # A result cannot be encoded if it names a file whose name is not UTF-8.
        with contextlib.suppress(OSError, UnicodeEncodeError):
            content = msgspec.msgpack.encode(stored, enc_hook=_as_text)
            if file.is_dir():
                cache.remove(file)
            unfinished.write_bytes(self._seal(slot, key, content) + content)
            unfinished.replace(file)

    def prune(self) -> None:
        """Remove the least recently used results, if the store is over its size."""
        if self.is_in_use:
            cache.prune(self._folder, MAX_BYTES, suffix=_SUFFIX)

    def _file(self, slot: str) -> Path:
        # A build and a check make different results of one analysis, and neither should evict the other's.
        return self._folder / f"{cache.digest(slot, str(self._settings.is_publishing))}{_SUFFIX}"

    def _seal(self, slot: str, key: str, content: bytes | memoryview) -> bytes:
        """Hash a result with the key, the code and the options under which it is saved."""
        seal = hashlib.sha256(cache.digest(self._code_and_options, slot, key).encode())
        seal.update(content)
        return seal.digest()

    @functools.cached_property
    def _code_and_options(self) -> str:
        return cache.digest(_code_digest(), options_key(self._settings))


def options_key(settings: Settings) -> str:
    """Return the options as text, without the site's location and what only decides whether a pin can be had."""
    return repr(replace(settings, root=Path(), cache_dir=Path(), config_file="", offline=False, use_store=True))


@functools.cache
def _code_digest() -> str:
    """Hash the package's source files and its libraries' versions. An install from git keeps its own version."""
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
