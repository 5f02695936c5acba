"""A saved document: its text, what a reader sees of it, and the places that a fragment can name."""

import difflib
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from mkdocs_epireport.evidence import html_text
from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.model.wording import shorten

_COMPARED_IDS = 3000


class Capture:
    def __init__(self, data: bytes, file_name: str) -> None:
        self.text = SourceText(data)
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
