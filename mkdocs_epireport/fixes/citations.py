"""Edits that make a citation name another place, in the style in which its author wrote it."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote

from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.fixes.written import commit_edits, link_target, piece, replaced
from mkdocs_epireport.model.citations import Anchor, Citation, Lines, Quotation, UrlCitation
from mkdocs_epireport.model.spans import Edit, Written

_NUMBER = re.compile(r"(?<![C:\d])\d++")  # not the column in L7C3 or 7:3
_NUMBER_IN_URL = re.compile(r"(?<![C\d])\d++")  # where 7:9 is a range
_RANGE = re.compile(r"L?\d[^,]*+")
_LINES_IN_TEXT = re.compile(
    r"(?:(?<=\w:)|(?<=[Ll]ine )|(?<=[Ll]ines )|(?<![\w/-])(?=L))"
    r"L?(?P<first>\d{1,9}+)(?:[-–]L?(?P<last>\d{1,9}+))?+(?![\w/]|\.\w)"
)
_ENDS_CODE = set("`|\n")  # a code span, or the table cell around it
_ENDS_YAML = set("'\"\\,[]{}#:")


def citation_edits(
    item: Anchor | Quotation, old: Citation, new: Citation, file: Written, links: Permalinks
) -> list[Edit]:
    """For its path, its lines and its revision. A path that cannot stand where the old one does is left."""
    unsafe = _ENDS_CODE | _ENDS_YAML if isinstance(item, Anchor) and item.standing == "anchors-key" else _ENDS_CODE
    if (set(new.path) - set(old.path)) & unsafe:
        new = old._replace(revision=new.revision)
    path, ranges, revision = (part and piece(item.written, *part) for part in item.parts)
    edits = []
    if revision and new.revision:
        edits += commit_edits(revision, links.source.revision, new.revision)
    if isinstance(item.citation, UrlCitation):
        target = path or link_target(file, item.at, item.citation.url)
        edits += replaced(target, _url(target.text, old, new, links)) if target else []
        return edits + _link_text_edits(item.written, old, new)
    if path and new.path != old.path:
        edits += replaced(path, (path.text.removesuffix(old.path) if path.text.endswith(old.path) else "") + new.path)
    if ranges and new.ranges != old.ranges:
        edits += _range_edits(ranges, new.ranges)
    return edits


def _range_edits(written: Written, ranges: Sequence[Lines]) -> list[Edit]:
    old = [piece(written, *found.span()) for found in _RANGE.finditer(written.text)]
    if len(old) != len(ranges):
        return replaced(written, ",".join(_renumbered(old[0].text, lines) for lines in ranges))
    return [edit for each, lines in zip(old, ranges, strict=True) for edit in _one_range_edits(each, lines)]


def _one_range_edits(written: Written, lines: Lines) -> list[Edit]:
    if "\n" not in written.text:
        return replaced(written, _renumbered(written.text, lines))
    numbers = zip(_NUMBER.finditer(written.text), lines, strict=False)  # the line break may hide a `>`
    return [Edit(written.span(*number.span()), str(line)) for number, line in numbers]


def _renumbered(text: str, lines: Lines, number: re.Pattern[str] = _NUMBER) -> str:
    ends = list(dict.fromkeys(map(str, lines)))
    if len(number.findall(text)) == len(ends):
        return number.sub(lambda _: ends.pop(0), text)
    return "-".join("L" * text.startswith("L") + end for end in ends)


def _url(url: str, old: Citation, new: Citation, links: Permalinks) -> str:
    """As little of it changes as can. Where that does not name the new place, the forge's own form is used."""
    changed, revision = url, old.revision or ""
    if revision and new.revision:
        revision = new.revision[: len(revision)]
        changed = changed.replace(old.revision or "", revision)
    if (new.path, new.ranges) == (old.path, old.ranges):
        return changed
    written_path = next((form for form in (old.path, quote(old.path)) if form in changed), old.path)
    changed = quote(new.path).join(changed.rsplit(written_path, 1))
    if old.ranges and len(new.ranges) == 1:
        page, sign, fragment = changed.partition("#")
        fragment = _RANGE.sub(lambda found: _renumbered(found[0], new.ranges[0], _NUMBER_IN_URL), fragment)
        changed = page + sign + fragment
    read = links.read(changed)
    if read and (read.path, read.ranges) == (new.path, new.ranges):
        return changed
    return (links.url(new.path, *new.ranges) or url).replace(links.source.revision, revision or links.source.revision)


def _link_text_edits(link: Written, old: Citation, new: Citation) -> list[Edit]:
    """The text of a link often repeats the place that its URL names: the path or the file's name, and the lines."""
    text, edits = piece(link, 0, max(link.text.find("]("), 0)), []
    for was, now in ((old.path, new.path), (posixpath.basename(old.path), posixpath.basename(new.path))):
        if was and (found := re.search(rf"(?<![\w/.-]){re.escape(was)}(?![\w/-])", text.text)):
            edits += replaced(piece(text, *found.span()), now)
            break
    for found in _LINES_IN_TEXT.finditer(text.text) if len(new.ranges) == 1 and new.ranges != old.ranges else ():
        if ((int(found["first"]), int(found["last"] or found["first"])),) == old.ranges:
            edits += _range_edits(piece(text, *found.span()), new.ranges)
    return edits
