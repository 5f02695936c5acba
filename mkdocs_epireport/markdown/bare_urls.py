"""URLs that stand in running text. The parser knows none, and cuts one at each escape and each `__`."""

import re
from collections.abc import Sequence
from html import unescape

from mkdocs_epireport.markdown.blocks import Inline

_OPENING = re.compile(r"https?://")
_URL = re.compile(r"[^\s<>—–…“”‘’„«»‹›\u3001-\u3011\uff01-\uff0f\uff1a-\uff20]*+")
_FINAL_SIGNS = ".,;:!?*'\"\\"
_BRACKETS = {")": "(", "]": "["}
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w++;")


def without_escapes(written: str) -> str:
    """Replace the backslash escapes and the entities of Markdown by the characters that they stand for."""
    return _ESCAPE.sub(lambda found: found[1] or unescape(found[0]), written)


def with_bare_urls(text: str, inlines: Sequence[Inline]) -> Sequence[Inline]:
    """Give each bare URL an `autolink` of its own, in place of the text that it covers."""
    if not inlines or text.find("://", inlines[0].start, inlines[-1].end) < 0:
        return inlines
    found: list[Inline] = []
    reached = 0  # the end of the last URL
    for index, inline in enumerate(inlines):
        if inline.kind != "text":
            found.append(inline)
            continue
        start = max(inline.start, reached)
        while opening := _OPENING.search(text, start, inline.end):
            url = _without_final_signs(text[opening.start() : _end_of_url(text, opening.end(), inlines, index)])
            reached = max(opening.start() + len(url), opening.end())
            found.append(Inline("text", start, opening.start(), text[start : opening.start()]))
            if reached > opening.end():
                found.append(Inline("autolink", opening.start(), reached, without_escapes(url)))
            start = reached
        if start < inline.end:
            found.append(Inline("text", start, inline.end, text[start : inline.end]))
    return found


def _end_of_url(text: str, start: int, inlines: Sequence[Inline], index: int) -> int:
    """Find the end of the URL that goes on at `start`, in `inlines[index]`.

    Emphasis that opens inside the URL is a part of it. The end of emphasis around the URL is its end too.
    """
    opened = ""  # the signs of emphasis that have opened inside the URL
    while True:
        inline = inlines[index]
        rest = _URL.match(text, max(start, inline.start), inline.end)
        if rest and rest.end() < inline.end:
            return rest.end()
        index += 1
        following = inlines[index] if index < len(inlines) and inlines[index].kind == "text" else None
        if opened and text.startswith(opened, inline.end):
            end, opened = inline.end + len(opened), ""
        else:
            end = inline.end
        if following is None or _is_ending_entity(text, following):
            return end
        signs = text[end : following.start].removesuffix("\\")
        if signs and (opened or not text[following.start].isalnum()):
            return end
        opened = opened or signs


def _is_ending_entity(text: str, inline: Inline) -> bool:
    """Tell whether an inline is an entity such as `&nbsp;` or `&quot;`, for a character that ends a URL."""
    is_entity = text[inline.start] == "&" and len(inline.value) < inline.end - inline.start
    return is_entity and (inline.value in _FINAL_SIGNS or not _URL.fullmatch(inline.value))


def _without_final_signs(url: str) -> str:
    """Drop the punctuation of the sentence. A bracket stays if it closes one of the URL's own."""
    unmatched = {closing: url.count(closing) - url.count(opening) for closing, opening in _BRACKETS.items()}
    end = len(url)
    while url[end - 1] in _FINAL_SIGNS or unmatched.get(url[end - 1], 0) > 0:
        end -= 1
        if url[end] in unmatched:
            unmatched[url[end]] -= 1
    return url[:end]
