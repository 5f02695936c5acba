"""The text of either side of a change, with the edits undone that only follow from a rename or a moved pin."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Analysis
from mkdocs_epireport.model.vocabulary import names_commit
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.ids import ID_WORD

_HEX_WORD = re.compile(r"\b[0-9a-f]{7,64}\b")
_LOWER_WORD = re.compile(r"(?<![\w-])(on-)?([a-z0-9]+(?:-[a-z0-9]+)++)")


class Replacements(NamedTuple):
    """Old → new."""

    files: Mapping[str, str] = {}  # by their paths in the analysis
    commits: Mapping[str, str] = {}
    phrases: Mapping[str, str] = {}


def file_name(analysis: Analysis, file: str) -> str:
    return paths.under(analysis.folder, file) or file


def with_new_ids(text: str, ids: Mapping[str, str]) -> str:
    return ID_WORD.sub(lambda word: ids.get(word[0], word[0]), text) if ids else text


class Wording:
    """Both sides get the new IDs. The old one also gets `replacements`, unless the new one has kept that very text."""

    def __init__(
        self,
        analysis: Analysis,
        ids: Mapping[str, str],
        replacements: Replacements | None = None,
        new_texts: Collection[str] = (),
    ) -> None:
        self.analysis = analysis
        self.texts: set[str] = set()  # all that `text` has given
        self._ids = ids
        self._lower_ids = {old.lower(): new.lower() for old, new in ids.items()}
        self._replacements = replacements or Replacements()
        self._new_texts = new_texts
        phrases = "|".join(map(re.escape, sorted(self._replacements.phrases, key=len, reverse=True)))
        self._phrase = re.compile(rf"(?<![\w/.-])(?:{phrases})(?![\w/-]|[:,.]\w)") if phrases else None

    def id(self, record_id: str) -> str:
        return self._ids.get(record_id, record_id)

    def file(self, file: str) -> str:
        return self.report(file_name(self.analysis, file))

    def report(self, name: str) -> str:
        """By its path within the analysis."""
        return self._replacements.files.get(name, name)

    def address(self, href: str) -> str:
        """An ID may be a file's name or, in lower case, a fragment."""
        href = _LOWER_WORD.sub(lambda word: (word[1] or "") + self._lower_ids.get(word[2], word[2]), href)
        return self.text(href)

    def text(self, text: str) -> str:
        written = with_new_ids(squeeze(text), self._ids)
        replaced = self._replaced(written)
        text = written if written in self._new_texts and replaced not in self._new_texts else replaced
        self.texts.add(text)
        return text

    def _replaced(self, text: str) -> str:
        if self._phrase:
            text = self._phrase.sub(lambda phrase: self._replacements.phrases[phrase[0]], text)
        return _HEX_WORD.sub(self._new_commit, text) if self._replacements.commits else text

    def _new_commit(self, word: re.Match[str]) -> str:
        commits = self._replacements.commits.items()
        return next((new[: len(word[0])] for old, new in commits if names_commit(word[0], old)), word[0])
