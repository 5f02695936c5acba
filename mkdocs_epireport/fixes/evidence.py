"""Fixes to citations: the spelling of a path, and the lines of a quotation."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from mkdocs_epireport.evidence.citation_edits import citation_edits
from mkdocs_epireport.evidence.matching import SourceText, locate
from mkdocs_epireport.evidence.open_source import Needs, OpenSource
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.model.citations import Citation, Quotation
from mkdocs_epireport.model.results import Checked
from mkdocs_epireport.model.searches import Search
from mkdocs_epireport.model.spans import Edit, Span, Written

CODES = ("bad-range", "missing-path", "quote-not-found")


def evidence_fixes(
    checked: Checked, faulty: Collection[Span], pins: Pins, file_of: Callable[[str], Written]
) -> Iterator[tuple[Span, list[Edit]]]:
    by_source = defaultdict(list)
    for item, result in checked.evidence.results():
        if item.at in faulty and not isinstance(item, Search) and (cited := result.citation):
            if checked.analysis.stamp_of(cited):  # its path and lines belong to another commit
                continue
            is_missing = result.status == "missing-path"
            if cited.source in checked.analysis.sources and (
                is_missing or (isinstance(item, Quotation) and cited.ranges)
            ):
                by_source[str(cited.source)].append((item, cited, is_missing))
    for name, items in by_source.items():
        links = Permalinks(checked.analysis.sources[name], pins.settings, reads_folders=checked.analysis.is_page)
        source = OpenSource(links, pins, Needs(to_read=dict.fromkeys(cited.path for _, cited, _ in items)))
        for item, cited, is_missing in items:
            if is_missing:
                right = source.snapshot and _respelt(cited, source.snapshot)
            else:
                right = _where_it_is(item, cited, source) if isinstance(item, Quotation) else None
            if right:
                yield item.at, citation_edits(item, cited, right._replace(revision=None), file_of(item.at.file), links)


def _respelt(cited: Citation, snapshot: Snapshot) -> Citation | None:
    path = cited.path.replace("\\", "/").removeprefix("./")
    if not snapshot.find(path):
        wanted = path.removesuffix("/").casefold()
        alike = [other for other in snapshot.entries if other.casefold() == wanted]
        path = alike[0] + "/" * path.endswith("/") if len(alike) == 1 else cited.path
    return cited._replace(path=path) if path != cited.path and snapshot.find(path) else None


def _where_it_is(quotation: Quotation, cited: Citation, source: OpenSource) -> Citation | None:
    text = source.text(cited.with_lines())
    if not isinstance(text, SourceText) or cited.has_suffix or (source.capture and source.capture.is_html):
        return None
    found = locate([quotation.text, quotation.content], lambda: [text], ())
    if found is None or len(found.places) != 1:
        return None
    return cited.with_lines(found.places[0].lines)
