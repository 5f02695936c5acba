"""The Sphinx inventory, by which other sites link to analyses and records."""

import zlib
from collections.abc import Iterable, Iterator

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.settings import Settings
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.site.contents import Contents

_HEADER = b"""\
# Sphinx inventory version 2
# Project: epireport
# Version: \n\
# The remainder of this file is compressed using zlib.
"""
# No search of a consumer shows a negative priority. This one also tells our lines from another plugin's.
_ROLE = " std:label -2 "


def inventory(analyses: Iterable[Contents], settings: Settings) -> bytes:
    """Make the content of `objects.inv`."""
    lines = (line for contents in analyses for line in _lines(contents, settings))
    return _HEADER + zlib.compress("".join(lines).encode(errors="replace"))


def joined(theirs: bytes, ours: bytes) -> bytes:
    """Add our entries to an inventory that mkdocstrings or the user put in the same place.

    A file that is no inventory is returned as it is.
    """
    *header, body = theirs.split(b"\n", 4)
    try:
        kept = [line + b"\n" for line in zlib.decompress(body).splitlines() if _ROLE.encode() not in line]
    except zlib.error:
        return theirs
    return b"\n".join([*header, zlib.compress(b"".join(kept) + zlib.decompress(ours.removeprefix(_HEADER)))])


def _lines(contents: Contents, settings: Settings) -> Iterator[str]:
    for plan in contents.plans.values():
        if plan.kind != "report":
            name = paths.join(contents.name, "" if plan.kind == "analysis" else plan.subject)
            url = paths.page_url(plan.path, settings.use_directory_urls)
            if name != paths.ROOT:
                yield f"{squeeze(name)}{_ROLE}{url} {squeeze(plan.title) or '-'}\n"
