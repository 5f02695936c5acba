"""Keeps authors' local paths out of the site. A capture that is cited by such a path is shown by its file name."""

import json
import re
from collections.abc import Iterator
from html import escape

from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.citations import Citation
from mkdocs_epireport.model.paths import file_name
from mkdocs_epireport.model.results import CitesFile, evidence_in
from mkdocs_epireport.model.vocabulary import MAIN_SOURCE

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]|file:")


class CapturePaths:
    """The absolute paths by which one analysis cites its captures."""

    def __init__(self, analysis: Unit) -> None:
        paths = sorted({path for path in _written_paths(analysis) if _ABSOLUTE.match(path)}, key=len, reverse=True)
        spellings = (str, escape, lambda text: escape(text, quote=False), lambda text: json.dumps(text)[1:-1])
        self._names = {spelt(path): spelt(file_name(path)) for path in paths for spelt in spellings}

    def hide(self, text: str) -> str:
        """Replace each of the paths with its file name, in plain text, HTML or JSON."""
        for path, name in self._names.items():
            text = text.replace(path, name)
        return text


def _written_paths(analysis: Unit) -> Iterator[str]:
    captures = {source.id for source in analysis.sources.values() if source.kind == "capture"}
    if not captures:
        return
    for document in analysis.documents.values():
        for item in (each for each in evidence_in(document) if isinstance(each, CitesFile)):
            if isinstance(item.citation, Citation) and (item.citation.source or MAIN_SOURCE) in captures:
                yield item.citation.path
        if document.record_id in captures:
            yield document.front_text("path")
