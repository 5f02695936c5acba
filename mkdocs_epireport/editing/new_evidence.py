"""The work of `quote` and `search`: reading a source, and writing a quotation or a search line that verifies."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.capture import Capture
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.linked_sources import with_linked_sources
from mkdocs_epireport.evidence.matching import SourceText, locate
from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.evidence.searching.runner import run_searches
from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.lookup import find_named
from mkdocs_epireport.model.analysis import Page, Unit
from mkdocs_epireport.model.citations import Citation, Lines, Quotation, UrlCitation, quotation_block
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.identities import identity_key
from mkdocs_epireport.model.paths import ROOT, file_name
from mkdocs_epireport.model.searches import Matches, Query, search_value
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, FULL_COMMIT, MAIN_SOURCE, Vocabulary
from mkdocs_epireport.model.wording import count, shorten, squeeze, without_credentials
from mkdocs_epireport.reading.document.cited_paths import read_place
from mkdocs_epireport.reading.document.reader import read_document

_LONG_LINE = 1000


class ChosenSource(NamedTuple):
    """The source that a command reads, and the place in it that was asked for."""

    source: Source
    place: str
    is_declared: bool  # or else a page only links to it, and must cite it by URL


class NewQuotation(NamedTuple):
    """A quotation that verifies."""

    text: str
    path: str
    lines: Lines
    markdown: str


class _Passage(NamedTuple):
    """The text to quote, with its lines in `cited`. `scope` is the lines of any symbol or heading that is cited."""

    text: str
    readings: Sequence[SourceText]  # of its file
    cited: Citation
    scope: Sequence[Lines] = ()


def choose_source(unit: Unit, pins: Pins, source_id: str | None, place: str = ROOT) -> ChosenSource:
    """Find the source that `--source` or a permalink names, or else SRC-1, or else the first that a page links to."""
    if place.lower().startswith(("https://", "http://")):
        return _source_of_url(unit, pins, place)
    whole = with_linked_sources(unit, pins.settings) if isinstance(unit, Page) else unit
    if isinstance(unit, Page) and not whole.sources and not unit.may_declare_unread(MAIN_SOURCE):
        remedy = "link to a file at a full commit, or add 'source:' with 'identity' and 'revision' to the page"
        raise CannotRun(f"{unit.name} names no commit of a source: {remedy}")
    default = next(iter(whole.sources), MAIN_SOURCE) if isinstance(unit, Page) else MAIN_SOURCE
    name = source_id or default
    if name not in whole.sources:
        alike = (each.id for each in whole.sources.values() if _is_address_of(name, each))
        name = next(alike, name)
    if name not in whole.sources and whole.sources and not unit.may_declare_unread(name):
        raise CannotRun(f"{unit.name} has no source {shorten(name)}: give --source one of {', '.join(whole.sources)}")
    return ChosenSource(sound_source(whole, name, pins), place, name in unit.sources)


def _is_address_of(written: str, source: Source) -> bool:
    return identity_key(source.identity) in (identity_key(written), identity_key(f"https://{written}"))


def _source_of_url(unit: Unit, pins: Pins, url: str) -> ChosenSource:
    """Read a permalink as a source and a place. A page may cite any commit, and an analysis only its pins."""
    sources = unit.sources
    if isinstance(unit, Page):
        link = read_document(unit.name, f"<{url}>\n".encode(errors="replace"), Vocabulary(DEFAULT_KINDS))
        unit = with_linked_sources(replace(unit, documents={unit.name: link}), pins.settings)
    for source in unit.sources.values():
        cited = Permalinks(source, pins.settings, reads_folders=True).read(url)
        if cited and FULL_COMMIT.fullmatch(commit := (cited.revision or "").lower()) and commit == source.revision:
            return ChosenSource(sound_source(unit, source.id, pins), str(cited), source.id in sources)
    wanted = "a full commit" if isinstance(unit, Page) else f"a pin of {unit.name}"
    raise CannotRun(f"{without_credentials(url)} is no file or folder at {wanted}: give such a URL, or a path")


def sound_source(unit: Unit, source_id: str, pins: Pins) -> Source:
    """Return a source of a unit, and refuse one that is undeclared, disputed or has a bad pin."""
    source = unit.sources.get(source_id)
    if source is None or source.disputed:
        raise CannotRun(f"{unit.name} has no sound declaration of {source_id}: run 'epireport check'")
    if fault := pins.declaration_fault(source):
        problem, remedy = fault
        raise CannotRun(f"{source.id} {problem}: {remedy}")
    return source


def _snapshot_at(source: Source, revision: str | None, pins: Pins, wanted: Collection[str]) -> Snapshot:
    """Open a source at a revision, or at its pin, with the `wanted` files fetched."""
    if source.kind == "capture":
        raise CannotRun(f"{source.id} is a capture, which has no commits: give --source a git repository")
    try:
        commit = pins.commit_of(source.identity, revision) if revision else source.revision
        if commit is None:
            raise CannotRun(f"{source.id} has no revision '{revision}': give --rev a branch, a tag or a commit")
        return pins.whole_snapshot(source.identity, commit, wanted)
    except Unavailable as error:
        raise _unavailable(source, error) from error


def _unavailable(source: Source, error: Unavailable) -> CannotRun:
    """Make the error that stops a command because a source is unavailable."""
    return CannotRun(f"{source.id} cannot be had: {error}")


def place_in(source: Source, revision: str | None, pins: Pins, place: str) -> tuple[Snapshot, Citation]:
    """Open a source with the file of a place. A file whose name has `:` or `#` in it counts before that notation."""
    cited = read_place(place, source.id)
    if cited.revision:
        raise CannotRun(f"'{place}' names a commit: give it with --rev")
    path = cited.path.lstrip("/") or ROOT
    snapshot = _snapshot_at(source, revision, pins, {path, place})
    if (cited.ranges or cited.has_suffix) and snapshot.find(place):
        return snapshot, Citation(source.id, place)
    if cited.unread:
        raise CannotRun(f"'{place}' cannot be read: write PATH, PATH:10-14, PATH::SYMBOL or PATH#HEADING")
    return snapshot, cited._replace(path=path)


def file_text(snapshot: Snapshot, path: str) -> SourceText:
    """Return the text of a file, and refuse a path that is none."""
    if text := snapshot.text(path):
        return text
    if obstacle := snapshot.obstacle(path):
        raise CannotRun(f"{obstacle}: name a file that the commit itself holds")
    raise CannotRun(f"no file {path} at {snapshot.commit[:7]}: {hints.closest_path(path, snapshot)}")


def lines_named(cited: Citation, text: SourceText, commit: str) -> tuple[Lines, ...]:
    """Return the lines of the symbol or the heading that a citation names, or none if it names neither."""
    named = find_named(cited, text, commit[:7], shows_source=True) if cited.is_named else None
    if isinstance(named, Fault):
        raise CannotRun(f"{named.message}: {named.hint}")
    return named.ranges if named else ()


def open_capture(source: Source, pins: Pins) -> Capture:
    try:
        return Capture(pins.capture(source), pins.mirror(source.identity) or "")
    except Unavailable as error:
        raise _unavailable(source, error) from error


def quote(
    source: Source,
    pins: Pins,
    place: str,
    *,
    match: str | None = None,
    revision: str | None = None,
    by_url: bool = False,
) -> NewQuotation:
    """Write a quotation of `place`, which is a path with lines, a symbol or a heading.

    With `match`, only the lines of that place which have this text are quoted. With `by_url`, the quotation is
    attributed to a permalink, as it must be on a page that does not declare the source.
    """
    cited = read_place(place, source.id)
    if not (cited.ranges or match or (cited.is_named and source.kind == "git")):
        raise CannotRun(f"'{place}' names no lines: write PATH:LINES or PATH::SYMBOL, or add --match TEXT")
    if source.kind == "capture" and not revision:
        return _written(_in_capture(source, pins, cited._replace(path=file_name(cited.path)), match))
    snapshot, cited = place_in(source, revision, pins, place)
    text = file_text(snapshot, cited.path)
    scope = lines_named(cited, text, snapshot.commit)
    lines = cited.ranges or scope if match is None else (_only_place(match, [text], cited, cited.ranges or scope),)
    quoted = _lines_of(text, cited.with_lines(*lines))
    if match and any(len(line) > _LONG_LINE for line in quoted.split("\n")):
        quoted = squeeze(match)
    links = Permalinks(replace(source, revision=snapshot.commit), pins.settings) if by_url else None
    return _written(_Passage(quoted, [text], cited._replace(ranges=lines), scope), links)


def quote_at_url(source: Source, pins: Pins, cited: Citation, url: str) -> str:
    """Write a quotation that is attributed to the URL from which `cited` was read."""
    block = quote(replace(source, id=MAIN_SOURCE), pins, str(cited)).markdown
    *quoted, _ = block.removesuffix("\n").split("\n")
    return "\n".join([*quoted, f"> --- <{url}>\n"])


def _in_capture(source: Source, pins: Pins, cited: Citation, match: str | None) -> _Passage:
    capture = open_capture(source, pins)
    if cited.fragment and capture.is_html:
        fault = capture.missing_id(cited.fragment, source.id, shows_source=True)
        if fault:
            raise CannotRun(f"{fault.message}: {fault.hint}")
    if match is None:
        return _Passage(_lines_of(capture.text, cited), [capture.text], cited)
    # Only the matching text is quoted, since a capture's lines are markup or whole paragraphs.
    readings = list(capture.readings())
    lines = _only_place(match, readings, cited, cited.ranges)
    return _Passage(squeeze(match), readings, cited._replace(ranges=(lines,)))


def _only_place(match: str, readings: Sequence[SourceText], cited: Citation, ranges: Sequence[Lines]) -> Lines:
    """Find the lines that have the text of `--match`, and refuse text that is in no place or in several."""
    require_lines(readings[0], cited)
    text, found = readings[0], locate([match], lambda: readings, ranges)
    # Whole lines are quoted, so the text that picks them may cut a word.
    matches = found.places if found else text.find(match, ranges, may_cut_words=True)
    if not matches:
        closest = "give --match some text"
        if squeeze(match):
            closest = hints.closest_passage(match, cited.with_lines(*ranges), text, (), shows_source=True)
        raise CannotRun(f"'{shorten(match)}' is not in {cited}: {closest}")
    places = list(dict.fromkeys(place.lines for place in matches))
    if len(places) > 1:
        starts = ", ".join(str(first) for first, _ in places)
        raise CannotRun(
            f"'{shorten(match)}' is in {cited} at lines {starts}: match more, or write {cited.with_lines(places[0])}"
        )
    return places[0]


def require_lines(text: SourceText, cited: Citation) -> None:
    if not text.holds(cited.ranges):
        raise CannotRun(f"{cited} is reversed or outside the file, which has {count(len(text.lines), 'line')}")


def _lines_of(text: SourceText, cited: Citation) -> str:
    """Return the text of the cited lines, and refuse lines that are blank or binary."""
    require_lines(text, cited)
    numbers = sorted({number for first, last in cited.ranges for number in range(first, last + 1)})
    # A carriage return would end the line in a record, and matches as any other space does.
    quoted = "\n".join(text.lines[number - 1].replace("\r", " ").rstrip() for number in numbers).strip("\n")
    if not quoted or "\0" in quoted:
        raise CannotRun(f"{cited} is {'binary' if quoted else 'blank'}: quote lines of text, or cite the path alone")
    return quoted


def _written(passage: _Passage, links: Permalinks | None = None) -> NewQuotation:
    """Write the plainest quotation block that verifies: with a range or a fence only where one is needed."""
    for (attribution, ranges), fenced in product(_attributions(passage, links), (False, True)):
        block = quotation_block(passage.text, attribution, fenced=fenced)
        match read_document("", block.encode(errors="replace"), Vocabulary(DEFAULT_KINDS)).quotations:
            case [Quotation(citation=Citation() | UrlCitation() as read) as quotation] if _is_same(read, attribution):
                found = locate([quotation.text, quotation.content], lambda: passage.readings, ranges)
                if found and len(found.places) == 1:
                    return NewQuotation(passage.text, passage.cited.path, found.places[0].lines, block)
    raise CannotRun(f"{passage.cited} cannot be written as a quotation that verifies: quote other lines, or match more")


def _attributions(
    passage: _Passage, links: Permalinks | None
) -> Iterator[tuple[Citation | UrlCitation, Sequence[Lines]]]:
    """Yield each way to attribute a passage, the plainest first, with the lines to which that confines it."""
    cited = passage.cited
    if links is None:
        yield cited._replace(ranges=()), passage.scope
        yield cited.with_lines(*cited.ranges), cited.ranges
        return
    url = links.url(cited.path, *cited.ranges)
    if url is None:
        raise CannotRun(f"the URLs of {links.source.id} are not known: add its host to permalinks")
    if read := links.read(url, len(passage.text.split("\n"))):
        yield UrlCitation(None, url), read.ranges


def _is_same(read: Citation | UrlCitation, written: Citation | UrlCitation) -> bool:
    return read._replace(source=None) == written._replace(source=None)


def search_line(chosen: ChosenSource, revision: str | None, pins: Pins, query: Query) -> tuple[str, Matches]:
    """Run a search, and return the line that states its result in a record, with the hits."""
    source = chosen.source
    found = run_searches([query], _snapshot_at(source, revision, pins, ()), source.identity, pins)[query]
    if isinstance(found, Unavailable):
        raise _unavailable(source, found)
    if isinstance(found, SearchFailed):
        raise CannotRun(str(found))
    line = f"- Searched: {search_value(source.id if chosen.is_declared else MAIN_SOURCE, query, found.total)}\n"
    read_back = read_document("", line.encode(errors="replace"), Vocabulary(DEFAULT_KINDS)).searches
    if [search.query for search in read_back] != [query]:
        raise CannotRun("this search cannot be written in a record: search for shorter text, in UTF-8")
    return line, found
