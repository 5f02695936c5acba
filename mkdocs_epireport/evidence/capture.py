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
        """Each is made only when a quotation is not in those before it."""
        yield self.text
        if self.is_html:
            yield self.visible
            yield self._without_tags

    @cached_property
    def visible(self) -> SourceText:
        return self._as_lines(html_text.visible_text(self._page)) if self.is_html else self.text

    def missing_id(self, fragment: str, source_id: str) -> Fault | None:
        if fragment in self._ids or unquote(fragment) in self._ids:
            return None
        closest = difflib.get_close_matches(fragment[:200], islice(sorted(self._ids), _COMPARED_IDS), cutoff=0.4)
        hint = f"closest: {', '.join(map(shorten, closest))}" if closest else "give the id of an element of the page"
        return Fault(f"no id {shorten(fragment)} in the capture {source_id}", "missing-symbol", hint, "missing-symbol")

    @property
    def _page(self) -> str:
        return "\n".join(self.text.lines)

    @cached_property
    def _without_tags(self) -> SourceText:
        return self._as_lines(html_text.without_tags(self._page))

    @cached_property
    def _ids(self) -> set[str]:
        return html_text.element_ids(self._page)

    def _as_lines(self, text: str) -> SourceText:
        return SourceText(f"{text}\n".encode(errors="replace"))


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
