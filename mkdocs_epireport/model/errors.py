"""The errors that stop a command, or the reading of one file."""

from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span


class CannotRun(Exception):
    """Usage, configuration or the machine prevents the work. The message gives the remedy."""


class Unreadable(Exception):
    def __init__(self, at: Span, message: str, hint: str, code: str = "unreadable-file") -> None:
        self.finding = Finding(code, at, message, hint)
