"""Edits that make a citation name another place or commit, in the style in which its author wrote it."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from mkdocs_epireport.evidence.sources.permalinks import Permalinks
from mkdocs_epireport.model.citations import Anchor, Citation, Lines, UrlCitation
from mkdocs_epireport.model.results import CitesFile
from mkdocs_epireport.model.rewriting import link_target, mentions_of_commit, overlap, piece, replaced
from mkdocs_epireport.model.spans import Edit, Written
from mkdocs_epireport.model.vocabulary import names_commit

_NUMBER = re.compile(r"(?<![C:\d])\d++")  # not the column in L7C3 or 7:3
_NUMBER_IN_URL = re.compile(r"(?<![C\d])\d++")  # where 7:9 is a range
_RANGE = re.compile(r"L?\d[^,]*+")
_LINES_IN_TEXT = re.compile(
    r"(?:(?<=\w:)|(?<=[Ll]ine )|(?<=[Ll]ines )|(?<![\w/-])(?=L))"
    r"L?(?P<first>\d{1,9}+)(?:[-–]L?(?P<last>\d{1,9}+))?+(?![\w/]|\.\w)"
)
_ENDS_CODE = set("`|\n")  # a code span, or the table cell around it
_ENDS_YAML = set("'\"\\,[]{}#:")


def citation_edits(item: CitesFile, old: Citation, new: Citation, file: Written, links: Permalinks) -> list[Edit]:
    """Rewrite the path, the lines and the revision of a citation. A stamp goes if `new` has a revision.

    A path that cannot stand where the old one does is left.
    """
    if not _can_write_path(item, old, new):
        new = old._replace(revision=new.revision)
    path, ranges, revision = (part and piece(item.written, *part) for part in item.parts)
    edits = []
    if revision and new.revision:
        edits += _revision_edits(item.written, revision, new.revision, links.source.revision)
    if isinstance(item.citation, UrlCitation):
        return edits + _url_edits(item, old, new, file, links)
    gains_lines = bool(new.ranges and not old.ranges)
    if path and (new.path != old.path or gains_lines):
        prefix = path.text.removesuffix(old.path) if path.text.endswith(old.path) else ""
        edits += replaced(path, prefix + (str(new) if gains_lines else new.path))
    if ranges and new.ranges != old.ranges:
        edits += _range_edits(ranges, new.ranges)
    return edits


def unwritable(new_paths: Mapping[CitesFile, tuple[Citation, Citation]]) -> set[CitesFile]:
    """Find the citations that cannot be given their new path. Each comes with its old place and its new one.

    Ranges such as `a.py:3`, `:8` have one path between them, so it can only change for all of them.
    """
    sharing: list[list[CitesFile]] = []
    for item in sorted(new_paths, key=lambda item: item.at):
        if sharing and item.parts.path is None and isinstance(item.citation, Citation):
            sharing[-1].append(item)
        else:
            sharing.append([item])
    found = set()
    for items in sharing:
        places = {item: new_paths[item] for item in items}
        is_one_path = len({new.path for _, new in places.values()}) == 1
        for item, (old, new) in places.items():
            if new.path != old.path and not (is_one_path and _can_write_path(item, old, new)):
                found.add(item)
    return found


def _can_write_path(item: CitesFile, old: Citation, new: Citation) -> bool:
    """Tell whether the new path has no sign that would end the code span, the table cell or the YAML value."""
    unsafe = _ENDS_CODE | _ENDS_YAML if _is_anchors_value(item) else _ENDS_CODE
    return not (set(new.path) - set(old.path)) & unsafe


def stamp_edits(item: CitesFile, commit: str, file: Written) -> list[Edit]:
    """Make a citation name in full the commit that it is at."""
    written = item.written
    places = [piece(written, *item.parts.revision)] if item.parts.revision else []
    if isinstance(item.citation, UrlCitation):
        places += written_urls(item, file)
    if places:
        return [edit for each in places for word in mentions_of_commit(each, commit) for edit in replaced(word, commit)]
    if _is_anchors_value(item):
        end, stamp = len(written.text.rstrip().rstrip("`")), f" @ {commit}"
    else:
        end, stamp = len(written.text.removesuffix(".")), f" @ `{commit}`"
    return [Edit(written.span(end, end), stamp)]


def written_urls(item: CitesFile, file: Written) -> list[Written]:
    """Find where the URL of a citation is written: in the link or its definition, and again in the text of the link."""
    written, url = item.written, str(item.citation)
    address = re.escape(url.partition("://")[2])
    found = [piece(written, *each.span()) for each in re.finditer(rf"(?:https?://)?{address}", written.text)]
    target = piece(written, *item.parts.path) if item.parts.path else link_target(file, written.at, url)
    if target and not any(overlap(target.at, each.at) for each in found):
        found.append(target)
    return found


def _is_anchors_value(item: CitesFile) -> bool:
    return isinstance(item, Anchor) and item.standing == "anchors-key"


def _revision_edits(citation: Written, revision: Written, commit: str, pin: str) -> list[Edit]:
    """Remove a stamp. A revision that names the pin, or is part of a sentence, names the new commit instead."""
    stamp = re.search(rf"\s*@\s*(`)?{re.escape(revision.text)}(?(1)`)", citation.text)
    if stamp and not names_commit(revision.text, pin):
        return [Edit(citation.span(*stamp.span()), "")]
    return replaced(revision, commit[: len(revision.text)])


def _url_edits(item: CitesFile, old: Citation, new: Citation, file: Written, links: Permalinks) -> list[Edit]:
    urls, edits = written_urls(item, file), []
    for url in urls:
        scheme = "" if "://" in url.text else "https://"
        edits += replaced(url, _url(scheme + url.text, old, new, links).removeprefix(scheme))
    in_text = _link_text_edits(item.written, old, new)
    return edits + [edit for edit in in_text if not any(overlap(edit.at, url.at) for url in urls)]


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
    written = number.findall(text)
    repeats_its_line = len(written) == 2 and written[0] == written[1]  # as in L7-L7
    ends = list(map(str, lines if repeats_its_line else dict.fromkeys(lines)))
    if len(written) == len(ends):
        return number.sub(lambda _: ends.pop(0), text)
    return "-".join(f"L{end}" if text.startswith("L") else end for end in ends)


def _url(url: str, old: Citation, new: Citation, links: Permalinks) -> str:
    """Make a URL name the new place with the least change or, where that fails, in the forge's own form."""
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
    """Update the text of a link where it repeats the path, the file's name or the lines of its URL."""
    text, edits = piece(link, 0, max(link.text.find("]("), 0)), []
    for was, now in ((old.path, new.path), (posixpath.basename(old.path), posixpath.basename(new.path))):
        if was and (found := re.search(rf"(?<![\w/.-]){re.escape(was)}(?![\w/-])", text.text)):
            edits += replaced(piece(text, *found.span()), now)
            break
    if len(new.ranges) != 1 or new.ranges == old.ranges:
        return edits
    for found in _LINES_IN_TEXT.finditer(text.text):
        if ((int(found["first"]), int(found["last"] or found["first"])),) == old.ranges:
            edits += _range_edits(piece(text, *found.span()), new.ranges)
    return edits
