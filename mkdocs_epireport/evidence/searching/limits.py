"""Why a search has no count, and the time that it may take."""

import time
from typing import Literal


class SearchFailed(Exception):
    def __init__(
        self, code: Literal["bad-search", "missing-path", "uncheckable-evidence"], message: str, hint: str
    ) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}: {self.hint}"


class SearchTimedOut(SearchFailed):
    """A search ran out of time, so another run may give another result."""


def past_limit(what: str) -> SearchFailed:
    return SearchFailed("bad-search", what, "narrow it with 'in' or 'except'")


def seconds_until(deadline: float) -> float:
    """Return the time that is left, as the `timeout` of a pattern. Raises TimeoutError if there is none."""
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
