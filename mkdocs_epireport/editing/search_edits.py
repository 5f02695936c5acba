"""Edits to a search line: other paths after a repin, and another count after a reread."""

import re

from mkdocs_epireport.model.rewriting import piece, replaced, within
from mkdocs_epireport.model.searches import Query, Search, count_hits
from mkdocs_epireport.model.spans import Edit, Written

_CODE_SPAN = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_COUNT = re.compile(r"(no|\d[\d,]*+)[\s>]++(hits?)(?=[^`]*+\Z)", re.IGNORECASE)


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
