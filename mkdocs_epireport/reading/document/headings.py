"""What a heading declares, and the fragments by which links may name it."""

import re
import unicodedata
from collections import Counter

from mkdocs_epireport.model.findings import Finding
from mkdocs_epireport.model.spans import Span
from mkdocs_epireport.model.vocabulary import Vocabulary
from mkdocs_epireport.model.wording import is_near_miss, shorten

_LABELLED = re.compile(r"(\S+?)(?:(?:\s*[—–]\s*|\s+--?-?\s+)(.+))?")
_OWN_ID = re.compile(r"\s*\{:?\s*#([\w.:-]+)[^{}]*\}$")


def split_label(words: str) -> tuple[str, str]:
    """The first word and the label of `ID` or `ID — Label`."""
    found = _LABELLED.fullmatch(_OWN_ID.sub("", words))
    return (found[1], found[2] or "") if found else ("", "")


def is_nearly_id(word: str, vocabulary: Vocabulary) -> bool:
    parts = re.split("[-_]", word)
    if len(parts) < 2 or not re.fullmatch(r"[\w.-]+", word) or vocabulary.is_id(word):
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


def malformed_id(word: str, at: Span, vocabulary: Vocabulary, verb: str = "declares") -> Finding:
    shape = f"an ID is [PREFIX-]KIND-name, with a lower-case name and a kind of {', '.join(vocabulary.kinds)}"
    corrected = vocabulary.as_id(word)
    hint = f"write {corrected}" if corrected else shape
    return Finding("malformed-id", at, f"'{shorten(word)}' is not an ID, so it {verb} nothing", hint)


class Slugs:
    """A heading gets the slug that MkDocs would give it, and answers to GitHub's as well."""

    def __init__(self) -> None:
        self._slugs: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._github_uses: Counter[str] = Counter()

    def add(self, words: str, declares: str | None) -> str:
        own = _OWN_ID.search(words)
        words = _OWN_ID.sub("", words)
        ascii_words = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
        usual = re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", ascii_words).strip().lower())
        slug = base = declares.lower() if declares else own[1] if own else usual
        while not slug or slug in self._slugs:
            self._uses[base] += 1
            slug = f"{base}_{self._uses[base]}"
        self._slugs[slug] = slug
        github = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
        repeat = self._github_uses[github]
        self._github_uses[github] += 1
        for alias in (usual, f"{github}-{repeat}" if repeat else github, own[1] if own else ""):
            self.alias(alias, slug)
        return slug

    def alias(self, name: str, slug: str) -> None:
        if name:
            self._aliases.setdefault(name, slug)

    def fragments(self) -> dict[str, str]:
        return self._aliases | self._slugs
