"""A saved document: its text, what a reader sees of it, and the places that a fragment can name."""

import codecs
import contextlib
import difflib
import re
from collections.abc import Iterator
from functools import cached_property
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote

from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.model.wording import shorten

_COMPARED_IDS = 3000
_CHARSET = re.compile(rb"""<(?:meta|\?xml)\s[^>]{0,200}?(?:charset|encoding)\s?=\s?["']?([\w-]+)""", re.IGNORECASE)

_BLOCK = re.compile(
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|dialog|dir|div|dl|dt|fieldset|"
    "figcaption|figure|footer|form|h[1-6]|head|header|hgroup|hr|legend|li|listing|main|menu|mtd|nav|ol|optgroup|option|"
    "p|pre|search|section|select|summary|table|tbody|td|text|textarea|tfoot|th|thead|title|tr|ul|xmp"
)
_NO_TEXT = frozenset(["script", "style", "template"])
_FORMULA_SOURCE = frozenset(["annotation", "annotation-xml"])
_HTML_START = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\u2060-\u2064]")
_HUGE_REFERENCE = re.compile(r"&#\d{8,}+;?")
_LINE_FEED_REFERENCE = re.compile(r"&(?:#0*+10(?!\d);?|#[xX]0*+[aA](?![\da-fA-F]);?|NewLine;)")


class Capture:
    """A saved document, in which quotations are looked for."""

    def __init__(self, data: bytes, file_name: str) -> None:
        data = _as_utf8(data)
        self.text = SourceText(data)
        self.is_pdf = data.startswith(b"%PDF-")
        self.is_html = _is_html(file_name, data[:1024].decode(errors="replace"))

    def readings(self) -> Iterator[SourceText]:
        """Yield the texts that a quotation may be of, beginning with what a reader sees."""
        if self.is_html:
            yield self.visible
            yield self._with_unseen
        yield self.text

    @cached_property
    def visible(self) -> SourceText:
        """The text that a reader sees: of an HTML page, that without its markup."""
        return _as_source(self._page.visible_text) if self.is_html else self.text

    def missing_id(self, fragment: str, source_id: str, *, shows_source: bool) -> Fault | None:
        """Report a fragment that names no element. The hint names other IDs only with `shows_source`."""
        ids = self._page.ids
        if fragment in ids or unquote(fragment) in ids:
            return None
        compared = sorted(ids)[:_COMPARED_IDS] if shows_source else []
        closest = difflib.get_close_matches(fragment[:200], compared, cutoff=0.4)
        hint = f"closest: {', '.join(map(shorten, closest))}" if closest else "give the id of an element of the page"
        return Fault(f"no id {shorten(fragment)} in the capture {source_id}", "missing-symbol", hint, "missing-symbol")

    @cached_property
    def _page(self) -> "Page":
        return read_page("\n".join(self.text.lines))

    @cached_property
    def _with_unseen(self) -> SourceText:
        return _as_source(self._page.text)


def _is_html(name: str, text: str) -> bool:
    return name.lower().endswith((".html", ".htm", ".xhtml")) or _HTML_START.search(text, 0, 1024) is not None


def _as_source(text: str) -> SourceText:
    return SourceText(text.encode(errors="replace"))


def _as_utf8(data: bytes) -> bytes:
    """Convert a document to UTF-8 from the encoding that its byte order mark or its own header names."""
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


class Page(NamedTuple):
    """The text and the IDs of an HTML page.

    Both texts have as many lines as the page, with each word as near to its own line as it can be.
    """

    visible_text: str
    text: str  # also with soft hyphens and the TeX beside a formula, which copying from a browser can bring along
    ids: set[str]  # what a URL's fragment can name


def read_page(page: str) -> Page:
    # Python's parser raises on a marked section that it does not know, and on a number of thousands of digits.
    page = _HUGE_REFERENCE.sub("\ufffd", page.replace("<![", "<! ["))
    parser = _PageParser()
    # It is not closed: that takes quadratic time on a page that is cut off inside a tag, which a browser drops too.
    parser.feed(_LINE_FEED_REFERENCE.sub(" ", page) + "\n")
    parser.end_line(page.count("\n") + 1)
    return Page(_INVISIBLE.sub("", "".join(parser.visible)), "".join(parser.text), parser.ids)


class _PageParser(HTMLParser):
    """Collects the text and the IDs of an HTML page, keeping its line numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.visible: list[str] = []
        self.text: list[str] = []
        self.ids: set[str] = set()
        self._ended_lines = 0
        self._open = dict.fromkeys(_NO_TEXT | _FORMULA_SOURCE, 0)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self._is_in(_NO_TEXT):
            self.ids.update(value for name, value in attrs if value and (name == "id" or (tag, name) == ("a", "name")))
        if tag in self._open:
            self._open[tag] += 1
        self._set_apart(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._open.get(tag):
            self._open[tag] -= 1
        self._set_apart(tag)

    def handle_data(self, data: str) -> None:
        if self._is_in(_NO_TEXT):
            return
        *whole_lines, rest = data.split("\n")
        for number, line in enumerate(whole_lines, self.getpos()[0]):
            self._add(line)
            if not self._is_in(_FORMULA_SOURCE):
                self.end_line(number)
        self._add(rest)

    def end_line(self, number: int) -> None:
        """Add the line breaks that both texts lack up to this line, since those inside a tag are not in the text."""
        breaks, self._ended_lines = "\n" * (number - self._ended_lines), number
        self.visible.append(breaks)
        self.text.append(breaks)

    def _set_apart(self, tag: str) -> None:
        """Put a space at the edge of a block element, so that the words on its two sides do not join."""
        if _BLOCK.fullmatch(tag):
            self._add(" ")

    def _add(self, text: str) -> None:
        self.text.append(text)
        if not self._is_in(_FORMULA_SOURCE):
            self.visible.append(text)

    def _is_in(self, tags: frozenset[str]) -> bool:
        return any(self._open[tag] for tag in tags)
