"""Lines at the pin as a quotation block that verifies."""

from itertools import product

from mkdocs_epireport.evidence import hints
from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.sources.pins import Pins
from mkdocs_epireport.evidence.sources.snapshot import Unavailable
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.citations import Citation, Quotation
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.quoting import quotation_block
from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, Vocabulary
from mkdocs_epireport.model.wording import count
from mkdocs_epireport.reading.document.citations import read_place
from mkdocs_epireport.reading.document.reader import read_document


def quote_lines(analysis: Analysis, pins: Pins, source_id: str, place: str) -> str:
    cited = read_place(place, source_id)
    if not cited.ranges:
        raise CannotRun(f"'{place}' names no lines: write PATH:LINES, such as src/evict.py:41-42")
    return as_block(_source_text(analysis, pins, cited), cited)


def as_block(text: SourceText, cited: Citation) -> str:
    if not text.holds(cited.ranges):
        raise CannotRun(f"{cited} is reversed or outside the file, which has {count(len(text.lines), 'line')}")
    numbers = sorted({number for first, last in cited.ranges for number in range(first, last + 1)})
    # A carriage return would end the line in a record, and matches as any other space does.
    lines = [text.lines[number - 1].replace("\r", " ").rstrip() for number in numbers]
    quoted = "\n".join(lines).strip("\n")
    if not quoted or "\0" in quoted:
        raise CannotRun(f"{cited} is {'binary' if quoted else 'blank'}: quote lines of text, or cite the path alone")
    for attribution, fenced in product((cited._replace(ranges=()), cited), (False, True)):
        block = quotation_block(quoted, attribution, fenced=fenced)
        if _verifies(block, text, cited.path):
            return block
    raise CannotRun(f"{cited} cannot be written as a quotation within the limits of a record: quote other lines")


def _verifies(block: str, text: SourceText, path: str) -> bool:
    """Read back as a record would be."""
    match read_document("", block.encode(), Vocabulary(DEFAULT_KINDS)).quotations:
        case [Quotation(citation=Citation() as cited) as quotation] if text.holds(cited.ranges):
            places = text.find(quotation.text, cited.ranges) or text.find(quotation.content, cited.ranges)
            return path in (cited.path, str(cited)) and len(places) == 1
    return False


def _source_text(analysis: Analysis, pins: Pins, cited: Citation) -> SourceText:
    source = analysis.sources.get(cited.source or "")
    if source is None or source.disputed:
        raise CannotRun(f"{analysis.name} has no sound declaration of {cited.source}: run 'epireport check'")
    if objection := pins.objection(source):
        raise CannotRun(f"{source.id} {objection[0]}: {objection[1]}")
    try:
        if source.kind == "capture":
            return SourceText(pins.capture(source))
        snapshot = pins.snapshot(source.identity, source.revision, [cited.path])
        if snapshot.shortfall:
            raise snapshot.shortfall
    except Unavailable as error:
        raise CannotRun(f"{source.id} cannot be had: {error}") from error
    if text := snapshot.text(cited.path):
        return text
    if obstacle := snapshot.obstacle(cited.path):
        raise CannotRun(f"{obstacle}: quote a file that the commit itself holds")
    raise CannotRun(f"no file {cited.path} at {source.revision[:7]}: {hints.closest_path(cited.path, snapshot)}")
