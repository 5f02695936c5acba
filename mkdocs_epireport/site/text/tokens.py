"""Converted HTML with each of its tokens replaced by what the mark means on a page."""

import re
from collections.abc import Callable
from html import escape

from mkdocs_epireport.model.documents import Mark, Reference
from mkdocs_epireport.site.text.conversion import Conversion
from mkdocs_epireport.site.text.links import Links

_TOKEN = re.compile(r"(0q[0-9a-f]{16})(\d+)([xb])")
_LITERAL = ("a", "code", "pre", "script", "style", "textarea")  # in these, a word is only text
# Any other tag matters only if it has attributes, which may hold a token.
_PIECE = re.compile(
    rf"""<(/?)((?:{"|".join(_LITERAL)})(?=>)|[a-zA-Z][\w-]*+(?!>))(?:"[^"]*"|[^>"])*+>|{_TOKEN.pattern}"""
)
_OWN_TARGET = re.compile(r' (?:href|src)="(0q[0-9a-f]{16})(\d+)x"')
_UNCONVERTED_LINK = re.compile(r"\]\((0q[0-9a-f]{16}\d+x)\)")
_ALT = re.compile(r' alt="([^"]*)"')


class Expansion:
    """Of one piece of HTML. `show` gives the HTML of a mark, from the mark and its text as written."""

    def __init__(self, conversion: Conversion, links: Links, show: Callable[[Mark, str], str]) -> None:
        self._prefix = conversion.prefix
        self._marks = conversion.marks
        self._links = links
        self._show = show
        self._literal: list[str] = []  # the open elements of `_LITERAL`
        self._closers: list[str] = []  # of the open links

    def of(self, html: str) -> str:
        # A link that the converter did not take for one shows as it was written.
        return _PIECE.sub(self._replace, _UNCONVERTED_LINK.sub(r"\1", html) if "](" in html else html)

    def _replace(self, piece: re.Match[str]) -> str:
        is_closing, name, prefix, index, kind = piece.groups()
        if name:
            return self._closing(name, piece[0]) if is_closing else self._opening(name, piece[0])
        if prefix != self._prefix:
            return piece[0]
        mark, written = self._marks[int(index)]
        if kind == "x" and self._literal:
            return written if self._literal[-1] in ("script", "style") else escape(written)
        return self._show(mark, written)

    def _closing(self, name: str, tag: str) -> str:
        if self._literal[-1:] == [name]:
            self._literal.pop()
        return self._closers.pop() if name == "a" and self._closers else tag

    def _opening(self, name: str, tag: str) -> str:
        if name in _LITERAL:
            self._literal.append(name)
        target = _OWN_TARGET.search(tag)
        item = self._marks[int(target[2])][0].item if target and target[1] == self._prefix else None
        if isinstance(item, Reference) and name == "a":
            attributes = self._as_written(_OWN_TARGET.sub("", tag)[2:-1]) if self._links.allows_html else ""
            opening, closing = self._links.around(item, attributes)
            self._closers.append(closing)
            return opening
        tag = self._as_written(tag)
        if isinstance(item, Reference) and name == "img":
            alt = _ALT.search(tag)
            return self._links.image(item, alt[1].replace("<", "&lt;") if alt else "", tag)
        if name == "a":
            self._closers.append("</a>")
        return tag

    def _as_written(self, html: str) -> str:
        return _TOKEN.sub(
            lambda token: escape(self._marks[int(token[2])][1]) if token[1] == self._prefix else token[0], html
        )
