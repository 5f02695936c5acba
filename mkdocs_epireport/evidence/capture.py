"""A saved document: its text, what a reader sees of it, and the places that a fragment can name."""

import codecs
import contextlib
import difflib
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from mkdocs_epireport.evidence import html_text
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.model.wording import shorten

_COMPARED_IDS = 3000
_CHARSET = re.compile(rb"""<(?:meta|\?xml)\s[^>]{0,200}?(?:charset|encoding)\s?=\s?["']?([\w-]+)""", re.IGNORECASE)


class Capture:
    def __init__(self, data: bytes, file_name: str) -> None:
        data = _as_utf8(data)
        self.text = SourceText(data)
        self.is_pdf = data.startswith(b"%PDF-")
        self.is_html = html_text.is_html(file_name, data[:1024].decode(errors="replace"))

    def readings(self) -> Iterator[SourceText]:
        """Yield the texts that a quotation may be of, beginning with what a reader sees."""
        if self.is_html:
            yield self.visible
            yield self._with_unseen
        yield self.text

    @cached_property
    def visible(self) -> SourceText:
        return _as_source(self._page.visible_text) if self.is_html else self.text

    def missing_id(self, fragment: str, source_id: str, *, shows_source: bool) -> Fault | None:
        """Report a fragment that names no element. The hint names other IDs only with `shows_source`."""
        ids = self._page.ids
        if fragment in ids or unquote(fragment) in ids:
            return None
        compared = islice(sorted(ids), _COMPARED_IDS) if shows_source else ()
        closest = difflib.get_close_matches(fragment[:200], compared, cutoff=0.4)
        hint = f"closest: {', '.join(map(shorten, closest))}" if closest else "give the id of an element of the page"
        return Fault(f"no id {shorten(fragment)} in the capture {source_id}", "missing-symbol", hint, "missing-symbol")

    @cached_property
    def _page(self) -> html_text.Page:
        return html_text.read_page("\n".join(self.text.lines))

    @cached_property
    def _with_unseen(self) -> SourceText:
        return _as_source(self._page.text)


def _as_source(text: str) -> SourceText:
    return SourceText(text.encode(errors="replace"))


def _as_utf8(data: bytes) -> bytes:
    """What is not UTF-8 is read as its byte order mark or its own header says, as a browser would."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace").encode()
    declared = _CHARSET.search(data, 0, 4096)
    if declared and not _is_utf8(data):
        with contextlib.suppress(LookupError, UnicodeError):
            name = codecs.lookup(declared[1].decode()).name
            return data.decode("cp1252" if name in ("ascii", "iso8859-1") else name, errors="replace").encode()
    return data


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
