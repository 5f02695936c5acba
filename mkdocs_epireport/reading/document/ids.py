"""Recognises IDs, and words that were meant to be IDs, and makes the findings for those."""

import re
from collections.abc import Sequence

from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import MAX_ID_LENGTH, Vocabulary
from mkdocs_epireport.model.wording import is_near_miss, shorten
from mkdocs_epireport.reading.slugs import OWN_SLUG

_W = r"[0-9A-Za-z_À-ɏͰ-ԯ]"  # not the scripts in which a word may touch the next, such as Chinese
# A whole hyphenated word that starts with capitals. A dot before a digit belongs to it, as in CLM-1.2.
# It opens with a character class, which is what lets the engine skip ordinary text quickly.
ID_WORD = re.compile(rf"[A-Z](?<!{_W}.)(?<!{_W}-.)[A-Z0-9]*+-{_W}+(?:(?:-|\.(?=[0-9])){_W}+)*+(?!-?\*)")
NEAR_SOURCE = re.compile(r"(?<![\w/-])([Ss][Rr][Cc][-_‐‑– ]?\d+)[:,]? \Z")

_LABEL_SIGN = re.compile(r" ?[—–] ?| --?-? ")
_FIRST_WORD = re.compile(r"([^\s:(—]++)(?=$|:| ?[(—–]| --?-? )")
_TYPED_HYPHENS = str.maketrans("‐‑–−", "----")


def split_label(words: str) -> tuple[str, str]:
    """Split `ID` or `ID — Label` into the first word and the label. `words` must be single-spaced."""
    first, *label = _LABEL_SIGN.split(OWN_SLUG.sub("", words) if "{" in words else words, maxsplit=1)
    return ("", "") if " " in first else (first, "".join(label))


def is_mention(word: str, vocabulary: Vocabulary) -> bool:
    """Tell whether a word names a record. `CLM-1.2` does, though no record can have that ID: it is not `CLM-1`."""
    first, dot, _ = word.partition(".")
    return vocabulary.is_id(first) and (not dot or ID_WORD.fullmatch(word) is not None)


def is_nearly_id(word: str, vocabulary: Vocabulary) -> bool:
    """Tell whether a word is no ID, but has the shape of a mistyped one."""
    if vocabulary.is_id(word) or len(parts := re.split("[-_]", word)) < 2 or not re.fullmatch(r"[\w.-]+", word):
        return False
    if any(part in vocabulary.kinds for part in parts[:-1][:2]):
        return True
    if len(parts) < 3:
        return False
    if word.islower() or parts[0].isupper():
        prefixed = parts[1].upper() in vocabulary.kinds and len(parts[0]) <= 3
        mistyped = parts[1].isupper() and any(is_near_miss(parts[1], kind) for kind in vocabulary.kinds)
        return prefixed or mistyped
    return False


def near_id_in_heading(words: str, vocabulary: Vocabulary) -> str | None:
    """Return the word that stands where a declaring heading has its ID, if it is nearly an ID."""
    found = _FIRST_WORD.match(OWN_SLUG.sub("", words))
    if found is None or vocabulary.is_id(found[1]):
        return None
    word = found[1].translate(_TYPED_HYPHENS)
    has_label = bool(split_label(words)[1])
    is_near = vocabulary.is_id(word) or is_nearly_id(word, vocabulary) or (has_label and vocabulary.as_id(word))
    return found[1] if is_near and not word.upper().startswith("SRC") else None


def missing_id(at: Span, name: str | None, keys: Sequence[str]) -> Finding:
    """Make the finding for a file with no `id` that is named like the ID `name`, or else has the `keys` of a record."""
    if name:
        message = f"this file is named like the record {name}, but has no id"
        hint = f"add 'id: {name}' to its front matter, or rename the file if it is a report"
    else:
        message = f"this file has the keys '{keys[0]}' and '{keys[1]}' of a record, but no id"
        hint = "add 'id: …' to its front matter, or rename the keys if it is a report"
    return Finding("missing-id", at, message, hint)


def malformed_id(word: str, at: Span, vocabulary: Vocabulary, verb: str = "declares") -> Finding:
    """Make the finding for a word that is nearly an ID. `verb` says what it fails to do."""
    if len(word) > MAX_ID_LENGTH:
        hint = f"shorten it to the limit of {MAX_ID_LENGTH} characters"
    elif corrected := vocabulary.as_id(re.sub(r"(?i)^(src) ?(?=\d)", r"\1-", word.translate(_TYPED_HYPHENS))):
        hint = f"write {corrected}"
    else:
        hint = f"an ID is [PREFIX-]KIND-name, with a lower-case name and a kind of {', '.join(vocabulary.kinds)}"
    return Finding("malformed-id", at, f"'{shorten(word)}' is not an ID, so it {verb} nothing", hint)
