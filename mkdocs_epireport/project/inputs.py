"""The inputs of a result: each thing in the tree that was looked at while it was made, with a fingerprint of it.

A result holds wherever its inputs have the same fingerprints. They are noted as the readers use the layout, so no
reader has to declare what it depends on.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

from mkdocs_epireport.git.trees import MAX_FILE_BYTES, Entry
from mkdocs_epireport.model.analysis import UnitKey
from mkdocs_epireport.reading.layout import Layout
from mkdocs_epireport.runtime.cache import digest

# The attributes of a layout that list files.
Listing: TypeAlias = Literal["files", "docs", "pages"]
# A file's entry in a listing, a file's content, all names in a listing, or what a method of the layout returns.
Aspect: TypeAlias = Literal[Listing, "content", "names", "files_of", "owner", "report_page", "is_ours"]
# One thing that a result depends on, such as ("content", "records/acme/index.md").
Dependency: TypeAlias = tuple[Aspect, str | UnitKey]
# The fingerprint that each dependency had when the result was made.
Inputs: TypeAlias = dict[Dependency, str]


class InputFingerprints:
    """The fingerprint of any dependency in one state of the tree."""

    def __init__(self, layout: Layout, previous: "InputFingerprints | None" = None) -> None:
        self.layout = layout
        # Each file's digest, with the entry that the file had then. It is hashed again only if that entry changes.
        self._digests: dict[str, tuple[Entry | None, str]] = previous._digests if previous else {}

    def match(self, inputs: Inputs) -> bool:
        """Tell whether a result with these inputs holds in this state of the tree."""
        return all(self.of(dependency) == fingerprint for dependency, fingerprint in inputs.items())

    def of(self, dependency: Dependency) -> str:
        aspect: Aspect
        subject: Any
        aspect, subject = dependency
        layout = self.layout
        match aspect:
            case "content":
                return self._of_content(subject)
            case "files" | "docs" | "pages":
                entry = getattr(layout, aspect).get(subject)
                return repr(None if entry is None else (entry.symlink, entry.size > MAX_FILE_BYTES))
            case "names":
                return digest(*getattr(layout, subject))
            case "files_of":
                return digest(*layout.files_of(subject))
            case "owner":
                return repr(layout.owner(subject))
            case "report_page":
                return repr(layout.report_page(subject) if subject in layout.files else None)
            case "is_ours":
                return repr(layout.is_ours(subject))

    def _of_content(self, path: str) -> str:
        entry = self.layout.entry(path)
        if entry is None or path not in self._digests or self._digests[path][0] != entry:
            try:
                self._digests[path] = entry, _digest_of(self.layout.tree.read(path))
            except OSError as error:
                self._digests[path] = entry, _digest_of(error)
        return self._digests[path][1]


def _digest_of(content: bytes | OSError) -> str:
    return hashlib.sha256(content).hexdigest() if isinstance(content, bytes) else f"error {content.errno}"


class TracedLayout(Layout):
    """A view of a layout that notes in `inputs` all that it is asked.

    It has none of that layout's private state, so a method that is not traced fails at once.
    """

    def __init__(self, fingerprints: InputFingerprints) -> None:
        self.inputs: Inputs = {}
        self._fingerprints = fingerprints
        self._layout = layout = fingerprints.layout
        self.settings = layout.settings
        self.tree = _TracedTree(layout, self.inputs)
        self.files = _TracedListing(layout, "files", self._note)
        self.docs = _TracedListing(layout, "docs", self._note)
        self.pages = _TracedListing(layout, "pages", self._note)

    def has_same_file(self, path: str, earlier: Inputs) -> bool:
        """Tell whether a file of the records is as an earlier result read it. If so, it is an input of this one too."""
        dependencies: list[Dependency] = [("files", path), ("content", path)]
        if any(each not in earlier or self._fingerprints.of(each) != earlier[each] for each in dependencies):
            return False
        self.inputs.update((each, earlier[each]) for each in dependencies)
        return True

    def files_of(self, key: UnitKey) -> list[str]:
        self._note(("files_of", key))
        return self._layout.files_of(key)

    def owner(self, folder: str) -> UnitKey:
        self._note(("owner", folder))
        return self._layout.owner(folder)

    def report_page(self, path: str) -> str:
        self._note(("report_page", path))
        return self._layout.report_page(path)

    def is_ours(self, path: str) -> bool:
        self._note(("is_ours", path))
        return self._layout.is_ours(path)

    def _note(self, dependency: Dependency) -> None:
        if dependency not in self.inputs:
            self.inputs[dependency] = self._fingerprints.of(dependency)


class _TracedListing(Mapping[str, Entry]):
    """A listing of a layout that notes each path that is looked up, and all names if it is iterated."""

    def __init__(self, layout: Layout, listing: Listing, note: Callable[[Dependency], None]) -> None:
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
    """A tree that notes the bytes that it gives, so that a save during a run cannot pair old results with new text."""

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
