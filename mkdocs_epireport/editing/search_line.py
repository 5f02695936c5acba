"""A search of a source, as the line that states its result in a record."""

import re

from mkdocs_epireport.editing.pinned_source import cannot_be_had, snapshot_at
from mkdocs_epireport.evidence.faults import Unavailable
from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.evidence.searching.runner import run_searches
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.rewriting import piece, replaced, within
from mkdocs_epireport.model.searches import Matches, Query, Search, count_hits, search_value
from mkdocs_epireport.model.spans import Edit, Written
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, Vocabulary
from mkdocs_epireport.reading.document.reader import read_document

_CODE_SPAN = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_COUNT = re.compile(r"(no|\d[\d,]*+)[\s>]++(hits?)(?=[^`]*+\Z)", re.IGNORECASE)


def search_line(source: Source, revision: str | None, pins: Pins, query: Query) -> tuple[str, Matches]:
    """Run a search, and return the line that states its result in a record, with the hits."""
    found = run_searches([query], snapshot_at(source, revision, pins, ()), source.identity, pins)[query]
    if isinstance(found, Unavailable):
        raise cannot_be_had(source, found)
    if isinstance(found, SearchFailed):
        raise CannotRun(str(found))
    line = f"- Searched: {search_value(source.id, query, found.total)}\n"
    read_back = read_document("", line.encode(errors="replace"), Vocabulary(DEFAULT_KINDS)).searches
    if [search.query for search in read_back] != [query]:
        raise CannotRun("this search cannot be written in a record: search for shorter text, in UTF-8")
    return line, found


def search_path_edits(search: Search, renamed: Query, file: Written) -> list[Edit]:
    """Return the edits that give a search line the paths of `renamed`, after `in` and after `except`."""
    line = within(file, search.at)
    old_paths, new_paths = ((*query.roots, *query.excluded) for query in (search.query, renamed))
    spans = list(_CODE_SPAN.finditer(line.text))[-len(old_paths) :]
    edits = []
    for span, old, new in zip(spans, old_paths, new_paths, strict=False):
        if (start := line.text.find(old, *span.span(2))) >= 0:
            edits += replaced(piece(line, start, start + len(old)), new)
    return edits


def search_count_edits(search: Search, hits: int, file: Written) -> list[Edit]:
    """Return the edits that make a search line state another number of hits."""
    line = within(file, search.at)
    stated = _COUNT.search(line.text)
    if stated is None or hits == search.expected:
        return []
    number, noun = count_hits(hits).split()
    return replaced(piece(line, *stated.span(1)), number) + replaced(piece(line, *stated.span(2)), noun)
