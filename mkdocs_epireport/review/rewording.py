"""The text of either side of a change, with the edits undone that only follow from a rename or a moved pin."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.analysis import Unit
from mkdocs_epireport.model.vocabulary import names_commit
from mkdocs_epireport.model.wording import squeeze
from mkdocs_epireport.reading.document.ids import ID_WORD

_HEX_WORD = r"\b[0-9a-f]{7,64}\b"
_CONTEXT_CHARACTERS = (40, 12, 3)
_LOWER_WORD = re.compile(r"(?<![\w-])(on-)?([a-z0-9]+(?:-[a-z0-9]+)++)")


class Replacements(NamedTuple):
    """The new name of each renamed file, commit of a moved pin, and corrected citation, by its old one."""

    files: Mapping[str, str] = {}  # by their paths in the analysis
    commits: Mapping[str, str] = {}
    phrases: Mapping[str, str] = {}


def file_name(unit: Unit, file: str) -> str:
    return paths.under(unit.folder, file) or file


def with_new_ids(text: str, ids: Mapping[str, str]) -> str:
    return ID_WORD.sub(lambda word: ids.get(word[0], word[0]), text) if ids else text


class Wording:
    """Rewrites the text of one side of a change, so that it can be compared with the other.

    Both sides get the new IDs. The old side also gets `replacements`, wherever the new one has made them.
    """

    def __init__(
        self,
        unit: Unit,
        ids: Mapping[str, str],
        replacements: Replacements | None = None,
        new_texts: Collection[str] = (),
    ) -> None:
        self.unit = unit
        self.texts: set[str] = set()  # all that `text` has given
        self._ids = ids
        self._lower_ids = {old.lower(): new.lower() for old, new in ids.items()}
        self._replacements = replacements or Replacements()
        self._new_texts = new_texts
        phrases = "|".join(map(re.escape, sorted(self._replacements.phrases, key=len, reverse=True)))
        patterns = [rf"(?<![\w/.-])(?:{phrases})(?![\w/-]|[:,.]\w)"] if phrases else []
        patterns += [_HEX_WORD] if self._replacements.commits else []
        self._replaceable = re.compile(f"({'|'.join(patterns)})") if patterns else None

    def id(self, record_id: str) -> str:
        return self._ids.get(record_id, record_id)

    def file(self, file: str) -> str:
        return self.report(file_name(self.unit, file))

    def report(self, name: str) -> str:
        """Return the new path of a report within the analysis, given its old one."""
        return self._replacements.files.get(name, name)

    def address(self, href: str) -> str:
        """Rewrite the address of a link, in which an ID may be a file's name or, in lower case, a fragment."""
        href = _LOWER_WORD.sub(lambda word: (word[1] or "") + self._lower_ids.get(word[2], word[2]), href)
        return self.text(href)

    def text(self, text: str) -> str:
        text = with_new_ids(squeeze(text), self._ids)
        if self._replaceable and len(parts := self._replaceable.split(text)) > 1:
            text = self._followed(parts)
        self.texts.add(text)
        return text

    def _followed(self, parts: list[str]) -> str:
        """Apply the replacements to a text that was split at the names to replace.

        A name stays if the words around it show that the new text has kept it.
        """
        replaced = [self._replacement(part) if index % 2 else part for index, part in enumerate(parts)]
        for whole in map("".join, (replaced, parts)):
            if whole in self._new_texts:
                return whole
        done = f"\n{parts[0]}"
        for kept, new, after in zip(parts[1::2], replaced[1::2], parts[2::2], strict=True):
            contexts = ((done[-size:], after[:size]) for size in (len(done), *_CONTEXT_CHARACTERS))
            found = ([each for each in (new, kept) if left + each + right in self._new] for left, right in contexts)
            done += next(filter(None, found), [new])[0] + after
        return done[1:]

    @cached_property
    def _new(self) -> str:
        return "".join(f"\n{text}" for text in self._new_texts)

    def _replacement(self, part: str) -> str:
        commits = self._replacements.commits.items()
        commit = next((new[: len(part)] for old, new in commits if names_commit(part, old)), part)
        return self._replacements.phrases.get(part, commit)
