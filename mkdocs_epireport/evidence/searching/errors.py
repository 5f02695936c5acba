"""Why a search has no count."""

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


def past_limit(what: str) -> SearchFailed:
    return SearchFailed("bad-search", what, "narrow it with 'in' or 'except'")
