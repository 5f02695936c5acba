"""The errors that stop a command, or the reading of one file."""

from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span


class CannotRun(Exception):
    """A command cannot do its work, because of its arguments, the configuration or the machine.

    The message gives the remedy.
    """


class ErrorWithRemedy(Exception):
    """An error whose cause and remedy are kept apart, so that a finding can show each in its place."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}: {self.remedy}"


class Unreadable(Exception):
    """A file cannot be read, for the reason that `finding` gives."""

    def __init__(self, at: Span, message: str, hint: str, code: str = "unreadable-file") -> None:
        self.finding = Finding(code, at, message, hint)
