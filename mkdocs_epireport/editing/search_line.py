"""A search of a source, as the line that states its result in a record."""

from mkdocs_epireport.editing.pinned_source import cannot_be_had, snapshot_at
from mkdocs_epireport.evidence.searching.errors import SearchFailed
from mkdocs_epireport.evidence.searching.runner import run_searches
from mkdocs_epireport.evidence.sources.errors import Unavailable
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.searches import Matches, Query, search_value
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, Vocabulary
from mkdocs_epireport.reading.document.reader import read_document


def search_line(source: Source, revision: str | None, pins: Pins, query: Query) -> tuple[str, Matches]:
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
