"""Why a piece of evidence is not verified."""

from typing import NamedTuple

from mkdocs_epireport.model.results import Verdict
from mkdocs_epireport.model.searches import Matches


class Fault(NamedTuple):
    """With a `code` it is a finding of its own. Without one, its cause is reported elsewhere."""

    message: str
    code: str | None = None
    hint: str = ""
    status: Verdict = "unverified"
    url: str | None = None
    is_shared: bool = False  # reported once, however many pieces of evidence have it
    matches: Matches | None = None  # what a search found instead

    @property
    def reason(self) -> str:
        return f"{self.message}; {self.hint}" if self.code and not self.is_shared else self.message
