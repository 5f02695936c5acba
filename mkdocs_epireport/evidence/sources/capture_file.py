"""The saved file of a capture."""

import hashlib
from pathlib import Path

from mkdocs_epireport.evidence.sources.errors import Unavailable, WrongCapture
from mkdocs_epireport.evidence.sources.snapshot import MAX_SOURCE_BYTES, TOO_LARGE


def read_capture(file: Path, name: str, sha256: str) -> bytes:
    """Read the document with that digest. `name` is what messages call its path. Raises Unavailable."""
    try:
        if file.stat().st_size > MAX_SOURCE_BYTES:
            raise Unavailable(TOO_LARGE, "save only the part that is quoted")
        data = file.read_bytes()
    except OSError as error:
        raise Unavailable(f"has no file at {name}", "save it there, or correct mirrors") from error
    return as_captured(data, name, sha256)


def as_captured(data: bytes, name: str, sha256: str) -> bytes:
    """Return the bytes that have the declared digest, whatever git did to their line endings. Raises WrongCapture."""
    if (digest := hashlib.sha256(data).hexdigest()) == sha256:
        return data
    # With core.autocrlf, git converts the line endings of a text file as it is committed or checked out.
    for ending in (b"\n", b"\r\n"):
        converted = data.replace(b"\r\n", b"\n").replace(b"\n", ending)
        if hashlib.sha256(converted).hexdigest() == sha256:
            return converted
    remedy = f"its sha256 is {digest}: restore the file, and mark it '-text' in .gitattributes if git converted it"
    raise WrongCapture(f"the file at {name} is not the captured document", remedy)
