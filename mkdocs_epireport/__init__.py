"""Cross-linked MkDocs sites from epistemic reports. The names in `__all__` are public, and every module is private."""

TYPE_CHECKING = False  # as in `typing`, which is slow to load
if TYPE_CHECKING:
    from mkdocs_epireport.api import (
        Analysis,
        Anchor,
        CannotRun,
        Finding,
        LedgerEntry,
        Link,
        Project,
        Quotation,
        Record,
        Search,
        Source,
        load,
    )
else:

    def __getattr__(name):
        """The API is loaded when it is first used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import importlib

        return getattr(importlib.import_module(f"{__name__}.api"), name)

    def __dir__():
        return [*__all__, "__version__"]


__version__ = "0.1.0"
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
