"""A file's bytes as text with positions, or the reason why they cannot be read."""

import re
from bisect import bisect_right

from mkdocs_epireport.findings import Finding, Position
from mkdocs_epireport.reading.tree import Entry, Tree

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 64


class Unreadable(Exception):
    def __init__(self, at: Position, message: str, hint: str, code: str = "unreadable-file") -> None:
        self.finding = Finding(code, at, message, hint)


def read_bytes(tree: Tree, path: str, entry: Entry) -> bytes:
    at = Position(path)
    if entry.symlink:
        raise Unreadable(at, "a symlink is not followed", "put the file itself here")
    if entry.size > MAX_FILE_BYTES:
        raise Unreadable(at, "larger than the limit of 8 MB", "split it into several files")
    try:
        return tree.read(path)
    except OSError as error:
        raise Unreadable(at, f"cannot be opened: {error.strerror}", "check its permissions") from error


def salvage(data: bytes) -> str:
    """The ASCII words of a file in any encoding: enough to see what it was meant to declare."""
    return data.replace(b"\0", b"").decode("ascii", "ignore").replace("\r\n", "\n").replace("\r", "\n")


class Text:
    """Every line ends in `\\n` here, while positions count lines as git does."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        if b"\0" in data:
            raise Unreadable(Position(path), "not UTF-8: it looks like UTF-16", "save it as UTF-8")
        try:
            text = data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            at = Position(path, error.object.count(b"\n", 0, error.start) + 1)
            message = f"not UTF-8: it has the byte 0x{error.object[error.start]:02x}"
            raise Unreadable(at, message, "save it as UTF-8") from error
        self._line_starts = [0, *map(re.Match.end, re.finditer("\n", text))]
        self.content = text.replace("\r", "\n")

    def position(self, offset: int, further: int = 0) -> Position:
        offset += further
        line = bisect_right(self._line_starts, offset)
        return Position(self.path, line, offset - self._line_starts[line - 1] + 1)
