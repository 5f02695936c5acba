"""What a table's row and a compact ledger entry have in common."""

from collections.abc import Iterator, Sequence

from mkdocs_epireport.markdown.blocks import Inline, plain_text
from mkdocs_epireport.model.documents import Row
from mkdocs_epireport.model.spans import Written
from mkdocs_epireport.model.vocabulary import SOURCE, Vocabulary, kind_of
from mkdocs_epireport.reading.document.collector import Collector
from mkdocs_epireport.reading.document.ids import ID_WORD, is_mention, is_nearly_id, malformed_id


def subjects_in(inlines: Sequence[Inline], vocabulary: Vocabulary) -> Iterator[str]:
    """The records that a row's first cell names, by their IDs or by links to their headings."""
    written = list(filter(vocabulary.is_id, ID_WORD.findall(plain_text(inlines))))
    linked = (vocabulary.as_id(each.value.partition("#")[2]) for each in inlines if each.kind == "link")
    return (name for name in written or linked if name and kind_of(name) != SOURCE)


def check_ids(row: Row, collector: Collector) -> None:
    """Where a cell states a relation, a mistyped ID would drop it unseen."""
    vocabulary = collector.vocabulary
    for key in row.cells.keys() & {"route", "routes", "claim", "claims", "object"}:
        cell = row.cells[key]
        near = [word for word in ID_WORD.findall(cell.plain) if is_nearly_id(word, vocabulary)]
        near = [word for word in near if not is_mention(word, vocabulary)]  # reported as an unknown ID
        if near and not any(reference.href and not reference.id for reference in cell.references):
            for word in near:
                start = cell.text.find(word)
                at = Written(cell.text, cell.at).span(start, start + len(word)) if start >= 0 else cell.at
                collector.findings.append(malformed_id(word, at, vocabulary, "links"))
