"""The fragments by which links may name a heading."""

import re
import unicodedata
from collections import Counter

from mkdocs_epireport.model.vocabulary import USUAL_SLUGS, SlugStyle

OWN_SLUG = re.compile(r"\s?\{:?\s*+#([\w.:-]++)[^{}]*+\}$")

_SIGNS = re.compile(r"[^\w\s-]")
_GITHUB_SIGNS = re.compile(r"[^\w -]")


def slugify(words: str, style: SlugStyle) -> str:
    """Make the slug that the site's `toc` gives a heading. Python-Markdown is slow to load, so its rule is repeated."""
    if style.function == "pymdownx":
        from pymdownx import slugs  # type: ignore[import-untyped]

        return str(slugs.slugify(**dict(style.options))(words, style.separator))
    if style.function != "unicode" and not words.isascii():
        words = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    gaps = rf"[{re.escape(style.separator)}\s]+"
    return style.separator.join(re.split(gaps, _SIGNS.sub("", words).strip().lower()))


class Slugs:
    """The slugs of one file's headings. Each has the site's slug, with MkDocs' usual one and GitHub's as aliases."""

    def __init__(self, style: SlugStyle = USUAL_SLUGS) -> None:
        self._style = style
        self._slugs: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._github_uses: Counter[str] = Counter()

    def add(self, words: str, declares: str | None) -> str:
        """Give the next heading a slug that no other has. One that declares a record gets its ID, in lower case."""
        own = OWN_SLUG.search(words) if "{" in words else None
        words = words[: own.start()] if own else words
        usual = slugify(words, USUAL_SLUGS)
        of_site = usual if self._style == USUAL_SLUGS else slugify(words, self._style)
        slug = base = declares.lower() if declares else own[1] if own else of_site
        while not slug or slug in self._slugs:
            self._uses[base] += 1
            slug = f"{base}_{self._uses[base]}"
        self._slugs[slug] = slug
        github = _GITHUB_SIGNS.sub("", words.lower()).replace(" ", "-")
        repeat = self._github_uses[github]
        self._github_uses[github] += 1
        for alias in (of_site, usual, f"{github}-{repeat}" if repeat else github, own[1] if own else ""):
            self.alias(alias, slug)
        return slug

    def alias(self, name: str, slug: str) -> None:
        if name:
            self._aliases.setdefault(name, slug)

    def fragments(self) -> dict[str, str]:
        """Map every fragment that names a heading to that heading's slug."""
        return self._aliases | self._slugs
