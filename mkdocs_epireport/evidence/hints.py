"""What to try when a path or a quotation is not at the pin."""

import difflib
import posixpath
from collections.abc import Callable, Iterable
from typing import TypeAlias

from mkdocs_epireport.evidence.matching import MAX_PLACES, Place, SourceText
from mkdocs_epireport.evidence.sources.snapshot import Snapshot
from mkdocs_epireport.model.citations import Citation, UrlCitation
from mkdocs_epireport.model.quoting import attribution
from mkdocs_epireport.model.wording import shorten, squeeze

_COMPARED_PATHS = 3000

# Gives a place in the form in which an attribution has to name it.
Cite: TypeAlias = Callable[[Citation], Citation | UrlCitation]


def closest_path(path: str, snapshot: Snapshot) -> str:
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
    candidates = namesakes or sorted(snapshot.entries, key=lambda other: not other.startswith(folder))
    closest = difflib.get_close_matches(path[:200], candidates[:_COMPARED_PATHS], 1, 0 if namesakes else 0.6)
    return f"closest is {closest[0]}" if closest else "give the path from the root of the source, as it is at the pin"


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
    lines = [place.lines for place in places]
    ready = [attribution(cite(citation.with_lines(pair))) for pair in dict.fromkeys(lines)]
    advice = f"write {' or '.join(ready)}{' or a later place' if len(places) == MAX_PLACES else ''}"
    if len(ready) == len(lines):
        return advice
    return "it repeats within a line, so quote more of it" + (f"; or {advice}" if len(ready) > 1 else "")
