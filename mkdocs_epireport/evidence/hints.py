"""The hints for a path or a quotation that is not at the pin: what is closest to it, and what to write."""

import difflib
import html
import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TypeAlias

from mkdocs_epireport.evidence.matching import MAX_PLACES, Place, SourceText
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.model.citations import Citation, Quotation, UrlCitation, attribution, quotation_block
from mkdocs_epireport.model.wording import shorten, squeeze

# Formatters swap and escape emphasis, change bullets, count lists anew, and pad tables and rules.
_MARKDOWN_SIGNS = re.compile(r"[\\*_`~#>\s]|(?<![^\s\\])(?:[-+]|\d{1,9}\\?[.)])(?!\S)|:?-{3,}+:?|={3,}|\|")
# In a fence that names its language, they also format the code.
_CODE_SIGNS = re.compile(r"""[\s"';,()]""")
_NAMES_LANGUAGE = re.compile(r"\s*[`~]+ ?(?!text\b)\w")
_MAX_SOURCE_LINES = 20_000
_MAX_SHOWN_LINES = 40
_COMPARED_PATHS = 3000
_CLOSE_NAME = 0.7  # the least similarity, of 1, of a name that was probably meant

# Gives a place in the form in which an attribution has to name it.
Cite: TypeAlias = Callable[[Citation], Citation | UrlCitation]


def closest_path(path: str, snapshot: Snapshot) -> str:
    """Say what was probably meant by a path that is not a file at the pin."""
    forward = path.replace("\\", "/")
    if forward != path:
        return f"write the path with /, not with a backslash: {forward}"
    if (entry := snapshot.find(path)) and not entry.is_file:
        return "this is a folder: name a file in it"
    name, folder = posixpath.basename(path.rstrip("/")).lower(), posixpath.dirname(path)
    namesakes = [other for other in snapshot.entries if other.lower().rpartition("/")[2] == name]
    # A file that has moved is most often still under the folders that it was in.
    folders = set(folder.lower().split("/"))
    namesakes = [other for other in namesakes if folders.issubset(other.lower().split("/"))] or namesakes
    candidates = namesakes or _with_close_names(name, sorted(snapshot.entries, key=lambda p: not p.startswith(folder)))
    closest = difflib.get_close_matches(path[:200], candidates[:_COMPARED_PATHS], 1, 0 if namesakes else 0.6)
    return f"closest is {closest[0]}" if closest else "give the path from the root of the source, as it is at the pin"


def _with_close_names(name: str, paths: list[str]) -> list[str]:
    """Keep the paths that end in nearly this name. A shared folder or extension does not make two paths close."""

    def stem(path: str) -> str:
        return posixpath.splitext(posixpath.basename(path))[0].lower()

    stems = {path: stem(path) for path in paths[:_COMPARED_PATHS]}
    close = difflib.get_close_matches(stem(name)[:200], set(stems.values()), _COMPARED_PATHS, _CLOSE_NAME)
    return [path for path in stems if stems[path] in close]


def closest_passage(
    quoted: str,
    citation: Citation,
    text: SourceText,
    others: Iterable[tuple[str, SourceText]],
    *,
    cite: Cite = lambda place: place,
    shows_source: bool,
) -> str:
    """Say where text that was not found may be. Without `shows_source`, the hint has no text of the source."""
    if citation.ranges and (places := text.find(quoted)):
        return f"it is outside those lines: {attributions(citation, places, cite)}"
    needle = squeeze(quoted)
    if cut := text.within(citation.ranges).cut_word(needle):
        word = f"the word '{cut.word}'" if shows_source else "a word"
        return f"it {'starts' if cut.is_at_start else 'ends'} inside {word}, at line {cut.line}: quote whole words"
    for path, other in others:
        if needle in other.whole.text and (places := other.find(quoted)):
            return f"it is in {path}, at line {places[0].lines[0]}"
    if number := text.closest(quoted):
        line = f": {shorten(squeeze(text.lines[number - 1]), 200)}" if shows_source else ""
        return f"closest is line {number}{line}"
    return "nothing there is like it; 'epireport quote' prints lines as they are at the pin"


def attributions(citation: Citation, places: list[Place], cite: Cite) -> str:
    """Advise the attributions that would each pick one of the places where a quotation was found."""
    lines = [place.lines for place in places]
    ready = [attribution(cite(citation.with_lines(pair))) for pair in dict.fromkeys(lines)]
    advice = f"write {' or '.join(ready)}{' or a later place' if len(places) == MAX_PLACES else ''}"
    if len(ready) == len(lines):
        return advice
    return "it repeats within a line, so quote more of it" + (f"; or {advice}" if len(ready) > 1 else "")


def after_formatter(
    quotation: Quotation, citation: Citation, text: SourceText, *, cite: Cite, shows_source: bool
) -> str | None:
    """Offer the lines at the pin in the fenced form, if only what a formatter rewrites keeps them from matching."""
    is_safe = quotation.fenced and not _NAMES_LANGUAGE.match(quotation.text)
    if is_safe or len(text.lines) > _MAX_SOURCE_LINES or text.find(quotation.content, may_cut_words=True):
        return None
    signs = _CODE_SIGNS if quotation.fenced else _MARKDOWN_SIGNS
    needle, lines = signs.sub("", html.unescape(quotation.content)), text.without(signs)
    ends, whole = list(accumulate(map(len, lines))), "".join(lines)
    first_cited = min((first for first, _ in citation.ranges), default=1)
    lines_start = ends[first_cited - 2] if first_cited > 1 else 0
    start = whole.find(needle, lines_start) if needle else -1
    if start < 0:
        return None
    first, last = (bisect_right(ends, offset) + 1 for offset in (start, start + len(needle) - 1))
    passage = "\n".join(line.rstrip() for line in text.lines[first - 1 : last])
    place = citation._replace(ranges=((first, last),))
    cause = "only signs differ, as after a formatter: write it in the fenced form, which formatters leave alone"
    if not shows_source or last - first >= _MAX_SHOWN_LINES or len(passage) > 200 * _MAX_SHOWN_LINES:
        return f"{cause}; 'epireport quote' prints that for {place}"
    cited = citation._replace(ranges=()) if len(text.find(passage)) == 1 else place
    return f"{cause}:\n{quotation_block(passage, cite(cited), fenced=True)}".rstrip()
