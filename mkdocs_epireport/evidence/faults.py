"""Why a piece of evidence is not verified."""

from typing import NamedTuple

from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.errors import ErrorWithRemedy
from mkdocs_epireport.model.results import Verdict
from mkdocs_epireport.model.searches import Matches
from mkdocs_epireport.model.spans import Span

# The remedy in a published message, where the whole cause would name a path of this machine.
ASK_CHECK = "run 'epireport check' for git's own message"


class Unavailable(ErrorWithRemedy):
    """A commit, some of its files, or a capture cannot be read or fetched."""


class BeingFetched(Unavailable):
    """A commit or a file is unavailable only until a fetch ends, for which the caller does not wait."""


class WrongCapture(Unavailable):
    """A capture's file is there, but does not have the declared digest."""


class Fault(NamedTuple):
    """The reason why a piece of evidence is not verified.

    With a `code` it is a finding of its own. Without one, its cause is reported elsewhere.
    """

    message: str
    code: str | None = None
    hint: str = ""
    status: Verdict = "unverified"
    url: str | None = None
    is_shared: bool = False  # reported once, however many pieces of evidence have it
    matches: Matches | None = None  # what a search found instead
    corrected: Citation | None = None  # what should be cited, where there is one right answer
    at: Span | None = None  # the part of the evidence that is at fault, if not all of it

    @property
    def reason(self) -> str:
        """The text that is shown beside the evidence: the message, with the hint of a finding of its own."""
        return f"{self.message}; {self.hint}" if self.code and not self.is_shared else self.message
