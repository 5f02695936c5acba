"""What verification needs to know of a kind of evidence."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from mkdocs_epireport.evidence.faults import Fault
from mkdocs_epireport.evidence.open_source import OpenSource
from mkdocs_epireport.model.citations import Citation, Skipped
from mkdocs_epireport.model.documents import Document, Source
from mkdocs_epireport.model.results import Cited, Result
from mkdocs_epireport.model.searches import Query

C = TypeVar("C", bound=Cited)
R = TypeVar("R", bound=Result)


class EvidenceKind(ABC, Generic[C, R]):
    @abstractmethod
    def items(self, document: Document) -> Iterable[C]:
        """List the pieces of evidence of this kind in a document."""

    @abstractmethod
    def files_to_read(self, item: C, citation: Citation) -> Iterable[str]:
        """List the files whose text is needed to verify an item. Those of all items are fetched in one batch."""

    @abstractmethod
    def verify(self, item: C, citation: Citation, source: OpenSource) -> R | Fault | Skipped | None:
        """Verify an item against its source. Return None if it proves to be no evidence."""

    @abstractmethod
    def failed(self, item: C, citation: Citation | None, fault: Fault) -> R:
        """Make the result of an item that is not verified."""

    def binding_key(self, item: C) -> Hashable:
        """Return all that binding an item to its source depends on. Items with the same key are bound once."""
        return item

    def queries(self, item: C) -> Iterable[Query]:
        """List the searches that are needed to verify an item. Those of all items are run together."""
        return ()

    def is_certain(self, item: C) -> bool:
        """Tell whether an item is evidence by its form alone, whatever the sources are."""
        return True

    def needs_file(self, item: C) -> bool:
        """Tell whether an item is evidence only if the tree has a file at its path."""
        return False

    def applies_to(self, item: C, citation: Citation, source: Source) -> bool:
        """Tell whether an item is evidence when it cites this source."""
        return True

    def fault_as_written(self, item: C) -> Fault | None:
        """Return what is wrong with an item whatever its source holds."""
        return None

    def quoted(self, item: C) -> str:
        """Return the text that an item says the source has."""
        return ""
