"""The work of `quote` and `search`: reading a source, and writing a quotation or a search line that verifies."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.capture import Capture
from mkdocs_epireport.evidence.faults import Fault, Unavailable
from mkdocs_epireport.evidence.matching import SourceText, locate
from mkdocs_epireport.evidence.searching.limits import SearchFailed
from mkdocs_epireport.evidence.searching.runner import run_searches
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.evidence.symbols.lookup import find_named
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.citations import Citation, Lines, Quotation, quotation_block
from mkdocs_epireport.model.documents import Source
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.paths import file_name
from mkdocs_epireport.model.searches import Matches, Query, search_value
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, MAIN_SOURCE, Vocabulary
from mkdocs_epireport.model.wording import count, shorten, squeeze
from mkdocs_epireport.reading.document.cited_paths import read_place
from mkdocs_epireport.reading.document.reader import read_document

_LONG_LINE = 1000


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
        snapshot = pins.snapshot(source.identity, commit, wanted)
        if snapshot.shortfall:
            raise snapshot.shortfall
    except Unavailable as error:
        raise _unavailable(source, error) from error
    return snapshot


def _unavailable(source: Source, error: Unavailable) -> CannotRun:
    """Make the error that stops a command because a source is unavailable."""
    return CannotRun(f"{source.id} cannot be had: {error}")


def quote(source: Source, pins: Pins, place: str, *, match: str | None = None, revision: str | None = None) -> str:
    """Write a quotation of `place`, which is a path with lines, a symbol or a heading.

    With `match`, only the lines of that place which have this text are quoted.
    """
    cited = read_place(place, source.id)
    if not (cited.ranges or match or (cited.is_named and source.kind == "git")):
        raise CannotRun(f"'{place}' names no lines: write PATH:LINES or PATH::SYMBOL, or add --match TEXT")
    if source.kind == "capture" and not revision:
        return _quote_capture(source, pins, cited._replace(path=file_name(cited.path)), match)
    snapshot = _snapshot_at(source, revision, pins, [cited.path])
    text, commit = snapshot.text(cited.path), snapshot.commit[:7]
    if text is None:
        if obstacle := snapshot.obstacle(cited.path):
            raise CannotRun(f"{obstacle}: quote a file that the commit itself holds")
        raise CannotRun(f"no file {cited.path} at {commit}: {hints.closest_path(cited.path, snapshot)}")
    named = find_named(cited, text, commit, shows_source=True) if cited.is_named else None
    if isinstance(named, Fault):
        raise CannotRun(f"{named.message}: {named.hint}")
    scope = named.ranges if named else ()
    if match is None:
        return as_block(text, cited._replace(ranges=cited.ranges or scope), scope)
    lines = _only_place(match, [text], cited, cited.ranges or scope)
    is_long = any(len(line) > _LONG_LINE for line in text.lines[lines[0] - 1 : lines[1]])
    quoted = squeeze(match) if is_long else _lines_of(text, cited.with_lines(lines))
    return _block(quoted, [text], cited._replace(ranges=(lines,)), scope)


def quote_at_url(source: Source, pins: Pins, cited: Citation, url: str) -> str:
    """Write a quotation that is attributed to a permalink, for a page that declares no source."""
    *quoted, _ = quote(replace(source, id=MAIN_SOURCE), pins, str(cited)).removesuffix("\n").split("\n")
    return "\n".join([*quoted, f"> --- <{url}>\n"])


def as_block(text: SourceText, cited: Citation, scope: Sequence[Lines] = ()) -> str:
    """Write a quotation of the cited lines. `scope` is the lines of the symbol or heading, if one is cited too."""
    return _block(_lines_of(text, cited), [text], cited, scope)


def _quote_capture(source: Source, pins: Pins, cited: Citation, match: str | None) -> str:
    try:
        capture = Capture(pins.capture(source), pins.mirror(source.identity) or "")
    except Unavailable as error:
        raise _unavailable(source, error) from error
    if cited.fragment and capture.is_html:
        fault = capture.missing_id(cited.fragment, source.id, shows_source=True)
        if fault:
            raise CannotRun(f"{fault.message}: {fault.hint}")
    if match is None:
        return as_block(capture.text, cited)
    # Only the matching text is quoted, since a capture's lines are markup or whole paragraphs.
    readings = list(capture.readings())
    lines = _only_place(match, readings, cited, cited.ranges)
    return _block(squeeze(match), readings, cited._replace(ranges=(lines,)), ())


def _only_place(match: str, readings: Sequence[SourceText], cited: Citation, ranges: Sequence[Lines]) -> Lines:
    """Find the lines that have the text of `--match`, and refuse text that is in no place or in several."""
    _require_lines(readings[0], cited)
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


def _require_lines(text: SourceText, cited: Citation) -> None:
    if not text.holds(cited.ranges):
        raise CannotRun(f"{cited} is reversed or outside the file, which has {count(len(text.lines), 'line')}")


def _lines_of(text: SourceText, cited: Citation) -> str:
    """Return the text of the cited lines, and refuse lines that are blank or binary."""
    _require_lines(text, cited)
    numbers = sorted({number for first, last in cited.ranges for number in range(first, last + 1)})
    # A carriage return would end the line in a record, and matches as any other space does.
    quoted = "\n".join(text.lines[number - 1].replace("\r", " ").rstrip() for number in numbers).strip("\n")
    if not quoted or "\0" in quoted:
        raise CannotRun(f"{cited} is {'binary' if quoted else 'blank'}: quote lines of text, or cite the path alone")
    return quoted


def _block(quoted: str, readings: Sequence[SourceText], cited: Citation, scope: Sequence[Lines]) -> str:
    """Write the plainest quotation block that verifies: with a range or a fence only where one is needed."""
    attributions = (cited._replace(ranges=()), scope), (cited.with_lines(*cited.ranges), cited.ranges)
    for (attribution, ranges), fenced in product(attributions, (False, True)):
        block, written = quotation_block(quoted, attribution, fenced=fenced), attribution._replace(source=None)
        match read_document("", block.encode(errors="replace"), Vocabulary(DEFAULT_KINDS)).quotations:
            case [Quotation(citation=Citation() as read) as quotation] if read._replace(source=None) == written:
                found = locate([quotation.text, quotation.content], lambda: readings, ranges)
                if found and len(found.places) == 1:
                    return block
    raise CannotRun(f"{cited} cannot be written as a quotation that verifies: quote other lines, or match more")


def search_line(source: Source, revision: str | None, pins: Pins, query: Query) -> tuple[str, Matches]:
    """Run a search, and return the line that states its result in a record, with the hits."""
    found = run_searches([query], _snapshot_at(source, revision, pins, ()), source.identity, pins)[query]
    if isinstance(found, Unavailable):
        raise _unavailable(source, found)
    if isinstance(found, SearchFailed):
        raise CannotRun(str(found))
    line = f"- Searched: {search_value(source.id, query, found.total)}\n"
    read_back = read_document("", line.encode(errors="replace"), Vocabulary(DEFAULT_KINDS)).searches
    if [search.query for search in read_back] != [query]:
        raise CannotRun("this search cannot be written in a record: search for shorter text, in UTF-8")
    return line, found
