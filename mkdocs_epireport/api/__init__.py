"""The Python API. It is public under the names that the package itself exports."""

from mkdocs_epireport.api.loading import load
from mkdocs_epireport.api.values import (
    Analysis,
    Anchor,
    Finding,
    LedgerEntry,
    Link,
    Project,
    Quotation,
    Record,
    Search,
    Source,
)
from mkdocs_epireport.model.errors import CannotRun

__all__ = [
    "Analysis",
    "Anchor",
    "CannotRun",
    "Finding",
    "LedgerEntry",
    "Link",
    "Project",
    "Quotation",
    "Record",
    "Search",
    "Source",
    "load",
]
