"""The text and the element IDs of a saved HTML page."""

import re
from html.parser import HTMLParser
from typing import NamedTuple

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


class Page(NamedTuple):
    """A parsed page. Its texts have as many lines as the page, with each word as near to its own line as it can be."""

    visible_text: str
    text: str  # also with soft hyphens and the TeX beside a formula, which copying from a browser can bring along
    ids: set[str]  # what a URL's fragment can name


def is_html(name: str, text: str) -> bool:
    return name.lower().endswith((".html", ".htm", ".xhtml")) or _HTML_START.search(text, 0, 1024) is not None


def read_page(page: str) -> Page:
    # Python's parser raises on a marked section that it does not know, and on a number of thousands of digits.
    page = _HUGE_REFERENCE.sub("\ufffd", page.replace("<![", "<! ["))
    parser = _PageParser()
    # It is not closed: that takes quadratic time on a page that is cut off inside a tag, which a browser drops too.
    parser.feed(_LINE_FEED_REFERENCE.sub(" ", page) + "\n")
    parser.end_line(page.count("\n") + 1)
    return Page(_INVISIBLE.sub("", "".join(parser.visible)), "".join(parser.text), parser.ids)


class _PageParser(HTMLParser):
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
        """End the lines up to this one. A line break inside a tag is no space, so it is made up for here."""
        breaks, self._ended_lines = "\n" * (number - self._ended_lines), number
        self.visible.append(breaks)
        self.text.append(breaks)

    def _set_apart(self, tag: str) -> None:
        if _BLOCK.fullmatch(tag):
            self._add(" ")

    def _add(self, text: str) -> None:
        self.text.append(text)
        if not self._is_in(_FORMULA_SOURCE):
            self.visible.append(text)

    def _is_in(self, tags: frozenset[str]) -> bool:
        return any(self._open[tag] for tag in tags)
