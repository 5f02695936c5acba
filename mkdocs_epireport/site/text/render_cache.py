"""Converted text, kept by its content from one save to the next."""

from collections.abc import Callable


class RenderCache:
    """What an analysis has not used since its last change is dropped at the next."""

    def __init__(self) -> None:
        self._earlier: dict[tuple[str, ...], str] = {}
        self._used: dict[tuple[str, ...], str] = {}

    def recall(self, compute: Callable[..., str], *arguments: str) -> str:
        key = compute.__name__, *arguments
        if key not in self._used:
            self._used[key] = self._earlier[key] if key in self._earlier else compute(*arguments)
        return self._used[key]

    def turn_over(self) -> None:
        if self._used:
            self._earlier, self._used = self._used, {}
