"""The outline of a file, and the records of the whole workspace."""

from collections.abc import Iterator, Mapping, Sequence

from lsprotocol import types

from mkdocs_epireport.lsp.open_site import OpenSite, Overview
from mkdocs_epireport.lsp.positions import Positions
from mkdocs_epireport.lsp.workspace import Page
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.model.documents import Heading, Record
from mkdocs_epireport.model.vocabulary import CLAIM, ROUTE, SOURCE, kind_of

MAX_SYMBOLS = 500

# Only kinds from the protocol's first version, up to `Array`, which every editor has.
_ICONS = {CLAIM: types.SymbolKind.Interface, ROUTE: types.SymbolKind.Function, SOURCE: types.SymbolKind.Package}


def _icon(record_id: str) -> types.SymbolKind:
    return _ICONS.get(kind_of(record_id), types.SymbolKind.Class)


def document_symbols(page: Page) -> list[types.DocumentSymbol]:
    """Return the outline of a file: its headings as a tree, with the records among them."""
    document, positions = page.checked.unit.documents[page.path], page.site.positions(page.path)
    records = {record.at.line: record for record in document.records}
    end = positions.position(len(positions.text))
    symbols = list(_sections(document.headings, end, records, positions))
    if own := next((record for record in document.records if record.id == document.record_id), None):
        return [_record_symbol(own, types.Range(types.Position(0, 0), end), symbols, positions)]
    return symbols


def _sections(
    headings: Sequence[Heading], end: types.Position, records: Mapping[int, Record], positions: Positions
) -> Iterator[types.DocumentSymbol]:
    """Yield a symbol for each outermost heading, with the deeper ones as its children."""
    first = 0
    while first < len(headings):
        heading, title = headings[first], positions.range(headings[first].text.at)
        following = next((n for n in range(first + 1, len(headings)) if headings[n].level <= heading.level), None)
        stop = types.Position(positions.range(headings[following].text.at).start.line, 0) if following else end
        whole = types.Range(types.Position(title.start.line, 0), max(stop, title.end))
        children = list(_sections(headings[first + 1 : following], stop, records, positions))
        if heading.declares and (record := records.get(heading.text.at.line)):
            yield _record_symbol(record, whole, children, positions)
        else:
            name = heading.text.plain or "#" * heading.level
            yield types.DocumentSymbol(name, types.SymbolKind.String, whole, title, children=children)
        first = following or len(headings)


def _record_symbol(
    record: Record, whole: types.Range, children: list[types.DocumentSymbol], positions: Positions
) -> types.DocumentSymbol:
    at = positions.range(record.id_at)
    return types.DocumentSymbol(record.id, _icon(record.id), whole, at, detail=record.label, children=children)


def flattened(
    symbols: Sequence[types.DocumentSymbol], uri: str, container: str | None = None
) -> Iterator[types.SymbolInformation]:
    """Yield an outline as a flat list, for an editor that takes no tree."""
    for symbol in symbols:
        location = types.Location(uri, symbol.selection_range)
        yield types.SymbolInformation(location=location, name=symbol.name, kind=symbol.kind, container_name=container)
        yield from flattened(symbol.children or (), uri, symbol.name)


def workspace_symbols(
    site: OpenSite, overviews: Mapping[UnitKey, Overview], query: str
) -> list[types.SymbolInformation]:
    """Find the records that have each word of the query in their ID, their label or their analysis's name."""
    words = query.casefold().split()
    found = [
        (key, declared)
        for key, overview in overviews.items()
        for declared in overview.declarations
        if all(word in f"{declared.id} {declared.label} {key.name}".casefold() for word in words)
    ][:MAX_SYMBOLS]
    return [
        types.SymbolInformation(location=location, name=each.id, kind=_icon(each.id), container_name=key.name)
        for (key, each), location in zip(found, site.locations([each.at for _, each in found]), strict=True)
    ]
