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
    def items(self, document: Document) -> Iterable[C]: ...

    @abstractmethod
    def files_to_read(self, item: C, citation: Citation) -> Iterable[str]:
        """They are had in one batch, before any item is verified."""

    @abstractmethod
    def verify(self, item: C, citation: Citation, source: OpenSource) -> R | Fault | Skipped | None:
        """None if it proves to be no evidence."""

    @abstractmethod
    def failed(self, item: C, citation: Citation | None, fault: Fault) -> R: ...

    def likeness(self, item: C) -> Hashable:
        """Items with the same are bound to their source once. It covers all that the other methods ask of an item."""
        return item

    def queries(self, item: C) -> Iterable[Query]:
        """They are run together, before any item is verified."""
        return ()

    def is_certain(self, item: C) -> bool:
        """Whether it is evidence by its form alone, whatever the sources are."""
        return True

    def needs_file(self, item: C) -> bool:
        """Tell whether an item is evidence only if the tree has a file at its path."""
        return False

    def applies_to(self, item: C, citation: Citation, source: Source) -> bool:
        return True

    def fault_as_written(self, item: C) -> Fault | None:
        return None

    def quoted(self, item: C) -> str:
        """The text that it says the source has."""
        return ""
