"""Cross-linked MkDocs sites from epistemic reports. The names in `__all__` are public, and every module is private."""

__version__ = "0.1.0"
__all__ = [
    "Analysis",
    "Anchor",
    "CannotRun",
    "ComparisonRow",
    "Excerpt",
    "Finding",
    "Gap",
    "Hit",
    "InventoryRow",
    "LedgerEntry",
    "Link",
    "Page",
    "Project",
    "Quotation",
    "Record",
    "Report",
    "Search",
    "Skipped",
    "Source",
    "load",
]

TYPE_CHECKING = False  # stands for `typing.TYPE_CHECKING`, because `typing` is slow to load
if TYPE_CHECKING:
    from mkdocs_epireport.api import load
    from mkdocs_epireport.model.errors import CannotRun
    from mkdocs_epireport.model.public import (
        Analysis,
        Anchor,
        ComparisonRow,
        Excerpt,
        Finding,
        Gap,
        Hit,
        InventoryRow,
        LedgerEntry,
        Link,
        Page,
        Project,
        Quotation,
        Record,
        Report,
        Search,
        Skipped,
        Source,
    )
else:

    def __getattr__(name):
        """Import a public name when it is first used, so that the commands and the plugin do not wait for the API."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import importlib

        module = {"load": "api", "CannotRun": "model.errors"}.get(name, "model.public")
        return getattr(importlib.import_module(f"{__name__}.{module}"), name)

    def __dir__():
        return [*__all__, "__version__"]
