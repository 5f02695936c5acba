"""The fragments by which links may name a heading."""

import re
import unicodedata
from collections import Counter

OWN_SLUG = re.compile(r"\s?\{:?\s*+#([\w.:-]++)[^{}]*+\}$")


class Slugs:
    """A heading gets the slug that MkDocs would give it, and answers to GitHub's as well."""

    def __init__(self) -> None:
        self._slugs: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._github_uses: Counter[str] = Counter()

    def add(self, words: str, declares: str | None) -> str:
        own = OWN_SLUG.search(words)
        words = OWN_SLUG.sub("", words)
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
