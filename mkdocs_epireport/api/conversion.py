"""From JSON to the values of the API, none of which can be changed."""

import functools
import typing
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


class _ReadOnlyDict(dict[str, Any]):
    """Unlike a mapping proxy, it suits `json`, `pickle` and `dataclasses.asdict`."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("the records are read-only: make a copy with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return _ReadOnlyDict, (dict(self),)


def convert(data: Mapping[str, Any], value_type: type[T]) -> T:
    """Keys for which the type has no attribute are left out."""
    attributes = _attributes(value_type)  # type: ignore[arg-type]
    return value_type(**{name: _frozen(data[name.removesuffix("_")], held) for name, held in attributes.items()})


@functools.cache
def _attributes(value_type: Any) -> dict[str, Any]:
    """For each one, the class of the API that it holds, if any."""
    hints = typing.get_type_hints(value_type)
    return {name: next(filter(is_dataclass, typing.get_args(hint)), None) for name, hint in hints.items()}


def _frozen(data: Any, held: Any) -> Any:
    if not isinstance(data, dict | list | tuple):
        return data
    each = functools.partial(convert, value_type=held) if held else functools.partial(_frozen, held=None)
    if isinstance(data, dict):
        return _ReadOnlyDict({key: each(value) for key, value in data.items()})
    return tuple(map(each, data))
