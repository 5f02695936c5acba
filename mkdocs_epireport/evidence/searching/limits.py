"""The errors of a search that gives no count, and its limit of time."""

import time
from typing import Literal


class SearchFailed(Exception):
    """A search cannot be run, or its count would mislead. It has the code, message and hint of a finding."""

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
    """Make the failure for a search that covers too much."""
    return SearchFailed("bad-search", what, "narrow it with 'in' or 'except'")


def seconds_until(deadline: float) -> float:
    """Return the time that is left, as the `timeout` of a pattern. Raises TimeoutError if there is none."""
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
