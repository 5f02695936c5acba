"""The ways in which a source cannot be had."""

# The remedy in a published message, where the whole cause would name a path of this machine.
ASK_CHECK = "run 'epireport check' for git's own message"


class Unavailable(Exception):
    """A commit, or some of its files, cannot be had."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}: {self.remedy}"


class BeingFetched(Unavailable):
    """It needs a fetch, for which the caller does not wait."""


class WrongCapture(Unavailable):
    """The file is there, but it is another document."""
