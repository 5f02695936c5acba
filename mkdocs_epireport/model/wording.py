"""Functions that shape text for messages and pages: shortening, counting, escaping and removing markup."""

import re
from collections.abc import Sequence

# The inline Markdown that a label may have. A group that is named for an HTML element holds that element's text.
MARKUP = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|\*\*(?=\S)(?P<strong>(?:[^*]|\*[^*]{1,200}\*){1,400}?)(?<=\S)\*\*"
    r"|(?<![\w*\\])(?P<sign>[*_])(?![\s*_])(?P<em>[^*]{1,400}?)(?<![\s_])(?P=sign)(?![\w*])"
    r"|\[(?P<a>[^\[\]]{1,400})\]\([^()]{0,2000}\)"
)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def plain_label(label: str) -> str:
    """Remove the inline Markdown from a label, leaving the words that a reader sees."""
    return MARKUP.sub(lambda found: found["code"] or plain_label(found[found.lastgroup or 0]), label)


def squeeze(text: str) -> str:
    """Make each run of whitespace one space, and trim the ends."""
    is_single_spaced = text.isprintable() and "  " not in text  # as most text is, and quicker to tell
    return text.strip() if is_single_spaced else " ".join(text.split())


def shorten(text: str, width: int = 120) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def capitalised(text: str) -> str:
    """Make the first letter a capital, and leave the others as they are."""
    return text[:1].upper() + text[1:]


def count(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun, such as "1 line" or "3 lines"."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def and_list(words: Sequence[str]) -> str:
    """Join words as a sentence does: "a, b and c"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def inert(text: str) -> str:
    """Escape text into one line that neither a terminal nor a CI runner takes for a command."""
    text = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return re.sub(r"^(\s*):(?=:)", r"\1: ", text.replace("##[", "## ["))


def without_credentials(text: str) -> str:
    """Remove the user name and the password from each URL in a text."""
    return _CREDENTIALS.sub("", text)


def code_span(text: str) -> str:
    """Write a Markdown code span that holds exactly `text`."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if text[:1] in "` " or text[-1:] in "` " else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def is_near_miss(written: str, known: str) -> bool:
    """Tell whether `written` is `known` with one character added, dropped, changed, or swapped with the next."""
    if written == known:
        return False
    shared = next((i for i, (a, b) in enumerate(zip(written, known, strict=False)) if a != b), None)
    if shared is None:
        return abs(len(written) - len(known)) == 1
    a, b = written[shared:], known[shared:]
    is_added, is_dropped, is_changed = a[1:] == b, a == b[1:], a[1:] == b[1:]
    is_swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    return is_added or is_dropped or is_changed or is_swapped
