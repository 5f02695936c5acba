"""The error that stops a command, as opposed to a finding, which is a result."""


class CannotRun(Exception):
    """Usage, configuration or the machine prevents the work. The message gives the remedy."""
