"""Adding a quotation or a search line at the end of a record's own text, or below a block."""

import re
from itertools import islice

from mkdocs_epireport.checks.suggestions import IdSuggestions
from mkdocs_epireport.editing.plan import as_listed, edited
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.documents import Document, Record
from mkdocs_epireport.model.errors import CannotRun
from mkdocs_epireport.model.spans import Edit, Span
from mkdocs_epireport.reading.document.reader import read_document
from mkdocs_epireport.reading.layout import Layout

# The end of a line after which a block opens that belongs to nothing above it.
_BLOCK_END = re.compile(r"(?<=\S)[ \t]*+(?=\r?\n\s*\n\S|\r?\n#+ |\s*\Z)")
_MAX_PLACES = 5


def append_to_record(layout: Layout, unit: Unit, record_id: str, block: str) -> Edit:
    """Return the edit that adds a quotation or a search line at the end of a record's own text."""
    record = unit.records.get(record_id)
    if record is None:
        raise CannotRun(f"{record_id} is no record of {unit.name}: {IdSuggestions(unit.records).hint(record_id)}")
    document, data = unit.documents[record.at.file], as_listed(layout, record.at.file)
    lines = data.decode("utf-8-sig").split("\n")
    following = _next_heading_line(document, record)
    above = "\n".join(lines[: following - 1] if following else lines).rstrip()
    number = above.count("\n") + 1
    last = lines[number - 1].removesuffix("\r")
    is_same_list = block.startswith("- ") and last.startswith("- ")
    # A blank line keeps it apart from what is above, and from a heading right below.
    opening = "\n" if is_same_list else "\n\n"
    ending = "\n" if following == number + 1 or number == len(lines) else ""
    edit = Edit(Span.point(document.path, number, len(last) + 1), opening + block.rstrip("\n") + ending)
    after = read_document(document.path, edited(data, [edit]), layout.settings.vocabulary)
    if _count_evidence(after, record_id) != _count_evidence(document, record_id) + 1:
        raise CannotRun(
            f"{document.path}:{number}: text here would not be read, so none was added: run 'epireport check'"
        )
    return edit


def append_to_block(layout: Layout, unit: Unit, at: Span, block: str) -> Edit:
    """Return the edit that adds a quotation below the paragraph, list or table that holds `at`.

    If `at` is in a record's front matter, the quotation goes at the end of that record's text.
    """
    document, data = unit.documents[at.file], as_listed(layout, at.file)
    if document.record_id and at < document.body.at:
        return append_to_record(layout, unit, document.record_id, block)
    lines = data.decode("utf-8-sig").split("\n")
    first = max(at.end_line, document.body.at.line - 1)
    below = "\n".join(lines[first - 1 :])
    # The first such place may be in a fence or a comment.
    for end in islice(_BLOCK_END.finditer(below), _MAX_PLACES):
        number = first + below.count("\n", 0, end.end())
        ending = "\n" if number == len(lines) or lines[number].strip() else ""
        place = Span.point(at.file, number, len(lines[number - 1].removesuffix("\r")) + 1)
        edit = Edit(place, "\n\n" + block.rstrip("\n") + ending)
        after = read_document(at.file, edited(data, [edit]), layout.settings.vocabulary)
        if len(after.quotations) == len(document.quotations) + 1:
            return edit
    raise CannotRun(f"{at}: text below this would not be read, so none was added: run 'epireport check'")


def _next_heading_line(document: Document, record: Record) -> int | None:
    """Find the line of the first heading that ends a record's text, or opens that of another record."""
    annotations = {passage.slug for _, passage in document.annotations}
    below = [heading for heading in document.headings if heading.text.at.line >= record.at.line]
    level = 0 if document.record_id == record.id else below.pop(0).level
    ends = (each for each in below if each.level <= level or each.declares or each.slug in annotations)
    return next((heading.text.at.line for heading in ends), None)


def _count_evidence(document: Document, record_id: str) -> int:
    owners = [each.record for each in document.quotations] + [each.record for each in document.searches]
    return owners.count(record_id)
