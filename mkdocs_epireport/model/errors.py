"""The errors that stop a command, or the reading of one file."""

from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span


class CannotRun(Exception):
    """A command cannot do its work, because of its arguments, the configuration or the machine.

    The message gives the remedy.
    """


class Unreadable(Exception):
    """A file cannot be read, for the reason that `finding` gives."""

    def __init__(self, at: Span, message: str, hint: str, code: str = "unreadable-file") -> None:
        self.finding = Finding(code, at, message, hint)
