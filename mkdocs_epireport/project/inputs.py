"""What a result rests on in the tree: each question that was put to the layout while it was made, with its answer.

A result is still right wherever the same questions get the same answers. So no reader declares what it depends on.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

from mkdocs_epireport.git.trees import MAX_FILE_BYTES, Entry
from mkdocs_epireport.model.analysis import AnalysisName
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.runtime.cache import digest

Listing: TypeAlias = Literal["files", "docs", "pages"]
Topic: TypeAlias = Literal[Listing, "content", "names", "files_of", "owner", "report_page", "is_ours"]
Question: TypeAlias = tuple[Topic, str | None]
Inputs: TypeAlias = dict[Question, str]


class Answers:
    """What one layout says to each question."""

    def __init__(self, layout: Layout, previous: "Answers | None" = None) -> None:
        self.layout = layout
        # Each file's digest, with the entry that it had then.
        self._digests: dict[str, tuple[Entry | None, str]] = previous._digests if previous else {}

    def agree_with(self, inputs: Inputs) -> bool:
        return all(self.to(question) == answer for question, answer in inputs.items())

    def to(self, question: Question) -> str:
        topic: Topic
        subject: Any
        topic, subject = question
        layout = self.layout
        match topic:
            case "content":
                return self._content(subject)
            case "files" | "docs" | "pages":
                entry = getattr(layout, topic).get(subject)
                return repr(entry and (entry.symlink, entry.size > MAX_FILE_BYTES))
            case "names":
                return digest(*getattr(layout, subject))
            case "files_of":
                return digest(*layout.files_of(subject))
            case "report_page" if subject not in layout.files:
                return repr(None)
        return repr(getattr(layout, topic)(subject))

    def _content(self, path: str) -> str:
        entry = self.layout.entry(path)
        if entry is None or self._digests.get(path, (None,))[0] != entry:
            try:
                self._digests[path] = entry, _digest_of(self.layout.tree.read(path))
            except OSError as error:
                self._digests[path] = entry, _digest_of(error)
        return self._digests[path][1]


def _digest_of(content: bytes | OSError) -> str:
    return hashlib.sha256(content).hexdigest() if isinstance(content, bytes) else f"error {content.errno}"


class TracedLayout(Layout):
    """Answers as the layout does, and notes each question in `inputs`.

    It has none of that layout's private state, so a method that is not traced fails at once.
    """

    def __init__(self, answers: Answers) -> None:
        self.inputs: Inputs = {}
        self._answers = answers
        self._layout = layout = answers.layout
        self.settings = layout.settings
        self.tree = _TracedTree(layout, self.inputs)
        self.files = _TracedListing(layout, "files", self._note)
        self.docs = _TracedListing(layout, "docs", self._note)
        self.pages = _TracedListing(layout, "pages", self._note)

    def has_same_file(self, path: str, earlier: Inputs) -> bool:
        """Whether a file of the records is as it was when it was read for an earlier result."""
        questions: list[Question] = [("files", path), ("content", path)]
        if not all(question in earlier and self._answers.to(question) == earlier[question] for question in questions):
            return False
        self.inputs.update((question, earlier[question]) for question in questions)
        return True

    def _note(self, question: Question) -> None:
        if question not in self.inputs:
            self.inputs[question] = self._answers.to(question)

    def files_of(self, name: AnalysisName) -> list[str]:
        self._note(("files_of", name))
        return self._layout.files_of(name)

    def owner(self, folder: str) -> AnalysisName:
        self._note(("owner", folder))
        return self._layout.owner(folder)

    def report_page(self, path: str) -> str:
        self._note(("report_page", path))
        return self._layout.report_page(path)

    def is_ours(self, path: str) -> bool:
        self._note(("is_ours", path))
        return self._layout.is_ours(path)


class _TracedListing(Mapping[str, Entry]):
    def __init__(self, layout: Layout, listing: Listing, note: Callable[[Question], None]) -> None:
        self._layout = layout
        self._listing = listing
        self._note = note

    def __getitem__(self, path: str) -> Entry:
        self._note((self._listing, path))
        return self._entries()[path]

    def __iter__(self) -> Iterator[str]:
        self._note(("names", self._listing))
        return iter(self._entries())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _entries(self) -> Mapping[str, Entry]:
        entries: Mapping[str, Entry] = getattr(self._layout, self._listing)
        return entries


class _TracedTree:
    """Notes the bytes that were really read, so that a save during a run cannot pair old results with new text."""

    def __init__(self, layout: Layout, inputs: Inputs) -> None:
        self._tree = layout.tree
        self._inputs = inputs

    def listing(self, folder: str, *, follow_symlinks: bool = False, depth: int | None = None) -> dict[str, Entry]:
        raise NotImplementedError("readers get their listings from the layout")

    def read(self, path: str) -> bytes:
        try:
            content = self._tree.read(path)
        except OSError as error:
            self._inputs.setdefault(("content", path), _digest_of(error))
            raise
        self._inputs.setdefault(("content", path), _digest_of(content))
        return content
